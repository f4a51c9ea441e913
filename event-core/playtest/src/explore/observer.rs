//! Reads the game after each tick, and says what the tick did.

use super::job::Knowledge;
use super::player::Player;
use super::statistics::{PathCounts, Statistics};
use crate::fault::Stop;
use crate::reading::{Path, Reading, Sort, Value, mix};
use crate::seat::Seat;

/// Each tick pays for reading this many values of the state, so a large state is read in only some ticks.
/// The work is counted and not timed, since one seed must give one report.
pub const VALUES_FOR_A_TICK: u64 = 256;
/// An input that the rules refuse is work of the game's own, so it pays for some reading too.
const VALUES_FOR_A_REFUSAL: u64 = 48;
/// A record must be beaten by a sixteenth of a power of two. So up to 32, each whole number is one.
const LEVEL_BITS: u32 = 4;
/// A position is a feature only if its path has at most this many at a time.
const FEW_VALUES: usize = 8;
/// A tick undoes progress if it takes at least so many paths, and most that had moved, back to a new game's.
const UNDONE_PATHS: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature {
    pub path: u64,
    pub aspect: Aspect,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Aspect {
    Present,
    Highest,
    Lowest,
    Value(i32),
}

/// A feature that a tick showed.
pub struct Find {
    pub feature: Feature,
    /// For `Highest` and `Lowest`, a greater level is a better one. For the others it is 0.
    pub level: i32,
    /// Whether its path changes in most ticks whatever is sent, as a clock does.
    pub is_restless: bool,
}

/// What one tick did.
#[derive(Default)]
pub struct Observation {
    pub finds: Vec<Find>,
    /// Whether the state was read before and after this tick, so that any change came from it.
    pub is_watched: bool,
    /// Whether it sent an event that does not come by itself.
    pub has_sent: bool,
    /// If the state changed in ways that it does not by itself, a hash of them.
    pub change: Option<u64>,
    /// Whether the state changed in more than its restless paths, and whether anything at all happened.
    pub has_moved: bool,
    pub has_ticked: bool,
    pub has_undone: bool,
}

pub struct Observer<'a> {
    known: &'a Knowledge,
    pub reading: Reading<'a>,
    /// In the order of the reading's paths.
    watches: Vec<Watch>,
    /// How many values may be read now.
    credit: u64,
    /// Whether the reading has the state as it is now.
    pub is_current: bool,
    /// Whether the state has a path that is known to come only when the game is over.
    pub has_ended: bool,
}

/// What is kept of one path from reading to reading.
#[derive(Default)]
struct Watch {
    known: PathCounts,
    own: PathCounts,
    count: u32,
    total: i64,
    digest: u64,
}

impl<'a> Observer<'a> {
    pub fn new(known: &'a Knowledge) -> Self {
        let reading = Reading::new(&known.inputs.labels);
        Self { known, reading, watches: Vec::new(), credit: 0, is_current: true, has_ended: false }
    }

    /// Reads a game that has just begun. That costs less than loading it did.
    pub fn begin(&mut self, seat: &mut Seat, player: &mut Player) -> Result<(), Stop> {
        let is_first = self.known.statistics.paths.is_empty() && self.watches.is_empty();
        self.is_current = true;
        self.read(seat, &mut player.own)?;
        self.take_stock(false, player);
        if is_first {
            self.watches.iter_mut().for_each(|watch| watch.own.first_total = watch.total);
        }
        self.credit = self.credit.max(4 * self.reading.cost);
        Ok(())
    }

    /// Looks at the game after a tick that had the player's inputs.
    pub fn look(&mut self, seat: &mut Seat, player: &mut Player) -> Result<Observation, Stop> {
        let (cost, was_current) = (self.reading.cost, self.is_current);
        let (is_busy, refusals) = (!player.sent.is_empty(), player.refused.len() as u64);
        self.credit += VALUES_FOR_A_TICK + VALUES_FOR_A_REFUSAL * refusals;
        self.credit = self.credit.min(8 * cost);
        // Readings come in pairs at least, so that some ticks are watched. Under rules, some credit is kept
        // for a frame in which they refuse everything, since the game may then be over.
        let reserve = if seat.engine.has_rules && (is_busy || refusals == 0) { 3 } else { 0 };
        self.is_current = self.credit >= cost * (reserve + if was_current { 1 } else { 2 });
        self.credit -= if self.is_current { cost } else { 0 };
        self.read(seat, &mut player.own)?;

        let seen = self.compare(was_current && self.is_current, is_busy);
        if self.is_current {
            self.take_stock(seen.has_moved, player);
        }
        player.own.idle += u64::from(seen.is_watched && !is_busy);
        player.own.busy += u64::from(seen.is_watched && is_busy);
        player.own.moving += u64::from(seen.is_watched && is_busy && seen.has_moved);
        *player.own.visits.entry(player.context.situation).or_default() += 1;
        Ok(seen)
    }

    /// Whether the game is over, after `lull` tries that changed nothing. If so, that is held against each
    /// path of the state. In a new situation, the inputs that work may just not have been found yet.
    pub fn is_over(&mut self, lull: u64, player: &Player) -> bool {
        let (known, kinds) = (&self.known.statistics, self.known.inputs.kinds.len() as u64);
        let visits = |of: &Statistics| *of.visits.get(&player.context.situation).unwrap_or(&0);
        let is_familiar = visits(known) + visits(&player.own) > 4 * kinds;
        // Where most inputs do nothing anyway, a lull says nothing.
        let usual = (known.busy + 2) / (known.moving + 1);
        let is_over = self.is_current && is_familiar && usual < 32 && lull >= 6 + 4 * usual;
        self.watches.iter_mut().for_each(|it| it.own.endings += u64::from(is_over && it.count > 0));
        is_over || self.has_ended
    }

