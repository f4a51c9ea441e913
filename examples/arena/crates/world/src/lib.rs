//! What the arena's plugins share: the floor and the components. It has no events.

#![expect(missing_docs, reason = "the fields of an example explain themselves")]

mod components;
mod grid;
mod old_form;
mod world;

pub use components::{Body, Bullet, Kind, body_at, player};
pub use grid::{Cell, Direction, HEIGHT, WIDTH};
pub use old_form::read_any_form;
pub use world::ArenaWorld;
