//! Describes two values that differ, as text of a bounded length.

use core::fmt::{self, Display, Write};

use crate::encoding::error::Step;

/// How many bytes of a value's text are shown before it is cut off.
const MAX_SHOWN: usize = 400;
/// When two long strings differ only after the part that would be shown, how many characters are shown
/// before the first one that differs.
const LEAD_IN: usize = 20;

/// Where two compared values differ: the path to the differing part, and that part's text in each of the two.
pub struct Difference {
    pub path: String,
    pub sides: [String; 2],
}

impl Difference {
    pub fn new(sides: [String; 2]) -> Self {
        Self { path: String::new(), sides }
    }

    /// Builds a difference from the text and the kind (such as `u32`) of each of the two values. A value that
    /// is `None` is shown as "nothing". If the two texts are equal, the kinds are appended, as in `1 (u32)`
    /// and `1 (i32)`.
    pub fn of(sides: [Option<(String, impl Display)>; 2]) -> Self {
        let texts = sides.each_ref().map(|side| side.as_ref().map_or("nothing", |(text, _)| text));
        Self::new([0, 1].map(|side| match &sides[side] {
            Some((text, kind)) if texts[0] == texts[1] => format!("{text} ({kind})"),
            _ => texts[side].to_owned(),
        }))
    }

    pub fn within(mut self, step: Step<'_>) -> Self {
        self.path.insert_str(0, &step.to_string());
        self
    }
}

/// Returns the text of `value`. If it is longer than `MAX_SHOWN` bytes, it is cut off there and ends in
/// `..`.
pub fn shortened(value: impl Display) -> String {
    struct Capped(String);

    impl Write for Capped {
        fn write_char(&mut self, c: char) -> fmt::Result {
            if self.0.len() < MAX_SHOWN { self.0.write_char(c) } else { Err(fmt::Error) }
        }

        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.chars().try_for_each(|c| self.write_char(c))
        }
    }

    let mut text = Capped(String::new());
    if write!(text, "{value}").is_err() { text.0 + ".." } else { text.0 }
}

pub fn between_lengths(lens: [usize; 2]) -> Option<Difference> {
    (lens[0] != lens[1]).then(|| Difference::new(lens.map(|len| format!("{len} elements"))))
}

/// Describes two strings that differ. If their shortened texts would look the same, both are shown from
/// just before the first character that differs.
pub fn between_strings(strings: [&str; 2]) -> Difference {
    let sides = strings.map(|text| shortened(format_args!("{text:?}")));
    if sides[0] != sides[1] {
        return Difference::new(sides);
    }
    let alike = strings[0].char_indices().zip(strings[1].chars()).take_while(|((_, a), b)| a == b);
    let skipped = alike.count().saturating_sub(LEAD_IN);
    let start = strings[0].char_indices().nth(skipped).map_or(0, |(start, _)| start);
    Difference::new(strings.map(|text| shortened(format_args!("..{:?}", &text[start..]))))
}
