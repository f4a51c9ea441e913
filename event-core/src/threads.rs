//! Sending while the registry is shared, or from outside the frame.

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
