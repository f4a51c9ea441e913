//! Reads the game's state and events after each tick, and works out what the tick changed and which
//! features it reached.

use super::job::Knowledge;
use super::player::Player;
use super::statistics::{PathCounts, Statistics};
use crate::fault::Stop;
use crate::reading::{GameReading, GameValue, PathSummary, Sort, mix};
use crate::seat::Seat;

/// How many values of the state may be read for each tick, on average. A state with more values than this
/// is read in only some ticks. The limit counts values and not time, because the same seed must always give
/// the same report.
pub const VALUES_FOR_A_TICK: u64 = 256;
/// How many more values of the state may be read for each input that the rules refuse. Checking an input
/// takes the game some time too, so this keeps reading in proportion to the game's own work.
const VALUES_FOR_A_REFUSAL: u64 = 48;
/// The sum of a field's values is rounded to a *level*, so that tiny gains do not count as progress. This
/// is how many bits after its leading bit the sum keeps. With 4, there are 16 levels between one power of
/// two and the next, so each whole number up to 32 has a level of its own.
const LEVEL_BITS: u32 = 4;
/// Positions in the game's world count as progress only if their field, such as `units[..].at`, holds at
/// most this many at once. So a few heroes' positions count, but not those of a hundred bullets.
const FEW_VALUES: usize = 8;
/// A tick counts as undoing progress, as a restart does, if it resets at least this many fields of the
/// state to their values in a new game. Those must also be more than half of the fields that differed from
/// a new game.
const UNDONE_PATHS: u32 = 4;

/// Something that the search tries to reach, such as the highest total of `player.gold`. It plays the role
/// that a branch has in a coverage-guided fuzzer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature {
    /// The field that this feature is about, as its key in `GameReading::paths`.
    pub path: u64,
    pub aspect: Aspect,
}

/// What a feature measures about its path, which is a field of the state or of an event.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Aspect {
    /// The event, variant, `Some` or `true` occurred.
    Present,
    /// How high the sum of the field's values got, such as the health of all units together.
    Highest,
    /// How low the sum of the field's values got.
    Lowest,
    /// The field held this position in the game's world. Its two or three coordinates are packed into one
    /// number.
    Value(i32),
}

/// A feature (a goal of the search, such as the highest total of `player.gold`) that one tick reached.
pub struct Find {
    pub feature: Feature,
    /// For `Highest` and `Lowest`, how far the sum of the field's values got, on a logarithmic scale. A
    /// greater level is better for both. For the other aspects, it is 0.
    pub level: i32,
    /// Whether the feature's path changes in most ticks, with or without input, as a clock does.
    pub is_restless: bool,
}

/// What one tick did.
#[derive(Default)]
pub struct Observation {
    pub finds: Vec<Find>,
    /// Whether the state was read both before and after this tick, so that any change is known to come from
    /// this tick.
    pub is_watched: bool,
    /// Whether the tick sent an event that is not also common in ticks without input.
    pub has_sent: bool,
    /// A hash of the changes to the state, leaving out paths that also change often without input. It is
    /// `None` if there were no such changes.
    pub change: Option<u64>,
    /// Whether the state changed, apart from paths that change in most ticks, such as clocks.
    pub has_moved: bool,
    /// Whether the tick sent any event or changed any path, even a clock.
    pub has_any_change: bool,
    /// Whether the tick reset most of the game's progress, as a restart does.
    pub has_undone: bool,
}

/// Reads the game after each tick of one job, and compares each reading with the one before.
pub struct Observer<'a> {
    known: &'a Knowledge,
    pub reading: GameReading<'a>,
    /// What is remembered about each path (a field of the state or of an event), in the same order as
    /// `reading.paths`.
    watches: Vec<Watch>,
    /// The remaining budget for reading the state, in values. Each tick adds to it, and each reading spends
    /// from it.
    credit: u64,
    /// Whether the state was read after the latest tick, so that `reading` is up to date.
    pub is_current: bool,
    /// Whether the game seems to be over, because the state has a path (such as a `GameOver` variant) that
    /// has mostly been seen in games that were over.
    pub has_ended: bool,
}

/// What the observer remembers about one path between readings.
#[derive(Default)]
struct Watch {
    /// The statistics of this path, such as how often it changed, from the search's earlier rounds of jobs.
    known: PathCounts,
    /// The statistics of this path, such as how often it changed, from the current job alone.
    own: PathCounts,
    /// How many values the path had in the previous reading of the state. `total` and `digest` are from
    /// that reading too.
    count: u32,
    total: i64,
    digest: u64,
}

