//! Writes events and states as JSON that is safe to print on a terminal.

use std::borrow::Cow;
use std::io::{self, Write};

use event_core::inspect::{Value, printable};
use serde::Serialize;
use serde_json::ser::Formatter;

/// Writes the events of one type in one frame as JSON Lines. The lines all begin with the same text,
/// such as `{"frame":7,"event":"Damage","value":`, so that prefix is built only once.
pub struct JsonLinesWriter {
    start: Vec<u8>,
}

impl JsonLinesWriter {
    pub fn new(frame: u64, event: &str) -> io::Result<Self> {
        let mut start = Vec::with_capacity(64);
        start.extend(b"{\"frame\":");
        write(&mut start, &frame)?;
        start.extend(b",\"event\":");
        write(&mut start, &event)?;
        start.extend(b",\"value\":");
        Ok(Self { start })
    }

    pub fn write(&self, out: &mut impl Write, value: &Value<'_>) -> io::Result<()> {
        out.write_all(&self.start)?;
        write(out, value)?;
        out.write_all(b"}\n")
    }
}

pub fn write(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Escaping))?)
}

/// Replaces each character that a terminal would act on, such as a C1 control character, with its
/// `\uXXXX` escape. JSON allows those characters in a string, so `serde_json` does not escape them.
#[inline]
pub fn escape_hazards(json: &str) -> Cow<'_, str> {
    if json.bytes().all(|byte| byte <= b'~') || printable(json).to_string() == json {
        return json.into();
    }
    let is_hazard = |c: char| c > '~' && !printable(c).to_string().starts_with(c);
    let escape = |c| if is_hazard(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    json.chars().map(escape).collect::<String>().into()
}

/// A JSON formatter that passes the contents of strings through [`escape_hazards`].
struct Escaping;

impl Formatter for Escaping {
    #[inline]
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        out.write_all(escape_hazards(text).as_bytes())
    }
}
