//! Reads the inputs and the states of a recording.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use event_core::CheckpointKind::{Manual, Periodic};
use event_core::RecordingError::{self, Corrupt, Truncated};
use event_core::inspect::{Block, Entry, Reader};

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
/// Release 0.2 wrote no such value, and meant its stored state even where it said "new game".
const AUTHOR: &str = "played by";
const FLAKY: (&str, &str) = ("repeats", "not always");

/// Calls `write` with the metadata that lets a recording of this origin be played again.
pub fn with_metadata<T>(
    origin: &Origin,
    failure: Option<&Failure>,
    write: impl FnOnce(&[(&str, &str)]) -> T,
) -> T {
    let (seed, message) = (origin.seed.to_string(), failure.map(|it| it.fault.to_string()));
    let author = if origin.source.obeys_rules() { "search" } else { "player" };
    let mut metadata = vec![(SEED, seed.as_str()), (AUTHOR, author)];
    metadata.extend(message.as_deref().map(|message| (FAILURE, message)));
    metadata.extend(matches!(origin.state, State::New).then_some(NEW_GAME));
    metadata.extend(failure.filter(|it| it.shrinking == Shrinking::DoesNotRepeat).map(|_| FLAKY));
    write(&metadata)
}

#[derive(Default)]
pub struct Recording {
    /// Each load or restart begins another.
    pub stretches: Vec<Script>,
    /// The same play, cut at the periodic checkpoints too.
    pub pieces: Vec<Script>,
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
        let is_new_game = has(NEW_GAME) && named(AUTHOR).is_some();
        let failure = named(FAILURE).map(str::to_owned);
        let author = if has((AUTHOR, "search")) { Author::Search } else { Author::Player };
        let mut recording = Self { failure, is_flaky: has(FLAKY), ..Self::default() };
        let new_game = Origin { source: Source::NewGame(author), ..Origin::new_game(seed) };
        let result = recording.read_entries(&mut reader, engine, &new_game, author);
        let has_play = !recording.stretches.is_empty();
        match result {
            // A game that is killed in a tick writes no end mark, and loses nothing.
            Err(PlaytestError::Recording(Truncated { .. })) if recording.has_died => {}
            Err(PlaytestError::Recording(it @ (Truncated { .. } | Corrupt { .. }))) if has_play => {
                recording.damage = Some(it);
            }
            result => result?,
        }
        if !has_play {
            recording.add_state(new_game, false);
        } else if is_new_game {
            recording.stretches[0].origin = new_game;
        }
        Ok(recording)
    }

    fn read_entries(
        &mut self,
        reader: &mut Reader<&mut dyn Read>,
        engine: &Engine,
        new_game: &Origin,
        author: Author,
    ) -> Result<()> {
        let (shapes, mut game) = (&engine.shapes, (engine.new_game)(None));
        let marked = || shapes.types.iter().filter(|event| event.is_input);
        let is_marked = |block: &Block<'_>| marked().any(|event| event.name == block.name());
        loop {
            if let Some(saved) = reader.checkpoint()?.filter(|it| it.kind != Manual) {
                let state = State::Recorded(saved.state.into());
                let source = Source::Recording(saved.frame, author);
                let origin = Origin { state, source, ..new_game.clone() };
                self.add_state(origin, saved.kind == Periodic);
                (self.is_lost, self.has_died) = (false, false);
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
                self.add_state(new_game.clone(), false);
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
            if self.is_lost {
                continue;
            }
            let mut frame = Play::default();
            for block in inputs {
                let (index, bytes) = game.migrate(&block)?;
                let values = shapes.split(index, block.count(), &bytes);
                values.for_each(|value| frame.push(Input::new(index, value)));
            }
            frame.frames = 1;
            let scripts = self.stretches.last_mut().into_iter().chain(self.pieces.last_mut());
            scripts.for_each(|script| script.play.extend([&frame]));
        }
    }

    fn add_state(&mut self, origin: Origin, is_periodic: bool) {
        let script = Script { origin, play: Play::default() };
        if !is_periodic || self.is_lost || self.stretches.is_empty() {
            self.stretches.push(script.clone());
        }
        self.pieces.push(script);
    }
}
