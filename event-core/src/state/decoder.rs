//! Reads a state. Unlike rmp-serde, it limits the memory of what it builds, refuses a number that would
//! change, and tells which values it passed over.

use core::any::type_name;
use core::hash::BuildHasher;
use core::mem;
use std::collections::HashSet;

use foldhash::fast::FixedState;
use serde::Deserializer;
use serde::de::value::SeqDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, Unexpected, Visitor};

use super::node::{Document, Node};
use super::numbers::{fits_f32, fits_f64, fits_integer, is_wide};
use super::path::step_to_entry;
use super::reading::Reading;
use super::token::{
    F32, Kind, MAX_DEPTH, SOME, malformed, skip, take_short_string, take_token, too_deep,
};
use crate::dynamic::cursor::Scalar;
use crate::encoding::error::{CodecError, Result, Step};
use crate::encoding::unordered::is_set_or_map;
use crate::mismatch::difference::shortened;

/// Reads a value that may take `memory` bytes. What its type does not read is dropped, so a game's own
/// state goes through [`load`](super::losses::load).
pub fn decode<T: DeserializeOwned>(node: Node<'_>, memory: usize) -> Result<T> {
    StateDecoder::new(node, memory).run()
}

/// A list of a byte string, a negative number and a bool, which no type is likely to accept.
const UNREADABLE: &[u8] = b"\x93\xc4\x01\xff\xd0\x85\xc3";

pub struct StateDecoder<'de> {
    rest: &'de [u8],
    /// The offset of the end of `rest`.
    end: usize,
    memory_limit: usize,
    pub memory_spent: usize,
    /// The offsets, in order, of values that are an error if serde buffers them.
    pub hazards: &'de [u32],
    pub reading: Reading,
    /// The offset of the last variant, and a hash that all its aliases share.
    last_variant: Option<(u32, u64)>,
}

impl<'de> StateDecoder<'de> {
    pub fn new(node: Node<'de>, memory_limit: usize) -> Self {
        Self::of_bytes(node.bytes(), node.offset(), memory_limit)
    }

    /// A decoder of bytes that start at `offset` in their document, and that are known not to nest too deep.
    pub fn of_bytes(rest: &'de [u8], offset: u32, memory_limit: usize) -> Self {
        let (end, reading) = (offset as usize + rest.len(), Reading::default());
        Self { rest, end, memory_limit, memory_spent: 0, hazards: &[], reading, last_variant: None }
    }

    pub fn run<T: DeserializeOwned>(&mut self) -> Result<T> {
        T::deserialize(self.next_value(0)).map_err(with_advice)
    }

    #[inline]
    fn next_value(&mut self, paid: usize) -> NodeReader<'_, 'de> {
        NodeReader { decoder: self, paid, options: 0 }
    }

    #[inline]
    fn read<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.next_value(size_of::<S::Value>()))
    }

    fn offset(&self) -> u32 {
        (self.end - self.rest.len()) as u32
    }

    #[inline]
    fn token(&mut self) -> Result<(Kind<'de>, u64)> {
        take_token(&mut self.rest).ok_or_else(malformed)
    }

    fn peek(&self) -> Option<Kind<'de>> {
        take_token(&mut { self.rest }).map(|(kind, _)| kind)
    }

    #[inline]
    fn note_if_keyed<T>(&mut self) {
        if is_set_or_map(type_name::<T>()) {
            self.reading.keyed.push(self.offset());
        }
    }

    fn note_buffered(&mut self) -> Result {
        let start = self.offset();
        // A value inside one that was noted needs no note of its own.
        if self.reading.buffered.last().is_none_or(|outer| outer.end <= start) {
            let mut after = self.rest;
            skip(&mut after, MAX_DEPTH)?;
            self.reading.buffered.push(start..(self.end - after.len()) as u32);
        }
        Ok(())
    }

    #[inline]
    fn spend(&mut self, count: usize, size: usize) -> Result {
        self.memory_spent = self.memory_spent.saturating_add(count.saturating_mul(size));
        if self.memory_spent > self.memory_limit { Err(self.over_limit()) } else { Ok(()) }
    }

    #[cold]
    fn over_limit(&self) -> CodecError {
        let message = format!(
            "the state would take over {} bytes once decoded, which is four times the `memory` \
             limit; raise that with `with_limits`",
            self.memory_limit
        );
        CodecError::over_limit("memory", self.memory_limit).with_message(message)
    }
}

#[cold]
fn with_advice(error: CodecError) -> CodecError {
    // serde's message quotes all of a string that has the wrong type.
    let mut message = shortened(error.message());
    if message.starts_with("missing field") {
        message += "; give a new field a `#[serde(default)]`, and a renamed one an `alias`";
    }
    error.with_message(message).without_leading_dot()
}

