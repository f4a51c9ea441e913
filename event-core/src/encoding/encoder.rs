//! A serializer that writes postcard's format, and can check each call against a layout as it goes.
//!
//! postcard itself encodes the scalars. A compound value is just its parts, one after another. Those are
//! written here, in order to enforce the limits, to give errors a path, and to keep the messages that
//! postcard's error type drops.
//!
//! The type parameter `O` is the `Output` that receives the bytes. `P` is the *place*: how far the value
//! has got through its layout. Each serializer method returns the place after what it wrote, and that
//! place is *lost* if the calls did not match the layout. With `P = ()`, nothing is checked.

use core::any::type_name;
use core::fmt::{self, Display, Write};
use core::mem;

use serde::ser::{self, SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use super::error::{CodecError, Result, Step};
use super::layout::Wire;
use super::limits::{Budget, Limits};
use super::output::{AsFlavor, Output};
use super::place::ShapePosition;
use super::unordered::Order;

/// The NaN that a checksum hashes in place of every `f32` NaN. The bits of a computed NaN, and even those
/// of `f32::NAN`, differ between platforms.
const NAN_32: f32 = f32::from_bits(0x7fc0_0000);
const NAN_64: f64 = f64::from_bits(0x7ff8_0000_0000_0000);

/// The marker that a checksum hashes in place of a skipped field, and before and after a collection of
/// unknown length. A checksum otherwise hashes a value's postcard bytes, and postcard has no form for those two
/// cases, which a runner's state may contain.
const GAP: [u8; 8] = *b"\xff\xffabsent";

pub struct Encoder<O = Vec<u8>> {
    pub output: O,
    pub budget: Budget,
    /// Whether the bytes will only be compared, and not stored. If so, the items of a map or a hash set are
    /// sorted even if its type is not recognized, and so its order might have a meaning.
    is_for_comparison: bool,
}

impl<O: Output> Encoder<O> {
    pub fn new(output: O, limits: Limits) -> Self {
        Self { output, budget: Budget::new(limits), is_for_comparison: false }
    }

    pub fn for_comparison(output: O, limits: Limits) -> Self {
        Self { is_for_comparison: true, ..Self::new(output, limits) }
    }

    /// Writes a value without checking that its `Serialize` makes the calls that its `Deserialize` expects.
    #[inline]
    pub fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.value_from((), value)
    }

    /// Writes each of `values` as [`value`](Self::value) does, with no length before them.
    #[inline]
    pub fn values<T: Serialize>(&mut self, values: &[T]) -> Result {
        for value in values {
            self.value(value)?;
        }
        Ok(())
    }

    /// Writes a value, and compares its serializer calls with the expected ones from `place` on. Returns the
    /// place after the value, which shows whether a mismatch was found.
    #[inline]
    pub fn value_from<T: Serialize + ?Sized, P: ShapePosition>(
        &mut self,
        place: P,
        value: &T,
    ) -> Result<P> {
        let levels = self.budget.limits.depth;
        value.serialize(ValueWriter { encoder: self, levels, place, type_name: type_name::<T> })
    }

    /// Writes a value directly with postcard, which applies no limits. Use it only for types that do not
    /// nest.
    #[inline]
    pub fn scalar<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        let mut postcard = postcard::Serializer { output: AsFlavor(&mut self.output) };
        value.serialize(&mut postcard).map_err(CodecError::postcard)
    }

    #[inline]
    fn short_scalar<T: Serialize>(&mut self, value: T) -> Result {
        self.scalar(&value)
    }

    /// Writes a scalar whose encoding takes a lot of code. It is never inlined, so that its callers stay
    /// small enough to be inlined themselves, and their place in the layout stays in registers.
    #[inline(never)]
    fn long_scalar<T: Serialize>(&mut self, value: T) -> Result {
        self.scalar(&value)
    }

    /// Writes an unsigned integer as a varint. Most take one or two bytes, and are written inline because
    /// a function call would double their cost.
    #[inline(always)]
    fn unsigned(&mut self, value: impl Into<u64>) -> Result {
        match value.into() {
            value @ ..0x80 => self.output.put_byte(value as u8),
            value @ 0x80..0x4000 => self.output.put(&[value as u8 | 0x80, (value >> 7) as u8]),
            value => return self.long_scalar(value),
        }
        Ok(())
    }

    #[inline]
    fn signed<T: Serialize + Copy + Into<i128>>(&mut self, value: T) -> Result {
        if value.into() != 0 {
            self.output.zigzag();
        }
        self.long_scalar(value)
    }

    /// Returns `after`. If the serializer calls matched the expected ones up to the place `before`, but no
    /// longer do at `after`, this also reports `step` to the output, as a part of the path to the mismatch.
    #[inline]
    fn note_loss<P: ShapePosition>(
        &mut self,
        before: P,
        after: P,
        step: impl Fn() -> Step<'static>,
    ) -> P {
        if O::WANTS_PATH_TO_LOSS && after.is_lost() && !before.is_lost() {
            self.output.lost_within(step());
        }
        after
    }

    /// Tells the output that the part which began at the mark `start` has failed, and adds `step` to the path
    /// of `error`. Release builds must inline this, so that the places stay in registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn abandon_part<P: ShapePosition>(
        &mut self,
        start: usize,
        before: P,
        after: P,
        step: impl Fn() -> Step<'static> + Copy,
        error: CodecError,
    ) -> CodecError {
        self.output.abandon(start);
        self.note_loss(before, after, step);
        error.within(step())
    }
}

