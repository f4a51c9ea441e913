//! What is known so far of the shapes being traced.

use alloc::rc::Rc;
use core::ops::{Index, IndexMut};
use std::collections::HashMap;

use crate::encoding::error::Step;
use crate::schema::shape::Shape;

pub type NodeId = usize;
pub type Names = &'static [&'static str];

#[derive(Clone, Default)]
pub enum Kind {
    #[default]
    Unknown,
    Scalar(Shape),
    /// A newtype, or the use of a named type.
    Alias,
    Option,
    Seq,
    Map,
    Tuple(usize),
    Struct(&'static str, Names),
    Enum(&'static str, Names),
}

impl Kind {
    /// Comparing every name on every run would be quadratic in the size of an enum.
    pub fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(a), Self::Scalar(b)) => a == b,
            (Self::Tuple(a), Self::Tuple(b)) => a == b,
            (Self::Struct(_, a), Self::Struct(_, b)) | (Self::Enum(_, a), Self::Enum(_, b)) => {
                core::ptr::eq(*a, *b) || a == b
            }
            _ => core::mem::discriminant(self) == core::mem::discriminant(other),
        }
    }

    pub fn step(&self, child: usize) -> Step<'static> {
        match self {
            Self::Struct(_, names) => Step::member(names, child),
            Self::Enum(_, names) => Step::Variant(names.get(child).unwrap_or(&"?")),
            Self::Tuple(_) => Step::Position(child),
            Self::Map if child == 0 => Step::Key,
            Self::Map | Self::Seq => Step::Element,
            _ => Step::Inside,
        }
    }
}

#[derive(Default)]
pub struct Node {
    pub kind: Kind,
    pub children: Vec<NodeId>,
    /// The type's name, if this is the definition of a named type.
    pub label: Option<&'static str>,
    /// Which made-up value, length or variant is used when no route says otherwise.
    pub choice: usize,
    /// For an enum: the variant `choice` is known to end.
    pub choice_ends: bool,
    /// Some whole value has included this node.
    pub is_explored: bool,
    /// Its children have been queued as holes.
    pub is_expanded: bool,
    /// This node's part of a user's sample, which is used in place of made-up values.
    pub sample: Option<Rc<[u8]>>,
}

/// Tells named types apart: the Rust names of the visitor and of its value, and serde's name.
pub type TypeKey = [&'static str; 3];

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
    definitions: HashMap<TypeKey, NodeId>,
}

impl Graph {
    pub fn add(&mut self) -> NodeId {
        self.nodes.push(Node::default());
        self.nodes.len() - 1
    }

    pub fn child(&mut self, parent: NodeId, index: usize) -> NodeId {
        while self[parent].children.len() <= index {
            let child = self.add();
            self[parent].children.push(child);
        }
        self[parent].children[index]
    }

    /// Each enum's name and number of variants.
    pub fn enums(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.nodes.iter().filter_map(|node| match node.kind {
            Kind::Enum(name, _) => Some((name, node.children.len())),
            _ => None,
        })
    }

    pub fn definition(&mut self, key: TypeKey) -> NodeId {
        *self.definitions.entry(key).or_insert_with(|| {
            self.nodes.push(Node { label: Some(key[2]), ..Node::default() });
            self.nodes.len() - 1
        })
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id]
    }
}
