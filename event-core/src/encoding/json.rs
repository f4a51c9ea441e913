//! Parses JSON that a person typed, more strictly than serde does.
//!
//! The text of an event can have two forms: the one that `eventlog` prints, and the one that the type's
//! own `Deserialize` reads. The caller tries both, and uses `Refusal` to choose which error to report.

use serde::de::DeserializeOwned;

use super::CodecError;

/// An error from parsing an event's JSON in one of its accepted forms, with how far into the text the
/// parser got.
pub struct Refusal {
    error: CodecError,
    line_and_column: (usize, usize),
}

impl Refusal {
    /// Wraps an error that was found after the whole text had been parsed.
    pub fn at_end(error: CodecError) -> Self {
        Self { error, line_and_column: (usize::MAX, 0) }
    }

    /// Given the errors of two attempts to parse one JSON text in different forms, returns the error that is
    /// further into the text. That attempt probably used the form that the author meant. A tie goes to
    /// `self`.
    pub fn or_further(self, other: Self) -> CodecError {
        if other.line_and_column > self.line_and_column { other.error } else { self.error }
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self { line_and_column: (error.line(), error.column()), error: CodecError::invalid(error) }
    }
}

/// Parses `json` as a `T`. A field that `T` lacks is an error, although serde would skip it, because it
/// is probably a misspelt optional field.
pub fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, Refusal> {
    let (mut reader, mut unknown) = (serde_json::Deserializer::from_str(json), None);
    // With `dyn`, the code that parses a field is shared by all events that have a field of its type.
    let note: &mut dyn FnMut(serde_ignored::Path<'_>) = &mut |path| keep_first(&mut unknown, &path);
    let value = serde_ignored::deserialize(&mut reader, note)?;
    reader.end()?;
    match unknown {
        Some(path) => {
            Err(Refusal::at_end(CodecError::invalid(format_args!("it has no field `{path}`"))))
        }
        None => Ok(value),
    }
}

fn keep_first(first: &mut Option<String>, path: &serde_ignored::Path<'_>) {
    first.get_or_insert_with(|| path.to_string());
}
