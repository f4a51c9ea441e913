//! Removing a spawn changes the ids that later inputs name. So the first run notes which event told of
//! each id, and a shorter play takes the id that the same event tells of there.

use std::collections::BTreeMap;

use event_core::tools::Sent;
use foldhash::{HashMap, HashSet};

use crate::play::{Input, Play, Step};
use crate::shapes::{CLOSE, Form, Number, Part, Shapes, Token, likeness};

/// An id that is among this many last ones of its source is less likely a coincidence.
const RECENT: usize = 32;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Id {
    Number(i128),
    /// A text or bytes, encoded.
    Other(Vec<u8>),
}

/// When a site of the game's events had a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Telling {
    source: usize,
    /// One more than the tag of the last input before it.
    anchor: usize,
    /// How many values the site had between the two.
    nth: usize,
}

/// By an input's tag, the site in it, and how many times the input had that site before.
#[derive(Default)]
pub struct Ids {
    tellings: HashMap<(usize, usize, usize), Telling>,
    sources: HashSet<usize>,
    /// The sites of inputs that seem to hold ids, sorted.
    pub sites: Vec<usize>,
}

/// Counts the values of each site.
#[derive(Default)]
struct Clock {
    anchor: usize,
    /// For each site: its last telling, and how many it has had in all.
    sites: HashMap<usize, (Telling, usize)>,
}

impl Clock {
    fn tell(&mut self, source: usize) -> (Telling, usize) {
        let first = Telling { source, anchor: self.anchor, nth: 0 };
        let next = |(last, total): &mut (Telling, usize)| {
            *last = if last.anchor == first.anchor {
                Telling { nth: last.nth + 1, ..first }
            } else {
                first
            };
            *total += 1;
        };
        *self.sites.entry(source).and_modify(next).or_insert((first, 1))
    }
}

pub struct Survey<'a> {
    shapes: &'a Shapes,
    clock: Clock,
    /// For each value that an input has: its last telling at each source, with the count there.
    told: HashMap<Id, BTreeMap<usize, (Telling, usize)>>,
    /// The source that told it first.
    announcers: HashMap<Id, usize>,
    /// For each source, how many of those values it told for the first time, and in all.
    freshness: HashMap<usize, [f32; 2]>,
    named: HashSet<(usize, Id)>,
    /// By an input's site: how many values it had, and how well each source accounts for them.
    votes: BTreeMap<usize, (f32, BTreeMap<usize, f32>)>,
    candidates: Vec<((usize, usize, usize), Telling)>,
}

impl<'a> Survey<'a> {
    pub fn new(shapes: &'a Shapes, play: &Play) -> Self {
        let ids = play.steps.iter().flat_map(|step| ids_in(shapes, &step.input));
        let told = ids.map(|(_, _, id)| (id, BTreeMap::new())).collect();
        let (clock, announcers, freshness, named, votes, candidates) = Default::default();
        Self { shapes, clock, told, announcers, freshness, named, votes, candidates }
    }

    pub fn see(&mut self, sent: Sent<'_>) {
        for_each_id(self.shapes, sent, |source, id| {
            let telling = self.clock.tell(source);
            if let Some(sources) = self.told.get_mut(&id) {
                let [fresh, all] = self.freshness.entry(source).or_default();
                *fresh += f32::from(sources.insert(source, telling).is_none());
                *all += 1.0;
                self.announcers.entry(id).or_insert(source);
            }
        });
    }

    pub fn send(&mut self, step: &Step) {
        self.clock.anchor = step.tag + 1;
        for (Part { site, .. }, nth, id) in ids_in(self.shapes, &step.input) {
            // Only a first use counts, since an event that merely echoes an input accounts for the others.
            let is_first = self.named.insert((site, id.clone()));
            let (values, votes) = self.votes.entry(site).or_default();
            *values += f32::from(is_first);
            for (&source, &(telling, count)) in &self.told[&id] {
                let is_recent = self.clock.sites[&source].1 - count < RECENT;
                let halvings =
                    u32::from(!is_recent) + 2 * u32::from(self.announcers[&id] != source);
                *votes.entry(source).or_default() += f32::from(is_first) / (1 << halvings) as f32;
                self.candidates.push(((step.tag, site, nth), telling));
            }
        }
    }

