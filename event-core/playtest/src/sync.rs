use std::sync::{Mutex, MutexGuard, PoisonError};

/// None of the game's code runs under a lock, so what one guards is whole after any panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
