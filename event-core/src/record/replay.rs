use alloc::collections::BTreeMap;
use core::fmt::{self, Debug, Formatter};
use core::mem;
use std::io::{Read, Seek};

use super::error::RecordingError;
use super::feed::{check_no_checkpoint_needed, feed_frame};
use super::file::{Checkpoint, FileReader, RecordKind};
use super::verifier::Verifier;
use crate::catalog::SerdeRegistry;
use crate::encoding::error::{CodecError, Step};
use crate::encoding::limits::Limits;
use crate::frames::FrameCodec;
use crate::frames::routes::{Routes, find_routes};
use crate::registry::Registry;
use crate::schema::Schema;

/// Reads a recording, frame by frame, and sends its events. Older versions of events migrate.
///
/// To view a recording without running the game, use [`feed_all`](Self::feed_all). To run the game again, use
/// [`feed_inputs`](Self::feed_inputs), and call [`verify`](Self::verify) to learn whether the game still does
/// what it did. A `Replay` buffers its reader, and its memory does not grow with the length of the recording.
///
/// ```
/// # use event_core::{Recorder, Replay, prelude::*};
/// # events!(<>);
/// # fn simulate(_: &mut Events) {}
/// # let file = Recorder::<Events, _>::new(Vec::new())?.finish()?;
/// let mut events = Events::new();
/// let mut replay = Replay::<Events, _>::new(file.as_slice())?;
/// while replay.feed_inputs(&mut events)? {
///     events.swap_buffers();
///     replay.verify(&events)?;
///     simulate(&mut events);
/// }
/// # Ok::<(), event_core::RecordingError>(())
/// ```
pub struct Replay<R: Registry, Rd> {
    codec: FrameCodec<R>,
    file: FileReader<Rd>,
    routes: Box<Routes>,
    skipped: u64,
    verifier: Verifier,
    /// Whether `checkpoint` or `seek` has returned a checkpoint since the replay was last at the start of the
    /// recording.
    has_checkpoint: bool,
    /// Whether a checkpoint was returned and no frame has been fed or skipped since. Any pending events must
    /// then have come from that checkpoint.
    is_just_restored: bool,
    /// The last checkpoint before the next frame, if `could_repeat` had to read past it to see what comes
    /// next. A stream cannot go back, so the checkpoint is kept here, in case the frame is not fed and the
    /// user then calls `checkpoint`.
    unclaimed_checkpoint: Option<Checkpoint>,
}

impl<R: SerdeRegistry, Rd: Read> Replay<R, Rd> {
    /// Opens a recording, in the current file format or any earlier one.
    ///
    /// # Errors
    ///
    /// If the header cannot be read, or if this build's events cannot read the recording's. In the second
    /// case, the error has the compatibility report.
    pub fn new(reader: Rd) -> Result<Self, RecordingError> {
        Self::open(reader, false)
    }

    /// Opens a recording that may have types of event that this build lacks. Such events are skipped, and
    /// counted in [`skipped`](Self::skipped).
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), except that an unknown type of event is not an error.
    pub fn skipping_unknown(reader: Rd) -> Result<Self, RecordingError> {
        Self::open(reader, true)
    }

    fn open(reader: Rd, skips_unknown: bool) -> Result<Self, RecordingError> {
        let codec = FrameCodec::<R>::new(Limits::FOR_RECORDINGS)?;
        let file = FileReader::open(reader)?;
        let routes = find_routes(&file.header.schema, codec.schema(), &|_| true, skips_unknown)
            .map_err(RecordingError::Incompatible)?;
        let verifier = Verifier::new(&routes);
        Ok(Self {
            codec,
            file,
            routes,
            skipped: 0,
            verifier,
            has_checkpoint: false,
            is_just_restored: false,
            unclaimed_checkpoint: None,
        })
    }
}

