//! Reads *tokens*. A token is the start of a stored value: all of a scalar, or the kind and the length of a
//! collection, whose *items* follow it. `docs/formats.md` specifies the bytes.
//!
//! The format has fewer kinds of value than serde: a struct, a map and a variant with a payload are all
//! maps. But it has several ways to write a length, and the encoder uses that choice to mark which one is
//! meant:
//!
//! ```text
//! a struct             a map with its length in the shortest form
//! a variant            a map of one entry, with a 16-bit length
//! a map                a map with a 32-bit length
//! a flattened field    a key in such a map, which is a string with a 32-bit length
//! ```

use rmp::{Marker, decode};

use crate::dynamic::cursor::Scalar;
use crate::encoding::error::{CodecError, CodecErrorKind, Result};

/// How deep lists, maps, structs and variants may nest. The limit prevents a stack overflow, since each level
/// is a recursive call.
pub const MAX_DEPTH: usize = 256;

/// The byte that comes before the four bytes of an `f32`.
pub const F32: u8 = Marker::F32.to_u8();
/// The bytes that start an enum variant with a payload, which is stored as a map of one entry with a 16-bit
/// length. The variant's name and the payload follow.
pub const VARIANT: [u8; 3] = [0xde, 0, 1];
/// The bytes that mark a `Some` whose content would otherwise be read as `None`, as in `Some(None)` or
/// `Some(())`. They are written like a variant whose name is nil.
pub const SOME: [u8; 4] = [0xde, 0, 1, 0xc0];
/// The bytes that come before a map whose order is a part of its value, such as an `IndexMap`. They are
/// written like a variant whose name is `true`.
pub const IN_ORDER: [u8; 4] = [0xde, 0, 1, 0xc3];
/// The byte that comes before a list that was sorted, under `Sorting::AndMark`. `MessagePack` has no use for
/// this byte, so it is taken out before the state is read, and is never stored.
pub const SORTED: u8 = Marker::Reserved.to_u8();
/// The `MessagePack` extension header that comes before the 16 bytes of an integer that fits in an `i128`, but
/// not in 64 bits.
pub const I128: [u8; 2] = [0xd8, 1];
/// The `MessagePack` extension header that comes before the 16 bytes of an integer above `i128::MAX`.
pub const U128: [u8; 2] = [0xd8, 2];
/// The bytes that mark a map's key as the name of a field, since serde writes a struct with `flatten` as a
/// map. They start a `MessagePack` string with a 32-bit length whose upper half is zero. Any other string that
/// short is written with a shorter length.
pub const FIELD_NAME: [u8; 3] = [0xdb, 0, 0];

/// The kind of a stored value, with its content if that is a scalar or a byte string.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind<'a> {
    Nil,
    Scalar(Scalar<'a>),
    Bytes(&'a [u8]),
    List,
    Struct,
    Map,
    /// An enum variant with a payload. Its two items are the name and the payload. A variant with no payload
    /// is stored as a string.
    Variant,
    /// A `Some` whose one item is nil or another `Kind::Some`. Any other `Some` is stored as its content
    /// alone.
    Some,
}

/// Takes the start of one value off `bytes`, and returns the value's kind and the number of items that follow
/// inside it. A key and its value count as two items. Returns `None` if the bytes are malformed.
#[inline]
pub fn take_token<'a>(bytes: &mut &'a [u8]) -> Option<(Kind<'a>, u64)> {
    let marker = Marker::from_u8(*bytes.first()?);
    let scalar = match marker {
        Marker::Null => return decode::read_nil(bytes).ok().map(|()| (Kind::Nil, 0)),
        Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
            return Some((Kind::List, decode::read_array_len(bytes).ok()?.into()));
        }
        Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => return take_map_token(bytes),
        Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => {
            let len = decode::read_bin_len(bytes).ok()?;
            return Some((Kind::Bytes(bytes.split_off(..len as usize)?), 0));
        }
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
            let len = decode::read_str_len(bytes).ok()?;
            Scalar::String(str::from_utf8(bytes.split_off(..len as usize)?).ok()?)
        }
        Marker::True | Marker::False => Scalar::Bool(decode::read_bool(bytes).ok()?),
        Marker::F32 => Scalar::of_f32(decode::read_f32(bytes).ok()?),
        Marker::F64 => Scalar::of_f64(decode::read_f64(bytes).ok()?),
        Marker::FixExt16 => match bytes.split_off(..18)?.split_last_chunk()? {
            (head, &number) if head == I128 => Scalar::Signed(i128::from_be_bytes(number)),
            (head, &number) if head == U128 => Scalar::Unsigned(u128::from_be_bytes(number)),
            _ => return None,
        },
        _ => Scalar::Signed(decode::read_int(bytes).ok()?),
    };
    Some((Kind::Scalar(scalar), 0))
}

/// Takes a string of up to 31 bytes off `bytes`, faster than [`take_token`] would. Nearly every name is that
/// short. If anything else comes next, it returns `None` and takes nothing.
#[inline]
pub fn take_short_string<'a>(bytes: &mut &'a [u8]) -> Option<&'a str> {
    let (&marker, rest) = bytes.split_first()?;
    let Marker::FixStr(len) = Marker::from_u8(marker) else { return None };
    let (text, rest) = rest.split_at_checked(len.into())?;
    str::from_utf8(text).ok().inspect(|_| *bytes = rest)
}

fn take_map_token<'a>(bytes: &mut &'a [u8]) -> Option<(Kind<'a>, u64)> {
    if let Some(rest) = bytes.strip_prefix(&SOME) {
        *bytes = rest;
        return Some((Kind::Some, 1));
    }
    *bytes = bytes.strip_prefix(&IN_ORDER).unwrap_or(bytes);
    let kind = match Marker::from_u8(*bytes.first()?) {
        Marker::Map32 => Kind::Map,
        _ if bytes.starts_with(&VARIANT) => Kind::Variant,
        _ => Kind::Struct,
    };
    Some((kind, 2 * u64::from(decode::read_map_len(bytes).ok()?)))
}

/// Advances `bytes` past one whole value. It fails if the value is malformed, or nests more than `levels`
/// deep.
pub fn skip(bytes: &mut &[u8], levels: usize) -> Result {
    let (_, items) = take_token(bytes).ok_or_else(malformed)?;
    (0..items).try_for_each(|_| skip(bytes, levels.checked_sub(1).ok_or_else(too_deep)?))
}

#[cold]
pub fn malformed() -> CodecError {
    CodecError::invalid("the state is malformed")
}

#[cold]
pub fn too_deep() -> CodecError {
    let message = format!("the state nests deeper than the limit of {MAX_DEPTH} levels");
    CodecError::new(CodecErrorKind::OverLimit, message)
}
