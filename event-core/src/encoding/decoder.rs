//! A deserializer that reads postcard's format, enforces the `Limits`, and gives each error a path.
//!
//! postcard itself decodes the scalars. Structs, tuples, enums, options and collections are read here.

use core::marker::PhantomData;

use postcard::de_flavors::Slice;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer};

use super::error::{CodecError, Result, Step};
use super::limits::{Budget, SMALL_VALUE};

type MemberNames = &'static [&'static str];

/// The greatest length that a collection always gets as its size hint. Collections allocate for the hint
/// before they read any element, so a greater length is passed on only if the input has enough bytes to
/// make it plausible.
const SHORT_COLLECTION: usize = 256;

pub struct Decoder<'de> {
    postcard: postcard::Deserializer<'de, Slice<'de>>,
    pub budget: Budget,
    /// The length of the input, less one byte for each element of the long collections (those over
    /// `SHORT_COLLECTION`) met so far. A long collection gets a size hint only if its length is at most this,
    /// so false lengths in the input cannot make it allocate much.
    unclaimed: usize,
}

impl<'de> Decoder<'de> {
    #[inline]
    pub fn new(bytes: &'de [u8], budget: Budget) -> Self {
        Self { postcard: postcard::Deserializer::from_bytes(bytes), budget, unclaimed: bytes.len() }
    }

    /// Reads a value directly with postcard, which applies no limits. Use it only for types that do not
    /// nest.
    #[inline]
    pub fn scalar<T: Deserialize<'de>>(&mut self) -> Result<T> {
        T::deserialize(&mut self.postcard).map_err(CodecError::postcard)
    }

    /// Reads the length of a sequence or a map, and counts it against the `elements` limit.
    #[inline]
    pub fn collection_len(&mut self) -> Result<usize> {
        let len = self.scalar()?;
        self.budget.spend_elements(len)?;
        Ok(len)
    }

    /// Ends decoding, and returns the budget to use for the rest of the frame. Fails if any bytes are
    /// left over.
    #[inline]
    pub fn finish(self) -> Result<Budget> {
        match self.postcard.finalize().map_err(CodecError::postcard)?.len() {
            0 => Ok(self.budget),
            extra => Err(CodecError::invalid(format_args!("{extra} bytes are left over"))),
        }
    }

    /// Returns a deserializer for the next value in the input.
    pub fn next_value(&mut self) -> impl Deserializer<'de, Error = CodecError> {
        ValueReader { levels: self.budget.limits.depth, decoder: self }
    }
}

/// Decodes `count` values of one type, and appends them to a `Vec`.
///
/// This is a trait for the sake of speed. rustc compiles a trait method in the codegen unit of its `Self`
/// type. In that unit this loop is the only caller of the type's `deserialize`, which is therefore
/// inlined. As a free function, the loop takes a third longer.
pub trait DecodeMany: Sized {
    fn decode_many(decoder: &mut Decoder<'_>, count: usize, values: &mut Vec<Self>) -> Result<()>;
}

impl<T: DeserializeOwned> DecodeMany for T {
    #[inline(never)]
    fn decode_many(decoder: &mut Decoder<'_>, count: usize, values: &mut Vec<T>) -> Result<()> {
        let levels = decoder.budget.limits.depth;
        for _ in 0..count {
            match T::deserialize(ValueReader { levels, decoder }) {
                Ok(value) => values.push(value),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// The `Deserializer` for one value. `levels` is how many more levels the value may nest.
struct ValueReader<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    levels: usize,
}

impl<'de> ValueReader<'_, 'de> {
    #[inline]
    fn deeper(mut self) -> Result<Self> {
        self.levels = self.decoder.budget.descend(self.levels)?;
        Ok(self)
    }

    #[inline]
    fn member<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(ValueReader { decoder: self.decoder, levels: self.levels })
    }

    #[inline]
    fn members<V: Visitor<'de>>(
        self,
        len: usize,
        names: MemberNames,
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_seq(MembersReader { level: self.deeper()?, names, position: 0, len })
    }

    #[inline]
    fn collection(self) -> Result<CollectionReader<Self>> {
        let left = self.decoder.collection_len()?;
        let claim = if left > SHORT_COLLECTION { left } else { 0 };
        let is_credible = claim <= self.decoder.unclaimed;
        self.decoder.unclaimed = self.decoder.unclaimed.saturating_sub(claim);
        Ok(CollectionReader { left, is_credible, level: self.deeper()? })
    }

    /// Counts the size of `T`, an enum or an option, against the `memory` limit if `T` is large. Such a
    /// value can take one byte in the input and much more in memory, for example inside a `Box`.
    #[inline]
    fn spend_if_large<T>(&mut self) -> Result<()> {
        if size_of::<T>() > SMALL_VALUE {
            self.decoder.budget.spend_memory(size_of::<T>())
        } else {
            Ok(())
        }
    }
}

macro_rules! scalars {
    ($($method:ident $visit:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.decoder.scalar()?)
        }
    )*};
}

/// Generates the `Deserializer` methods that are the same for any binary format whose bytes do not say what
/// type a value has. `deserialize_any` and its relatives fail, and `is_human_readable` returns `false`.
macro_rules! not_self_describing {
    () => {
        not_self_describing!(deserialize_any deserialize_identifier deserialize_ignored_any);

        fn is_human_readable(&self) -> bool {
            false
        }
    };
    ($($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
            Err(CodecError::self_describing())
        }
    )+};
}
pub(crate) use not_self_describing;