    pub fn finish(self, own: &mut Statistics) {
        own.paths.extend(self.reading.paths.into_keys().zip(self.watches.iter().map(|it| it.own)));
    }

    fn read(&mut self, seat: &mut Seat, own: &mut Statistics) -> Result<(), Stop> {
        let (shapes, reading) = (&seat.engine.shapes, &mut self.reading);
        reading.restart(false);
        seat.game.for_each_sent(&mut |sent| reading.add_events(shapes, sent, &mut own.seen))?;
        if self.is_current {
            seat.storing(|| {
                seat.game.read_state(reading);
                Ok(())
            })?;
        }
        let new_watch = |&key| Watch { known: self.known.statistics.path(key), ..Watch::default() };
        self.watches.extend(reading.paths.keys().skip(self.watches.len()).map(new_watch));
        Ok(())
    }

    fn compare(&mut self, is_watched: bool, is_busy: bool) -> Observation {
        let (all, mut seen) = (&self.known.statistics, Observation::default());
        // How many paths differ from those of a new game, before the tick and after it.
        let (mut before, mut after) = (0, 0);
        for (watch, (&key, path)) in self.watches.iter_mut().zip(&self.reading.paths) {
            let Watch { known, own, .. } = watch;
            // If a path changes in a third of the ticks that have no input, a change is no effect of one.
            let is_effect = known.idle * 3 <= all.idle + 1;
            if path.is_state && is_effect {
                before += u32::from(watch.total != known.first_total);
                after += u32::from(path.total != known.first_total);
            }
            if if path.is_state { path.digest == watch.digest } else { path.count == 0 } {
                continue;
            }
            own.changes += 1;
            own.idle += u64::from(is_watched && !is_busy);
            own.busy += u64::from(is_watched && is_busy);
            let is_mostly = |changes: u64, ticks: u64| changes * 4 > ticks * 3 + 1;
            let is_restless = is_mostly(known.idle, all.idle) && is_mostly(known.busy, all.busy);
            seen.has_ticked = true;
            seen.has_sent |= !path.is_state && is_effect;
            seen.has_moved |= path.is_state && !is_restless;
            if path.is_state && is_effect {
                seen.change = Some(seen.change.unwrap_or(0).wrapping_add(mix(key, path.digest)));
            }
            features(path, path.is_state.then_some(watch), |aspect, level| {
                let feature = Feature { path: key, aspect };
                seen.finds.push(Find { feature, level, is_restless });
            });
        }
        // The paths are in the order in which they were met, which a hash map may have had a say in.
        seen.finds.sort_unstable_by_key(|find| find.feature);
        let has_undone = before >= after + UNDONE_PATHS && before > 2 * after;
        Observation { is_watched, has_undone, ..seen }
    }

    /// Keeps the reading of the state to compare the next one with, and tells the player the situation.
    fn take_stock(&mut self, has_moved: bool, player: &mut Player) {
        let (mut depth, mut situation) = (u16::MAX, 0_u64);
        self.has_ended = false;
        let paths = self.watches.iter_mut().zip(&self.reading.paths);
        for (watch, (&key, path)) in paths.filter(|(_, (_, path))| path.is_state) {
            let (is_there, known) = (path.count > 0, &watch.known);
            watch.own.survivals += u64::from(has_moved && watch.count > 0 && is_there);
            (watch.count, watch.total, watch.digest) = (path.count, path.total, path.digest);
            self.has_ended |= is_there && known.endings > known.survivals.max(1);
            let tells_situation = path.sort == Sort::Flag && known.changes > 0 && is_there;
            if tells_situation && path.label.depth <= depth {
                situation = key ^ if path.label.depth == depth { situation } else { 0 };
                depth = path.label.depth;
            }
        }
        (player.context.situation, player.context.clutter) = (situation, self.reading.clutter);
    }
}

/// The features of a path that has changed. An event has no earlier reading to compare with.
fn features(path: &Path, earlier: Option<&Watch>, mut each: impl FnMut(Aspect, i32)) {
    let is_alone = path.count.max(earlier.map_or(0, |earlier| earlier.count)) == 1;
    match path.sort {
        Sort::Flag if is_alone && path.count == 1 => each(Aspect::Present, 0),
        Sort::Flag if is_alone => {}
        Sort::Point if path.values.len() <= FEW_VALUES => {
            for value in &path.values {
                if let &Value::Whole(point) = value {
                    each(Aspect::Value(point as i32), 0);
                }
            }
        }
        Sort::Point | Sort::Text | Sort::Char => {}
        _ => {
            if path.count > 0 && earlier.is_none_or(|it| path.total > it.total || it.count == 0) {
                each(Aspect::Highest, level(path.total));
            }
            let has_fallen = earlier.map_or(path.sort != Sort::Flag, |it| path.total < it.total);
            if has_fallen && (path.count > 0 || path.sort == Sort::Flag) {
                each(Aspect::Lowest, -level(path.total));
            }
        }
    }
}

/// It rises with the total, and more slowly the larger that is.
fn level(total: i64) -> i32 {
    let bits = (total as f64).abs().to_bits() >> (f64::MANTISSA_DIGITS - 1 - LEVEL_BITS);
    bits as i32 * total.signum() as i32
}
