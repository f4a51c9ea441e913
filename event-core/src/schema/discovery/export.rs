//! Converts the discovered graph to the shapes and the named types of a schema.

use std::collections::{HashMap, HashSet};

use super::graph::{Graph, NodeId, Structure, TypeKey};
use crate::encoding::error::Result;
use crate::schema::shape::{Member, Shape};

pub struct Exporter<'a> {
    graph: &'a Graph,
    /// The name in the schema of each named type that has been exported.
    labels: HashMap<NodeId, String>,
    /// The names that the exported types have in the schema, so that no name is given twice.
    taken: HashSet<String>,
    /// How many types have been labelled with each serde name. `Hit<A>` and `Hit<B>` are both called
    /// "Hit", and get the labels `Hit` and `Hit#2`.
    uses: HashMap<&'static str, usize>,
    /// The exported definitions, grouped by their serde name and Rust names. The keys have no code
    /// address or source location.
    namesakes: HashMap<TypeKey, Vec<NodeId>>,
    pub types: Vec<Member>,
}

impl<'a> Exporter<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let (labels, taken, uses, namesakes, types) = Default::default();
        Self { graph, labels, taken, uses, namesakes, types }
    }

    /// Returns the shape of `node`. For a named type this is a reference, and the definition is added to
    /// `types` unless it is there already.
    pub fn shape(&mut self, node: NodeId) -> Result<Shape> {
        let Some(key) = self.graph[node].key else { return self.definition(node) };
        // Code addresses and source locations differ from build to build, and must not affect the list of
        // types. So definitions with the same names and the same shape are exported as one type.
        let namesakes = self.namesakes.entry(TypeKey { code: 0, source: None, ..key }).or_default();
        if let Some(twin) = namesakes.iter().find(|&&other| have_one_shape(self.graph, node, other))
        {
            return Ok(Shape::named(self.labels[twin].clone()));
        }
        namesakes.push(node);
        let label = self.new_label(key.label);
        self.labels.insert(node, label.clone());
        let shape = self.definition(node)?;
        self.types.push(Member { name: label.clone(), aliases: Vec::new(), shape });
        Ok(Shape::named(label))
    }

    fn new_label(&mut self, name: &'static str) -> String {
        let uses = self.uses.entry(name).or_default();
        loop {
            *uses += 1;
            let label = if *uses == 1 { name.to_owned() } else { format!("{name}#{uses}") };
            if self.taken.insert(label.clone()) {
                return label;
            }
        }
    }

    fn definition(&mut self, node: NodeId) -> Result<Shape> {
        let node = &self.graph[node];
        let names = node.member_names()?;
        let shape = |(index, &child)| {
            self.shape(child).map_err(|error| error.within(node.structure.step(index)))
        };
        let mut shapes = node.children.iter().enumerate().map(shape).collect::<Result<Vec<_>>>()?;
        let members = |shapes| {
            names.into_iter().zip(shapes).enumerate().map(|(index, (name, shape))| {
                let start = node.aliases.partition_point(|&(member, _)| member < index);
                let aliases =
                    node.aliases[start..].iter().take_while(|&&(member, _)| member == index);
                let aliases = aliases.map(|&(_, alias)| alias.into()).collect();
                Member { name: name.into(), aliases, shape }
            })
        };
        // A node with no child belongs to a `Deserialize` that asked for no data, so its shape is a unit.
        let mut next = || if shapes.is_empty() { Shape::Unit } else { shapes.remove(0) };
        Ok(match &node.structure {
            Structure::Scalar(shape) => shape.clone(),
            Structure::Unknown | Structure::Reference | Structure::Newtype => next(),
            Structure::Option => Shape::Option(Box::new(next())),
            Structure::Seq => Shape::Seq(Box::new(next())),
            Structure::Map => Shape::Map(Box::new([next(), next()])),
            Structure::Tuple(_) => Shape::Tuple(shapes),
            Structure::Struct(_) => Shape::Struct(members(shapes).collect()),
            Structure::Enum(_) => Shape::Enum(members(shapes).collect()),
        })
    }
}

/// Returns whether two nodes have the same structure, names and aliases at every level.
fn have_one_shape(graph: &Graph, left: NodeId, right: NodeId) -> bool {
    let (mut pairs, mut seen) = (vec![(left, right)], HashSet::new());
    while let Some((left, right)) = pairs.pop() {
        if left != right && seen.insert((left, right)) {
            let (left, right) = (&graph[left], &graph[right]);
            if !left.structure.matches(&right.structure)
                || left.children.len() != right.children.len()
                || left.member_names() != right.member_names()
                || left.aliases != right.aliases
            {
                return false;
            }
            pairs.extend(left.children.iter().copied().zip(right.children.iter().copied()));
        }
    }
    true
}
