//! Errors that did not stop the game, kept until a method of the runner can return them.

use core::mem;

use crate::encoding::error::CodecError;
use crate::record::RecordingError;
use crate::state::without_elements;

#[derive(Default)]
pub struct Failures {
    /// The errors that have not been returned yet, oldest first.
    waiting: Vec<RecordingError>,
    /// The last frame that failed, and the path of the value that caused it. The same value may also make the
    /// checkpoint after that frame fail, which is then not reported again.
    failed_frame: Option<(u64, String)>,
    /// The paths of the values that have made a checkpoint fail since the last one that succeeded, without
    /// indexes or keys: `units.mana` for `units[3].mana`.
    known_causes: Vec<String>,
}

impl Failures {
    /// Returns the waiting errors as one error, and forgets them.
    #[inline]
    pub fn take(&mut self) -> Result<(), RecordingError> {
        if self.waiting.is_empty() { Ok(()) } else { Err(one_of(mem::take(&mut self.waiting))) }
    }

    pub fn push(&mut self, error: RecordingError) {
        self.waiting.push(error);
    }

    pub fn in_frame(&mut self, frame: u64, error: CodecError) {
        // Report an error only once. An input that cannot be encoded fails a second time, when it is encoded
        // among the events of its frame.
        let is_same = |known: &RecordingError| matches!(known, RecordingError::Frame { frame: then, error: cause } if (*then, cause) == (frame, &error));
        if !self.waiting.iter().any(is_same) {
            self.failed_frame = Some((frame, error.path().to_owned()));
            self.waiting.push(RecordingError::Frame { frame, error });
        }
    }

    /// Adds the error of a failed checkpoint, unless its cause has been reported already. So one bad value is
    /// reported once, however many checkpoints fail because of it.
    pub fn in_checkpoint(&mut self, frame: u64, error: CodecError) {
        let is_explained = (self.failed_frame.as_ref())
            .is_some_and(|(failed, path)| failed + 1 == frame && path == error.path());
        let cause = without_elements(error.path());
        if !is_explained && !self.known_causes.contains(&cause) {
            self.known_causes.push(cause);
            self.waiting.push(RecordingError::Checkpoint { frame, error });
        }
    }

    pub fn note_good_checkpoint(&mut self) {
        self.known_causes.clear();
    }
}

/// Turns a non-empty list of errors into one error: the only one, or else `Several`.
#[cold]
pub fn one_of(errors: Vec<RecordingError>) -> RecordingError {
    <[_; 1]>::try_from(errors).map_or_else(RecordingError::Several, |[error]| error)
}
