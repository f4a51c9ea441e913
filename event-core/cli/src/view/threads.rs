//! Starts the viewer's threads.

use std::{env, io, thread};

/// As a main thread has, for events that nest as deep as `--max-depth` allows.
const STACK_BYTES: usize = 8 << 20;

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.to_owned()).stack_size(STACK_BYTES).spawn(work).map(drop)
}

/// No file makes the viewer panic, so in a debug build a test can name a thread that should.
pub fn panic_if_asked() {
    if cfg!(debug_assertions)
        && let Ok(name) = env::var("EVENTLOG_PANIC_IN")
    {
        assert!(thread::current().name() != Some(&name), "as EVENTLOG_PANIC_IN asked");
    }
}
