//! Cuts and searches text while it is being formatted, without storing all of it, since the text of one
//! event can be many megabytes long.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use event_core::inspect::printable;

use super::worker::Control;

/// How many bytes of a text are kept to show it on one line. That is more than any terminal's width.
pub const LINE_BYTES: usize = 1024;
/// How many bytes of text a search buffers before it looks for a match in them.
const PIECE_BYTES: usize = 64 << 10;

/// A `fmt::Write` that passes each piece of formatted text to a closure. The closure can stop the
/// formatting by returning an error.
struct Pieces<F>(F);

impl<F: FnMut(&str) -> fmt::Result> Write for Pieces<F> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0(text)
    }
}

/// Returns about the first `LINE_BYTES` of `text`, with control characters escaped, so that text from a
/// file is safe to draw.
pub fn line(text: impl Display) -> String {
    excerpt(printable(text), 0..LINE_BYTES).0
}

/// Formats `text`, and keeps only the characters that start within the byte range `bytes`. Returns
/// those, and whether more text follows them.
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

/// Returns the first character boundary at or after the byte offset `at`, or the length of `text` if
/// `at` is beyond it.
fn boundary(text: &str, at: usize) -> usize {
    (at..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len())
}

/// A text to search for. If it has no capital letter, the search ignores ASCII case.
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

    /// Returns the byte offset of the first match in the formatted `text`. `buffer` is scratch space,
    /// which the caller passes in to avoid an allocation for each event.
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
                // Keep the end of the buffer, since a match may start there and continue in the next
                // piece.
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
        // Test with `contains` first, since it is several times faster than `find` when there is no
        // match.
        text.contains(&self.text).then(|| text.find(&self.text))?
    }

    fn fold(&self, text: &mut str) {
        if self.ignores_case {
            text.make_ascii_lowercase();
        }
    }
}
