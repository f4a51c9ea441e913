//! What a mailbox and its senders share: the lock, and who waits for whom.

use core::mem;
use core::task::Waker;
use std::sync::PoisonError;

use super::sync::{Condvar, Mutex, MutexGuard, YIELDS_BEFORE_SLEEP, yield_now};
use super::waiting::WaitingTasks;
use crate::registry::Registry;
use crate::threads::deferred::Deferred;

pub struct SharedMailbox<R: Registry> {
    state: Mutex<MailboxContents<R>>,
    pub has_room: Condvar,
    pub has_news: Condvar,
    pub bound: usize,
}

pub struct MailboxContents<R: Registry> {
    pub arrived: Deferred<R>,
    /// The events in `arrived` and in the mailbox's `collected`.
    pub len: usize,
    pub senders: usize,
    pub is_gone: bool,
    // Notifying is a system call even if nobody waits, so sleepers say that they do.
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

    /// Whether a send has to wait.
    #[inline]
    pub fn is_full(&self, state: &MailboxContents<R>) -> bool {
        state.len >= self.bound && !state.is_gone
    }

    /// No update of the state can be left half done, so poison means nothing.
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, MailboxContents<R>> {
        self.state.try_lock().ok().unwrap_or_else(|| self.lock_contended())
    }

    /// Stepping aside lets the other thread send a run of events while the lock is in its cache.
    /// Spinning would pass the lock back and forth for each one.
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

    /// Locks the state, after yielding a few times for `is_ready` to hold.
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

    /// Wakes the blocked threads, and a task for each free place, but no more than `places`.
    pub fn wake_senders(&self, mut state: MutexGuard<'_, MailboxContents<R>>, places: usize) {
        let room = if state.is_gone { usize::MAX } else { self.bound - state.len };
        let mut wake_ups = WakeUps { shared: self, left: state.tasks.len().min(room).min(places) };
        let sender_sleeps = mem::take(&mut state.sender_sleeps);
        drop(state);
        if sender_sleeps {
            self.has_room.notify_all();
        }
        wake_ups.run();
    }
}

/// Wakes tasks outside the lock, and goes on with the others if one's waker panics.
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
