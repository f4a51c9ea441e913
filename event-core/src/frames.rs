//! Turns one frame's events into bytes and back. Packets, recordings and the runner all use this encoding.
//!
//! An encoded frame is a list of blocks, each with the events of one type. `blocks` parses that list, and
//! `writer` builds it. `codec` connects both to a registry's events. `routes` maps the events of another
//! build's schema to this build's.
//!
//! Decoding has two steps. The events are first *staged*: decoded into buffers outside the registry. They
//! are sent only when the whole frame has decoded, so an error sends nothing.

pub mod blocks;
mod codec;
pub mod routes;
pub mod writer;

pub use codec::{FrameCodec, check_room};
