//! The queues, each of which holds the events of one type.
//!
//! A public queue type wraps a [`DoubleBuffer`], which has the frame logic that all kinds of queue share.
//! The `DoubleBuffer` contains a [`Store`], which owns the events and differs for each kind. A queue can
//! be borrowed as two halves at once: the *read half* has the held events, and the *write half* has the
//! pending ones.
//!
//! - `growable`, `ring`, `history` and `coalescing` each define one kind of queue and its store.
//! - `store` and `double_buffer` define what the kinds share. `api` has the macros that generate their
//!   public methods, and `traits` the public traits that they implement.
//! - `frame` has a queue's counters, and `positions` the numbering of events that readers rely on.
//!   `state` converts both to plain values and back, for serialization.
//! - `view` reads events, `editor` changes or removes them, and `writer` sends them. `sieve` updates the
//!   lists that have one item for each event, when events are removed.
//! - `origin` and `trace` record which line of code sent or read an event, with the feature `trace`.
//! - `runner` has the operations that only a runner needs.

#[macro_use]
mod api;
#[cfg(feature = "alloc")]
mod coalescing;
mod double_buffer;
mod editor;
mod frame;
#[cfg(feature = "alloc")]
mod growable;
#[cfg(feature = "alloc")]
mod history;
mod origin;
mod positions;
mod ring;
pub mod runner;
mod sieve;
#[cfg(feature = "serde")]
mod state;
mod store;
mod trace;
mod traits;
mod view;
mod writer;

#[cfg(feature = "alloc")]
pub use self::{
    coalescing::{Coalesce, CoalescingQueue},
    growable::EventQueue,
    history::HistoryQueue,
};
pub use double_buffer::{DoubleBuffer, QueueWriter};
pub use editor::Editor;
#[cfg(feature = "record")]
pub use frame::Chains;
pub use origin::Origin;
#[cfg(any(feature = "rayon", feature = "trace"))]
pub use origin::unstamp;
#[cfg(feature = "alloc")]
pub use origin::{Stamped, stamp};
pub use positions::Positions;
pub use ring::{DropNewest, DropOldest, Overflow, RingQueue};
pub use runner::{Jump, JumpId};
#[cfg(feature = "serde")]
pub use state::Counters;
pub use store::Store;
pub use trace::ReadNotes;
#[cfg(feature = "trace")]
pub use trace::{ReadTrace, Tally};
pub use traits::{DrainableQueue, Queue};
pub use view::{ReadHalf, View};
pub use writer::{Reborrowed, Writer};
