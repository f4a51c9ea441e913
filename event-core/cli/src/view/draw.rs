//! Shows the model.

mod events;
mod marked;
mod opened;
mod parts;
mod screen;
mod timeline;

pub use screen::draw;
