use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The name by which a checksum knows [`Unhashed`].
pub const UNHASHED: &str = "EventCoreUnhashed";

/// A part of a snapshot that `==` ignores, and that a checksum therefore passes over.
pub struct Unhashed<T>(pub T);

impl<T: Serialize> Serialize for Unhashed<T> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_newtype_struct(UNHASHED, &self.0)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Unhashed<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct EventCoreUnhashed<T>(T);

        Deserialize::deserialize(input).map(|EventCoreUnhashed(value)| Self(value))
    }
}
