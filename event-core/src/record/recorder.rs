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
/// It buffers nothing: the header and each frame go to the writer whole, in one `write_all`. With a
/// bare `File`, a killed process loses at most the frame being written. With a `BufWriter`, it also
/// loses the frames since the last [`flush`](Self::flush). Neither syncs to the disk.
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
    /// Starts a recording. It writes the header, with these named values, and flushes.
    ///
    /// The writer needs no `Seek`. Only a reader that seeks does. Frames are numbered from 0, so the
    /// file does not say whether the game was already running.
    ///
    /// # Errors
    ///
    /// If the registry has no [`Schema`](crate::Schema), no reader could open the header (it may
    /// take 16 MiB), or the write fails.
    pub fn seekable(writer: W, metadata: &[(&str, &str)]) -> Result<Self, RecordingError> {
        let start = |schema: &_| FileWriter::start(writer, &Header::new(schema, metadata, 0));
        Ok(Self { capture: Capture::new(start)? })
    }

    /// [`seekable`](Self::seekable) with no metadata.
    ///
    /// # Errors
    ///
    /// As for `seekable`.
    pub fn new(writer: W) -> Result<Self, RecordingError> {
        Self::seekable(writer, &[])
    }
}

impl<R: Registry, W: Write> Recorder<R, W> {
    /// Changes the limits on a frame. The reader needs the same ones.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.capture.codec.limits = limits.or(Limits::FOR_RECORDINGS);
        self
    }

    /// Records the readable events as the next frame. Call it after the swap, and before any `drain`
    /// or `clear`. Straight after the swap, the frame is in the file even if a system then panics.
    /// After `settle`, the file also holds what the chain sent.
    ///
    /// It checks that the frame follows the one before, by counting each queue's events. So it cannot
    /// see that a frame was recorded twice, or not at all, if its swap made no event readable.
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
    /// A marked frame keeps its number. So does one whose `Serialize` panicked, unless it is
    /// recorded again.
    ///
    /// If the write fails, the earlier frames stay readable and the recorder stops.
    pub fn record(&mut self, events: &R) -> Result<(), RecordingError> {
        self.capture.output.sink.check_running()?;
        self.capture.frame(events)
    }

    /// Stores the game's state, so that a replay can [`seek`](crate::Replay::seek) here. Take it
    /// before the next frame's inputs are sent, and include the registry, whose pending events
    /// belong to that frame.
    ///
    /// The next frame need not follow the last one, so also call this after a `reset` or a loaded
    /// save. A level change by `clear` needs none.
    ///
    /// # Errors
    ///
    /// [`Checkpoint`](RecordingError::Checkpoint) if the state is over 256 MiB, and the
    /// recorder can go on. If the write fails, it stops.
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
