//! The `Deserializer` of a run. Each of its methods records in the graph what the type asked for, and
//! then gives the visitor a value that the run chooses.

use core::any::type_name;
use core::mem;
use core::panic::Location;

use serde::Deserializer;
use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};

use super::aliases::ask;
use super::graph::{Names, NodeId, Structure, TypeKey};
use super::run::{DiscoveryRun, OpenNode, two_shapes};
use crate::encoding::decoder::not_self_describing;
use crate::encoding::error::{CodecError, Result};
use crate::encoding::limits::SMALL_VALUE;
use crate::schema::shape::Shape;

/// A made-up `u64` for entity ids. Both 32-bit halves are nonzero, since an id may require that of its
/// generation and its index.
const HANDLE: u64 = (1 << 32) | 1;
/// The made-up strings, in the order in which they are tried. They include common validated formats: a
/// version, a time, a date, a URL and a UUID.
const STRINGS: [&str; 8] = [
    "1",
    "a",
    "",
    "1.0.0",
    "2000-01-01T00:00:00Z",
    "2000-01-01",
    "https://example.com/",
    "00000000-0000-0000-0000-000000000001",
];
const BYTES: [&[u8]; 5] = [&[1; 16], &[1; 32], &[1; 8], &[1; 4], &[]];
const LENGTHS: [usize; 5] = [0, 1, 2, 3, 4];

/// The `Deserializer` that discovery gives to a type, for one node of the type graph. It records in the node
/// what the type asks for, and answers with a made-up value or one from a sample.
pub struct Probe<'a, 't> {
    pub run: &'a mut DiscoveryRun<'t>,
    pub node: NodeId,
    /// The child indices that lead from this node to the node that the value is being built to explore. It is
    /// empty if this node is that target, or is not on the way to it.
    pub route: &'a [usize],
}

impl<'t> DiscoveryRun<'t> {
    /// Builds the value of `node`. `route` has the child indices that lead from it to the node being explored.
    pub fn enter<T>(
        &mut self,
        node: NodeId,
        route: &[usize],
        build: impl FnOnce(Probe<'_, 't>) -> Result<T>,
    ) -> Result<T> {
        let open = self.begin(node, route)?;
        match build(Probe { run: self, node, route }) {
            Ok(value) => {
                self.complete(open);
                Ok(value)
            }
            Err(error) => Err(self.blame(open, error)),
        }
    }
}

