//! Starts the viewer's threads.

use std::{io, thread};

/// The stack size of each thread. It matches a typical main thread's, since decoding recurses as deeply
/// as `--max-depth` lets an event nest.
const STACK_BYTES: usize = 8 << 20;

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.to_owned()).stack_size(STACK_BYTES).spawn(work).map(drop)
}
