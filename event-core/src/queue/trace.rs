//! Records which lines of code sent a queue's events, and which lines read them.
//!
//! The trace has two halves, so that they can be borrowed separately like the halves of the queue.
//! `sends` covers the pending events, and `reads` the held ones. Both count events by line with a
//! `tally`. Without the feature `trace`, `off` supplies types of the same names that are empty and do
//! nothing.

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
