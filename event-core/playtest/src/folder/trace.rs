//! Writes each play to the folder before it runs, since nothing can be written once a game has aborted.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use event_core::RecordingError;
use tempfile::TempPath;

use super::{Folder, RUNNING, error_at, file_name};
use crate::engine::Engine;
use crate::error::Result;
use crate::play::{Input, Script};
use crate::recording::Recording;

pub struct Trace {
    /// The play since the game last began. It is locked, so that no other playtest takes it for a leftover.
    recording: File,
    /// The last input that the rules were asked about. A recording holds only those that were sent.
    question: File,
}

impl Trace {
    pub fn new(folder: &Folder) -> Result<Self> {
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

    /// The bytes of a longer question may stay behind it, and are never read.
    pub fn note_question(&mut self, event: &str, input: &Input) -> Result<(), RecordingError> {
        let bytes = postcard::to_allocvec(&(event, &input.bytes[..])).map_err(io::Error::other)?;
        Ok(self.question.rewind().and_then(|()| self.question.write_all(&bytes))?)
    }

    /// Discards the last play, and returns the file for the next.
    pub fn emptied(&mut self) -> Result<Box<File>, RecordingError> {
        self.recording.set_len(0)?;
        self.recording.rewind()?;
        Ok(Box::new(self.recording.try_clone()?))
    }

    /// Whether no running playtest writes this trace. An empty one may not have been locked yet.
    pub fn is_left_over(path: &Path) -> bool {
        let is_unused = |file: File| fs4::FileExt::try_lock_shared(&file).is_ok();
        fs::metadata(path).is_ok_and(|it| it.len() > 0) && File::open(path).is_ok_and(is_unused)
    }

    /// Returns the play of a file that may abort, and how many ticks it had. If the last tick ended, the
    /// rules may have aborted on the next input, so the play has one more frame with the question.
    pub fn read(path: &Path, engine: &Engine) -> Result<(Script, u64)> {
        let mut recording = Recording::open(path, engine)?;
        let mut script = recording.stretches.swap_remove(0);
        let ticks = script.play.frames;
        if let Some(input) = Self::read_question(path, engine).filter(|_| !recording.has_died) {
            script.play.push(input);
            script.play.frames += 1;
        }
        Ok((script, ticks))
    }

    /// The question beside a trace, if this build has that input.
    fn read_question(path: &Path, engine: &Engine) -> Option<Input> {
        let file = fs::read(question_path(path)).ok()?;
        let (event, bytes): (&str, &[u8]) = postcard::from_bytes(&file).ok()?;
        let index = engine.shapes.types.iter().position(|it| it.name == event)?;
        Some(Input::new(index, bytes))
    }

    /// Another playtest may have removed it already.
    pub fn remove(path: &Path) {
        drop([fs::remove_file(question_path(path)), fs::remove_file(path)]);
    }
}

fn question_path(trace: &Path) -> PathBuf {
    trace.with_extension("input")
}
