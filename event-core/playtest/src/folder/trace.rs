//! Writes each play to the folder before it runs, since nothing can be written once a game has aborted.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use event_core::RecordingError;
use tempfile::TempPath;

use super::{EXTENSION, Folder, RUNNING, error_at};
use crate::error::PlaytestError;
use crate::fault::Stop;
use crate::game::{Game, Target};
use crate::play::{Input, Origin, State};
use crate::recording::with_metadata;
use crate::shapes::Shapes;
use crate::sync::lock;

/// The version of the file that holds the question.
const QUESTION_FORMAT: u8 = 1;

pub struct Trace {
    /// The play since the game last began. It is locked, so that no other playtest takes it for a leftover.
    recording: File,
    /// The last input that the rules were asked about. A recording holds only those that were sent.
    question: File,
}

impl Trace {
    pub fn new(folder: &Folder) -> Result<Self, PlaytestError> {
        let create = || {
            let (recording, path) = (tempfile::Builder::new().prefix(RUNNING))
                .suffix(&format!(".{EXTENSION}"))
                .make_in(&folder.path, |path| File::create_new(path))?
                .into_parts();
            fs4::FileExt::lock(&recording)?;
            let question = File::create(question_path(&path))?;
            lock(&folder.traces).extend([TempPath::try_from_path(question_path(&path))?, path]);
            Ok::<_, io::Error>(Self { recording, question })
        };
        create().map_err(error_at(&folder.path))
    }

    /// Begins a play, and has the game record it.
    pub fn begin(
        &mut self,
        game: &mut dyn Game,
        origin: &Origin,
        target: Target,
    ) -> Result<bool, Stop> {
        with_metadata(origin, None, |metadata| {
            if matches!(origin.state, State::New) {
                let no_frames = game.empty_recording(metadata)?;
                self.emptied()?.write_all(&no_frames).map_err(RecordingError::from)?;
            }
            let is_reused = game.begin(origin, target)?;
            game.record_to(Box::new(self.emptied()?), metadata)?;
            Ok(is_reused)
        })
    }

    /// The bytes of a longer question may stay behind it, and are never read.
    pub fn note_question(&mut self, event: &str, input: &Input) -> Result<(), RecordingError> {
        let question = (QUESTION_FORMAT, event, &input.bytes[..]);
        let bytes = postcard::to_allocvec(&question).map_err(io::Error::other)?;
        Ok(self.question.rewind().and_then(|()| self.question.write_all(&bytes))?)
    }

    fn emptied(&mut self) -> Result<File, RecordingError> {
        self.recording.set_len(0)?;
        self.recording.rewind()?;
        Ok(self.recording.try_clone()?)
    }

    /// Whether no running playtest writes this trace. An empty one may not have been locked yet.
    pub fn is_left_over(path: &Path) -> bool {
        let is_unused = |file: File| fs4::FileExt::try_lock_shared(&file).is_ok();
        fs::metadata(path).is_ok_and(|it| it.len() > 0) && File::open(path).is_ok_and(is_unused)
    }

    /// The question beside a trace, if this build has that input.
    pub fn read_question(path: &Path, shapes: &Shapes) -> Option<Input> {
        let file = fs::read(question_path(path)).ok()?;
        let (format, event, bytes): (u8, &str, &[u8]) = postcard::from_bytes(&file).ok()?;
        let index = shapes.types.iter().position(|it| it.name == event)?;
        (format == QUESTION_FORMAT).then(|| Input::new(index, bytes))
    }

    /// Another playtest may have removed it already.
    pub fn remove(path: &Path) {
        drop([fs::remove_file(question_path(path)), fs::remove_file(path)]);
    }
}

fn question_path(trace: &Path) -> PathBuf {
    trace.with_extension("input")
}
