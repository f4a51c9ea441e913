//! The state of one run, which is one attempt to build a value.
//!
//! Whenever the type asks for a scalar, a length or a variant, the run chooses one. If the run has a
//! *guide*, which is a range of encoded bytes such as a user's sample, it decodes the next value from
//! there. Otherwise it takes a made-up value from a short list.
//!
//! If the type returns an error, the run *blames* the choices made inside the value that was refused, and
//! moves each to its next candidate for the next run. For example, a type that accepts only even numbers
//! refuses 1, and the next run offers it 0.

use core::ops::Range;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::aliases::Question;
use super::graph::{Graph, Names, NodeId, Structure, TypeKey};
use crate::encoding::error::{CodecError, CodecErrorKind, Result, Step};
use crate::schema::shape::MAX_DEPTH;

/// A node of the type graph for which a value is to be built, usually because no value has included it yet.
/// `route` has the child indices that lead to it from the root.
pub struct Hole {
    pub node: NodeId,
    pub route: Vec<usize>,
}

/// What to do after a failed run (one attempt to build a value with a type's `Deserialize`), chiefly whether
/// to try again.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// Nothing is decided yet: no error has been blamed on a made-up value or a chosen variant.
    Open,
    /// The next attempt will feed `Deserialize` something else, such as another made-up value or variant, so
    /// it may succeed.
    Retry,
    /// The variant that was to be explored does not exist. The enum seemed to have more variants because its
    /// list of names includes aliases.
    NoSuchVariant,
    /// No other value or variant is left to feed to `Deserialize`.
    GiveUp,
}

/// A record of which made-up values and samples a type's `Deserialize` has refused. It is kept between the
/// attempts to build one value.
#[derive(Default)]
pub struct Refusals {
    /// For each node, how many times `Deserialize` has refused a value that included the node's made-up
    /// value.
    counts: HashMap<NodeId, usize>,
    samples: HashMap<NodeId, SampleVerdict>,
}

/// Whether to keep feeding a node the bytes that it had in a user's sample event, after an attempt that used
/// them has failed. The bytes were valid in that sample, but may be invalid inside another type.
#[derive(Clone, Copy, PartialEq)]
enum SampleVerdict {
    /// The sample may have caused the failure, so made-up values are tried instead.
    Suspect,
    /// Made-up values were refused too, so the sample is used again.
    Needed,
}

