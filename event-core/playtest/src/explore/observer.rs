//! Reads the game after each tick, and says what the tick did.

use event_core::tools::Sent;
use smallvec::SmallVec;

use super::corpus::{Aspect, Feature};
use super::job::Knowledge;
use super::statistics::{PathCounts, Statistics};
use crate::fault::Stop;
use crate::play::Input;
use crate::reading::{Channel, Path, Reading, STEPS, Sort, Value};
use crate::seat::Seat;
use crate::shapes::Token;
use crate::{knob, on};

/// Each tick pays for reading this many values of the state, so a large state is read in only some ticks.
/// The work is counted and not timed, since one seed must give one report.
pub const VALUES_FOR_A_TICK: u64 = 256;
/// A record must be beaten by a sixteenth of a power of two. So up to 32, each whole number is one.
const LEVEL_BITS: u32 = 4;
/// A position or a small number is a feature only if its path has few values at a time.
const FEW_VALUES: usize = 8;
/// A tick undoes progress if it takes at least so many paths, and most that had moved, back to a new game's.
const UNDONE_PATHS: u32 = 4;

pub struct Observer<'a> {
    known: &'a Statistics,
    pub reading: Reading<'a>,
    /// In the order of the reading's paths.
    watches: Vec<Watch>,
    /// How many values may be read now.
    pub credit: u64,
    /// Whether the reading has the state as it is now.
    pub is_current: bool,
    /// A hash of the state's outermost flags. They tell a menu from the map, or one phase from the next.
    pub situation: u64,
    /// Whether the state has a path that is known to come only when the game is over.
    pub has_ended: bool,
    pub digest: u64,
    pub size: u64,
}

/// What is kept of one path from reading to reading.
#[derive(Default)]
struct Watch {
    known: PathCounts,
    own: PathCounts,
    worth: f32,
    count: u32,
    total: i64,
    digest: u64,
}

/// What one tick did.
#[derive(Default)]
pub struct Observation {
    /// Each with its level, and whether its path is restless.
    pub features: Vec<(Feature, i32, bool)>,
    /// The worth of the rarest path that changed.
    pub rarity: f32,
    /// Whether the state was read before and after this tick, so that any change came from it.
    pub is_watched: bool,
    pub has_sent: bool,
    pub cue: u64,
    /// Whether the state changed in a way that it does not by itself.
    pub has_reacted: bool,
    /// Whether it changed in more than its restless paths, and whether anything at all happened.
    pub has_moved: bool,
    pub has_ticked: bool,
    pub has_undone: bool,
    pub is_familiar: bool,
    pub is_broad: bool,
}

impl<'a> Observer<'a> {
    pub fn new(knowledge: &'a Knowledge) -> Self {
        let (known, reading) = (&knowledge.statistics, Reading::new(&knowledge.inputs.labels));
        let (watches, credit, is_current, situation, has_ended) = Default::default();
        Self { known, reading, watches, credit, is_current, situation, has_ended, digest: 0, size: 0 }
    }

    /// Reads a game that has just begun. That costs less than loading it did.
    pub fn begin(&mut self, seat: &mut Seat, own: &mut Statistics) -> Result<(), Stop> {
        self.is_current = true;
        self.read(seat, own)?;
        self.take_stock(false);
        if self.known.paths.is_empty() && own.idle + own.busy == 0 {
            self.watches.iter_mut().for_each(|watch| watch.own.first_total = watch.total);
        }
        self.credit = self.credit.max(knob!("first_credit", 4.0) as u64 * self.reading.cost);
        Ok(())
    }

