//! The sending side of a mailbox, with its blocking, async and non-blocking sends.

use alloc::sync::Arc;
use core::fmt::{self, Debug, Formatter};
use core::future::poll_fn;
use core::task::{Context, Poll};
use std::sync::PoisonError;

use super::error::{SendError, TrySendError};
use super::shared::{MailboxContents, SharedMailbox};
use super::sync::MutexGuard;
use super::waiting::Ticket;
use crate::access::EventSink;
use crate::queue::{Origin, stamp};
use crate::registry::{EventOf, Registry};

/// Sends any event of `R` to a [`Mailbox`](crate::Mailbox). It is `Clone + Send + Sync`.
pub struct MailboxSender<R: Registry> {
    shared: Arc<SharedMailbox<R>>,
}

impl<R: Registry> MailboxSender<R> {
    pub(super) fn new(shared: &Arc<SharedMailbox<R>>) -> Self {
        shared.lock().senders += 1;
        Self { shared: Arc::clone(shared) }
    }

    /// Puts an event in the mailbox, and blocks while the mailbox is full.
    ///
    /// In an async task, use [`send_async`](Self::send_async). On the thread that calls `deliver`, use
    /// [`try_send`](Self::try_send), since blocking there on a full mailbox would deadlock.
    ///
    /// # Errors
    ///
    /// Returns the event if the mailbox was dropped.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn send<E: EventOf<R>>(&self, event: E) -> Result<(), SendError<E>> {
        let can_go_on = |state: &MailboxContents<R>| !self.shared.is_full(state);
        let mut state = self.shared.lock_when(can_go_on);
        while !can_go_on(&state) {
            state.sender_sleeps = true;
            state = self.shared.has_room.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        if state.is_gone {
            return Err(SendError(event));
        }
        self.hand_in(state, event, Origin::caller());
        Ok(())
    }

    /// Puts an event in the mailbox, and waits without blocking while the mailbox is full. The future works
    /// on any executor.
    ///
    /// Waiting tasks are woken in the order in which they began to wait. If the future is dropped before it
    /// is done, the event is dropped unsent, and the future's turn passes to the next waiting task.
    ///
    /// # Errors
    ///
    /// Returns the event if the mailbox was dropped.
    ///
    /// # Example: forward chat from the network
    ///
    /// ```
    /// use event_core::{MailboxSender, prelude::*};
    ///
    /// #[derive(Event)]
    /// struct Chat(String);
    /// events!(<Chat>);
    ///
    /// async fn forward(lines: Vec<String>, game: MailboxSender<Events>) {
    ///     for line in lines {
    ///         if game.send_async(Chat(line)).await.is_err() {
    ///             break; // The game has ended.
    ///         }
    ///     }
    /// }
    /// ```
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn send_async<E: EventOf<R>>(
        &self,
        event: E,
    ) -> impl Future<Output = Result<(), SendError<E>>> {
        self.send_when_room(event, Origin::caller())
    }

    async fn send_when_room<E: EventOf<R>>(
        &self,
        mut event: E,
        origin: Origin,
    ) -> Result<(), SendError<E>> {
        let mut turn = Turn { shared: &self.shared, ticket: None, has_sent: false };
        loop {
            match self.try_hand_in(event, origin) {
                Ok(()) => break,
                Err(TrySendError::Closed(event)) => return Err(SendError(event)),
                Err(TrySendError::Full(unsent)) => event = unsent,
            }
            poll_fn(|context| turn.poll_room(context)).await;
        }
        turn.has_sent = true;
        Ok(())
    }

    /// Puts an event in the mailbox if there is room, and never waits for room.
    ///
    /// # Errors
    ///
    /// Returns the event if the mailbox is full or was dropped.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn try_send<E: EventOf<R>>(&self, event: E) -> Result<(), TrySendError<E>> {
        self.try_hand_in(event, Origin::caller())
    }

    #[inline]
    fn try_hand_in<E: EventOf<R>>(&self, event: E, origin: Origin) -> Result<(), TrySendError<E>> {
        let state = self.shared.lock();
        if state.is_gone {
            return Err(TrySendError::Closed(event));
        }
        if state.len >= self.shared.bound {
            return Err(TrySendError::Full(event));
        }
        self.hand_in(state, event, origin);
        Ok(())
    }

    /// Stores an event, releases the lock, and wakes the receiver if it is asleep. The caller has checked
    /// that the mailbox is open and has room.
    #[inline]
    fn hand_in<E: EventOf<R>>(
        &self,
        mut state: MutexGuard<'_, MailboxContents<R>>,
        event: E,
        origin: Origin,
    ) {
        state.arrived.buffer::<E>().push(stamp(event, origin));
        state.len += 1;
        self.shared.wake_receiver(state);
    }
}

/// An async send's place in the line of tasks that wait for room in a full mailbox.
struct Turn<'a, R: Registry> {
    shared: &'a SharedMailbox<R>,
    /// The send's number in the line of those that wait for room, or `None` until it first has to wait.
    ticket: Option<Ticket>,
    has_sent: bool,
}

impl<R: Registry> Turn<'_, R> {
    /// Returns `Ready` if the mailbox has room or was dropped. Otherwise it registers the task to be woken.
    fn poll_room(&mut self, context: &Context<'_>) -> Poll<()> {
        let waker = context.waker().clone();
        let mut state = self.shared.lock();
        if !self.shared.is_full(&state) {
            return Poll::Ready(());
        }
        let ticket = *self.ticket.get_or_insert_with(|| state.tasks.new_ticket());
        let replaced = state.tasks.insert(ticket, waker);
        // Dropping a waker runs user code, so release the lock first.
        drop(state);
        drop(replaced);
        Poll::Pending
    }
}

/// Removes the task from the line of those that wait for room. If the task was woken but did not send its
/// event, the next task is woken in its place, so that the wake-up is not lost.
impl<R: Registry> Drop for Turn<'_, R> {
    fn drop(&mut self) {
        let Some(ticket) = self.ticket else { return };
        let waker = self.shared.lock().tasks.remove(ticket);
        if waker.is_none() && !self.has_sent {
            self.shared.wake_senders(self.shared.lock(), 1);
        }
    }
}

/// `put` blocks while the mailbox is full, as `send` does, and drops the event if the mailbox was dropped.
/// `try_put` returns the event if the mailbox is full or was dropped.
impl<R: Registry, E: EventOf<R>> EventSink<E> for MailboxSender<R> {
    fn put(&mut self, event: E) {
        _ = self.send(event);
    }

    fn try_put(&mut self, event: E) -> Result<(), E> {
        self.try_send(event).map_err(TrySendError::into_inner)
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
