//! Keeps the ids in inputs valid while a play is shrunk. If an input that spawns a unit is removed, later
//! units get different ids, and the inputs that name them must change too.
//!
//! A `Survey` of the failing play finds the *source* of each id in an input: the site in the game's events
//! that announced that id, such as `Spawned.id`. During a trial, a `Mender` replaces each id with the one
//! that its source announces at the corresponding moment of that trial.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use event_core::tools::{Sent, Shape};
use foldhash::HashMap;

use crate::fault::Stop;
use crate::play::{EncodedInput, Play, PlayStep};
use crate::reading::GameValue;
use crate::seat::Seat;
use crate::shapes::{Number, Part, PartToken, Shapes};

/// When an event announced a value, in a form that stays comparable after inputs are removed. The first
/// number is one more than the `PlayStep::tag` (the index before shrinking) of the latest input, or 0
/// before any input. The second counts the values in the same event field since that input, from 1.
type IdMoment = (usize, usize);
/// Where an id is in an input: the index of its field in `Shapes::sites`, and its index among all values in
/// that input that could be ids.
type Mention = (usize, usize);
/// An id in an input that an earlier event also had: the input's tag, where the id is in the input, and
/// when the event announced it.
type Match = (usize, Mention, IdMoment);
/// Where the ids in a play's inputs came from. For each input (by its `PlayStep::tag`) and each id in it,
/// this has the event field that announced the id, such as `Spawned.id`, and when it did so. The field is
/// an index in `Shapes::sites`.
pub type Ids = HashMap<usize, BTreeMap<Mention, (usize, IdMoment)>>;
/// A callback for a value in an event that could be an id. Its arguments are the field's index in
/// `Shapes::sites`, when the value was sent, and the value.
type Listener<'a> = &'a mut dyn FnMut(usize, IdMoment, GameValue);

/// Keeps track of the current `IdMoment` during a play.
#[derive(Default)]
struct Clock {
    /// One more than the `PlayStep::tag` (the index before shrinking) of the latest input, or 0 before any
    /// input.
    tag: usize,
    /// For each field of an event, by its index in `Shapes::sites`, how many possible ids the game has sent
    /// in that field since the latest input.
    counts: HashMap<usize, usize>,
}

