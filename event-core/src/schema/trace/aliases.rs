//! `Deserialize` lists aliases among the names of fields and variants. `Serialize` tells them apart.

use std::collections::HashMap;

use super::graph::{Kind, Names, NodeId};
use super::run::Run;
use super::{Hole, Result, Subject, Tracer};
use crate::CodecError;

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

    /// An enum shows where its variants end by refusing the next index, unless the last one is
    /// `#[serde(other)]`. Then an index past all its names builds that variant.
    pub(super) fn trim_catch_all(&mut self, subject: &Subject, root: NodeId, at: Hole) {
        let Kind::Enum(container, names) = self.graph[at.node].kind else { return };
        let is_true = |&name| self.true_names.contains(&(container, name));
        if self.graph[at.node].children.len() < names.len() || names.iter().all(is_true) {
            return;
        }
        self.graph.child(at.node, names.len());
        let (route, mut refusals) = ([&at.route[..], &[names.len()]].concat(), HashMap::new());
        let mut run = Run::new(&mut self.graph, &mut self.largest, &mut refusals, None);
        let written = run.enter(root, &route, subject.build).and_then(|written| written);
        let indices = written.iter().flat_map(|written| &written.variant_indices);
        let last = indices.filter(|&&(of, _)| of == container).map(|&(_, index)| index).max();
        let count = last.map_or(usize::MAX, |last| last as usize + 1);
        self.graph[at.node].children.truncate(count.min(names.len()));
    }
}
