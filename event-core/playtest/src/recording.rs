//! Reads the inputs and the states of a recording.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use event_core::RecordingError::{Corrupt, Truncated};
use event_core::inspect::{Block, Entry, Reader};
use event_core::{CheckpointKind, RecordingError};

use crate::engine::Engine;
use crate::error::{PlaytestError, Result};
use crate::failure::{Failure, Shrinking};
use crate::folder::error_at;
use crate::play::{Author, Input, Origin, Play, Script, Source, State};

/// The name of the value in a recording's metadata that the user's closure is given.
const SEED: &str = "seed";
const FAILURE: &str = "failure";
/// A recording that has this is played from a new game of this build, and its first state is not loaded.
const NEW_GAME: (&str, &str) = ("start", "new game");
const BY_SEARCH: (&str, &str) = ("played by", "search");
const FLAKY: (&str, &str) = ("repeats", "not always");

/// Calls `write` with the metadata that lets a recording of this origin be played again.
pub fn with_metadata<T>(
    origin: &Origin,
    failure: Option<&Failure>,
    write: impl FnOnce(&[(&str, &str)]) -> T,
) -> T {
    let (seed, message) = (origin.seed.to_string(), failure.map(|it| it.fault.to_string()));
    let mut metadata = vec![(SEED, seed.as_str())];
    metadata.extend(message.as_deref().map(|message| (FAILURE, message)));
    metadata.extend(matches!(origin.state, State::New).then_some(NEW_GAME));
    metadata.extend(origin.source.obeys_rules().then_some(BY_SEARCH));
    metadata.extend(failure.filter(|it| it.shrinking == Shrinking::DoesNotRepeat).map(|_| FLAKY));
    write(&metadata)
}

#[derive(Default)]
pub struct Recording {
    /// Each load or restart begins another.
    pub stretches: Vec<Stretch>,
    /// Why some of its play is missing.
    pub damage: Option<RecordingError>,
    /// How its play failed, if a playtest wrote it.
    pub failure: Option<String>,
    /// Whether that failure did not repeat each time.
    pub is_flaky: bool,
    /// Whether the last frame's tick never ended.
    pub has_died: bool,
    /// Whether inputs are missing since the last state that was read.
    is_lost: bool,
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
    /// Reads a file of the playtest's folder.
    pub fn open(path: &Path, engine: &Engine) -> Result<Self> {
        let mut file = BufReader::new(File::open(path).map_err(error_at(path))?);
        Self::read(&mut file, engine).map_err(error_at(path))
    }

    pub fn read(file: &mut dyn Read, engine: &Engine) -> Result<Self> {
        let mut reader = Reader::new(file)?;
        let named = |name| reader.metadata().get(name).map(|value| value.trim());
        let has = |(name, value)| named(name) == Some(value);
        let parse = |seed: &str| seed.parse().map_err(|_| PlaytestError::BadSeed(seed.to_owned()));
        let seed = named(SEED).map_or(Ok(engine.settings.seed), parse)?;
        let (is_new_game, failure) = (has(NEW_GAME), named(FAILURE).map(str::to_owned));
        let author = if has(BY_SEARCH) { Author::Search } else { Author::Player };
        let mut recording = Self { failure, is_flaky: has(FLAKY), ..Self::default() };
        let new_game = Origin { source: Source::NewGame(author), ..Origin::new_game(seed) };
        match recording.read_entries(&mut reader, engine, &new_game, author) {
            // A game that is killed in a tick writes no end mark, and loses nothing.
            Err(PlaytestError::Recording(Truncated { .. })) if recording.has_died => {}
            Err(PlaytestError::Recording(error @ (Truncated { .. } | Corrupt { .. })))
                if !recording.stretches.is_empty() =>
            {
                recording.damage = Some(error);
            }
            result => result?,
        }
        match recording.stretches.first_mut() {
            Some(first) if is_new_game => first.script.origin = new_game,
            Some(_) => {}
            None => recording.begin_stretch(new_game),
        }
        Ok(recording)
    }

    pub fn into_scripts(self) -> impl Iterator<Item = Script> {
        self.stretches.into_iter().map(|stretch| stretch.script)
    }

    fn read_entries(
        &mut self,
        reader: &mut Reader<&mut dyn Read>,
        engine: &Engine,
        new_game: &Origin,
        author: Author,
    ) -> Result<()> {
        let (shapes, mut game) = (&engine.shapes, (engine.new_game)());
        let is_marked = |block: &Block<'_>| {
            shapes.types.iter().any(|it| it.is_input && it.name == block.name())
        };
        loop {
            if let Some(saved) = reader.checkpoint()?.filter(|it| it.kind != CheckpointKind::Manual)
            {
                let state = State::Recorded(saved.state.into());
                let source = Source::Recording(saved.frame, author);
                self.add_state(Origin { state, source, ..new_game.clone() }, saved.kind);
            }
            let (frame, refusal) = match reader.next_entry()? {
                None => return Ok(reader.check_alone()?),
                Some(Entry::Frame { frame, is_unfinished, .. }) => {
                    self.has_died = is_unfinished;
                    (frame, None)
                }
                Some(Entry::Refused { frame, .. }) => (frame, reader.blocks().err()),
                Some(_) => continue,
            };
            if self.stretches.is_empty() {
                // A hand-written loop has no state that a runner can load.
                if frame > 0 {
                    return Err(PlaytestError::NoFirstState { frame });
                }
                self.begin_stretch(new_game.clone());
            }
            let inputs = match (reader.inputs()?, refusal) {
                (Some(inputs), _) => inputs,
                (None, None) => reader.blocks()?.into_iter().filter(is_marked).collect(),
                (None, Some(refusal)) => {
                    self.damage.get_or_insert(refusal);
                    self.is_lost = true;
                    continue;
                }
            };
            let Some(stretch) = self.stretches.last_mut().filter(|_| !self.is_lost) else {
                continue;
            };
            for block in inputs {
                let (index, bytes) = game.migrate(&block)?;
                for bytes in shapes.split(index, block.count(), &bytes) {
                    stretch.script.play.push(Input::new(index, bytes));
                }
            }
            stretch.script.play.frames += 1;
        }
    }

    fn add_state(&mut self, origin: Origin, kind: CheckpointKind) {
        match self.stretches.last_mut() {
            Some(stretch) if kind == CheckpointKind::Periodic && !self.is_lost => {
                stretch.checkpoints.push((stretch.script.play.frames, origin));
            }
            _ => self.begin_stretch(origin),
        }
        (self.is_lost, self.has_died) = (false, false);
    }

    fn begin_stretch(&mut self, origin: Origin) {
        let script = Script { origin, play: Play::default() };
        self.stretches.push(Stretch { script, checkpoints: Vec::new() });
    }
}
