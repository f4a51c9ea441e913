//! The `Deserializer` for a stored state.
//!
//! Unlike rmp-serde, it limits the memory of what it builds, refuses a number that would change in its new
//! type, and notes in a `Reading` which values the game's types skipped.
//!
//! # Counting memory
//!
//! A few stored bytes can decode to a large value, as when each nil in a list becomes the `None` of a large
//! `Option`. serde does not report allocations, so the decoder estimates them from `size_of`. A list or a map
//! *pays* for all of its items when the first is read. A field of a struct or a tuple is already paid for, as
//! a part of the value around it. A value that turns out to be larger than the place that was paid for must
//! be behind a pointer such as a `Box`, and pays for itself.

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

/// Decodes a value, which may take at most `memory` bytes once decoded. Stored fields that `T` does not read
/// are silently dropped, so a state from a save or a checkpoint must go through [`load`](super::losses::load)
/// instead.
pub fn decode<T: DeserializeOwned>(node: Node<'_>, memory: usize) -> Result<T> {
    StateDecoder::new(node, memory).run()
}

/// The encoding of a list that no type is likely to accept: a byte string, a negative number and a bool.
/// Under attributes such as `flatten`, serde copies values into a temporary buffer, which cannot hold an
/// integer of over 64 bits. It is given this list in place of such an integer.
const UNREADABLE: &[u8] = b"\x93\xc4\x01\xff\xd0\x85\xc3";

/// Decodes a stored state. It tracks the position in the bytes, the memory that the decoded values take, and
/// the values that may have been lost on the way.
pub struct StateDecoder<'de> {
    rest: &'de [u8],
    /// The offset in the document at which `rest` ends. The current offset is computed from it.
    end: usize,
    memory_limit: usize,
    pub memory_spent: usize,
    /// The offsets, in ascending order, of values that cannot be loaded under `flatten`, `tag` or `untagged`,
    /// such as 128-bit integers. Decoding fails at the first of them that is under such an attribute. This is
    /// empty except when the cause of an error is being searched for.
    pub hazards: &'de [u32],
    pub reading: Reading,
    /// The offset of the name of the last enum variant that was read, and a hash that identifies the variant,
    /// whichever of its aliases was stored.
    last_variant: Option<(u32, u64)>,
}

impl<'de> StateDecoder<'de> {
    pub fn new(node: Node<'de>, memory_limit: usize) -> Self {
        Self::of_bytes(node.bytes(), node.offset(), memory_limit)
    }

    /// Creates a decoder for the bytes `rest`, which start at `offset` in their document. The caller must
    /// know that they do not nest too deep, since the decoder does not check that.
    pub fn of_bytes(rest: &'de [u8], offset: u32, memory_limit: usize) -> Self {
        let end = offset as usize + rest.len();
        let reading = Reading::default();
        Self { rest, end, memory_limit, memory_spent: 0, hazards: &[], reading, last_variant: None }
    }

    pub fn run<T: DeserializeOwned>(&mut self) -> Result<T> {
        T::deserialize(self.next_value(0)).map_err(with_advice)
    }

    /// Returns the deserializer of the next value, for which `paid` bytes have already been counted toward
    /// the memory limit.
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

    /// Moves to the name of the enum variant that is the next value. Returns that name, and whether a payload
    /// follows it.
    #[inline]
    fn enter_variant(&mut self) -> Result<(&'de str, bool)> {
        let mut inside = self.rest;
        let has_payload =
            matches!(take_token(&mut inside), Some((Kind::Variant | Kind::Struct | Kind::Map, 2)));
        if has_payload {
            self.rest = inside;
        }
        match self.peek() {
            Some(Kind::Scalar(Scalar::String(name))) => Ok((name, has_payload)),
            // Refuse a stored number, which serde would silently take as the index of a variant.
            Some(Kind::Scalar(Scalar::Signed(number))) => Err(number_for_enum(number)),
            _ => Ok(("?", has_payload)),
        }
    }

    /// Notes the offset of the next value if `T`, the type that it is decoded as, is a set or a map.
    #[inline]
    fn note_if_keyed<T>(&mut self) {
        if is_set_or_map(type_name::<T>()) {
            self.reading.keyed.push(self.offset());
        }
    }

