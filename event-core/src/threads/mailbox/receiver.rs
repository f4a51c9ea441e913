//! The receiving side of a mailbox, which moves the events that have arrived into a registry.

use alloc::sync::Arc;
use core::fmt::{self, Debug, Formatter};
use core::mem;
use core::time::Duration;
use std::sync::PoisonError;

use super::sender::MailboxSender;
use super::shared::{MailboxContents, SharedMailbox};
use super::sync::MutexGuard;
use crate::queue::{Store, Writer};
use crate::registry::routing::event_of::{StoreOf, buffer, writer};
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};
use crate::threads::deferred::Deferred;

/// How many times `wait` spins before it takes the lock, to let more events arrive. That takes a few
/// microseconds.
const SPINS_BEFORE_WAIT: usize = 150;
/// Whether std has a clock on this target. Without a clock, a wait with a timeout panics.
const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// A bounded channel into a registry, for threads and async tasks that run outside the game's loop.
///
/// Each sender's events of one type arrive in order. The order between senders depends on the timing of
/// their threads, so mark such events `#[event(input)]` if the game is replayed.
///
/// Every method takes a mutex briefly, and a send may allocate until the mailbox's buffers have grown. No
/// user code runs under the lock, but a mailbox is still not suitable for a hard real-time callback.
///
/// ```
/// use event_core::{Mailbox, WaitStatus, prelude::*};
/// use std::time::Duration;
///
/// #[derive(Event)]
/// struct Loaded(&'static str);
/// events!(<Loaded>);
///
/// let mut events = Events::new();
/// let mut mailbox = Mailbox::<Events>::new(64);
/// let sender = mailbox.sender();
/// std::thread::spawn(move || sender.send(Loaded("boom.ogg")));
///
/// assert_eq!(mailbox.wait(Duration::from_secs(60)), WaitStatus::Ready);
/// assert_eq!(mailbox.deliver(&mut events), 1);
/// ```
pub struct Mailbox<R: Registry> {
    shared: Arc<SharedMailbox<R>>,
    /// The events that were moved out of the shared state, so that they can be delivered without holding the
    /// lock. Between deliveries, it holds only events for which a ring (a queue with a fixed capacity) had no
    /// room. Events for a ring are stored newest first, so that removing the oldest does not shift the
    /// others.
    collected: Deferred<R>,
}

/// Why [`Mailbox::wait`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaitStatus {
    /// The mailbox holds events.
    Ready,
    /// The mailbox stayed empty for the whole timeout.
    TimedOut,
    /// The mailbox is empty and has no senders.
    Closed,
}

impl<R: Registry> Mailbox<R> {
    /// Creates a mailbox that holds at most `bound` events of all types together. A `bound` of 0 counts as
    /// 1. Every event of the registry must be `Send`.
    #[must_use]
    pub fn new(bound: usize) -> Self
    where
        Deferred<R>: Send,
    {
        Self { shared: Arc::new(SharedMailbox::new(bound.max(1))), collected: Deferred::new() }
    }

    /// Returns a new sender, which can be moved to another thread.
    #[must_use]
    pub fn sender(&self) -> MailboxSender<R> {
        MailboxSender::new(&self.shared)
    }

    /// Sends the events that have arrived to the registry, and returns how many it sent. Events whose queue
    /// is a full ring (it has a fixed capacity) stay in the mailbox, and still count toward the most that the
    /// mailbox may hold.
    pub fn deliver(&mut self, events: &mut R) -> usize {
        if !self.collect(false) {
            return 0;
        }
        let removal = &mut Removal { mailbox: self, count: 0 };
        R::__visit_all(Delivery { removal, events });
        removal.count
    }

    /// Drops all the events in the mailbox, including those that `deliver` left there because their queue was
    /// full. Capacity is kept.
    ///
    /// The senders stay connected, so a sender that was waiting for room now puts its event in. To discard
    /// such events too, make a new mailbox.
    ///
    /// # Example: leave a level's events behind
    ///
    /// ```
    /// use event_core::{Mailbox, prelude::*};
    ///
    /// #[derive(Event)]
    /// struct Loaded;
    /// events!(<Loaded>);
    ///
    /// let mut mailbox = Mailbox::<Events>::new(64);
    /// mailbox.sender().send(Loaded)?;
    /// mailbox.clear();
    /// assert_eq!(mailbox.deliver(&mut Events::new()), 0);
    /// # Ok::<(), event_core::SendError<Loaded>>(())
    /// ```
    pub fn clear(&mut self) {
        if self.collect(true) {
            R::__visit_all(Discard(Removal { mailbox: self, count: 0 }));
        }
    }

    /// Frees the capacity that a burst of events left behind.
    pub fn shrink_to_fit(&mut self) {
        self.collected.shrink_to_fit();
        self.shared.lock().arrived.shrink_to_fit();
    }

    /// Moves events from the shared state to `collected`, and returns whether the mailbox holds any events.
    /// Unless `takes_all` is set, new events for a ring (a queue with a fixed capacity) are not moved while
    /// `collected` already has enough to fill that ring.
    fn collect(&mut self, takes_all: bool) -> bool {
        let state = &mut *self.shared.lock();
        if state.len > 0 {
            let (arrived, collected) = (&mut state.arrived, &mut self.collected);
            R::__visit_all(CollectArrivals { arrived, collected, takes_all });
        }
        state.len > 0
    }

