//! One thread's game. It logs what is played, so that the play is known even if a tick never returns.

use std::{mem, sync::Arc};

use event_core::RecordingError;
use event_core::tools::RestorePoint;

use crate::engine::Engine;
use crate::error::Result;
use crate::fault::{Fault, FaultKind, Stage, Stop};
use crate::folder::Trace;
use crate::game::{Game, Target};
use crate::panics::catch;
use crate::play::{Input, Origin, Play, Script, Step};
use crate::pulse::Pulse;
use crate::threads;

pub struct Verdict {
    /// What was played, up to any failure.
    pub script: Script,
    pub fault: Option<Fault>,
    pub ticks: u64,
}

pub struct Seat {
    pub engine: Arc<Engine>,
    pub game: Box<dyn Game>,
    /// Two more games, for those who compare.
    pub twins: Option<[Box<dyn Game>; 2]>,
    pub pulse: Arc<Pulse>,
    /// The inputs of the next frame, with their tags.
    pub waiting: Vec<(Input, usize)>,
    /// Whether the game may have kept something of an earlier play.
    pub is_reused: bool,
    /// If false, the next play gets a new game, whatever it asks for.
    pub may_reuse: bool,
    obeys_rules: bool,
}

impl Seat {
    pub fn new(engine: Arc<Engine>, pulse: Arc<Pulse>, trace: Option<Trace>) -> Self {
        let game = (engine.new_game)(trace);
        let (twins, waiting, is_reused, may_reuse) = Default::default();
        Self { engine, game, twins, pulse, waiting, is_reused, may_reuse, obeys_rules: true }
    }

    /// Runs a play, and returns how the game failed in it, if it did.
    pub fn attempt(
        &mut self,
        play: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<Option<Fault>> {
        match catch(|| play(self)) {
            Ok(Ok(())) => Ok(None),
            Ok(Err(Stop::Fault(fault))) => Ok(Some(fault)),
            Ok(Err(Stop::Error(error))) => Err(error),
            // If another thread has panicked, the tick is likely passing that on, as `thread::scope` does.
            Err(panic) => Ok(Some(self.pulse.notes.take_unheard().unwrap_or(panic))),
        }
    }

    /// Begins a play that nothing of an earlier one can change.
    pub fn begin(&mut self, origin: &Origin) -> Result<(), Stop> {
        self.begin_in(origin, Target::NewGame)
    }

    pub fn begin_in(&mut self, origin: &Origin, target: Target) -> Result<(), Stop> {
        let target = if mem::replace(&mut self.may_reuse, true) { target } else { Target::NewGame };
        self.waiting.clear();
        (self.is_reused, self.obeys_rules) = (false, origin.source.obeys_rules());
        *self.pulse.script.lock() = Script { origin: origin.clone(), play: Play::default() };
        self.game.begin(origin, target).map(|is_reused| self.is_reused = is_reused)
    }

    /// Asks the user's rules. While they run, and after they panic, the play ends with this input.
    pub fn allows(&mut self, input: &Input, tag: usize) -> Result<bool, Stop> {
        if !self.engine.has_rules {
            return Ok(true);
        }
        self.pulse.log_frame([(input.clone(), tag)]);
        let in_rule = |panic| Stop::Fault(Fault { stage: Stage::Rule, ..panic });
        let is_allowed = catch(|| self.game.allows(input)).map_err(in_rule)??;
        self.take_back_question();
        Ok(is_allowed)
    }

    /// Removes the input that `allows` added, so that the play can go on after a rule has panicked.
    pub fn take_back_question(&mut self) {
        let play = &mut self.pulse.script.lock().play;
        play.steps.pop();
        play.frames -= 1;
    }

    pub fn has_room(&self) -> bool {
        self.waiting.len() < self.engine.settings.inputs_per_frame
    }

    /// Sends an input whatever the rules say, and returns whether its type accepted it. A play of the search
    /// must also have room for it, since `inputs_per_frame` may be lower than when that play was made.
    pub fn send(&mut self, input: &Input, tag: usize) -> bool {
        let is_accepted = (self.has_room() || !self.obeys_rules) && self.game.send(input);
        if is_accepted {
            self.waiting.push((input.clone(), tag));
        }
        is_accepted
    }

    /// Sends the inputs of a frame, without those that the rules refuse if the search made this play.
    pub fn send_all(&mut self, steps: &[Step]) -> Result<(), Stop> {
        for Step { input, tag, .. } in steps {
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
        self.game.check_invariants();
        Ok(())
    }

    pub fn play(&mut self, play: &Play) -> Result<(), Stop> {
        play.by_frame().try_for_each(|steps| self.send_all(steps).and_then(|()| self.tick()))
    }

    /// Looks for the failures that show only after the last tick. That is slow, so if one failure is
    /// `expected`, it looks only for that.
    pub fn check_ending(&self, expected: Option<&Fault>) -> Result<(), Stop> {
        if expected.is_none_or(|fault| fault.stage == Stage::OtherThread) {
            self.finish_other_threads()?;
        }
        if expected.is_none_or(|it| it.stage == Stage::Save || it.kind == FaultKind::Unrecordable) {
            self.check_save()?;
        }
        Ok(())
    }

    /// Waits for what the ticks have left running, and fails if any of that has panicked.
    pub fn finish_other_threads(&self) -> Result<(), Stop> {
        threads::wait_for_all();
        self.check_other_threads()
    }

    pub fn snapshot(&self) -> Result<RestorePoint, Stop> {
        self.storing(|| self.game.snapshot())
    }

    /// Unlike a snapshot, a save is read back and compared.
    pub fn check_save(&self) -> Result<(), Stop> {
        self.storing(|| self.game.check_save())
    }

    /// Runs something that serializes the game.
    pub fn storing<T>(&self, store: impl FnOnce() -> Result<T, RecordingError>) -> Result<T, Stop> {
        self.pulse.beat();
        Ok(catch(store).map_err(|panic| Stop::Fault(Fault { stage: Stage::Save, ..panic }))??)
    }

    /// Takes what was played since `begin`, which ended with `fault`.
    pub fn take_verdict(&self, fault: Option<Fault>) -> Verdict {
        let Script { origin, play } = &mut *self.pulse.script.lock();
        let script = Script { origin: origin.clone(), play: mem::take(play) };
        Verdict { ticks: script.play.frames, script, fault }
    }

    fn check_other_threads(&self) -> Result<(), Stop> {
        self.pulse.notes.take_unheard().map_or(Ok(()), |fault| Err(Stop::Fault(fault)))
    }
}
