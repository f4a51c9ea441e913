//! Serializes the bytes of encoded events in whichever serde format the user has chosen.

use core::fmt::{self, Formatter};

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The bytes of encoded events. A human-readable format gets them as one hexadecimal string, since a
/// pretty-printed list of bytes would take a line for each byte.
pub struct Payload(pub Vec<u8>);

impl Serialize for Payload {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        if output.is_human_readable() {
            output.serialize_str(&hex::encode(&self.0))
        } else {
            output.serialize_bytes(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Payload {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        if input.is_human_readable() {
            input.deserialize_string(PayloadVisitor)
        } else {
            input.deserialize_byte_buf(PayloadVisitor)
        }
    }
}

struct PayloadVisitor;

impl Visitor<'_> for PayloadVisitor {
    type Value = Payload;

    fn expecting(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str("encoded events")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Payload, E> {
        Ok(Payload(bytes.to_vec()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Payload, E> {
        let not_hex = |_| E::custom("a payload is not pairs of hexadecimal digits");
        hex::decode(text).map(Payload).map_err(not_hex)
    }
}
