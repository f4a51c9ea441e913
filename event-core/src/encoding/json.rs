//! Values that a person typed.

use serde::de::DeserializeOwned;

use super::CodecError;

/// Refuses a field that `T` lacks, which serde would skip: it is likely a misspelt optional one.
pub fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, CodecError> {
    let (mut reader, mut unknown) = (serde_json::Deserializer::from_str(json), None);
    let note = |path: serde_ignored::Path<'_>| _ = unknown.get_or_insert_with(|| path.to_string());
    let value = serde_ignored::deserialize(&mut reader, note).map_err(CodecError::invalid)?;
    reader.end().map_err(CodecError::invalid)?;
    match unknown {
        Some(path) => Err(CodecError::invalid(format_args!("it has no field `{path}`"))),
        None => Ok(value),
    }
}
