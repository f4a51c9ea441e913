//! How a thread that plays shows the one that waits for it that its game does not hang.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::play::{Origin, Play, Script};

/// The alignment keeps the pulses of two threads off one cache line.
#[repr(align(128))]
pub struct Pulse {
    /// It moves at least once for each tick.
    pub beats: AtomicU64,
    /// Whether the thread does something other than a tick, which may rightly take long.
    pub needs_patience: AtomicBool,
    pub job: AtomicUsize,
    /// What has been played since the game last began, with the frame that is running.
    pub script: Mutex<Script>,
}

thread_local! {
    static OWN: OnceCell<Arc<Pulse>> = const { OnceCell::new() };
}

impl Pulse {
    pub fn new() -> Arc<Self> {
        let (beats, needs_patience, job) = Default::default();
        let script = Mutex::new(Script { origin: Origin::new_game(0), play: Play::default() });
        Arc::new(Self { beats, needs_patience, job, script })
    }

    /// Makes this the pulse of the current thread.
    pub fn adopt_thread(self: &Arc<Self>) {
        OWN.with(|own| drop(own.set(Arc::clone(self))));
    }

    /// Only one thread writes the count.
    pub fn beat(&self) {
        self.beats.store(self.beats.load(Relaxed) + 1, Relaxed);
    }
}

/// Until the result is dropped, this thread is not held to the limit on a tick.
pub fn patiently() -> impl Sized {
    struct Patience;
    fn set(needs_patience: bool) {
        OWN.with(|own| {
            own.get().inspect(|pulse| pulse.beat());
            own.get().inspect(|pulse| pulse.needs_patience.store(needs_patience, Relaxed));
        });
    }
    impl Drop for Patience {
        fn drop(&mut self) {
            set(false);
        }
    }
    set(true);
    Patience
}
