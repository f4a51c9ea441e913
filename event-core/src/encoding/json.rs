//! Values that a person typed.

use serde::de::DeserializeOwned;

use super::CodecError;

/// Why a text is not an event in one of its forms, and how far into the text that showed.
pub struct Refusal {
    error: CodecError,
    line_and_column: (usize, usize),
}

impl Refusal {
    /// The whole text was read.
    pub fn at_end(error: CodecError) -> Self {
        Self { error, line_and_column: (usize::MAX, 0) }
    }

    /// The form that got further is the one that was meant.
    pub fn or_further(self, other: Self) -> CodecError {
        if other.line_and_column > self.line_and_column { other.error } else { self.error }
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self { line_and_column: (error.line(), error.column()), error: CodecError::invalid(error) }
    }
}

/// Refuses a field that `T` lacks, which serde would skip: it is likely a misspelt optional one.
pub fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, Refusal> {
    let (mut reader, mut unknown) = (serde_json::Deserializer::from_str(json), None);
    let note = |path: serde_ignored::Path<'_>| _ = unknown.get_or_insert_with(|| path.to_string());
    let value = serde_ignored::deserialize(&mut reader, note)?;
    reader.end()?;
    match unknown {
        Some(path) => {
            Err(Refusal::at_end(CodecError::invalid(format_args!("it has no field `{path}`"))))
        }
        None => Ok(value),
    }
}
