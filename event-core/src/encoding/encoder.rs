//! A serializer that writes what postcard writes, and refuses what could not be read back.
//!
//! postcard encodes the scalars. Its compound values are plain concatenation, which is done here
//! to keep the limits, the path, and the messages that postcard's error type drops.

use core::fmt::Display;

use postcard::ser_flavors::Flavor;
use serde::{Serialize, Serializer, ser};

use super::error::{CodecError, Step};
use super::limits::{Budget, Limits};
use super::variants::VariantCounts;

type Result<T = ()> = core::result::Result<T, CodecError>;

/// Where encoded bytes go.
pub trait Output {
    fn put(&mut self, bytes: &[u8]);

    #[inline]
    fn put_byte(&mut self, byte: u8) {
        self.put(&[byte]);
    }

    /// Hears the name of each field and variant, with that of its struct or enum.
    #[inline]
    fn name(&mut self, _container: &'static str, _name: &'static str) {}

    #[inline]
    fn variant_index(&mut self, _container: &'static str, _index: u32) {}
}

impl Output for Vec<u8> {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        // Most integers are this short, and a copy of a known length needs no call.
        match *bytes {
            [byte] => self.push(byte),
            [low, high] => self.extend_from_slice(&[low, high]),
            _ => self.extend_from_slice(bytes),
        }
    }

    #[inline]
    fn put_byte(&mut self, byte: u8) {
        self.push(byte);
    }
}

struct AsFlavor<'a, O>(&'a mut O);

impl<O: Output> Flavor for AsFlavor<'_, O> {
    type Output = ();

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.put(bytes);
        Ok(())
    }

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.put_byte(byte);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

pub struct Encoder<O = Vec<u8>> {
    pub output: O,
    pub budget: Budget,
    pub variants: VariantCounts,
}

impl<O: Output> Encoder<O> {
    pub fn new(output: O, limits: Limits) -> Self {
        Self { output, budget: Budget::new(limits), variants: VariantCounts::default() }
    }

    #[inline]
    pub fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        value.serialize(Level { levels: self.budget.limits.depth, encoder: self })
    }

    /// Writes a value that has no nesting to guard.
    #[inline]
    pub fn scalar<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        let mut postcard = postcard::Serializer { output: AsFlavor(&mut self.output) };
        value.serialize(&mut postcard).map_err(CodecError::postcard)
    }
}

/// The encoder, with how many more levels a value may nest.
struct Level<'a, O> {
    encoder: &'a mut Encoder<O>,
    levels: usize,
}

/// The inside of a compound value.
struct Members<'a, O> {
    level: Level<'a, O>,
    container: &'static str,
    /// The variant that holds the members, if one does.
    outer: Step<'static>,
    position: usize,
}

impl<'a, O: Output> Level<'a, O> {
    #[inline]
    fn open(mut self, container: &'static str) -> Result<Members<'a, O>> {
        self.levels = self.encoder.budget.descend(self.levels)?;
        Ok(Members { level: self, container, outer: Step::Inside, position: 0 })
    }

    #[inline]
    fn open_collection(self, len: Option<usize>) -> Result<Members<'a, O>> {
        let len = len.ok_or_else(|| {
            CodecError::unsupported(
                "postcard needs a collection's length first, which `flatten` and some iterators \
                 do not give; use a nested struct, or collect the iterator",
            )
        })?;
        self.encoder.budget.spend_elements(len)?;
        self.encoder.scalar(&len)?;
        self.open("")
    }

    #[inline]
    fn variant(&mut self, container: &'static str, index: u32, name: &'static str) -> Result {
        let is_known = self.encoder.variants.check(container, index);
        is_known.map_err(|error| error.within(Step::Variant(name)))?;
        self.encoder.output.name(container, name);
        self.encoder.output.variant_index(container, index);
        self.encoder.scalar(&index)
    }

    #[inline]
    fn open_variant(
        mut self,
        of: &'static str,
        index: u32,
        name: &'static str,
    ) -> Result<Members<'a, O>> {
        self.variant(of, index, name)?;
        Ok(Members { outer: Step::Variant(name), ..self.open(name)? })
    }
}