/// Functions that build a step of a path only when it is needed. A closure in a generic method would be a
/// new type for each type of value, and all that takes it would be compiled again.
mod lazy_step {
    use super::Step;

    #[inline]
    pub fn field(name: &'static str) -> impl Fn() -> Step<'static> + Copy {
        move || Step::Field(name)
    }

    #[inline]
    pub fn position(position: usize) -> impl Fn() -> Step<'static> + Copy {
        move || Step::Position(position)
    }

    #[inline]
    pub fn element() -> Step<'static> {
        Step::Element
    }

    #[inline]
    pub fn key() -> Step<'static> {
        Step::Key
    }

    #[inline]
    pub fn inside() -> Step<'static> {
        Step::Inside
    }
}

/// The `Serializer` for one value.
///
/// Its `Ok` type is the place after the value, in the list of expected serializer calls. A `Serialize` impl
/// cannot construct that type, so it can only return a place that this serializer gave to it.
struct ValueWriter<'a, O, P> {
    encoder: &'a mut Encoder<O>,
    /// How many more levels the value may nest.
    levels: usize,
    place: P,
    /// Returns the name of the value's Rust type. serde writes a set like a list, so only this name shows
    /// that a sequence is a hash set.
    type_name: fn() -> &'static str,
}

/// Writes the members of a struct or a tuple.
struct MembersWriter<'a, O, P> {
    level: ValueWriter<'a, O, P>,
    position: usize,
}

/// Writes the payload of a variant. `before` and `after` are the places before and after the whole enum, in
/// the list of expected serializer calls.
struct VariantWriter<'a, O, P> {
    members: MembersWriter<'a, O, P>,
    variant: &'static str,
    before: P,
    after: P,
}

/// Writes the elements of a sequence, or the entries of a map.
struct CollectionWriter<'a, O: Output, P> {
    level: ValueWriter<'a, O, P>,
    /// The place at which each element starts, in the list of expected serializer calls.
    start: P,
    /// The place after the whole collection, in the list of expected serializer calls.
    after: P,
    /// How many elements are still to come, according to the announced length. It wraps around if too
    /// many are written, so it ends at 0 only if the length was right.
    left: usize,
    /// Whether a map's key has been written, and its value has not.
    has_lone_key: bool,
    /// Whether the collection goes into a checksum with no length before it, so that its end must be
    /// marked.
    needs_end: bool,
    /// What the output keeps in order to make the result independent of the order of the items, or `None` if
    /// they are written in the order given.
    unordered: Option<O::Unordered>,
}

impl<'a, O: Output, P: ShapePosition> ValueWriter<'a, O, P> {
    #[inline]
    fn scalar<T: Serialize + ?Sized>(self, wire: Wire, value: &T) -> Result<P> {
        self.encoder.scalar(value)?;
        Ok(self.place.scalar(wire))
    }

    #[inline]
    fn deeper(self, place: P) -> Result<Self> {
        Ok(Self { levels: self.encoder.budget.descend(self.levels)?, place, ..self })
    }

    #[inline]
    fn of_type<T: ?Sized>(self) -> Self {
        Self { type_name: type_name::<T>, ..self }
    }

