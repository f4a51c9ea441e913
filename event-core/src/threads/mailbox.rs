//! Sending from outside the frame.

mod error;
mod sender;

use alloc::sync::Arc;
use core::fmt::{self, Debug, Formatter};
use core::mem;
use core::time::Duration;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

pub use error::{SendError, TrySendError};
pub use sender::MailboxSender;

use crate::queue::{Store, Writer};
use crate::registry::walk::VisitAll;
use crate::registry::{StoreOf, buffer, writer};
use crate::{Deferred, EventOf, Registry};

/// How often a thread yields before it sleeps. Being woken costs far more than a yield.
const YIELDS_BEFORE_SLEEP: usize = 8;
/// A few microseconds.
const SPINS_BEFORE_WAIT: usize = 150;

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
    shared: Arc<Shared<R>>,
    /// Events taken from under the lock. Between deliveries, those that a ring had no room for.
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

struct Shared<R: Registry> {
    state: Mutex<State<R>>,
    has_room: Condvar,
    has_news: Condvar,
    bound: usize,
}

struct State<R: Registry> {
    arrived: Deferred<R>,
    /// The events in `arrived` and in the mailbox's `collected`.
    len: usize,
    senders: usize,
    is_gone: bool,
    // Notifying is a system call even if nobody waits, so sleepers say that they do.
    sender_sleeps: bool,
    receiver_sleeps: bool,
}

impl<R: Registry> Shared<R> {
    /// No update of the state can be left half done, so poison means nothing.
    #[inline]
    fn lock(&self) -> MutexGuard<'_, State<R>> {
        self.state.try_lock().ok().unwrap_or_else(|| self.lock_contended())
    }

    /// Stepping aside lets the other thread send a run of events while the lock is in its cache.
    /// Spinning would pass the lock back and forth for each one.
    #[cold]
    fn lock_contended(&self) -> MutexGuard<'_, State<R>> {
        for _ in 0..YIELDS_BEFORE_SLEEP {
            std::thread::yield_now();
            if let Ok(state) = self.state.try_lock() {
                return state;
            }
        }
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Locks the state, after yielding a few times for `is_ready` to hold.
    #[inline]
    fn lock_when(&self, is_ready: impl Fn(&State<R>) -> bool) -> MutexGuard<'_, State<R>> {
        for _ in 0..YIELDS_BEFORE_SLEEP {
            let state = self.lock();
            if is_ready(&state) {
                return state;
            }
            drop(state);
            std::thread::yield_now();
        }
        self.lock()
    }

    #[inline]
    fn wake_receiver(&self, mut state: MutexGuard<'_, State<R>>) {
        if mem::take(&mut state.receiver_sleeps) {
            drop(state);
            self.has_news.notify_all();
        }
    }

    fn wake_senders(&self, mut state: MutexGuard<'_, State<R>>) {
        if mem::take(&mut state.sender_sleeps) {
            drop(state);
            self.has_room.notify_all();
        }
    }
}

impl<R: Registry> Mailbox<R> {
    /// A box for at most `bound` events of all types together; 0 counts as 1. Every event of the
    /// registry must be `Send`.
    #[must_use]
    pub fn new(bound: usize) -> Self
    where
        Deferred<R>: Send,
    {
        let state = Mutex::new(State {
            arrived: Deferred::new(),
            len: 0,
            senders: 0,
            is_gone: false,
            sender_sleeps: false,
            receiver_sleeps: false,
        });
        let (has_room, has_news) = (Condvar::new(), Condvar::new());
        let shared = Arc::new(Shared { state, has_room, has_news, bound: bound.max(1) });
        Self { shared, collected: Deferred::new() }
    }

    /// A new sender, to move to another thread.
    #[must_use]
    pub fn sender(&self) -> MailboxSender<R> {
        MailboxSender::new(&self.shared)
    }

    /// Sends what has arrived to the registry, and returns how many events that was. What a ring
    /// has no room for stays in the box, and still counts toward the bound.
    pub fn deliver(&mut self, events: &mut R) -> usize {
        let mut state = self.shared.lock();
        if state.len == 0 {
            return 0;
        }
        R::__visit_all(&mut Collect {
            arrived: &mut state.arrived,
            collected: &mut self.collected,
        });
        drop(state);

        let mut delivery = Delivery { mailbox: self, events, count: 0 };
        R::__visit_all(&mut delivery);
        delivery.count
    }

    /// Sleeps until the box holds events, the last sender is gone, or `timeout` has passed.
    #[must_use]
    pub fn wait(&self, timeout: Duration) -> WaitStatus {
        // A receiver that comes straight back would take a few events at a time, and fight the
        // senders for the lock.
        if !timeout.is_zero() {
            (0..SPINS_BEFORE_WAIT).for_each(|_| core::hint::spin_loop());
        }
        let has_news = |state: &State<R>| state.len > 0 || state.senders == 0;
        let state = self.shared.lock_when(|state| has_news(state) || timeout.is_zero());
        let woken = self.shared.has_news.wait_timeout_while(state, timeout, |state| {
            state.receiver_sleeps |= !has_news(state);
            !has_news(state)
        });
        let (state, _) = woken.unwrap_or_else(PoisonError::into_inner);
        match (state.len, state.senders) {
            (0, 0) => WaitStatus::Closed,
            (0, _) => WaitStatus::TimedOut,
            _ => WaitStatus::Ready,
        }
    }
}

struct Collect<'a, R: Registry> {
    arrived: &'a mut Deferred<R>,
    collected: &'a mut Deferred<R>,
}

impl<R: Registry> VisitAll<R> for Collect<'_, R> {
    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        let (arrived, collected) = (self.arrived.buffer::<E>(), self.collected.buffer::<E>());
        if arrived.is_empty() {
        } else if collected.is_empty() {
            mem::swap(arrived, collected);
        } else {
            collected.append(arrived);
        }
    }
}

struct Delivery<'a, R: Registry> {
    mailbox: &'a mut Mailbox<R>,
    events: &'a mut R,
    count: usize,
}

impl<R: Registry> VisitAll<R> for Delivery<'_, R> {
    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        let collected = self.mailbox.collected.buffer::<E>();
        if collected.is_empty() {
            return;
        }
        let pending = buffer::<R, E>(self.events).store().pending_len();
        let room = StoreOf::<E>::CAPACITY.map_or(usize::MAX, |capacity| capacity - pending);
        // Counted first: if a `merge` panics, the rest of its batch leaves the box all the same.
        self.count += collected.len().min(room);
        let mut writer = writer::<R, E>(self.events);
        if collected.len() <= room {
            writer.append(collected);
        } else {
            writer.push_all(collected.drain(..room));
        }
    }
}

/// Gives the room back to the senders, on a panic too.
impl<R: Registry> Drop for Delivery<'_, R> {
    fn drop(&mut self) {
        if self.count > 0 {
            let mut state = self.mailbox.shared.lock();
            state.len -= self.count;
            self.mailbox.shared.wake_senders(state);
        }
    }
}

/// Wakes blocked senders, and drops the events that were not delivered.
impl<R: Registry> Drop for Mailbox<R> {
    fn drop(&mut self) {
        let mut state = self.shared.lock();
        state.is_gone = true;
        // An event may own a sender, whose `Drop` takes the lock.
        let undelivered = mem::take(&mut state.arrived);
        self.shared.wake_senders(state);
        drop(undelivered);
    }
}

impl<R: Registry> Debug for Mailbox<R> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (len, bound) = (self.shared.lock().len, self.shared.bound);
        f.debug_struct("Mailbox").field("len", &len).field("bound", &bound).finish()
    }
}