impl<R: Registry, Rd: Read> Replay<R, Rd> {
    /// Changes the limits, such as on size and nesting, that each frame must meet to be decoded.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        let limits = limits.or(Limits::FOR_RECORDINGS);
        (self.codec.limits, self.file.limits) = (limits, limits);
        self
    }

    /// The names and values that were given as metadata when the recording was started.
    #[must_use]
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.file.header.metadata
    }

    /// The schema of the build that wrote the recording.
    #[must_use]
    pub fn schema(&self) -> &Schema {
        &self.file.header.schema
    }

    /// The number of the next frame. It starts at 0 in a `Recorder`'s file, and may start later in that of a
    /// [`FlightRecorder`](crate::FlightRecorder) or a `Runner`.
    #[must_use]
    pub fn frames(&self) -> u64 {
        self.file.frames()
    }

    /// How many events were skipped because this build lacks their type, in all the frames fed so far.
    #[must_use]
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    /// Sends all events of the next frame and returns `true`, or returns `false` at the end of a complete
    /// recording. Events that coalesce are not merged again. Your own swap then makes the events readable.
    ///
    /// # Errors
    ///
    /// No event is sent if there is an error. The causes are:
    ///
    /// - The reader fails, or the recording is truncated or corrupt here.
    /// - The recorder refused this frame, the frame cannot be decoded, or a queue has no room for all of its
    ///   events. The next call then reads the following frame, as it does after a panic in `Deserialize`.
    /// - A checkpoint was just read, and `events` has pending events. The events that were pending at a
    ///   checkpoint are also in the recorded frame after it, so they would be sent twice.
    /// - The recording has ended, and a second recording follows it in the stream. To detect that, the replay
    ///   reads past the end.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn feed_all(&mut self, events: &mut R) -> Result<bool, RecordingError> {
        self.feed(events, false)
    }

    /// Sends the inputs of the next frame, and otherwise works like [`feed_all`](Self::feed_all). The inputs
    /// are the events whose types are marked `#[event(input)]`. If a `Runner` wrote the file, they are the
    /// events that were sent to its `inputs`, whether marked or not.
    ///
    /// # Errors
    ///
    /// As for `feed_all`. It is also an error if an input is already pending, or if the recording [starts in
    /// mid-game](RecordingError::StartsInMidGame) and neither `checkpoint` nor `seek` has returned a
    /// checkpoint. In these two cases, the next call reads the same frame.
    ///
    /// [`CheckpointNeeded`](RecordingError::CheckpointNeeded) if the recorded game jumped before this frame,
    /// as by loading a save, and you did not call [`checkpoint`](Self::checkpoint) there.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn feed_inputs(&mut self, events: &mut R) -> Result<bool, RecordingError> {
        let first_frame = self.file.header.first_frame;
        if first_frame > 0 && !self.has_checkpoint {
            return Err(RecordingError::StartsInMidGame { frame: first_frame });
        }
        self.feed(events, true)
    }

    /// Skips frames without decoding them, and returns how many it skipped. That is fewer than `frames` only
    /// if it reaches the end of a complete recording.
    ///
    /// # Errors
    ///
    /// If the recording is truncated or corrupt on the way.
    pub fn skip_frames(&mut self, frames: u64) -> Result<u64, RecordingError> {
        if frames > 0 {
            (self.is_just_restored, self.unclaimed_checkpoint) = (false, None);
        }
        self.file.skip_frames(frames)
    }

    /// Returns the checkpoint that comes before the next frame, if there is one. If there are several, it
    /// returns the last. The methods that feed or skip frames ignore checkpoints.
    ///
    /// Restore a checkpoint only where the recorded game jumped, such as at its start or where it loaded a
    /// save. If you restore one that the game reached by playing, the recorded state overwrites the replayed
    /// one, and so hides any difference that a change to the game's code has caused up to there.
    ///
    /// # Errors
    ///
    /// If the checkpoint is truncated or corrupt.
    pub fn checkpoint(&mut self) -> Result<Option<Checkpoint>, RecordingError> {
        let checkpoint = self.file.checkpoint()?.or(self.unclaimed_checkpoint.take());
        if checkpoint.is_some() {
            (self.has_checkpoint, self.is_just_restored) = (true, true);
        }
        Ok(checkpoint)
    }

    /// Compares the readable events with the frame that was fed last. Call it at the point in your loop where
    /// the recorded game called `record`.
    ///
    /// Types that only one of the two builds has are not compared. The order of hash maps and sets is
    /// ignored, and all NaNs count as equal. If the recorded game never finished the frame's tick, as in a
    /// crash, there is nothing to compare and the frame passes.
    ///
    /// # Errors
    ///
    /// [`Mismatch`](RecordingError::Mismatch) names the first event and field that differ. It is also an
    /// error if the queue of a recorded type was drained since the swap. Except in a file of format 1, it is
    /// an error too if the readable events do not directly follow those of the frame verified just before, as
    /// when a queue was swapped twice or not at all.
    pub fn verify(&mut self, events: &R) -> Result<(), RecordingError> {
        self.verifier.verify(&mut self.codec, &self.routes, &self.file, events)
    }

    #[cfg_attr(feature = "trace", track_caller)]
    fn feed(&mut self, events: &mut R, only_inputs: bool) -> Result<bool, RecordingError> {
        if let Some(name) = self.pending_twice(events, only_inputs)
            && self.could_repeat(only_inputs)?
        {
            return Err(RecordingError::Frame {
                frame: self.frames(),
                error: already_pending(name),
            });
        }
        let is_restored = mem::take(&mut self.is_just_restored);
        self.unclaimed_checkpoint = None;
        if !self.file.next_frame()? {
            return self.file.check_alone().map(|()| false);
        }
        if only_inputs && !is_restored {
            check_no_checkpoint_needed(&self.codec, &self.routes, &self.file, events)?;
        }
        let skipped = feed_frame(&mut self.codec, &self.routes, &self.file, only_inputs, events)?;
        self.skipped = self.skipped.saturating_add(skipped);
        Ok(true)
    }

    /// Whether the next frame could contain events that are already pending, so that feeding it would send
    /// them twice. A recorded frame includes the events that were pending before it, so it normally could. It
    /// cannot if only the inputs that a runner recorded separately will be fed, or if the recording has
    /// ended.
    fn could_repeat(&mut self, only_inputs: bool) -> Result<bool, RecordingError> {
        self.unclaimed_checkpoint = self.file.checkpoint()?.or(self.unclaimed_checkpoint.take());
        Ok(match self.file.next_kind()? {
            Some(RecordKind::End) => false,
            Some(RecordKind::Inputs) => !only_inputs,
            _ => true,
        })
    }

    /// Returns the name of a type whose pending events the next frame may also contain. For `feed_inputs`,
    /// that is any input with pending events. For `feed_all`, pending events count only if they came from a
    /// checkpoint, since a viewer may feed several frames before it swaps.
    fn pending_twice(&self, events: &R, only_inputs: bool) -> Option<&'static str> {
        let recorded = self.routes.iter().flatten().map(|route| self.codec.table[route.index]);
        let mut suspects = recorded.filter(|event| {
            if only_inputs { event.listing().input } else { self.is_just_restored }
        });
        suspects.find(|event| event.state(events).pending > 0).map(|event| event.listing().name)
    }
}

