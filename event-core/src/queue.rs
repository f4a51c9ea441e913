//! The queues. Each kind supplies a [`Store`]; [`DoubleBuffer`] and `queue_api!` add what they share.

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
