//! The entry points of `event_core::save`, and the steps that are the same for a registry, `Timers` and
//! `Intervals`.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::form::{Contents, SavedEvents};
use crate::encoding::error::{CodecError, Step};
use crate::encoding::limits::Limits;
use crate::schema::Schema;
use crate::unhashed::is_checksum;

/// The limits that `event_core::save` applies. They are fixed, since `#[serde(with = ..)]` has no way to
/// pass other limits.
pub const LIMITS: Limits = Limits::FOR_RECORDINGS;

/// A type that `event_core::save` can store: a [`SerdeRegistry`](crate::SerdeRegistry), or the `Timers` or
/// `Intervals` of an event with serde's traits. This trait is sealed.
// Other crates cannot name `Contents`, so they cannot write the required methods.
#[diagnostic::on_unimplemented(
    message = "`event_core::save` cannot save `{Self}`",
    label = "expected a registry, or the `Timers` or `Intervals` of an event",
    note = "each event needs `#[derive(Event, Serialize, Deserialize)]`, unless it is a transient one in a registry",
    note = "for readers, remove `#[serde(with = ..)]`"
)]
pub trait Saveable: Sized {
    /// Encodes this value, and checks that its events decode again. Returns the contents, and the part of
    /// the schema that is needed to load them.
    #[doc(hidden)]
    fn __save(&self) -> Result<(Contents, Schema), CodecError>;
    /// Builds a value from saved contents. `written` is the schema with which they were written.
    #[doc(hidden)]
    fn __load(contents: &Contents, written: &Schema) -> Result<Self, CodecError>;
    /// Returns the value to hash when a checksum of the game's state includes this registry or these timers.
    /// The bytes that a save would hold cannot be used, since they can differ between equal states.
    #[doc(hidden)]
    fn __hashed(&self) -> Result<impl Serialize, CodecError>;
}

/// Serializes a registry or timers together with the schema of their events.
/// `#[serde(with = "event_core::save")]` calls this function.
///
/// It decodes the events once as a check before it writes anything, so this build can open all that it
/// writes.
///
/// # Errors
///
/// If the events' [`Schema`] cannot be discovered, an event could not be read back, the events are over the
/// default [`Limits`], or `output` fails.
pub fn serialize<T: Saveable, S: Serializer>(value: &T, output: S) -> Result<S::Ok, S::Error> {
    if is_checksum::<S>() {
        return value.__hashed().map_err(ser::Error::custom)?.serialize(output);
    }
    let sealed = (value.__save())
        .and_then(|(contents, schema)| seal(contents, checked_json(&schema)?, LIMITS));
    sealed.map_err(|error| ser::Error::custom(error.about_a_save()))?.serialize(output)
}

/// Deserializes a registry or timers that [`serialize`] wrote, possibly in another build.
/// `#[serde(with = "event_core::save")]` calls this function.
///
/// # Errors
///
/// If the data holds events that this build lacks, events whose shape changed with no migration, or more
/// events than their ring has room for. The message then names the event and the fix. Also if the data is
/// damaged, holds another type than `T`, or is over the default [`Limits`].
///
/// If the format is postcard, you do not see these messages, because its error type cannot hold one.
pub fn deserialize<'de, T: Saveable, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    (open(SavedEvents::deserialize(input)?, LIMITS))
        .and_then(|(contents, written)| T::__load(&contents, &written))
        .map_err(|error| de::Error::custom(error.about_a_save()))
}

/// Returns the schema as JSON, after checking that the JSON can be parsed again. That fails if the schema
/// is too large or too deeply nested.
pub(crate) fn checked_json(schema: &Schema) -> Result<String, CodecError> {
    let json = schema.to_compact_json();
    read_schema(&json).map(|_| json)
}

/// Checks the size of `contents` (the encoded events of a registry or of timers) against `limits`, and
/// bundles them with their schema and a checksum, ready to be serialized. `schema` must be JSON that is known
/// to parse, such as the result of [`checked_json`].
pub(crate) fn seal(
    contents: Contents,
    schema: String,
    limits: Limits,
) -> Result<SavedEvents, CodecError> {
    limits.check_bytes(contents.payload_len())?;
    SavedEvents::seal(schema, contents)
}

/// Checks the checksum and the size of saved events. Returns their contents, and the schema with which they
/// were written.
pub(crate) fn open(saved: SavedEvents, limits: Limits) -> Result<(Contents, Schema), CodecError> {
    let (schema, contents) = saved.open()?;
    limits.check_bytes(contents.payload_len())?;
    Ok((contents, read_schema(&schema)?))
}

fn read_schema(schema: &str) -> Result<Schema, CodecError> {
    Schema::from_json(schema)
        .map_err(|error| CodecError::invalid(format_args!("the save's schema: {error}")))
}

/// Fails if this build, whose schema is `current`, cannot read events that were written with the schema
/// `written`. The rules are the same as for opening a recording.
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
