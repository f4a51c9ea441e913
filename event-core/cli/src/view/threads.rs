//! Starts the viewer's threads.

use std::{io, thread};

/// As a main thread has, for events that nest as deep as `--max-depth` allows.
const STACK_BYTES: usize = 8 << 20;

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.to_owned()).stack_size(STACK_BYTES).spawn(work).map(drop)
}