impl<R: Registry, Rd: Read + Seek> Replay<R, Rd> {
    /// Moves to the last checkpoint at or before `frame`, forwards or backwards, and returns it.
    /// Restore its state, and simulate from there to the frame that you want.
    ///
    /// If there is no such checkpoint, it moves to the start of the recording and returns `None`. A file of
    /// format 1, the oldest file format, never has checkpoints.
    ///
    /// A complete file is searched through its index. A truncated or damaged file may have to be read from
    /// the start, and the result is then the last suitable checkpoint before the damage. A replay that has
    /// [stopped](RecordingError::Stopped) at an error can seek, and then go on.
    ///
    /// # Start near the end
    ///
    /// ```
    /// # use event_core::{Recorder, Replay, prelude::*};
    /// # events!(<>);
    /// let mut recorder = Recorder::<Events, _>::seekable(Vec::new(), &[])?;
    /// for frame in 0..1000_u32 {
    ///     if frame % 300 == 0 {
    ///         recorder.checkpoint(format!("the world at {frame}").as_bytes())?;
    ///     }
    ///     recorder.record(&Events::new())?;
    /// }
    ///
    /// let mut replay = Replay::<Events, _>::new(std::io::Cursor::new(recorder.finish()?))?;
    /// let checkpoint = replay.seek(950)?.unwrap();
    /// assert_eq!(checkpoint.state, b"the world at 900");
    /// assert_eq!(replay.frames(), 900);
    /// # Ok::<(), event_core::RecordingError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the reader fails.
    pub fn seek(&mut self, frame: u64) -> Result<Option<Checkpoint>, RecordingError> {
        self.verifier.restart();
        self.unclaimed_checkpoint = None;
        let checkpoint = self.file.seek_checkpoint(frame)?;
        (self.has_checkpoint, self.is_just_restored) = (checkpoint.is_some(), checkpoint.is_some());
        Ok(checkpoint)
    }
}

#[cold]
fn already_pending(name: &str) -> CodecError {
    let message = "some are pending already, and would come on top of the frame's own; send no inputs \
                   during a replay, swap after each frame that is fed, and if they came with a \
                   checkpoint, `clear` their queue, since the frame has them too";
    CodecError::invalid(message).within(Step::Event(name))
}

impl<R: Registry, Rd> Debug for Replay<R, Rd> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Replay")
            .field("frames", &self.file.frames())
            .finish_non_exhaustive()
    }
}