/// The decoder, before one value.
struct NodeReader<'a, 'de> {
    decoder: &'a mut StateDecoder<'de>,
    /// How much memory has been counted for the value, since it lies inside another.
    paid: usize,
    /// How many options are right around it. They take no bytes, so the document does not bound them.
    options: usize,
}

impl<'de> NodeReader<'_, 'de> {
    /// Counts a value that is larger than its place in what holds it, as is one in a `Box`.
    #[inline]
    fn pay_for<T>(&mut self) -> Result {
        if size_of::<T>() > self.paid {
            self.paid = size_of::<T>();
            self.decoder.spend(1, self.paid)?;
        }
        Ok(())
    }

    /// Gives the visitor whatever is stored. `has_fields` says that it keeps a map's values inline.
    fn visit<V: Visitor<'de>>(mut self, visitor: V, has_fields: bool) -> Result<V::Value> {
        self.pay_for::<V::Value>()?;
        let (start, offset) = (self.decoder.rest, self.decoder.offset());
        let keyed = (self.decoder.reading.keyed.last() == Some(&offset))
            .then(|| (offset, HashSet::default()));
        let (kind, len) = self.decoder.token()?;
        let len = if kind == Kind::List { len } else { len / 2 } as usize;
        let is_paid = [has_fields; 2];
        let mut items =
            ItemsReader { decoder: self.decoder, kind, len, taken: 0, key: &[], is_paid, keyed };
        let value = match kind {
            Kind::Nil => return visitor.visit_unit(),
            Kind::Scalar(scalar) => return visit_scalar(scalar, start, visitor),
            Kind::Bytes(bytes) => return visitor.visit_borrowed_bytes(bytes),
            Kind::Some => return visitor.visit_some(self),
            Kind::List => visitor.visit_seq(&mut items)?,
            Kind::Struct | Kind::Map | Kind::Variant => visitor.visit_map(&mut items)?,
        };
        items.check_all_taken().map(|()| value)
    }

    /// For a type that takes a list. A patch may have made one of what was stored as bytes.
    fn visit_list<V: Visitor<'de>>(self, visitor: V, has_fields: bool) -> Result<V::Value> {
        let Some(Kind::Bytes(bytes)) = self.decoder.peek() else {
            return self.visit(visitor, has_fields);
        };
        self.decoder.token()?;
        SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor)
    }

    /// Format 1 stored a large integer as 16 bytes, with no mark of its sign.
    fn take_unmarked_integer(&mut self) -> Option<[u8; 16]> {
        let Some(Kind::Bytes(bytes)) = self.decoder.peek() else { return None };
        bytes.try_into().ok().filter(|_| self.decoder.token().is_ok())
    }

    /// Without this check, serde would round a float or clamp a `Saturating` integer in silence.
    #[inline]
    fn visit_number<V: Visitor<'de>>(
        self,
        visitor: V,
        type_name: &str,
        fits: impl Fn(Scalar<'_>) -> bool,
    ) -> Result<V::Value> {
        let start = self.decoder.rest;
        match self.decoder.token()?.0 {
            Kind::Scalar(number) if fits(number) => visit_scalar(number, start, visitor),
            Kind::Scalar(number) => Err(CodecError::invalid(format_args!(
                "{number} does not fit in `{type_name}`; keep the old type, or convert the value in a \
                 `deserialize_with`"
            ))),
            _ => {
                self.decoder.rest = start;
                self.visit(visitor, false)
            }
        }
    }
}

/// `stored` starts with the scalar's bytes, which for a NaN hold more than the scalar does.
#[inline]
fn visit_scalar<'de, V: Visitor<'de>>(
    scalar: Scalar<'de>,
    mut stored: &[u8],
    visitor: V,
) -> Result<V::Value> {
    match scalar {
        Scalar::Bool(value) => visitor.visit_bool(value),
        Scalar::Signed(value) => match (u64::try_from(value), i64::try_from(value)) {
            (Ok(value), _) => visitor.visit_u64(value),
            (_, Ok(value)) => visitor.visit_i64(value),
            _ => visitor.visit_i128(value),
        },
        Scalar::Unsigned(value) => visitor.visit_u128(value),
        Scalar::F32(_) => visitor.visit_f32(rmp::decode::read_f32(&mut stored).unwrap_or(f32::NAN)),
        Scalar::F64(_) => visitor.visit_f64(rmp::decode::read_f64(&mut stored).unwrap_or(f64::NAN)),
        Scalar::Char(value) => visitor.visit_char(value),
        Scalar::String(text) => visitor.visit_borrowed_str(text),
    }
}

macro_rules! whatever_is_stored {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.visit(visitor, false)
        }
    )*};
}

