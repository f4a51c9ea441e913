//! Crash reports: the records that a runner keeps in memory, and the `Reporter` that writes them to a file.

use alloc::collections::BTreeMap;
use core::fmt::{self, Debug, Formatter};
use std::io::{self, BufWriter, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::guessed_records::{GuessedRecord, GuessedRecords};
use crate::record::RecordingError;
use crate::record::file::{FIRST_GUESS_KEY, FileWriter, Header, RecordKind};
use crate::record::flight::tape::Tape;
use crate::record::sink::{Dispatcher, Sink};
use crate::schema::Schema;
use crate::state::save_file::pack_checkpoint;

/// The reason that is recorded for a refused frame if no checkpoint lets a replay reach the state before that
/// frame.
pub const NO_CHECKPOINT: &str = "no checkpoint could be taken to start it from";

/// Serialized games, in the uncompressed format of a checkpoint. The key is the number of each game's next
/// frame.
pub type States = BTreeMap<u64, Arc<[u8]>>;

/// Writes a [`Runner`](crate::Runner)'s most recent play as a recording, such as a crash report.
///
/// It runs none of the game's code and never waits for a tick. So it works in a panic hook (even with
/// `panic = "abort"`), on another thread while a tick hangs, and after the runner has been dropped.
///
/// # Write a report on any panic
///
/// ```no_run
/// # use event_core::{Runner, Simulation};
/// # event_core::events!(<>);
/// # #[derive(serde::Serialize, serde::Deserialize)]
/// # struct Game;
/// # impl Simulation for Game { type Events = Events; fn tick(&mut self, _: &mut Events) {} }
/// # let runner = Runner::new(Game)?;
/// let (reporter, print) = (runner.reporter(), std::panic::take_hook());
/// std::panic::set_hook(Box::new(move |panic| {
///     print(panic);
///     let report = std::fs::File::create("crash.evlog").map_err(Into::into);
///     if let Err(error) = report.and_then(|file| reporter.write_to(file, &[("panic", &panic.to_string())])) {
///         eprintln!("no crash report: {error}");
///     }
/// }));
/// # Ok::<(), event_core::RecordingError>(())
/// ```
#[derive(Clone)]
pub struct Reporter(Arc<ReporterInner>);

struct ReporterInner {
    schema: Schema,
    /// Neither the game's code nor a user's writer ever runs while this lock is held, so a panic hook or
    /// another thread can always take it.
    memory: Mutex<Memory>,
}

/// Everything that a crash report is written from.
#[derive(Clone)]
pub struct Memory {
    /// The latest checkpoints and frames. For a `Rollback`, these are the confirmed frames only.
    pub tape: Tape,
    /// Whether the game has a state that replaying the records in `tape` would not reach, as after a load
    /// whose checkpoint has not been taken yet. A report then cannot include a `Rollback`'s unconfirmed
    /// frames, since they start from that state.
    pub awaits_checkpoint: bool,
    pub guesses: GuessedRecords,
    /// The states that a `Rollback` has kept, to compare with those of a peer. A report includes each of them
    /// as a checkpoint.
    pub compared_states: States,
}

impl Reporter {
    pub(super) fn new(schema: &Schema, capacity: usize) -> Result<Self, RecordingError> {
        let memory = Mutex::new(Memory {
            tape: Tape::new(schema, capacity)?,
            awaits_checkpoint: true,
            guesses: GuessedRecords::default(),
            compared_states: States::new(),
        });
        Ok(Self(Arc::new(ReporterInner { schema: schema.clone(), memory })))
    }

    /// Writes all the frames and checkpoints that the runner has in memory as a recording, and returns the
    /// writer. `metadata` is pairs of a name and a value.
    ///
    /// The frames keep their numbers, and the last frame may be one whose tick has not ended. The report of a
    /// [`Rollback`](crate::Rollback) ends with the frames that are not yet confirmed, and its metadata has
    /// the number of the first of those.
    ///
    /// It writes from a copy of the memory, so the game can go on meanwhile.
    ///
    /// # Errors
    ///
    /// If the metadata is over 16 MiB, or the writer fails.
    pub fn write_to<W: Write>(
        &self,
        writer: W,
        metadata: &[(&str, &str)],
    ) -> Result<W, RecordingError> {
        let Memory { tape, awaits_checkpoint, guesses, compared_states } = self.memory().clone();
        let mut header = Header::new(&self.0.schema, metadata, tape.first_frame());
        // Note in the metadata where the confirmed frames end, since `eventlog diff` stops comparing there.
        // Peers seldom stop at the same frame, so a report that has states to compare with a peer's needs
        // this note even if all its frames are confirmed.
        if !guesses.is_empty() || !compared_states.is_empty() {
            header.metadata.insert(FIRST_GUESS_KEY.into(), guesses.confirmed_frames.to_string());
        }

        let file = FileWriter::start(BufWriter::new(writer), &header)?;
        let mut report = tape.copy_to(ReportFile { file, compared_states, last_kind: None })?;
        if !awaits_checkpoint {
            report.sink.put_compared_state(report.frames)?;
            put_guesses(&guesses, &mut report)?;
        } else if !guesses.is_empty() {
            report.refuse(NO_CHECKPOINT)?;
        }
        Ok(report.sink.file.finish()?.into_inner().map_err(io::Error::from)?)
    }

    #[inline]
    pub(super) fn memory(&self) -> MutexGuard<'_, Memory> {
        self.0.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Appends the records of the unconfirmed frames to a report. While a frame is being confirmed, its records
/// are both among the confirmed ones and in `guesses`, so any record that the report already has is skipped.
fn put_guesses(
    guesses: &GuessedRecords,
    report: &mut Dispatcher<ReportFile<impl Write>>,
) -> Result<(), RecordingError> {
    for GuessedRecord { frame, kind, bytes } in guesses.iter() {
        let is_next = match report.sink.last_kind {
            Some(RecordKind::Refused) => break,
            Some(RecordKind::Inputs) => !kind.starts_frame() && frame + 1 == report.frames,
            _ => kind.starts_frame() && *frame == report.frames,
        };
        if is_next {
            report.frame(*kind, &mut bytes.clone())?;
        }
    }
    Ok(())
}

/// The file of a crash report. It compresses each checkpoint, and inserts each of `compared_states` (the
/// states that a `Rollback` kept to compare with a peer's) as a checkpoint before its frame.
struct ReportFile<W> {
    file: FileWriter<W>,
    compared_states: States,
    last_kind: Option<RecordKind>,
}

impl<W: Write> ReportFile<W> {
    /// Writes the state that a `Rollback` kept from just before `frame`, if there is one, as a checkpoint.
    /// The state is left out if a checkpoint was just written, or if a replay would not reach it because the
    /// frame before was refused or did not end.
    fn put_compared_state(&mut self, frame: u64) -> Result<(), RecordingError> {
        let follows_frame =
            matches!(self.last_kind, Some(RecordKind::Outcome | RecordKind::RefusedOutcome));
        match self.compared_states.remove(&frame) {
            Some(state) if follows_frame => self.checkpoint(frame, RecordKind::Periodic, &state),
            _ => Ok(()),
        }
    }
}

impl<W: Write> Sink for ReportFile<W> {
    fn frame(
        &mut self,
        number: u64,
        kind: RecordKind,
        record: &mut [u8],
    ) -> Result<(), RecordingError> {
        if kind.starts_frame() {
            self.put_compared_state(number)?;
        }
        self.last_kind = Some(kind);
        self.file.frame(kind, record)
    }

    fn checkpoint(
        &mut self,
        number: u64,
        kind: RecordKind,
        state: &[u8],
    ) -> Result<(), RecordingError> {
        self.last_kind = Some(kind);
        self.file.checkpoint(kind, &pack_checkpoint(number, state))
    }
}

impl Debug for Reporter {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Reporter").finish_non_exhaustive()
    }
}
