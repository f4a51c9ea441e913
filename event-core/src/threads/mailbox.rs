//! Sending from outside the frame.

mod error;
mod receiver;
mod sender;
mod shared;
mod waiting;

pub use error::{SendError, TrySendError};
pub use receiver::{Mailbox, WaitStatus};
pub use sender::MailboxSender;