macro_rules! numbers {
    ($($method:ident($ty:ty, $fits:expr))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.visit_number(visitor, stringify!($ty), $fits)
        }
    )*};
}

impl<'de> Deserializer<'de> for NodeReader<'_, 'de> {
    type Error = CodecError;

    whatever_is_stored! {
        deserialize_bool deserialize_char deserialize_str deserialize_string deserialize_bytes
        deserialize_byte_buf
    }

    numbers! {
        deserialize_u8(u8, fits_integer::<u8>) deserialize_i8(i8, fits_integer::<i8>)
        deserialize_u16(u16, fits_integer::<u16>) deserialize_i16(i16, fits_integer::<i16>)
        deserialize_u32(u32, fits_integer::<u32>) deserialize_i32(i32, fits_integer::<i32>)
        deserialize_u64(u64, fits_integer::<u64>) deserialize_i64(i64, fits_integer::<i64>)
        deserialize_f64(f64, fits_f64)
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    // Names and `f32`s are most of a game's state, so each has a short path.
    #[inline]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match take_short_string(&mut self.decoder.rest) {
            Some(name) => visitor.visit_borrowed_str(name),
            None => self.visit(visitor, false),
        }
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if let [F32, a, b, c, d, ref rest @ ..] = *self.decoder.rest {
            self.decoder.rest = rest;
            return visitor.visit_f32(f32::from_be_bytes([a, b, c, d]));
        }
        self.visit_number(visitor, "f32", fits_f32)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.decoder.note_buffered()?;
        if self.decoder.hazards.binary_search(&self.decoder.offset()).is_ok() {
            return Err(CodecError::self_describing());
        }
        // serde's buffer takes no integer of over 64 bits, even for a field that nothing reads. With a
        // stand-in that no type accepts, only a field that is read fails.
        if matches!(self.decoder.peek(), Some(Kind::Scalar(number)) if is_wide(number)) {
            self.decoder.token()?;
            return StateDecoder::of_bytes(UNREADABLE, 0, usize::MAX)
                .next_value(0)
                .visit(visitor, false);
        }
        self.visit(visitor, false)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let offset = self.decoder.offset();
        self.decoder.reading.unread.push(offset);
        skip(&mut self.decoder.rest, MAX_DEPTH).and_then(|()| visitor.visit_unit())
    }

    fn deserialize_u128<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        match self.take_unmarked_integer() {
            Some(bytes) => visitor.visit_u128(u128::from_be_bytes(bytes)),
            None => self.visit(visitor, false),
        }
    }

    fn deserialize_i128<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        match self.take_unmarked_integer() {
            Some(bytes) => visitor.visit_i128(i128::from_be_bytes(bytes)),
            None => self.visit(visitor, false),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.pay_for::<V::Value>()?;
        if let [0xc0, rest @ ..] = self.decoder.rest {
            self.decoder.rest = rest;
            return visitor.visit_none();
        }
        self.decoder.rest = self.decoder.rest.strip_prefix(&SOME).unwrap_or(self.decoder.rest);
        self.options += 1;
        if self.options > MAX_DEPTH { Err(too_deep()) } else { visitor.visit_some(self) }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        // A struct or a variant may have lost its last field, which is then one that nothing reads.
        if self.decoder.peek() == Some(Kind::Struct) {
            return self.visit(IgnoredAny, true).and_then(|_| visitor.visit_unit());
        }
        self.visit(visitor, false)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        if take_token(&mut { self.decoder.rest }) == Some((Kind::List, 0)) {
            return self.decoder.token().and_then(|_| visitor.visit_unit());
        }
        self.deserialize_unit(visitor)
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.decoder.note_if_keyed::<V::Value>();
        self.visit_list(visitor, false)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.decoder.note_if_keyed::<V::Value>();
        self.visit(visitor, false)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.visit_list(visitor, true)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.visit_list(visitor, true)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        self.visit(visitor, true)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        self.pay_for::<V::Value>()?;
        let mut inside = self.decoder.rest;
        let has_payload =
            matches!(take_token(&mut inside), Some((Kind::Variant | Kind::Struct | Kind::Map, 2)));
        if has_payload {
            self.decoder.rest = inside;
        }
        let name = match self.decoder.peek() {
            Some(Kind::Scalar(Scalar::String(name))) => name,
            // serde would take the number for a variant's place in the enum.
            Some(Kind::Scalar(Scalar::Signed(number))) => {
                return Err(CodecError::invalid(format_args!(
                    "the number {number} is stored where this build has an enum; convert it in a \
                     `deserialize_with`"
                )));
            }
            _ => "?",
        };
        visitor.visit_enum(NamedVariantReader { next: self, name, has_payload })
    }
}

