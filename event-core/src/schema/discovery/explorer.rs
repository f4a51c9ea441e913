//! Runs each type until no hole is left.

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

/// Far more tries than any real type needs for one hole.
const MAX_RUNS: usize = 10_000;

pub struct Discovered {
    pub graph: Graph,
    /// One for each root type.
    pub roots: Vec<NodeId>,
    /// For each root type, the bytes of the values of it that were built.
    pub examples: Vec<Vec<Vec<u8>>>,
    /// For each struct and enum, a root type and the bytes of a value of it that leads there.
    witnesses: BTreeMap<NodeId, (usize, Rc<[u8]>)>,
}

/// Explores types together, so that what they share is discovered once. An error comes with the place
/// of its root type.
///
/// What one root type cannot reach, another may, or its samples may. So one that fails is tried again
/// after the others, and their order does not decide whether discovery succeeds.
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
                place: at,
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

struct Explorer<'t> {
    discovered: &'t mut Discovered,
    root_type: &'t RootType,
    /// Its place among the root types.
    place: usize,
    root: NodeId,
    /// The samples of all root types, end to end.
    samples: &'t [u8],
    /// The nodes that this root type is the first to explore.
    marked: Vec<NodeId>,
    /// The enums that it is the first to reach.
    new_enums: Vec<Hole>,
}

impl Explorer<'_> {
    fn run(mut self, first_sample: usize) -> Result {
        self.fill_holes(first_sample).inspect_err(|_| {
            // The holes that are left must be found again, by whichever root type comes next.
            for &node in &self.marked {
                let node = &mut self.discovered.graph[node];
                (node.is_explored, node.is_expanded) = (false, false);
            }
        })
    }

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
        for fork in core::mem::take(&mut self.new_enums) {
            self.trim_catch_all(fork);
        }
        Ok(())
    }

    /// Builds one value, for `hole` or from the bytes of a user's sample, and returns new holes.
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
                    let (fed, is_value_lost) =
                        (Rc::from(&run.bytes[..]), is_value_lost(&run, &written));
                    for &(_, node, _) in &run.members {
                        self.discovered
                            .witnesses
                            .entry(node)
                            .or_insert((self.place, Rc::clone(&fed)));
                    }
                    let holes = run.succeed(&mut self.marked, &mut self.new_enums);
                    self.discovered.graph[hole.node].loses_values |= is_value_lost;
                    self.learn_names(&written)?;
                    self.discovered.examples[self.place].push(written.bytes);
                    return Ok(holes);
                }
                (Err(_), Outcome::Retry) => {}
                (Err(_), Outcome::NoSuchVariant) => return Ok(Vec::new()),
                (Err(error), _) => return Err(error),
            }
        }
        Err(CodecError::unsupported("no made-up value was accepted; add `#[event(samples = ..)]`"))
    }

    /// `Deserialize` lists aliases among the names of members, and `Serialize` gives the true ones.
    /// A run that reads what was written meets each member at the offset that its name has.
    fn learn_names(&mut self, written: &Transcript) -> Result {
        let (graph, mut refusals) = (&mut self.discovered.graph, Refusals::default());
        let mut run = DiscoveryRun::new(graph, &written.bytes, &mut refusals);
        run.follow_all();
        // The members that it met before an error are in place all the same.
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

    /// An enum shows where its variants end by refusing the next index, unless the last one is
    /// `#[serde(other)]`. Then an index past all its names builds that variant.
    fn trim_catch_all(&mut self, at: Hole) {
        let graph = &mut self.discovered.graph;
        let Structure::Enum(names) = graph[at.node].structure else { return };
        let written = graph[at.node].written_names.len();
        if graph[at.node].children.len() < names.len() || !(1..names.len()).contains(&written) {
            return;
        }
        graph.child(at.node, names.len());
        let (route, mut refusals) = ([&at.route[..], &[names.len()]].concat(), Refusals::default());
        let built = DiscoveryRun::new(graph, self.samples, &mut refusals).enter(
            self.root,
            &route,
            self.root_type.build,
        );
        graph[at.node].children.truncate(if built.is_ok() { written } else { names.len() });
    }
}

/// Whether the first byte that was not written as it was fed is 0, as that of nearly any default is.
/// A field that is only read and one that is only written do that, and keep the shape.
fn is_value_lost(run: &DiscoveryRun<'_>, written: &Transcript) -> bool {
    matches!(run.bytes.iter().zip(&written.bytes).find(|(fed, wrote)| fed != wrote), Some((_, 0)))
}
