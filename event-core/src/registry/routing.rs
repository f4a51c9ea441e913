//! The way from a registry to one event's queue and slot, and to all its events in turn.
//! `docs/architecture.md` shows the code that `events!` generates for it.

pub mod checked;
pub mod event_of;
mod expansion;
pub mod layout;
pub mod listing;
pub mod path;
pub mod slots;
pub mod tree;
pub mod walk;
