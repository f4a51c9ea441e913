//! One attempt to build a value: the choices that it makes, and what to change if it fails.

use alloc::rc::Rc;
use std::collections::HashMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::graph::{Graph, Kind, NodeId};
use crate::encoding::error::{Result, Step};
use crate::encoding::limits::CountedSizes;
use crate::schema::shape::MAX_DEPTH;
use crate::{CodecError, CodecErrorKind};

/// A child that no value has included yet, and the child indices that lead to it.
pub struct Hole {
    pub node: NodeId,
    pub route: Vec<usize>,
}

/// What a failed run says about the next one.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// No choice has been blamed.
    Open,
    Retry,
    /// The route leads to a name that was only an alias.
    NoSuchVariant,
    GiveUp,
}

pub struct Run<'t> {
    pub graph: &'t mut Graph,
    pub sizes: &'t mut CountedSizes,
    pub outcome: Outcome,
    /// What was fed so far, as postcard would have read it.
    pub bytes: Vec<u8>,
    pub has_floats: bool,
    /// How often each node was blamed in the runs for this hole.
    refusals: &'t mut HashMap<NodeId, usize>,
    /// Bytes to follow in place of made-up values, and how many of them were read.
    guide: Option<(Rc<[u8]>, usize)>,
    is_users_sample: bool,
    /// The child indices from the root to here.
    pub route: Vec<usize>,
    /// The made-up values so far: each node, and how many values it has to choose from.
    choices: Vec<(NodeId, usize)>,
    /// The enums being built whose variant is not yet known to end.
    open_enums: Vec<NodeId>,
    completed: Vec<NodeId>,
    /// Options, collections and enums that were met for the first time.
    forks: Vec<Hole>,
}

impl<'t> Run<'t> {
    pub fn new(
        graph: &'t mut Graph,
        sizes: &'t mut CountedSizes,
        refusals: &'t mut HashMap<NodeId, usize>,
        sample: Option<&[u8]>,
    ) -> Self {
        Self {
            graph,
            sizes,
            outcome: Outcome::Open,
            bytes: Vec::new(),
            has_floats: false,
            refusals,
            guide: sample.map(|bytes| (bytes.into(), 0)),
            is_users_sample: sample.is_some(),
            route: Vec::new(),
            choices: Vec::new(),
            open_enums: Vec::new(),
            completed: Vec::new(),
            forks: Vec::new(),
        }
    }

    /// Marks what this run explored, and returns the holes that it found.
    pub fn succeed(self, new_enums: &mut Vec<Hole>) -> Vec<Hole> {
        self.completed.iter().for_each(|&node| self.graph[node].is_explored = true);
        let mut holes = Vec::new();
        for fork in self.forks {
            let node = &mut self.graph[fork.node];
            if !core::mem::replace(&mut node.is_expanded, true) {
                let hole =
                    |(index, &node)| Hole { node, route: [&fork.route[..], &[index]].concat() };
                holes.extend(node.children.iter().enumerate().map(hole));
                if let Kind::Enum(..) = node.kind {
                    new_enums.push(fork);
                }
            }
        }
        holes
    }

    /// Records what `node` is. Every run must find it to be the same.
    pub fn declare(&mut self, node: NodeId, kind: Kind) -> Result {
        let arity = match (&self.graph[node].kind, &kind) {
            (Kind::Unknown, Kind::Option | Kind::Seq) => 1,
            (Kind::Unknown, Kind::Map) => 2,
            (Kind::Unknown, Kind::Enum(_, variants)) => variants.len(),
            (Kind::Unknown, _) => 0,
            (known, _) if known.matches(&kind) => 0,
            _ => return Err(CodecError::self_describing()),
        };
        if arity > 0 {
            self.graph.child(node, arity - 1);
        }
        let is_fork = matches!(kind, Kind::Option | Kind::Seq | Kind::Map | Kind::Enum(..));
        if is_fork && !self.graph[node].is_expanded {
            self.forks.push(Hole { node, route: self.route.clone() });
        }
        self.graph[node].kind = kind;
        Ok(())
    }

