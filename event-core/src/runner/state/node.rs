//! Looks into a stored state without its type, and without building a tree.

use core::iter;

use rmp::{Marker, decode};

use crate::encoding::error::{CodecError, CodecErrorKind, Result};
use crate::record::value::cursor::Scalar;

/// How deep lists, maps, structs and variants may nest. Each level takes stack.
pub const MAX_DEPTH: usize = 256;

/// The bytes of one value, which are well formed and within the limit on depth.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node<'a>(&'a [u8]);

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
}

impl<'a> Node<'a> {
    /// Takes the first value off `bytes`, which are not trusted.
    pub fn take(bytes: &mut &'a [u8]) -> Result<Self> {
        let start = *bytes;
        skip(bytes, MAX_DEPTH)?;
        Ok(Self(&start[..start.len() - bytes.len()]))
    }

    /// For bytes that `take` has passed.
    pub fn checked_before(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub fn bytes(self) -> &'a [u8] {
        self.0
    }

    pub fn kind(self) -> Kind<'a> {
        head(&mut { self.0 }).map_or(Kind::Nil, |(kind, _)| kind)
    }

    /// The elements of a list, or keys and values in turn.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        let mut rest = self.0;
        head(&mut rest);
        iter::from_fn(move || (!rest.is_empty()).then(|| Self::take(&mut rest).ok()).flatten())
    }

    pub fn has_items(self) -> bool {
        head(&mut { self.0 }).is_some_and(|(_, items)| items > 0)
    }

    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> {
        let mut items = self.items();
        iter::from_fn(move || items.next().zip(items.next()))
    }

    /// The variants at any depth that have one of these names, but for those inside another.
    pub fn variants_named(self, names: &[&str]) -> impl Iterator<Item = Self> {
        let mut rest = self.0;
        iter::from_fn(move || {
            loop {
                let start = rest;
                let is_variant = head(&mut rest)?.0 == Kind::Variant;
                if is_variant && Self(rest).as_str().is_some_and(|name| names.contains(&name)) {
                    rest = start;
                    return Self::take(&mut rest).ok();
                }
            }
        })
    }

    /// The bytes before and after a part of this value.
    pub fn around(self, part: Self) -> (&'a [u8], &'a [u8]) {
        let (before, rest) = self.0.split_at(part.0.as_ptr().addr() - self.0.as_ptr().addr());
        (before, &rest[part.0.len()..])
    }

    pub fn as_str(self) -> Option<&'a str> {
        match self.kind() {
            Kind::Scalar(Scalar::String(text)) => Some(text),
            _ => None,
        }
    }
}

pub fn too_deep() -> CodecError {
    let message = format!("the state nests deeper than the limit of {MAX_DEPTH} levels");
    CodecError::new(CodecErrorKind::OverLimit, message)
}

fn skip(bytes: &mut &[u8], levels: usize) -> Result {
    let (_, items) = head(bytes).ok_or_else(|| CodecError::invalid("the state is malformed"))?;
    (0..items).try_for_each(|_| skip(bytes, levels.checked_sub(1).ok_or_else(too_deep)?))
}

/// Reads a value up to its items, and counts those.
fn head<'a>(bytes: &mut &'a [u8]) -> Option<(Kind<'a>, u64)> {
    let marker = Marker::from_u8(*bytes.first()?);
    let scalar = match marker {
        Marker::Null => return decode::read_nil(bytes).ok().map(|()| (Kind::Nil, 0)),
        Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
            return Some((Kind::List, decode::read_array_len(bytes).ok()?.into()));
        }
        Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
            let len = decode::read_map_len(bytes).ok()?;
            let kind = match (marker, len) {
                (Marker::Map32, _) => Kind::Map,
                (Marker::Map16, 1) => Kind::Variant,
                _ => Kind::Struct,
            };
            return Some((kind, 2 * u64::from(len)));
        }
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
        _ => Scalar::Signed(decode::read_int(bytes).ok()?),
    };
    Some((Kind::Scalar(scalar), 0))
}
