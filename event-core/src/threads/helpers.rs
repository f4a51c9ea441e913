//! Shares work between the calling thread and those of rayon's that are free.
//!
//! A job that borrows must be waited for, even if it starts when all the work is done. So from
//! outside the pool, *scouts* that borrow nothing go first, and a job follows each one that finds a
//! thread with nothing else to do.

use core::iter;
use core::time::Duration;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

/// Enough for a sleeping thread to wake on a loaded machine.
const PATIENCE: Duration = Duration::from_millis(2);
/// With this many items for each thread, little is lost if helpers join only after the first.
const MANY_ITEMS: usize = 8;

pub struct Helpers(Option<Arc<Scouts>>);

#[derive(Default)]
struct Scouts {
    out: Mutex<Out>,
    all_back: Condvar,
}

/// The scouts that have not reported yet. They may be left from an earlier call.
#[derive(Default)]
struct Out {
    count: usize,
    /// A call has waited for them in vain, so the pool is busy.
    are_overdue: bool,
}

impl Helpers {
    pub const NEW: Self = Self(None);

    /// Calls `work` once for each item. The calling thread takes part: with a parallel iterator it
    /// would sleep, and the system often wakes two of rayon's threads on one core while its own
    /// stays idle.
    pub fn share<T: Send>(&mut self, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
        let threads = rayon::current_num_threads().min(items.len());
        let wanted = threads - 1;
        // A thread of the pool takes its own jobs back if no other has started on them.
        let scouts = rayon::current_thread_index().is_none().then(|| {
            let scouts = self.0.get_or_insert_default();
            scouts.send(wanted, items.len() < threads * MANY_ITEMS);
            &*scouts
        });
        let free = || wanted.saturating_sub(scouts.map_or(0, |scouts| lock(&scouts.out).count));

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
    /// Brings those that are out up to `count`.
    fn send(self: &Arc<Self>, count: usize, is_worth_waiting: bool) {
        let mut out = lock(&self.out);
        while out.count < count {
            out.count += 1;
            let scouts = Arc::downgrade(self);
            rayon::spawn(move || {
                let Some(scouts) = scouts.upgrade() else { return };
                // A job that came now would have to queue behind whatever this finds.
                while rayon::yield_now() == Some(rayon::Yield::Executed) {}
                scouts.report();
            });
        }
        if is_worth_waiting && !out.are_overdue {
            (out, _) =
                self.all_back.wait_timeout(out, PATIENCE).unwrap_or_else(PoisonError::into_inner);
            out.are_overdue = out.count > 0;
        }
    }

    fn report(&self) {
        let mut out = lock(&self.out);
        out.count -= 1;
        if out.count == 0 {
            out.are_overdue = false;
            self.all_back.notify_one();
        }
    }
}

/// No user code runs under these locks, so poison means nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
