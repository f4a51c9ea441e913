//! The errors of sending to a mailbox. They implement `Debug` without showing the event, so that `?` and
//! `unwrap` work even if the event is not `Debug`.

use core::error::Error;
use core::fmt::{self, Debug, Display, Formatter};

const CLOSED: &str = "the mailbox was dropped";

/// The error of [`MailboxSender::send`](crate::MailboxSender::send) and `send_async`: the mailbox
/// was dropped. It holds the event.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct SendError<E>(pub(super) E);

/// The error of [`MailboxSender::try_send`](crate::MailboxSender::try_send). It holds the event.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrySendError<E> {
    /// The mailbox is full.
    Full(E),
    /// The mailbox was dropped.
    Closed(E),
}

impl<E> SendError<E> {
    /// Returns the event that was not sent.
    pub fn into_inner(self) -> E {
        self.0
    }
}

impl<E> TrySendError<E> {
    /// Returns the event that was not sent.
    pub fn into_inner(self) -> E {
        match self {
            Self::Full(event) | Self::Closed(event) => event,
        }
    }
}

impl<E> Debug for SendError<E> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str("SendError(..)")
    }
}

impl<E> Debug for TrySendError<E> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Full(_) => "Full(..)",
            Self::Closed(_) => "Closed(..)",
        })
    }
}

impl<E> Display for SendError<E> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(CLOSED)
    }
}

impl<E> Display for TrySendError<E> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Full(_) => "the mailbox is full",
            Self::Closed(_) => CLOSED,
        })
    }
}

impl<E> Error for SendError<E> {}
impl<E> Error for TrySendError<E> {}
