//! Equal states must have equal checksums, though their snapshots may differ.

use core::any::type_name;

use serde::{Deserialize, Serialize, Serializer};

/// The output of a checksum's serializer.
#[cfg(feature = "schema")]
pub struct ForChecksum<H>(pub H);

/// serde has no way to ask, so this goes by the name of the type. A marker in the data, such as a
/// newtype, would not survive every format: RON cannot read one back inside a tagged enum.
pub fn is_checksum<S: Serializer>() -> bool {
    cfg!(feature = "schema") && type_name::<S>().contains("::unhashed::ForChecksum<")
}

/// A part of a snapshot that `==` ignores, and that a checksum therefore passes over.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Unhashed<T>(pub T);

impl<T: Serialize> Serialize for Unhashed<T> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        if is_checksum::<S>() { output.serialize_unit() } else { self.0.serialize(output) }
    }
}
