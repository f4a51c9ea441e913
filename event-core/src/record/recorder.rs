use core::fmt::{self, Debug, Formatter};
use std::io::{self, Write};

use super::capture::Capture;
use super::error::RecordingError;
use super::file::{FileWriter, Header};
use crate::catalog::SerdeRegistry;
use crate::encoding::limits::Limits;
use crate::registry::Registry;

/// Writes each frame's events to a recording, which [`Replay`](crate::Replay) and `eventlog` read.
///
/// The recorder buffers nothing: the header and each frame go to the writer in a single `write_all`. With a
/// bare `File`, a killed process loses at most the frame being written. With a `BufWriter`, it also loses the
/// frames since the last [`flush`](Self::flush). In neither case is the file synced to the disk.
///
/// # Record a game and watch it again
///
/// ```
/// use event_core::{Recorder, Replay, prelude::*};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Event, Serialize, Deserialize)]
/// struct Jump(u8);
/// events!(<Jump>);
///
/// let mut events = Events::new();
/// let mut recorder = Recorder::<Events, _>::seekable(Vec::new(), &[("seed", "42")])?;
/// events.send(Jump(3));
/// events.swap_buffers();
/// recorder.record(&events)?;
/// let file = recorder.finish()?;
///
/// let mut replay = Replay::<Events, _>::new(file.as_slice())?;
/// assert_eq!(replay.metadata()["seed"], "42");
/// while replay.feed_all(&mut events)? {
///     events.swap_buffers();
///     assert_eq!(events.read::<Jump>()[0].0, 3);
/// }
/// # Ok::<(), event_core::RecordingError>(())
/// ```
pub struct Recorder<R: Registry, W> {
    capture: Capture<R, FileWriter<W>>,
}

impl<R: SerdeRegistry, W: Write> Recorder<R, W> {
    /// Starts a recording: writes the header and flushes. `metadata` is pairs of a name and a value, which
    /// are stored in the header.
    ///
    /// The writer does not need `Seek`; only a reader that seeks does. Frames are always numbered from 0, so
    /// the file does not say whether the game was already running.
    ///
    /// # Errors
    ///
    /// If the registry has no [`Schema`](crate::Schema), if the header could not be read back (it is limited
    /// to 16 MiB), or if the write fails.
    pub fn seekable(writer: W, metadata: &[(&str, &str)]) -> Result<Self, RecordingError> {
        let start = |schema: &_| FileWriter::start(writer, &Header::new(schema, metadata, 0));
        Ok(Self { capture: Capture::new(start)? })
    }

    /// Starts a recording with no metadata. It is otherwise the same as [`seekable`](Self::seekable).
    ///
    /// # Errors
    ///
    /// As for `seekable`.
    pub fn new(writer: W) -> Result<Self, RecordingError> {
        Self::seekable(writer, &[])
    }
}

impl<R: Registry, W: Write> Recorder<R, W> {
    /// Changes the limits on a frame. Whatever reads the recording needs the same limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.capture.codec.limits = limits.or(Limits::FOR_RECORDINGS);
        self
    }

    /// Records the readable events as the next frame. Call it after the swap, and before any `drain` or
    /// `clear`. If you call it straight after the swap, the frame is in the file even if a system then
    /// panics. If you call it after `settle`, the file also holds the events that `settle` added.
    ///
    /// The recorder checks that the frame directly follows the one before, by counting each queue's events.
    /// So if a frame has no readable events, the recorder cannot detect that it was recorded twice or left
    /// out.
    ///
    /// # Errors
    ///
    /// [`Frame`](RecordingError::Frame) names the event, and the recorder can go on:
    ///
    /// | cause | in the file |
    /// |---|---|
    /// | the frame cannot be encoded | it is marked as refused |
    /// | a queue skipped events or went back | it is marked as refused |
    /// | there was no swap since the last call | nothing |
    ///
    /// A refused frame still takes up a frame number. If an event's `Serialize` panics, that frame is also
    /// marked as refused, unless you record it again before the next swap.
    ///
    /// If the write fails, the earlier frames stay readable and the recorder stops.
    pub fn record(&mut self, events: &R) -> Result<(), RecordingError> {
        self.capture.output.sink.check_running()?;
        self.capture.frame(events)
    }

    /// Stores the game's state, so that a replay can [`seek`](crate::Replay::seek) here. Call it before the
    /// next frame's inputs are sent. Include the registry in `state`, since its pending events belong to the
    /// next frame.
    ///
    /// After a checkpoint, the next frame need not follow the last one. So also call this after a `reset`, or
    /// after loading a save. A level change that only calls `clear` needs no checkpoint.
    ///
    /// # Errors
    ///
    /// [`Checkpoint`](RecordingError::Checkpoint) if the state is over 256 MiB. The recorder can then go on.
    /// If the write fails, the recorder stops.
    pub fn checkpoint(&mut self, state: &[u8]) -> Result<(), RecordingError> {
        self.capture.checkpoint(state)
    }

    /// How many frames were recorded or marked as refused, which is the number of the next one.
    #[must_use]
    pub fn frames(&self) -> u64 {
        self.capture.output.frames
    }

    /// Flushes the writer.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn flush(&mut self) -> io::Result<()> {
        self.capture.output.sink.flush()
    }

    /// Writes the end mark, flushes, and returns the writer. Without this call, readers get every
    /// frame and then [`Truncated`](RecordingError::Truncated).
    ///
    /// # Errors
    ///
    /// If this or an earlier write failed.
    pub fn finish(mut self) -> Result<W, RecordingError> {
        self.capture.mark_interrupted()?;
        self.capture.output.sink.finish()
    }
}

impl<R: Registry, W> Debug for Recorder<R, W> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let frames = self.capture.output.frames;
        formatter.debug_struct("Recorder").field("frames", &frames).finish_non_exhaustive()
    }
}
