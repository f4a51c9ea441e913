use core::fmt::{self, Debug, Formatter};
use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::save_file::pack;
use crate::record::RecordingError;
use crate::record::flight::tape::Tape;
use crate::schema::Schema;

/// Writes the last stretch of a [`Runner`](crate::Runner)'s play as a recording.
///
/// It runs none of the game's code and never waits for a tick. So it works in a panic hook, with
/// `panic = "abort"` too, on another thread while a tick hangs, and after the runner is gone.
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
pub struct Reporter(Arc<Shared>);

struct Shared {
    schema: Schema,
    /// None of the game's code, and no writer, runs while it is locked.
    tape: Mutex<Tape>,
}

impl Reporter {
    pub(super) fn new(schema: &Schema, capacity: usize) -> Result<Self, RecordingError> {
        let tape = Mutex::new(Tape::new(schema, capacity)?);
        Ok(Self(Arc::new(Shared { schema: schema.clone(), tape })))
    }

    /// Writes all that the runner holds, with these named values, and returns the writer. The frames
    /// keep their numbers, and the last may be one whose tick has not ended.
    ///
    /// It works on a copy, so the game can go on meanwhile.
    ///
    /// # Errors
    ///
    /// If the metadata is over 16 MiB, or the writer fails.
    pub fn write_to<W: Write>(
        &self,
        writer: W,
        metadata: &[(&str, &str)],
    ) -> Result<W, RecordingError> {
        let tape = self.tape().clone();
        tape.write_to(writer, &self.0.schema, metadata, None, |frame, state| {
            pack(frame, state).into()
        })
    }

    #[inline]
    pub(super) fn tape(&self) -> MutexGuard<'_, Tape> {
        self.0.tape.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Debug for Reporter {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Reporter").finish_non_exhaustive()
    }
}