impl<'a> Observer<'a> {
    pub fn new(known: &'a Knowledge) -> Self {
        let reading = GameReading::new(&known.inputs.labels);
        Self { known, reading, watches: Vec::new(), credit: 0, is_current: true, has_ended: false }
    }

    /// Reads the game at the start of a run. This is not charged to the budget for reading the state, since
    /// it costs less than loading the state did.
    pub fn begin(&mut self, seat: &mut Seat, player: &mut Player) -> Result<(), Stop> {
        let is_first = self.known.statistics.paths.is_empty() && self.watches.is_empty();
        self.is_current = true;
        self.read(seat, &mut player.own)?;
        self.remember_state(false, player);
        if is_first {
            self.watches.iter_mut().for_each(|watch| watch.own.first_total = watch.total);
        }
        self.credit = self.credit.max(4 * self.reading.cost);
        Ok(())
    }

    /// Reads the game after a tick, and returns what the tick did. `player` must still hold the inputs that
    /// it sent for that tick.
    pub fn look(&mut self, seat: &mut Seat, player: &mut Player) -> Result<Observation, Stop> {
        let cost = self.reading.cost;
        let was_current = self.is_current;
        let is_busy = !player.sent.is_empty();
        let refusals = player.refused.len() as u64;
        self.credit += VALUES_FOR_A_TICK + VALUES_FOR_A_REFUSAL * refusals;
        self.credit = self.credit.min(8 * cost);
        // Start reading only when the budget covers two readings in a row, since a tick's effect is known
        // only if the state is read before and after it. If there are rules, also keep a reserve for a
        // frame in which they refuse every input, because the game may then be over.
        let reserve = if seat.engine.has_rules() && (is_busy || refusals == 0) { 3 } else { 0 };
        self.is_current = self.credit >= cost * (reserve + if was_current { 1 } else { 2 });
        self.credit -= if self.is_current { cost } else { 0 };
        self.read(seat, &mut player.own)?;

        let seen = self.compare(was_current && self.is_current, is_busy);
        if self.is_current {
            self.remember_state(seen.has_moved, player);
        }
        player.own.idle += u64::from(seen.is_watched && !is_busy);
        player.own.busy += u64::from(seen.is_watched && is_busy);
        player.own.moving += u64::from(seen.is_watched && is_busy && seen.has_moved);
        *player.own.visits.entry(player.context.situation).or_default() += 1;
        Ok(seen)
    }

    /// Guesses whether the game is over, from `lull`: roughly how many attempts in a row have changed
    /// nothing. If the lull is long enough, this also counts an ending for each path (field or variant)
    /// that the state has, to learn which of them mean "game over".
    ///
    /// A lull does not count in a situation that the search has seldom visited, since it may just not have
    /// found the inputs that work there.
    pub fn is_over(&mut self, lull: u64, player: &Player) -> bool {
        let known = &self.known.statistics;
        let kinds = self.known.inputs.kinds.len() as u64;
        let visits = |of: &Statistics| *of.visits.get(&player.context.situation).unwrap_or(&0);
        let is_familiar = visits(known) + visits(&player.own) > 4 * kinds;
        // `usual` is how many ticks with input it normally takes to change the state. If that is large,
        // most inputs do nothing anyway, and a lull is no sign that the game is over.
        let usual = (known.busy + 2) / (known.moving + 1);
        let is_over = self.is_current && is_familiar && usual < 32 && lull >= 6 + 4 * usual;
        self.watches.iter_mut().for_each(|it| it.own.endings += u64::from(is_over && it.count > 0));
        is_over || self.has_ended
    }

    /// Moves what this job has counted for each path, such as how often it changed, into `own`, the job's
    /// statistics.
    pub fn finish(self, own: &mut Statistics) {
        own.paths.extend(self.reading.paths.into_keys().zip(self.watches.iter().map(|it| it.own)));
    }

