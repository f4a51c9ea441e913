//! What a seat's threads share with the thread that watches them, and with the panic hook.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::fault::Sighting;
use crate::panics::Notes;
use crate::play::{Input, Origin, Play, Script, Step};
use crate::threads;

/// The alignment keeps the pulses of two seats off one cache line.
#[repr(align(128))]
pub struct Pulse {
    pub thread_name: String,
    /// It moves at least once for each tick.
    pub beats: AtomicU64,
    /// How many tasks are under way that are not ticks, and so may rightly take long.
    pub slow_tasks: AtomicUsize,
    pub job: AtomicUsize,
    /// What has been played since the game last began, with the frame that is running.
    pub script: Mutex<Script>,
    pub notes: Notes,
    /// The failures that the running job has found. They are kept here so that a hang does not lose them.
    pub found: Mutex<Vec<Sighting>>,
}

thread_local! {
    static OWN: OnceCell<Arc<Pulse>> = const { OnceCell::new() };
}

static ALL: Mutex<Vec<Weak<Pulse>>> = Mutex::new(Vec::new());

impl Pulse {
    pub fn new() -> Arc<Self> {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let thread_name = format!("play {}", MADE.fetch_add(1, Relaxed));
        let (beats, slow_tasks, job, notes, found) = Default::default();
        let script = Mutex::new(Script { origin: Origin::new_game(0), play: Play::default() });
        let pulse = Arc::new(Self { thread_name, beats, slow_tasks, job, script, notes, found });
        let mut all = ALL.lock();
        all.retain(|pulse| pulse.strong_count() > 0);
        all.push(Arc::downgrade(&pulse));
        pulse
    }

    /// Makes this the pulse of the current thread, whose panics are silent from now on.
    pub fn adopt_thread(self: &Arc<Self>) {
        OWN.with(|own| drop(own.set(Arc::clone(self))));
    }

    pub fn of_this_thread() -> Option<Arc<Self>> {
        OWN.try_with(|own| own.get().cloned()).ok().flatten()
    }

    /// The pulse of the seat whose game started the current thread.
    pub fn of_parent() -> Option<Arc<Self>> {
        let name = threads::inherited_name()?;
        ALL.lock().iter().filter_map(Weak::upgrade).find(|pulse| pulse.thread_name == name)
    }

    /// Adds a frame that is about to run, with its inputs and their tags.
    pub fn log_frame(&self, inputs: impl IntoIterator<Item = (Input, usize)>) {
        self.beat();
        let Play { steps, frames } = &mut self.script.lock().play;
        steps.extend(inputs.into_iter().map(|(input, tag)| Step { frame: *frames, input, tag }));
        *frames += 1;
    }

    /// Only a change matters, so a beat may be lost in a race, and needs no atomic addition.
    pub fn beat(&self) {
        self.beats.store(self.beats.load(Relaxed) + 1, Relaxed);
    }
}

/// Until the result is dropped, this thread's seat is not held to the limit on a tick.
pub fn patiently() -> impl Sized {
    struct Patience(Arc<Pulse>);
    impl Drop for Patience {
        fn drop(&mut self) {
            self.0.beat();
            self.0.slow_tasks.fetch_sub(1, Relaxed);
        }
    }
    let pulse = Pulse::of_this_thread()?;
    pulse.beat();
    pulse.slow_tasks.fetch_add(1, Relaxed);
    Some(Patience(pulse))
}
