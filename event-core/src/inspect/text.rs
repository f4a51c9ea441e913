use core::fmt::Display;

use crate::printable::Printable;

/// Displays text with its control characters escaped, so that it cannot drive a terminal, forge a
/// line or reorder what is shown. Names, metadata and reasons are as the file has them, and need it.
///
/// # Show a file's metadata
///
/// ```
/// let level = "cave\x1b[2J";
/// assert_eq!(event_core::inspect::printable(level).to_string(), r"cave\u{1b}[2J");
/// ```
pub fn printable(text: impl Display) -> impl Display {
    Printable(text)
}