    pub fn look(
        &mut self,
        seat: &mut Seat,
        inputs: &[Input],
        is_stuck: bool,
        own: &mut Statistics,
    ) -> Result<Observation, Stop> {
        let (shapes, mut numbers) = (&seat.engine.shapes, SmallVec::<[i64; 8]>::new());
        self.reading.restart(Channel::Inputs);
        for input in inputs {
            own.seen.insert(shapes.roots[input.index]);
            self.reading.add_event(shapes, input.index, (&input.bytes, 0), |part| {
                own.seen.extend(shapes.variant_of(part));
                if let Token::Number(number) = part.token {
                    numbers.push((number.as_float() * STEPS) as i64);
                }
            });
        }
        // Readings come in pairs at least, so that some ticks are watched.
        let (cost, was_current) = (self.reading.cost, self.is_current);
        self.credit = (self.credit + knob!("credit", 256.0) as u64).min(8 * cost);
        let reserve = if is_stuck || !seat.engine.has_rules { 0 } else { 3 * cost };
        self.is_current = self.credit >= reserve + if was_current { cost } else { 2 * cost };
        self.credit -= if self.is_current { cost } else { 0 };
        self.read(seat, own)?;

        let (is_watched, is_busy) = (was_current && self.is_current, !inputs.is_empty());
        let observation = self.compare(is_watched, is_busy, &numbers);
        if self.is_current {
            self.take_stock(observation.has_moved);
        }
        own.idle += u64::from(is_watched && !is_busy);
        own.busy += u64::from(is_watched && is_busy);
        own.moving += u64::from(is_watched && is_busy && observation.has_moved);
        Ok(observation)
    }

    /// Holds the end of the game against each path that the state has now.
    pub fn note_ending(&mut self) {
        self.watches.iter_mut().for_each(|watch| watch.own.endings += u64::from(watch.count > 0));
    }

    pub fn finish(self, own: &mut Statistics) {
        own.paths
            .extend(self.reading.paths.keys().zip(self.watches).map(|(&key, it)| (key, it.own)));
    }

    fn read(&mut self, seat: &mut Seat, own: &mut Statistics) -> Result<(), Stop> {
        let (shapes, reading) = (&seat.engine.shapes, &mut self.reading);
        reading.restart(Channel::Events);
        seat.game.for_each_sent(&mut |Sent { index, count, bytes, .. }| {
            own.seen.insert(shapes.roots[index]);
            let mut start = 0;
            // Events with no bytes are all alike, however many there are.
            for _ in 0..if bytes.is_empty() { 1 } else { count } {
                start = reading.add_event(shapes, index, (bytes, start), |part| {
                    own.seen.extend(shapes.variant_of(part))
                });
            }
        })?;
        if self.is_current {
            seat.storing(|| {
                seat.game.read_state(reading);
                Ok(())
            })?;
        }
        self.watches.extend(reading.paths.keys().skip(self.watches.len()).map(|&key| Watch {
            known: self.known.path(key),
            worth: self.known.worth(key),
            ..Watch::default()
        }));
        Ok(())
    }

    /// `numbers` are those of the tick's inputs, as totals.
    fn compare(&mut self, is_watched: bool, is_busy: bool, numbers: &[i64]) -> Observation {
        let mut seen = Observation { is_watched, ..Observation::default() };
        // How many paths differ from those of a new game, before the tick and after it.
        let (mut before, mut after) = (0, 0);
        for (watch, (&key, path)) in self.watches.iter_mut().zip(&self.reading.paths) {
            let (is_state, is_effect) =
                (path.channel == Channel::State, !self.known.moves_by_itself(&watch.known));
            if is_state && is_effect {
                before += u32::from(watch.total != watch.known.first_total);
                after += u32::from(path.total != watch.known.first_total);
            }
            if path.channel == Channel::Inputs
                || if is_state { path.digest == watch.digest } else { path.count == 0 }
            {
                continue;
            }
            let is_restless = self.known.is_restless(&watch.known);
            watch.own.changes += 1;
            let is_step = is_state && (path.sort == Sort::Flag && path.count.max(watch.count) > 1 || path.count > 0 && watch.count > 0);
            watch.own.rises += u64::from(is_step && path.total > watch.total);
            watch.own.falls += u64::from(is_step && path.total < watch.total);
            watch.own.idle += u64::from(is_watched && !is_busy);
            watch.own.busy += u64::from(is_watched && is_busy);
            watch.own.echoes += u64::from(path.sort != Sort::Flag && numbers.contains(&path.total));
            (seen.rarity, seen.has_ticked) = (seen.rarity.max(watch.worth), true);
            if is_effect && is_state == on!("state_cue") { seen.cue = seen.cue.wrapping_add(crate::reading::mix(key, path.digest)); }
            seen.has_sent |= !is_state && is_effect;
            seen.has_reacted |= is_state && is_effect;
            seen.has_moved |= is_state && !is_restless;
            if if is_state { on!("state") } else { on!("events") } {
                features(path, is_state.then_some(watch), |aspect, level| {
                    seen.features.push((Feature { path: key, aspect }, level, is_restless));
                });
            }
        }
        // The paths are in the order in which they were met, which a hash map may have had a say in.
        seen.features.sort_unstable();
        seen.is_broad = seen.features.len() > knob!("broad", 24.0) as usize;
        seen.has_undone = on!("undo") && before >= after + UNDONE_PATHS && before > 2 * after;
        seen
    }

