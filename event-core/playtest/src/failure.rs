use std::fmt::{self, Debug, Display, Formatter};
use std::io::{self, Write};

use event_core::inspect::printable;

use self::Shrinking::{DoesNotRepeat, Finished, MetAHang, OutOfFrames, Skipped};
use crate::fault::{Fault, Stage};

/// One way in which a game fails, with a play that leads there.
///
/// It displays as a story: the message, the place and its callers, the inputs by frame, and what the last frames
/// sent. With event-core's feature `trace`, each of those events has the line that sent it.
#[derive(Clone, PartialEq)]
pub struct Failure {
    pub(crate) fault: Fault,
    pub(crate) inputs: usize,
    pub(crate) frames: u64,
    pub(crate) shrinking: Shrinking,
    pub(crate) story: String,
    pub(crate) recording: Vec<u8>,
}

/// How far a [`Failure`] was shrunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shrinking {
    /// No simpler play that was tried fails in the same place.
    Finished,
    /// The [budget](crate::Playtest::shrink_frames) ran out first.
    OutOfFrames,
    /// A simpler play hung, which ended the search.
    MetAHang,
    /// The same play does not always fail, so the game is not deterministic.
    DoesNotRepeat,
    /// It is a hang, an abort, a difference that needs a pause to show, or the result of a `replay`.
    Skipped,
}

impl Failure {
    /// What went wrong, such as the message of a panic.
    #[must_use]
    pub fn message(&self) -> &str {
        &self.fault.message
    }

    /// The file, line and column of a panic, or the path of a value that differs or cannot be stored,
    /// without its indices. It is empty for a hang or an abort.
    ///
    /// For a panic inside std or another library it is the line of your game that called it, if the build
    /// has debug info. Two failures may have one place, and differ in its callers.
    #[must_use]
    pub fn place(&self) -> &str {
        &self.fault.place
    }

    /// How many inputs the play has.
    #[must_use]
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// How many frames it has, with the one that fails. They count from 0, in the story and in the recording.
    #[must_use]
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// How far it was shrunk.
    #[must_use]
    pub fn shrinking(&self) -> Shrinking {
        self.shrinking
    }

    /// Writes the play as an ordinary recording, for [`replay`](crate::Playtest::replay), a `Playback` or
    /// `eventlog`, and returns the writer. Its metadata has the `seed` and the `failure`.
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
            Stage::Tick | Stage::Save => "",
        })?;
        f.write_str(match self.shrinking {
            Finished | Skipped => "",
            OutOfFrames => "the budget for shrinking ran out; raise `shrink_frames`\n",
            MetAHang => "shrinking stopped, since a simpler play hung\n",
            DoesNotRepeat => "the failure does not repeat each time; try `check_determinism`\n",
        })?;
        f.write_str(&self.story)
    }
}

/// As it displays, so that a failed `assert!` or `unwrap` can be read.
impl Debug for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
