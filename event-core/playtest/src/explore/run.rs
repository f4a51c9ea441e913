//! Plays one run of a job frame by frame, saves the games that show something, and tells when the game is over.

use std::sync::Arc;

use super::corpus::{Corpus, Entry, HOPELESS};
use super::job::{Job, Knowledge, Plan};
use super::observer::Aspect::{Highest, Lowest, Present};
use super::observer::{Feature, Find, Observation, Observer, VALUES_FOR_A_TICK};
use super::player::{Manner, Player};
use crate::fault::Stop;
use crate::game::Target;
use crate::play::{History, Origin, Play, Source, State};
use crate::seat::Seat;

/// So many states of each recording are played on from, whatever they show.
const LANDMARKS: u64 = 8;

#[derive(PartialEq)]
pub enum Ending {
    Paused,
    Over,
    OverFromTheStart,
    Crash,
}

/// What the runs of one job share.
pub struct Runs<'a> {
    job: &'a Job,
    known: &'a Knowledge,
    pub player: Player,
    pub observer: Observer<'a>,
    pub corpus: Corpus,
    /// The ticks of the job, and those of this run.
    pub ticks: u64,
    pub frames: u64,
    /// The bytes of the games that the job has saved.
    bytes: usize,
    /// The last saved game of this run, and the run's frames up to there.
    saved: (Origin, u64),
    /// The entries that were saved since the state last changed.
    unmoved: Vec<Arc<Entry>>,
}

impl<'a> Runs<'a> {
    pub fn new(job: &'a Job, known: &'a Knowledge) -> Self {
        let (mut player, observer) = (Player::default(), Observer::new(known));
        player.draws.rng.seed(job.seed);
        let (corpus, ticks, frames, bytes, unmoved) = Default::default();
        let saved = (job.start.origin.clone(), 0);
        Self { job, known, player, observer, corpus, ticks, frames, bytes, saved, unmoved }
    }

    /// If it makes a new game, it returns that as an entry. Later runs start from this very game, even if the
    /// user's closure would make another.
    pub fn begin(&mut self, seat: &mut Seat, entry: &Entry) -> Result<Option<Arc<Entry>>, Stop> {
        (self.saved, self.frames) = ((entry.origin.clone(), 0), 0);
        self.unmoved.clear();
        self.player.begin(&entry.context);
        seat.begin_in(&entry.origin, Target::LastGame)?;
        let is_new = matches!(entry.origin.state, State::New);
        if is_new {
            self.saved.0.state = State::Taken(seat.snapshot()?);
            seat.pulse.script.lock().origin = self.saved.0.clone();
        }
        self.observer.begin(seat, &mut self.player)?;
        Ok(is_new.then(|| Entry::new(self.saved.0.clone(), self.player.context.clone())))
    }

    pub fn play(&mut self, seat: &mut Seat) -> Result<Ending, Stop> {
        let left = self.job.ticks.saturating_sub(self.ticks).max(1);
        // The shortest run goes by what loading the state has cost.
        let shortest = 2 + 2 * (self.observer.reading.cost / VALUES_FOR_A_TICK);
        let (mut end, bot) = match self.job.plan {
            Plan::Follow { ref play, obeys_rules } => return self.follow(seat, play, obeys_rules),
            Plan::Roam(bot) => (left, bot),
            Plan::Climb => (left.min(shortest), None),
        };
        while end < left && self.chance(0.4) {
            end *= 2;
        }
        let (mut ending, mut lull) = (Ending::OverFromTheStart, 0);
        let (mut manner_ends, mut reprieve_ends) = (0, 0);
        while self.frames < end && self.ticks < self.job.limit {
            if self.frames >= manner_ends {
                manner_ends = self.frames + self.player.choose_manner(end, bot, self.known);
            }
            self.player.send(seat, self.known, &self.observer.reading)?;
            let (has_sent, refusals) = (!self.player.sent.is_empty(), self.player.refused.len());
            let (seen, record) = self.frame(seat)?;
            // A run goes on while it sets records, and past the job's ticks if they are new to the search.
            if let Some(is_new) = record.filter(|_| self.known.statistics.tells_clocks()) {
                let (more, left) = (3 + self.frames / 8, self.job.ticks.saturating_sub(self.ticks));
                end = end.max(self.frames + if is_new { more } else { more.min(left) });
                manner_ends = manner_ends.max(self.frames + more);
                if bot.is_none() && self.chance(0.25) {
                    (self.player.manner, manner_ends) = (Manner::Repeat, self.frames + more);
                }
            }
            if seen.has_moved {
                (lull, ending) = (0, Ending::Over);
            } else if !has_sent && seen.is_watched && !seen.has_ticked {
                // Waiting is of no use in a game that stands still. If it also refuses all inputs, it is over.
                (manner_ends, lull) = (0, lull + if refusals > 0 { 10 } else { 0 });
            } else if self.player.manner != Manner::Repeat && (has_sent || refusals > 0) {
                lull += 1;
            }
            if self.frames >= reprieve_ends && self.observer.is_over(lull, &self.player) {
                // A game may only seem to be over, and bugs wait behind its end, so now and then play goes on.
                if !self.chance(0.06) {
                    self.unmoved.iter().for_each(|it| self.corpus.charge(it, None, HOPELESS));
                    return Ok(ending);
                }
                reprieve_ends = self.frames + 8;
            } else if seen.has_undone {
                self.player.blame();
                end = if self.chance(0.25) { end } else { 0 };
            }
        }
        Ok(Ending::Paused)
    }

