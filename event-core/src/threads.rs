//! Ways to send events while the registry is shared between threads, or from outside the game's loop.
//!
//! - `deferred` and `buffered_writer`: buffers that collect sends, to be applied to the registry later. A
//!   `Deferred` takes every event of a registry, and a `BufferedWriter` one type of event.
//! - `system_buffer`: the trait by which those buffers, and a user's own, are applied.
//! - `workers`: runs a system over a queue's events on rayon's threads, with a `Deferred` for each batch of
//!   events. `helpers` distributes the batches among the threads.
//! - `mailbox`: a bounded channel into a registry, for other threads and for async tasks.

mod buffered_writer;
mod deferred;
#[cfg(feature = "rayon")]
mod helpers;
#[cfg(feature = "std")]
mod mailbox;
mod system_buffer;
#[cfg(feature = "rayon")]
mod workers;

pub use buffered_writer::BufferedWriter;
pub use deferred::Deferred;
#[cfg(feature = "std")]
pub use mailbox::{Mailbox, MailboxSender, SendError, TrySendError, WaitStatus};
pub use system_buffer::SystemBuffer;
#[cfg(feature = "rayon")]
pub use workers::Workers;