    /// Writes one field, element or key, whose expected serializer calls start at `place`, and moves
    /// `self.place` past them. `step` names the part in the path of an error.
    #[inline(always)]
    fn part<T: Serialize + ?Sized>(
        &mut self,
        place: P,
        step: impl Fn() -> Step<'static> + Copy,
        value: &T,
    ) -> Result {
        // Mark `self.place` as a mismatch until `value` has been written, in case the caller goes on after an
        // error or a panic.
        let before = mem::replace(&mut self.place, place.lost());
        let start = self.encoder.output.mark();
        let (encoder, levels) = (&mut *self.encoder, self.levels);
        let level = ValueWriter { encoder, levels, place, type_name: type_name::<T> };
        match value.serialize(level) {
            Ok(after) => {
                self.place = self.encoder.note_loss(before, after, step);
                Ok(())
            }
            Err(error) => Err(self.encoder.abandon_part(start, before, self.place, step, error)),
        }
    }

    #[inline]
    fn members(self) -> Result<MembersWriter<'a, O, P>> {
        let place = self.place;
        Ok(MembersWriter { level: self.deeper(place)?, position: 0 })
    }

    #[inline]
    fn collection(self, len: Option<usize>, order: Order) -> Result<CollectionWriter<'a, O, P>> {
        let hides_order = order.needs_sorting(self.encoder.is_for_comparison);
        let left = len.unwrap_or(0);
        // A checksum needs no length for an unordered collection, since it adds up the hashes of the
        // items.
        let needs_end = O::IS_CHECKSUM && !hides_order && len.is_none();
        if needs_end {
            self.encoder.output.put(&GAP);
        } else if !(O::IS_CHECKSUM && hides_order) {
            len.ok_or_else(unknown_length)?;
            self.encoder.budget.spend_elements(left)?;
            self.encoder.scalar(&left)?;
        }
        let (start, after) = self.place.enter(Wire::Collection);
        let level = self.deeper(start)?;
        let unordered = hides_order.then(|| level.encoder.output.begin_unordered());
        Ok(CollectionWriter {
            level,
            start,
            after,
            left,
            has_lone_key: false,
            needs_end,
            unordered,
        })
    }

    /// Writes a variant's index. Returns two places in the list of expected serializer calls: at the start of
    /// the payload, and after the enum.
    #[inline]
    fn variant(&mut self, index: u32, name: &'static str) -> Result<(P, P)> {
        self.encoder.output.name(name, true);
        self.encoder.scalar(&index)?;
        Ok(self.place.enter_variant(index, name))
    }

    #[inline]
    fn payload(mut self, index: u32, name: &'static str) -> Result<VariantWriter<'a, O, P>> {
        let before = self.place;
        let (start, after) = self.variant(index, name)?;
        let members = MembersWriter { level: self.deeper(start)?, position: 0 };
        Ok(VariantWriter { members, variant: name, before, after })
    }
}

macro_rules! scalars {
    ($write:ident: $($method:ident($ty:ty) $wire:ident)*) => {$(
        #[inline(always)]
        fn $method(self, value: $ty) -> Result<P> {
            self.encoder.$write(value)?;
            Ok(self.place.scalar(Wire::$wire))
        }
    )*};
}

impl<'a, O: Output, P: ShapePosition> Serializer for ValueWriter<'a, O, P> {
    type Ok = P;
    type Error = CodecError;
    type SerializeSeq = CollectionWriter<'a, O, P>;
    type SerializeMap = CollectionWriter<'a, O, P>;
    type SerializeTuple = MembersWriter<'a, O, P>;
    type SerializeTupleStruct = MembersWriter<'a, O, P>;
    type SerializeStruct = MembersWriter<'a, O, P>;
    type SerializeTupleVariant = VariantWriter<'a, O, P>;
    type SerializeStructVariant = VariantWriter<'a, O, P>;

