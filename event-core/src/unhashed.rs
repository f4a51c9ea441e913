//! Leaves parts of a snapshot out of checksums. Two states that are equal must have the same checksum,
//! even if their snapshots differ in bookkeeping that `==` ignores.

use core::any::type_name;

use serde::{Deserialize, Serialize, Serializer};

/// Wraps a part of a serializer, such as its hasher, to show that the serializer computes a checksum.
/// [`is_checksum`] looks for the name of this type in the name of the serializer's type.
#[cfg(feature = "schema")]
pub struct ForChecksum<H>(pub H);

/// Returns whether the serializer `S` computes a checksum.
///
/// serde has no way to ask a serializer that, so this function searches the name of the type. The
/// alternative, a marker in the data such as a newtype, would not work in every format: RON cannot read a
/// newtype back inside a tagged enum.
pub fn is_checksum<S: Serializer>() -> bool {
    cfg!(feature = "schema") && type_name::<S>().contains("::unhashed::ForChecksum<")
}

/// Wraps a serialized field that its owner's `==` ignores, and that a checksum must therefore skip. Any other
/// serializer writes it as a plain `T`.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Unhashed<T>(pub T);

impl<T: Serialize> Serialize for Unhashed<T> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        if is_checksum::<S>() { output.serialize_unit() } else { self.0.serialize(output) }
    }
}
