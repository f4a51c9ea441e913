use super::changes::Changes;
use super::model::FORMAT;
use crate::encoding::error::CodecError;
use crate::printable::Printable;

/// Why a schema could not be made, read or accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SchemaError {
    /// Two events of the registry have the same name.
    #[error(
        "the fields `{}` and `{}` both hold an event named `{name}`; give one `#[event(name = \"..\")]`, \
         or its group's entry `#[event(prefix = \"..\")]`",
        fields[0], fields[1]
    )]
    #[non_exhaustive]
    DuplicateName {
        /// The name that both events have.
        name: &'static str,
        /// The two fields of the registry that hold those events.
        fields: [&'static str; 2],
    },
    /// The shape of a type could not be discovered, or postcard cannot represent the type. The inner
    /// error has the path to it.
    #[error(transparent)]
    Type(#[from] CodecError),
    /// The text is not a valid schema file.
    #[error("not a valid schema file: {}", Printable(reason))]
    #[non_exhaustive]
    InvalidFile {
        /// What is wrong with the file, and where.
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
    /// This build cannot read the packets of the other schema. The variant holds the changes that prevent it.
    #[error(
        "this build cannot read the packets of that one, which the report takes for the older\n\n{0}"
    )]
    Incompatible(Changes),
    /// The packets of two schemas would start with the same tag, which is the low 32 bits of the fingerprint.
    /// For two different schemas, the chance of this is one in four billion.
    #[error(
        "the fingerprint {:016x} ends like {:016x}, which this codec reads already, so their packets \
         cannot be told apart; use a codec for each",
        fingerprints[0], fingerprints[1]
    )]
    #[non_exhaustive]
    SameTag {
        /// The fingerprint of the refused schema, and then that of the schema which the codec already
        /// reads.
        fingerprints: [u64; 2],
    },
}