    /// Notes the byte range of the next value, which serde is about to copy into a temporary buffer, as under
    /// `flatten`. The decoder will not see which parts of that copy are used.
    fn note_buffered(&mut self) -> Result {
        let start = self.offset();
        // A value inside a range that is already noted needs no range of its own.
        if self.reading.buffered.last().is_none_or(|outer| outer.end <= start) {
            let mut after = self.rest;
            skip(&mut after, MAX_DEPTH)?;
            self.reading.buffered.push(start..(self.end - after.len()) as u32);
        }
        Ok(())
    }

    /// Counts the memory of `count` values of `size` bytes each, and fails if the total is then over the
    /// limit.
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
    // Shorten the message, since serde quotes the whole of a string that it finds where it expects another
    // type.
    let mut message = shortened(error.message());
    if message.starts_with("missing field") {
        message += "; give a new field a `#[serde(default)]`, and a renamed one an `alias`";
    }
    error.with_message(message).without_leading_dot()
}

/// The `Deserializer` of one value, which is the next one in the decoder's bytes.
struct NodeReader<'a, 'de> {
    decoder: &'a mut StateDecoder<'de>,
    /// How many bytes have already been counted toward the memory limit for this value, as a part of the
    /// struct or the collection that holds it.
    paid: usize,
    /// How many `Some`s have been entered directly around this value. A `Some` usually takes no bytes, so
    /// without a limit on this count, a type such as `struct A(Option<Box<A>>)` would recurse forever.
    options: usize,
}

impl<'de> NodeReader<'_, 'de> {
    /// Counts `size` bytes toward the memory limit, if that is more than what has been counted for this
    /// value so far. That is the case for the content of a `Box`, for which only the pointer has been
    /// counted.
    #[inline]
    fn pay_for(&mut self, size: usize) -> Result {
        if size > self.paid {
            self.paid = size;
            self.decoder.spend(1, self.paid)?;
        }
        Ok(())
    }

    /// Passes the next value to `visitor` as whatever kind it is stored as. `has_fields` says that the
    /// visitor builds a struct or a tuple, which holds its items inline, so that their memory is not counted
    /// a second time.
    fn visit<V: Visitor<'de>>(mut self, visitor: V, has_fields: bool) -> Result<V::Value> {
        self.pay_for(size_of::<V::Value>())?;
        let (start, offset) = (self.decoder.rest, self.decoder.offset());
        let (kind, len) = self.decoder.token()?;
        let mut items = match kind {
            Kind::Nil => return visitor.visit_unit(),
            Kind::Scalar(scalar) => return visit_scalar(scalar, start, visitor),
            Kind::Bytes(bytes) => return visitor.visit_borrowed_bytes(bytes),
            Kind::Some => return visitor.visit_some(self),
            Kind::List | Kind::Struct | Kind::Map | Kind::Variant => {
                ItemsReader::new(self.decoder, offset, (kind, len), has_fields)
            }
        };
        let value = match kind {
            Kind::List => visitor.visit_seq(&mut items),
            _ => visitor.visit_map(&mut items),
        }?;
        items.check_all_taken()?;
        Ok(value)
    }

    /// Passes the next value to a visitor that expects a list. A stored byte string is passed as a list of
    /// `u8`s, since the game may have changed the type from bytes to a list.
    fn visit_list<V: Visitor<'de>>(self, visitor: V, has_fields: bool) -> Result<V::Value> {
        let Some(Kind::Bytes(bytes)) = self.decoder.peek() else {
            return self.visit(visitor, has_fields);
        };
        self.decoder.token()?;
        SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor)
    }

    /// Takes the next value if it is a byte string of 16 bytes. That is how a save of format 1 stores a large
    /// 128-bit integer, with no mark of whether it is signed.
    fn take_unmarked_integer(&mut self) -> Option<[u8; 16]> {
        let Some(Kind::Bytes(bytes)) = self.decoder.peek() else { return None };
        bytes.try_into().ok().filter(|_| self.decoder.token().is_ok())
    }

    /// Passes the next value to the visitor of the number type `type_name`, but fails if it is a number that
    /// `fits` rejects. Without this check, serde would silently round a float or clamp a `Saturating`
    /// integer.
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
            Kind::Scalar(number) => Err(does_not_fit(number, type_name)),
            _ => {
                self.decoder.rest = start;
                self.visit(visitor, false)
            }
        }
    }
}

