//! Answers the viewer's questions from the files, in memory that does not grow with their length.

pub mod bytes;
pub mod files;
pub mod frames;
pub mod outline;
pub mod page;
pub mod scan;
pub mod search;
pub mod side;
pub mod state;
pub mod tally;
pub mod text;
pub mod worker;
