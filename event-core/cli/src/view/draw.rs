//! Renders the viewer's state. `screen` lays out the window, and calls `timeline` and `events` for the
//! two panes, or `opened` for a text that fills the screen. `marked` highlights text, and `parts` has
//! the styles and helpers that all of them share.

mod events;
mod marked;
mod opened;
mod parts;
mod screen;
mod timeline;

pub use screen::draw;