#[cold]
fn does_not_fit(number: Scalar<'_>, type_name: &str) -> CodecError {
    CodecError::invalid(format_args!(
        "{number} does not fit in `{type_name}`; keep the old type, or convert the value in a \
         `deserialize_with`"
    ))
}

#[cold]
fn number_for_enum(number: i128) -> CodecError {
    CodecError::invalid(format_args!(
        "the number {number} is stored where this build has an enum; convert it in a \
         `deserialize_with`"
    ))
}

/// Passes `scalar` to the visitor. `stored` must start with the scalar's bytes. A float is read again from
/// those, since `Scalar` gives every NaN the same bits and the state must get the stored ones.
#[inline]
fn visit_scalar<'de, V: Visitor<'de>>(
    scalar: Scalar<'de>,
    stored: &[u8],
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
        Scalar::F32(_) => visitor.visit_f32(stored_f32(stored)),
        Scalar::F64(_) => visitor.visit_f64(stored_f64(stored)),
        Scalar::Char(value) => visitor.visit_char(value),
        Scalar::String(text) => visitor.visit_borrowed_str(text),
    }
}

#[inline]
fn stored_f32(mut stored: &[u8]) -> f32 {
    rmp::decode::read_f32(&mut stored).unwrap_or(f32::NAN)
}

#[inline]
fn stored_f64(mut stored: &[u8]) -> f64 {
    rmp::decode::read_f64(&mut stored).unwrap_or(f64::NAN)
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

    // Field names and `f32`s make up most of a typical state, so each of the two has a fast path.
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
        // serde calls this method to copy a value into a temporary buffer, from which it decodes the real
        // type later. It does so for `flatten`, `tag` and `untagged`.
        self.decoder.note_buffered()?;
        if self.decoder.hazards.binary_search(&self.decoder.offset()).is_ok() {
            return Err(CodecError::self_describing());
        }
        // The temporary buffer into which serde is copying refuses an integer of over 64 bits, even in a
        // field that nothing will read. So the buffer gets a stand-in that no type accepts, and decoding
        // fails only if the field is really read.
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
            None => self.visit_number(visitor, "u128", fits_integer::<u128>),
        }
    }

    fn deserialize_i128<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        match self.take_unmarked_integer() {
            Some(bytes) => visitor.visit_i128(i128::from_be_bytes(bytes)),
            None => self.visit_number(visitor, "i128", fits_integer::<i128>),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.pay_for(size_of::<V::Value>())?;
        if let [0xc0, rest @ ..] = self.decoder.rest {
            self.decoder.rest = rest;
            return visitor.visit_none();
        }
        self.decoder.rest = self.decoder.rest.strip_prefix(&SOME).unwrap_or(self.decoder.rest);
        self.options += 1;
        if self.options > MAX_DEPTH { Err(too_deep()) } else { visitor.visit_some(self) }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        // If this build has removed all the fields of a struct or a variant, it asks for a unit where a
        // struct is stored. Skip the stored fields one by one, so that each is noted as unread.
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
        self.pay_for(size_of::<V::Value>())?;
        let (name, has_payload) = self.decoder.enter_variant()?;
        visitor.visit_enum(NamedVariantReader { next: self, name, has_payload })
    }
}

/// Gives a visitor the elements of a list, or the entries of a struct or a map.
struct ItemsReader<'a, 'de> {
    decoder: &'a mut StateDecoder<'de>,
    kind: Kind<'de>,
    len: usize,
    taken: usize,
    /// The stored bytes from the start of the last key onward. If decoding the key's value fails, the key is
    /// parsed from these for the error's path.
    key: &'de [u8],
    /// Whether the sizes of all elements or keys (index 0), and of all values of a map (index 1), have been
    /// counted toward the memory limit.
    is_paid: [bool; 2],
    /// If a set or a map is being built: its offset, and the hashes of the unit variants that it has had as
    /// keys so far. They reveal two stored keys that are aliases of one variant.
    keyed: Option<(u32, HashSet<u64, FixedState>)>,
}

