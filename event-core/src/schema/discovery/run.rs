//! One attempt to build a value: the choices that it makes, and what to change if it fails.

use core::ops::Range;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::aliases::Question;
use super::graph::{Graph, Names, NodeId, Structure, TypeKey};
use crate::encoding::error::{CodecError, CodecErrorKind, Result, Step};
use crate::schema::shape::MAX_DEPTH;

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

/// What the failed runs for one hole have shown.
#[derive(Default)]
pub struct Refusals {
    /// How often each node was blamed.
    counts: HashMap<NodeId, usize>,
    samples: HashMap<NodeId, SampleVerdict>,
}

/// A sample was valid where it came from, but may not be inside another type.
#[derive(Clone, Copy, PartialEq)]
enum SampleVerdict {
    Suspect,
    /// Made-up values did no better.
    Needed,
}

pub struct DiscoveryRun<'t> {
    pub graph: &'t mut Graph,
    pub outcome: Outcome,
    /// What was fed so far, as postcard would have read it.
    pub bytes: Vec<u8>,
    pub has_floats: bool,
    /// Each field and variant that was met: the offset of its bytes, its parent, and its index.
    pub members: Vec<(usize, NodeId, usize)>,
    /// The bytes of each field that was built, and the names of its struct's fields.
    pub fields: Vec<(Range<usize>, Names)>,
    /// The options and collections being built since the innermost named type.
    pub open_unnamed: Vec<(TypeKey, NodeId)>,
    /// Ends the run at a struct or an enum, to learn about one of its names.
    pub question: Option<Question>,
    refusals: &'t mut Refusals,
    /// The bytes that guides and the samples of nodes are ranges of.
    samples: &'t [u8],
    /// Bytes to follow in place of made-up values, from the next one on.
    guide: Option<Range<usize>>,
    /// The nodes whose samples were used so far.
    sampled: Vec<NodeId>,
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

impl<'t> DiscoveryRun<'t> {
    pub fn new(graph: &'t mut Graph, samples: &'t [u8], refusals: &'t mut Refusals) -> Self {
        Self {
            graph,
            outcome: Outcome::Open,
            bytes: Vec::new(),
            has_floats: false,
            members: Vec::new(),
            fields: Vec::new(),
            open_unnamed: Vec::new(),
            question: None,
            refusals,
            samples,
            guide: None,
            sampled: Vec::new(),
            is_users_sample: false,
            route: Vec::new(),
            choices: Vec::new(),
            open_enums: Vec::new(),
            completed: Vec::new(),
            forks: Vec::new(),
        }
    }

    /// Builds a user's sample, and leaves each node its part of it.
    pub fn follow_sample(&mut self, sample: Range<usize>) {
        (self.guide, self.is_users_sample) = (Some(sample), true);
    }

    /// Builds the one value that this run's bytes hold.
    pub fn follow_all(&mut self) {
        self.guide = Some(0..self.samples.len());
    }

    /// Marks what this run explored, and returns the holes that it found.
    pub fn succeed(self, marked: &mut Vec<NodeId>, new_enums: &mut Vec<Hole>) -> Vec<Hole> {
        for node in self.completed {
            if !core::mem::replace(&mut self.graph[node].is_explored, true) {
                marked.push(node);
            }
        }
        let mut holes = Vec::new();
        for fork in self.forks {
            let node = &mut self.graph[fork.node];
            if !core::mem::replace(&mut node.is_expanded, true) {
                let hole =
                    |(index, &node)| Hole { node, route: [&fork.route[..], &[index]].concat() };
                holes.extend(node.children.iter().enumerate().map(hole));
                if let Structure::Enum(..) = node.structure {
                    new_enums.push(fork);
                }
            }
        }
        holes
    }

    /// Notes the end of an item that began at `start`, if it is a field of a struct with these names.
    pub fn end_field(&mut self, start: usize, names: Option<Names>) {
        self.fields.extend(names.map(|names| (start..self.bytes.len(), names)));
    }

    /// Records what `node` is. Every run must find it to be the same.
    pub fn declare(&mut self, node: NodeId, structure: Structure) -> Result {
        let arity = match (&self.graph[node].structure, &structure) {
            (Structure::Unknown, Structure::Option | Structure::Seq) => 1,
            (Structure::Unknown, Structure::Map) => 2,
            (Structure::Unknown, Structure::Enum(variants)) => variants.len(),
            (Structure::Unknown, _) => 0,
            (known, _) if known.matches(&structure) => 0,
            _ => return Err(two_shapes()),
        };
        if arity > 0 {
            self.graph.child(node, arity - 1);
        }
        let is_fork = matches!(
            structure,
            Structure::Option | Structure::Seq | Structure::Map | Structure::Enum(..)
        );
        if is_fork && !self.graph[node].is_expanded {
            self.forks.push(Hole { node, route: self.route.clone() });
        }
        self.graph[node].structure = structure;
        Ok(())
    }

