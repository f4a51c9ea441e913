//! Makes each call of user code in an operation panic, one run at a time.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use event_core::prelude::*;
use serde::{Deserialize, Serialize, Serializer};

thread_local!(static CALLS_LEFT: Cell<Option<u32>> = const { Cell::new(None) });

struct Injected;

/// Marks a place where the library calls its user. It panics when this thread's countdown ends.
pub(crate) fn user_code() {
    match CALLS_LEFT.take() {
        // Unlike `panic!`, this prints nothing.
        Some(0) => resume_unwind(Box::new(Injected)),
        left => CALLS_LEFT.set(left.map(|calls| calls - 1)),
    }
}

/// For each call of [`user_code`] that `operation` makes, runs it on a new state with a panic at that
/// call, and gives `check` the state that is left. Last, it checks a run with no panic.
#[track_caller]
pub(crate) fn at_every_call<S>(
    mut new_state: impl FnMut() -> S,
    mut operation: impl FnMut(&mut S),
    mut check: impl FnMut(S),
) {
    for calls in 0.. {
        let mut state = new_state();
        let has_finished = run_with_panic_after(calls, &mut || operation(&mut state));
        check(state);
        if has_finished {
            return assert!(calls > 0, "the operation calls no user code");
        }
    }
}

/// Returns whether `operation` finished before the panic was due. It takes a trait object, so that it is
/// compiled once and not for each of the many operations.
#[track_caller]
fn run_with_panic_after(calls: u32, operation: &mut dyn FnMut()) -> bool {
    CALLS_LEFT.set(Some(calls));
    let outcome = catch_unwind(AssertUnwindSafe(operation));
    let has_finished = CALLS_LEFT.take().is_some();
    match outcome {
        Err(panic) if !panic.is::<Injected>() => resume_unwind(panic),
        outcome => assert_eq!(outcome.is_ok(), has_finished, "the panic was swallowed"),
    }
    has_finished
}

/// A value whose every trait is [`user_code`]. As an event, it merges by its last two digits.
#[derive(Event, Debug, Deserialize)]
#[event(coalesce)]
pub(crate) struct Touchy(pub u32);

impl Clone for Touchy {
    fn clone(&self) -> Self {
        user_code();
        Self(self.0)
    }
}

impl Drop for Touchy {
    fn drop(&mut self) {
        user_code();
    }
}

impl PartialEq for Touchy {
    fn eq(&self, other: &Self) -> bool {
        user_code();
        self.0 == other.0
    }
}

impl Eq for Touchy {}

impl Hash for Touchy {
    fn hash<H: Hasher>(&self, state: &mut H) {
        user_code();
        self.0.hash(state);
    }
}

impl Serialize for Touchy {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        user_code();
        output.serialize_newtype_struct("Touchy", &self.0)
    }
}

impl Coalesce for Touchy {
    type Key = u32;

    fn key(&self) -> u32 {
        user_code();
        self.0 % 100
    }

    fn merge(&mut self, _: Self) {
        user_code();
    }
}
