//! A *run* is one uninterrupted stretch of play within a job. This module plays a run frame by frame, adds
//! the states that reach new features to the job's corpus, and ends the run when the game is over.

use std::sync::Arc;

use super::corpus::{Corpus, CorpusEntry, HOPELESS};
use super::job::{Job, Knowledge, Plan};
use super::observer::Aspect::{Highest, Lowest, Present};
use super::observer::{Feature, Find, Observation, Observer, VALUES_FOR_A_TICK};
use super::player::{Manner, Player};
use crate::fault::Stop;
use crate::game::RestoreTarget;
use crate::play::{OriginSource, Play, PlayHistory, PlayOrigin, StartState};
use crate::seat::Seat;

/// How many evenly spaced states of a real player's recording are saved for the search to continue from,
/// even if they show no progress.
const LANDMARKS: u64 = 8;

/// How a run ended.
#[derive(PartialEq)]
pub enum Ending {
    /// The run used up its frames, and the game could have gone on.
    Paused,
    /// The game made progress, and then seemed to be over.
    Over,
    /// The game seemed to be over, and its state had never changed during the run.
    OverFromTheStart,
    /// The game failed.
    Crash,
}

/// Plays the runs of one job, and holds the data that they share. A run is one uninterrupted stretch of
/// play, from a new game or a saved state.
pub struct Runs<'a> {
    job: &'a Job,
    known: &'a Knowledge,
    pub player: Player,
    pub observer: Observer<'a>,
    /// The promising states that this job has saved. It starts empty, and is separate from the whole
    /// search's corpus.
    pub corpus: Corpus,
    /// How many ticks the job has played, over all its runs.
    pub ticks: u64,
    /// How many frames the current run has played.
    pub frames: u64,
    /// The total size of the restore points that the job has added to its corpus.
    bytes: usize,
    /// The latest state that this run stored (or else its starting state), and the value that `frames` had
    /// at that point.
    saved: (PlayOrigin, u64),
    /// The corpus entries that were created since the state last changed. If the game turns out to be over,
    /// it was already over in these.
    unmoved: Vec<Arc<CorpusEntry>>,
}

impl<'a> Runs<'a> {
    pub fn new(job: &'a Job, known: &'a Knowledge) -> Self {
        let mut player = Player::default();
        let observer = Observer::new(known);
        player.draws.rng.seed(job.seed);
        let saved = (job.start.origin.clone(), 0);
        Self {
            job,
            known,
            player,
            observer,
            corpus: Corpus::default(),
            ticks: 0,
            frames: 0,
            bytes: 0,
            saved,
            unmoved: Vec::new(),
        }
    }

    /// Starts a run from `entry`.
    ///
    /// If that makes a new game, it returns an entry with a restore point of that game. Later runs can then
    /// start from exactly the same state, even if the user's closure is not deterministic.
    pub fn begin(
        &mut self,
        seat: &mut Seat,
        entry: &CorpusEntry,
    ) -> Result<Option<Arc<CorpusEntry>>, Stop> {
        self.saved = (entry.origin.clone(), 0);
        self.frames = 0;
        self.unmoved.clear();
        self.player.begin(&entry.context);
        seat.begin_in(&entry.origin, RestoreTarget::LastGame)?;
        let is_new = matches!(entry.origin.state, StartState::New);
        if is_new {
            self.saved.0.state = StartState::Taken(seat.restore_point()?);
            seat.pulse.script.lock().origin = self.saved.0.clone();
        }
        self.observer.begin(seat, &mut self.player)?;
        Ok(is_new.then(|| CorpusEntry::new(self.saved.0.clone(), self.player.context.clone())))
    }

