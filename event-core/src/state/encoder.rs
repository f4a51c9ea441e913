//! Writes a state. The serializer of rmp-serde would neither sort hash maps, nor limit the depth, nor tell
//! `Some(None)` from `None`.

use core::any::type_name;
use core::cell::RefCell;
use core::mem;

use rmp::Marker;
use rmp::encode::{self, ByteBuf};
use serde::ser::{self, SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use super::node::Document;
use super::notes::{FormCounts, Notes, Novelty};
use super::path::step_to_entry;
use super::token::{FIELD_NAME, I128, IN_ORDER, MAX_DEPTH, SOME, U128, VARIANT, too_deep};
use crate::encoding::encoder::exact_len;
use crate::encoding::error::{CodecError, CodecErrorKind, Result, Step};
use crate::encoding::layout::{mix, name_hash};
use crate::encoding::unordered::{Order, sort_items};
use crate::record::file::MAX_STATE_BYTES;
use crate::unhashed::ForChecksum;

/// Appends a value. After an error `bytes` end in a part of it.
pub fn encode(value: &impl Serialize, bytes: &mut Vec<u8>) -> Result {
    encode_noting(value, bytes, None)
}

/// The same, and it tells `novelty` of the value's forms.
pub fn encode_noting(
    value: &impl Serialize,
    bytes: &mut Vec<u8>,
    novelty: Option<&mut Novelty>,
) -> Result {
    StateOutput::new(Sorting::ToStore, novelty).append(value, bytes)
}

/// A value less what a checksum leaves out, and with the events of saved timers in the open.
pub fn encode_to_compare(value: &impl Serialize) -> Result<Vec<u8>> {
    encode_to_check(value, Sorting::ToCompare, None)
}

pub fn encode_to_check(
    value: &impl Serialize,
    sorting: Sorting,
    tally: Option<&mut FormCounts>,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    StateOutput::new(sorting, ForChecksum(tally)).append(value, &mut bytes).map(|()| bytes)
}

/// A value with nothing sorted, and the offsets of the parts that serde cannot read from its own buffer:
/// 128-bit integers, and types that have another form in text.
pub fn encode_with_hazards(value: &impl Serialize) -> Result<(Vec<u8>, Vec<u32>)> {
    let (mut output, mut bytes) =
        (StateOutput::new(Sorting::Nothing, None::<&mut Novelty>), Vec::new());
    output.hazards = Some(RefCell::default());
    output.append(value, &mut bytes)?;
    Ok((bytes, output.hazards.unwrap_or_default().into_inner()))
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
    output.as_mut_vec().extend_from_slice(&VARIANT);
    let Ok(()) = encode::write_str(output, name);
}

/// Which collections have their items sorted by their bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Sorting {
    Nothing,
    ToStore,
    ToCompare,
    /// Every list too, but no tuple.
    AlsoLists,
}

struct StateOutput<N> {
    bytes: ByteBuf,
    sorting: Sorting,
    notes: N,
    /// It is in a cell, since `is_human_readable` gets only `&self`.
    hazards: Option<RefCell<Vec<u32>>>,
}

impl<N: Notes> StateOutput<N> {
    fn new(sorting: Sorting, notes: N) -> Self {
        Self { bytes: ByteBuf::new(), sorting, notes, hazards: None }
    }

    fn append<T: Serialize>(&mut self, value: &T, bytes: &mut Vec<u8>) -> Result {
        self.bytes = ByteBuf::from_vec(mem::take(bytes));
        let (levels, type_name) = (MAX_DEPTH as u16, type_name::<T>());
        let written = value.serialize(NodeWriter { output: self, levels, somes: 0, type_name });
        *bytes = mem::take(&mut self.bytes).into_vec();
        written.and_then(|()| check_len(bytes.len())).map_err(CodecError::without_leading_dot)
    }

    #[inline]
    fn len(&self) -> usize {
        self.bytes.as_slice().len()
    }

    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.bytes.as_mut_vec().extend_from_slice(bytes);
    }

    #[inline]
    fn note_hazard(&self) {
        if let Some(hazards) = &self.hazards {
            hazards.borrow_mut().push(self.len() as u32);
        }
    }
}

/// The output, with what is known of the next value.
struct NodeWriter<'a, N> {
    output: &'a mut StateOutput<N>,
    /// How many more levels it may nest.
    levels: u16,
    /// How many `Some`s are right around it.
    somes: u16,
    type_name: &'static str,
}

