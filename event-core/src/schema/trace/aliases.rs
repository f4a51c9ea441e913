//! `Deserialize` lists aliases among the names of fields and variants. `Serialize` tells them apart.

use super::graph::Names;
use super::tracer::Tracer;
use crate::encoding::error::{CodecError, Result};

impl Tracer {
    /// The names of the `count` members of `container`.
    pub(super) fn without_aliases(
        &self,
        container: &'static str,
        names: Names,
        count: usize,
    ) -> Result<Vec<&'static str>> {
        let mut names = names.to_vec();
        if names.len() != count {
            names.retain(|&name| self.true_names.contains(&(container, name)));
        }
        if names.len() != count {
            return Err(CodecError::unsupported(format_args!(
                "the names of `{container}` cannot be told from their aliases; remove `alias`"
            )));
        }
        Ok(names)
    }
}
