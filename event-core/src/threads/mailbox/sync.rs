//! The synchronization primitives of the mailbox: std's, or under `cargo model-check` those of the model
//! checker loom.

#[cfg(all(test, model_check))]
pub use model::{Condvar, Mutex, MutexGuard, YIELDS_BEFORE_SLEEP, yield_now};
#[cfg(not(all(test, model_check)))]
pub use std::{
    sync::{Condvar, Mutex, MutexGuard},
    thread::yield_now,
};

/// How many times a waiting thread yields and retries before it sleeps. Sleeping and being woken costs far
/// more than a yield.
#[cfg(not(all(test, model_check)))]
pub const YIELDS_BEFORE_SLEEP: usize = 8;

#[cfg(all(test, model_check))]
mod model {
    use core::time::Duration;
    use std::sync::LockResult;

    pub use loom::sync::{Mutex, MutexGuard};

    /// Under loom, a thread yields only once before it sleeps. More yields would only repeat the same step,
    /// and would multiply the interleavings that loom has to try.
    pub const YIELDS_BEFORE_SLEEP: usize = 1;

    /// Does nothing. loom's own `yield_now` always lets another thread run, which would keep the yielding
    /// thread from ever reaching the code in which it sleeps.
    pub fn yield_now() {}

    /// A condition variable whose timeouts never expire, so that loom reports a lost wake-up as a deadlock.
    #[derive(Default)]
    pub struct Condvar(loom::sync::Condvar);

    impl Condvar {
        pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> LockResult<MutexGuard<'a, T>> {
            self.0.wait(guard)
        }

        pub fn wait_timeout_while<'a, T>(
            &self,
            mut guard: MutexGuard<'a, T>,
            _: Duration,
            mut condition: impl FnMut(&mut T) -> bool,
        ) -> LockResult<(MutexGuard<'a, T>, ())> {
            while condition(&mut guard) {
                guard = self.wait(guard).unwrap();
            }
            Ok((guard, ()))
        }

        pub fn notify_all(&self) {
            self.0.notify_all();
        }
    }
}
