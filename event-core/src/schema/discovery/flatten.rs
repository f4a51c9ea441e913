//! Turns discovered nodes into the layout that the encoder follows.
//!
//! It starts from the nodes and not from the shapes, which have lost the newtypes that the decoder
//! counts as levels.

use std::collections::HashMap;

use super::explorer::Discovered;
use super::graph::{Graph, NodeId, Structure};
use super::run::two_shapes;
use crate::encoding::error::Result;
use crate::encoding::layout::{Expected, Layout, Wire};
use crate::schema::shape::Shape;

/// The layout, and the line at which each of `roots` starts.
pub fn flatten(discovered: &Discovered, roots: &[NodeId]) -> Result<(Layout, Vec<usize>)> {
    let graph = &discovered.graph;
    let (lines, forks, open) = Default::default();
    let mut flattener = Flattener { graph, lines, forks, open };
    let starts = roots.iter().map(|&root| flattener.line(&[root])).collect::<Result<_>>()?;
    let mut contents = HashMap::new();
    while let Some((entry, fork)) = flattener.forks.pop() {
        let content = match contents.get(&fork) {
            Some(&known) => known,
            None => flattener.content(fork)?,
        };
        contents.insert(fork, content);
        flattener.lines[entry].content = content;
    }
    Ok((Layout { lines: flattener.lines }, starts))
}

struct Flattener<'a> {
    graph: &'a Graph,
    lines: Vec<Expected>,
    /// The entries whose content has no line yet, with their nodes.
    forks: Vec<(usize, NodeId)>,
    /// The nodes around the one being added.
    open: Vec<NodeId>,
}

impl Flattener<'_> {
    fn content(&mut self, fork: NodeId) -> Result<usize> {
        let fork = &self.graph[fork];
        let Structure::Enum(_) = fork.structure else { return self.line(&fork.children) };
        let mut variants = Vec::new();
        for (name, &payload) in fork.member_names()?.into_iter().zip(&fork.children) {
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

    /// Adds a node that the decoder meets at `depth`, and returns the depth that it always reaches.
    fn add(&mut self, id: NodeId, depth: isize) -> Result<isize> {
        let node = &self.graph[id];
        self.lines.extend(node.loses_values.then(|| Expected::new(Wire::Doubt)));
        let mut fork = |wire, depth| {
            let variants = node.children.len() as u32;
            self.forks.push((self.lines.len(), id));
            self.lines.push(Expected { depth, variants, ..Expected::new(wire) });
        };
        match &node.structure {
            Structure::Unknown => {}
            Structure::Scalar(shape) => self.lines.extend(wire(shape).map(Expected::new)),
            Structure::Option => fork(Wire::Option, depth + 1),
            Structure::Enum(_) => fork(Wire::Enum, depth),
            Structure::Seq | Structure::Map => {
                fork(Wire::Collection, depth + 1);
                return Ok(depth + 1);
            }
            // Only a `Deserialize` that looks at its values can end this, which no shape can say.
            _ if self.open.contains(&id) => return Err(two_shapes()),
            structure => {
                self.open.push(id);
                let inside = depth + isize::from(!matches!(structure, Structure::Alias));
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
