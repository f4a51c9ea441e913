//! Cuts and searches text as it is formatted, since one event can print as many megabytes.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use event_core::inspect::printable;

use super::worker::Control;

/// More than a line of any terminal shows.
pub const LINE_BYTES: usize = 1024;
/// How much text is searched at a time.
const PIECE_BYTES: usize = 64 << 10;

/// Hands each piece of formatted text to a closure.
struct Pieces<F>(F);

impl<F: FnMut(&str) -> fmt::Result> Write for Pieces<F> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0(text)
    }
}

/// The start of any text from a file, safe to draw.
pub fn line(text: impl Display) -> String {
    excerpt(printable(text), 0..LINE_BYTES).0
}

/// The characters that start within `bytes`, and whether more follow.
pub fn excerpt(text: impl Display, bytes: Range<usize>) -> (String, bool) {
    let (mut kept, mut offset) = (String::new(), 0);
    let mut pieces = Pieces(|piece: &str| {
        let [start, end] =
            [bytes.start, bytes.end].map(|at| boundary(piece, at.saturating_sub(offset)));
        kept.push_str(&piece[start..end]);
        offset += piece.len();
        if end < piece.len() { Err(fmt::Error) } else { Ok(()) }
    });
    let has_more = write!(pieces, "{text}").is_err();
    (kept, has_more)
}

/// The first start of a character at or after `at`, or else the end.
fn boundary(text: &str, at: usize) -> usize {
    (at..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len())
}

/// Text to look for. If it has no capital, it matches ASCII letters in either case.
#[derive(Clone, PartialEq)]
pub struct Needle {
    pub text: String,
    ignores_case: bool,
}

impl Needle {
    pub fn new(text: String) -> Self {
        Self { ignores_case: !text.chars().any(char::is_uppercase), text }
    }

    pub fn matches(&self, text: &str) -> Vec<Range<usize>> {
        let mut text = text.to_owned();
        self.fold(&mut text);
        text.match_indices(&self.text).map(|(at, found)| at..at + found.len()).collect()
    }

    /// Where the first match starts. `buffer` only saves an allocation for each event.
    pub fn find(&self, text: impl Display, buffer: &mut String, job: &Control) -> Option<usize> {
        let mut dropped = 0;
        buffer.clear();
        let mut pieces = Pieces(|mut piece: &str| {
            while buffer.len() + piece.len() > PIECE_BYTES + self.text.len() {
                let (head, rest) = piece.split_at(boundary(piece, PIECE_BYTES));
                buffer.push_str(head);
                if self.find_in(buffer).is_some() || job.is_cancelled() {
                    return Err(fmt::Error);
                }
                // The tail may be the start of a match.
                let done = boundary(buffer, buffer.len().saturating_sub(self.text.len()));
                buffer.drain(..done);
                (dropped, piece) = (dropped + done, rest);
            }
            buffer.push_str(piece);
            Ok(())
        });
        _ = write!(pieces, "{text}");
        self.find_in(buffer).map(|at| dropped + at)
    }

    fn find_in(&self, text: &mut str) -> Option<usize> {
        self.fold(text);
        // `contains` is several times faster than `find` on a miss.
        text.contains(&self.text).then(|| text.find(&self.text))?
    }

    fn fold(&self, text: &mut str) {
        if self.ignores_case {
            text.make_ascii_lowercase();
        }
    }
}
