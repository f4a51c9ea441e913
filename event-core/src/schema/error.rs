use super::changes::Changes;
use super::model::FORMAT;
use crate::encoding::error::CodecError;
use crate::printable::Printable;

/// Why a schema could not be made, read or accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SchemaError {
    /// Two events of the registry have one name.
    #[error(
        "the fields `{}` and `{}` both hold an event named `{name}`; give one `#[event(name = \"..\")]`, \
         or its group's entry `#[event(prefix = \"..\")]`",
        fields[0], fields[1]
    )]
    #[non_exhaustive]
    DuplicateName {
        /// The name.
        name: &'static str,
        /// The registry's two fields.
        fields: [&'static str; 2],
    },
    /// A type could not be discovered, or postcard cannot carry it. The error has its path.
    #[error(transparent)]
    Type(#[from] CodecError),
    /// The text is not a valid schema file.
    #[error("not a valid schema file: {}", Printable(reason))]
    #[non_exhaustive]
    InvalidFile {
        /// What is wrong, and where.
        reason: String,
    },
    /// The file was written by a later release.
    #[error(
        "the schema file has format {found}, but this build reads only formats up to {FORMAT}; update event-core"
    )]
    #[non_exhaustive]
    NewerFormat {
        /// The file's format version.
        found: u64,
    },
    /// This build cannot read the packets of that schema. It holds the changes that are in the way.
    #[error(
        "this build cannot read the packets of that one, which the report takes for the older\n\n{0}"
    )]
    Incompatible(Changes),
    /// Packets of two schemas would have one tag, which happens by chance once in four billion.
    #[error(
        "the fingerprint {:016x} ends like {:016x}, which this codec reads already, so their packets \
         cannot be told apart; use a codec for each",
        fingerprints[0], fingerprints[1]
    )]
    #[non_exhaustive]
    SameTag {
        /// That of the refused schema, and that of the other.
        fingerprints: [u64; 2],
    },
}
