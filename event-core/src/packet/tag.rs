//! The tag at the start of each packet. It identifies the schema that wrote the packet, so that the packet
//! is never decoded with another schema.

use core::fmt::{self, Display, Formatter};

use crate::encoding::error::{CodecError, CodecErrorKind};

/// The first bytes of a packet: a zero byte, and the low 32 bits of its schema's fingerprint.
///
/// The zero keeps a frame without a tag from being mistaken for a packet. Such a frame starts with its
/// count of blocks, so if its first byte is zero, no more bytes follow.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tag(pub [u8; 5]);

impl Tag {
    pub fn of(fingerprint: u64) -> Self {
        let [a, b, c, d, ..] = fingerprint.to_le_bytes();
        Self([0, a, b, c, d])
    }

    /// Splits a packet into its tag and the encoded frame that follows the tag.
    #[inline]
    pub fn split(packet: &[u8]) -> Result<(Self, &[u8]), CodecError> {
        match packet.split_first_chunk::<5>() {
            Some((&tag @ [0, ..], frame)) => Ok((Self(tag), frame)),
            _ => Err(CodecError::new(
                CodecErrorKind::OtherSchema,
                "the packet has no schema tag, so it is cut short, from an older event-core, or no \
                 packet at all",
            )),
        }
    }

    /// Returns the error for a packet with this tag, which is neither this build's tag, `own`, nor an
    /// accepted one.
    #[cold]
    pub fn is_not(self, own: Self) -> CodecError {
        let message = format!(
            "the packet is from a build with another schema: its fingerprint ends in {self}, and \
             this build's in {own}; give both ends the same events, or give that schema to \
             `Codec::accept`"
        );
        CodecError::new(CodecErrorKind::OtherSchema, message)
    }
}

impl Display for Tag {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let [_, number @ ..] = self.0;
        write!(formatter, "{:08x}", u32::from_le_bytes(number))
    }
}
