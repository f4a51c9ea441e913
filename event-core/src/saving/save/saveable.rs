//! The steps that every kind of save shares.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::form::{Contents, SavedEvents};
use crate::encoding::error::{CodecError, Step};
use crate::encoding::limits::Limits;
use crate::schema::Schema;
use crate::unhashed::is_checksum;

/// The limits of `event_core::save`, which serde gives no way to change.
pub const LIMITS: Limits = Limits::FOR_RECORDINGS;

/// What a save can hold: a [`SerdeRegistry`](crate::SerdeRegistry), and the `Timers` or
/// `Intervals` of an event with serde's traits. Never implement it by hand.
#[diagnostic::on_unimplemented(
    message = "`event_core::save` cannot save `{Self}`",
    label = "expected a registry, or the `Timers` or `Intervals` of an event",
    note = "each event needs `#[derive(Event, Serialize, Deserialize)]`, unless it is a transient one in a registry",
    note = "for readers, remove `#[serde(with = ..)]`"
)]
pub trait Saveable: Sized {
    /// The contents, which are known to load, and the part of the schema that they need.
    #[doc(hidden)]
    fn __save(&self) -> Result<(Contents, Schema), CodecError>;
    #[doc(hidden)]
    fn __load(contents: &Contents, written: &Schema) -> Result<Self, CodecError>;
    /// What a checksum takes in place of the save, whose bytes can differ between equal states.
    #[doc(hidden)]
    fn __hashed(&self) -> Result<impl Serialize, CodecError>;
}

/// Writes a save. `#[serde(with = "event_core::save")]` calls it.
///
/// It decodes the events once before it writes anything, so this build can open all that it writes.
///
/// # Errors
///
/// If the events have no [`Schema`], one of them could not be read back, they are over the default
/// [`Limits`], or `output` fails.
pub fn serialize<T: Saveable, S: Serializer>(value: &T, output: S) -> Result<S::Ok, S::Error> {
    if is_checksum::<S>() {
        return value.__hashed().map_err(ser::Error::custom)?.serialize(output);
    }
    let sealed = (value.__save())
        .and_then(|(contents, schema)| seal(contents, checked_json(&schema)?, LIMITS));
    sealed.map_err(|error| ser::Error::custom(error.about_a_save()))?.serialize(output)
}

/// Reads a save. `#[serde(with = "event_core::save")]` calls it.
///
/// # Errors
///
/// With the event and the fix, if the save holds events that this build lacks, whose shape changed
/// with no migration, or that their ring has no room for. Also if it is damaged, holds something
/// else, or is over the default [`Limits`]. postcard drops the message.
pub fn deserialize<'de, T: Saveable, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    (open(SavedEvents::deserialize(input)?, LIMITS))
        .and_then(|(contents, written)| T::__load(&contents, &written))
        .map_err(|error| de::Error::custom(error.about_a_save()))
}

/// The schema as JSON, unless it is too large or too deep for a reader to open.
pub(crate) fn checked_json(schema: &Schema) -> Result<String, CodecError> {
    let json = schema.to_compact_json();
    read_schema(&json).map(|_| json)
}

/// `schema` is JSON that is known to open, such as the result of [`checked_json`].
pub(crate) fn seal(
    contents: Contents,
    schema: String,
    limits: Limits,
) -> Result<SavedEvents, CodecError> {
    limits.check_bytes(contents.payload_len())?;
    SavedEvents::seal(schema, contents)
}

/// The contents of a save, and the schema that they were written with.
pub(crate) fn open(save: SavedEvents, limits: Limits) -> Result<(Contents, Schema), CodecError> {
    let (schema, contents) = save.open()?;
    limits.check_bytes(contents.payload_len())?;
    Ok((contents, read_schema(&schema)?))
}

fn read_schema(schema: &str) -> Result<Schema, CodecError> {
    Schema::from_json(schema)
        .map_err(|error| CodecError::invalid(format_args!("the save's schema: {error}")))
}

/// Refuses the changes that would keep a recording of the events in `written` from opening.
pub fn check_changes(written: &Schema, current: &Schema) -> Result<(), CodecError> {
    match current.changes_from(written).iter().find(|change| change.breaks_recordings()) {
        None => Ok(()),
        Some(change) => {
            let (kind, advice) = (&change.kind, change.advice());
            let message = format!("since the save was written: {kind}; {advice}");
            Err(CodecError::invalid(message).within(Step::Event(change.path())))
        }
    }
}
