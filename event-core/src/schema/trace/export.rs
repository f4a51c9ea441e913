//! Turns traced nodes into shapes and named types.

use super::graph::{Kind, NodeId};
use super::tracer::{Traced, Tracer};
use crate::encoding::error::Result;
use crate::schema::shape::{Member, Shape};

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
        let names = match kind {
            Kind::Struct(container, names) | Kind::Enum(container, names) => {
                self.without_aliases(container, names, children.len())?
            }
            _ => Vec::new(),
        };
        if let Kind::Enum(..) = kind {
            // The fields of a variant go by its name, which is only now known.
            for (&name, &payload) in names.iter().zip(&children) {
                if let Kind::Struct(container, _) = &mut self.graph[payload].kind {
                    *container = name;
                }
            }
        }
        let shape =
            |(index, child)| self.shape(child).map_err(|error| error.within(kind.step(index)));
        let mut shapes = children.into_iter().enumerate().map(shape).collect::<Result<Vec<_>>>()?;
        let members = |shapes| {
            names.into_iter().zip(shapes).map(|(name, shape)| Member { name: name.into(), shape })
        };
        Ok(match kind {
            // A `Deserialize` that asked for nothing reads no bytes.
            Kind::Unknown => Shape::Unit,
            Kind::Scalar(shape) => shape,
            Kind::Alias => shapes.remove(0),
            Kind::Option => Shape::Option(Box::new(shapes.remove(0))),
            Kind::Seq => Shape::Seq(Box::new(shapes.remove(0))),
            Kind::Map => Shape::Map(Box::new([shapes.remove(0), shapes.remove(0)])),
            Kind::Tuple(_) => Shape::Tuple(shapes),
            Kind::Struct(..) => Shape::Struct(members(shapes).collect()),
            Kind::Enum(..) => Shape::Enum(members(shapes).collect()),
        })
    }
}
