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

/// A few microseconds.
const SPINS_BEFORE_WAIT: usize = 150;
/// Where std has none, a timed wait panics.
const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// A bounded way in for threads and async tasks that run outside the frame.
///
/// Each sender's events of one type arrive in order. The order between senders is whatever the
/// threads made it, so mark such events `#[event(input)]` if the game is replayed.
///
/// Every method takes a mutex briefly, and a send may allocate while the box warms up. No user code
/// runs under the lock, but it is still not for a hard real-time callback.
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
    /// Events taken from under the lock. Between deliveries, those that a ring had no room for.
    /// A ring's are newest first, so that taking the oldest moves no others.
    collected: Deferred<R>,
}

/// Why [`Mailbox::wait`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaitStatus {
    /// The box holds events.
    Ready,
    /// The box stayed empty for the whole timeout.
    TimedOut,
    /// The box is empty and has no senders.
    Closed,
}

impl<R: Registry> Mailbox<R> {
    /// A box for at most `bound` events of all types together; 0 counts as 1. Every event of the
    /// registry must be `Send`.
    #[must_use]
    pub fn new(bound: usize) -> Self
    where
        Deferred<R>: Send,
    {
        Self { shared: Arc::new(SharedMailbox::new(bound.max(1))), collected: Deferred::new() }
    }

    /// A new sender, to move to another thread.
    #[must_use]
    pub fn sender(&self) -> MailboxSender<R> {
        MailboxSender::new(&self.shared)
    }

    /// Sends what has arrived to the registry, and returns how many events that was. What a ring
    /// has no room for stays in the box, and still counts toward the bound.
    pub fn deliver(&mut self, events: &mut R) -> usize {
        if !self.collect(false) {
            return 0;
        }
        let removal = &mut Removal { mailbox: self, count: 0 };
        R::__visit_all(Delivery { removal, events });
        removal.count
    }

    /// Drops the events in the box, and those that wait there for room in a ring. Capacity is kept.
    ///
    /// The senders stay connected, so one that was waiting for room now puts its event in. To be rid
    /// of those too, make a new mailbox.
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

    /// Takes events from under the lock, and returns whether the box holds any.
    fn collect(&mut self, takes_all: bool) -> bool {
        let state = &mut *self.shared.lock();
        if state.len > 0 {
            let (arrived, collected) = (&mut state.arrived, &mut self.collected);
            R::__visit_all(CollectArrivals { arrived, collected, takes_all });
        }
        state.len > 0
    }

    /// Sleeps until the box holds events, the last sender is gone, or `timeout` has passed.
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
        // A receiver that comes straight back would take a few events at a time, and fight the
        // senders for the lock.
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

struct CollectArrivals<'a, R: Registry> {
    arrived: &'a mut Deferred<R>,
    collected: &'a mut Deferred<R>,
    /// Otherwise a ring's events are left where they are until the older ones run low.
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

/// Gives the room of `count` events back to the senders when it ends, on a panic too. Events are
/// counted before they go: if a `merge` or a `drop` panics, the rest of its batch goes all the same.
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
        // An event may own a sender, whose `Drop` takes the lock.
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
