//! Writes each play to a `running-` file as it is played, because nothing can be written once the game has
//! aborted. If the process dies, the next run finds the file and tries that play again.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use event_core::RecordingError;
use tempfile::TempPath;

use super::{Folder, RUNNING, error_at, file_name};
use crate::engine::Engine;
use crate::error::PlaytestResult;
use crate::play::{EncodedInput, Script};
use crate::recording::RecordedPlays;

/// The two files in which one worker keeps its current play, in case the game aborts the process.
pub struct PlayTrace {
    /// The recording of the current play. The file is locked, so that another playtest does not mistake it
    /// for one that a dead process left behind.
    recording: File,
    /// The file with the *question*: the last input that the rules were asked to check. A rule may abort
    /// too, and the recording holds only the inputs that were sent.
    question: File,
}

impl PlayTrace {
    pub fn new(folder: &Folder) -> PlaytestResult<Self> {
        let path = folder.path.join(file_name(RUNNING, RandomState::new().hash_one(())));
        let create = |path: PathBuf| {
            let file = File::create_new(&path)?;
            folder.traces.lock().push(TempPath::try_from_path(path)?);
            Ok::<_, io::Error>(file)
        };
        let question = create(question_path(&path)).map_err(error_at(&path))?;
        let recording = create(path.clone()).map_err(error_at(&path))?;
        fs4::FileExt::lock(&recording).map_err(error_at(&path))?;
        Ok(Self { recording, question })
    }

    /// Writes the input that the rules are about to check over the previous one. The file is not truncated,
    /// since any bytes left over from a longer input are never read.
    pub fn note_question(
        &mut self,
        event: &str,
        input: &EncodedInput,
    ) -> Result<(), RecordingError> {
        let bytes = postcard::to_allocvec(&(event, &input.bytes[..])).map_err(io::Error::other)?;
        Ok(self.question.rewind().and_then(|()| self.question.write_all(&bytes))?)
    }

    /// Empties the recording's file, and returns a handle for writing the next play to it.
    pub fn emptied(&mut self) -> Result<Box<File>, RecordingError> {
        self.recording.set_len(0)?;
        self.recording.rewind()?;
        Ok(Box::new(self.recording.try_clone()?))
    }

    /// Returns whether the recording of a running play at `path` was left behind by a process that has
    /// ended, which shows in the file being unlocked. An empty file does not count, because its playtest
    /// may have just created it and not locked it yet.
    pub fn is_left_over(path: &Path) -> bool {
        let is_unused = |file: File| fs4::FileExt::try_lock_shared(&file).is_ok();
        fs::metadata(path).is_ok_and(|it| it.len() > 0) && File::open(path).is_ok_and(is_unused)
    }

    /// Reads the file at `path`, which holds a play that may abort the process. Returns the script, and how
    /// many of its frames had a tick.
    ///
    /// If the last tick finished, the abort may have come from a rule that was checking the next input. The
    /// script then has one more frame, which holds that input and must not be ticked.
    pub fn read(path: &Path, engine: &Engine) -> PlaytestResult<(Script, u64)> {
        let mut recording = RecordedPlays::open(path, engine)?;
        let mut script = recording.stretches.swap_remove(0);
        let ticks = script.play.frames;
        if let Some(input) = Self::read_question(path, engine).filter(|_| !recording.has_died) {
            script.play.push(input);
            script.play.frames += 1;
        }
        Ok((script, ticks))
    }

    /// Reads the last input that the rules were asked to check, from the file next to the trace at `path`.
    /// Returns `None` if that file cannot be read, or this build has no event of that name.
    fn read_question(path: &Path, engine: &Engine) -> Option<EncodedInput> {
        let file = fs::read(question_path(path)).ok()?;
        let (event, bytes): (&str, &[u8]) = postcard::from_bytes(&file).ok()?;
        let index = engine.shapes.types.iter().position(|it| it.name == event)?;
        Some(EncodedInput::new(index, bytes))
    }

    /// Deletes the recording of a running play at `path`, and the file next to it with the last input that
    /// the rules checked. Errors are ignored, because another playtest may have deleted them already.
    pub fn remove(path: &Path) {
        drop([fs::remove_file(question_path(path)), fs::remove_file(path)]);
    }
}

fn question_path(trace: &Path) -> PathBuf {
    trace.with_extension("input")
}
