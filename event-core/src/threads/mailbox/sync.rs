//! What the mailbox waits with: std's, or in this crate's own tests loom's model of it.

#[cfg(test)]
pub use model::{Condvar, Mutex, MutexGuard, YIELDS_BEFORE_SLEEP, yield_now};
#[cfg(not(test))]
pub use std::{
    sync::{Condvar, Mutex, MutexGuard},
    thread::yield_now,
};

/// How often a thread yields before it sleeps. Being woken costs far more than a yield.
#[cfg(not(test))]
pub const YIELDS_BEFORE_SLEEP: usize = 8;

#[cfg(test)]
mod model {
    use core::time::Duration;
    use std::sync::LockResult;

    pub use loom::sync::{Mutex, MutexGuard};

    /// Each further one would repeat the same step, and multiply the orders to try.
    pub const YIELDS_BEFORE_SLEEP: usize = 1;

    /// loom's own always lets another thread run, and so would keep this one from sleeping.
    pub fn yield_now() {}

    /// No time passes here, so a lost wake-up is a deadlock.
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
