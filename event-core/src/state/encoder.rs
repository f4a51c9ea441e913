//! The `Serializer` for a state.
//!
//! rmp-serde's serializer would not do: it does not sort hash maps, does not limit the depth, and writes
//! `Some(None)` like `None`.
//!
//! A state is encoded for one of two purposes. Bytes that are *stored* go into a save, a checkpoint or a
//! restore point, and must decode to the same state. Bytes that are only *compared* are never loaded. They
//! leave out bookkeeping that `==` ignores, and have more of their collections sorted (see `Sorting`).
//!
//! While it writes, the encoder can also report the *form* of each value, which is its Rust type with its
//! variant or its fields. `notes` explains what that is for.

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
use super::sorted_lists::SortedLists;
use super::token::{FIELD_NAME, I128, IN_ORDER, MAX_DEPTH, SOME, SORTED, U128, VARIANT, too_deep};
use crate::encoding::encoder::{exact_len, in_variant};
use crate::encoding::error::{CodecError, CodecErrorKind, Result, Step};
use crate::encoding::layout::{mix, name_hash};
use crate::encoding::unordered::{Order, sort_items};
use crate::record::file::MAX_STATE_BYTES;
use crate::unhashed::ForChecksum;

/// Encodes `value` to be stored, and appends it to `bytes`. After an error, `bytes` may end in an incomplete
/// value.
pub fn encode(value: &impl Serialize, bytes: &mut Vec<u8>) -> Result {
    encode_noting(value, bytes, None)
}

/// Encodes `value` to be stored, and appends it to `bytes`. The value's variants and sets of fields are
/// reported to `novelty`, which detects those that it has not seen before.
pub fn encode_noting(
    value: &impl Serialize,
    bytes: &mut Vec<u8>,
    novelty: Option<&mut Novelty>,
) -> Result {
    StateOutput::new(Sorting::ToStore, novelty).append(value, bytes)
}

/// Encodes `value` to be compared or printed, and not to be loaded. Like a checksum, the bytes leave out the
/// bookkeeping that `==` ignores in queues and readers. Fields that use the module `save` are not written as
/// its opaque bytes: timers are written in their plain serde form, and a registry as its checksum.
pub fn encode_to_compare(value: &impl Serialize) -> Result<Vec<u8>> {
    encode_to_check(value, Sorting::ToCompare, None)
}

/// Encodes `value` as [`encode_to_compare`] does, and also returns which of its lists had to be sorted.
pub fn encode_with_sorted_lists(value: &impl Serialize) -> Result<(Vec<u8>, SortedLists)> {
    SortedLists::take_from(&encode_to_check(value, Sorting::AndMark, None)?)
}

/// Encodes `value` as [`encode_to_compare`] does, but with the given `sorting`. If there is a `form_counts`,
/// each value's Rust type and variant is counted in it.
pub fn encode_to_check(
    value: &impl Serialize,
    sorting: Sorting,
    form_counts: Option<&mut FormCounts>,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    StateOutput::new(sorting, ForChecksum(form_counts)).append(value, &mut bytes)?;
    Ok(bytes)
}

/// A state whose type is hidden, so that the checks that encode it are compiled once and not for each game.
pub trait AnyState {
    fn encode(&self, bytes: &mut Vec<u8>) -> Result;
    fn encode_to_check(
        &self,
        sorting: Sorting,
        form_counts: Option<&mut FormCounts>,
    ) -> Result<Vec<u8>>;

    /// Encodes the state with nothing sorted, and also returns the offsets of its *hazards*. These are the
    /// parts that may fail to load under attributes such as `untagged`, where serde decodes from a temporary
    /// copy of the data: 128-bit integers, and types such as `IpAddr` that ask whether the format is
    /// human-readable.
    fn encode_with_hazards(&self) -> Result<(Vec<u8>, Vec<u32>)>;
}

impl<T: Serialize> AnyState for T {
    fn encode(&self, bytes: &mut Vec<u8>) -> Result {
        encode(self, bytes)
    }

    fn encode_to_check(
        &self,
        sorting: Sorting,
        form_counts: Option<&mut FormCounts>,
    ) -> Result<Vec<u8>> {
        encode_to_check(self, sorting, form_counts)
    }

    fn encode_with_hazards(&self) -> Result<(Vec<u8>, Vec<u32>)> {
        let (mut output, mut bytes) =
            (StateOutput::new(Sorting::Nothing, None::<&mut Novelty>), Vec::new());
        output.hazards = Some(RefCell::default());
        output.append(self, &mut bytes)?;
        Ok((bytes, output.take_hazards()))
    }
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

/// Writes the start of an enum variant, up to its name. The caller must write the payload next.
#[inline]
pub fn write_variant(name: &str, output: &mut ByteBuf) {
    output.as_mut_vec().extend_from_slice(&VARIANT);
    let Ok(()) = encode::write_str(output, name);
}

/// Which collections have their items sorted by their bytes, so that equal values give equal bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Sorting {
    /// Every collection keeps the order in which it iterates.
    Nothing,
    /// Only the types that are recognized by name as hash maps or hash sets are sorted.
    ToStore,
    /// All that `ToStore` sorts is sorted, and so are maps and hash sets of unrecognized types, whose order
    /// may or may not have a meaning.
    ToCompare,
    /// All that `ToCompare` sorts is sorted, and a mark is written before each such list.
    AndMark,
    /// Every list is sorted, as well as all that `ToCompare` sorts. Tuples keep their order.
    AlsoLists,
}

