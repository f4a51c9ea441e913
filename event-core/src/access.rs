//! The traits that systems are written against.

mod adapter;
mod queues;
mod traits;

pub use adapter::{Adapter, EventSink, EventSource, Readable};
pub use traits::{ReadEvents, Reads, SendEvents, Sends};
