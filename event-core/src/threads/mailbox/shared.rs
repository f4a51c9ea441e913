//! The state that a mailbox and its senders share, and the code that locks it and wakes waiting threads and
//! tasks.

use core::mem;
use core::task::Waker;
use std::sync::PoisonError;

use super::sync::{Condvar, Mutex, MutexGuard, YIELDS_BEFORE_SLEEP, yield_now};
use super::waiting::WaitingTasks;
use crate::registry::Registry;
use crate::threads::deferred::Deferred;

pub struct SharedMailbox<R: Registry> {
    state: Mutex<MailboxContents<R>>,
    /// Blocked senders wait on this until there is room, or the mailbox is dropped.
    pub has_room: Condvar,
    /// The receiver waits on this until an event arrives, or the last sender is dropped.
    pub has_news: Condvar,
    /// The most events that the mailbox may hold.
    pub bound: usize,
}

pub struct MailboxContents<R: Registry> {
    pub arrived: Deferred<R>,
    /// How many events the mailbox holds: those in `arrived`, plus those in `Mailbox::collected`.
    pub len: usize,
    pub senders: usize,
    /// Whether the `Mailbox` was dropped.
    pub is_gone: bool,
    // A thread sets one of these two flags before it waits on a condition variable, which is notified only
    // if its flag is set. Notifying is a system call even if no thread waits.
    pub sender_sleeps: bool,
    pub receiver_sleeps: bool,
    pub tasks: WaitingTasks,
}

impl<R: Registry> SharedMailbox<R> {
    pub fn new(bound: usize) -> Self {
        let state = Mutex::new(MailboxContents {
            arrived: Deferred::new(),
            len: 0,
            senders: 0,
            is_gone: false,
            sender_sleeps: false,
            receiver_sleeps: false,
            tasks: WaitingTasks::default(),
        });
        Self { state, has_room: Condvar::default(), has_news: Condvar::default(), bound }
    }

    /// Returns whether a send has to wait for room. It is false once the mailbox is dropped, since a send
    /// then fails at once.
    #[inline]
    pub fn is_full(&self, state: &MailboxContents<R>) -> bool {
        state.len >= self.bound && !state.is_gone
    }

    /// Locks the state. Poisoning is ignored, since no panic can leave an update of the state half done.
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, MailboxContents<R>> {
        self.state.try_lock().ok().unwrap_or_else(|| self.lock_contended())
    }

    /// Locks the state after a first attempt has failed, and yields a few times before it blocks.
    ///
    /// Yielding lets the other thread send many events in a row while the lock is in its CPU's cache.
    /// Spinning would pass the lock back and forth for each event.
    #[cold]
    fn lock_contended(&self) -> MutexGuard<'_, MailboxContents<R>> {
        for _ in 0..YIELDS_BEFORE_SLEEP {
            yield_now();
            if let Ok(state) = self.state.try_lock() {
                return state;
            }
        }
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Locks the state, but first yields up to a few times while `is_ready` is false. The state that it
    /// returns may still not be ready.
    #[inline]
    pub fn lock_when(
        &self,
        is_ready: impl Fn(&MailboxContents<R>) -> bool,
    ) -> MutexGuard<'_, MailboxContents<R>> {
        for _ in 0..YIELDS_BEFORE_SLEEP {
            let state = self.lock();
            if is_ready(&state) {
                return state;
            }
            drop(state);
            yield_now();
        }
        self.lock()
    }

    #[inline]
    pub fn wake_receiver(&self, mut state: MutexGuard<'_, MailboxContents<R>>) {
        if mem::take(&mut state.receiver_sleeps) {
            drop(state);
            self.has_news.notify_all();
        }
    }

    /// Releases the lock, and wakes all the blocked sender threads. It also wakes one waiting async task
    /// for each event that the mailbox has room for, but at most `max_tasks` of them.
    pub fn wake_senders(&self, mut state: MutexGuard<'_, MailboxContents<R>>, max_tasks: usize) {
        let room = if state.is_gone { usize::MAX } else { self.bound - state.len };
        let mut wake_ups =
            WakeUps { shared: self, left: state.tasks.len().min(room).min(max_tasks) };
        let sender_sleeps = mem::take(&mut state.sender_sleeps);
        drop(state);
        if sender_sleeps {
            self.has_room.notify_all();
        }
        wake_ups.run();
    }
}

/// Wakes the first `left` waiting tasks, and does not hold the lock while a waker runs. If a waker panics,
/// this value's `Drop` wakes the remaining tasks.
struct WakeUps<'a, R: Registry> {
    shared: &'a SharedMailbox<R>,
    left: usize,
}

impl<R: Registry> WakeUps<'_, R> {
    fn run(&mut self) {
        while self.left > 0 {
            self.left -= 1;
            let first = self.shared.lock().tasks.pop_first();
            first.into_iter().for_each(Waker::wake);
        }
    }
}

impl<R: Registry> Drop for WakeUps<'_, R> {
    fn drop(&mut self) {
        self.run();
    }
}
