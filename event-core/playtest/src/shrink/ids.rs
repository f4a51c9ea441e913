//! Removing a spawn changes the ids that later inputs must name.
//!
//! So a `Survey` of the failing play finds the *source* of each id in an input: the site in the game's events
//! that announced it. In a trial, a `Mender` replaces the id by the one that the source announces there.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use event_core::tools::{Sent, Shape};
use foldhash::HashMap;

use crate::play::{Input, Play, Step};
use crate::shapes::{Number, Part, Shapes, Token};

/// A whole number, or else the bytes of a text or a byte string.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Id {
    Number(i128),
    Encoded(Vec<u8>),
}

/// When a source had a value: the tag of the last input so far, and how many values the source had since.
type Moment = (usize, usize);
/// Where an input names an id: the input's tag, the id's site, and its index among the input's ids.
type Mention = (usize, usize, usize);

#[derive(Default)]
pub struct Ids {
    /// The source and the moment that announced each id.
    announcements: HashMap<Mention, (usize, Moment)>,
    pub sources: BTreeSet<usize>,
}

#[derive(Default)]
struct Clock {
    tag: usize,
    counts: HashMap<usize, usize>,
}

impl Clock {
    /// Shows `each` every value in some events that could be an id, with its site and its moment.
    fn read(&mut self, shapes: &Shapes, sent: Sent<'_>, mut each: impl FnMut(usize, Moment, Id)) {
        let mut start = Some(0);
        while let Some(at) = start.filter(|&at| at < sent.bytes.len()) {
            start = shapes.walk(shapes.roots[sent.index], sent.bytes, at, |part| {
                if let Some(id) = id_of(shapes, &part, sent.bytes) {
                    let count = self.counts.entry(part.site).or_default();
                    *count += 1;
                    each(part.site, (self.tag, *count), id);
                }
            });
        }
    }

    fn pass(&mut self, step: &Step) {
        self.tag = step.tag + 1;
        self.counts.clear();
    }
}

pub struct Survey<'a> {
    shapes: &'a Shapes,
    clock: Clock,
    /// For each value that any input has, the latest moment at which each source had it.
    latest: HashMap<Id, BTreeMap<usize, Moment>>,
    /// How many values each site has had, in events or in inputs.
    totals: HashMap<usize, usize>,
    /// For a site of an input and a source, the mentions whose value the source had before them.
    matches: BTreeMap<(usize, usize), Vec<(Mention, Moment)>>,
}

impl<'a> Survey<'a> {
    pub fn new(shapes: &'a Shapes, play: &Play) -> Self {
        let ids = play.steps.iter().flat_map(|step| ids_in(shapes, step));
        let latest = ids.map(|(_, _, id)| (id, BTreeMap::new())).collect();
        let (clock, totals, matches) = Default::default();
        Self { shapes, clock, latest, totals, matches }
    }

    pub fn see(&mut self, sent: Sent<'_>) {
        self.clock.read(self.shapes, sent, |source, moment, id| {
            *self.totals.entry(source).or_default() += 1;
            self.latest.entry(id).and_modify(|sources| _ = sources.insert(source, moment));
        });
    }

    pub fn send(&mut self, step: &Step) {
        self.clock.pass(step);
        for (mention, part, id) in ids_in(self.shapes, step) {
            *self.totals.entry(part.site).or_default() += 1;
            for (&source, &moment) in &self.latest[&id] {
                self.matches.entry((part.site, source)).or_default().push((mention, moment));
            }
        }
    }

    /// Gives each site the source that matched most often. In a tie, the source with fewer values wins, since
    /// a frame counter matches any small id.
    pub fn finish(self) -> Ids {
        let mut ranking = Vec::from_iter(self.matches);
        ranking.sort_by_key(|&((site, source), ref all)| {
            (site, Reverse(all.len()), self.totals[&source])
        });
        ranking.dedup_by_key(|((site, _), _)| *site);
        // A source that explains under three quarters of a site's values probably matched them by chance.
        ranking.retain(|((site, _), all)| all.len() >= self.totals[site] * 3 / 4);
        let mut ids = Ids::default();
        for ((_, source), matches) in ranking {
            ids.sources.insert(source);
            ids.announcements
                .extend(matches.into_iter().map(|(it, moment)| (it, (source, moment))));
        }
        ids
    }
}

pub struct Mender<'a> {
    shapes: &'a Shapes,
    ids: &'a Ids,
    clock: Clock,
    /// What each source has announced in this trial, in order.
    announced: HashMap<usize, Vec<(Moment, Id)>>,
}

impl<'a> Mender<'a> {
    pub fn new(shapes: &'a Shapes, ids: &'a Ids) -> Self {
        Self { shapes, ids, clock: Clock::default(), announced: HashMap::default() }
    }

    pub fn see(&mut self, sent: Sent<'_>) {
        self.clock.read(self.shapes, sent, |source, moment, id| {
            if self.ids.sources.contains(&source) {
                self.announced.entry(source).or_default().push((moment, id));
            }
        });
    }

    pub fn mend(&mut self, step: &Step) -> Input {
        self.clock.pass(step);
        let mut input = step.input.clone();
        // A new id may have another length, so the last one is replaced first.
        for (mention, part, _) in ids_in(self.shapes, step).into_iter().rev() {
            let mut bytes = Vec::new();
            match self.choose(mention) {
                Some(Id::Number(id)) => {
                    self.shapes.sites[part.site].put_number(Number::Whole(id), &mut bytes);
                }
                Some(Id::Encoded(id)) => bytes = id,
                None => continue,
            }
            input.replace(part.bytes, &bytes);
        }
        input
    }

    /// The id that was announced nearest to the moment of the original one.
    fn choose(&self, mention: Mention) -> Option<Id> {
        let &(source, wanted) = self.ids.announcements.get(&mention)?;
        let announced = self.announced.get(&source)?;
        let before = announced.partition_point(|&(moment, _)| moment < wanted).saturating_sub(1);
        let distance =
            |((tag, count), _): &&(Moment, Id)| (tag.abs_diff(wanted.0), count.abs_diff(wanted.1));
        announced[before..].iter().take(2).min_by_key(distance).map(|(_, id)| id.clone())
    }
}

fn id_of(shapes: &Shapes, part: &Part, bytes: &[u8]) -> Option<Id> {
    match (part.token, &shapes.sites[part.site].shape) {
        (Token::Number(Number::Whole(id)), _) => Some(Id::Number(id)),
        (_, Shape::String | Shape::Bytes) => Some(Id::Encoded(bytes[part.bytes.clone()].to_vec())),
        _ => None,
    }
}

fn ids_in(shapes: &Shapes, Step { input, tag, .. }: &Step) -> Vec<(Mention, Part, Id)> {
    let parts = shapes.parts(input.index, &input.bytes).into_iter();
    let ids = parts.filter_map(|part| Some((id_of(shapes, &part, &input.bytes)?, part)));
    ids.enumerate().map(|(nth, (id, part))| ((*tag, part.site, nth), part, id)).collect()
}