// The generic methods are compiled again for each type, so they leave what they can to plain ones.
impl<'de> Probe<'_, 'de> {
    /// Builds the value of the child `index` of this node.
    fn child<T>(
        &mut self,
        index: usize,
        build: impl FnOnce(Probe<'_, 'de>) -> Result<T>,
    ) -> Result<T> {
        let (open, child) = self.begin_child(index)?;
        match build(child) {
            Ok(value) => {
                self.complete_child(open);
                Ok(value)
            }
            Err(error) => Err(self.blame_child(index, open, error)),
        }
    }

    /// Starts to build the child `index`. The child gets the rest of `route` if `route` starts with `index`,
    /// and otherwise an empty route.
    fn begin_child(&mut self, index: usize) -> Result<(OpenNode, Probe<'_, 'de>)> {
        let node = self.run.graph.child(self.node, index);
        let route = self.route.strip_prefix(&[index]).unwrap_or(&[]);
        self.run.route.push(index);
        match self.run.begin(node, route) {
            Ok(open) => Ok((open, Probe { run: self.run, node, route })),
            Err(error) => Err(self.leave_failed_child(index, error)),
        }
    }

    fn complete_child(&mut self, open: OpenNode) {
        self.run.complete(open);
        self.run.route.pop();
    }

    fn blame_child(&mut self, index: usize, open: OpenNode, error: CodecError) -> CodecError {
        let error = self.run.blame(open, error);
        self.leave_failed_child(index, error)
    }

    /// Returns from the child `index` to this node, and adds that step to the path of `error`.
    fn leave_failed_child(&mut self, index: usize, error: CodecError) -> CodecError {
        self.run.route.pop();
        error.within(self.run.graph[self.node].structure.step(index))
    }

    /// Builds a value of a named type, such as a struct or an enum. The current node becomes a reference
    /// to the type's definition, which all uses of the type share, and the value is built at that
    /// definition.
    #[track_caller]
    fn named<V: Visitor<'de>>(
        mut self,
        label: &'static str,
        structure: Structure,
        visitor: V,
        read: RunVisitor<'de, V>,
    ) -> Result<V::Value> {
        let key = TypeKey { source: Some(Location::caller()), ..type_key(label, read) };
        let definition = self.run.graph.definition(key, &structure);
        self.link(definition)?;
        let outside = mem::take(&mut self.run.open_unnamed);
        let built = self.child(0, |probe| read(probe, structure, visitor));
        self.run.open_unnamed = outside;
        built
    }

    /// Builds an option or a collection. A `#[serde(transparent)]` type can contain itself through these
    /// without any named type in between. If that happens, the outer node becomes a named type called
    /// "Recursive", so that the inner node can refer to it.
    fn unnamed<V: Visitor<'de>>(
        mut self,
        structure: Structure,
        visitor: V,
        read: RunVisitor<'de, V>,
    ) -> Result<V::Value> {
        let key = type_key("Recursive", read);
        // Meeting the same type of visitor again counts as recursion only if the visitor is zero-sized. A
        // visitor with state may be counting down to a fixed depth.
        let outer = if size_of::<V>() == 0 { self.open_node_of(&key) } else { None };
        match outer {
            Some(outer) if outer != self.node => {
                self.run.graph[outer].key = Some(key);
                self.link(outer)?;
                self.child(0, |probe| read(probe, structure, visitor))
            }
            _ => {
                self.run.open_unnamed.push((key, self.node));
                let built = read(Probe { run: self.run, ..self }, structure, visitor);
                self.run.open_unnamed.pop();
                built
            }
        }
    }

    /// Returns the outermost option or collection with this key that is being built inside the innermost
    /// named type.
    fn open_node_of(&self, key: &TypeKey) -> Option<NodeId> {
        self.run.open_unnamed.iter().find(|(open, _)| open == key).map(|&(_, node)| node)
    }

    /// Makes the current node a reference to `definition`. Fails if it already refers to another one.
    fn link(&mut self, definition: NodeId) -> Result {
        self.run.declare(self.node, Structure::Reference)?;
        match &mut self.run.graph[self.node].children {
            linked if linked.is_empty() => linked.push(definition),
            linked if linked[0] != definition => return Err(two_shapes()),
            _ => {}
        }
        Ok(())
    }

    fn members(self, structure: Structure) -> Result<ProbedItems<Self>> {
        let len = match structure {
            Structure::Struct(fields) => fields.len(),
            Structure::Tuple(len) => len,
            _ => 0,
        };
        self.run.declare(self.node, structure)?;
        Ok(ProbedItems { probe: self, len, taken: 0, is_collection: false })
    }

    /// Chooses a variant of an enum whose values take `size` bytes of memory.
    fn variant(mut self, structure: Structure, size: usize) -> Result<ProbedVariant<Self>> {
        self.run.declare(self.node, structure)?;
        self.note_enum_or_option(size);
        let index = self.run.choose_variant(self.node, self.route)?;
        Ok(ProbedVariant { probe: self, index })
    }

    /// Chooses whether an option that takes `size` bytes of memory is `Some`.
    fn is_some(&mut self, structure: Structure, size: usize) -> Result<bool> {
        self.run.declare(self.node, structure)?;
        self.note_enum_or_option(size);
        // Skip `None` if the node to explore is inside this option.
        self.run.choose(self.node, &[false, true][usize::from(!self.route.is_empty())..])
    }

    fn collection(self, structure: Structure) -> Result<ProbedItems<Self>> {
        self.run.declare(self.node, structure)?;
        // Skip the length 0 if the node to explore is inside this collection.
        let len = self.run.choose(self.node, &LENGTHS[usize::from(!self.route.is_empty())..])?;
        Ok(ProbedItems { probe: self, len, taken: 0, is_collection: true })
    }

    /// Keeps track of the largest enum or option that the decoder will count against the `memory` limit.
    fn note_enum_or_option(&mut self, size: usize) {
        if size > SMALL_VALUE {
            self.run.graph.sizes.enum_or_option = self.run.graph.sizes.enum_or_option.max(size);
        }
    }
}

