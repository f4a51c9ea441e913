//! The traits that systems are written against.

mod adapter;
mod edits;
mod queues;
mod traits;

pub use adapter::{Adapter, EventSink, EventSource, Readable};
pub use edits::{EditEvents, Edits};
pub use traits::{ReadEvents, Reads, SendEvents, Sends};