    pub fn finish(self) -> Ids {
        let source_of = |(&site, (values, votes)): (&usize, &(f32, BTreeMap<usize, f32>))| {
            let scores = votes.iter().map(|(&source, votes)| {
                // An event that announces ids has each one once.
                let [fresh, all] = self.freshness[&source];
                let likeness = likeness(&self.shapes.sites[source], &self.shapes.sites[site]);
                let weight = if likeness >= CLOSE { 16.0 } else { f32::from(likeness) / 4.0 };
                (votes / values * (fresh / all).sqrt() * weight, source)
            });
            let (score, source) = scores.max_by(|a, b| a.0.total_cmp(&b.0))?;
            (score >= 0.1).then_some((site, source))
        };
        let sources = BTreeMap::from_iter(self.votes.iter().filter_map(source_of));
        let is_chosen =
            |&&((_, site, _), telling): &&(_, Telling)| sources.get(&site) == Some(&telling.source);
        Ids {
            tellings: self.candidates.iter().filter(is_chosen).copied().collect(),
            sites: sources.keys().copied().collect(),
            sources: sources.into_values().collect(),
        }
    }
}

pub struct Mender<'a> {
    shapes: &'a Shapes,
    ids: &'a Ids,
    except: Option<usize>,
    clock: Clock,
    /// By source, in their order.
    told: HashMap<usize, Vec<(Telling, Id)>>,
    /// Inputs that named one thing go on naming one thing.
    chosen: HashMap<Telling, Id>,
}

impl<'a> Mender<'a> {
    pub fn new(shapes: &'a Shapes, ids: &'a Ids, except: Option<usize>) -> Self {
        let (clock, told, chosen) = Default::default();
        Self { shapes, ids, except, clock, told, chosen }
    }

    pub fn see(&mut self, sent: Sent<'_>) {
        for_each_id(self.shapes, sent, |source, id| {
            if self.ids.sources.contains(&source) {
                self.told.entry(source).or_default().push((self.clock.tell(source).0, id));
            }
        });
    }

    pub fn mend(&mut self, Step { input, tag, .. }: &Step) -> Input {
        self.clock.anchor = tag + 1;
        let mut mended = input.clone();
        for (part, nth, _) in ids_in(self.shapes, input).into_iter().rev() {
            let telling = self
                .ids
                .tellings
                .get(&(*tag, part.site, nth))
                .filter(|_| self.except != Some(part.site));
            let mut encoded = Vec::new();
            match (
                telling.and_then(|&telling| self.choose(telling)),
                &self.shapes.sites[part.site].form,
            ) {
                (Some(Id::Number(id)), Form::Number(number)) => {
                    number.put(Number::Whole(id), &mut encoded);
                }
                (Some(Id::Other(id)), Form::Text | Form::Bytes) => encoded = id,
                _ => continue,
            }
            mended.replace(part.bytes, &encoded);
        }
        mended
    }

    /// The id that was told nearest to where the wanted one was.
    fn choose(&mut self, wanted: Telling) -> Option<Id> {
        if let Some(id) = self.chosen.get(&wanted) {
            return Some(id.clone());
        }
        let told = self.told.get(&wanted.source)?;
        let after =
            told.partition_point(|(it, _)| (it.anchor, it.nth) < (wanted.anchor, wanted.nth));
        let distance = |(it, _): &&(Telling, Id)| {
            (it.anchor.abs_diff(wanted.anchor), it.nth.abs_diff(wanted.nth))
        };
        let (_, id) = told[after.saturating_sub(1)..].iter().take(2).min_by_key(distance)?;
        Some(self.chosen.entry(wanted).or_insert(id.clone()).clone())
    }
}

fn id_of(shapes: &Shapes, part: &Part, bytes: &[u8]) -> Option<Id> {
    match (part.token, &shapes.sites[part.site].form) {
        (Token::Number(Number::Whole(id)), _) => Some(Id::Number(id)),
        (_, Form::Text | Form::Bytes) => Some(Id::Other(bytes[part.bytes.clone()].to_vec())),
        _ => None,
    }
}

/// Each with how many came before it at its site.
fn ids_in(shapes: &Shapes, input: &Input) -> Vec<(Part, usize, Id)> {
    let (mut ids, mut clock) = (Vec::new(), Clock::default());
    shapes.walk(input.index, &input.bytes, 0, |part| {
        if let Some(id) = id_of(shapes, &part, &input.bytes) {
            let nth = clock.tell(part.site).0.nth;
            ids.push((part, nth, id));
        }
    });
    ids
}

fn for_each_id(shapes: &Shapes, sent: Sent<'_>, mut each: impl FnMut(usize, Id)) {
    let mut start = 0;
    while start < sent.bytes.len() {
        start = shapes.walk(sent.index, sent.bytes, start, |part| {
            if let Some(id) = id_of(shapes, &part, sent.bytes) {
                each(part.site, id);
            }
        });
    }
}
