//! Events as JSON Lines.

use std::borrow::Cow;
use std::io::{self, Write};

use event_core::inspect::{Value, is_hazard};
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

#[derive(Serialize)]
struct Line<'a> {
    frame: u64,
    event: &'a str,
    value: Json<'a>,
}

pub fn write_line(
    out: &mut impl Write,
    frame: u64,
    event: &str,
    value: &Value<'_>,
) -> io::Result<()> {
    let line = Line { frame, event, value: Json(value) };
    line.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Escaping))?;
    writeln!(out)
}

/// JSON lets these characters stand in a string, but a terminal acts on them.
pub fn escape_hazards(json: &str) -> Cow<'_, str> {
    let needs_escape = |c: char| c > ' ' && is_hazard(c);
    if !json.contains(needs_escape) {
        return json.into();
    }
    let escape = |c| if needs_escape(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    json.chars().map(escape).collect::<String>().into()
}

struct Escaping;

impl Formatter for Escaping {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        out.write_all(escape_hazards(text).as_bytes())
    }
}

/// Follows `serde_json`'s habits, and writes what JSON lacks in a way that loses nothing.
struct Json<'a>(&'a Value<'a>);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Unit | Value::Option(None) => out.serialize_none(),
            Value::Bool(value) => value.serialize(out),
            Value::Unsigned(value) => value.serialize(out),
            Value::Signed(value) => value.serialize(out),
            Value::F32(value) if value.is_finite() => value.serialize(out),
            Value::F64(value) if value.is_finite() => value.serialize(out),
            Value::F32(_) | Value::F64(_) => out.collect_str(self.0),
            Value::Char(value) => value.serialize(out),
            Value::String(value) => value.serialize(out),
            Value::Bytes(value) => value.serialize(out),
            Value::Option(Some(value)) => Json(value).serialize(out),
            Value::Seq(items) | Value::Tuple(items) => out.collect_seq(items.iter().map(Json)),
            Value::Map(entries) => out.collect_seq(entries.iter().map(|(k, v)| (Json(k), Json(v)))),
            Value::Struct(fields) => {
                out.collect_map(fields.iter().map(|(name, v)| (name, Json(v))))
            }
            Value::Variant { name, payload, .. } => match **payload {
                Value::Unit => name.serialize(out),
                _ => out.collect_map([(name, Json(payload))]),
            },
        }
    }
}
