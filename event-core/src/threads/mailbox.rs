//! Sending from outside the frame.

mod error;
#[cfg(test)]
mod interleavings;
mod receiver;
mod sender;
mod shared;
mod sync;
mod waiting;

pub use error::{SendError, TrySendError};
pub use receiver::{Mailbox, WaitStatus};
pub use sender::MailboxSender;
