use alloc::sync::Arc;
use core::fmt::{self, Debug, Formatter};
use std::sync::{MutexGuard, PoisonError};

use super::{SendError, Shared, State, TrySendError};
use crate::{EventOf, Registry};

/// Sends any event of `R` to a [`Mailbox`](crate::Mailbox). It is `Clone + Send + Sync`.
pub struct MailboxSender<R: Registry> {
    shared: Arc<Shared<R>>,
}

impl<R: Registry> MailboxSender<R> {
    pub(super) fn new(shared: &Arc<Shared<R>>) -> Self {
        shared.lock().senders += 1;
        Self { shared: Arc::clone(shared) }
    }

    /// Puts an event in the box, and blocks while the box is full.
    ///
    /// In an async task, or on the thread that delivers, use [`try_send`](Self::try_send).
    ///
    /// # Errors
    ///
    /// Hands the event back if the mailbox was dropped.
    #[inline]
    pub fn send<E: EventOf<R>>(&self, event: E) -> Result<(), SendError<E>> {
        let can_go_on = |state: &State<R>| state.len < self.shared.bound || state.is_gone;
        let mut state = self.shared.lock_when(can_go_on);
        while !can_go_on(&state) {
            state.sender_sleeps = true;
            state = self.shared.has_room.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        if state.is_gone {
            return Err(SendError(event));
        }
        self.put(state, event);
        Ok(())
    }

    /// Puts an event in the box if there is room.
    ///
    /// # Errors
    ///
    /// Hands the event back if the box is full, or if the mailbox was dropped.
    #[inline]
    pub fn try_send<E: EventOf<R>>(&self, event: E) -> Result<(), TrySendError<E>> {
        let state = self.shared.lock();
        if state.is_gone {
            return Err(TrySendError::Closed(event));
        }
        if state.len >= self.shared.bound {
            return Err(TrySendError::Full(event));
        }
        self.put(state, event);
        Ok(())
    }

    #[inline]
    fn put<E: EventOf<R>>(&self, mut state: MutexGuard<'_, State<R>>, event: E) {
        state.arrived.send(event);
        state.len += 1;
        self.shared.wake_receiver(state);
    }
}

impl<R: Registry> Clone for MailboxSender<R> {
    fn clone(&self) -> Self {
        Self::new(&self.shared)
    }
}

impl<R: Registry> Drop for MailboxSender<R> {
    fn drop(&mut self) {
        let mut state = self.shared.lock();
        state.senders -= 1;
        if state.senders == 0 {
            self.shared.wake_receiver(state);
        }
    }
}

impl<R: Registry> Debug for MailboxSender<R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("MailboxSender").finish_non_exhaustive()
    }
}
