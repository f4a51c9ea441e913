//! Reads a game's state into a `GameReading`. It does so as a serde `Serializer`, which is told the name of
//! each field, variant and type.

use std::any::type_name;
use std::fmt::Error;

use serde::{Serialize, Serializer, ser};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::{GameReading, GameValue, LONGEST_VALUE, PathLabel, Sort, hash, mix};
use crate::shapes::Number;

/// From this depth of nesting on, a path (a chain of fields, such as `units[..].health`) is identified by
/// its first segments and its last one, without those in between. This keeps a recursive type from having
/// an unlimited number of paths.
const NAMED_DEPTH: u16 = 16;
/// The deepest nesting of values that is visited when the state is read, so that reading cannot overflow
/// the stack. A runner cannot store a deeper state anyway.
const MAX_DEPTH: u16 = 1024;
/// In a tuple or an array of up to this many members, each member has its own path. In a longer one, all
/// members share one path, as the elements of a list do.
const SHORT_TUPLE: usize = 4;

impl GameReading<'_> {
    /// Summarizes the game's state by path (such as `units[..].health`), replacing the previous summary of
    /// the state. If the state fails to serialize, the part before the error is used. The error is ignored
    /// here, because saving the state will report it.
    pub fn read_state<S: Serialize>(&mut self, state: &S) {
        self.restart(true);
        (self.cost, self.clutter) = (0, 0);
        _ = PathLabel::default().read(self, state);
        // Sort each path's values, so that the iteration order of a hash map cannot affect which one the
        // search picks to reuse in an input.
        let paths = self.paths.values_mut().filter(|path| path.is_state);
        paths.for_each(|path| path.values.sort_unstable());
    }
}

/// A short description of a value that was just read. The struct or the collection around the value uses it, for
/// example to tell whether its items form a position.
enum ValueSummary {
    /// A number whose magnitude is below 128, which could be a coordinate of a position.
    SmallNumber(i8),
    /// A struct, an enum, a tuple or a collection, with the hash of its type's name, or 0 if it has no
    /// name.
    Named(u64),
    /// Any other value.
    Nothing,
}

type SerdeName = &'static str;
type Read = Result<ValueSummary, Error>;

impl PathLabel {
    /// Returns the label of a child path. `name` identifies the new segment, for example by the hash of a
    /// field's name.
    #[inline]
    fn step(self, name: u64) -> Self {
        let path = mix(self.stem, name);
        let depth = self.depth + 1;
        let stem = if depth < NAMED_DEPTH { path } else { self.stem };
        Self { path, depth, stem, type_name: 0, ..self }
    }

    /// Returns the label for one element of a collection. The path stays the same, and only `element`
    /// changes.
    #[inline]
    fn at(self, index_or_key: u64) -> Self {
        Self { element: mix(self.element, index_or_key), ..self }
    }

    /// Reads `value`, and everything in it, as the value at this label's path.
    fn read<T: Serialize + ?Sized>(self, reading: &mut GameReading<'_>, value: &T) -> Read {
        if self.depth > MAX_DEPTH {
            return Err(Error);
        }
        reading.cost += 1;
        let name = type_name::<T>();
        let layout = ItemLayout::Members;
        let point = Some(0);
        let reader = StateReader { reading, label: self, name, layout, count: 0, filled: 0, point };
        let summary = value.serialize(reader)?;
        if let ValueSummary::Named(type_name) = summary
            && reading.labels.input_types.contains(&type_name)
            && let Ok(bytes) = postcard::to_slice(value, &mut [0; LONGEST_VALUE])
        {
            reading.add_encoded(Self { type_name, ..self }, Sort::Named, bytes);
        }
        Ok(summary)
    }
}

/// A serde `Serializer` that writes no bytes, but adds one value of the game's state to a `GameReading`.
/// For a struct or a collection, it also visits the fields or elements inside, which are called its items.
struct StateReader<'r, 'a> {
    reading: &'r mut GameReading<'a>,
    label: PathLabel,
    /// The name of the value's type. It starts as Rust's `type_name`, which is needed to recognize sets,
    /// and is replaced once serde gives a name.
    name: &'static str,
    layout: ItemLayout,
    /// How many of the items directly inside this value (its fields, elements or map entries) have been
    /// read so far. It is also the index of the next item.
    count: u64,
    /// How many of this value's fields or elements are filled, as an occupied cell of a board is, for
    /// `GameReading::clutter`. A small nonzero number, a `true`, a `Some`, an enum, a struct or a
    /// collection counts as filled.
    filled: u64,
    /// This value's fields so far, packed into one byte each, in case they are the coordinates of a
    /// position. It becomes `None` at the first field that is not a number with a magnitude below 128.
    point: Option<i128>,
}

/// How the fields or elements inside a value are assigned to paths. A path, such as `units[..].health`, is
/// the key under which values are summarized.
#[derive(Clone, Copy, PartialEq)]
enum ItemLayout {
    /// Each item has its own path, as the fields of a struct do.
    Members,
    /// All items share one path, and their order matters.
    List,
    /// All items share one path, and their order is ignored, as in a map or a set. For a map, this holds
    /// the hash of the current entry's key.
    Keyed(u64),
}