/// The inside of a tuple, a struct or a collection.
struct ItemsWriter<'a, N> {
    level: NodeWriter<'a, N>,
    len: Len,
    count: usize,
    /// The variant whose payload this is.
    variant: Option<&'static str>,
    /// A hash of the names so far, for the notes.
    form: u64,
}

#[derive(Clone, Copy)]
enum Len {
    Written(usize),
    /// Four bytes at this place wait for it.
    Open(usize),
}

/// The inside of a list or a map.
struct ListOrMapWriter<'a, N> {
    items: ItemsWriter<'a, N>,
    /// Where each item starts, if they are to be sorted.
    starts: Option<Vec<usize>>,
    key_start: usize,
    /// A struct with `flatten` comes as a map of no given length, whose own keys are `str`s.
    may_have_fields: bool,
}

impl<'a, N: Notes> NodeWriter<'a, N> {
    #[inline]
    fn meet(&mut self, form: &str) -> Result {
        if N::WANTS_PRIMITIVES || self.type_name != form {
            return self.output.notes.meet(self.type_name, name_hash(form));
        }
        Ok(())
    }

    #[inline]
    fn of_type<T: ?Sized>(self) -> Self {
        Self { type_name: type_name::<T>(), ..self }
    }

    #[inline]
    fn item<T: ?Sized>(&mut self) -> NodeWriter<'_, N> {
        NodeWriter {
            output: self.output,
            levels: self.levels,
            somes: 0,
            type_name: type_name::<T>(),
        }
    }

    #[inline]
    fn deeper(self) -> Result<Self> {
        Ok(Self { levels: self.levels.checked_sub(1).ok_or_else(too_deep)?, somes: 0, ..self })
    }

    #[inline]
    fn name(&mut self, name: &'static str) {
        let Ok(()) = encode::write_str(&mut self.output.bytes, name);
    }

    #[inline]
    fn nil(self) -> Result {
        self.levels.checked_sub(self.somes).ok_or_else(too_deep)?;
        (0..self.somes).for_each(|_| self.output.put(&SOME));
        let Ok(()) = encode::write_nil(&mut self.output.bytes);
        Ok(())
    }

    fn wide_integer(mut self, signed: Option<i128>, bits: u128) -> Result {
        self.output.note_hazard();
        self.meet("128 bits")?;
        let output = self.output;
        match signed.map(|value| (u64::try_from(value), i64::try_from(value))) {
            Some((Ok(value), _)) => _ = encode::write_uint(&mut output.bytes, value),
            Some((_, Ok(value))) => _ = encode::write_sint(&mut output.bytes, value),
            _ => {
                output.put(if signed.is_some() { &I128 } else { &U128 });
                output.put(&bits.to_be_bytes());
            }
        }
        Ok(())
    }

    #[inline]
    fn variant(self, name: &'static str) -> Result<Self> {
        write_variant(name, &mut self.output.bytes);
        self.deeper()
    }

    /// `name` is that of the struct or the variant, or says what else this is.
    #[inline]
    fn items(self, len: Len, name: &str) -> Result<ItemsWriter<'a, N>> {
        Ok(ItemsWriter {
            level: self.deeper()?,
            len,
            count: 0,
            variant: None,
            form: name_hash(name),
        })
    }

    #[inline]
    fn list(self, len: usize, name: &str) -> Result<ItemsWriter<'a, N>> {
        check_len(len)?;
        let Ok(_) = encode::write_array_len(&mut self.output.bytes, len as u32);
        self.items(Len::Written(len), name)
    }

    #[inline]
    fn fields(self, len: usize, name: &str) -> Result<ItemsWriter<'a, N>> {
        let Ok(_) = encode::write_map_len(&mut self.output.bytes, len as u32);
        self.items(Len::Written(len), name)
    }

    #[inline]
    fn open(self, marker: Marker, name: &str) -> Result<ItemsWriter<'a, N>> {
        let place = self.output.len() + 1;
        self.output.put(&[marker.to_u8(), 0, 0, 0, 0]);
        self.items(Len::Open(place), name)
    }

    #[inline]
    fn sequence(self, len: Option<usize>, order: Order) -> Result<ListOrMapWriter<'a, N>> {
        let is_sorted = self.sorts(order) || self.output.sorting == Sorting::AlsoLists;
        let items = match len {
            Some(len) => self.list(len, "list")?,
            None => self.open(Marker::Array32, "list")?,
        };
        Ok(ListOrMapWriter::new(items, is_sorted))
    }

    fn map(self, order: Order) -> Result<ListOrMapWriter<'a, N>> {
        if order == Order::Meaningful {
            self.output.put(&IN_ORDER);
        }
        let is_sorted = self.sorts(order);
        Ok(ListOrMapWriter::new(self.open(Marker::Map32, "map")?, is_sorted))
    }

    #[inline]
    fn sorts(&self, order: Order) -> bool {
        let sorting = self.output.sorting;
        sorting != Sorting::Nothing && order.needs_sorting(sorting != Sorting::ToStore)
    }
}