impl<O: Output> Members<'_, O> {
    #[inline]
    fn member<T: Serialize + ?Sized>(&mut self, step: Step<'_>, value: &T) -> Result {
        self.position += 1;
        let level = Level { encoder: &mut *self.level.encoder, levels: self.level.levels };
        value.serialize(level).map_err(|error| error.within(step).within(self.outer))
    }
}

macro_rules! scalars {
    ($($method:ident($ty:ty))*) => {$(
        #[inline]
        fn $method(self, value: $ty) -> Result {
            self.encoder.scalar(&value)
        }
    )*};
}

impl<'a, O: Output> Serializer for Level<'a, O> {
    type Ok = ();
    type Error = CodecError;
    type SerializeSeq = Members<'a, O>;
    type SerializeTuple = Members<'a, O>;
    type SerializeTupleStruct = Members<'a, O>;
    type SerializeTupleVariant = Members<'a, O>;
    type SerializeMap = Members<'a, O>;
    type SerializeStruct = Members<'a, O>;
    type SerializeStructVariant = Members<'a, O>;

    scalars! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str)
        serialize_f32(f32) serialize_f64(f64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        self.encoder.scalar(&bytes.len())?;
        self.encoder.output.put(bytes);
        Ok(())
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result {
        self.encoder.scalar(&format_args!("{value}"))
    }

    #[inline]
    fn serialize_none(self) -> Result {
        self.encoder.scalar(&false)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        self.encoder.scalar(&true)?;
        self.open("")?.member(Step::Inside, value)
    }

    #[inline]
    fn serialize_unit(self) -> Result {
        Ok(())
    }

    #[inline]
    fn serialize_unit_struct(self, _: &'static str) -> Result {
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(
        mut self,
        of: &'static str,
        index: u32,
        name: &'static str,
    ) -> Result {
        self.variant(of, index, name)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result {
        self.open(name)?.member(Step::Inside, value)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        of: &'static str,
        index: u32,
        name: &'static str,
        value: &T,
    ) -> Result {
        self.open_variant(of, index, name)?.member(Step::Inside, value)
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<Members<'a, O>> {
        self.open_collection(len)
    }

    #[inline]
    fn serialize_map(self, len: Option<usize>) -> Result<Members<'a, O>> {
        self.open_collection(len)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Members<'a, O>> {
        self.open("")
    }

    #[inline]
    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Result<Members<'a, O>> {
        self.open(name)
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Members<'a, O>> {
        self.open(name)
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        of: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Members<'a, O>> {
        self.open_variant(of, index, name)
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        of: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Members<'a, O>> {
        self.open_variant(of, index, name)
    }
}

macro_rules! members {
    ($($kind:ident)* => $methods:tt) => { $(members!(@impl $kind $methods);)* };
    (@impl $kind:ident { $($methods:tt)* }) => {
        impl<O: Output> ser::$kind for Members<'_, O> {
            type Ok = ();
            type Error = CodecError;

            $($methods)*

            #[inline]
            fn end(self) -> Result {
                Ok(())
            }
        }
    };
}

members!(SerializeSeq => {
    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.member(Step::Element, value)
    }
});

members!(SerializeMap => {
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        self.member(Step::Key, key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.member(Step::Element, value)
    }
});

members!(SerializeTuple => {
    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.member(Step::Position(self.position), value)
    }
});

members!(SerializeTupleStruct SerializeTupleVariant => {
    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.member(Step::Position(self.position), value)
    }
});

members!(SerializeStruct SerializeStructVariant => {
    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result {
        self.level.encoder.output.name(self.container, name);
        self.member(Step::Field(name), value)
    }

    fn skip_field(&mut self, name: &'static str) -> Result {
        let error = CodecError::unsupported(
            "postcard cannot tell that a field was left out; remove `skip_serializing_if`",
        );
        Err(error.within(Step::Field(name)).within(self.outer))
    }
});
