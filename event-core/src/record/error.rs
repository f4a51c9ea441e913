use std::io;

use crate::encoding::error::CodecError;
use crate::mismatch::Mismatch;
use crate::printable::Printable;
use crate::schema::{Changes, SchemaError};

/// Why a game could not be recorded, saved, loaded or replayed. Frames are numbered from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordingError {
    /// The reader or the writer failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file has no bytes at all.
    #[error("the file is empty")]
    Empty,
    /// The file does not start as a recording does.
    #[error("the file is not a recording of events")]
    NotARecording,
    /// The recording was written by a later release.
    #[error(
        "the recording has format {found}, but this build reads only formats 1 to 4; update event-core"
    )]
    #[non_exhaustive]
    NewerFormat {
        /// The recording's format version.
        found: u32,
    },
    /// The recording stops before its end mark, as when its writer was killed.
    #[error("the recording is truncated {}", place(*frames))]
    #[non_exhaustive]
    Truncated {
        /// The number of the first frame that could not be read.
        frames: u64,
    },
    /// Bytes of the recording have changed since it was written.
    #[error("the recording is corrupt {}", place(*frames))]
    #[non_exhaustive]
    Corrupt {
        /// The number of the first frame that could not be read.
        frames: u64,
    },
    /// The recording has ended, and another was appended to its file.
    #[error(
        "the recording has ended, but a second one follows it, from byte {offset}; give each a file of \
         its own, or open the second from that byte"
    )]
    #[non_exhaustive]
    SecondRecording {
        /// How many bytes the first recording has.
        offset: u64,
    },
    /// The recording's header, which holds the schema and the metadata, is too large or is not valid.
    #[error("the recording's header: {0}")]
    Header(CodecError),
    /// The registry has no schema, or the one in the recording is not valid.
    #[error(transparent)]
    Schema(#[from] SchemaError),
    /// The event types of this build are not compatible with those in the recording. The error lists the
    /// changes.
    #[error(
        "this build cannot read the recording; going from its events to this build's, whichever \
         is newer:\n\n{0}"
    )]
    Incompatible(Changes),
    /// One frame could not be recorded, decoded, sent or verified.
    #[error("frame {frame}: {error}")]
    #[non_exhaustive]
    Frame {
        /// The frame's number.
        frame: u64,
        /// The cause.
        error: CodecError,
    },
    /// The recorder could not record this frame, and wrote the reason in its place. The frames after it can
    /// be read.
    #[error("frame {frame} is missing, since the recorder refused it: {}", Printable(reason))]
    #[non_exhaustive]
    Refused {
        /// The frame's number.
        frame: u64,
        /// The error that the recorder gave, as text for people.
        reason: String,
    },
    /// A checkpoint could not be taken or restored.
    #[error("the checkpoint before frame {frame}: {error}")]
    #[non_exhaustive]
    Checkpoint {
        /// The number of the next frame.
        frame: u64,
        /// The cause.
        error: CodecError,
    },
    /// The recording starts in mid-game, so its inputs cannot be replayed until a checkpoint has been
    /// restored. No frame was read.
    #[error(
        "the recording starts in mid-game, at frame {frame}; before feeding inputs, restore the state \
         that `checkpoint` or `seek` of a `Replay` returns; with no checkpoint, it can only be viewed"
    )]
    #[non_exhaustive]
    StartsInMidGame {
        /// The number of the recording's first frame.
        frame: u64,
    },
    /// The recorded game's state was replaced at a checkpoint, as by loading a save. The replay did not
    /// restore that checkpoint, so it would run on from the wrong state. The frame after the checkpoint was
    /// read, but its events were not sent.
    #[error(
        "the recorded game jumped before frame {frame}, as at a loaded save or when recording begins in \
         mid-game, and the checkpoint with its state was passed over; restore what \
         `Replay::checkpoint` returns before that frame"
    )]
    #[non_exhaustive]
    CheckpointNeeded {
        /// The number of the frame that follows the checkpoint.
        frame: u64,
    },
    /// A game's state or events could not be serialized, such as for a save or a checksum, or would not load
    /// again. Nothing has changed.
    #[error("the game cannot be stored: {0}")]
    Store(CodecError),
    /// A save could not be loaded. Nothing has changed.
    #[error("the save cannot be loaded: {0}")]
    Load(CodecError),
    /// The game panicked earlier, and its state may be half changed.
    #[error(
        "the game panicked, and its state may be half changed; `load` or `restart` it, or go back to an \
         earlier copy"
    )]
    Panicked,
    /// A `Rollback` was asked to go back to a frame that is already confirmed, or that it has not reached.
    /// Nothing has changed.
    #[error(
        "cannot rewind to frame {frame}, since {}",
        if frame < nearest {
            format!("all frames before {nearest} are confirmed")
        } else {
            format!("the game has only come to frame {nearest}")
        }
    )]
    #[non_exhaustive]
    CannotRewind {
        /// The frame that was asked for.
        frame: u64,
        /// The nearest frame to which the `Rollback` can rewind.
        nearest: u64,
    },
    /// A `Rollback` holds as many unconfirmed frames as it can, so `step` did not run another.
    #[error(
        "{limit} frames wait to be confirmed, which is the limit; `confirm` some before the next `step`"
    )]
    #[non_exhaustive]
    TooManyGuesses {
        /// How many frames may wait to be confirmed.
        limit: usize,
    },
    /// A `Playback` was asked to seek to a frame outside its recording, and has not moved.
    #[error(
        "the recording has no frame {frame}, since it {} frame {nearest}",
        if frame < nearest { "starts at" } else { "ends before" }
    )]
    #[non_exhaustive]
    NoSuchFrame {
        /// The frame that was asked for.
        frame: u64,
        /// The number of the recording's first frame if `frame` is before it, or else the number after its
        /// last frame.
        nearest: u64,
    },
    /// The game did not do what the recording says.
    #[error(transparent)]
    Mismatch(Box<Mismatch>),
    /// [`verify`](crate::Replay::verify) was called when no frame had been fed.
    #[error("there is no frame to verify; call `feed_inputs` first")]
    NothingToVerify,
    /// Reading or writing cannot go on, because an earlier call failed or panicked. That call reported the
    /// cause.
    #[error("the recording stopped at an earlier error")]
    Stopped,
    /// More than one thing went wrong in one call of a `Runner`, a `Fork` or a `Rollback`. The errors are in
    /// the order in which they happened.
    #[error("{}", Vec::from_iter(.0.iter().map(ToString::to_string)).join("; also, "))]
    Several(Vec<RecordingError>),
}

impl From<Mismatch> for RecordingError {
    fn from(mismatch: Mismatch) -> Self {
        Self::Mismatch(Box::new(mismatch))
    }
}

fn place(whole_frames: u64) -> String {
    match whole_frames {
        0 => "in its header or its first frame".to_owned(),
        1 => "after 1 whole frame".to_owned(),
        _ => format!("after {whole_frames} whole frames"),
    }
}