/// A function that runs a visitor of type `V`. All such functions are `#[inline(never)]`, so that the
/// address of each instance can identify the visitor's type.
type RunVisitor<'de, V> = fn(Probe<'_, 'de>, Structure, V) -> Result<<V as Visitor<'de>>::Value>;

fn type_key<'de, V: Visitor<'de>>(label: &'static str, read: RunVisitor<'de, V>) -> TypeKey {
    let rust_names = [type_name::<V>(), type_name::<V::Value>()];
    TypeKey { label, rust_names, source: None, code: read as usize }
}

#[inline(never)]
fn read_members<'de, V: Visitor<'de>>(
    probe: Probe<'_, 'de>,
    structure: Structure,
    visitor: V,
) -> Result<V::Value> {
    visitor.visit_seq(probe.members(structure)?)
}

#[inline(never)]
fn read_fields<'de, V: Visitor<'de>>(
    probe: Probe<'_, 'de>,
    structure: Structure,
    visitor: V,
) -> Result<V::Value> {
    match &mut probe.run.question {
        Some(question) if question.node == probe.node => visitor.visit_map(question),
        _ => read_members(probe, structure, visitor),
    }
}

#[inline(never)]
fn read_newtype<'de, V: Visitor<'de>>(
    mut probe: Probe<'_, 'de>,
    structure: Structure,
    visitor: V,
) -> Result<V::Value> {
    probe.run.declare(probe.node, structure)?;
    probe.child(0, |inner| visitor.visit_newtype_struct(inner))
}

#[inline(never)]
fn read_enum<'de, V: Visitor<'de>>(
    probe: Probe<'_, 'de>,
    structure: Structure,
    visitor: V,
) -> Result<V::Value> {
    visitor.visit_enum(probe.variant(structure, size_of::<V::Value>())?)
}

#[inline(never)]
fn read_option<'de, V: Visitor<'de>>(
    mut probe: Probe<'_, 'de>,
    structure: Structure,
    visitor: V,
) -> Result<V::Value> {
    if probe.is_some(structure, size_of::<V::Value>())? {
        probe.child(0, |inner| visitor.visit_some(inner))
    } else {
        visitor.visit_none()
    }
}

#[inline(never)]
fn read_seq<'de, V: Visitor<'de>>(
    probe: Probe<'_, 'de>,
    structure: Structure,
    visitor: V,
) -> Result<V::Value> {
    visitor.visit_seq(probe.collection(structure)?)
}

#[inline(never)]
fn read_map<'de, V: Visitor<'de>>(
    probe: Probe<'_, 'de>,
    structure: Structure,
    visitor: V,
) -> Result<V::Value> {
    visitor.visit_map(probe.collection(structure)?)
}

macro_rules! scalars {
    ($($method:ident $visit:ident $shape:ident $options:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.run.declare(self.node, Structure::Scalar(Shape::$shape))?;
            self.run.has_floats |= matches!(Shape::$shape, Shape::F32 | Shape::F64);
            visitor.$visit(self.run.choose(self.node, &$options)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'_, 'de> {
    type Error = CodecError;

    not_self_describing!();

    scalars! {
        deserialize_bool visit_bool Bool [true, false];
        deserialize_char visit_char Char ['a', '1'];
        deserialize_f32 visit_f32 F32 [1.0, 0.0, 0.5];
        deserialize_f64 visit_f64 F64 [1.0, 0.0, 0.5];
        deserialize_i8 visit_i8 I8 [1, 0, -1];
        deserialize_i16 visit_i16 I16 [1, 0, -1];
        deserialize_i32 visit_i32 I32 [1, 0, -1];
        deserialize_i64 visit_i64 I64 [1, 0, -1];
        deserialize_i128 visit_i128 I128 [1, 0, -1];
        deserialize_u8 visit_u8 U8 [1, 0, u8::MAX];
        deserialize_u16 visit_u16 U16 [1, 0, u16::MAX];
        deserialize_u32 visit_u32 U32 [1, 0, u32::MAX];
        deserialize_u64 visit_u64 U64 [1, HANDLE, 0, u64::MAX];
        deserialize_u128 visit_u128 U128 [1, 0, u128::MAX];
        deserialize_str visit_borrowed_str String STRINGS;
        deserialize_string visit_borrowed_str String STRINGS;
        deserialize_bytes visit_borrowed_bytes Bytes BYTES;
        deserialize_byte_buf visit_borrowed_bytes Bytes BYTES;
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.run.declare(self.node, Structure::Scalar(Shape::Unit))?;
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.unnamed(Structure::Option, visitor, read_option)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.unnamed(Structure::Seq, visitor, read_seq)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.unnamed(Structure::Map, visitor, read_map)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        read_members(self, Structure::Tuple(len), visitor)
    }

    #[track_caller]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        self.named(name, Structure::Newtype, visitor, read_newtype)
    }

    #[track_caller]
    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.named(name, Structure::Tuple(len), visitor, read_members)
    }

    #[track_caller]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value> {
        self.named(name, Structure::Struct(fields), visitor, read_fields)
    }

    #[track_caller]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value> {
        self.named(name, Structure::Enum(variants), visitor, read_enum)
    }
}