/// The elements of a list, or the entries of a struct or a map.
struct ItemsReader<'a, 'de> {
    decoder: &'a mut StateDecoder<'de>,
    kind: Kind<'de>,
    len: usize,
    taken: usize,
    /// The bytes from the last key on, for the path of an error.
    key: &'de [u8],
    /// Whether the memory of all elements or keys has been counted, and that of all values.
    is_paid: [bool; 2],
    /// For a set or a map: its offset, and the unit variants that it has had as keys.
    keyed: Option<(u32, HashSet<u64, FixedState>)>,
}

impl<'de> ItemsReader<'_, 'de> {
    /// It counts all at the first, so that a list that is too large is refused before it is built.
    #[inline]
    fn pay_for_all<T>(&mut self, side: usize) -> Result {
        if mem::replace(&mut self.is_paid[side], true) {
            return Ok(());
        }
        self.decoder.spend(self.len, size_of::<T>())
    }

    /// Reads an element or a key. Two aliases of one variant are the same key.
    #[inline]
    fn read_key<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let start = self.decoder.offset();
        let key = self.decoder.read(seed)?;
        if let (Some((offset, met)), Some((at, variant))) =
            (&mut self.keyed, self.decoder.last_variant)
            && at == start
            && !met.insert(variant)
        {
            self.decoder.reading.merged.insert(*offset);
        }
        Ok(key)
    }

    fn check_all_taken(&self) -> Result {
        let Self { len, taken, .. } = *self;
        if taken < len {
            let message = format!("{len} items are stored here, but this build reads {taken}");
            return Err(CodecError::invalid(message));
        }
        Ok(())
    }

    #[cold]
    fn within_entry(&self, error: CodecError) -> CodecError {
        match (Document::take(&mut { self.key }), self.kind) {
            (Ok(key), Kind::Variant) => {
                error.within(Step::Variant(key.root().as_str().unwrap_or("?")))
            }
            (Ok(key), kind) => {
                step_to_entry(kind == Kind::Struct, key.root(), |it| error.within(it))
            }
            (Err(_), _) => error,
        }
    }
}

impl<'de> de::SeqAccess<'de> for ItemsReader<'_, 'de> {
    type Error = CodecError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let index = self.taken;
        if index == self.len {
            return Ok(None);
        }
        self.taken += 1;
        self.pay_for_all::<S::Value>(0)?;
        self.read_key(seed).map(Some).map_err(|error| error.within(Step::Index(index)))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.len - self.taken)
    }
}

impl<'de> de::MapAccess<'de> for ItemsReader<'_, 'de> {
    type Error = CodecError;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.taken == self.len {
            return Ok(None);
        }
        (self.taken, self.key) = (self.taken + 1, self.decoder.rest);
        self.pay_for_all::<S::Value>(0)?;
        let step = if self.kind == Kind::Map { Step::Key } else { Step::Inside };
        self.read_key(seed).map(Some).map_err(|error| error.within(step))
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.pay_for_all::<S::Value>(1)?;
        self.decoder.read(seed).map_err(|error| self.within_entry(error))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.len - self.taken)
    }
}

struct NamedVariantReader<'a, 'de> {
    next: NodeReader<'a, 'de>,
    name: &'de str,
    has_payload: bool,
}

impl<'a, 'de> NamedVariantReader<'a, 'de> {
    fn payload<T>(self, read: impl FnOnce(NodeReader<'a, 'de>) -> Result<T>) -> Result<T> {
        let payload = if self.has_payload {
            read(NodeReader { options: 0, ..self.next })
        } else {
            Err(de::Error::invalid_type(Unexpected::UnitVariant, &"a variant with a payload"))
        };
        payload.map_err(|error| error.within(Step::Variant(self.name)))
    }
}

impl<'de> de::EnumAccess<'de> for NamedVariantReader<'_, 'de> {
    type Error = CodecError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let offset = self.next.decoder.offset();
        let variant = self.next.decoder.read(seed)?;
        // serde's derive reads the name as an enum of its own, with one variant for all aliases.
        if type_name::<S::Value>().ends_with("::__Field") {
            let hash = FixedState::default().hash_one(mem::discriminant(&variant));
            self.next.decoder.last_variant = Some((offset, hash));
        }
        Ok((variant, self))
    }
}

impl<'de> de::VariantAccess<'de> for NamedVariantReader<'_, 'de> {
    type Error = CodecError;

    fn unit_variant(self) -> Result {
        if self.has_payload { self.payload(de::Deserialize::deserialize) } else { Ok(()) }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        self.payload(|next| next.decoder.read(seed))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.payload(|next| next.visit_list(visitor, true))
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value> {
        self.payload(|next| next.visit(visitor, true))
    }
}
