//! What `events!` implements, and the operations that cover every queue of a registry.

pub mod checked;
pub mod entry;
#[cfg(feature = "trace")]
mod flow;
pub mod group;
mod log;
mod macros;
mod operations;
pub mod path;
mod restore;
pub mod routing;
mod settle;
pub mod slots;
mod split;
mod split_mut;
mod stats;
mod swap;
#[cfg(feature = "trace")]
mod trace;
pub mod tree;
mod visitor;
pub mod walk;

#[cfg(feature = "schema")]
pub(crate) use entry::Entry;
pub use group::Includes;
pub use log::Log;
pub use operations::Registry;
pub use restore::CloneRegistry;
pub use routing::EventOf;
#[cfg(feature = "rayon")]
pub(crate) use routing::view;
#[cfg(feature = "alloc")]
pub(crate) use routing::writer;
#[cfg(feature = "std")]
pub(crate) use routing::{StoreOf, buffer};
pub use settle::FeedbackLoop;
pub use split::{Inbox, Outbox};
pub use split_mut::InboxMut;
pub use stats::{QueueStats, Stats, StatsIter};
#[cfg(feature = "trace")]
pub use trace::{Trace, UnreadCount};
pub use visitor::{QueueView, QueueVisitor, VisitQueues};
