//! Reads the inputs and the states of a recording.

use std::io::Read;

use event_core::inspect::{Block, Entry, Reader};
use event_core::{CheckpointKind, RecordingError};

use crate::engine::Engine;
use crate::error::PlaytestError;
use crate::game::Game;
use crate::play::{Input, Origin, Play, Script, Source, State};
use crate::shapes::Shapes;

/// The name of the value in a recording's metadata that the user's closure is given.
const SEED: &str = "seed";
/// A recording that has this, with a seed, starts with that new game.
const NEW_GAME: (&str, &str) = ("start", "new game");
const FAILURE: &str = "failure";

/// Calls `write` with the metadata that lets a recording of this origin be played again.
pub fn with_metadata<T>(
    origin: &Origin,
    failure: Option<&str>,
    write: impl FnOnce(&[(&str, &str)]) -> T,
) -> T {
    let seed = origin.seed.to_string();
    let mut metadata = vec![(SEED, seed.as_str())];
    metadata.extend(failure.map(|failure| (FAILURE, failure)));
    metadata.extend((origin.source == Source::NewGame).then_some(NEW_GAME));
    write(&metadata)
}

pub struct Recording {
    /// Each load or restart begins another.
    pub stretches: Vec<Stretch>,
    /// Why some of its play is missing.
    pub damage: Option<RecordingError>,
    /// How its play failed, if a playtest wrote it.
    pub failure: Option<String>,
    /// Whether the last frame's tick never ended.
    pub has_died: bool,
}

pub struct Stretch {
    pub script: Script,
    /// Its periodic checkpoints, each with the frame of the play that comes next.
    pub checkpoints: Vec<(u64, Origin)>,
}

impl Stretch {
    /// The play from each checkpoint to the next, the latest first.
    pub fn pieces(&self) -> impl Iterator<Item = Script> {
        let mut end = self.script.play.frames;
        self.checkpoints.iter().rev().filter_map(move |(start, origin)| {
            let frames = *start..std::mem::replace(&mut end, *start);
            (!frames.is_empty())
                .then(|| Script { origin: origin.clone(), play: self.script.play.part(frames) })
        })
    }
}

impl Recording {
    pub fn read(
        file: &mut dyn Read,
        game: &mut dyn Game,
        engine: &Engine,
    ) -> Result<Self, PlaytestError> {
        let reader = Reader::new(file)?;
        let named = |name| reader.metadata().get(name).map(|value| value.trim());
        let parse = |seed: &str| seed.parse().map_err(|_| PlaytestError::BadSeed(seed.to_owned()));
        let seed = named(SEED).map_or(Ok(engine.settings.seed), parse)?;
        let (is_new_game, failure) =
            (named(NEW_GAME.0) == Some(NEW_GAME.1), named(FAILURE).map(str::to_owned));
        let recording = Self { stretches: Vec::new(), damage: None, failure, has_died: false };
        let mut reading =
            Reading { reader, game, shapes: &engine.shapes, seed, recording, is_lost: false };
        let (result, mut recording) = (reading.read_all(), reading.recording);
        match result {
            Ok(()) => {}
            // A game that is killed in a tick writes no end mark, and loses nothing.
            Err(PlaytestError::Recording(RecordingError::Truncated { .. }))
                if recording.has_died => {}
            Err(PlaytestError::Recording(
                error @ (RecordingError::Truncated { .. } | RecordingError::Corrupt { .. }),
            )) => {
                recording.damage = Some(error);
            }
            Err(error) => return Err(error),
        }
        match recording.stretches.first_mut() {
            Some(first) if is_new_game => first.script.origin.source = Source::NewGame,
            Some(_) => {}
            None => recording.damage.take().map_or(Ok(()), Err)?,
        }
        if recording.stretches.is_empty() {
            recording.begin_stretch(Origin::new_game(seed));
        }
        Ok(recording)
    }

    pub fn into_scripts(self) -> impl Iterator<Item = Script> {
        self.stretches.into_iter().map(|stretch| stretch.script)
    }

    fn begin_stretch(&mut self, origin: Origin) {
        let script = Script { origin, play: Play::default() };
        self.stretches.push(Stretch { script, checkpoints: Vec::new() });
    }
}

struct Reading<'a, Rd> {
    reader: Reader<Rd>,
    game: &'a mut dyn Game,
    shapes: &'a Shapes,
    seed: u64,
    recording: Recording,
    /// Whether inputs are missing since the last state.
    is_lost: bool,
}

impl<Rd: Read> Reading<'_, Rd> {
    fn read_all(&mut self) -> Result<(), PlaytestError> {
        loop {
            self.read_state()?;
            let (frame, refusal) = match self.reader.next_entry()? {
                None => return Ok(self.reader.check_alone()?),
                Some(Entry::Frame { frame, is_unfinished, .. }) => {
                    self.recording.has_died = is_unfinished;
                    (frame, None)
                }
                Some(Entry::Refused { frame, .. }) => (frame, self.reader.blocks().err()),
                Some(_) => continue,
            };
            if self.recording.stretches.is_empty() {
                // A hand-written loop has no state that a runner can load.
                if frame > 0 {
                    return Err(PlaytestError::NoFirstState { frame });
                }
                self.recording.begin_stretch(Origin::new_game(self.seed));
            }
            let inputs = match (self.reader.inputs()?, refusal) {
                (Some(inputs), _) => inputs,
                (None, None) => {
                    self.reader.blocks()?.into_iter().filter(|it| self.is_marked(it)).collect()
                }
                (None, Some(refusal)) => {
                    self.recording.damage.get_or_insert(refusal);
                    self.is_lost = true;
                    Vec::new()
                }
            };
            let Some(stretch) = self.recording.stretches.last_mut().filter(|_| !self.is_lost)
            else {
                continue;
            };
            for block in inputs {
                let (index, bytes) = self.game.migrate(&block)?;
                for bytes in self.shapes.split(index, block.count(), &bytes) {
                    stretch.script.play.push(Input::new(index, bytes));
                }
            }
            stretch.script.play.frames += 1;
        }
    }

    fn read_state(&mut self) -> Result<(), RecordingError> {
        let Some(checkpoint) =
            self.reader.checkpoint()?.filter(|it| it.kind != CheckpointKind::Manual)
        else {
            return Ok(());
        };
        let (state, source) =
            (State::Recorded(checkpoint.state.into()), Source::Recording(checkpoint.frame));
        let origin = Origin { seed: self.seed, state, source, history: None };
        match self.recording.stretches.last_mut() {
            Some(stretch) if checkpoint.kind == CheckpointKind::Periodic && !self.is_lost => {
                stretch.checkpoints.push((stretch.script.play.frames, origin));
            }
            _ => self.recording.begin_stretch(origin),
        }
        (self.is_lost, self.recording.has_died) = (false, false);
        Ok(())
    }

    fn is_marked(&self, block: &Block<'_>) -> bool {
        self.shapes.types.iter().any(|event| event.is_input && event.name == block.name())
    }
}
