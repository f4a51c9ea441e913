//! Catches the panics of a playtest's own threads, silently and with their places. All others go to
//! the hook that was there before.

use std::any::Any;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use backtrace::Backtrace;
use parking_lot::Mutex;

use crate::fault::{Fault, FaultKind, Stage};
use crate::pulse::Pulse;
use crate::{callers, threads};

/// A game may catch panics of its own without end.
const MAX_NOTES: usize = 64;
/// The messages of the panics after which std aborts the process.
const FATAL: [&str; 4] =
    ["panic in a ", "unsafe precondition", "misaligned pointer", "null pointer dereference"];

/// The panics of one seat's threads.
#[derive(Default)]
pub struct Notes {
    latest: Mutex<VecDeque<Note>>,
    has_news: AtomicBool,
    /// The first panic on another thread that no tick was told of.
    unheard: Mutex<Option<Fault>>,
}

struct Note {
    message: String,
    location: String,
    /// Its names are looked up only if the panic ends a play, since that is slow.
    stack: Backtrace,
}

type Hook = dyn Fn(&PanicHookInfo<'_>) + Send + Sync;

/// The address of our hook. The hook owns it, so it is gone once that memory could hold another hook.
static INSTALLED: Mutex<Weak<AtomicUsize>> = Mutex::new(Weak::new());

/// Hold the result while a playtest runs. The hook stays afterwards, since another may have been put over it.
pub fn install_hook() -> impl Sized {
    let (mut installed, address) = (INSTALLED.lock(), |hook: &Hook| ptr::from_ref(hook).addr());
    // Looking at the hook removes it for a moment, which any playtest that also holds it would notice.
    if let Some(ours) = installed.upgrade().filter(|_| installed.strong_count() > 2) {
        return ours;
    }
    let mut hook = panic::take_hook();
    let on_top = installed.upgrade().filter(|ours| ours.load(Relaxed) == address(&*hook));
    let ours = on_top.clone().unwrap_or_default();
    if on_top.is_none() {
        let owned = Arc::clone(&ours);
        hook = Box::new(move |panic| {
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

impl Notes {
    /// Takes the panic of a job from `rayon::spawn`, for which rayon would abort a real game.
    pub fn keep_unheard(&self, payload: &(dyn Any + Send)) {
        let fault = fault(payload);
        self.unheard.lock().get_or_insert(fault);
    }

    /// Returns a panic that has ended another thread or a job, and so reached no tick.
    pub fn take_unheard(&self) -> Option<Fault> {
        if !self.has_news.swap(false, Relaxed) {
            return None;
        }
        threads::wait_for_rayon();
        self.unheard.lock().take().map(|fault| Fault { stage: Stage::OtherThread, ..fault })
    }
}

/// Returns whether the panic should be silent.
fn note(panic: &PanicHookInfo<'_>) -> bool {
    let own = Pulse::of_this_thread();
    let Some(pulse) = own.clone().or_else(Pulse::of_parent) else { return false };
    let location = panic.location().map(ToString::to_string).unwrap_or_default();
    let stack = Backtrace::new_unresolved();
    let note = Note { message: message(panic.payload()), location, stack };
    if own.is_none() {
        let fault = note.into_fault();
        pulse.notes.unheard.lock().get_or_insert(fault);
    } else {
        let is_fatal = FATAL.iter().any(|start| note.message.starts_with(start));
        let mut latest = pulse.notes.latest.lock();
        let excess = latest.len().saturating_sub(if is_fatal { 2 } else { MAX_NOTES });
        latest.drain(..excess);
        latest.push_back(note);
        for Note { message, location, .. } in latest.iter().filter(|_| is_fatal) {
            // The test harness would hold back what `eprintln!` writes, and lose it in the abort.
            _ = writeln!(io::stderr(), "the game panicked at {location}: {message}");
        }
    }
    pulse.notes.has_news.store(true, Relaxed);
    own.is_some()
}

fn message(payload: &dyn Any) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a value that is no text").to_owned()
}

#[inline]
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Fault> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| fault(&*payload))
}

/// The game may have caught other panics, and rayon passes on only one of several.
fn fault(payload: &dyn Any) -> Fault {
    let message = message(payload);
    let note = Pulse::of_this_thread().and_then(|pulse| {
        let mut latest = pulse.notes.latest.lock();
        latest.iter().rposition(|note| note.message == message).and_then(|it| latest.remove(it))
    });
    let unknown = || Fault::new(FaultKind::Panic, "an unknown place".to_owned(), message);
    note.map_or_else(unknown, Note::into_fault)
}

impl Note {
    fn into_fault(self) -> Fault {
        let (place, callers) = callers::describe(self.location, self.stack.frames());
        Fault { callers, ..Fault::new(FaultKind::Panic, place, self.message) }
    }
}