    /// Sleeps until the mailbox holds events, the last sender is dropped, or `timeout` has passed.
    ///
    /// On wasm32-unknown-unknown, which cannot sleep, every timeout counts as zero.
    #[must_use]
    pub fn wait(&self, timeout: Duration) -> WaitStatus {
        let state =
            if timeout.is_zero() || !HAS_CLOCK { self.shared.lock() } else { self.sleep(timeout) };
        match (state.len, state.senders) {
            (0, 0) => WaitStatus::Closed,
            (0, _) => WaitStatus::TimedOut,
            _ => WaitStatus::Ready,
        }
    }

    fn sleep(&self, timeout: Duration) -> MutexGuard<'_, MailboxContents<R>> {
        // Spin briefly before locking. A receiver that locked again right after each delivery would take
        // only a few events at a time, and would contend with the senders for the lock.
        (0..SPINS_BEFORE_WAIT).for_each(|_| core::hint::spin_loop());
        let has_news = |state: &MailboxContents<R>| state.len > 0 || state.senders == 0;
        let state = self.shared.lock_when(has_news);
        let woken = self.shared.has_news.wait_timeout_while(state, timeout, |state| {
            state.receiver_sleeps |= !has_news(state);
            !has_news(state)
        });
        woken.unwrap_or_else(PoisonError::into_inner).0
    }
}

/// Moves each type's events from `arrived`, which is under the mailbox's lock, to `collected`, which is
/// not.
struct CollectArrivals<'a, R: Registry> {
    arrived: &'a mut Deferred<R>,
    collected: &'a mut Deferred<R>,
    /// Whether to move every event. If false, the events for a ring (a queue with a fixed capacity) stay in
    /// `arrived` while `collected` has enough older ones to fill that ring.
    takes_all: bool,
}

impl<R: Registry> VisitAll<R> for CollectArrivals<'_, R> {
    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        let (arrived, collected) = (self.arrived.buffer::<E>(), self.collected.buffer::<E>());
        match StoreOf::<E>::CAPACITY {
            _ if arrived.is_empty() => {}
            Some(capacity) if collected.len() >= capacity && !self.takes_all => {}
            Some(_) => drop(collected.splice(..0, arrived.drain(..).rev())),
            None if collected.is_empty() => mem::swap(arrived, collected),
            None => collected.append(arrived),
        }
    }
}

/// A guard that counts the events which leave the mailbox. When it is dropped, even by a panic, it frees
/// their room and wakes the waiting senders.
///
/// Add the size of a batch of events to `count` before delivering or dropping the batch: if an event's
/// `merge` or `drop` panics, the rest of the batch still leaves the mailbox.
struct Removal<'a, R: Registry> {
    mailbox: &'a mut Mailbox<R>,
    count: usize,
}

impl<R: Registry> Drop for Removal<'_, R> {
    fn drop(&mut self) {
        if self.count > 0 {
            let mut state = self.mailbox.shared.lock();
            state.len -= self.count;
            self.mailbox.shared.wake_senders(state, usize::MAX);
        }
    }
}

/// A visitor that sends each type's events from `Mailbox::collected` to the registry. To a ring (a queue with
/// a fixed capacity), it sends only the oldest events that fit.
struct Delivery<'a, 'm, R: Registry> {
    removal: &'a mut Removal<'m, R>,
    events: &'a mut R,
}

impl<R: Registry> VisitAll<R> for Delivery<'_, '_, R> {
    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        let collected = self.removal.mailbox.collected.buffer::<E>();
        if collected.is_empty() {
            return;
        }
        if StoreOf::<E>::CAPACITY.is_some() {
            let room = buffer::<R, E>(self.events).room();
            let oldest = collected.drain(collected.len().saturating_sub(room)..).rev();
            self.removal.count += oldest.len();
            writer::<R, E>(self.events).push_stamped(oldest);
        } else {
            self.removal.count += collected.len();
            writer::<R, E>(self.events).append(collected);
        }
    }
}

struct Discard<'a, R: Registry>(Removal<'a, R>);

impl<R: Registry> VisitAll<R> for Discard<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        let collected = self.0.mailbox.collected.buffer::<E>();
        self.0.count += collected.len();
        collected.clear();
    }
}

/// Wakes blocked senders, and drops the events that were not delivered.
impl<R: Registry> Drop for Mailbox<R> {
    fn drop(&mut self) {
        let mut state = self.shared.lock();
        state.is_gone = true;
        // Drop the events only after `wake_senders` has released the lock: an event may own a sender, whose
        // `Drop` takes the lock.
        let undelivered = mem::take(&mut state.arrived);
        self.shared.wake_senders(state, usize::MAX);
        drop(undelivered);
    }
}

impl<R: Registry> Debug for Mailbox<R> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (len, bound) = (self.shared.lock().len, self.shared.bound);
        f.debug_struct("Mailbox").field("len", &len).field("bound", &bound).finish()
    }
}
