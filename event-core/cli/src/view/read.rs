//! Reads the recordings for the viewer, using an amount of memory that does not grow with their length.
//!
//! `files` opens the recordings, and `bytes` lets several threads read each one at once. For each file,
//! a `scan` thread reads from start to end and fills in the file's `outline`: its length, its damage,
//! bookmarks to seek to, and a `histogram` of its events for the timeline.
//!
//! Everything else is read on demand by a `worker` thread. `side` loads one frame of one file, and
//! `frames` lines up the events of both files in rows. `page`, `search` and `state` are the jobs that
//! build on those. `text` cuts and searches the text of events.

pub mod bytes;
pub mod files;
pub mod frames;
pub mod histogram;
pub mod outline;
pub mod page;
pub mod scan;
pub mod search;
pub mod side;
pub mod state;
pub mod text;
pub mod worker;
