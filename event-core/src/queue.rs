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
mod kind;
mod ring;
#[cfg(feature = "serde")]
mod snapshot;
mod store;
mod view;
mod writer;

#[cfg(feature = "alloc")]
pub use self::{
    coalescing::{Coalesce, CoalescingQueue},
    growable::EventQueue,
    history::HistoryQueue,
};
pub use double_buffer::DoubleBuffer;
#[cfg(feature = "record")]
pub use double_buffer::QueueState;
pub use editor::Editor;
pub use kind::{DrainableQueue, Queue};
pub use ring::{DropNewest, DropOldest, Overflow, RingQueue};
pub use store::Store;
pub use view::{Front, View};
pub use writer::{Reborrowed, Writer};