struct StateOutput<N> {
    bytes: ByteBuf,
    sorting: Sorting,
    notes: N,
    /// The offsets of the values that may fail to load under `flatten`, `tag` or `untagged`, such as 128-bit
    /// integers. It is `None` unless the caller wants them. The list is in a `RefCell` because
    /// `is_human_readable` adds to it, and gets only `&self`.
    hazards: Option<RefCell<Vec<u32>>>,
}

impl<N: Notes> StateOutput<N> {
    fn new(sorting: Sorting, notes: N) -> Self {
        Self { bytes: ByteBuf::new(), sorting, notes, hazards: None }
    }

    fn append<T: Serialize>(&mut self, value: &T, bytes: &mut Vec<u8>) -> Result {
        let written = value.serialize(self.begin(type_name::<T>(), bytes));
        self.finish(written, bytes)
    }

    /// Takes over `bytes`, and returns the writer of a whole state, which appends to them.
    fn begin(&mut self, type_name: &'static str, bytes: &mut Vec<u8>) -> NodeWriter<'_, N> {
        self.bytes = ByteBuf::from_vec(mem::take(bytes));
        NodeWriter { output: self, levels: MAX_DEPTH as u16, somes: 0, type_name }
    }

    /// Gives `bytes` back. `written` is the result of serializing the state.
    fn finish(&mut self, written: Result, bytes: &mut Vec<u8>) -> Result {
        *bytes = mem::take(&mut self.bytes).into_vec();
        written.and_then(|()| check_len(bytes.len())).map_err(CodecError::without_leading_dot)
    }

    fn take_hazards(&mut self) -> Vec<u32> {
        self.hazards.take().unwrap_or_default().into_inner()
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

/// The `Serializer` of one value.
struct NodeWriter<'a, N> {
    output: &'a mut StateOutput<N>,
    /// How many more levels of nesting are allowed inside this value.
    levels: u16,
    /// How many `Some`s are directly around this value. They are written only if the value turns out to be
    /// nil, as in `Some(None)`.
    somes: u16,
    type_name: &'static str,
}

/// Writes the items of a tuple, a struct or a collection.
struct ItemsWriter<'a, N> {
    level: NodeWriter<'a, N>,
    len: Len,
    count: usize,
    /// The name of the enum variant whose payload these items are, if any, for the path of an error.
    variant: Option<&'static str>,
    /// A hash of the name of the struct or the variant, and of the field names that have been written so far.
    /// At the end it goes to the output's `notes`, which track the variants and sets of fields in a state.
    form: u64,
}

/// The length of a collection that is being written.
#[derive(Clone, Copy)]
enum Len {
    /// This length has been written already, and the number of items must match it.
    Written(usize),
    /// The length is not written yet. Four bytes are reserved for it at this offset in the output.
    Open(usize),
}

/// Writes the items of a list or a map, and sorts them at the end if that is needed.
struct ListOrMapWriter<'a, N> {
    items: ItemsWriter<'a, N>,
    /// The offset in the output at which each element or entry starts. It is `None` if they are not to be
    /// sorted.
    starts: Option<Vec<usize>>,
    key_start: usize,
    /// Whether this map may really be a struct with `flatten`. serde writes such a struct as a map with no
    /// length given, and passes its field names as keys of the type `str`.
    may_have_fields: bool,
}

