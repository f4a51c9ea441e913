//! Turns discovered nodes into shapes and named types.

use std::collections::{HashMap, HashSet};

use super::graph::{Graph, NodeId, Structure, TypeKey};
use crate::encoding::error::Result;
use crate::schema::shape::{Member, Shape};

pub struct Exporter<'a> {
    graph: &'a Graph,
    labels: HashMap<NodeId, String>,
    taken: HashSet<String>,
    /// How many types have each of serde's names, as `Hit<A>` and `Hit<B>` both have "Hit".
    uses: HashMap<&'static str, usize>,
    /// The labelled definitions, by their names alone.
    namesakes: HashMap<TypeKey, Vec<NodeId>>,
    pub types: Vec<Member>,
}

impl<'a> Exporter<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let (labels, taken, uses, namesakes, types) = Default::default();
        Self { graph, labels, taken, uses, namesakes, types }
    }

    pub fn shape(&mut self, node: NodeId) -> Result<Shape> {
        let Some(key) = self.graph[node].key else { return self.definition(node) };
        // Addresses and paths differ from build to build, so they must not show in the list of types.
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
        // A `Deserialize` that asked for nothing reads no bytes.
        let mut next = || if shapes.is_empty() { Shape::Unit } else { shapes.remove(0) };
        Ok(match &node.structure {
            Structure::Scalar(shape) => shape.clone(),
            Structure::Unknown | Structure::Alias | Structure::Newtype => next(),
            Structure::Option => Shape::Option(Box::new(next())),
            Structure::Seq => Shape::Seq(Box::new(next())),
            Structure::Map => Shape::Map(Box::new([next(), next()])),
            Structure::Tuple(_) => Shape::Tuple(shapes),
            Structure::Struct(_) => Shape::Struct(members(shapes).collect()),
            Structure::Enum(_) => Shape::Enum(members(shapes).collect()),
        })
    }
}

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
