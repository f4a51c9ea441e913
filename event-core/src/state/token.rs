//! The start of a stored value, which says what follows. `docs/formats.md` specifies the bytes.
//!
//! The format has fewer kinds of value than serde, but several ways to write a length. So the way in
//! which a length is written tells a struct from a map or a variant, and a field's name from other text.

use rmp::{Marker, decode};

use crate::dynamic::cursor::Scalar;
use crate::encoding::error::{CodecError, CodecErrorKind, Result};

/// How deep lists, maps, structs and variants may nest. Each level takes stack.
pub const MAX_DEPTH: usize = 256;

/// Stands before the four bytes of an `f32`.
pub const F32: u8 = Marker::F32.to_u8();
/// A map of one entry with a 16-bit length. A variant's name and its payload follow.
pub const VARIANT: [u8; 3] = [0xde, 0, 1];
/// Stands before a value that would be taken for `None` without it. It is a variant named `nil`.
pub const SOME: [u8; 4] = [0xde, 0, 1, 0xc0];
/// Stands before a map whose order is a part of its value. It is a variant named `true`.
pub const IN_ORDER: [u8; 4] = [0xde, 0, 1, 0xc3];
/// These extensions stand before the 16 bytes of an integer that does not fit in 64 bits.
pub const I128: [u8; 2] = [0xd8, 1];
pub const U128: [u8; 2] = [0xd8, 2];
/// A short string with a 32-bit length, which in a map is the name of a field, as `flatten` writes them.
pub const FIELD_NAME: [u8; 3] = [0xdb, 0, 0];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind<'a> {
    Nil,
    Scalar(Scalar<'a>),
    Bytes(&'a [u8]),
    List,
    Struct,
    Map,
    /// One entry: the name and the payload.
    Variant,
    /// One item, which is nil or another of these. Any other `Some` is stored as its content alone.
    Some,
}

/// Reads a value up to its items, and counts those. A key and its value are two items.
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

/// Takes a string of up to 31 bytes, as nearly every name is, more quickly than [`take_token`] does.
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

/// Passes over one value, whose items may nest `levels` deep.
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
