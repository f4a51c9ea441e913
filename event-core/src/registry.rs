//! The macro `events!`, and the operations that cover every queue of a registry.
//!
//! - `macros` has `events!` and the methods that it generates. `features` has the parts of the generated
//!   code that depend on Cargo features.
//! - `routing` is how generic code reaches one event's queue, or visits all queues. `group` extends that
//!   to the events of plugins.
//! - `operations` has the trait `Registry`, whose larger methods are in `swap`, `split`, `split_mut` and
//!   `settle`. `restore` copies one registry into another.
//! - `stats`, `log`, `visitor`, `trace` and `flow` inspect a registry without changing it.

mod features;
#[cfg(feature = "trace")]
mod flow;
pub mod group;
mod log;
mod macros;
mod operations;
mod restore;
#[doc(hidden)]
pub mod routing;
mod settle;
mod split;
mod split_mut;
mod stats;
mod swap;
#[cfg(feature = "trace")]
mod trace;
mod visitor;

pub use group::Includes;
pub use log::Log;
pub use operations::Registry;
pub use restore::CloneRegistry;
pub use routing::event_of::EventOf;
pub use settle::FeedbackLoop;
pub use split::{Inbox, Outbox};
pub use split_mut::InboxMut;
pub use stats::{QueueStats, Stats};
#[cfg(feature = "trace")]
pub use trace::{ConsumedCount, Trace, UnreadCount};
pub use visitor::{QueueView, QueueVisitor, VisitQueues};