    pub fn begin(&mut self, node: NodeId, route: &[usize]) -> Result<OpenNode> {
        if self.route.len() >= MAX_DEPTH {
            let message = format!("even its smallest value nests more than {MAX_DEPTH} deep");
            return Err(CodecError::unsupported(message));
        }
        let sample =
            self.graph[node].sample.clone().filter(|_| route.is_empty() && self.guide.is_none());
        let owns_guide = sample.is_some();
        self.guide = self.guide.take().or(sample.map(|bytes| (bytes, 0)));
        Ok(OpenNode {
            node,
            owns_guide,
            first_byte: self.bytes.len(),
            first_choice: self.choices.len(),
        })
    }

    pub fn complete(&mut self, open: OpenNode) {
        self.completed.push(open.node);
        if open.owns_guide {
            self.guide = None;
        }
        let node = &mut self.graph[open.node];
        if self.is_users_sample {
            node.sample.get_or_insert_with(|| self.bytes[open.first_byte..].into());
        }
        if self.open_enums.pop_if(|innermost| *innermost == open.node).is_some() {
            node.choice_ends = true;
        }
    }

    /// The innermost value that a type refused gets other choices in the next run.
    pub fn blame(&mut self, first_choice: usize, error: CodecError) -> CodecError {
        let is_refusal = self.outcome == Outcome::Open && error.kind() == CodecErrorKind::Invalid;
        let mut suspects = self.choices[first_choice..].to_vec();
        if !is_refusal || (suspects.is_empty() && !self.route.is_empty()) {
            return error;
        }
        suspects.sort_unstable();
        suspects.dedup();
        self.outcome = Outcome::GiveUp;
        for (node, options) in suspects {
            let refusals = self.refusals.entry(node).or_default();
            *refusals += 1;
            if *refusals < options {
                self.graph[node].choice = (self.graph[node].choice + 1) % options;
                self.outcome = Outcome::Retry;
            }
        }
        let message = format!(
            "no made-up value was accepted (the last: {}); add `#[event(samples = function)]` to \
             the event, with a valid value that reaches this field",
            error.message()
        );
        CodecError::unsupported(message).within(Step::Event(error.path()))
    }

    /// The next value of the guide, or else one of `options`.
    pub fn choose<T: Serialize + DeserializeOwned + Clone>(
        &mut self,
        node: NodeId,
        options: &[T],
    ) -> Result<T> {
        let value = match &mut self.guide {
            Some((bytes, read)) => {
                let (value, rest) =
                    postcard::take_from_bytes(&bytes[*read..]).map_err(CodecError::postcard)?;
                *read = bytes.len() - rest.len();
                value
            }
            None if options.len() == 1 => options[0].clone(),
            None => {
                self.choices.push((node, options.len()));
                options[self.graph[node].choice % options.len()].clone()
            }
        };
        let bytes = core::mem::take(&mut self.bytes);
        self.bytes = postcard::to_extend(&value, bytes).map_err(CodecError::postcard)?;
        Ok(value)
    }

    pub fn choose_variant(&mut self, node: NodeId, route: &[usize]) -> Result<usize> {
        let (choice, variants) = (self.graph[node].choice, self.graph[node].children.len());
        let index = route.first().copied().unwrap_or(choice);
        if self.guide.is_none() && !route.is_empty() && index >= variants {
            self.outcome = Outcome::NoSuchVariant;
            return Err(CodecError::invalid("no such variant"));
        }
        if self.guide.is_none() && route.is_empty() && !self.graph[node].choice_ends {
            if choice >= variants {
                self.graph[node].choice = 0;
                return Err(self.backtrack());
            }
            if self.open_enums.contains(&node) {
                return Err(self.backtrack());
            }
            self.open_enums.push(node);
        }
        self.choose(node, &[index])
    }

    /// The variants chosen so far never end, so the innermost open enum tries its next one.
    fn backtrack(&mut self) -> CodecError {
        self.outcome = Outcome::GiveUp;
        if let Some(&innermost) = self.open_enums.last() {
            self.graph[innermost].choice += 1;
            self.outcome = Outcome::Retry;
        }
        CodecError::unsupported("this enum has no variants, or only ones that contain it")
    }

    /// The enum has no variant `index`, so the rest of its names are aliases.
    pub fn end_variants(&mut self, node: NodeId, index: usize) {
        if index > 0 && self.guide.is_none() {
            self.graph[node].children.truncate(index);
            self.outcome = Outcome::Retry;
        }
    }
}

/// A node whose value is being built.
#[derive(Clone, Copy)]
pub struct OpenNode {
    node: NodeId,
    /// The guide is this node's sample, and ends with it.
    owns_guide: bool,
    first_byte: usize,
    pub first_choice: usize,
}
