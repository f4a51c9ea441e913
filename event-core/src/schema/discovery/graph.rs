//! What is known so far of the shapes being discovered.

use core::ops::{Index, IndexMut, Range};
use core::panic::Location;
use std::collections::HashMap;

use crate::encoding::error::{CodecError, Result, Step};
use crate::encoding::limits::CountedSizes;
use crate::schema::shape::Shape;

pub type NodeId = usize;
pub type Names = &'static [&'static str];

#[derive(Clone, Default)]
pub enum Structure {
    #[default]
    Unknown,
    Scalar(Shape),
    /// The use of a named type.
    Alias,
    Newtype,
    Option,
    Seq,
    Map,
    Tuple(usize),
    Struct(Names),
    Enum(Names),
}

impl Structure {
    /// Comparing every name on every run would be quadratic in the size of an enum.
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
    /// Which type this is, if it is the definition of a named one.
    pub key: Option<TypeKey>,
    /// The name that `Serialize` gave to each member.
    pub written_names: Vec<Option<&'static str>>,
    /// Each alias, after the index of its member.
    pub aliases: Vec<(usize, &'static str)>,
    /// A value was fed here and not written back, so it may have gone to a field that is only read.
    pub loses_values: bool,
    /// It is what a newtype variant holds, which the decoder counts as a level.
    pub is_newtype_payload: bool,
    /// Which made-up value, length or variant is used when no route says otherwise.
    pub choice: usize,
    /// For an enum: the variant `choice` is known to end.
    pub choice_ends: bool,
    /// Some whole value has included this node.
    pub is_explored: bool,
    /// Its children have been queued as holes.
    pub is_expanded: bool,
    /// This node's part of a user's sample, which is used in place of made-up values.
    pub sample: Option<Range<usize>>,
}

impl TypeNode {
    /// `Deserialize` lists the aliases of fields and variants among their names.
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

    /// The names of a struct's fields or an enum's variants, without their aliases.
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

/// Tells types apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeKey {
    /// serde's name.
    pub label: &'static str,
    /// The Rust names of the visitor and of its value. Two versions of one crate share them.
    pub rust_names: [&'static str; 2],
    /// Where its `Deserialize` stands. It keeps types apart whose code is otherwise the same, as when
    /// their aliases mirror each other, so the compiler merges neither them nor types that hold them.
    pub source: Option<&'static Location<'static>>,
    /// The address of a function that runs the visitor. Two types share it only if the compiler
    /// found their code to be the same. If one type has two, it is merely discovered twice.
    pub code: usize,
}

#[derive(Default)]
pub struct Graph {
    nodes: Vec<TypeNode>,
    /// One visitor can be told to read several structures, so a key can have several definitions.
    definitions: HashMap<TypeKey, Vec<(Structure, NodeId)>>,
    pub sizes: CountedSizes,
}

impl Graph {
    pub fn add(&mut self) -> NodeId {
        self.nodes.push(TypeNode::default());
        self.nodes.len() - 1
    }

    pub fn child(&mut self, parent: NodeId, index: usize) -> NodeId {
        while self[parent].children.len() <= index {
            let child = self.add();
            self[parent].children.push(child);
        }
        self[parent].children[index]
    }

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
