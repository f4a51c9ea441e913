//! How generic code gets from a registry to the queue of one event, and how it visits all events in turn.
//! `docs/architecture.md` shows the code that `events!` generates for this.
//!
//! An *entry* is one event or group in the list given to `events!`.
//!
//! - `tree` represents all of a registry's entries as one type, a *tree* of nested tuples.
//! - `slots` stores one value for each event, in the shape of that tree. Each value is a *slot*.
//! - `path` leads from the root of the tree to one event's slot, and `event_of` links each event to its
//!   path and its queue. `listing` has the names that the registry gives the event.
//! - `walk` calls a visitor for each event of a tree, and `layout` offers that to code that is generic
//!   over registries.
//! - `expansion` has the macros that implement these traits for a registry, and `checked` limits the
//!   number of compile errors when an entry is invalid.

pub mod checked;
pub mod event_of;
mod expansion;
pub mod layout;
pub mod listing;
pub mod path;
pub mod slots;
pub mod tree;
pub mod walk;
