use rmp::Marker;
use rmp_serde::decode::Error;
use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

use super::node::Node;
use crate::encoding::error::{CodecError, Result, Step};

/// It takes a [`Node`], since rmp-serde's own limit on depth does not count variants.
pub fn decode<T: DeserializeOwned>(node: Node<'_>) -> Result<T> {
    // Following the path allocates for each field, so that is done only to name an error.
    rmp_serde::from_slice(node.bytes()).or_else(|_| {
        let mut input = rmp_serde::Deserializer::from_read_ref(node.bytes());
        serde_path_to_error::deserialize(&mut input).map_err(|error| located(&error))
    })
}

/// Whether `T` reads this part of `whole`, rather than pass over it.
pub fn reads<T: DeserializeOwned>(whole: Node<'_>, part: Node<'_>) -> bool {
    // No type of a state takes an extension.
    let (extension, (before, after)) = ([Marker::FixExt1.to_u8(), 0, 0], whole.around(part));
    rmp_serde::from_slice::<T>(&[before, &extension, after].concat()).is_err()
}

fn located(error: &serde_path_to_error::Error<Error>) -> CodecError {
    let cause = match error.inner() {
        Error::TypeMismatch(_) => CodecError::invalid("a value of another type is stored here"),
        Error::Syntax(message) if message.starts_with("missing field") => {
            CodecError::invalid(format_args!(
                "{message}; give a new field a `#[serde(default)]`, and a renamed one an `alias`"
            ))
        }
        other => CodecError::invalid(other),
    };
    let steps = error.path().iter().map(|segment| match segment {
        Segment::Seq { index } => Step::Index(*index),
        Segment::Map { key } => Step::Field(key),
        Segment::Enum { variant } => Step::Variant(variant),
        Segment::Unknown => Step::Element,
    });
    steps.rfold(cause, CodecError::within).without_leading_dot()
}
