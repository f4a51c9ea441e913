//! Runs a type until no hole is left.

use alloc::collections::VecDeque;
use std::collections::{HashMap, HashSet};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::graph::{Graph, Kind, NodeId};
use super::probe::Probe;
use super::run::{Hole, Outcome, Run};
use crate::encoding::decoder::{DecodeMany, Decoder};
use crate::encoding::encoder::{Encoder, Output};
use crate::encoding::error::Result;
use crate::encoding::limits::{Budget, CountedSizes};
use crate::encoding::variants::VariantCounts;
use crate::schema::shape::Member;
use crate::{CodecError, Limits};

/// Far more tries than any real type needs for one hole.
const MAX_RUNS: usize = 10_000;

/// Traces all the events of one schema, so that a type that they share is traced once.
#[derive(Default)]
pub struct Tracer {
    pub(super) graph: Graph,
    sizes: CountedSizes,
    /// The names that `Serialize` gave, by container. `Deserialize` lists aliases among them.
    pub(super) true_names: HashSet<(&'static str, &'static str)>,
    /// The enums that the current event is the first to reach.
    new_enums: Vec<Hole>,
    pub(super) labels: Labels,
    pub(super) types: Vec<Member>,
}

#[derive(Default)]
pub struct Labels {
    pub of_node: HashMap<NodeId, String>,
    /// How many types have each of serde's names, as `Hit<A>` and `Hit<B>` both have "Hit".
    pub uses: HashMap<&'static str, usize>,
}

pub struct Traced {
    pub version: u32,
    pub(super) root: NodeId,
}

/// The bytes of a value, and the names of its fields and variants.
#[derive(Default)]
struct Written {
    bytes: Vec<u8>,
    names: Vec<(&'static str, &'static str)>,
    variant_indices: Vec<(&'static str, u32)>,
}

impl Output for Written {
    fn put(&mut self, bytes: &[u8]) {
        self.bytes.put(bytes);
    }

    fn name(&mut self, container: &'static str, name: &'static str) {
        self.names.push((container, name));
    }

    fn variant_index(&mut self, container: &'static str, index: u32) {
        self.variant_indices.push((container, index));
    }
}

/// All that tracing needs of a type, so that the rest is compiled once and not for each event.
struct Subject {
    build: fn(Probe<'_, '_>) -> Result<Result<Written>>,
    reread: fn(&[u8]) -> Result<Written>,
}

fn write(value: &impl Serialize) -> Result<Written> {
    let mut encoder = Encoder::new(Written::default(), Limits::default());
    encoder.value(value)?;
    Ok(encoder.output)
}

impl Tracer {
    pub fn trace<E: Serialize + DeserializeOwned>(
        &mut self,
        version: u32,
        samples: impl IntoIterator<Item = E>,
    ) -> Result<Traced> {
        let subject = Subject {
            build: |probe| E::deserialize(probe).map(|value| write(&value)),
            reread: |bytes| {
                let mut decoder = Decoder::new(bytes, Budget::new(Limits::default()));
                let mut value = Vec::<E>::new();
                E::decode_many(&mut decoder, 1, &mut value)?;
                decoder.finish().and_then(|_| write(&value[0]))
            },
        };
        let samples = &mut samples.into_iter().map(|sample| write(&sample));
        Ok(Traced { version, root: self.trace_subject(&subject, samples)? })
    }

    pub fn finish(self) -> (Vec<Member>, CountedSizes, VariantCounts) {
        (self.types, self.sizes, VariantCounts::new(self.graph.enums()))
    }

