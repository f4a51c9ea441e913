//! Catches the panics of a playtest's own threads, silently and with their places. All others go to
//! the hook that was there before.

use std::any::Any;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::ptr;
use std::sync::{Arc, Mutex, Weak};

use crate::fault::{Fault, FaultKind};
use crate::sync::lock;

/// The messages and places of the latest panics on one seat's threads, since the last `catch`.
pub type Notes = Arc<Mutex<VecDeque<(String, String)>>>;

/// A game may catch panics of its own without end.
const MAX_NOTES: usize = 1024;

thread_local! {
    static NOTES: OnceCell<Notes> = const { OnceCell::new() };
}

struct Installed {
    users: usize,
    /// With the address, this tells our hook from a later one in the same memory.
    is_alive: Weak<()>,
    address: usize,
}

static INSTALLED: Mutex<Installed> =
    Mutex::new(Installed { users: 0, is_alive: Weak::new(), address: 0 });

/// Held while a playtest runs. The hook stays afterwards, since another may have been put over it.
pub struct Hook(());

impl Hook {
    pub fn install() -> Self {
        let mut installed = lock(&INSTALLED);
        installed.users += 1;
        // Looking at the hook removes it for a moment, which a running playtest would notice.
        if installed.users == 1 {
            let mut hook = panic::take_hook();
            if installed.is_alive.strong_count() == 0 || installed.address != address(&*hook) {
                let life = Arc::new(());
                installed.is_alive = Arc::downgrade(&life);
                hook = Box::new(move |panic| {
                    let _ = &life;
                    if !note(panic) {
                        hook(panic);
                    }
                });
                installed.address = address(&*hook);
            }
            panic::set_hook(hook);
        }
        Self(())
    }
}

impl Drop for Hook {
    fn drop(&mut self) {
        lock(&INSTALLED).users -= 1;
    }
}

fn address<T: ?Sized>(value: &T) -> usize {
    ptr::from_ref(value).addr()
}

/// Makes this thread's panics silent, for good.
pub fn adopt_thread(notes: &Notes) {
    NOTES.with(|own| drop(own.set(Arc::clone(notes))));
}

fn note(panic: &PanicHookInfo<'_>) -> bool {
    let Some(notes) = own_notes() else { return false };
    let place = panic.location().map(ToString::to_string).unwrap_or_default();
    let mut notes = lock(&notes);
    if notes.len() == MAX_NOTES {
        notes.pop_front();
    }
    notes.push_back((message(panic.payload()), place));
    true
}

fn own_notes() -> Option<Notes> {
    NOTES.try_with(|notes| notes.get().cloned()).ok().flatten()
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
    let noted = own_notes().map(|notes| std::mem::take(&mut *lock(&notes))).unwrap_or_default();
    let place = noted.into_iter().rfind(|(noted, _)| *noted == message).map(|(_, place)| place);
    Fault::new(FaultKind::Panic, place.unwrap_or("an unknown place".to_owned()), message)
}