impl<'a, N: Notes> NodeWriter<'a, N> {
    /// Reports how this value was serialized to the output's `notes`, which track the types and variants in a
    /// state. `form` is the name of its variant or struct, or of its kind of scalar. A primitive such as a
    /// plain `u32` is reported only if `N::WANTS_PRIMITIVES` is set.
    #[inline]
    fn note_form(&mut self, form: &str) -> Result {
        if N::WANTS_PRIMITIVES || self.type_name != form {
            return self.output.notes.note_form(self.type_name, name_hash(form));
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

    /// Writes `None` or `()`, after a marker for each `Some` around it.
    #[inline]
    fn nil(self) -> Result {
        self.levels.checked_sub(self.somes).ok_or_else(too_deep)?;
        (0..self.somes).for_each(|_| self.output.put(&SOME));
        let Ok(()) = encode::write_nil(&mut self.output.bytes);
        Ok(())
    }

    /// Writes an `i128` or a `u128`, as an ordinary integer if it fits in 64 bits. `signed` is the value if
    /// it fits in an `i128`.
    fn wide_integer(mut self, signed: Option<i128>, bits: u128) -> Result {
        self.output.note_hazard();
        self.note_form("128 bits")?;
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

    /// Returns the writer for the items of a value whose header has been written. `name` is the name of the
    /// struct or the variant, or else a word such as "list". It is not written, and only starts the hash
    /// `ItemsWriter::form`.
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

    /// Starts a list or a map whose 32-bit length is filled in once its items have been written.
    #[inline]
    fn open(self, marker: Marker, name: &str) -> Result<ItemsWriter<'a, N>> {
        let place = self.output.len() + 1;
        self.output.put(&[marker.to_u8(), 0, 0, 0, 0]);
        self.items(Len::Open(place), name)
    }

    #[inline]
    fn sequence(self, len: Option<usize>, order: Order) -> Result<ListOrMapWriter<'a, N>> {
        let is_sorted = self.sorts(order) || self.output.sorting == Sorting::AlsoLists;
        if is_sorted && self.output.sorting == Sorting::AndMark {
            self.output.put(&[SORTED]);
        }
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

/// If writing an item has failed, adds `step` and the variant that holds the item, if any, to the error's path.
#[inline]
fn within_item(written: Result, step: Step<'_>, variant: Option<&'static str>) -> Result {
    written.map_err(move |error| {
        error.within(step).within(variant.map_or(Step::Inside, Step::Variant))
    })
}

impl<N: Notes> ItemsWriter<'_, N> {
    #[inline]
    fn put<T: Serialize + ?Sized>(&mut self, value: &T, step: Step<'_>) -> Result {
        self.count += 1;
        let variant = self.variant;
        within_item(value.serialize(self.level.item::<T>()), step, variant)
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
        output.notes.note_form(type_name, self.form)
    }
}

impl<'a, N: Notes> ListOrMapWriter<'a, N> {
    #[inline]
    fn new(items: ItemsWriter<'a, N>, is_sorted: bool) -> Self {
        Self { items, starts: is_sorted.then(Vec::new), key_start: 0, may_have_fields: false }
    }

    /// Notes the start of an element or an entry for sorting, and returns its offset. It fails if the output
    /// is already over the limit on a state's size.
    #[inline]
    fn begin_item(&mut self) -> Result<usize> {
        let start = self.items.level.output.len();
        if let Some(starts) = &mut self.starts {
            starts.push(start);
        }
        check_len(start).map(|()| start)
    }

    /// Marks the map key that was just written as the name of a field, by rewriting the string's header with
    /// a 32-bit length.
    fn mark_field_name(&mut self) {
        let bytes = self.items.level.output.bytes.as_mut_vec();
        let Ok((name, _)) = rmp::decode::read_str_from_slice(&bytes[self.key_start..]) else {
            return;
        };
        let Ok(len) = u16::try_from(name.len()) else { return };
        // The hashes of the field names are summed, so that their order does not matter: a flattened hash map
        // may give its keys in any order.
        self.items.form = self.items.form.wrapping_add(name_hash(name));
        let head = self.key_start..bytes.len() - name.len();
        bytes.splice(head, FIELD_NAME.into_iter().chain(len.to_be_bytes()));
    }

    /// Adds the last key to the path of an error that came from that key's value.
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
            self.note_form(stringify!($ty))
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
        self.note_form("char")
    }

    #[inline]
    fn serialize_str(mut self, text: &str) -> Result {
        check_len(self.output.len() + text.len())?;
        let Ok(()) = encode::write_str(&mut self.output.bytes, text);
        // `#[serde(tag = "..")]` writes a variant's name as a bare `str`, so report the text of a `str`, as
        // for any other variant. A game's own text has a type such as `String`, and its content does not
        // matter.
        self.note_form(if self.type_name == "str" { text } else { "text" })
    }

    fn serialize_bytes(mut self, bytes: &[u8]) -> Result {
        check_len(self.output.len() + bytes.len())?;
        let Ok(()) = encode::write_bin(&mut self.output.bytes, bytes);
        self.note_form("bytes")
    }

    #[inline]
    fn serialize_none(mut self) -> Result {
        self.note_form("None")?;
        self.nil()
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Result {
        self.note_form("Some")?;
        self.somes += 1;
        if usize::from(self.somes) > MAX_DEPTH {
            return Err(too_deep());
        }
        value.serialize(self.of_type::<T>())
    }

    #[inline]
    fn serialize_unit(mut self) -> Result {
        self.note_form("()")?;
        self.nil()
    }

    #[inline]
    fn serialize_unit_struct(mut self, name: &str) -> Result {
        let Ok(_) = encode::write_array_len(&mut self.output.bytes, 0);
        self.note_form(name)
    }

    #[inline]
    fn serialize_unit_variant(mut self, _: &str, _: u32, name: &'static str) -> Result {
        self.name(name);
        self.note_form(name)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(mut self, name: &str, value: &T) -> Result {
        self.note_form(name)?;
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
        self.note_form(name)?;
        in_variant(name, value.serialize(self.variant(name)?.of_type::<T>()))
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
        let (items, order) = (items.into_iter(), Order::of_sequence(type_name::<I>()));
        let mut list = self.of_type::<I>().sequence(exact_len(&items), order)?;
        for item in items {
            list.serialize_element(&item)?;
        }
        list.close()
    }

    #[inline]
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Result {
        let mut map = self.of_type::<I>().map(Order::of_map(type_name::<I>()))?;
        for (key, value) in entries {
            map.serialize_entry(&key, &value)?;
        }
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
