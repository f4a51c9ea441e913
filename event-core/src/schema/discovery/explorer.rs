//! The main loop of discovery. It builds values of each root type until every part of the type has been
//! visited, so that no hole is left.

use alloc::collections::VecDeque;
use core::ops::Range;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::aliases::{self, Question};
use super::graph::{Graph, NodeId, Structure};
use super::root_type::RootType;
use super::round_trip::check_round_trip;
use super::run::{DiscoveryRun, Hole, Outcome, Refusals, two_shapes};
use crate::encoding::error::{CodecError, Result};
use crate::encoding::transcript::Transcript;

/// The most attempts to build one value. This is far more than any real type needs.
const MAX_RUNS: usize = 10_000;

pub struct Discovered {
    pub graph: Graph,
    /// The node in `graph` of each root type, in the order in which the types were given.
    pub roots: Vec<NodeId>,
    /// For each root type, the encoded bytes of each value that discovery built.
    pub examples: Vec<Vec<Vec<u8>>>,
    /// For each struct and enum, a value that contains it: the index of a root type, and the bytes that
    /// were fed to build the value. These bytes are fed again to reach the node when its aliases are
    /// looked up.
    witnesses: BTreeMap<NodeId, (usize, Rc<[u8]>)>,
}

/// Discovers the shapes of `root_types` together, so that a type which they share is explored once. An
/// error comes with the index of the root type that failed.
///
/// A root type may be unable to build a part that another root type, or another's samples, can build. So
/// a type that fails is tried again after the others, and their order does not decide whether discovery
/// succeeds.
pub fn discover(root_types: &[&RootType]) -> core::result::Result<Discovered, (usize, CodecError)> {
    let mut graph = Graph::default();
    let roots = root_types.iter().map(|_| graph.add()).collect();
    let examples = vec![Vec::new(); root_types.len()];
    let mut discovered = Discovered { graph, roots, examples, witnesses: BTreeMap::new() };
    let (mut samples, mut starts) = (Vec::new(), Vec::new());
    for root_type in root_types {
        starts.push(samples.len());
        samples.extend(root_type.samples.iter().flatten().flatten());
    }
    let mut left = Vec::from_iter(0..root_types.len());
    loop {
        let (count, mut first_error) = (left.len(), None);
        left.retain(|&at| {
            let root = discovered.roots[at];
            let explorer = Explorer {
                discovered: &mut discovered,
                root_type: root_types[at],
                root_index: at,
                root,
                samples: &samples,
                marked: Vec::new(),
                new_enums: Vec::new(),
            };
            let explored = explorer.run(starts[at]);
            explored.map_err(|error| first_error.get_or_insert((at, error))).is_err()
        });
        match first_error {
            None => return Ok(discovered.with_aliases(root_types)),
            Some(error) if left.len() == count => return Err(error),
            Some(_) => {}
        }
    }
}

impl Discovered {
    /// Finds out which member each alias belongs to, in every struct and enum that has aliases.
    fn with_aliases(mut self, root_types: &[&RootType]) -> Self {
        for (&node, (root_type, bytes)) in &self.witnesses {
            let Some(names) = self.graph[node].names_with_aliases() else { continue };
            let Ok(members) = self.graph[node].member_names() else { continue };
            self.graph[node].aliases = aliases::find(names, &members, |identifier| {
                let mut refusals = Refusals::default();
                let mut run = DiscoveryRun::new(&mut self.graph, bytes, &mut refusals);
                run.follow_all();
                run.question = Some(Question { node, identifier, answer: None });
                _ = run.enter(self.roots[*root_type], &[], root_types[*root_type].build);
                run.question?.answer
            });
        }
        self
    }
}

/// One attempt to discover the whole shape of one root type (such as an event), by building values until each
/// of its parts has been in one.
struct Explorer<'t> {
    discovered: &'t mut Discovered,
    root_type: &'t RootType,
    /// The index of `root_type` among all root types.
    root_index: usize,
    root: NodeId,
    /// The encoded samples of all root types, concatenated.
    samples: &'t [u8],
    /// The nodes whose `is_explored` this `Explorer` has set. The marks are removed if it fails.
    marked: Vec<NodeId>,
    /// The enums that no earlier `Explorer` had reached, each with the child indices that lead to it from the
    /// root.
    new_enums: Vec<Hole>,
}

