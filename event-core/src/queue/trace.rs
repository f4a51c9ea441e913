//! Who sent a queue's events, and who read them. The two halves are apart, as the queue's are.
//!
//! Without the feature `trace`, the same types are empty and do nothing.

#[cfg(not(feature = "trace"))]
mod off;
#[cfg(feature = "trace")]
mod reads;
#[cfg(feature = "trace")]
mod sends;
#[cfg(feature = "trace")]
mod tally;

#[cfg(not(feature = "trace"))]
pub use off::{ReadNotes, ReadTrace, SendTrace, TracedWriter};
#[cfg(feature = "trace")]
pub use {
    reads::{ReadNotes, ReadTrace},
    sends::{SendTrace, TracedWriter},
    tally::Tally,
};
