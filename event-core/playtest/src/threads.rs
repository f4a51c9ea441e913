//! The work that a tick leaves running when it returns: jobs from `rayon::spawn`, and threads of its own.

use std::cell::Cell;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::pulse::patiently;

/// A seat has so many threads. The second runs the jobs that a tick gives to rayon, and lets a race show.
pub const OF_A_SEAT: usize = 2;
/// Some work is meant to run for as long as the game does.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// Waits for the jobs that this thread has spawned.
pub fn wait_for_rayon() {
    // The other thread takes the oldest job first, so it comes to this one last.
    let (_patience, (sender, receiver)) = (patiently(), mpsc::channel::<()>());
    rayon_core::spawn(|| drop(sender));
    _ = receiver.recv_timeout(LONGEST_WAIT);
}

/// Waits for those jobs, and for the threads that this one has started. If they once outlast the wait, this
/// thread never waits again.
pub fn wait_for_all() {
    thread_local!(static IS_IN_VAIN: Cell<bool> = const { Cell::new(false) });
    if IS_IN_VAIN.get() {
        return;
    }
    let start = Instant::now();
    wait_for_rayon();
    let (_patience, own) = (patiently(), inherited_name());
    let namesakes = || {
        let tasks = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        tasks.filter(|task| own.is_some() && name_in(&task.path()) == own).count()
    };
    while namesakes() > OF_A_SEAT && start.elapsed() < LONGEST_WAIT {
        thread::sleep(Duration::from_millis(1));
    }
    IS_IN_VAIN.set(start.elapsed() >= LONGEST_WAIT);
}

/// Rust does not tell which thread started another. Linux does, since it gives a thread with no name of
/// its own the name of its parent.
pub fn inherited_name() -> Option<String> {
    name_in("/proc/thread-self".as_ref())
}

fn name_in(task: &std::path::Path) -> Option<String> {
    Some(fs::read_to_string(task.join("comm")).ok()?.trim_end().to_owned())
}