impl Explorer<'_> {
    fn run(mut self, first_sample: usize) -> Result {
        self.fill_holes(first_sample).inspect_err(|_| {
            // Unmark the nodes that this failed attempt explored. Their children may still be unexplored, and
            // the next type that reaches these nodes must find those children again.
            for &node in &self.marked {
                let node = &mut self.discovered.graph[node];
                (node.is_explored, node.is_expanded) = (false, false);
            }
        })
    }

    /// Builds each sample value that the user gave for the type, and then a value for each part of the type
    /// that no value has included yet. `start` is the offset of the type's first sample in `self.samples`.
    fn fill_holes(&mut self, mut start: usize) -> Result {
        let node = self.root;
        let root = || Hole { node, route: Vec::new() };
        let mut holes = VecDeque::from([root()]);
        for sample in self.root_type.samples.as_ref().map_err(Clone::clone)? {
            holes.extend(self.build(&root(), Some(start..start + sample.len()))?);
            start += sample.len();
        }
        while let Some(hole) = holes.pop_front() {
            if !self.discovered.graph[hole.node].is_explored {
                holes.extend(self.build(&hole, None)?);
            }
        }
        for branch in core::mem::take(&mut self.new_enums) {
            self.trim_catch_all(branch);
        }
        Ok(())
    }

    /// Builds one value of the root type that includes the node of `hole`. If `sample` is given, it builds
    /// the user's sample at that range of `self.samples`. It retries with other made-up values while the type
    /// refuses them. Returns the nodes that it found to explore next.
    fn build(&mut self, hole: &Hole, sample: Option<Range<usize>>) -> Result<Vec<Hole>> {
        let mut refusals = Refusals::default();
        for _ in 0..MAX_RUNS {
            let mut run =
                DiscoveryRun::new(&mut self.discovered.graph, self.samples, &mut refusals);
            if let Some(sample) = sample.clone() {
                run.follow_sample(sample);
            }
            let built = run.enter(self.root, &hole.route, self.root_type.build);
            match (built, run.outcome) {
                (Ok(written), _) => {
                    let written = written?;
                    check_round_trip(self.root_type, &written, &run)?;
                    let fed = Rc::from(&run.bytes[..]);
                    let is_value_lost = is_value_lost(&run, &written);
                    for &(_, node, _) in &run.members {
                        self.discovered
                            .witnesses
                            .entry(node)
                            .or_insert((self.root_index, Rc::clone(&fed)));
                    }
                    let holes = run.succeed(&mut self.marked, &mut self.new_enums);
                    self.discovered.graph[hole.node].loses_values |= is_value_lost;
                    self.learn_names(&written)?;
                    self.discovered.examples[self.root_index].push(written.bytes);
                    return Ok(holes);
                }
                (Err(_), Outcome::Retry) => {}
                (Err(_), Outcome::NoSuchVariant) => return Ok(Vec::new()),
                (Err(error), _) => return Err(error),
            }
        }
        Err(CodecError::unsupported("no made-up value was accepted; add `#[event(samples = ..)]`"))
    }

    /// Records the real name of each field and variant in the value `written`.
    ///
    /// `Deserialize` lists aliases mixed in with the real names, whereas `Serialize` writes only the real
    /// ones. So this decodes the written bytes, and gives each member the name that was written at the
    /// member's offset.
    fn learn_names(&mut self, written: &Transcript) -> Result {
        let (graph, mut refusals) = (&mut self.discovered.graph, Refusals::default());
        let mut run = DiscoveryRun::new(graph, &written.bytes, &mut refusals);
        run.follow_all();
        // An error is ignored, since the offsets of the members that were reached before it are still
        // right.
        _ = run.enter(self.root, &[], self.root_type.build);
        let mut unmatched = written.names.as_slice();
        for (offset, node, index) in run.members {
            let node = &mut graph[node];
            unmatched = &unmatched[unmatched.partition_point(|name| name.offset < offset)..];
            let mut here = unmatched.iter().take_while(|name| name.offset == offset);
            let found = here.position(|name| match node.structure {
                Structure::Struct(names) => !name.is_variant && names.contains(&name.name),
                _ => name.is_variant,
            });
            if let Some(found) = found {
                node.written_names.resize(node.written_names.len().max(index + 1), None);
                let name = unmatched[found].name;
                let earlier = node.written_names[index].replace(name);
                if earlier.is_some_and(|earlier| earlier != name)
                    && node.names_with_aliases().is_some()
                {
                    return Err(two_shapes());
                }
                unmatched = &unmatched[found + 1..];
            }
        }
        Ok(())
    }

    /// Corrects the number of variants of an enum that has both aliases and a `#[serde(other)]` variant.
    ///
    /// Aliases make an enum's list of names longer than its list of variants. Normally the enum reveals
    /// the real number by refusing the first index that is too high, but with `other` it accepts every
    /// index. So this tries an index past all the names. If that is accepted, only the variants that
    /// `Serialize` has written are kept.
    fn trim_catch_all(&mut self, at: Hole) {
        let graph = &mut self.discovered.graph;
        let Structure::Enum(names) = graph[at.node].structure else { return };
        let written = graph[at.node].written_names.len();
        if graph[at.node].children.len() < names.len() || !(1..names.len()).contains(&written) {
            return;
        }
        graph.child(at.node, names.len());
        let route = [&at.route[..], &[names.len()]].concat();
        let mut refusals = Refusals::default();
        let built = DiscoveryRun::new(graph, self.samples, &mut refusals).enter(
            self.root,
            &route,
            self.root_type.build,
        );
        graph[at.node].children.truncate(if built.is_ok() { written } else { names.len() });
    }
}

/// Returns whether a value that `run` fed to `Deserialize` seems to have been replaced with a default when
/// `Serialize` wrote it. The sign is that the first written byte to differ from the fed bytes is 0, as nearly
/// every default starts with 0.
///
/// This happens when a struct has one field that is only deserialized, and another of the same shape that
/// is only serialized. The shapes of the two directions then agree, although data is lost.
fn is_value_lost(run: &DiscoveryRun<'_>, written: &Transcript) -> bool {
    matches!(run.bytes.iter().zip(&written.bytes).find(|(fed, wrote)| fed != wrote), Some((_, 0)))
}