    pub fn begin(&mut self, node: NodeId, route: &[usize]) -> Result<OpenNode> {
        if self.route.len() >= MAX_DEPTH {
            let message = format!("even its smallest value nests more than {MAX_DEPTH} deep");
            return Err(CodecError::unsupported(message));
        }
        let (first_choice, first_sampled) = (self.choices.len(), self.sampled.len());
        let owns_guide = route.is_empty()
            && self.guide.is_none()
            && self.graph[node].sample.is_some()
            && self.refusals.samples.get(&node) != Some(&SampleVerdict::Suspect);
        if owns_guide {
            self.guide = self.graph[node].sample.clone();
            self.sampled.push(node);
        }
        let first_byte = self.guide.as_ref().map_or(0, |guide| guide.start);
        Ok(OpenNode { node, owns_guide, first_byte, first_choice, first_sampled })
    }

    pub fn complete(&mut self, open: OpenNode) {
        self.completed.push(open.node);
        let node = &mut self.graph[open.node];
        if let Some(guide) = self.guide.as_ref().filter(|_| self.is_users_sample) {
            node.sample.get_or_insert(open.first_byte..guide.start);
        }
        if open.owns_guide {
            self.guide = None;
        }
        if self.open_enums.pop_if(|innermost| *innermost == open.node).is_some() {
            node.choice_ends = true;
        }
    }

    /// The innermost value that a type refused gets other choices in the next run.
    pub fn blame(&mut self, open: OpenNode, error: CodecError) -> CodecError {
        let is_refusal = self.outcome == Outcome::Open && error.kind() == CodecErrorKind::Invalid;
        let sampled = &self.sampled[open.first_sampled..];
        let mut suspects = self.choices[open.first_choice..].to_vec();
        if !is_refusal || (suspects.is_empty() && sampled.is_empty() && !self.route.is_empty()) {
            return error;
        }
        suspects.sort_unstable();
        suspects.dedup();
        self.outcome = Outcome::GiveUp;
        for (node, options) in suspects {
            let refusals = self.refusals.counts.entry(node).or_default();
            *refusals += 1;
            if *refusals < options {
                self.graph[node].choice = (self.graph[node].choice + 1) % options;
                self.outcome = Outcome::Retry;
            }
        }
        if self.outcome == Outcome::GiveUp && self.refusals.reconsider_samples(open.node, sampled) {
            self.outcome = Outcome::Retry;
        }
        let message = format!(
            "no made-up value was accepted (the last: {}); add `#[event(samples = function)]` to \
             the event, with a valid value that reaches this field",
            error.message()
        );
        CodecError::unsupported(message).within(Step::Event(error.path()))
    }

    /// The next value of the guide, or else one of `options`.
    pub fn choose<T: Serialize + Deserialize<'t> + Copy>(
        &mut self,
        node: NodeId,
        options: &[T],
    ) -> Result<T> {
        let value = match &mut self.guide {
            Some(guide) => {
                let (value, rest) = postcard::take_from_bytes(&self.samples[guide.clone()])
                    .map_err(CodecError::postcard)?;
                guide.start = guide.end - rest.len();
                value
            }
            None if options.len() == 1 => options[0],
            None => {
                self.choices.push((node, options.len()));
                options[self.graph[node].choice % options.len()]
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
        let offset = self.bytes.len();
        self.choose(node, &[index]).inspect(|&index| self.members.push((offset, node, index)))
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
    first_choice: usize,
    first_sampled: usize,
}

impl Refusals {
    /// After `node` refused every made-up value around these samples, finds what else to try.
    fn reconsider_samples(&mut self, node: NodeId, sampled: &[NodeId]) -> bool {
        let mut changed = false;
        for &sample in sampled {
            changed |= !self.samples.contains_key(&sample);
            self.samples.entry(sample).or_insert(SampleVerdict::Suspect);
        }
        if !changed && let Some(verdict @ SampleVerdict::Suspect) = self.samples.get_mut(&node) {
            (*verdict, changed) = (SampleVerdict::Needed, true);
        }
        if changed {
            self.counts.clear();
        }
        changed
    }
}

#[cold]
pub fn two_shapes() -> CodecError {
    CodecError::unsupported(
        "one `Deserialize` reads two different shapes here, and they cannot be told apart; if the \
         shape depends on a value, use an enum, and if a visitor serves two types, give each its own",
    )
}