impl<'de> Deserializer<'de> for ValueReader<'_, 'de> {
    type Error = CodecError;

    not_self_describing!();

    scalars! {
        deserialize_bool visit_bool  deserialize_char visit_char
        deserialize_f32 visit_f32  deserialize_f64 visit_f64
        deserialize_i8 visit_i8  deserialize_i16 visit_i16  deserialize_i32 visit_i32
        deserialize_i64 visit_i64  deserialize_i128 visit_i128
        deserialize_u8 visit_u8  deserialize_u16 visit_u16  deserialize_u32 visit_u32
        deserialize_u64 visit_u64  deserialize_u128 visit_u128
        deserialize_str visit_borrowed_str  deserialize_string visit_borrowed_str
        deserialize_bytes visit_borrowed_bytes  deserialize_byte_buf visit_borrowed_bytes
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.spend_if_large::<V::Value>()?;
        if self.decoder.scalar()? {
            visitor.visit_some(self.deeper()?)
        } else {
            visitor.visit_none()
        }
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self.deeper()?)
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(self.collection()?)
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(self.collection()?)
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.members(len, &[], visitor)
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.members(len, &[], visitor)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: MemberNames,
        visitor: V,
    ) -> Result<V::Value> {
        self.members(fields.len(), fields, visitor)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        _: &str,
        names: MemberNames,
        visitor: V,
    ) -> Result<V::Value> {
        self.spend_if_large::<V::Value>()?;
        visitor.visit_enum(VariantReader { index: self.decoder.scalar()?, names, level: self })
    }
}

/// Reads the members of a struct or a tuple. `names` is empty for a tuple, and is used only for error
/// paths.
struct MembersReader<L> {
    level: L,
    names: MemberNames,
    position: usize,
    len: usize,
}

impl<'de> de::SeqAccess<'de> for MembersReader<ValueReader<'_, 'de>> {
    type Error = CodecError;

    /// Overrides serde's default method only to force inlining. Otherwise, when two structs have a field
    /// of the same type, the compiler leaves this call out of line, and `self` cannot stay in registers.
    #[inline(always)]
    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>> {
        self.next_element_seed(PhantomData)
    }

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let (names, position) = (self.names, self.position);
        if position == self.len {
            return Ok(None);
        }
        self.position += 1;
        match self.level.member(seed) {
            Ok(value) => Ok(Some(value)),
            Err(error) => Err(error.within(Step::member(names, position))),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.len - self.position)
    }
}

/// Reads the elements of a sequence, or the entries of a map.
struct CollectionReader<L> {
    level: L,
    left: usize,
    /// Whether the collection's length is plausible enough to be given out as a size hint.
    is_credible: bool,
}

impl<'de> CollectionReader<ValueReader<'_, 'de>> {
    #[inline]
    fn item<S: DeserializeSeed<'de>>(&mut self, step: Step<'_>, seed: S) -> Result<S::Value> {
        self.level.decoder.budget.spend_memory(size_of::<S::Value>())?;
        self.level.member(seed).map_err(|error| error.within(step))
    }

    #[inline]
    fn next<S: DeserializeSeed<'de>>(
        &mut self,
        step: Step<'_>,
        seed: S,
    ) -> Result<Option<S::Value>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        self.item(step, seed).map(Some)
    }
}

impl<'de> de::SeqAccess<'de> for CollectionReader<ValueReader<'_, 'de>> {
    type Error = CodecError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next(Step::Element, seed)
    }

    fn size_hint(&self) -> Option<usize> {
        self.is_credible.then_some(self.left)
    }
}

impl<'de> de::MapAccess<'de> for CollectionReader<ValueReader<'_, 'de>> {
    type Error = CodecError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next(Step::Key, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.item(Step::Element, seed)
    }

    fn size_hint(&self) -> Option<usize> {
        de::SeqAccess::size_hint(self)
    }
}

struct VariantReader<L> {
    level: L,
    names: MemberNames,
    index: u32,
}

impl<L> VariantReader<L> {
    /// Runs `read` on the variant's payload, and adds the variant's name to the path of any error.
    #[inline]
    fn inside<T>(self, read: impl FnOnce(L) -> Result<T>) -> Result<T> {
        let Self { level, names, index } = self;
        read(level).map_err(|e| e.within(Step::Variant(names.get(index as usize).unwrap_or(&"?"))))
    }
}

impl<'de> de::EnumAccess<'de> for VariantReader<ValueReader<'_, 'de>> {
    type Error = CodecError;
    type Variant = Self;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        Ok((seed.deserialize(IntoDeserializer::<CodecError>::into_deserializer(self.index))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for VariantReader<ValueReader<'_, 'de>> {
    type Error = CodecError;

    #[inline]
    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        self.inside(|level| seed.deserialize(level.deeper()?))
    }

    #[inline]
    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.inside(|level| level.members(len, &[], visitor))
    }

    #[inline]
    fn struct_variant<V: Visitor<'de>>(self, fields: MemberNames, visitor: V) -> Result<V::Value> {
        self.inside(|level| level.members(fields.len(), fields, visitor))
    }
}
