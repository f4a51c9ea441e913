//! Writes what rmp-serde reads. Its own serializer would neither sort hash maps, nor limit the depth,
//! nor refuse `Some(None)`.
//!
//! The width of a map's length tells a reader what it is: 32 bits for a map, 16 bits for the one entry
//! of a variant, and the fewest for a struct.

use core::marker::PhantomData;
use core::mem;

use rmp::Marker;
use rmp::encode::{self, ByteBuf};
use serde::ser::{self, SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use super::node::{MAX_DEPTH, Node, too_deep};
use crate::encoding::encoder::exact_len;
use crate::encoding::error::{CodecError, CodecErrorKind, Result, Step};
use crate::encoding::unordered::{is_unordered, sort_items};
use crate::record::file::MAX_STATE_BYTES;
use crate::record::value::finding::shortened;
use crate::unhashed::ForChecksum;

/// Appends a value. After an error `bytes` end in a part of it.
pub fn encode(value: &impl Serialize, bytes: &mut Vec<u8>) -> Result {
    encode_as::<()>(value, bytes)
}

/// The same, less what a checksum leaves out, and with the events of saved timers in the open.
pub fn encode_to_compare(value: &impl Serialize, bytes: &mut Vec<u8>) -> Result {
    encode_as::<ForChecksum<()>>(value, bytes)
}

fn encode_as<Purpose>(value: &impl Serialize, bytes: &mut Vec<u8>) -> Result {
    let mut output = ByteBuf::from_vec(mem::take(bytes));
    let level = Level { output: &mut output, levels: MAX_DEPTH, purpose: PhantomData::<Purpose> };
    let written = value.serialize(level);
    *bytes = output.into_vec();
    written.and_then(|()| check_len(bytes.len())).map_err(CodecError::without_leading_dot)
}

#[inline]
pub fn check_len(len: usize) -> Result {
    #[cold]
    fn too_large() -> CodecError {
        let message = format!("the state is over the limit of {MAX_STATE_BYTES} bytes");
        CodecError::new(CodecErrorKind::OverLimit, message)
    }
    if len <= MAX_STATE_BYTES { Ok(()) } else { Err(too_large()) }
}

/// The payload must follow.
#[inline]
pub fn write_variant(name: &str, output: &mut ByteBuf) {
    output.as_mut_vec().extend_from_slice(&[Marker::Map16.to_u8(), 0, 1]);
    let Ok(()) = encode::write_str(output, name);
}

/// The output, with how many more levels a value may nest.
struct Level<'a, Purpose> {
    output: &'a mut ByteBuf,
    levels: usize,
    purpose: PhantomData<Purpose>,
}

/// The inside of a list, a map or a struct.
struct Items<'a, Purpose> {
    level: Level<'a, Purpose>,
    len: Len,
    count: usize,
    /// The variant whose payload this is.
    variant: Option<&'static str>,
    key_start: usize,
}

#[derive(Clone, Copy)]
enum Len {
    Written(usize),
    /// Four bytes at this place wait for it.
    Open(usize),
}

impl<'a, P> Level<'a, P> {
    #[inline]
    fn len(&self) -> usize {
        self.output.as_slice().len()
    }

    #[inline]
    fn reborrow(&mut self) -> Level<'_, P> {
        Level { output: self.output, levels: self.levels, purpose: PhantomData }
    }

    #[inline]
    fn deeper(self) -> Result<Self> {
        Ok(Self { levels: self.levels.checked_sub(1).ok_or_else(too_deep)?, ..self })
    }

    #[inline]
    fn name(&mut self, name: &'static str) {
        let Ok(()) = encode::write_str(self.output, name);
    }

    #[inline]
    fn variant(self, name: &'static str) -> Result<Self> {
        write_variant(name, self.output);
        self.deeper()
    }

    #[inline]
    fn items(self, len: Len, variant: Option<&'static str>) -> Result<Items<'a, P>> {
        Ok(Items { level: self.deeper()?, len, count: 0, variant, key_start: 0 })
    }

    #[inline]
    fn list(self, len: usize, variant: Option<&'static str>) -> Result<Items<'a, P>> {
        check_len(len)?;
        let Ok(_) = encode::write_array_len(self.output, len as u32);
        self.items(Len::Written(len), variant)
    }

    #[inline]
    fn fields(self, len: usize, variant: Option<&'static str>) -> Result<Items<'a, P>> {
        let Ok(_) = encode::write_map_len(self.output, len as u32);
        self.items(Len::Written(len), variant)
    }

    #[inline]
    fn open(self, marker: Marker) -> Result<Items<'a, P>> {
        let place = self.len() + 1;
        self.output.as_mut_vec().extend_from_slice(&[marker.to_u8(), 0, 0, 0, 0]);
        self.items(Len::Open(place), None)
    }
}

impl<P> Items<'_, P> {
    #[inline]
    fn put<T: Serialize + ?Sized>(&mut self, value: &T, step: Step<'_>) -> Result {
        self.count += 1;
        let variant = self.variant;
        value.serialize(self.level.reborrow()).map_err(move |error| {
            error.within(step).within(variant.map_or(Step::Inside, Step::Variant))
        })
    }

    #[inline]
    fn member<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.put(value, Step::Index(self.count))
    }

    #[inline]
    fn field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result {
        self.level.name(name);
        self.put(value, Step::Field(name))
    }

    /// Writes all items, and sorts them if `I` gives them in no order of its own.
    #[inline]
    fn fill<I: IntoIterator>(
        mut self,
        items: I::IntoIter,
        mut write: impl FnMut(&mut Self, I::Item) -> Result,
    ) -> Result {
        if is_unordered::<I>() {
            let mut starts = Vec::new();
            for item in items {
                starts.push(self.level.len());
                write(&mut self, item)?;
            }
            sort_items(self.level.output.as_mut_vec(), &starts);
        } else {
            { items }.try_for_each(|item| write(&mut self, item))?;
        }
        self.close()
    }

    #[inline]
    fn close(self) -> Result {
        match self.len {
            Len::Written(len) if len == self.count => {}
            Len::Written(_) => {
                return Err(CodecError::unsupported("its `Serialize` gives a wrong length"));
            }
            Len::Open(place) => self.level.output.as_mut_vec()[place..place + 4]
                .copy_from_slice(&(self.count as u32).to_be_bytes()),
        }
        Ok(())
    }
}

