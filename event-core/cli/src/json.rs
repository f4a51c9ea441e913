//! Events and states as JSON Lines.

use std::borrow::Cow;
use std::io::{self, Write};

use event_core::inspect::{Value, printable};
use serde::Serialize;
use serde_json::ser::Formatter;

/// Writes the lines of one type in one frame, which all start alike.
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

/// JSON lets these characters stand in a string, but a terminal acts on them.
#[inline]
pub fn escape_hazards(json: &str) -> Cow<'_, str> {
    if json.bytes().all(|byte| byte <= b'~') || printable(json).to_string() == json {
        return json.into();
    }
    let is_hazard = |c: char| c > '~' && !printable(c).to_string().starts_with(c);
    let escape = |c| if is_hazard(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    json.chars().map(escape).collect::<String>().into()
}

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
