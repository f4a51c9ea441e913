//! What a packet starts with, so that it is never read by another schema than its own.

use crate::encoding::error::{CodecError, CodecErrorKind};

use crate::schema::Schema;

/// A zero, and the low half of the schema's fingerprint. In a bare frame, nothing follows a zero.
pub struct Tag(pub [u8; 5]);

impl Tag {
    pub fn of(schema: &Schema) -> Self {
        let [a, b, c, d, ..] = schema.fingerprint().to_le_bytes();
        Self([0, a, b, c, d])
    }

    /// The frame of a packet that has this tag.
    pub fn strip<'a>(&self, packet: &'a [u8]) -> Result<&'a [u8], CodecError> {
        let message = match packet.split_first_chunk::<5>() {
            Some((&tag, frame)) if tag == self.0 => return Ok(frame),
            Some((&tag @ [0, ..], _)) => format!(
                "the packet is from a build with another schema: its fingerprint ends in {:08x}, and \
                 this build's in {:08x}; give both ends the same events",
                Self(tag).number(),
                self.number()
            ),
            _ => {
                "the packet has no schema tag, so it is cut short, from an older event-core, or no \
                  packet at all"
                    .to_owned()
            }
        };
        Err(CodecError::new(CodecErrorKind::OtherSchema, message))
    }

    fn number(&self) -> u32 {
        let [_, number @ ..] = self.0;
        u32::from_le_bytes(number)
    }
}