/// Feeds a visitor the members of a struct or a tuple, or the items of a collection. Each member has its
/// own child node. All elements or keys of a collection share child 0, and all values of a map share
/// child 1.
struct ProbedItems<P> {
    probe: P,
    len: usize,
    taken: usize,
    is_collection: bool,
}

impl<'de> ProbedItems<Probe<'_, 'de>> {
    fn item<S: DeserializeSeed<'de>>(&mut self, child: usize, seed: S) -> Result<S::Value> {
        let (start, field_names) = self.begin_item(child, size_of::<S::Value>());
        let value = self.probe.child(child, |item| seed.deserialize(item));
        self.probe.run.end_field(start, field_names);
        value
    }

    /// Records the start of an item that takes `size` bytes of memory. Returns its offset in the run's
    /// bytes, and the names of its struct's fields if it is a field.
    fn begin_item(&mut self, child: usize, size: usize) -> (usize, Option<Names>) {
        let Probe { run, node, .. } = &mut self.probe;
        let (start, mut field_names) = (run.bytes.len(), None);
        if let Structure::Struct(names) = run.graph[*node].structure {
            run.members.push((start, *node, child));
            field_names = Some(names);
        }
        if self.is_collection {
            let largest = &mut self.probe.run.graph.sizes.element;
            *largest = size.max(*largest);
        }
        (start, field_names)
    }
}

impl<'de> de::SeqAccess<'de> for ProbedItems<Probe<'_, 'de>> {
    type Error = CodecError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.taken == self.len {
            return Ok(None);
        }
        self.taken += 1;
        self.item(if self.is_collection { 0 } else { self.taken - 1 }, seed).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.len - self.taken)
    }
}

impl<'de> de::MapAccess<'de> for ProbedItems<Probe<'_, 'de>> {
    type Error = CodecError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.item(1, seed)
    }

    fn size_hint(&self) -> Option<usize> {
        de::SeqAccess::size_hint(self)
    }
}

struct ProbedVariant<P> {
    probe: P,
    index: usize,
}

impl<'de> de::EnumAccess<'de> for ProbedVariant<Probe<'_, 'de>> {
    type Error = CodecError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        if let Some(question) = &mut self.probe.run.question
            && question.node == self.probe.node
        {
            return Err(ask(question, seed));
        }
        let index = IntoDeserializer::<CodecError>::into_deserializer(self.index as u32);
        match seed.deserialize(index) {
            Ok(variant) => Ok((variant, self)),
            Err(error) => {
                self.probe.run.end_variants(self.probe.node, self.index);
                Err(error)
            }
        }
    }
}

impl<'de> de::VariantAccess<'de> for ProbedVariant<Probe<'_, 'de>> {
    type Error = CodecError;

    fn unit_variant(mut self) -> Result {
        self.probe.child(self.index, |payload| serde::Deserialize::deserialize(payload))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<S::Value> {
        self.probe.child(self.index, |payload| {
            payload.run.graph[payload.node].is_newtype_payload = true;
            seed.deserialize(payload)
        })
    }

    fn tuple_variant<V: Visitor<'de>>(mut self, len: usize, visitor: V) -> Result<V::Value> {
        self.probe.child(self.index, |payload| payload.deserialize_tuple(len, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(mut self, fields: Names, visitor: V) -> Result<V::Value> {
        self.probe
            .child(self.index, |payload| read_fields(payload, Structure::Struct(fields), visitor))
    }
}