impl StateReader<'_, '_> {
    #[inline]
    fn number(self, number: Number) -> Read {
        self.reading.add_number(self.label, number);
        let size = number.as_float();
        Ok(if size.abs() < 128.0 {
            ValueSummary::SmallNumber(size as i8)
        } else {
            ValueSummary::Nothing
        })
    }

    fn text(self, sort: Sort, text: &str) -> Read {
        self.reading.cost += text.len() as u64 / 16;
        self.reading.add(self.label, sort, 0.0, hash(text));
        if let Ok(bytes) = postcard::to_slice(text, &mut [0; LONGEST_VALUE]) {
            self.reading.add_encoded(self.label, sort, bytes);
        }
        Ok(ValueSummary::Nothing)
    }

    /// Counts a variant as present, and returns a reader for its payload. `name` is the name of the enum.
    #[inline]
    fn variant(self, name: &'static str, variant: &str) -> Self {
        let label = self.label.step(hash(variant));
        self.reading.add_flag(label);
        Self { label, name, ..self }
    }

    fn bytes(self, bytes: &[u8]) -> Read {
        self.reading.cost += bytes.len() as u64 / 16;
        self.reading.add(self.label, Sort::Length, bytes.len() as f64, xxh3_64(bytes));
        Ok(ValueSummary::Nothing)
    }

    /// Reads a variant's single payload, and finishes the variant.
    fn holding<T: Serialize + ?Sized>(mut self, payload: &T) -> Read {
        self.item(payload).and_then(|()| self.close())
    }

    fn newtype<T: Serialize + ?Sized>(self, name: SerdeName, value: &T) -> Read {
        let label = PathLabel { type_name: hash(name), ..self.label.step(0) };
        label.read(self.reading, value).map(|_| ValueSummary::Nothing)
    }

    /// Prepares to read a sequence. Serde does not say whether it is a list or a set, so this guesses from
    /// the name of the Rust type.
    ///
    /// The order of a set is ignored, because it may differ from run to run. The same goes for an iterator
    /// over a hash table, such as `hash::map::Keys`, which is recognized by its module. The order of a list
    /// counts, even for a type such as `Vec<HashSet<u8>>`, whose name also mentions a set.
    fn list(self) -> Self {
        let outer = self.name.split('<').next().unwrap_or_default();
        let is_list = outer.ends_with("Vec") || outer.ends_with("VecDeque") || outer.contains('[');
        let marks = ["Set<", "Hash", "Heap<", "::hash::map::", "::hash::set::", "hashbrown::"];
        let is_set = !is_list && marks.iter().any(|it| self.name.contains(it));
        Self {
            layout: if is_set { ItemLayout::Keyed(0) } else { ItemLayout::List },
            name: "",
            ..self
        }
    }

    #[inline]
    fn tuple(self, name: SerdeName, len: usize) -> Self {
        let layout = if len <= SHORT_TUPLE { ItemLayout::Members } else { ItemLayout::List };
        Self { layout, name, ..self }
    }

    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let label = match self.layout {
            ItemLayout::Members => self.label.step(self.count),
            ItemLayout::List => self.label.step(0).at(self.count),
            ItemLayout::Keyed(key) => self.label.step(0).at(key),
        };
        self.read(label, value)
    }

    fn field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<(), Error> {
        self.label.member = hash(name);
        self.read(self.label.step(self.label.member), value)
    }

    fn read<T: Serialize + ?Sized>(&mut self, label: PathLabel, value: &T) -> Result<(), Error> {
        self.count += 1;
        let summary = label.read(self.reading, value)?;
        self.filled +=
            u64::from(!matches!(summary, ValueSummary::Nothing | ValueSummary::SmallNumber(0)));
        self.point = match summary {
            ValueSummary::SmallNumber(it) => self.point.map(|all| all << 8 | i128::from(it as u8)),
            _ => None,
        };
        Ok(())
    }

    /// Finishes reading a struct, a tuple, a variant or a collection. For a collection, it records the
    /// length. For the others, if the fields are two or three small numbers, it records them as the
    /// coordinates of a position.
    #[inline]
    fn close(self) -> Read {
        let label = self.label;
        let len = self.count;
        if self.layout != ItemLayout::Members {
            self.reading.add(label, Sort::Length, len as f64, len);
            self.reading.clutter += u64::from(label.element != 0) * (self.filled << 8).isqrt();
        } else if let Some(point) = self.point.filter(|_| (2..=3).contains(&len)) {
            let path = self.reading.add(label, Sort::Point, 0.0, point as u64);
            path.values.push(GameValue::Whole(point));
        }
        Ok(ValueSummary::Named(hash(self.name)))
    }
}

/// Defines `Serializer` methods from a table, in which each line has the form
/// `name(arguments) -> OkType = body;`.
macro_rules! methods {
    ($this:ident; $($name:ident $(<$T:ident>)? ($($arg:tt: $ty:ty),*) -> $ok:ty = $body:expr;)*) => {$(
        #[inline]
        fn $name $(<$T: Serialize + ?Sized>)? ($this, $($arg: $ty),*) -> Result<$ok, Error> {
            $body
        }
    )*};
}