/// One attempt to build a value of a root type (a type whose shape is to be discovered), by feeding values to
/// its `Deserialize`.
pub struct DiscoveryRun<'t> {
    pub graph: &'t mut Graph,
    pub outcome: Outcome,
    /// The values that have been fed to `Deserialize` so far, in postcard's encoding.
    pub bytes: Vec<u8>,
    pub has_floats: bool,
    /// Each field and variant that `Deserialize` has read so far: its offset in `bytes`, the node of its
    /// struct or enum, and its index in that node.
    pub members: Vec<(usize, NodeId, usize)>,
    /// For each field that was built, its range in `bytes`, and the names of all the fields of its
    /// struct.
    pub fields: Vec<(Range<usize>, Names)>,
    /// The options and collections that are being built inside the innermost named type, such as a struct or
    /// an enum. If `Deserialize` asks for one of them again while it is here, that option or collection
    /// contains itself with no named type in between.
    pub open_unnamed: Vec<(TypeKey, NodeId)>,
    /// If this is set, the run only finds out which field or variant a name or an index selects. It stops at
    /// the struct or the enum that the question is about.
    pub question: Option<Question>,
    refusals: &'t mut Refusals,
    /// Encoded values to feed in place of made-up ones, usually the user's sample events. `guide` and each
    /// node's `sample` are ranges of this buffer.
    samples: &'t [u8],
    /// The range of `samples` from which the next values are decoded, or `None` if values are being made
    /// up.
    guide: Option<Range<usize>>,
    /// The nodes whose values this run has taken from a user's sample event, instead of making them up.
    sampled: Vec<NodeId>,
    /// Whether the whole value is being decoded from one of the user's sample events. If so, the run records
    /// in each node which of the sample's bytes belong to it.
    is_users_sample: bool,
    /// The child indices that lead through the type graph from the root to the node whose value is being
    /// built.
    pub route: Vec<usize>,
    /// The nodes that have been given a made-up value so far, each with its number of candidate values.
    choices: Vec<(NodeId, usize)>,
    /// The enums being built whose chosen variant is not yet known to give a finite value.
    open_enums: Vec<NodeId>,
    /// The nodes whose values have been built. They are marked as explored if the whole value is built and
    /// passes its checks.
    completed: Vec<NodeId>,
    /// The options, collections and enums met in this value whose children (their content or their variants)
    /// are not yet on the list of nodes to explore. Each comes with the child indices that lead to it.
    branches: Vec<Hole>,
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
            branches: Vec::new(),
        }
    }

    /// Makes this run build a user's sample event, whose bytes are the range `sample` of `samples`. The run
    /// also records in each node which of those bytes belong to it.
    pub fn follow_sample(&mut self, sample: Range<usize>) {
        (self.guide, self.is_users_sample) = (Some(sample), true);
    }

    /// Makes this run decode all its values from the buffer that it was created with, which must hold one
    /// value.
    pub fn follow_all(&mut self) {
        self.guide = Some(0..self.samples.len());
    }

    /// Ends a run that has built its value, and returns the nodes to explore next: the children of the
    /// options, collections and enums that no earlier run had met. Those enums are also added to `new_enums`.
    /// It marks the nodes that it built as explored, and adds the newly marked ones to `marked`.
    pub fn succeed(self, marked: &mut Vec<NodeId>, new_enums: &mut Vec<Hole>) -> Vec<Hole> {
        for node in self.completed {
            if !core::mem::replace(&mut self.graph[node].is_explored, true) {
                marked.push(node);
            }
        }
        let mut holes = Vec::new();
        for branch in self.branches {
            let node = &mut self.graph[branch.node];
            if !core::mem::replace(&mut node.is_expanded, true) {
                let hole =
                    |(index, &node)| Hole { node, route: [&branch.route[..], &[index]].concat() };
                holes.extend(node.children.iter().enumerate().map(hole));
                if let Structure::Enum(..) = node.structure {
                    new_enums.push(branch);
                }
            }
        }
        holes
    }

    /// Records a field whose bytes began at `start` and end here. `names` lists the fields of its struct.
    /// It is `None` for an item of a tuple or a collection, and then nothing is recorded.
    pub fn end_field(&mut self, start: usize, names: Option<Names>) {
        self.fields.extend(names.map(|names| (start..self.bytes.len(), names)));
    }

    /// Records the structure of `node`. Fails if a different structure was found for that node before.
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
        let is_branch = matches!(
            structure,
            Structure::Option | Structure::Seq | Structure::Map | Structure::Enum(..)
        );
        if is_branch && !self.graph[node].is_expanded {
            self.branches.push(Hole { node, route: self.route.clone() });
        }
        self.graph[node].structure = structure;
        Ok(())
    }

    /// Starts to build the value of `node`. `route` has the child indices that lead from there to the node
    /// being explored. If `route` is empty and the node has usable bytes from a user's sample event, its
    /// value is decoded from those bytes.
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

    /// Records that the value of a node was built without an error.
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

    /// Handles an error from building the node `open`, and returns the error to propagate.
    ///
    /// If a type refused a value, every made-up value inside the node moves to its next candidate, and
    /// `outcome` says whether another run is worthwhile. This happens only at the innermost node that
    /// contains a made-up value or bytes from a sample, or else at the root. The nodes around it pass the
    /// error on.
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

    /// Returns the next value to feed to `Deserialize` for `node`, and appends it to `bytes`. If `guide` has
    /// encoded bytes to follow, the value is decoded from them. Otherwise it is the node's current choice
    /// among `options`.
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

    /// Returns the index of the variant to build for the enum `node`. It is decoded from the bytes of `guide`
    /// if that is set, or else is the first index of `route`, or else is the enum's current `choice`. Fails
    /// if that choice would recurse forever.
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

    /// Abandons this attempt to build a value, because the chosen variants give no finite value, and returns
    /// the error that ends it. The innermost enum whose variant is not yet known to give a finite value will
    /// try its next variant in the next attempt.
    fn backtrack(&mut self) -> CodecError {
        self.outcome = Outcome::GiveUp;
        if let Some(&innermost) = self.open_enums.last() {
            self.graph[innermost].choice += 1;
            self.outcome = Outcome::Retry;
        }
        CodecError::unsupported("this enum has no variants, or only ones that contain it")
    }

    /// Records that the enum `node` refused the variant `index`. The enum therefore has only `index`
    /// variants, and its remaining names are aliases.
    pub fn end_variants(&mut self, node: NodeId, index: usize) {
        if index > 0 && self.guide.is_none() {
            self.graph[node].children.truncate(index);
            self.outcome = Outcome::Retry;
        }
    }
}

/// A node whose value is being built, with how far the `DiscoveryRun` had got when it entered the node.
#[derive(Clone, Copy)]
pub struct OpenNode {
    node: NodeId,
    /// Whether the run switched from made-up values to the bytes of this node's sample on entering the node,
    /// and so must switch back on leaving it.
    owns_guide: bool,
    /// The offset in the run's `samples` at which this node's bytes start, or 0 if its value is made up.
    first_byte: usize,
    /// The index in the run's `choices` at which the made-up values inside this node start.
    first_choice: usize,
    /// The index in the run's `sampled` at which the entries for this node and the nodes inside it start.
    first_sampled: usize,
}

impl Refusals {
    /// Changes which nodes take their values from the user's sample events, after the type of `node` has
    /// refused all made-up values. Returns whether anything changed, so that another attempt is worthwhile.
    ///
    /// First the samples of the nodes in `sampled`, which were used inside `node`, are set aside. If that
    /// changes nothing and the sample of `node` itself was set aside before, that sample is put back into
    /// use.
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

/// Returns the error for a `Deserialize` that does not always ask for the same structure.
#[cold]
pub fn two_shapes() -> CodecError {
    CodecError::unsupported(
        "one `Deserialize` reads two different shapes here, and they cannot be told apart; if the \
         shape depends on a value, use an enum, and if a visitor serves two types, give each its own",
    )
}