impl<N: Notes> ItemsWriter<'_, N> {
    #[inline]
    fn put<T: Serialize + ?Sized>(&mut self, value: &T, step: Step<'_>) -> Result {
        self.count += 1;
        let variant = self.variant;
        value.serialize(self.level.item::<T>()).map_err(move |error| {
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
        self.form = mix(self.form, name_hash(name));
        self.put(value, Step::Field(name))
    }

    #[inline]
    fn close(self) -> Result {
        let NodeWriter { output, type_name, .. } = self.level;
        match self.len {
            Len::Written(len) if len == self.count => {}
            Len::Written(_) => {
                return Err(CodecError::unsupported("its `Serialize` gives a wrong length"));
            }
            Len::Open(place) => output.bytes.as_mut_vec()[place..place + 4]
                .copy_from_slice(&(self.count as u32).to_be_bytes()),
        }
        output.notes.meet(type_name, self.form)
    }
}

impl<'a, N: Notes> ListOrMapWriter<'a, N> {
    #[inline]
    fn new(items: ItemsWriter<'a, N>, is_sorted: bool) -> Self {
        Self { items, starts: is_sorted.then(Vec::new), key_start: 0, may_have_fields: false }
    }

    /// Returns where the item starts.
    #[inline]
    fn begin_item(&mut self) -> Result<usize> {
        let start = self.items.level.output.len();
        if let Some(starts) = &mut self.starts {
            starts.push(start);
        }
        check_len(start).map(|()| start)
    }

    /// Writes the length of the key that was just put in the way that marks the name of a field.
    fn mark_field_name(&mut self) {
        let bytes = self.items.level.output.bytes.as_mut_vec();
        let Ok((name, _)) = rmp::decode::read_str_from_slice(&bytes[self.key_start..]) else {
            return;
        };
        let Ok(len) = u16::try_from(name.len()) else { return };
        // A sum, since a flattened hash map may give its keys in any order.
        self.items.form = self.items.form.wrapping_add(name_hash(name));
        let head = self.key_start..bytes.len() - name.len();
        bytes.splice(head, FIELD_NAME.into_iter().chain(len.to_be_bytes()));
    }

    #[cold]
    fn within_entry(&self, error: CodecError) -> CodecError {
        match Document::take(&mut &self.items.level.output.bytes.as_slice()[self.key_start..]) {
            Ok(key) => step_to_entry(false, key.root(), |step| error.within(step)),
            Err(_) => error,
        }
    }

    #[inline]
    fn close(self) -> Result {
        if let Some(starts) = &self.starts {
            sort_items(self.items.level.output.bytes.as_mut_vec(), starts);
        }
        self.items.close()
    }
}

macro_rules! scalars {
    ($($write:ident: $($method:ident($ty:ty))*;)*) => {$($(
        #[inline]
        fn $method(mut self, value: $ty) -> Result {
            let Ok(_) = encode::$write(&mut self.output.bytes, value.into());
            self.meet(stringify!($ty))
        }
    )*)*};
}

impl<'a, N: Notes> Serializer for NodeWriter<'a, N> {
    type Ok = ();
    type Error = CodecError;
    type SerializeSeq = ListOrMapWriter<'a, N>;
    type SerializeMap = ListOrMapWriter<'a, N>;
    type SerializeTuple = ItemsWriter<'a, N>;
    type SerializeTupleStruct = ItemsWriter<'a, N>;
    type SerializeStruct = ItemsWriter<'a, N>;
    type SerializeTupleVariant = ItemsWriter<'a, N>;
    type SerializeStructVariant = ItemsWriter<'a, N>;

    scalars! {
        write_bool: serialize_bool(bool);
        write_uint: serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64);
        write_sint: serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64);
        write_f32: serialize_f32(f32);
        write_f64: serialize_f64(f64);
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        self.output.note_hazard();
        false
    }

    fn serialize_u128(self, value: u128) -> Result {
        self.wide_integer(value.try_into().ok(), value)
    }

    fn serialize_i128(self, value: i128) -> Result {
        self.wide_integer(Some(value), value.cast_unsigned())
    }

    fn serialize_char(mut self, value: char) -> Result {
        let Ok(()) = encode::write_str(&mut self.output.bytes, value.encode_utf8(&mut [0; 4]));
        self.meet("char")
    }

    #[inline]
    fn serialize_str(mut self, text: &str) -> Result {
        check_len(self.output.len() + text.len())?;
        let Ok(()) = encode::write_str(&mut self.output.bytes, text);
        // A game's own text is a `String`. A bare `str` is the name of a variant, as `tag` writes it.
        self.meet(if self.type_name == "str" { text } else { "text" })
    }

    fn serialize_bytes(mut self, bytes: &[u8]) -> Result {
        check_len(self.output.len() + bytes.len())?;
        let Ok(()) = encode::write_bin(&mut self.output.bytes, bytes);
        self.meet("bytes")
    }

    #[inline]
    fn serialize_none(mut self) -> Result {
        self.meet("None")?;
        self.nil()
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Result {
        self.meet("Some")?;
        self.somes += 1;
        if usize::from(self.somes) > MAX_DEPTH {
            return Err(too_deep());
        }
        value.serialize(self.of_type::<T>())
    }

    #[inline]
    fn serialize_unit(mut self) -> Result {
        self.meet("()")?;
        self.nil()
    }

    #[inline]
    fn serialize_unit_struct(mut self, name: &str) -> Result {
        let Ok(_) = encode::write_array_len(&mut self.output.bytes, 0);
        self.meet(name)
    }

    #[inline]
    fn serialize_unit_variant(mut self, _: &str, _: u32, name: &'static str) -> Result {
        self.name(name);
        self.meet(name)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(mut self, name: &str, value: &T) -> Result {
        self.meet(name)?;
        value.serialize(self.of_type::<T>())
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        mut self,
        _: &str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> Result {
        self.meet(name)?;
        (value.serialize(self.variant(name)?.of_type::<T>()))
            .map_err(|error| error.within(Step::Variant(name)))
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<ListOrMapWriter<'a, N>> {
        let order = Order::of_sequence(self.type_name);
        self.sequence(len, order)
    }

    fn serialize_map(self, len: Option<usize>) -> Result<ListOrMapWriter<'a, N>> {
        let order = Order::of_map(self.type_name);
        Ok(ListOrMapWriter { may_have_fields: len.is_none(), ..self.map(order)? })
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result {
        let (mut items, order) = (items.into_iter(), Order::of_sequence(type_name::<I>()));
        let mut list = self.of_type::<I>().sequence(exact_len(&items), order)?;
        items.try_for_each(|item| list.serialize_element(&item))?;
        list.close()
    }

    #[inline]
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Result {
        let mut map = self.of_type::<I>().map(Order::of_map(type_name::<I>()))?;
        entries.into_iter().try_for_each(|(key, value)| map.serialize_entry(&key, &value))?;
        map.close()
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Result<ItemsWriter<'a, N>> {
        self.list(len, "tuple")
    }

    #[inline]
    fn serialize_tuple_struct(self, name: &str, len: usize) -> Result<ItemsWriter<'a, N>> {
        self.list(len, name)
    }

    #[inline]
    fn serialize_struct(self, name: &str, len: usize) -> Result<ItemsWriter<'a, N>> {
        self.fields(len, name)
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        len: usize,
    ) -> Result<ItemsWriter<'a, N>> {
        Ok(ItemsWriter { variant: Some(name), ..self.variant(name)?.list(len, name)? })
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        len: usize,
    ) -> Result<ItemsWriter<'a, N>> {
        Ok(ItemsWriter { variant: Some(name), ..self.variant(name)?.fields(len, name)? })
    }
}

macro_rules! compounds {
    ($($($kind:ident)* => $ty:ident $methods:tt)*) => {$($(compounds!(@ $kind $ty $methods);)*)*};
    (@ $kind:ident $ty:ident { $($method:item)* }) => {
        impl<N: Notes> ser::$kind for $ty<'_, N> {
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
    SerializeTuple => ItemsWriter {
        fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.member(value)
        }
    }
    SerializeTupleStruct SerializeTupleVariant => ItemsWriter {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.member(value)
        }
    }
    SerializeStruct SerializeStructVariant => ItemsWriter {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result {
            self.field(name, value)
        }
    }
    SerializeSeq => ListOrMapWriter {
        fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.begin_item()?;
            self.items.member(value)
        }
    }
    SerializeMap => ListOrMapWriter {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
            self.key_start = self.begin_item()?;
            self.items.put(key, Step::Key)?;
            if self.may_have_fields && type_name::<T>() == "str" {
                self.mark_field_name();
            }
            Ok(())
        }
        fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            value.serialize(self.items.level.item::<T>()).map_err(|error| self.within_entry(error))
        }
    }
}
