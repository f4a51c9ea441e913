//! Shows the model.

mod events;
mod parts;
mod screen;
mod timeline;

pub use screen::draw;
