//! The data that a worker's threads share with the thread that watches for hangs, and with the panic hook.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::fault::Sighting;
use crate::panics::PanicLog;
use crate::play::{EncodedInput, Play, PlayOrigin, PlayStep, Script};
use crate::threads;

/// One worker's heartbeat, current play and panics, which other threads can read even while its tick hangs.
/// The alignment keeps the data of two workers from sharing a cache line.
#[repr(align(128))]
pub struct Pulse {
    /// The unique name of the worker's threads. On Linux, the threads that its game starts inherit this
    /// name.
    pub thread_name: String,
    /// A heartbeat counter, which increases at least once for each tick. If it stops changing, the worker
    /// is taken to have hung.
    pub beats: AtomicU64,
    /// How many slow tasks, such as making a game, are running. While there is one, a longer time limit
    /// applies than for a tick.
    pub slow_tasks: AtomicUsize,
    /// The index of the job that the worker is running.
    pub job: AtomicUsize,
    /// The log of the current play, including the frame that is running.
    pub script: Mutex<Script>,
    pub notes: PanicLog,
    /// The faults that the running job has found so far. They are stored here, and not in the job, so that
    /// they survive if the job hangs.
    pub found: Mutex<Vec<Sighting>>,
}

thread_local! {
    /// The pulse of the worker that this thread belongs to, if any.
    static OWN: OnceCell<Arc<Pulse>> = const { OnceCell::new() };
}

/// The pulses of all workers in the process, so that `of_parent` can find one by its thread name.
static ALL: Mutex<Vec<Weak<Pulse>>> = Mutex::new(Vec::new());

impl Pulse {
    pub fn new() -> Arc<Self> {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let thread_name = format!("play {}", MADE.fetch_add(1, Relaxed));
        let script = Mutex::new(Script { origin: PlayOrigin::new_game(0), play: Play::default() });
        let pulse = Arc::new(Self {
            thread_name,
            beats: AtomicU64::new(0),
            slow_tasks: AtomicUsize::new(0),
            job: AtomicUsize::new(0),
            script,
            notes: PanicLog::default(),
            found: Mutex::default(),
        });
        let mut all = ALL.lock();
        all.retain(|pulse| pulse.strong_count() > 0);
        all.push(Arc::downgrade(&pulse));
        pulse
    }

    /// Marks the current thread as one of this pulse's worker threads. The panic hook then logs the
    /// thread's panics, and does not print them.
    pub fn adopt_thread(self: &Arc<Self>) {
        OWN.with(|own| drop(own.set(Arc::clone(self))));
    }

    pub fn of_this_thread() -> Option<Arc<Self>> {
        OWN.try_with(|own| own.get().cloned()).ok().flatten()
    }

    /// If a worker's game started the current thread, returns that worker's pulse. This works only on
    /// Linux, and only for a thread that was given no name of its own.
    pub fn of_parent() -> Option<Arc<Self>> {
        let name = threads::inherited_name()?;
        ALL.lock().iter().filter_map(Weak::upgrade).find(|pulse| pulse.thread_name == name)
    }

    /// Adds a frame that is about to run to the log of the play. `inputs` are its inputs with their tags.
    pub fn log_frame(&self, inputs: impl IntoIterator<Item = (EncodedInput, usize)>) {
        self.beat();
        let Play { steps, frames } = &mut self.script.lock().play;
        steps.extend(inputs.into_iter().map(|(input, tag)| PlayStep {
            frame: *frames,
            input,
            tag,
        }));
        *frames += 1;
    }

    /// Increases the heartbeat counter. The thread that watches for hangs only checks whether the counter
    /// has changed, so losing an increment in a race is harmless, and no atomic addition is needed.
    pub fn beat(&self) {
        self.beats.store(self.beats.load(Relaxed) + 1, Relaxed);
    }
}

/// Marks the start of a slow task, such as making a game. Until the returned guard is dropped, this
/// thread's worker gets the longer time limit for slow tasks in place of the limit on a tick.
pub fn begin_slow_task() -> impl Sized {
    struct SlowTask(Arc<Pulse>);
    impl Drop for SlowTask {
        fn drop(&mut self) {
            self.0.beat();
            self.0.slow_tasks.fetch_sub(1, Relaxed);
        }
    }
    let pulse = Pulse::of_this_thread()?;
    pulse.beat();
    pulse.slow_tasks.fetch_add(1, Relaxed);
    Some(SlowTask(pulse))
}
