//! Escapes untrusted text before it is printed.

use core::fmt::{self, Display, Formatter, Write};

/// Displays untrusted text, such as a name from a file, with its control characters escaped. The text
/// then cannot send commands to a terminal, fake a line of output, or reorder the characters that are
/// shown.
pub struct Printable<T>(pub T);

impl<T: Display> Display for Printable<T> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(Escaper(formatter), "{}", self.0)
    }
}

struct Escaper<'a, 'b>(&'a mut Formatter<'b>);

impl Write for Escaper<'_, '_> {
    fn write_str(&mut self, mut text: &str) -> fmt::Result {
        while let Some((at, hazard)) = text.char_indices().find(|&(_, c)| is_hazard(c)) {
            write!(self.0, "{}{}", &text[..at], hazard.escape_default())?;
            text = &text[at + hazard.len_utf8()..];
        }
        self.0.write_str(text)
    }
}

/// Returns whether `c` is unsafe to print as it is: a control character, a line or paragraph separator,
/// or a character that overrides the direction of text.
pub fn is_hazard(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
