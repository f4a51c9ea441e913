//! The traits through which a system reads, sends and edits events, without naming a registry.
//!
//! `traits` has `Reads` and `Sends`, and `edits` has `Edits`. `queues` implements all three for queues
//! that are used on their own. `adapter` connects `Reads` and `Sends` to users' own types and to trait
//! objects.

mod adapter;
mod edits;
mod queues;
mod traits;

pub use adapter::{Adapter, EventSink, EventSource, Readable};
pub use edits::{EditEvents, Edits};
pub use traits::{ReadEvents, Reads, SendEvents, Sends};