    scalars! { short_scalar: serialize_bool(bool) Bool  serialize_i8(i8) I8  serialize_u8(u8) U8 }
    scalars! { unsigned: serialize_u16(u16) U16  serialize_u32(u32) U32  serialize_u64(u64) U64 }
    scalars! { long_scalar:
        serialize_u128(u128) U128  serialize_char(char) Char  serialize_str(&str) String
    }
    scalars! { signed:
        serialize_i16(i16) I16  serialize_i32(i32) I32  serialize_i64(i64) I64
        serialize_i128(i128) I128
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline]
    fn serialize_f32(self, value: f32) -> Result<P> {
        self.scalar(Wire::F32, &if O::IS_CHECKSUM && value.is_nan() { NAN_32 } else { value })
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Result<P> {
        self.scalar(Wire::F64, &if O::IS_CHECKSUM && value.is_nan() { NAN_64 } else { value })
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<P> {
        self.encoder.scalar(&bytes.len())?;
        self.encoder.output.put(bytes);
        Ok(self.place.scalar(Wire::Bytes))
    }

    /// Writes the `Display` text of `value` as a string. A string's length comes before its text, so the
    /// value is formatted twice: to measure the text, and then to write it. If the two texts differ in
    /// length, the written length is wrong. The result is then marked as not matching what `Deserialize`
    /// expects, so that `encode_checked` tests the value by decoding it.
    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<P> {
        let len = print(&value, &mut |_| {})?;
        self.encoder.scalar(&len)?;
        let has_same_len = print(&value, &mut |text| self.encoder.output.put(text))? == len;
        Ok(if has_same_len { self.place.scalar(Wire::String) } else { self.place.lost() })
    }

    #[inline]
    fn serialize_none(self) -> Result<P> {
        self.scalar(Wire::Option, &false)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<P> {
        self.encoder.scalar(&true)?;
        let (start, after) = self.place.enter(Wire::Option);
        Ok(value.serialize(self.deeper(start)?.of_type::<T>())?.leave(after))
    }

    #[inline]
    fn serialize_unit(self) -> Result<P> {
        Ok(self.place)
    }

    #[inline]
    fn serialize_unit_struct(self, _: &str) -> Result<P> {
        Ok(self.place)
    }

    #[inline]
    fn serialize_unit_variant(mut self, _: &str, index: u32, name: &'static str) -> Result<P> {
        let (start, after) = self.variant(index, name)?;
        Ok(self.encoder.note_loss(self.place, start.leave(after), || Step::Variant(name)))
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<P> {
        value.serialize(self.members()?.level.of_type::<T>())
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        index: u32,
        name: &'static str,
        value: &T,
    ) -> Result<P> {
        let mut payload = self.payload(index, name)?;
        let level = &mut payload.members.level;
        in_variant(name, level.part(level.place, lazy_step::inside, value))?;
        payload.close()
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<Self::SerializeSeq> {
        let order = Order::of_sequence((self.type_name)());
        self.collection(len, order)
    }

    #[inline]
    fn serialize_map(self, len: Option<usize>) -> Result<Self::SerializeMap> {
        let order = Order::of_map((self.type_name)());
        self.collection(len, order)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<P> {
        let (mut items, order) = (items.into_iter(), Order::of_sequence(type_name::<I>()));
        if O::IS_CHECKSUM && exact_len(&items).is_none() {
            // Count the items first, so that equal lists have equal checksums. Otherwise a filter over an
            // empty list, which knows its length, would differ from a filter that drops every item, which
            // does not.
            let items = Vec::from_iter(items);
            let mut list = self.collection(Some(items.len()), order)?;
            for item in &items {
                list.serialize_element(item)?;
            }
            return list.close();
        }
        let mut list = self.collection(exact_len(&items), order)?;
        items.try_for_each(|item| list.serialize_element(&item))?;
        list.close()
    }

    #[inline]
    fn collect_map<K: Serialize, V: Serialize, I>(self, entries: I) -> Result<P>
    where
        I: IntoIterator<Item = (K, V)>,
    {
        let (mut entries, order) = (entries.into_iter(), Order::of_map(type_name::<I>()));
        if O::IS_CHECKSUM && exact_len(&entries).is_none() {
            // Count the entries first, so that the checksum does not depend on whether the iterator knows
            // its length.
            let entries = Vec::from_iter(entries);
            let mut map = self.collection(Some(entries.len()), order)?;
            for (key, value) in &entries {
                map.serialize_entry(key, value)?;
            }
            return map.close();
        }
        let mut map = self.collection(exact_len(&entries), order)?;
        entries.try_for_each(|(key, value)| map.serialize_entry(&key, &value))?;
        map.close()
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self::SerializeTuple> {
        self.members()
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self::SerializeTupleStruct> {
        self.members()
    }

    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self::SerializeStruct> {
        self.members()
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: &str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Self::SerializeTupleVariant> {
        self.payload(index, name)
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Self::SerializeStructVariant> {
        self.payload(index, name)
    }
}

pub fn exact_len(items: &impl Iterator) -> Option<usize> {
    let (least, most) = items.size_hint();
    if most == Some(least) { most } else { None }
}

/// Passes the text of `value` to `put`, piece by piece, and returns its length in bytes.
fn print(value: &dyn Display, put: &mut dyn FnMut(&[u8])) -> Result<usize> {
    struct Printer<'a>(usize, &'a mut dyn FnMut(&[u8]));

    impl Write for Printer<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 += text.len();
            (self.1)(text.as_bytes());
            Ok(())
        }
    }

    let mut printer = Printer(0, put);
    write!(printer, "{value}").map_err(|_| CodecError::invalid("its `Display` failed"))?;
    Ok(printer.0)
}

impl<O: Output, P: ShapePosition> MembersWriter<'_, O, P> {
    #[inline(always)]
    fn unnamed<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        let position = self.position;
        self.position += 1;
        self.level.part(self.level.place, lazy_step::position(position), value)
    }

    #[inline(always)]
    fn named<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result {
        self.level.encoder.output.name(name, false);
        let start = self.level.encoder.output.mark();
        self.level.part(self.level.place.field(name), lazy_step::field(name), value)?;
        self.level.encoder.output.end_field(name, start, [type_name::<T>, self.level.type_name]);
        Ok(())
    }

    fn skip(&mut self, name: &'static str) -> Result {
        if !O::IS_CHECKSUM {
            return Err(skipped(name));
        }
        self.level.encoder.output.put(&GAP);
        Ok(())
    }

    #[inline]
    fn close(self) -> Result<P> {
        Ok(self.level.place)
    }
}

/// Adds `variant` to the path of any error from writing a part of its payload.
#[inline(always)]
pub fn in_variant(variant: &'static str, written: Result) -> Result {
    written.map_err(move |error| error.within(Step::Variant(variant)))
}

impl<O: Output, P: ShapePosition> VariantWriter<'_, O, P> {
    #[inline]
    fn close(self) -> Result<P> {
        let ValueWriter { encoder, place, .. } = self.members.level;
        Ok(encoder.note_loss(self.before, place.leave(self.after), || Step::Variant(self.variant)))
    }
}

impl<O: Output, P: ShapePosition> CollectionWriter<'_, O, P> {
    #[inline(always)]
    fn element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.level.part(self.level.place, lazy_step::element, value)?;
        let ValueWriter { encoder, place, .. } = &mut self.level;
        *place = encoder.note_loss(*place, place.leave(self.start), lazy_step::element);
        if let Some(unordered) = &mut self.unordered {
            encoder.output.end_item(unordered);
        }
        (self.left, self.has_lone_key) = (self.left.wrapping_sub(1), false);
        Ok(())
    }

    #[inline]
    fn close(self) -> Result<P> {
        if let Some(unordered) = self.unordered {
            self.level.encoder.output.end_unordered(unordered);
        }
        if O::IS_CHECKSUM && self.needs_end {
            self.level.encoder.output.put(&GAP);
        }
        let is_whole = self.left == 0 && !self.has_lone_key && !self.level.place.is_lost();
        Ok(if is_whole { self.after } else { self.after.lost() })
    }
}

#[cold]
fn unknown_length() -> CodecError {
    CodecError::unsupported(
        "postcard needs a collection's length first, which `flatten` and some iterators do not give; \
         use a nested struct, or collect the iterator",
    )
}

#[cold]
fn skipped(field: &str) -> CodecError {
    let message = "postcard cannot tell that a field was left out; remove `skip_serializing_if`";
    CodecError::unsupported(message).within(Step::Field(field))
}

macro_rules! compounds {
    ($($kind:ident for $ty:ident { $($method:item)* })*) => {$(
        impl<O: Output, P: ShapePosition> ser::$kind for $ty<'_, O, P> {
            type Ok = P;
            type Error = CodecError;

            // Inlining is forced only in release builds. A debug build would reserve separate stack space
            // for each inlined field, at every level of a deeply nested value.
            $(#[cfg_attr(not(debug_assertions), inline(always))] $method)*

            #[inline]
            fn end(self) -> Result<P> {
                self.close()
            }
        }
    )*};
}

compounds! {
    SerializeSeq for CollectionWriter {
        fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.element(value)
        }
    }
    SerializeMap for CollectionWriter {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
            self.has_lone_key = true;
            self.level.part(self.level.place, lazy_step::key, key)
        }
        fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.element(value)
        }
    }
    SerializeTuple for MembersWriter {
        fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.unnamed(value)
        }
    }
    SerializeTupleStruct for MembersWriter {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            self.unnamed(value)
        }
    }
    SerializeStruct for MembersWriter {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result {
            self.named(name, value)
        }
        fn skip_field(&mut self, name: &'static str) -> Result {
            self.skip(name)
        }
    }
    SerializeTupleVariant for VariantWriter {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
            in_variant(self.variant, self.members.unnamed(value))
        }
    }
    SerializeStructVariant for VariantWriter {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result {
            in_variant(self.variant, self.members.named(name, value))
        }
        fn skip_field(&mut self, name: &'static str) -> Result {
            in_variant(self.variant, self.members.skip(name))
        }
    }
}