    /// Reads the events that the last tick sent, and also the state if `is_current` is set.
    fn read(&mut self, seat: &mut Seat, own: &mut Statistics) -> Result<(), Stop> {
        let shapes = &seat.engine.shapes;
        let reading = &mut self.reading;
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

    /// Compares the new reading of the game with the previous one, and returns what the tick did.
    /// `is_watched` says whether the state was read both before and after the tick, and `is_busy` whether
    /// the tick had any input.
    fn compare(&mut self, is_watched: bool, is_busy: bool) -> Observation {
        let all = &self.known.statistics;
        let mut seen = Observation::default();
        // How many of the state's paths had a sum different from that in a new game, before the tick and
        // after it. A large drop means that the game was restarted.
        let (mut before, mut after) = (0, 0);
        for (watch, (&key, path)) in self.watches.iter_mut().zip(&self.reading.paths) {
            let Watch { known, own, .. } = watch;
            // If a path changes in over a third of the ticks without input, its changes do not count as the
            // effect of an input.
            let is_effect = known.idle * 3 <= all.idle + 1;
            if path.is_state && is_effect {
                before += u32::from(watch.total != known.first_total);
                after += u32::from(path.total != known.first_total);
            }
            let is_unchanged =
                if path.is_state { path.digest == watch.digest } else { path.count == 0 };
            if is_unchanged {
                continue;
            }
            own.changes += 1;
            own.idle += u64::from(is_watched && !is_busy);
            own.busy += u64::from(is_watched && is_busy);
            let is_mostly = |changes: u64, ticks: u64| changes * 4 > ticks * 3 + 1;
            let is_restless = is_mostly(known.idle, all.idle) && is_mostly(known.busy, all.busy);
            seen.has_any_change = true;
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
        // Sort the finds, because the order of the paths may depend on the iteration order of a hash map in
        // the game.
        seen.finds.sort_unstable_by_key(|find| find.feature);
        let has_undone = before >= after + UNDONE_PATHS && before > 2 * after;
        Observation { is_watched, has_undone, ..seen }
    }

    /// Remembers the current reading of the state, to compare the next reading with. Also updates
    /// `has_ended`, and what `player` knows of the state: its situation (the current screen or phase) and
    /// its `GameReading::clutter`.
    fn remember_state(&mut self, has_moved: bool, player: &mut Player) {
        let mut depth = u16::MAX;
        let mut situation = 0_u64;
        self.has_ended = false;
        let paths = self.watches.iter_mut().zip(&self.reading.paths);
        for (watch, (&key, path)) in paths.filter(|(_, (_, path))| path.is_state) {
            let is_there = path.count > 0;
            let known = &watch.known;
            watch.own.survivals += u64::from(has_moved && watch.count > 0 && is_there);
            (watch.count, watch.total, watch.digest) = (path.count, path.total, path.digest);
            self.has_ended |= is_there && known.endings > known.survivals.max(1);
            // The situation stands for the current screen or phase. It is a hash of the least deeply nested
            // flags (variants, `Some`s and `true`s) that are present and have been seen to change.
            let tells_situation = path.sort == Sort::Flag && known.changes > 0 && is_there;
            if tells_situation && path.label.depth <= depth {
                situation = key ^ if path.label.depth == depth { situation } else { 0 };
                depth = path.label.depth;
            }
        }
        player.context.situation = situation;
        player.context.clutter = self.reading.clutter;
    }
}

/// Calls `each` for each feature that a path (a field of the state or of an event) has reached by changing.
/// The arguments say what was reached, such as a higher sum, and at what level. `earlier` is what the path
/// held at the previous reading. It is `None` for a path of an event, since events do not last from tick to
/// tick.
fn features(path: &PathSummary, earlier: Option<&Watch>, mut each: impl FnMut(Aspect, i32)) {
    let is_alone = path.count.max(earlier.map_or(0, |earlier| earlier.count)) == 1;
    match path.sort {
        Sort::Flag if is_alone && path.count == 1 => each(Aspect::Present, 0),
        Sort::Flag if is_alone => {}
        Sort::Point if path.values.len() <= FEW_VALUES => {
            for value in &path.values {
                if let &GameValue::Whole(point) = value {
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

/// Rounds the sum of a field's values to a level on a logarithmic scale, by keeping its sign, its exponent
/// and `LEVEL_BITS` of its mantissa. So a large sum has to grow by more than a small one to reach the next
/// level.
fn level(total: i64) -> i32 {
    let bits = (total as f64).abs().to_bits() >> (f64::MANTISSA_DIGITS - 1 - LEVEL_BITS);
    bits as i32 * total.signum() as i32
}