impl Clock {
    /// Calls `each` for every possible id in the events that the last tick sent. Then it advances the clock
    /// past `next`, the inputs of the coming frame.
    fn read(&mut self, seat: &mut Seat, next: &[PlayStep], each: Listener<'_>) -> Result<(), Stop> {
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

/// Watches one run of a failing play, to learn which of the game's events announce the ids that its inputs
/// use.
#[derive(Default)]
pub struct Survey {
    clock: Clock,
    /// For each possible id in the play's inputs, the fields of events (as indices in `Shapes::sites`) that
    /// have had that value, each with the latest moment at which it did.
    latest: HashMap<GameValue, BTreeMap<usize, IdMoment>>,
    /// How many possible ids have occurred in each field of an event or an input, by the field's index in
    /// `Shapes::sites`.
    totals: HashMap<usize, usize>,
    /// For each pair of a field of an input and a field of an event (as indices in `Shapes::sites`), the
    /// cases in which the input had a value that the event had carried earlier.
    matches: BTreeMap<(usize, usize), Vec<Match>>,
}

impl Survey {
    pub fn new(shapes: &Shapes, play: &Play) -> Self {
        let ids = play.steps.iter().flat_map(|step| ids_in(shapes, &step.input));
        Self { latest: ids.map(|(_, _, id)| (id, BTreeMap::new())).collect(), ..Self::default() }
    }

    /// Call this before each frame, with that frame's inputs. It reads the last tick's events, and matches
    /// the ids in the inputs with the values that the game has sent so far.
    pub fn see(&mut self, seat: &mut Seat, steps: &[PlayStep]) -> Result<(), Stop> {
        self.clock.read(seat, steps, &mut |source, moment, id| {
            *self.totals.entry(source).or_default() += 1;
            self.latest.entry(id).and_modify(|sources| _ = sources.insert(source, moment));
        })?;
        for PlayStep { input, tag, .. } in steps {
            for (mention, Part { site, .. }, id) in ids_in(&seat.engine.shapes, input) {
                *self.totals.entry(site).or_default() += 1;
                for (&source, &moment) in &self.latest[&id] {
                    self.matches.entry((site, source)).or_default().push((*tag, mention, moment));
                }
            }
        }
        Ok(())
    }

    /// Decides, for each field of the inputs, which field of the events announces its ids: the one that
    /// matched most often. In a tie, the field with fewer values wins, because something like a frame
    /// counter matches every small id by chance.
    pub fn finish(self) -> Ids {
        let mut ranking = Vec::from_iter(self.matches);
        let totals = self.totals;
        ranking.sort_by_key(|((site, source), all)| (*site, Reverse(all.len()), totals[source]));
        ranking.dedup_by_key(|((site, _), _)| *site);
        // If the best-matching event field explains less than three quarters of an input field's values, it
        // probably matched by chance, so drop it.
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

/// Rewrites the ids in the inputs of a shortened play while it runs, to match the ids that the game hands
/// out this time. Removing an input that spawns a unit, for example, changes the ids of later units.
pub struct Mender<'a> {
    ids: &'a Ids,
    clock: Clock,
    /// For each event field that announces ids which the play uses, such as `Spawned.id`, the values that
    /// it has had so far in the play that is being tried, in order.
    announced: HashMap<usize, Vec<(IdMoment, GameValue)>>,
}

impl<'a> Mender<'a> {
    pub fn new(ids: &'a Ids, play: &Play) -> Self {
        let mentions = play.steps.iter().filter_map(|step| ids.get(&step.tag)).flatten();
        let announced = mentions.map(|(_, &(source, _))| (source, Vec::new())).collect();
        Self { ids, clock: Clock::default(), announced }
    }

    /// Returns the next frame's inputs, with each id replaced by the corresponding one that the game has
    /// handed out in this trial.
    pub fn mend(&mut self, seat: &mut Seat, steps: &[PlayStep]) -> Result<Vec<PlayStep>, Stop> {
        let mut steps = steps.to_vec();
        if self.announced.is_empty() {
            return Ok(steps);
        }
        self.clock.read(seat, &steps, &mut |source, moment, id| {
            self.announced.entry(source).and_modify(|all| all.push((moment, id)));
        })?;
        let shapes = &seat.engine.shapes;
        for PlayStep { input, tag, .. } in &mut steps {
            // Replace the last id first. A new id may have a different length, which would shift the
            // offsets of the ids after it.
            for (mention, part, _) in ids_in(shapes, input).into_iter().rev() {
                match self.choose(*tag, mention) {
                    Some(&GameValue::Whole(id)) => {
                        input.set_number(shapes, &part, Number::Whole(id));
                    }
                    Some(GameValue::Encoded(id)) => input.replace(&part, id),
                    _ => {}
                }
            }
        }
        Ok(steps)
    }

    /// Picks the replacement for one id in the input with this tag. The original id came from an event
    /// field, such as `Spawned.id`. Among the values that this field has had in the play being tried, this
    /// picks the one closest in time to when the original was sent.
    fn choose(&self, tag: usize, mention: Mention) -> Option<&GameValue> {
        let &(source, wanted) = self.ids.get(&tag)?.get(&mention)?;
        let announced = &self.announced[&source];
        let before = announced.partition_point(|&(moment, _)| moment < wanted).saturating_sub(1);
        let distance = |(tag, count): IdMoment| (tag.abs_diff(wanted.0), count.abs_diff(wanted.1));
        announced[before..].iter().take(2).min_by_key(|it| distance(it.0)).map(|(_, id)| id)
    }
}

/// Returns a part's value if it could be an id, which any integer, string or byte string could be.
fn id_of(shapes: &Shapes, part: &Part, bytes: &[u8]) -> Option<GameValue> {
    match (part.token, &shapes.sites[part.site].shape) {
        (PartToken::Number(Number::Whole(id)), _) => Some(GameValue::Whole(id)),
        (_, Shape::String | Shape::Bytes) => {
            Some(GameValue::Encoded(bytes[part.bytes.clone()].into()))
        }
        _ => None,
    }
}

/// Returns all parts of an input that could be ids, in the order of their bytes.
fn ids_in(shapes: &Shapes, input: &EncodedInput) -> Vec<(Mention, Part, GameValue)> {
    let parts = shapes.parts(input.index, &input.bytes).into_iter();
    let ids = parts.filter_map(|part| Some((id_of(shapes, &part, &input.bytes)?, part)));
    ids.enumerate().map(|(nth, (id, part))| ((part.site, nth), part, id)).collect()
}
