//! The graph in which discovery collects what it has learned about the types.
//!
//! There is a node for each root type, field, element and variant payload. A named type, such as a struct
//! or an enum, also has one node for its definition, which all its uses point to. So a recursive type is
//! a cycle.

use core::ops::{Index, IndexMut, Range};
use core::panic::Location;
use std::collections::HashMap;

use crate::encoding::error::{CodecError, Result, Step};
use crate::encoding::limits::CountedSizes;
use crate::schema::shape::Shape;

pub type NodeId = usize;
pub type Names = &'static [&'static str];

/// What a node of the type graph stands for, such as a scalar or a struct. It is learned from the
/// `Deserializer` method that the type's `Deserialize` called for that node.
#[derive(Clone, Default)]
pub enum Structure {
    /// No `Deserializer` method has been called for the node yet.
    #[default]
    Unknown,
    Scalar(Shape),
    /// A use of a named type. The node's only child is the definition of that type.
    Reference,
    Newtype,
    Option,
    Seq,
    Map,
    Tuple(usize),
    Struct(Names),
    Enum(Names),
}

impl Structure {
    /// Returns whether two structures are equal. Lists of names are compared by address first, because
    /// comparing every name on every run would take time quadratic in the size of an enum.
    pub fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(a), Self::Scalar(b)) => a == b,
            (Self::Tuple(a), Self::Tuple(b)) => a == b,
            (Self::Struct(a), Self::Struct(b)) | (Self::Enum(a), Self::Enum(b)) => {
                core::ptr::eq(*a, *b) || a == b
            }
            _ => core::mem::discriminant(self) == core::mem::discriminant(other),
        }
    }

    /// Returns the step of an error's path that leads to the child with this index.
    pub fn step(&self, child: usize) -> Step<'static> {
        match self {
            Self::Struct(names) => Step::member(names, child),
            Self::Enum(names) => Step::Variant(names.get(child).unwrap_or(&"?")),
            Self::Tuple(_) => Step::Position(child),
            Self::Map if child == 0 => Step::Key,
            Self::Map | Self::Seq => Step::Element,
            _ => Step::Inside,
        }
    }
}

#[derive(Default)]
pub struct TypeNode {
    pub structure: Structure,
    pub children: Vec<NodeId>,
    /// The identity of the named type that this node defines, or `None` if the node is not a definition.
    pub key: Option<TypeKey>,
    /// For each field or variant, the name that `Serialize` wrote for it, if that has been seen. Unlike the
    /// names that `Deserialize` lists, these are never aliases.
    pub written_names: Vec<Option<&'static str>>,
    /// The aliases of the members, as sorted pairs of a member's index and an alias.
    pub aliases: Vec<(usize, &'static str)>,
    /// Whether, in the value that was built to explore this node, `Serialize` did not write back something
    /// that had been fed to `Deserialize`. It may have gone to a field that is only deserialized. So the
    /// encoder checks every event that includes this node by decoding the event again.
    pub loses_values: bool,
    /// Whether this node is the payload of a newtype variant, which the decoder counts as a level of
    /// depth.
    pub is_newtype_payload: bool,
    /// Which of the candidates (made-up scalars, lengths or variants) to feed to `Deserialize` for this node,
    /// as an index. Another is fed if that is needed to reach the node that is being explored.
    pub choice: usize,
    /// For an enum, whether the variant `choice` is known to give a finite value, and not to recurse
    /// forever.
    pub choice_ends: bool,
    /// Whether the part of a type that this node stands for has been built: it was in a value that the
    /// event's `Deserialize` accepted, and that survived being encoded and decoded. If so, discovery need not
    /// build another value to reach it.
    pub is_explored: bool,
    /// For an option, a collection or an enum, whether its children (its content or its variants) have been
    /// put on the list of nodes for which a value is still to be built.
    pub is_expanded: bool,
    /// The bytes of a valid value for this node, as a range of the encoded sample events that the user gave.
    /// They are fed to `Deserialize` in place of made-up values.
    pub sample: Option<Range<usize>>,
}

impl TypeNode {
    /// Returns the names that `Deserialize` lists for a struct or an enum, if there are more names than
    /// members. The extra names are aliases.
    pub fn names_with_aliases(&self) -> Option<Names> {
        match self.structure {
            Structure::Struct(names) | Structure::Enum(names)
                if names.len() > self.children.len() =>
            {
                Some(names)
            }
            _ => None,
        }
    }

    /// Returns the names of a struct's fields or an enum's variants, without their aliases.
    pub fn member_names(&self) -> Result<Vec<&'static str>> {
        let (Structure::Struct(names) | Structure::Enum(names)) = self.structure else {
            return Ok(Vec::new());
        };
        if names.len() == self.children.len() {
            return Ok(names.to_vec());
        }
        let true_name = |index| {
            self.written_names.get(index).copied().flatten().filter(|name| names.contains(name))
        };
        (0..self.children.len()).map(true_name).collect::<Option<_>>().ok_or_else(|| {
            CodecError::unsupported("its names cannot be told from their aliases; remove `alias`")
        })
    }
}

/// The identity of a Rust type during discovery, which stands in for a `TypeId`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeKey {
    /// The name that the type gives to serde, such as "Damage".
    pub label: &'static str,
    /// The Rust type names of the visitor and of the value that it builds. These are not unique, since
    /// two versions of one crate have the same names.
    pub rust_names: [&'static str; 2],
    /// The source location of the type's `Deserialize`. It distinguishes two types whose code is otherwise
    /// identical, as when each has the other's names as aliases. The location is also built into each type's
    /// machine code. That keeps the compiler from merging the functions of the two types, or of types that
    /// contain them, which would give them the same `code` address.
    pub source: Option<&'static Location<'static>>,
    /// The address of the function that runs the type's serde visitor. Two types share an address only if the
    /// compiler found their code to be identical. If one type gets two addresses, it is merely discovered
    /// twice.
    pub code: usize,
}

#[derive(Default)]
pub struct Graph {
    nodes: Vec<TypeNode>,
    /// The definition nodes of each named type. A key can have several, because one visitor can be used
    /// to read several structures.
    definitions: HashMap<TypeKey, Vec<(Structure, NodeId)>>,
    pub sizes: CountedSizes,
}

impl Graph {
    pub fn add(&mut self) -> NodeId {
        self.nodes.push(TypeNode::default());
        self.nodes.len() - 1
    }

    /// Returns the child of `parent` at `index`, after adding any children that are missing up to that
    /// index.
    pub fn child(&mut self, parent: NodeId, index: usize) -> NodeId {
        while self[parent].children.len() <= index {
            let child = self.add();
            self[parent].children.push(child);
        }
        self[parent].children[index]
    }

    /// Returns the node that defines the named type with this key and structure, and adds it if it is
    /// new.
    pub fn definition(&mut self, key: TypeKey, structure: &Structure) -> NodeId {
        let known = self.definitions.entry(key).or_default();
        if let Some(&(_, node)) = known.iter().find(|(known, _)| known.matches(structure)) {
            return node;
        }
        known.push((structure.clone(), self.nodes.len()));
        self.nodes.push(TypeNode { key: Some(key), ..TypeNode::default() });
        self.nodes.len() - 1
    }
}

impl Index<NodeId> for Graph {
    type Output = TypeNode;

    fn index(&self, id: NodeId) -> &TypeNode {
        &self.nodes[id]
    }
}

impl IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, id: NodeId) -> &mut TypeNode {
        &mut self.nodes[id]
    }
}
