//! Keeps the last frame chosen while more are found, if it was chosen.

use super::read::files::Files;

#[derive(Clone, Copy)]
pub enum Follow {
    No,
    /// It is decided once the end is known.
    IfAtEnd,
    /// With the `end` and the `last` of the files when it last moved.
    Yes([u64; 2]),
}

impl Follow {
    pub fn from_now(files: &Files) -> Self {
        Self::Yes([files.end(), files.last()])
    }

    /// The frame to move to from `frame`, if any.
    pub fn advance(&mut self, files: &Files, frame: u64) -> Option<u64> {
        let (is_scanned, now @ [end, last]) = (files.is_scanned(), [files.end(), files.last()]);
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