    /// Keeps the reading of the state, to compare the next one with.
    fn take_stock(&mut self, has_moved: bool) {
        let mut outermost = (u16::MAX, 0_u64);
        (self.has_ended, self.digest, self.size) = (false, 0, 1 + self.reading.clutter);
        let paths = self.watches.iter_mut().zip(&self.reading.paths);
        for (watch, (&key, path)) in paths.filter(|(_, (_, path))| path.channel == Channel::State) {
            let (is_there, PathCounts { changes, endings, survivals, .. }) =
                (path.count > 0, watch.known);
            watch.own.survivals += u64::from(has_moved && watch.count > 0 && is_there);
            (watch.count, watch.total, watch.digest) = (path.count, path.total, path.digest);
            if is_there && !self.known.is_restless(&watch.known) { self.digest = self.digest.wrapping_add(crate::reading::mix(key, path.digest)); }
            self.has_ended |= on!("terminal") && is_there && endings > survivals.max(1);
            if path.sort == Sort::Flag && changes > 0 && is_there && path.label.depth <= outermost.0
            {
                let sum = if path.label.depth == outermost.0 { outermost.1 } else { 0 };
                outermost = (path.label.depth, sum.wrapping_add(key));
            }
        }
        self.situation = if on!("situation") { outermost.1 } else { 0 };
    }
}

/// The features of a path that has changed. An event has no earlier reading to compare with.
fn features(path: &Path, earlier: Option<&Watch>, mut each: impl FnMut(Aspect, i32)) {
    let earlier_count = earlier.map_or(0, |earlier| earlier.count);
    if path.sort == Sort::Flag && path.count.max(earlier_count) == 1 {
        return (earlier_count == 0).then(|| each(Aspect::Present, 0)).unwrap_or_default();
    }
    if earlier.is_none_or(|it| path.total > it.total || it.count == 0)
        && path.count > 0
        && !matches!(path.sort, Sort::Point | Sort::Text | Sort::Char)
    {
        each(Aspect::Highest, level(path.total));
    }
    if on!("lowest") && (earlier.is_some() || path.sort != Sort::Flag)
        && earlier.is_none_or(|it| path.total < it.total)
        && (path.count > 0 || path.sort == Sort::Flag)
    {
        each(Aspect::Lowest, -level(path.total));
    }
    if earlier.is_some() && path.values.len() <= FEW_VALUES {
        for (_, value) in &path.values {
            match (value, path.sort) {
                (&Value::Whole(point), Sort::Point) if on!("points") => {
                    each(Aspect::Value(point as i32), 0)
                }
                (&Value::Whole(small @ -32..64), Sort::Whole) if on!("small") => {
                    each(Aspect::Value(small as i32), 0)
                }
                _ => {}
            }
        }
    }
}

/// It rises with the total, and more slowly the larger that is.
fn level(total: i64) -> i32 {
    let bits = (total as f64).abs().to_bits() >> (f64::MANTISSA_DIGITS - 1 - LEVEL_BITS);
    bits as i32 * total.signum() as i32
}