impl<'a, 'de> ItemsReader<'a, 'de> {
    /// Creates the reader of the value at `offset`, whose token has just been taken. `has_fields` is as for
    /// `NodeReader::visit`.
    #[inline]
    fn new(
        decoder: &'a mut StateDecoder<'de>,
        offset: u32,
        (kind, items): (Kind<'de>, u64),
        has_fields: bool,
    ) -> Self {
        let keyed =
            (decoder.reading.keyed.last() == Some(&offset)).then(|| (offset, HashSet::default()));
        let len = if kind == Kind::List { items } else { items / 2 } as usize;
        Self { decoder, kind, len, taken: 0, key: &[], is_paid: [has_fields; 2], keyed }
    }

    /// Counts the sizes of all elements or keys (`side` 0) or of all values (`side` 1) toward the memory
    /// limit, unless that has been done. They are all counted when the first is read, so that a collection
    /// that is too large is refused before it is built.
    #[inline]
    fn pay_for_all(&mut self, side: usize, size: usize) -> Result {
        if mem::replace(&mut self.is_paid[side], true) {
            return Ok(());
        }
        self.decoder.spend(self.len, size)
    }

    /// Starts to read the next element or key, which takes `size` bytes once decoded. Returns its offset, or
    /// `None` if all have been read.
    #[inline]
    fn begin_item(&mut self, size: usize) -> Result<Option<u32>> {
        if self.taken == self.len {
            return Ok(None);
        }
        self.taken += 1;
        self.pay_for_all(0, size)?;
        Ok(Some(self.decoder.offset()))
    }

    /// Notes the element of a list or the key of a map that has just been read from the offset `start`. If a
    /// set or a map gets the same unit variant twice, as through two aliases, the collection is noted in
    /// `Reading::merged`.
    #[inline]
    fn note_key(&mut self, start: u32) {
        if let (Some((offset, seen_variants)), Some((at, variant))) =
            (&mut self.keyed, self.decoder.last_variant)
            && at == start
            && !seen_variants.insert(variant)
        {
            self.decoder.reading.merged.insert(*offset);
        }
    }

    fn check_all_taken(&self) -> Result {
        let Self { len, taken, .. } = *self;
        if taken < len {
            let message = format!("{len} items are stored here, but this build reads {taken}");
            return Err(CodecError::invalid(message));
        }
        Ok(())
    }

    /// Adds a step to the path of an error that came from a key.
    #[cold]
    fn within_key(&self, error: CodecError) -> CodecError {
        error.within(if self.kind == Kind::Map { Step::Key } else { Step::Inside })
    }

    /// Adds the last key to the path of an error that came from that key's value.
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
        let Some(start) = self.begin_item(size_of::<S::Value>())? else { return Ok(None) };
        match self.decoder.read(seed) {
            Ok(element) => {
                self.note_key(start);
                Ok(Some(element))
            }
            Err(error) => Err(error.within(Step::Index(index))),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.len - self.taken)
    }
}

impl<'de> de::MapAccess<'de> for ItemsReader<'_, 'de> {
    type Error = CodecError;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(start) = self.begin_item(size_of::<S::Value>())? else { return Ok(None) };
        self.key = self.decoder.rest;
        match self.decoder.read(seed) {
            Ok(key) => {
                self.note_key(start);
                Ok(Some(key))
            }
            Err(error) => Err(self.within_key(error)),
        }
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.pay_for_all(1, size_of::<S::Value>())?;
        match self.decoder.read(seed) {
            Ok(value) => Ok(value),
            Err(error) => Err(self.within_entry(error)),
        }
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
        // serde's derive decodes a variant's name as a generated enum called `__Field`. All aliases of a
        // variant give the same `__Field`, so its discriminant identifies the variant.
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
