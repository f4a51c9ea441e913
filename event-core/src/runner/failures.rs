//! What went wrong while the game went on, kept until the runner can return it.

use core::mem;

use crate::encoding::error::CodecError;
use crate::record::RecordingError;
use crate::state::without_elements;

#[derive(Default)]
pub struct Failures {
    waiting: Vec<RecordingError>,
    /// The last frame that failed, and the path of the cause, which can spoil the checkpoint after it too.
    failed_frame: Option<(u64, String)>,
    /// The paths of the causes that were returned since the last checkpoint that succeeded.
    known_causes: Vec<String>,
}

impl Failures {
    #[inline]
    pub fn take(&mut self) -> Result<(), RecordingError> {
        if self.waiting.is_empty() { Ok(()) } else { Err(one_of(mem::take(&mut self.waiting))) }
    }

    pub fn push(&mut self, error: RecordingError) {
        self.waiting.push(error);
    }

    pub fn in_frame(&mut self, frame: u64, error: CodecError) {
        // Inputs that cannot be encoded fail once more as the events of their frame.
        let is_same = |known: &RecordingError| matches!(known, RecordingError::Frame { frame: then, error: cause } if (*then, cause) == (frame, &error));
        if !self.waiting.iter().any(is_same) {
            self.failed_frame = Some((frame, error.path().to_owned()));
            self.waiting.push(RecordingError::Frame { frame, error });
        }
    }

    /// One cause is told once, however many checkpoints it spoils.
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

/// One error for a list of at least one.
#[cold]
pub fn one_of(errors: Vec<RecordingError>) -> RecordingError {
    <[_; 1]>::try_from(errors).map_or_else(RecordingError::Several, |[error]| error)
}
