//! A *seat* is one worker thread's game, with the methods to play it. A seat logs each frame before running
//! it, so that the play is known even if a tick never returns.

use std::{mem, sync::Arc};

use event_core::RecordingError;
use event_core::tools::RestorePoint;

use crate::engine::Engine;
use crate::error::PlaytestResult;
use crate::fault::{FaultKind, GameFault, Stage, Stop};
use crate::folder::PlayTrace;
use crate::game::{ErasedGame, RestoreTarget};
use crate::panics::catch;
use crate::play::{EncodedInput, Play, PlayOrigin, PlayStep, Script};
use crate::pulse::Pulse;
use crate::threads;

/// The result of running one play.
pub struct Verdict {
    /// The inputs that were really sent, up to and including the frame that failed, if one did.
    pub script: Script,
    pub fault: Option<GameFault>,
    /// How many ticks the play took, which count against the budget.
    pub ticks: u64,
}

/// One worker thread's game, with a log of the play that is running in it.
pub struct Seat {
    pub engine: Arc<Engine>,
    pub game: Box<dyn ErasedGame>,
    /// Two more games, which the determinism check compares with `game`. They are made on first use.
    pub twins: Option<[Box<dyn ErasedGame>; 2]>,
    pub pulse: Arc<Pulse>,
    /// The inputs that have been sent for the next frame, each with its `PlayStep::tag`.
    pub waiting: Vec<(EncodedInput, usize)>,
    /// Whether the game may still hold data from an earlier play, in fields that its `restore` keeps.
    pub is_reused: bool,
    /// If this is false, the next play gets a new game even if it asks for `RestoreTarget::LastGame`.
    pub may_reuse: bool,
    /// Whether the rules of `allow` and `inputs_per_frame` apply to the current play. They do not apply to
    /// a real player's.
    obeys_rules: bool,
}

impl Seat {
    pub fn new(engine: Arc<Engine>, pulse: Arc<Pulse>, trace: Option<PlayTrace>) -> Self {
        let game = (engine.new_game)(trace);
        Self {
            engine,
            game,
            twins: None,
            pulse,
            waiting: Vec::new(),
            is_reused: false,
            may_reuse: false,
            obeys_rules: true,
        }
    }