    fn chance(&mut self, chance: f32) -> bool {
        self.player.draws.rng.f32() < chance
    }

    /// Plays a recording. That of a player `obeys` no rules, and is saved at its landmarks as well as at its end.
    fn follow(&mut self, seat: &mut Seat, play: &Play, obeys: bool) -> Result<Ending, Stop> {
        let period = play.frames.div_ceil(LANDMARKS);
        for steps in play.by_frame().map(Some).chain([None]) {
            let is_landmark = self.frames.is_multiple_of(period) && !obeys || steps.is_none();
            if is_landmark && self.bytes < self.job.room {
                let feature = Feature { path: self.player.draws.rng.u64(..), aspect: Present };
                let entry = self.save(seat)?;
                self.corpus.add(feature, 0, Some(&entry), &self.known.statistics);
            }
            let Some(steps) = steps else { break };
            for step in steps {
                self.player.offer(seat, step.input.clone(), obeys)?;
            }
            self.frame(seat)?;
        }
        Ok(Ending::Paused)
    }

    /// Runs a frame with the inputs that were sent. If it sets a record for this job, the second result says
    /// whether it showed the whole search something new.
    fn frame(&mut self, seat: &mut Seat) -> Result<(Observation, Option<bool>), Stop> {
        (self.frames, self.ticks) = (self.frames + 1, self.ticks + 1);
        seat.tick()?;
        let mut seen = self.observer.look(seat, &mut self.player)?;
        let (clutter, is_current) = (self.player.context.clutter, self.observer.is_current);
        let is_new = |it: &Find| self.known.corpus.is_new(it.feature, it.level);
        let is_record =
            |it: &Find| !it.is_restless && matches!(it.feature.aspect, Highest | Lowest);
        // A clock, or a reset, would fill the job's corpus with entries that lead nowhere.
        seen.finds.retain(|it| {
            (is_new(it) || !it.is_restless && !seen.has_undone)
                && (!self.observer.has_ended || it.feature.aspect == Present)
                && (self.corpus.is_new(it.feature, it.level)
                    || is_current && self.corpus.wants(it.feature, it.level, clutter))
        });
        let mut finds = seen.finds.iter();
        let has_news = finds.clone().any(|it| is_new(it) && !it.is_restless);
        let has_record =
            finds.clone().any(|it| is_record(it) && self.corpus.is_new(it.feature, it.level));
        let climbs = matches!(self.job.plan, Plan::Climb) && is_current && !self.observer.has_ended;
        let is_saved = finds.clone().any(|it| climbs || is_new(it)) && self.bytes < self.job.room;
        self.player.learn(self.known, &seen, finds.clone().any(|it| is_record(it) && is_new(it)));
        // A new variant is the likeliest thing to make the state unfit to be saved.
        if finds.any(|it| it.feature.aspect == Present && is_new(it)) {
            seat.check_save()?;
        }
        let entry = is_saved.then(|| self.save(seat)).transpose()?;
        self.unmoved.retain(|_| !seen.has_moved);
        self.unmoved.extend(entry.clone());
        for find in &seen.finds {
            self.corpus.add(find.feature, find.level, entry.as_ref(), &self.known.statistics);
        }
        Ok((seen, has_record.then_some(has_news)))
    }

    fn save(&mut self, seat: &mut Seat) -> Result<Arc<Entry>, Stop> {
        let (snapshot, (earlier, since)) = (seat.snapshot()?, &self.saved);
        self.bytes += snapshot.bytes();
        let history = History {
            first: earlier.history.as_ref().map_or(earlier, |history| &history.first).clone(),
            earlier: earlier.history.clone(),
            play: seat.pulse.script.lock().play.part(*since..self.frames),
        };
        let (state, history) = (State::Taken(snapshot), Some(Arc::new(history)));
        let origin = Origin { seed: earlier.seed, state, source: Source::Branch, history };
        self.saved = (origin.clone(), self.frames);
        Ok(Entry::new(origin, self.player.context.clone()))
    }
}
