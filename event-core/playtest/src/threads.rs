//! Waits for the work that a tick leaves running when it returns: jobs from `rayon::spawn`, and threads
//! that the game has started.

use std::cell::Cell;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::pulse::begin_slow_task;

/// How many threads each worker's rayon pool has. One runs the game. The other runs the jobs that a tick
/// gives to rayon, so that a race between jobs can show up.
pub const PER_WORKER: usize = 2;
/// The longest time to wait for a game's background work. Some of that work is meant to run for as long as
/// the game does.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// Waits for the rayon jobs that this thread has spawned, for up to `LONGEST_WAIT`.
pub fn wait_for_rayon() {
    let _slow_task = begin_slow_task();
    // Spawn a marker job and wait for it. The pool's other thread takes the oldest job first, so it reaches
    // the marker only after all earlier jobs.
    let (sender, receiver) = mpsc::channel::<()>();
    rayon_core::spawn(|| drop(sender));
    _ = receiver.recv_timeout(LONGEST_WAIT);
}

/// Waits for the rayon jobs and the threads that this thread has started. If the wait ever times out, the
/// game probably has permanent background work, so later calls on this thread return at once.
pub fn wait_for_all() {
    thread_local!(static HAS_TIMED_OUT: Cell<bool> = const { Cell::new(false) });
    if HAS_TIMED_OUT.get() {
        return;
    }
    let start = Instant::now();
    wait_for_rayon();
    let _slow_task = begin_slow_task();
    let own = inherited_name();
    let threads_with_own_name = || {
        let tasks = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        tasks.filter(|task| own.is_some() && name_in(&task.path()) == own).count()
    };
    while threads_with_own_name() > PER_WORKER && start.elapsed() < LONGEST_WAIT {
        thread::sleep(Duration::from_millis(1));
    }
    HAS_TIMED_OUT.set(start.elapsed() >= LONGEST_WAIT);
}

/// Returns the current thread's name in Linux, or `None` on other systems.
///
/// Rust cannot tell which thread started another. But Linux gives an unnamed thread the name of the thread
/// that started it, so this name shows which worker a game's thread belongs to.
pub fn inherited_name() -> Option<String> {
    name_in("/proc/thread-self".as_ref())
}

fn name_in(task: &std::path::Path) -> Option<String> {
    Some(fs::read_to_string(task.join("comm")).ok()?.trim_end().to_owned())
}
