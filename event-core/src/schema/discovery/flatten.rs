//! Converts the discovered graph to the `Layout` that the encoder checks values against.
//! `encoding::layout` explains its lines and branches.
//!
//! The layout is made from the graph and not from the exported shapes, because shapes omit newtypes, and
//! the decoder counts each newtype as a level of depth.

use std::collections::HashMap;

use super::explorer::Discovered;
use super::graph::{Graph, NodeId, Structure};
use super::run::two_shapes;
use crate::encoding::error::Result;
use crate::encoding::layout::{Expected, Layout, Wire};
use crate::schema::shape::Shape;

/// Returns the layout (the list of expected serializer calls) of the types `roots`, and the index in that
/// layout at which each type's entries start.
pub fn flatten(discovered: &Discovered, roots: &[NodeId]) -> Result<(Layout, Vec<usize>)> {
    let graph = &discovered.graph;
    let (lines, branches, open) = Default::default();
    let mut flattener = Flattener { graph, lines, branches, open };
    let starts = roots.iter().map(|&root| flattener.line(&[root])).collect::<Result<_>>()?;
    let mut contents = HashMap::new();
    while let Some((entry, branch)) = flattener.branches.pop() {
        let content = match contents.get(&branch) {
            Some(&known) => known,
            None => flattener.content(branch)?,
        };
        contents.insert(branch, content);
        flattener.lines[entry].content = content;
    }
    Ok((Layout { lines: flattener.lines }, starts))
}

struct Flattener<'a> {
    graph: &'a Graph,
    lines: Vec<Expected>,
    /// The entries for options, collections and enums whose content (the inner value, the elements or the
    /// variants) has no entries in `lines` yet. Each item has the entry's index in `lines`, and its node.
    branches: Vec<(usize, NodeId)>,
    /// The nodes that enclose the one being added, to detect a type that directly contains itself.
    open: Vec<NodeId>,
}

impl Flattener<'_> {
    /// Lays out the content of an option, a collection or an enum, and returns the index at which it
    /// starts. For an enum, that is the index of a table with one entry for each variant.
    fn content(&mut self, branch: NodeId) -> Result<usize> {
        let branch = &self.graph[branch];
        let Structure::Enum(_) = branch.structure else { return self.line(&branch.children) };
        let mut variants = Vec::new();
        for (name, &payload) in branch.member_names()?.into_iter().zip(&branch.children) {
            let depth = self.graph[payload].is_newtype_payload.into();
            variants.push(Expected {
                content: self.line(&[payload])?,
                depth,
                ..Expected::named(name)
            });
        }
        self.lines.extend(&variants);
        Ok(self.lines.len() - variants.len())
    }

    /// Appends to the layout the entries for `nodes`, one after another, and then an `End` entry. Returns the
    /// index of the first entry.
    fn line(&mut self, nodes: &[NodeId]) -> Result<usize> {
        let start = self.lines.len();
        let depth = self.add_all(nodes, &[], 0)?;
        self.lines.push(Expected::end_of(&self.lines[start..], depth));
        Ok(start)
    }

    fn add_all(&mut self, nodes: &[NodeId], names: &[&str], depth: isize) -> Result<isize> {
        let mut deepest = depth;
        for (index, &node) in nodes.iter().enumerate() {
            self.lines.extend(names.get(index).map(|name| Expected::named(name)));
            deepest = deepest.max(self.add(node, depth)?);
        }
        Ok(deepest)
    }

    /// Appends the layout entries for a node that the decoder meets at nesting level `depth`. Returns the
    /// deepest level that the decoder reaches for every value of the node. The content of options,
    /// collections and enums does not count, since a value may lack it.
    fn add(&mut self, id: NodeId, depth: isize) -> Result<isize> {
        let node = &self.graph[id];
        self.lines.extend(node.loses_values.then(|| Expected::new(Wire::NeedsReadBack)));
        let mut branch = |wire, depth| {
            let variants = node.children.len() as u32;
            self.branches.push((self.lines.len(), id));
            self.lines.push(Expected { depth, variants, ..Expected::new(wire) });
        };
        match &node.structure {
            Structure::Unknown => {}
            Structure::Scalar(shape) => self.lines.extend(wire(shape).map(Expected::new)),
            Structure::Option => branch(Wire::Option, depth + 1),
            Structure::Enum(_) => branch(Wire::Enum, depth),
            Structure::Seq | Structure::Map => {
                branch(Wire::Collection, depth + 1);
                return Ok(depth + 1);
            }
            // The type contains itself with no option, collection or enum in between. Its values can be
            // finite only if its `Deserialize` decides by the data when to stop, and no shape can
            // describe that.
            _ if self.open.contains(&id) => return Err(two_shapes()),
            structure => {
                self.open.push(id);
                let inside = depth + isize::from(!matches!(structure, Structure::Reference));
                let deepest = self.add_all(&node.children, &node.member_names()?, inside);
                self.open.pop();
                return deepest;
            }
        }
        Ok(depth)
    }
}

fn wire(scalar: &Shape) -> Option<Wire> {
    macro_rules! same_names {
        ($($name:ident)*) => {
            match scalar {
                $(Shape::$name => Some(Wire::$name),)*
                _ => None,
            }
        };
    }
    same_names!(Bool U8 U16 U32 U64 U128 I8 I16 I32 I64 I128 F32 F64 Char String Bytes)
}
