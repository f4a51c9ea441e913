//! Serializes a stored state for output as JSON, in the same form that `eventlog dump --json` uses for
//! events.

use serde::{Serialize, Serializer};

use super::node::Node;
use super::token::Kind;
use crate::dynamic::serialize::serialize_scalar;

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.kind() {
            Kind::Nil => out.serialize_none(),
            Kind::Scalar(scalar) => serialize_scalar(scalar, out),
            Kind::Bytes(bytes) => bytes.serialize(out),
            Kind::List => out.collect_seq(self.items()),
            Kind::Some => out.collect_map(self.items().map(|content| ("Some", content))),
            Kind::Map => out.collect_seq(self.entries()),
            Kind::Struct | Kind::Variant => out.collect_map(self.entries()),
        }
    }
}
