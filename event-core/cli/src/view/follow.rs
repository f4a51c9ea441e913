//! Keeps the viewer on the last frame as more frames are found, as `tail -f` does.

use super::read::files::Files;

/// Whether the viewer keeps showing the newest frame of a file that a game is still writing, as `tail -f` does.
#[derive(Clone, Copy)]
pub enum Follow {
    No,
    /// Undecided until the files have been read to their current end. It then becomes `Yes` if the frame on
    /// display is the last one, and `No` otherwise.
    IfAtEnd,
    /// The viewer follows the end. To notice that a file has grown, it keeps two numbers as they were last
    /// seen: how many frames have been read, and the last frame that the user can go to.
    Yes([u64; 2]),
}

impl Follow {
    pub fn from_now(files: &Files) -> Self {
        Self::Yes([files.end(), files.last()])
    }

    /// Returns the new last frame, for the viewer to move to, if it is following the files and their end
    /// has moved. Once the files have been read to their end, this also turns `IfAtEnd` into `Yes` or `No`,
    /// by whether `frame`, the frame on display, is the last.
    pub fn advance(&mut self, files: &Files, frame: u64) -> Option<u64> {
        let is_scanned = files.is_scanned();
        let now @ [end, last] = [files.end(), files.last()];
        match *self {
            Self::IfAtEnd if is_scanned => {
                *self = if frame.saturating_add(1) >= end || frame >= last {
                    Self::Yes(now)
                } else {
                    Self::No
                };
                None
            }
            Self::Yes(before) if before != now => {
                *self = Self::Yes(now);
                Some(last)
            }
            _ => None,
        }
    }
}
