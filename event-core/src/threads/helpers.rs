//! Shares work between the calling thread and those of rayon's threads that are free, which are its
//! *helpers*.
//!
//! The caller must wait for every job that borrows its data, even for one that a busy pool starts only
//! after all the work is done. So a caller outside the pool first spawns *scouts*: jobs that borrow
//! nothing, and only report when they have reached a thread with nothing else to do. The caller then spawns
//! one real job for each scout that has reported.

use core::iter;
use core::time::Duration;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

/// How long a call waits for its scouts (jobs that probe for free threads) to report. It is long enough for
/// a sleeping thread to wake on a loaded machine.
const SCOUT_TIMEOUT: Duration = Duration::from_millis(2);
/// With at least this many items of work for each thread, the caller of `share` starts on them without
/// waiting to learn which threads are free. Each item is then a small part of the whole, so little time is
/// lost if the other threads join only after the caller's first item.
const MANY_ITEMS: usize = 8;

/// Runs work on the calling thread and on rayon's free threads. `Scouts`, which finds out which threads are
/// free, is allocated by the first call of `share` from outside rayon's pool.
pub struct Helpers(Option<Arc<Scouts>>);

/// Tracks the scouts: jobs that borrow nothing, and only report when they have reached an idle thread of
/// the pool.
#[derive(Default)]
struct Scouts {
    outstanding: Mutex<Outstanding>,
    /// Notified when every scout (a job that probes for a free thread) has reported that it found one.
    all_back: Condvar,
}

/// The scouts (jobs that probe for a free thread) that were spawned and have not reported yet. Some may be
/// left from an earlier call of `share`.
#[derive(Default)]
struct Outstanding {
    count: usize,
    /// Whether a call of `share` has timed out waiting for these scouts (jobs that probe for a free thread).
    /// The pool is then busy, so later calls skip the wait. It is false again once all the scouts have
    /// reported.
    are_overdue: bool,
}

impl Helpers {
    pub const NEW: Self = Self(None);

    /// Calls `work` once for each item, with the item's index, on the calling thread and on rayon's free
    /// threads.
    ///
    /// A parallel iterator would put the calling thread to sleep. The operating system then often wakes two
    /// of rayon's threads on one core, while the caller's core stays idle.
    pub fn share<T: Send>(&mut self, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
        let threads = rayon::current_num_threads().min(items.len());
        let wanted = threads - 1;
        // A caller inside the pool needs no scouts to find free threads. It never waits for a job to start,
        // because it runs its own jobs if no other thread has taken them.
        let scouts = rayon::current_thread_index().is_none().then(|| {
            let scouts = self.0.get_or_insert_default();
            scouts.send(wanted, items.len() < threads * MANY_ITEMS);
            &*scouts
        });
        // Each scout (a job that probes for a free thread) that has reported stands for one free thread.
        let free =
            || wanted.saturating_sub(scouts.map_or(0, |scouts| lock(&scouts.outstanding).count));

        let items = Mutex::new(items.iter_mut().enumerate());
        let items = || iter::from_fn(|| lock(&items).next());
        rayon::in_place_scope(|scope| {
            let mut helping = 0;
            for (index, item) in items() {
                while helping < wanted && helping < free() {
                    scope.spawn(|_| items().for_each(|(index, item)| work(index, item)));
                    helping += 1;
                }
                work(index, item);
            }
        });
    }
}

impl Scouts {
    /// Spawns scouts (jobs that report when they reach a free thread) until `count` of them have yet to
    /// report. If `is_worth_waiting`, it then waits briefly for all of them to report, unless the pool is
    /// already known to be busy.
    fn send(self: &Arc<Self>, count: usize, is_worth_waiting: bool) {
        let mut outstanding = lock(&self.outstanding);
        while outstanding.count < count {
            outstanding.count += 1;
            let scouts = Arc::downgrade(self);
            rayon::spawn(move || {
                let Some(scouts) = scouts.upgrade() else { return };
                // Run the pool's other queued jobs before reporting this thread as free, since a real job
                // spawned now would have to wait behind them.
                while rayon::yield_now() == Some(rayon::Yield::Executed) {}
                scouts.report();
            });
        }
        if is_worth_waiting && !outstanding.are_overdue {
            (outstanding, _) = self
                .all_back
                .wait_timeout(outstanding, SCOUT_TIMEOUT)
                .unwrap_or_else(PoisonError::into_inner);
            outstanding.are_overdue = outstanding.count > 0;
        }
    }

    fn report(&self) {
        let mut outstanding = lock(&self.outstanding);
        outstanding.count -= 1;
        if outstanding.count == 0 {
            outstanding.are_overdue = false;
            self.all_back.notify_one();
        }
    }
}

/// Locks `mutex`, and ignores poisoning. No user code runs under this module's locks, so a panic cannot
/// leave their data half updated.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
