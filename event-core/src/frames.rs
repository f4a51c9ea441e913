//! Turns one frame's events into bytes and back. Packets, recordings and the runner all use this form.

pub mod blocks;
mod codec;
pub mod routes;
pub mod writer;

pub use codec::{FrameCodec, check_room};
