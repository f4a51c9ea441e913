//! Reads a recording by the schema in its header.

mod block;
mod reader;
mod text;

pub use block::Block;
pub use reader::Reader;
pub use text::printable;
