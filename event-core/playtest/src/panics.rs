//! Catches the panics on a playtest's own threads, and records their locations without printing them.
//! Panics on all other threads are passed to the panic hook that was installed before.

use std::any::Any;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use backtrace::Backtrace;
use parking_lot::Mutex;

use crate::fault::{FaultKind, GameFault, Stage};
use crate::pulse::Pulse;
use crate::{callers, threads};

/// About how many recent panics are remembered for each worker. There must be a limit, because a game may
/// catch any number of its own panics.
const MAX_NOTES: usize = 64;
/// If a panic's message starts with one of these, std is about to abort the process.
const FATAL: [&str; 4] =
    ["panic in a ", "unsafe precondition", "misaligned pointer", "null pointer dereference"];

/// The panics that have happened on one worker's threads, or on threads that its game started.
#[derive(Default)]
pub struct PanicLog {
    /// The most recent panics on the worker's own threads, oldest first.
    latest: Mutex<VecDeque<PanicNote>>,
    /// Whether any panic has happened since `take_background_panic` last checked.
    has_new_panic: AtomicBool,
    /// The first panic that ended a rayon job or a thread which the game started. Such a panic does not
    /// unwind through the tick, so `catch` does not see it.
    background_panic: Mutex<Option<GameFault>>,
}

/// What the panic hook records about one panic.
struct PanicNote {
    message: String,
    location: String,
    /// The unresolved backtrace. Resolving its symbols is slow, so that is done only if the panic ends a
    /// play.
    stack: Backtrace,
}

type Hook = dyn Fn(&PanicHookInfo<'_>) + Send + Sync;

/// The address of this crate's panic hook, which is used to check whether that hook is still the current
/// one. The hook holds a strong reference to the value. So the value is gone once the hook is freed, and a
/// new hook at the same address cannot be mistaken for ours.
static INSTALLED: Mutex<Weak<AtomicUsize>> = Mutex::new(Weak::new());

/// Installs this crate's panic hook, unless it is already the current hook. Keep the returned guard while
/// the playtest runs.
///
/// The hook is never uninstalled, because other code may have installed its own hook on top of it.
pub fn install_hook() -> impl Sized {
    let mut installed = INSTALLED.lock();
    let address = |hook: &Hook| ptr::from_ref(hook).addr();
    // More than two references (the hook's and this one) mean that another playtest is running. Return
    // early then: `take_hook` removes the hook for a moment, and that playtest could miss a panic.
    if let Some(ours) = installed.upgrade().filter(|_| installed.strong_count() > 2) {
        return ours;
    }
    let mut hook = panic::take_hook();
    let on_top = installed.upgrade().filter(|ours| ours.load(Relaxed) == address(&*hook));
    let ours = on_top.clone().unwrap_or_default();
    if on_top.is_none() {
        let owned = Arc::clone(&ours);
        hook = Box::new(move |panic| {
            // Makes the closure capture `owned`, the shared record of the hook's address, so that this
            // record lives as long as the hook.
            let _ = &owned;
            if !note(panic) {
                hook(panic);
            }
        });
        ours.store(address(&*hook), Relaxed);
        *installed = Arc::downgrade(&ours);
    }
    panic::set_hook(hook);
    ours
}

impl PanicLog {
    /// Records the panic of a job from `rayon::spawn`. It counts as a failure, because outside of a
    /// playtest rayon would abort the process.
    pub fn keep_background_panic(&self, payload: &(dyn Any + Send)) {
        let fault = fault(payload);
        self.background_panic.lock().get_or_insert(fault);
    }

    /// Takes the panic, if any, that ended a rayon job or a thread which the game started.
    pub fn take_background_panic(&self) -> Option<GameFault> {
        if !self.has_new_panic.swap(false, Relaxed) {
            return None;
        }
        threads::wait_for_rayon();
        self.background_panic
            .lock()
            .take()
            .map(|fault| GameFault { stage: Stage::OtherThread, ..fault })
    }
}

/// The body of the panic hook: logs the panic if it belongs to a playtest. Returns `true` if the panic is
/// on a worker's own thread, and so must not be passed to the previous hook to be printed.
fn note(panic: &PanicHookInfo<'_>) -> bool {
    let own = Pulse::of_this_thread();
    let Some(pulse) = own.clone().or_else(Pulse::of_parent) else { return false };
    let location = panic.location().map(ToString::to_string).unwrap_or_default();
    let stack = Backtrace::new_unresolved();
    let note = PanicNote { message: message(panic.payload()), location, stack };
    if own.is_none() {
        let fault = note.into_fault();
        pulse.notes.background_panic.lock().get_or_insert(fault);
    } else {
        let is_fatal = FATAL.iter().any(|start| note.message.starts_with(start));
        let mut latest = pulse.notes.latest.lock();
        let excess = latest.len().saturating_sub(if is_fatal { 2 } else { MAX_NOTES });
        latest.drain(..excess);
        latest.push_back(note);
        for PanicNote { message, location, .. } in latest.iter().filter(|_| is_fatal) {
            // The process is about to abort, so print the last panics. Write to stderr directly, because
            // the test harness captures the output of `eprintln!` and would lose it in the abort.
            _ = writeln!(io::stderr(), "the game panicked at {location}: {message}");
        }
    }
    pulse.notes.has_new_panic.store(true, Relaxed);
    own.is_some()
}

fn message(payload: &dyn Any) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a value that is no text").to_owned()
}

/// Runs `work`, and turns a panic into a fault that has the panic's location and callers.
#[inline]
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, GameFault> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| fault(&*payload))
}

/// Builds the fault for a caught panic, with the location that the hook logged for it.
///
/// The log is searched by message, since its last entry may be another panic: the game may have caught some
/// itself, and if several rayon jobs panic, rayon passes on only one of them.
fn fault(payload: &dyn Any) -> GameFault {
    let message = message(payload);
    let note = Pulse::of_this_thread().and_then(|pulse| {
        let mut latest = pulse.notes.latest.lock();
        latest.iter().rposition(|note| note.message == message).and_then(|it| latest.remove(it))
    });
    let unknown = || GameFault::new(FaultKind::Panic, "an unknown place".to_owned(), message);
    note.map_or_else(unknown, PanicNote::into_fault)
}

impl PanicNote {
    fn into_fault(self) -> GameFault {
        let (place, callers) = callers::describe(self.location, self.stack.frames());
        GameFault { callers, ..GameFault::new(FaultKind::Panic, place, self.message) }
    }
}