macro_rules! scalars {
    ($($write:ident: $($method:ident($ty:ty))*;)*) => {$($(
        #[inline]
        fn $method(self, value: $ty) -> Result {
            let Ok(_) = encode::$write(self.output, value.into());
            Ok(())
        }
    )*)*};
}

impl<'a, P> Serializer for Level<'a, P> {
    type Ok = ();
    type Error = CodecError;
    type SerializeSeq = Items<'a, P>;
    type SerializeMap = Items<'a, P>;
    type SerializeTuple = Items<'a, P>;
    type SerializeTupleStruct = Items<'a, P>;
    type SerializeStruct = Items<'a, P>;
    type SerializeTupleVariant = Items<'a, P>;
    type SerializeStructVariant = Items<'a, P>;

    scalars! {
        write_bool: serialize_bool(bool);
        write_uint: serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64);
        write_sint: serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64);
        write_f32: serialize_f32(f32);
        write_f64: serialize_f64(f64);
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_u128(self, value: u128) -> Result {
        match value.try_into() {
            Ok(value) => self.serialize_u64(value),
            Err(_) => self.serialize_bytes(&value.to_be_bytes()),
        }
    }

    fn serialize_i128(self, value: i128) -> Result {
        match value.try_into() {
            Ok(value) => self.serialize_i64(value),
            Err(_) => self.serialize_bytes(&value.to_be_bytes()),
        }
    }

    fn serialize_char(self, value: char) -> Result {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result {
        check_len(self.len() + text.len())?;
        let Ok(()) = encode::write_str(self.output, text);
        Ok(())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        check_len(self.len() + bytes.len())?;
        let Ok(()) = encode::write_bin(self.output, bytes);
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Result {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Result {
        let start = self.len();
        value.serialize(self.reborrow())?;
        if self.output.as_slice().get(start) == Some(&Marker::Null.to_u8()) {
            return Err(CodecError::unsupported(
                "`Some(None)` and `Some(())` would read back as `None`; use an enum or a `bool`",
            ));
        }
        Ok(())
    }

    #[inline]
    fn serialize_unit(self) -> Result {
        let Ok(()) = encode::write_nil(self.output);
        Ok(())
    }

    #[inline]
    fn serialize_unit_struct(self, _: &str) -> Result {
        let Ok(_) = encode::write_array_len(self.output, 0);
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(mut self, _: &str, _: u32, name: &'static str) -> Result {
        self.name(name);
        Ok(())
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> Result {
        value.serialize(self.variant(name)?).map_err(|error| error.within(Step::Variant(name)))
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<Items<'a, P>> {
        match len {
            Some(len) => self.list(len, None),
            None => self.open(Marker::Array32),
        }
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Items<'a, P>> {
        self.open(Marker::Map32)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result {
        let items = items.into_iter();
        let list = self.serialize_seq(exact_len(&items))?;
        list.fill::<I>(items, |list, item| list.serialize_element(&item))
    }

    #[inline]
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Result {
        let map = self.serialize_map(None)?;
        map.fill::<I>(entries.into_iter(), |map, (key, value)| map.serialize_entry(&key, &value))
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Result<Items<'a, P>> {
        self.list(len, None)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &str, len: usize) -> Result<Items<'a, P>> {
        self.list(len, None)
    }

    #[inline]
    fn serialize_struct(self, _: &str, len: usize) -> Result<Items<'a, P>> {
        self.fields(len, None)
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        len: usize,
    ) -> Result<Items<'a, P>> {
        self.variant(name)?.list(len, Some(name))
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        len: usize,
    ) -> Result<Items<'a, P>> {
        self.variant(name)?.fields(len, Some(name))
    }
}

macro_rules! compounds {
    ($($($kind:ident)* => $methods:tt)*) => {$($(compounds!(@ $kind $methods);)*)*};
    (@ $kind:ident { $($method:item)* }) => {
        impl<P> ser::$kind for Items<'_, P> {
            type Ok = ();
            type Error = CodecError;

            $(#[inline] $method)*

            #[inline]
            fn end(self) -> Result {
                self.close()
            }
        }
    };
}

compounds! {
    SerializeSeq => {
        fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            check_len(self.level.len())?;
            self.member(value)
        }
    }
    SerializeTuple => {
        fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.member(value)
        }
    }
    SerializeTupleStruct SerializeTupleVariant => {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.member(value)
        }
    }
    SerializeStruct SerializeStructVariant => {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result {
            self.field(name, value)
        }
    }
    SerializeMap => {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
            self.key_start = self.level.len();
            check_len(self.key_start)?;
            self.put(key, Step::Key)
        }
        fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            value.serialize(self.level.reborrow()).map_err(|error| {
                let key = Node::take(&mut &self.level.output.as_slice()[self.key_start..]);
                error.within(Step::Entry(&key.map(shortened).unwrap_or_default()))
            })
        }
    }
}
