//! A bounded channel into a registry, for threads and async tasks that run outside the game's loop.
//!
//! `receiver` has the `Mailbox`, which the game's thread owns, and `sender` has the `MailboxSender`. They
//! share the state in `shared`, under one mutex. `waiting` is the line of async sends that wait for room,
//! and `error` has the errors of a send. In this crate's tests, `sync` replaces std's mutex and condition
//! variable with loom's, so that `interleavings` can try the possible orders of the threads.

mod error;
#[cfg(all(test, model_check))]
mod interleavings;
mod receiver;
mod sender;
mod shared;
mod sync;
mod waiting;

pub use error::{SendError, TrySendError};
pub use receiver::{Mailbox, WaitStatus};
pub use sender::MailboxSender;
