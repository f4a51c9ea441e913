//! One thread's game, with a log of its play that another thread can read while a tick hangs.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use event_core::RecordingError;
use event_core::tools::Snapshot;

use crate::engine::Engine;
use crate::error::PlaytestError;
use crate::fault::{Fault, Stop};
use crate::game::Game;
use crate::panics::catch;
use crate::play::{Input, Origin, Play, Step};
use crate::sync::lock;

/// What the thread that waits for a seat can see of it. The alignment keeps two seats off one cache line.
#[derive(Default)]
#[repr(align(128))]
pub struct Pulse {
    /// It moves at least once for each tick.
    pub beats: AtomicU64,
    pub job: AtomicUsize,
    /// Since the last `begin`, with the frame that is running.
    pub play: Mutex<Play>,
}

pub struct Verdict {
    /// What was played, up to any failure.
    pub play: Play,
    pub fault: Option<Fault>,
    pub ticks: u64,
}

pub struct Seat {
    pub engine: Arc<Engine>,
    pub game: Box<dyn Game>,
    /// Two more games, for those who compare.
    pub twins: Option<[Box<dyn Game>; 2]>,
    pulse: Arc<Pulse>,
    /// The inputs of the next frame, with their tags.
    waiting: Vec<(Input, usize)>,
}

impl Seat {
    pub fn new(engine: Arc<Engine>, pulse: Arc<Pulse>) -> Result<Self, PlaytestError> {
        Ok(Self { game: (engine.new_game)()?, engine, twins: None, pulse, waiting: Vec::new() })
    }

    /// Runs a play, and returns how the game failed in it, if it did.
    pub fn attempt(
        &mut self,
        play: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<Option<Fault>, PlaytestError> {
        match catch(|| play(self)) {
            Ok(result) => result.err().map(Stop::into_fault).transpose(),
            Err(panic) => Ok(Some(panic)),
        }
    }

    pub fn begin(&mut self, origin: &Origin) -> Result<(), Stop> {
        self.beat();
        self.waiting.clear();
        self.take_play();
        self.game.begin(origin)
    }

    /// Sends an input if the user's interface could have, and returns whether it did.
    pub fn offer(&mut self, input: &Input) -> Result<bool, PlaytestError> {
        Ok(self.has_room() && self.game.allows(input)? && self.send(input, 0))
    }

    pub fn has_room(&self) -> bool {
        self.waiting.len() < self.engine.settings.inputs_per_frame
    }

    /// Sends an input whatever the rules say, and returns whether its type accepted it.
    pub fn send(&mut self, input: &Input, tag: usize) -> bool {
        let is_accepted = self.game.send(input);
        if is_accepted {
            self.waiting.push((input.clone(), tag));
        }
        is_accepted
    }

    pub fn send_all(&mut self, steps: &[Step]) {
        steps.iter().for_each(|step| _ = self.send(&step.input, step.tag));
    }

    /// Runs a frame, and checks the invariants.
    pub fn tick(&mut self) -> Result<(), Stop> {
        self.beat();
        {
            let play = &mut *lock(&self.pulse.play);
            let frame = play.frames;
            play.steps.extend(self.waiting.drain(..).map(|(input, tag)| Step {
                frame,
                input,
                tag,
            }));
            play.frames += 1;
        }
        self.game.tick()?;
        self.game.check_invariants();
        Ok(())
    }

    pub fn snapshot(&self) -> Result<Snapshot, Stop> {
        self.storing(|| self.game.snapshot())
    }

    /// Unlike a snapshot, a save is read back and compared.
    pub fn check_save(&self) -> Result<(), Stop> {
        self.storing(|| self.game.check_save())
    }

    fn storing<T>(&self, store: impl FnOnce() -> Result<T, RecordingError>) -> Result<T, Stop> {
        self.beat();
        Ok(catch(store).map_err(|panic| Stop::Fault(Fault { is_in_a_save: true, ..panic }))??)
    }

    /// Shows that the seat does not hang. Only its own thread writes the count.
    pub fn beat(&self) {
        self.pulse.beats.store(self.pulse.beats.load(Relaxed) + 1, Relaxed);
    }

    /// What was played since `begin`.
    pub fn take_play(&mut self) -> Play {
        std::mem::take(&mut lock(&self.pulse.play))
    }
}
