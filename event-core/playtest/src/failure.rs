use std::fmt::{self, Debug, Display, Formatter};
use std::io::{self, Write};

use event_core::inspect::printable;

use self::Shrinking::{DoesNotRepeat, Finished, MetAHang, OutOfFrames, Skipped};
use crate::fault::{GameFault, Stage};

/// One way in which a game fails, with a play (a sequence of inputs) that causes it.
///
/// Printing a failure tells its story: the message, the source location and its callers, the inputs of each
/// frame, and the events that the last frames sent. With event-core's feature `trace`, each of those events
/// is shown with the line of code that sent it.
#[derive(Clone, PartialEq)]
pub struct Failure {
    pub(crate) fault: GameFault,
    pub(crate) inputs: usize,
    pub(crate) frames: u64,
    pub(crate) shrinking: Shrinking,
    /// The printed text that follows the message: the inputs, and the events of the last frames.
    pub(crate) story: String,
    /// The bytes that `write_to` writes.
    pub(crate) recording: Vec<u8>,
}

/// Whether the shrinking of a [`Failure`] finished, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shrinking {
    /// Shrinking finished: none of the simpler plays that it tried fails in the same place.
    Finished,
    /// The [budget for shrinking](crate::Playtest::shrink_frames) ran out, so a simpler play may exist.
    OutOfFrames,
    /// Shrinking stopped early, because a tick hung in one of the simpler plays that it tried.
    MetAHang,
    /// The same play does not always fail, so the game is not deterministic.
    DoesNotRepeat,
    /// The failure was not shrunk. This is the case for a hang, for an abort, for the result of
    /// [`replay`](crate::Playtest::replay), and for a difference between two runs that shows only if time
    /// passes between them.
    Skipped,
}

impl Failure {
    /// Returns what went wrong, such as the message of a panic.
    #[must_use]
    pub fn message(&self) -> &str {
        &self.fault.message
    }

    /// Returns where the game failed. For a panic, this is the file, line and column. For a value that
    /// differs between two runs or cannot be stored, it is the value's path without indices, such as
    /// `bodies.x`. It is empty for a hang or an abort.
    ///
    /// For a panic inside std or another library, it is the line of your game that called the library, if
    /// the build has debug info. Two failures can have the same place if it was reached from different
    /// callers.
    #[must_use]
    pub fn place(&self) -> &str {
        &self.fault.place
    }

    /// Returns the number of inputs in the failing play.
    #[must_use]
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// Returns the number of frames in the failing play, including the frame that fails. The printed story
    /// and the recording both number these frames from 0.
    #[must_use]
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Returns whether shrinking finished, and if not, why.
    #[must_use]
    pub fn shrinking(&self) -> Shrinking {
        self.shrinking
    }

    /// Writes the failing play as an ordinary recording, and returns the writer. You can open the file with
    /// [`replay`](crate::Playtest::replay), a `Playback` or `eventlog`. Its metadata has the game's seed
    /// under `seed`, and a description of the failure under `failure`.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn write_to<W: Write>(&self, mut writer: W) -> io::Result<W> {
        writer.write_all(&self.recording)?;
        writer.flush()?;
        Ok(writer)
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.fault.to_string().lines().try_for_each(|line| writeln!(f, "{}", printable(line)))?;
        self.fault.callers.iter().try_for_each(|line| writeln!(f, "  {}", printable(line)))?;
        f.write_str(match self.fault.stage {
            Stage::Rule => "  in a rule of `allow`, for the last input\n",
            Stage::OtherThread => "  on a thread or in a job that a tick started\n",
            Stage::Tick | Stage::Invariant | Stage::Save => "",
        })?;
        f.write_str(match self.shrinking {
            Finished | Skipped => "",
            OutOfFrames => "the budget for shrinking ran out; raise `shrink_frames`\n",
            MetAHang => "shrinking stopped, since a simpler play hung\n",
            DoesNotRepeat if self.fault.is_in_reused_game => {
                "the failure does not repeat each time; it came after a load into a game that had been \
                 played, so a field that `restore` keeps may be out of date; try `check_determinism`\n"
            }
            DoesNotRepeat => "the failure does not repeat each time; try `check_determinism`\n",
        })?;
        f.write_str(&self.story)
    }
}

/// Prints the same text as `Display`, so that the message of a failed `assert_eq!` or `unwrap` is readable.
impl Debug for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// Formats a count with its noun, such as "1 frame" or "3 frames".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
