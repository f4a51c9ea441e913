//! Turns traced nodes into shapes and named types.

use std::collections::HashMap;

use super::graph::{Kind, Names, NodeId};
use super::{Result, Traced, Tracer};
use crate::CodecError;
use crate::schema::shape::{Member, Shape};

#[derive(Default)]
pub struct Labels {
    of_node: HashMap<NodeId, String>,
    /// How many types have each of serde's names, as `Hit<A>` and `Hit<B>` both have "Hit".
    uses: HashMap<&'static str, usize>,
}

impl Tracer {
    pub fn export(&mut self, traced: &Traced) -> Result<Shape> {
        self.shape(traced.root)
    }

    fn shape(&mut self, node: NodeId) -> Result<Shape> {
        let Some(name) = self.graph[node].label else { return self.definition(node) };
        if let Some(label) = self.labels.of_node.get(&node) {
            return Ok(Shape::named(label.clone()));
        }
        let uses = self.labels.uses.entry(name).or_default();
        *uses += 1;
        let label = if *uses == 1 { name.to_owned() } else { format!("{name}#{uses}") };
        self.labels.of_node.insert(node, label.clone());
        let shape = self.definition(node)?;
        self.types.push(Member { name: label.clone(), shape });
        Ok(Shape::named(label))
    }

    fn definition(&mut self, node: NodeId) -> Result<Shape> {
        let (kind, children) = (self.graph[node].kind.clone(), self.graph[node].children.clone());
        let shape =
            |(index, child)| self.shape(child).map_err(|error| error.within(kind.step(index)));
        let mut shapes = children.into_iter().enumerate().map(shape).collect::<Result<Vec<_>>>()?;
        Ok(match kind {
            // A `Deserialize` that asked for nothing reads no bytes.
            Kind::Unknown => Shape::Unit,
            Kind::Scalar(shape) => shape,
            Kind::Alias => shapes.remove(0),
            Kind::Option => Shape::Option(Box::new(shapes.remove(0))),
            Kind::Seq => Shape::Seq(Box::new(shapes.remove(0))),
            Kind::Map => Shape::Map(Box::new([shapes.remove(0), shapes.remove(0)])),
            Kind::Tuple(_) => Shape::Tuple(shapes),
            Kind::Struct(container, names) => {
                Shape::Struct(self.members(container, names, shapes)?)
            }
            Kind::Enum(container, names) => Shape::Enum(self.members(container, names, shapes)?),
        })
    }

    fn members(
        &self,
        container: &'static str,
        names: Names,
        shapes: Vec<Shape>,
    ) -> Result<Vec<Member>> {
        let mut names = names.to_vec();
        if names.len() != shapes.len() {
            names.retain(|&name| self.true_names.contains(&(container, name)));
        }
        if names.len() != shapes.len() {
            let message = format!("the names of `{container}` cannot be told from their aliases");
            return Err(CodecError::unsupported(message));
        }
        Ok(names
            .into_iter()
            .zip(shapes)
            .map(|(name, shape)| Member { name: name.into(), shape })
            .collect())
    }
}
