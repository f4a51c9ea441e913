use core::fmt::{self, Debug, Formatter};
use std::io::{self, Write};

use super::file::{self, Metadata};
use super::framing::{self, PREFIX_LEN};
use crate::{Codec, Limits, RecordingError, Registry, SerdeRegistry};

/// Writes each frame's events to a recording, which [`Replay`](crate::Replay) and `eventlog` read.
///
/// It buffers nothing: the header and each frame go to the writer whole, in one `write_all`. With a
/// bare `File`, a killed process loses at most the frame being written. With a `BufWriter`, it also
/// loses the frames since the last [`flush`](Self::flush). Neither syncs to the disk.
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
/// let mut recorder = Recorder::<Events, _>::with_metadata(Vec::new(), [("seed", 42)])?;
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
    codec: Codec<R>,
    writer: W,
    record: Vec<u8>,
    frames: u64,
    /// A failed write may have left part of a record, and nothing after that could be read.
    is_stopped: bool,
}

impl<R: SerdeRegistry, W: Write> Recorder<R, W> {
    /// Starts a recording: writes its header and flushes.
    ///
    /// # Errors
    ///
    /// If the registry has no [`Schema`](crate::Schema), or the write fails.
    pub fn new(writer: W) -> Result<Self, RecordingError> {
        Self::with_metadata(writer, Metadata::new())
    }

    /// Starts a recording with named values in its header. A recording holds no starting state, so
    /// this is the place for the seed and the level.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), or if the header is over 16 MiB.
    pub fn with_metadata(
        mut writer: W,
        metadata: impl IntoIterator<Item = (impl ToString, impl ToString)>,
    ) -> Result<Self, RecordingError> {
        let codec = Codec::new()?;
        let metadata =
            metadata.into_iter().map(|(key, value)| (key.to_string(), value.to_string()));
        let header =
            file::header(codec.schema(), &metadata.collect()).map_err(RecordingError::Header)?;
        writer.write_all(&header)?;
        writer.flush()?;
        Ok(Self { codec, writer, record: Vec::new(), frames: 0, is_stopped: false })
    }
}

impl<R: Registry, W: Write> Recorder<R, W> {
    /// Changes the limits on a frame. The reader needs the same ones.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.codec.limits = limits;
        self
    }

    /// Records the readable events as the next frame. Call it after the swap and any `settle`, and
    /// before any `drain`.
    ///
    /// # Errors
    ///
    /// If the frame cannot be encoded, nothing is written and the recorder can go on. If the write
    /// fails, the earlier frames stay readable and the recorder stops.
    pub fn record(&mut self, events: &R) -> Result<(), RecordingError> {
        self.write_record(Some(events))?;
        self.frames += 1;
        Ok(())
    }

    /// How many frames were recorded.
    #[must_use]
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Flushes the writer.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }

    /// Writes the end mark, flushes, and returns the writer. Without this call, readers get every
    /// frame and then [`Truncated`](RecordingError::Truncated).
    ///
    /// # Errors
    ///
    /// If this or an earlier write failed.
    pub fn finish(mut self) -> Result<W, RecordingError> {
        self.write_record(None)?;
        self.flush()?;
        Ok(self.writer)
    }

    fn write_record(&mut self, events: Option<&R>) -> Result<(), RecordingError> {
        if self.is_stopped {
            return Err(RecordingError::Stopped);
        }
        let frame = self.frames;
        self.record.resize(PREFIX_LEN, 0);
        (events.map_or(Ok(()), |events| self.codec.append(events, &mut self.record)))
            .and_then(|()| framing::seal(frame + 1, &mut self.record))
            .map_err(|error| RecordingError::Frame { frame, error })?;
        self.is_stopped = true;
        self.writer.write_all(&self.record)?;
        self.is_stopped = false;
        Ok(())
    }
}

impl<R: Registry, W> Debug for Recorder<R, W> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Recorder").field("frames", &self.frames).finish_non_exhaustive()
    }
}
