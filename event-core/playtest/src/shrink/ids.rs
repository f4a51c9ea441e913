//! Removing a spawn changes the ids that later inputs must name.
//!
//! So a `Survey` of the failing play finds the *source* of each id in an input: the site in the game's events
//! that announced it. In a trial, a `Mender` replaces the id by the one that the source announces there.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use event_core::tools::{Sent, Shape};
use foldhash::HashMap;

use crate::fault::Stop;
use crate::play::{Input, Play, Step};
use crate::reading::Value;
use crate::seat::Seat;
use crate::shapes::{Number, Part, Shapes, Token};

/// When a source had a value: the tag of the last input so far, and how many values the source had since.
type Moment = (usize, usize);
/// Where an input names an id: the id's site, and its index among the input's ids.
type Mention = (usize, usize);
/// The tag of an input, where it names an id, and when a source had that value.
type Match = (usize, Mention, Moment);
/// For the tag of each input, the source and the moment that announced each of its ids.
pub type Ids = HashMap<usize, BTreeMap<Mention, (usize, Moment)>>;
type Listener<'a> = &'a mut dyn FnMut(usize, Moment, Value);

#[derive(Default)]
struct Clock {
    tag: usize,
    counts: HashMap<usize, usize>,
}

impl Clock {
    /// Shows `each` every value that the last tick sent and that could be an id, with its site and its moment.
    /// Then the clock moves past the `next` frame's inputs.
    fn read(&mut self, seat: &mut Seat, next: &[Step], each: Listener<'_>) -> Result<(), Stop> {
        let shapes = &seat.engine.shapes;
        seat.game.for_each_sent(&mut |Sent { index, count, bytes, .. }| {
            let mut see = |part: Part| {
                let Some(id) = id_of(shapes, &part, bytes) else { return };
                let count = self.counts.entry(part.site).and_modify(|it| *it += 1).or_insert(1);
                each(part.site, (self.tag, *count), id);
            };
            let walk = |start, _| shapes.walk(shapes.roots[index], bytes, start, &mut see);
            (0..count.min(bytes.len())).try_fold(0, walk);
        })?;
        if let Some(last) = next.last() {
            *self = Self { tag: last.tag + 1, ..Self::default() };
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Survey {
    clock: Clock,
    /// For each value that any input has, the latest moment at which each source had it.
    latest: HashMap<Value, BTreeMap<usize, Moment>>,
    /// How many values each site has had, in events or in inputs.
    totals: HashMap<usize, usize>,
    /// For a site of an input and a source, the mentions whose value the source had before them.
    matches: BTreeMap<(usize, usize), Vec<Match>>,
}

impl Survey {
    pub fn new(shapes: &Shapes, play: &Play) -> Self {
        let ids = play.steps.iter().flat_map(|step| ids_in(shapes, &step.input));
        Self { latest: ids.map(|(_, _, id)| (id, BTreeMap::new())).collect(), ..Self::default() }
    }

    /// Matches the ids in the next frame's inputs with what the game has sent so far.
    pub fn see(&mut self, seat: &mut Seat, steps: &[Step]) -> Result<(), Stop> {
        self.clock.read(seat, steps, &mut |source, moment, id| {
            *self.totals.entry(source).or_default() += 1;
            self.latest.entry(id).and_modify(|sources| _ = sources.insert(source, moment));
        })?;
        for Step { input, tag, .. } in steps {
            for (mention, Part { site, .. }, id) in ids_in(&seat.engine.shapes, input) {
                *self.totals.entry(site).or_default() += 1;
                for (&source, &moment) in &self.latest[&id] {
                    self.matches.entry((site, source)).or_default().push((*tag, mention, moment));
                }
            }
        }
        Ok(())
    }

    /// Gives each site the source that matched most often. In a tie, the source with fewer values wins, since
    /// a frame counter matches any small id.
    pub fn finish(self) -> Ids {
        let (mut ranking, totals) = (Vec::from_iter(self.matches), self.totals);
        ranking.sort_by_key(|((site, source), all)| (*site, Reverse(all.len()), totals[source]));
        ranking.dedup_by_key(|((site, _), _)| *site);
        // A source that explains under three quarters of a site's values probably matched them by chance.
        ranking.retain(|((site, _), all)| all.len() >= totals[site] * 3 / 4);
        let mut ids = Ids::default();
        for ((_, source), matches) in ranking {
            for (tag, mention, moment) in matches {
                ids.entry(tag).or_default().insert(mention, (source, moment));
            }
        }
        ids
    }
}

pub struct Mender<'a> {
    ids: &'a Ids,
    clock: Clock,
    /// For each source that the play needs, what it has announced in this trial, in order.
    announced: HashMap<usize, Vec<(Moment, Value)>>,
}

impl<'a> Mender<'a> {
    pub fn new(ids: &'a Ids, play: &Play) -> Self {
        let mentions = play.steps.iter().filter_map(|step| ids.get(&step.tag)).flatten();
        let announced = mentions.map(|(_, &(source, _))| (source, Vec::new())).collect();
        Self { ids, clock: Clock::default(), announced }
    }

    /// Returns the next frame's inputs, with the ids that the game has handed out in this trial.
    pub fn mend(&mut self, seat: &mut Seat, steps: &[Step]) -> Result<Vec<Step>, Stop> {
        let mut steps = steps.to_vec();
        if self.announced.is_empty() {
            return Ok(steps);
        }
        self.clock.read(seat, &steps, &mut |source, moment, id| {
            self.announced.entry(source).and_modify(|all| all.push((moment, id)));
        })?;
        let shapes = &seat.engine.shapes;
        for Step { input, tag, .. } in &mut steps {
            // A new id may have another length, so the last one is replaced first.
            for (mention, part, _) in ids_in(shapes, input).into_iter().rev() {
                match self.choose(*tag, mention) {
                    Some(&Value::Whole(id)) => input.set_number(shapes, &part, Number::Whole(id)),
                    Some(Value::Encoded(id)) => input.replace(&part, id),
                    _ => {}
                }
            }
        }
        Ok(steps)
    }

    /// The id that was announced nearest to the moment of the original one.
    fn choose(&self, tag: usize, mention: Mention) -> Option<&Value> {
        let &(source, wanted) = self.ids.get(&tag)?.get(&mention)?;
        let announced = &self.announced[&source];
        let before = announced.partition_point(|&(moment, _)| moment < wanted).saturating_sub(1);
        let distance = |(tag, count): Moment| (tag.abs_diff(wanted.0), count.abs_diff(wanted.1));
        announced[before..].iter().take(2).min_by_key(|it| distance(it.0)).map(|(_, id)| id)
    }
}

/// A whole number, a text or a byte string can be an id.
fn id_of(shapes: &Shapes, part: &Part, bytes: &[u8]) -> Option<Value> {
    match (part.token, &shapes.sites[part.site].shape) {
        (Token::Number(Number::Whole(id)), _) => Some(Value::Whole(id)),
        (_, Shape::String | Shape::Bytes) => Some(Value::Encoded(bytes[part.bytes.clone()].into())),
        _ => None,
    }
}

fn ids_in(shapes: &Shapes, input: &Input) -> Vec<(Mention, Part, Value)> {
    let parts = shapes.parts(input.index, &input.bytes).into_iter();
    let ids = parts.filter_map(|part| Some((id_of(shapes, &part, &input.bytes)?, part)));
    ids.enumerate().map(|(nth, (id, part))| ((part.site, nth), part, id)).collect()
}
