//! Reads a recording as scripts that a playtest can run, and defines the metadata that a playtest writes to
//! its own recordings.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use event_core::CheckpointKind::{Manual, Periodic};
use event_core::RecordingError::{self, Corrupt, Truncated};
use event_core::inspect::{Block, Entry, Reader};

use crate::engine::Engine;
use crate::error::{PlaytestError, PlaytestResult};
use crate::failure::{Failure, Shrinking};
use crate::folder::error_at;
use crate::play::{Author, EncodedInput, OriginSource, Play, PlayOrigin, Script, StartState};

/// The key in a recording's metadata for the seed that is passed to the closure of `Playtest::new`.
const SEED: &str = "seed";
/// The metadata key for the description of the failure that the recording ends in.
const FAILURE: &str = "failure";
/// The metadata entry which says that the recording is to be played from a new game of this build, and not
/// from the state that it stores.
const NEW_GAME: (&str, &str) = ("start", "new game");
/// The metadata key that says whether the "search" or a "player" chose the inputs.
///
/// Files from release 0.2 lack this key. They are always played from their stored state, even if they have
/// the entry `NEW_GAME`.
const AUTHOR: &str = "played by";
/// The metadata entry which says that the recorded failure did not happen on every run.
const FLAKY: (&str, &str) = ("repeats", "not always");

/// Builds the metadata that is needed to replay a recording which starts at `origin`, and calls `write`
/// with it.
pub fn with_metadata<T>(
    origin: &PlayOrigin,
    failure: Option<&Failure>,
    write: impl FnOnce(&[(&str, &str)]) -> T,
) -> T {
    let seed = origin.seed.to_string();
    let message = failure.map(|it| it.fault.to_string());
    let author = if origin.source.obeys_rules() { "search" } else { "player" };
    let mut metadata = vec![(SEED, seed.as_str()), (AUTHOR, author)];
    metadata.extend(message.as_deref().map(|message| (FAILURE, message)));
    metadata.extend(matches!(origin.state, StartState::New).then_some(NEW_GAME));
    metadata.extend(failure.filter(|it| it.shrinking == Shrinking::DoesNotRepeat).map(|_| FLAKY));
    write(&metadata)
}

/// The inputs and states of a recording, as scripts that a playtest can run.
#[derive(Default)]
pub struct RecordedPlays {
    /// The recording, split into one script for each stretch of uninterrupted play. Each load or restart
    /// begins a new stretch.
    pub stretches: Vec<Script>,
    /// The same inputs as in `stretches`, but also split at each periodic checkpoint.
    pub pieces: Vec<Script>,
    /// If some inputs could not be read, the error that says why. That is `Corrupt` if the file is
    /// corrupt, and otherwise the first error.
    pub damage: Option<RecordingError>,
    /// If a playtest wrote the recording for a failure, the description of that failure.
    pub failure: Option<String>,
    /// Whether the recorded failure did not happen on every run.
    pub is_flaky: bool,
    /// Whether the recorded game died in the tick of its last frame.
    pub has_died: bool,
    /// Whether a frame's inputs were unreadable since the last checkpoint. Frames are then skipped until
    /// the next checkpoint.
    is_lost: bool,
}

impl RecordedPlays {
    /// Reads the recording at `path`, which is in the folder of `keep_in`. Errors name the file.
    pub fn open(path: &Path, engine: &Engine) -> PlaytestResult<Self> {
        let mut file = BufReader::new(File::open(path).map_err(error_at(path))?);
        Self::read(&mut file, engine).map_err(error_at(path))
    }

    pub fn read(file: &mut dyn Read, engine: &Engine) -> PlaytestResult<Self> {
        let mut reader = Reader::new(file)?;
        let named = |name| reader.metadata().get(name).map(|value| value.trim());
        let has = |(name, value)| named(name) == Some(value);
        let parse = |seed: &str| seed.parse().map_err(|_| PlaytestError::BadSeed(seed.to_owned()));
        let seed = named(SEED).map_or(Ok(engine.settings.seed), parse)?;
        let is_new_game = has(NEW_GAME) && named(AUTHOR).is_some();
        let failure = named(FAILURE).map(str::to_owned);
        let author = if has((AUTHOR, "search")) { Author::Search } else { Author::Player };
        let mut recording = Self { failure, is_flaky: has(FLAKY), ..Self::default() };
        let new_game =
            PlayOrigin { source: OriginSource::NewGame(author), ..PlayOrigin::new_game(seed) };
        let result = recording.read_entries(&mut reader, engine, &new_game, author);
        let has_play = !recording.stretches.is_empty();
        match result {
            // A game that was killed during a tick could not write the file's end mark, but no input is
            // missing.
            Err(PlaytestError::Recording(Truncated { .. })) if recording.has_died => {}
            Err(PlaytestError::Recording(it @ Truncated { .. })) if has_play => {
                recording.damage.get_or_insert(it);
            }
            Err(PlaytestError::Recording(it @ Corrupt { .. })) if has_play => {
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
        new_game: &PlayOrigin,
        author: Author,
    ) -> PlaytestResult<()> {
        let shapes = &engine.shapes;
        let mut game = (engine.new_game)(None);
        let marked = || shapes.types.iter().filter(|event| event.is_input);
        let is_marked = |block: &Block<'_>| marked().any(|event| event.name == block.name());
        loop {
            if let Some(saved) = reader.checkpoint()?.filter(|it| it.kind != Manual) {
                let state = StartState::Recorded(saved.state.into());
                let source = OriginSource::Recording(saved.frame, author);
                let origin = PlayOrigin { state, source, ..new_game.clone() };
                self.add_state(origin, saved.kind == Periodic);
                self.is_lost = false;
                self.has_died = false;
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
                // No checkpoint came before the first frame, so the recording is from a hand-written loop.
                // It can only be played from a new game, at frame 0.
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
                values.for_each(|value| frame.push(EncodedInput::new(index, value)));
            }
            frame.frames = 1;
            let scripts = self.stretches.last_mut().into_iter().chain(self.pieces.last_mut());
            scripts.for_each(|script| script.play.extend([&frame]));
        }
    }

    /// Starts a new script at `origin` in `pieces`, which is split at every checkpoint. It also starts one
    /// in `stretches`, unless `origin` is a periodic checkpoint in the middle of uninterrupted play.
    fn add_state(&mut self, origin: PlayOrigin, is_periodic: bool) {
        let script = Script { origin, play: Play::default() };
        if !is_periodic || self.is_lost || self.stretches.is_empty() {
            self.stretches.push(script.clone());
        }
        self.pieces.push(script);
    }
}
