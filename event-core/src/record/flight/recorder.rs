use core::fmt::{self, Debug, Formatter};
use std::io::{self, BufWriter, Write};

use super::tape::Tape;
use crate::catalog::SerdeRegistry;
use crate::encoding::limits::Limits;
use crate::record::capture::Capture;
use crate::record::error::RecordingError;
use crate::record::file::{FileWriter, Header};
use crate::registry::Registry;

/// Keeps a game's most recent frames in a fixed number of bytes, and writes them as a recording on demand,
/// such as after a panic. Once its buffer has grown to fit a frame it allocates nothing, so it can always be
/// on.
///
/// It makes room by dropping its oldest checkpoint together with the frames up to the next one, so what it
/// holds can always be replayed. Before the first checkpoint it simply holds the latest frames, which is
/// enough to view them with `eventlog`.
///
/// # Keep the last moments before a crash
///
/// ```
/// use event_core::{FlightRecorder, Replay, prelude::*};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Event, Serialize, Deserialize)]
/// struct Step(u32);
/// events!(<Step>);
///
/// let mut events = Events::new();
/// let mut flight = FlightRecorder::<Events>::new(1800)?;
/// for frame in 0..1000_u32 {
///     if frame % 100 == 0 {
///         flight.checkpoint(&frame.to_le_bytes())?;
///     }
///     events.send(Step(frame));
///     events.swap_buffers();
///     flight.record(&events)?;
/// }
/// let file = flight.write_to(Vec::new(), &[("build", "1.4")])?;
///
/// let mut replay = Replay::<Events, _>::new(file.as_slice())?;
/// assert_eq!(replay.checkpoint()?.unwrap().frame, 900);
/// # Ok::<(), event_core::RecordingError>(())
/// ```
pub struct FlightRecorder<R: Registry> {
    capture: Capture<R, Tape>,
}

impl<R: SerdeRegistry> FlightRecorder<R> {
    /// Creates a recorder that holds at most `bytes` of frames and checkpoints, and allocates that memory
    /// now. The schema and a buffer for one frame take some more.
    ///
    /// Give it room for at least two checkpoints with their frames. With less, it holds nothing from before
    /// the latest checkpoint.
    ///
    /// # Errors
    ///
    /// If the registry has no [`Schema`](crate::Schema) that a recording can hold, or the memory cannot be
    /// allocated.
    pub fn new(bytes: usize) -> Result<Self, RecordingError> {
        Ok(Self { capture: Capture::new(|schema| Tape::new(schema, bytes))? })
    }
}

impl<R: Registry> FlightRecorder<R> {
    /// Changes the limits on a frame. Whatever reads the recording needs the same limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.capture.codec.limits = limits.or(Limits::FOR_RECORDINGS);
        self
    }

    /// Keeps the readable events as the next frame, as [`Recorder::record`](crate::Recorder::record)
    /// does.
    ///
    /// # Errors
    ///
    /// As for `Recorder::record`. A frame is also refused if it does not fit beside the latest checkpoint and
    /// the frames since. That checkpoint and those frames are kept, and the next checkpoint makes room again.
    pub fn record(&mut self, events: &R) -> Result<(), RecordingError> {
        self.capture.frame(events)
    }

    /// Keeps the game's state, as [`Recorder::checkpoint`](crate::Recorder::checkpoint) does.
    ///
    /// # Errors
    ///
    /// If the state is larger than this recorder, or over 256 MiB. Nothing is dropped then.
    pub fn checkpoint(&mut self, state: &[u8]) -> Result<(), RecordingError> {
        self.capture.checkpoint(state)
    }

    /// The number of the next frame. It counts all frames that were recorded or refused, including those that
    /// have since been dropped.
    #[must_use]
    pub fn frames(&self) -> u64 {
        self.capture.output.frames
    }

    /// Writes the frames and checkpoints that are held as a complete recording, and returns the writer. The
    /// file starts at the oldest checkpoint, and the frames keep their numbers. You can go on recording
    /// afterwards.
    ///
    /// # Errors
    ///
    /// If the header is over 16 MiB, or the writer fails.
    pub fn write_to<W: Write>(
        &self,
        writer: W,
        metadata: &[(&str, &str)],
    ) -> Result<W, RecordingError> {
        let tape = &self.capture.output.sink;
        let header = Header::new(self.capture.codec.schema(), metadata, tape.first_frame());
        let file = FileWriter::start(BufWriter::new(writer), &header)?;
        let mut output = tape.copy_to(file)?;
        if let Some(reason) = self.capture.unmarked_hole().filter(|_| !tape.has_overflowed()) {
            output.refuse(reason)?;
        }
        Ok(output.sink.finish()?.into_inner().map_err(io::Error::from)?)
    }
}

impl<R: Registry> Debug for FlightRecorder<R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let frames = self.capture.output.sink.first_frame()..self.frames();
        formatter.debug_struct("FlightRecorder").field("frames", &frames).finish_non_exhaustive()
    }
}
