use core::fmt::Display;

use crate::printable::Printable;

/// Displays text with its control characters escaped, so that the text cannot send commands to a
/// terminal, forge a line of output or reorder what is shown.
///
/// Use it to print the names, metadata and reasons from a recording, which are returned exactly as the
/// file has them.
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