    /// Plays one run, until it has used its frames or the game seems to be over.
    pub fn play(&mut self, seat: &mut Seat) -> Result<Ending, Stop> {
        let left = self.job.ticks.saturating_sub(self.ticks).max(1);
        // A larger state takes longer to load, so its shortest run is longer.
        let shortest = 2 + 2 * (self.observer.reading.cost / VALUES_FOR_A_TICK);
        let (mut end, bot) = match self.job.plan {
            Plan::Follow { ref play, obeys_rules } => return self.follow(seat, play, obeys_rules),
            Plan::Roam(bot) => (left, bot),
            Plan::Climb => (left.min(shortest), None),
        };
        while end < left && self.chance(0.4) {
            end *= 2;
        }
        let mut ending = Ending::OverFromTheStart;
        // `lull` measures for how long the player has tried inputs without changing the state.
        let mut lull = 0;
        let mut manner_ends = 0;
        let mut reprieve_ends = 0;
        while self.frames < end && self.ticks < self.job.limit {
            if self.frames >= manner_ends {
                manner_ends = self.frames + self.player.choose_manner(end, bot, self.known);
            }
            self.player.send(seat, self.known, &self.observer.reading)?;
            let has_sent = !self.player.sent.is_empty();
            let refusals = self.player.refused.len();
            let (seen, record) = self.frame(seat)?;
            // Extend the run while it keeps taking some value higher or lower than this job has seen. It
            // may exceed the job's planned ticks only if it also found something that is new to the whole
            // search.
            if let Some(is_new) = record.filter(|_| self.known.statistics.can_detect_clocks()) {
                let more = 3 + self.frames / 8;
                let left = self.job.ticks.saturating_sub(self.ticks);
                end = end.max(self.frames + if is_new { more } else { more.min(left) });
                manner_ends = manner_ends.max(self.frames + more);
                if bot.is_none() && self.chance(0.25) {
                    self.player.manner = Manner::Repeat;
                    manner_ends = self.frames + more;
                }
            }
            if seen.has_moved {
                lull = 0;
                ending = Ending::Over;
            } else if !has_sent && seen.is_watched && !seen.has_any_change {
                // Nothing happens in this game without input, so pick a new manner in place of waiting. If
                // the rules also refused every input, that is a strong sign that the game is over.
                manner_ends = 0;
                lull += if refusals > 0 { 10 } else { 0 };
            } else if self.player.manner != Manner::Repeat && (has_sent || refusals > 0) {
                lull += 1;
            }
            if self.frames >= reprieve_ends && self.observer.is_over(lull, &self.player) {
                // Now and then, keep playing anyway. The game may only seem to be over, and there can be
                // bugs after its end.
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

    /// Plays the inputs of a recording, and adds its final state to the corpus. For a real player's
    /// recording, `obeys` is false: the rules are then not applied, and `LANDMARKS` states along the way
    /// are added too.
    fn follow(&mut self, seat: &mut Seat, play: &Play, obeys: bool) -> Result<Ending, Stop> {
        let period = play.frames.div_ceil(LANDMARKS);
        for steps in play.by_frame().map(Some).chain([None]) {
            let is_landmark = self.frames.is_multiple_of(period) && !obeys || steps.is_none();
            if is_landmark && self.bytes < self.job.room {
                // The corpus keeps a state only for a feature that it has reached, so make up a random
                // feature for this one.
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

    /// Runs one frame with the inputs that have been sent, and adds the features that it reached to the
    /// job's corpus.
    ///
    /// The second result is `Some` if the frame beat one of this job's records for a highest or lowest
    /// total. It then says whether the frame also reached something that is new to the whole search.
    fn frame(&mut self, seat: &mut Seat) -> Result<(Observation, Option<bool>), Stop> {
        self.frames += 1;
        self.ticks += 1;
        seat.tick()?;
        let mut seen = self.observer.look(seat, &mut self.player)?;
        let clutter = self.player.context.clutter;
        let is_current = self.observer.is_current;
        let is_new = |it: &Find| self.known.corpus.is_new(it.feature, it.level);
        let is_record =
            |it: &Find| !it.is_restless && matches!(it.feature.aspect, Highest | Lowest);
        // Keep only the finds that are worth saving a state for. Changes from a clock or from a restart
        // count only if they are new to the whole search, or they would fill the job's corpus with useless
        // entries.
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
        // Check that the game can still be saved whenever a new variant appears, since that is the most
        // likely cause of a state that cannot be saved.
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

    /// Takes a restore point of the game, and returns it as a corpus entry with the inputs that led to it.
    fn save(&mut self, seat: &mut Seat) -> Result<Arc<CorpusEntry>, Stop> {
        let restore_point = seat.restore_point()?;
        let (earlier, since) = &self.saved;
        self.bytes += restore_point.bytes();
        let history = PlayHistory {
            first: earlier.history.as_ref().map_or(earlier, |history| &history.first).clone(),
            earlier: earlier.history.clone(),
            play: seat.pulse.script.lock().play.part(*since..self.frames),
        };
        let state = StartState::Taken(restore_point);
        let history = Some(Arc::new(history));
        let origin =
            PlayOrigin { seed: earlier.seed, state, source: OriginSource::Branch, history };
        self.saved = (origin.clone(), self.frames);
        Ok(CorpusEntry::new(origin, self.player.context.clone()))
    }
}