impl Serializer for StateReader<'_, '_> {
    type Ok = ValueSummary;
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeMap = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStructVariant = Self;

    fn is_human_readable(&self) -> bool {
        false
    }

    /// Overridden to see the iterator's type. Sets are serialized through this method, and that type's name
    /// reveals a set even inside a `#[serde(transparent)]` wrapper.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Read {
        let mut list = Self { name: type_name::<I>(), ..self }.list();
        items.into_iter().try_for_each(|item| list.item(&item)).and_then(|()| list.close())
    }

    methods! { self;
        serialize_u8(it: u8) -> ValueSummary = self.serialize_i128(it.into());
        serialize_u16(it: u16) -> ValueSummary = self.serialize_i128(it.into());
        serialize_u32(it: u32) -> ValueSummary = self.serialize_i128(it.into());
        serialize_u64(it: u64) -> ValueSummary = self.serialize_i128(it.into());
        serialize_u128(it: u128) -> ValueSummary = self.serialize_i128(it.cast_signed());
        serialize_i8(it: i8) -> ValueSummary = self.serialize_i128(it.into());
        serialize_i16(it: i16) -> ValueSummary = self.serialize_i128(it.into());
        serialize_i32(it: i32) -> ValueSummary = self.serialize_i128(it.into());
        serialize_i64(it: i64) -> ValueSummary = self.serialize_i128(it.into());
        serialize_i128(it: i128) -> ValueSummary = self.number(Number::Whole(it));
        serialize_f32(it: f32) -> ValueSummary = self.number(Number::Float(it.into()));
        serialize_f64(it: f64) -> ValueSummary = self.number(Number::Float(it));
        serialize_char(it: char) -> ValueSummary = self.text(Sort::Char, it.encode_utf8(&mut [0; 4]));
        serialize_str(it: &str) -> ValueSummary = self.text(Sort::Text, it);
        serialize_bytes(it: &[u8]) -> ValueSummary = self.bytes(it);

        serialize_unit() -> ValueSummary = Ok(ValueSummary::Nothing);
        serialize_none() -> ValueSummary = Ok(ValueSummary::Nothing);
        serialize_unit_struct(_: SerdeName) -> ValueSummary = Ok(ValueSummary::Nothing);
        serialize_bool(it: bool) -> ValueSummary = it.then_some(()).serialize(self);
        serialize_some<T>(it: &T) -> ValueSummary = self.variant("", "Some").holding(it);
        serialize_newtype_struct<T>(name: SerdeName, it: &T) -> ValueSummary = self.newtype(name, it);
        serialize_unit_variant(name: SerdeName, _: u32, variant: SerdeName) -> ValueSummary =
            self.variant(name, variant).close();
        serialize_newtype_variant<T>(name: SerdeName, _: u32, variant: SerdeName, it: &T) -> ValueSummary =
            self.variant(name, variant).holding(it);
        serialize_tuple_variant(name: SerdeName, _: u32, variant: SerdeName, _: usize) -> Self =
            Ok(self.variant(name, variant));
        serialize_struct_variant(name: SerdeName, _: u32, variant: SerdeName, _: usize) -> Self =
            Ok(self.variant(name, variant));

        serialize_seq(_: Option<usize>) -> Self = Ok(self.list());
        serialize_map(_: Option<usize>) -> Self = Ok(Self { layout: ItemLayout::Keyed(0), name: "", ..self });
        serialize_tuple(len: usize) -> Self = Ok(self.tuple("", len));
        serialize_tuple_struct(name: SerdeName, len: usize) -> Self = Ok(self.tuple(name, len));
        serialize_struct(name: SerdeName, _: usize) -> Self = Ok(Self { name, ..self });
    }
}

/// Implements serde's traits for compound values. Each line names a trait, its method for one item, and the
/// method of `StateReader` that it forwards to.
macro_rules! compounds {
    ($($trait:ident::$method:ident($($name:ident)?) => $own:ident $(, $more:item)?;)*) => {$(
        impl ser::$trait for StateReader<'_, '_> {
            type Ok = ValueSummary;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &str,)? value: &T) -> Result<(), Error> {
                self.$own($($name,)? value)
            }

            fn end(self) -> Read {
                self.close()
            }

            $($more)?
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element() => item;
    SerializeTuple::serialize_element() => item;
    SerializeTupleStruct::serialize_field() => item;
    SerializeTupleVariant::serialize_field() => item;
    SerializeStruct::serialize_field(name) => field;
    SerializeStructVariant::serialize_field(name) => field;
    SerializeMap::serialize_value() => item,
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
            let hash = postcard::to_extend(key, SmallVec::<[u8; 64]>::new()).map_or(0, |it| xxh3_64(&it));
            self.layout = ItemLayout::Keyed(hash);
            self.label.step(1).at(hash).read(self.reading, key).map(drop)
        };
}
