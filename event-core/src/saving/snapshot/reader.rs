//! The serialized form of an `EventReader` in a snapshot.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::delivery::reader::{EventReader, ReaderPosition};
use crate::unhashed::Unhashed;

/// The name of the newest variant of `ReaderForm`, which is the one that is written. A runner searches a
/// game's serialized state for this name, to find the `EventReader`s in it.
#[cfg(feature = "runner")]
pub const CURRENT_FORM: &str = "V2";

#[derive(Serialize, Deserialize)]
#[serde(rename = "EventReader", deny_unknown_fields)]
enum ReaderForm {
    V1 { next: Option<u64>, missed: u64 },
    V2 { resets: Unhashed<u32>, next: u64, missed: u64 },
}

impl<E> Serialize for EventReader<E> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let ReaderPosition { resets, next, missed, .. } = self.progress;
        ReaderForm::V2 { resets: Unhashed(resets), next, missed }.serialize(output)
    }
}

impl<'de, E> Deserialize<'de> for EventReader<E> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self::at(match ReaderForm::deserialize(input)? {
            ReaderForm::V1 { next: None, missed: 1.. } => {
                return Err(Error::custom(
                    "impossible reader: it missed events before it was bound",
                ));
            }
            ReaderForm::V1 { next, missed } => ReaderPosition::new(0, next.unwrap_or(0), missed),
            ReaderForm::V2 { resets: Unhashed(resets), next, missed } => {
                ReaderPosition::new(resets, next, missed)
            }
        }))
    }
}