    /// Runs the closure and catches its panics. Returns the game's fault, or `None` if the game did not
    /// fail.
    pub fn attempt(
        &mut self,
        play: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> PlaytestResult<Option<GameFault>> {
        match catch(|| play(self)) {
            Ok(Ok(())) => Ok(None),
            Ok(Err(Stop::Fault(fault))) => Ok(Some(fault)),
            Ok(Err(Stop::Error(error))) => Err(error),
            // Prefer a panic from another thread, if there was one. The tick's own panic then probably just
            // passes it on, as `thread::scope` does.
            Err(panic) => Ok(Some(self.pulse.notes.take_background_panic().unwrap_or(panic))),
        }
    }

    /// Begins a play from `origin` without reusing the previous game, so that no data from an earlier play
    /// can affect this one.
    pub fn begin(&mut self, origin: &PlayOrigin) -> Result<(), Stop> {
        self.begin_in(origin, RestoreTarget::NewGame)
    }

    /// Begins a play from `origin`, which is restored into the game that `target` selects.
    pub fn begin_in(&mut self, origin: &PlayOrigin, target: RestoreTarget) -> Result<(), Stop> {
        let target =
            if mem::replace(&mut self.may_reuse, true) { target } else { RestoreTarget::NewGame };
        self.waiting.clear();
        self.is_reused = false;
        self.obeys_rules = origin.source.obeys_rules();
        *self.pulse.script.lock() = Script { origin: origin.clone(), play: Play::default() };
        self.game.begin(origin, target).map(|is_reused| self.is_reused = is_reused)
    }

    /// Returns whether the user's rules allow an input.
    ///
    /// While the rules run, the input is logged as an extra last frame of the play, so that a hang or a
    /// panic in a rule is reported with that input. After a panic, the extra frame stays in the log.
    pub fn allows(&mut self, input: &EncodedInput, tag: usize) -> Result<bool, Stop> {
        if !self.engine.has_rules() {
            return Ok(true);
        }
        self.pulse.log_frame([(input.clone(), tag)]);
        let in_rule = |panic| Stop::Fault(GameFault { stage: Stage::Rule, ..panic });
        let is_allowed = catch(|| self.game.allows(input)).map_err(in_rule)??;
        self.take_back_question();
        Ok(is_allowed)
    }

    /// Removes the extra frame that `allows` added to the logged play to hold the input being checked. Call
    /// this to continue the play after a rule has panicked.
    pub fn take_back_question(&mut self) {
        let play = &mut self.pulse.script.lock().play;
        play.steps.pop();
        play.frames -= 1;
    }

    /// Returns whether `inputs_per_frame`, or its default, permits another input of the type `index` in the
    /// next frame.
    pub fn has_room(&self, index: usize) -> bool {
        let waiting = self.waiting.iter().map(|(input, _)| input.index);
        self.engine.fits_in_a_frame(waiting.chain([index]))
    }

    /// Sends an input without asking the rules, and returns whether it was sent.
    ///
    /// It is not sent if its type refuses the bytes. In a play that the search made, it is also not sent if
    /// the frame is over the limit of `inputs_per_frame`, which the user may have set after that play was
    /// stored. The default limit does not apply here, because the user never chose it, and a stored failure
    /// that lost an input to it would pass while its bug is still there.
    pub fn send(&mut self, input: &EncodedInput, tag: usize) -> bool {
        let is_limited = self.obeys_rules && self.engine.settings.inputs_per_frame.is_some();
        let is_accepted = (!is_limited || self.has_room(input.index)) && self.game.send(input);
        if is_accepted {
            self.waiting.push((input.clone(), tag));
        }
        is_accepted
    }

    /// Sends the inputs of one frame. If the search made this play, inputs that the rules refuse are left
    /// out.
    pub fn send_all(&mut self, steps: &[PlayStep]) -> Result<(), Stop> {
        for PlayStep { input, tag, .. } in steps {
            if !self.obeys_rules || self.allows(input, *tag)? {
                self.send(input, *tag);
            }
        }
        Ok(())
    }

    /// Runs a frame, and checks the invariants.
    pub fn tick(&mut self) -> Result<(), Stop> {
        self.pulse.log_frame(self.waiting.drain(..));
        self.game.tick()?;
        self.check_other_threads()?;
        catch(|| self.game.check_invariants()).map_err(|panic| {
            // As in `attempt`, prefer a panic from another thread. The invariant's own panic may just pass
            // on the panic of a thread that it started.
            let panic = self.pulse.notes.take_background_panic().unwrap_or(panic);
            Stop::Fault(GameFault { stage: Stage::Invariant, ..panic })
        })
    }

    pub fn play(&mut self, play: &Play) -> Result<(), Stop> {
        play.by_frame().try_for_each(|steps| self.send_all(steps).and_then(|()| self.tick()))
    }

    /// Runs the checks that belong at the end of a play: that no thread which a tick started panics, and
    /// that the game can be saved. Both are slow, so if a fault is `expected`, only the check that could
    /// find that fault is run.
    pub fn check_ending(&self, expected: Option<&GameFault>) -> Result<(), Stop> {
        if expected.is_none_or(|fault| fault.stage == Stage::OtherThread) {
            self.finish_other_threads()?;
        }
        if expected.is_none_or(|it| it.stage == Stage::Save || it.kind == FaultKind::Unrecordable) {
            self.check_save()?;
        }
        Ok(())
    }

    /// Waits for the threads and rayon jobs that the ticks have left running, and fails if any of them has
    /// panicked.
    pub fn finish_other_threads(&self) -> Result<(), Stop> {
        threads::wait_for_all();
        self.check_other_threads()
    }

    pub fn restore_point(&self) -> Result<RestorePoint, Stop> {
        self.storing(|| self.game.restore_point())
    }

    /// Checks that the game can be saved. This finds more than taking a restore point does, because a save
    /// is also read back and compared with the game.
    pub fn check_save(&self) -> Result<(), Stop> {
        self.storing(|| self.game.check_save())
    }

    /// Runs `store`, which serializes the game. A panic in it becomes a fault with the stage `Save`.
    pub fn storing<T>(&self, store: impl FnOnce() -> Result<T, RecordingError>) -> Result<T, Stop> {
        self.pulse.beat();
        Ok(catch(store)
            .map_err(|panic| Stop::Fault(GameFault { stage: Stage::Save, ..panic }))??)
    }

    /// Takes the log of the play since `begin`, and returns it together with `fault`, which is how the play
    /// ended.
    pub fn take_verdict(&self, fault: Option<GameFault>) -> Verdict {
        let Script { origin, play } = &mut *self.pulse.script.lock();
        let script = Script { origin: origin.clone(), play: mem::take(play) };
        Verdict { ticks: script.play.frames, script, fault }
    }

    fn check_other_threads(&self) -> Result<(), Stop> {
        self.pulse.notes.take_background_panic().map_or(Ok(()), |fault| Err(Stop::Fault(fault)))
    }
}