    fn trace_subject(
        &mut self,
        subject: &Subject,
        samples: &mut dyn Iterator<Item = Result<Written>>,
    ) -> Result<NodeId> {
        let root = self.graph.add();
        let mut holes = VecDeque::from([Hole { node: root, route: Vec::new() }]);
        for sample in samples {
            holes.extend(self.sample(subject, root, &[], Some(&sample?.bytes))?);
        }
        while let Some(hole) = holes.pop_front() {
            if !self.graph[hole.node].is_explored {
                holes.extend(self.sample(subject, root, &hole.route, None)?);
            }
        }
        for fork in core::mem::take(&mut self.new_enums) {
            self.trim_catch_all(subject, root, fork);
        }
        Ok(root)
    }

    /// Builds one value, along `route` or from the bytes of a user's sample, and returns new holes.
    fn sample(
        &mut self,
        subject: &Subject,
        root: NodeId,
        route: &[usize],
        given: Option<&[u8]>,
    ) -> Result<Vec<Hole>> {
        let mut refusals = HashMap::new();
        for _ in 0..MAX_RUNS {
            let mut run = Run::new(&mut self.graph, &mut self.sizes, &mut refusals, given);
            let built = run.enter(root, route, subject.build);
            match (built, run.outcome) {
                (Ok(written), _) => {
                    let written = written?;
                    check_round_trip(subject, &written, &run)?;
                    self.true_names.extend(written.names);
                    return Ok(run.succeed(&mut self.new_enums));
                }
                (Err(_), Outcome::Retry) => {}
                (Err(_), Outcome::NoSuchVariant) => return Ok(Vec::new()),
                (Err(error), _) => return Err(error),
            }
        }
        Err(CodecError::unsupported("no made-up value was accepted; add `#[event(samples = ..)]`"))
    }

    /// An enum shows where its variants end by refusing the next index, unless the last one is
    /// `#[serde(other)]`. Then an index past all its names builds that variant.
    fn trim_catch_all(&mut self, subject: &Subject, root: NodeId, at: Hole) {
        let Kind::Enum(container, names) = self.graph[at.node].kind else { return };
        let is_true = |&name| self.true_names.contains(&(container, name));
        if self.graph[at.node].children.len() < names.len() || names.iter().all(is_true) {
            return;
        }
        self.graph.child(at.node, names.len());
        let (route, mut refusals) = ([&at.route[..], &[names.len()]].concat(), HashMap::new());
        let mut run = Run::new(&mut self.graph, &mut self.sizes, &mut refusals, None);
        let written = run.enter(root, &route, subject.build).and_then(|written| written);
        let indices = written.iter().flat_map(|written| &written.variant_indices);
        let last = indices.filter(|&&(of, _)| of == container).map(|&(_, index)| index).max();
        let count = last.map_or(usize::MAX, |last| last as usize + 1);
        self.graph[at.node].children.truncate(count.min(names.len()));
    }
}

fn check_round_trip(subject: &Subject, written: &Written, run: &Run<'_>) -> Result {
    fn sorted<T: Ord + Clone>(items: &[T]) -> Vec<T> {
        let mut items = items.to_vec();
        items.sort_unstable();
        items
    }

    // A hash map may come back in another order, and a type may normalize its floats again.
    let survives = (subject.reread)(&written.bytes).is_ok_and(|again| {
        sorted(&again.names) == sorted(&written.names)
            && again.bytes.len() == written.bytes.len()
            && (run.has_floats || sorted(&again.bytes) == sorted(&written.bytes))
    });
    if survives {
        return Ok(());
    }
    // Decoding what was fed, cut where `Serialize` first disagrees, fails with the path to there.
    let agreed =
        run.bytes.iter().zip(&written.bytes).take_while(|(fed, wrote)| fed == wrote).count();
    let place = (subject.reread)(&run.bytes[..agreed]).err();
    let error = CodecError::unsupported(
        "`Serialize` writes other bytes than `Deserialize` reads; move `skip` variants to the end, \
         give `skip_serializing` or `serialize_with` its twin for deserializing, and put no `tag` on \
         a struct",
    );
    Err(error
        .within(crate::encoding::error::Step::Event(place.as_ref().map_or("", CodecError::path))))
}
