//! One job: runs from an entry of the corpus, and from the saved games that those runs lead to.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::corpus::{Aspect, Corpus, Entry, Feature, HOPELESS};
use super::observer::{Observation, Observer, VALUES_FOR_A_TICK};
use super::player::{Manner, Player};
use super::statistics::Statistics;
use super::values::Inputs;
use crate::engine::Engine;
use crate::error::PlaytestError;
use crate::fault::{Fault, Sighting, Stop};
use crate::game::Target;
use crate::play::{History, Origin, Play, Script, Source, State};
use crate::seat::Seat;
use crate::sync::lock;
use crate::{knob, on};

/// So many states of each recording are played on from, whatever they show.
const LANDMARKS: u64 = 8;
/// One job in so many ends with a real save, which is dear, and shows a state that would not load.
const JOBS_FOR_A_SAVE: u64 = 4;

/// What all jobs of a round go by.
#[derive(Clone)]
pub struct Knowledge {
    pub engine: Arc<Engine>,
    pub inputs: Arc<Inputs>,
    pub corpus: Corpus,
    pub statistics: Statistics,
    pub faults: Vec<Fault>,
}

pub struct Job {
    pub start: Arc<Entry>,
    pub feature: Option<Feature>,
    pub plan: Plan,
    /// The ticks that it is meant to take, and the most that it may while it sets records.
    pub ticks: u64,
    pub limit: u64,
    /// How many bytes of saved games it may keep.
    pub room: usize,
    pub seed: u64,
}

pub enum Plan {
    /// Short runs, each from the most promising game that the job has saved.
    Climb,
    /// One run for as long as the game goes on, by the search's own player or by a bot.
    Roam(Option<usize>),
    Follow {
        play: Play,
        obeys_rules: bool,
    },
}

pub struct JobResult {
    pub corpus: Corpus,
    pub statistics: Statistics,
    pub sightings: Vec<Sighting>,
    pub ticks: u64,
    /// How many more ticks count as spent on its start, since runs from there were doomed.
    pub penalty: u64,
    pub last_run: Script,
}

struct Runs<'a> {
    job: &'a Job,
    knowledge: &'a Knowledge,
    player: Player,
    observer: Observer<'a>,
    corpus: Corpus,
    ticks: u64,
    bytes: usize,
    /// The last saved game of this run, and the run's frames up to there.
    saved: (Origin, u64),
    frames: u64,
    is_reused: bool,
    has_moved: bool,
    feature: Option<Feature>,
    has_fallen: bool,
    is_news: bool,
    unmoved: Vec<Arc<Entry>>,
    states: foldhash::HashSet<u64>,
}

impl Job {
    pub fn run(&self, seat: &mut Seat, knowledge: &Knowledge) -> Result<JobResult, PlaytestError> {
        let mut runs = Runs {
            job: self,
            knowledge,
            player: Player::new(self.seed),
            observer: Observer::new(knowledge),
            corpus: Corpus::default(),
            ticks: 0,
            bytes: 0,
            saved: (self.start.origin.clone(), 0),
            frames: 0,
            is_reused: false,
            has_moved: false, feature: None, has_fallen: false, is_news: false, unmoved: Vec::new(), states: Default::default(),
        };
        let penalty = runs.play_all(seat)?;
        let Runs { mut player, observer, corpus, ticks, .. } = runs;
        observer.finish(&mut player.own);
        let (statistics, sightings, last_run) =
            (player.own, player.sightings, lock(&seat.pulse.script).clone());
        Ok(JobResult { corpus, statistics, sightings, ticks, penalty, last_run })
    }
}

impl Runs<'_> {
    /// Returns the penalty for the job's start.
    fn play_all(&mut self, seat: &mut Seat) -> Result<u64, PlaytestError> {
        // Other jobs have the same start, and its count of ticks must not depend on which runs first.
        let mut start =
            Entry::new(self.job.start.origin.clone(), self.job.start.last_input.clone());
        let mut penalty = 0;
        loop {
            let climbs = matches!(self.job.plan, Plan::Climb)
                && self.player.rng.f32() > knob!("from_start", 0.15);
            let (chosen, feature) = climbs.then(|| self.corpus.choose(&mut self.player.rng, &Default::default(), knob!("local_steady", 0.5))).flatten().map(|it| (it.0, it.1)).unzip();
            self.feature = feature.or(self.job.feature);
            let (entry, mut is_over) = (Arc::clone(chosen.unwrap_or(&start)), false);
            let fault = seat.attempt(|seat| {
                self.begin(seat, &entry, &mut start)?;
                is_over = self.play(seat)?;
                let is_last =
                    self.ticks >= self.job.ticks && self.job.seed.is_multiple_of(JOBS_FOR_A_SAVE);
                if is_last { seat.check_save() } else { Ok(()) }
            })?;
            entry.spent.fetch_add(self.frames, Relaxed);
            self.corpus.charge(feature, self.frames);
            let is_doomed = is_over || fault.is_some();
            // A crash that is known hides those behind it.
            if is_doomed {
                self.player.blame();
                self.unmoved.iter().filter(|_| is_over).for_each(|it| it.spent.store(HOPELESS, Relaxed));
                let cost = if is_over && !self.has_moved {
                    HOPELESS
                } else {
                    knob!("doom", 3.0) as u64 * self.frames + knob!("doom0", 16.0) as u64
                };
                entry.spent.fetch_add(cost, Relaxed);
                penalty += if Arc::ptr_eq(&entry, &start) { cost } else { self.frames + knob!("doom1", 0.0) as u64 };
            }
            fault.map_or(Ok(()), |fault| self.note(seat, fault))?;
            // A game that fails before its first tick must still use the budget up.
            self.ticks += u64::from(self.frames == 0);
            let is_hopeless = start.spent.load(Relaxed) >= HOPELESS || self.frames == 0;
            if self.ticks >= self.job.ticks
                || is_hopeless
                || matches!(self.job.plan, Plan::Follow { .. })
            {
                return Ok(penalty);
            }
        }
    }

    fn begin(
        &mut self,
        seat: &mut Seat,
        entry: &Entry,
        start: &mut Arc<Entry>,
    ) -> Result<(), Stop> {
        (self.saved, self.frames) = ((entry.origin.clone(), 0), 0);
        (self.is_reused, self.has_moved) = (false, false);
        self.player.begin(entry.last_input.clone());
        self.player.cue = entry.cue;
        self.unmoved.clear();
        self.is_reused = seat.begin_in(&entry.origin, Target::LastGame)?;
        if matches!(entry.origin.state, State::New) {
            // Later plays start from this very game, even if the user's closure would make another.
            self.saved.0.state = State::Taken(seat.snapshot()?);
            lock(&seat.pulse.script).origin = self.saved.0.clone();
            *start = Entry::new(self.saved.0.clone(), None);
        }
        self.observer.begin(seat, &mut self.player.own)
    }

    /// Plays one run, and returns whether the game is over.
    fn play(&mut self, seat: &mut Seat) -> Result<bool, Stop> {
        let (left, rng) = (self.job.ticks.saturating_sub(self.ticks).max(1), &mut self.player.rng);
        // No one length suits all games. The shortest goes by what loading the state has cost.
        let mut end = (knob!("run", 2.0) as u64
            + 2 * self.observer.reading.cost / VALUES_FOR_A_TICK)
            .min(left);
        while end < left && rng.f32() < knob!("run_doubling", 0.4) {
            end *= 2;
        }
        if !on!("job_states") { self.states.clear(); }
        self.states.insert(self.observer.digest);
        // A game may only seem to be over, and bugs wait behind an undo, so some runs go on regardless.
        let (is_stubborn, mut lull, mut manner_ends) = (rng.f32() < knob!("stubborn", 0.06), 0, 0);
        let (known, bot) = (
            &self.knowledge.statistics,
            match self.job.plan {
                Plan::Follow { ref play, obeys_rules } => {
                    return self.follow(seat, play, obeys_rules).map(|()| false);
                }
                Plan::Roam(bot) => {
                    end = left;
                    bot
                }
                Plan::Climb => None,
            },
        );
        while self.frames < end && self.ticks < self.job.limit {
            if self.frames >= manner_ends {
                self.player.choose_manner(end, self.knowledge, self.observer.situation);
                self.player.manner = bot.map_or(self.player.manner, Manner::Bot);
                let keeps_it = self.player.rng.bool() && matches!(self.job.plan, Plan::Climb);
                manner_ends =
                    self.frames + if keeps_it { end } else { self.player.rng.u64(1..=end) };
                if known.idle + self.player.own.idle < 4 && self.frames == 0 {
                    (self.player.manner, manner_ends) = (Manner::Wait, 4);
                }
            }
            self.player.send_frame(seat, self.knowledge, &self.observer)?;
            let has_tried = !self.player.sent.is_empty() || !self.player.refused.is_empty();
            self.player.was_stuck = has_tried && self.player.sent.is_empty();
            let (seen, has_record) = self.frame(seat)?;
            if has_record && on!("extend") {
                let more = knob!("more", 3.0) as u64 + self.frames / 8;
                end = end.max(self.frames + if self.is_news || !on!("news_only") { more } else { more.min(self.job.ticks.saturating_sub(self.ticks)) });
                manner_ends = manner_ends.max(self.frames + 3 + self.frames / 8);
            }
            if has_record && bot.is_none() && self.player.manner != Manner::Repeat && self.player.rng.f32() < knob!("momentum", 0.25) && (!seen.is_broad || !on!("narrow")) {
                (self.player.manner, manner_ends) = (Manner::Repeat, self.frames + 2 + self.frames / 8);
            }
            if seen.is_familiar && self.player.rng.f32() < knob!("revisit", 0.0) { self.player.blame(); }
            if seen.is_familiar && matches!(self.job.plan, Plan::Climb) && self.player.rng.f32() < knob!("familiar_end", 0.0) { break; }
            if (seen.is_familiar || seen.is_broad && on!("narrow")) && self.player.manner == Manner::Repeat && on!("familiar_repeat") { manner_ends = 0; }
            self.has_moved |= seen.has_moved;
            let is_still = seen.is_watched && !seen.has_ticked;
            lull = if seen.has_moved { 0 } else { lull + if self.player.was_stuck && seen.is_watched && !seen.has_ticked { knob!("stuck", 10.0) as u64 } else { u64::from(has_tried) } };
            // Waiting is of no use in a game that stands still.
            if !has_tried && is_still && on!("still") && bot.is_none() && known.idle > 4 {
                manner_ends = 0;
            }
            let is_lulled = on!("lull") && self.observer.is_current && lull >= known.longest_lull() && known.visits.get(&self.observer.situation).copied().unwrap_or(0) + self.player.own.visits[&self.observer.situation] > knob!("acquainted", 6.0) as u64 * self.knowledge.inputs.kinds.len() as u64;
            if is_lulled && matches!(self.player.manner, Manner::Few | Manner::Repeat) {
                (self.player.manner, manner_ends, lull) = (Manner::Learned, u64::MAX, lull / 2);
            } else if is_lulled {
                self.observer.note_ending();
                if self.player.rng.f32() > knob!("stubborn", 0.06) { return Ok(true);
                }
                lull = 0;
            } else if self.observer.has_ended && !is_stubborn {
                return Ok(true);
            } else if self.has_fallen && matches!(self.job.plan, Plan::Climb) && self.player.rng.f32() < knob!("fall", 0.75) { break; } else if seen.has_undone {
                self.player.blame();
                if self.player.rng.u8(..4) > 0 {
                    break;
                }
            }
        }
        Ok(false)
    }

    fn follow(&mut self, seat: &mut Seat, play: &Play, obeys_rules: bool) -> Result<(), Stop> {
        let landmark = |runs: &mut Self, seat: &mut Seat| {
            let feature = Feature { path: runs.player.rng.u64(..), aspect: Aspect::Present };
            runs.save(seat, 1).map(|entry| runs.corpus.add(feature, 0, Some(&entry), None))
        };
        for steps in play.by_frame() {
            if !obeys_rules
                && self.frames.is_multiple_of(play.frames.div_ceil(LANDMARKS))
                && self.bytes < self.job.room
            {
                landmark(self, seat)?;
            }
            for step in steps {
                if obeys_rules {
                    self.player.offer(seat, step.input.clone())?;
                } else if seat.send(&step.input, 0) {
                    self.player.sent.push(step.input.clone());
                }
            }
            self.frame(seat)?;
        }
        landmark(self, seat)
    }

    /// Runs a frame with the inputs that were sent. Also returns whether it set a record for this job.
    fn frame(&mut self, seat: &mut Seat) -> Result<(Observation, bool), Stop> {
        (self.frames, self.ticks) = (self.frames + 1, self.ticks + 1);
        seat.tick()?;
        // A question to the rules is work of the game's own, so it pays for some reading too.
        self.observer.credit += self.player.refused.len() as u64 * knob!("question", 48.0) as u64;
        let mut seen = self.observer.look(seat, &self.player.sent, self.player.was_stuck, &mut self.player.own)?;
        *self.player.own.visits.entry(self.observer.situation).or_default() += 1;
        *self.player.own.visits.entry(self.player.cue + 1).or_default() += 1;
        self.has_fallen = self.feature.is_some_and(|own| own.path > 0 && seen.features.iter().any(|(it, ..)| it.path == own.path && matches!((own.aspect, it.aspect), (Aspect::Highest, Aspect::Lowest) | (Aspect::Lowest, Aspect::Highest))) && !seen.features.iter().any(|(it, ..)| *it == own));
        if seen.has_moved { self.unmoved.clear(); }
        seen.is_familiar = seen.has_moved && !self.states.insert(self.observer.digest);
        let (known, size) = (&self.knowledge.corpus, self.observer.size);
        let is_worth_keeping = |&(feature, level, is_restless): &(Feature, i32, bool)| {
            let is_wanted = !is_restless && !seen.has_undone && match feature.aspect { Aspect::Present => on!("local_present"), Aspect::Value(_) => on!("local_values"), _ => true } || known.is_new(feature, level);
            is_wanted
                && (!self.observer.has_ended || feature.aspect == Aspect::Present)
                && (self.corpus.is_new(feature, level) || self.observer.is_current && self.corpus.wants(feature, level, size) && (on!("local_tidy") || known.wants(feature, level, size)))
        };
        let mut features = std::mem::take(&mut seen.features);
        let is_rising = on!("rising") && features.iter().any(|&(it, level, is_restless)| !is_restless && matches!(it.aspect, Aspect::Highest | Aspect::Lowest) && self.observer.reading.paths[&it.path].channel == crate::reading::Channel::State && known.is_new(it, level + 1) && seen.has_moved && !seen.is_familiar);
        features.retain(is_worth_keeping);
        let is_new = features
            .iter()
            .any(|&(it, level, is_restless)| !is_restless && known.is_new(it, level));
        if let [input] = &self.player.sent[..] && features.iter().any(|&(it, level, is_restless)| !is_restless && known.is_new(it, level) && (matches!(it.aspect, Aspect::Highest | Aspect::Lowest) || knob!("answer_all", 0.0) > 0.0)) {
            self.player.own.answers.entry(self.player.cue).or_default().push(input.clone());
        }
        if seen.cue != 0 { self.player.cue = 1 + seen.cue % 65536; }
        self.player.learn(
            self.knowledge,
            &seen,
            if is_new { knob!("new_rarity", 1.0) } else { seen.rarity },
        );

        self.is_news = is_new || is_rising;
        let is_first = |&(it, level, _): &(Feature, i32, bool)| known.is_new(it, level);
        if features.iter().any(|it| it.0.aspect == Aspect::Present && is_first(it)) {
            seat.check_save()?;
        }
        let climbs = matches!(self.job.plan, Plan::Climb)
            && self.observer.is_current
            && !features.is_empty()
            && !self.observer.has_ended;
        let is_better = self.observer.is_current && !self.observer.has_ended && on!("roam_saves") && features.iter().any(|&(it, level, _)| known.wants(it, level, size));
        let is_saved = (climbs || is_better || features.iter().any(is_first)) && self.bytes < self.job.room;
        let entry = is_saved.then(|| self.save(seat, features.len())).transpose()?;
        self.unmoved.extend(entry.clone());
        let has_record = features.iter().any(|&(it, level, is_restless)| {
            !is_restless && matches!(it.aspect, Aspect::Highest | Aspect::Lowest) && self.corpus.is_new(it, level)
        });
        for &(feature, level, _) in &features {
            self.corpus.add(feature, level, entry.as_ref(), Some((known, &self.knowledge.statistics)));
        }
        Ok((seen, has_record || is_rising))
    }

    fn save(&mut self, seat: &mut Seat, features: usize) -> Result<Arc<Entry>, Stop> {
        let (snapshot, (earlier, since)) = (seat.snapshot()?, &self.saved);
        self.bytes += snapshot.bytes();
        let history = History {
            first: earlier.history.as_ref().map_or(earlier, |history| &history.first).clone(),
            earlier: earlier.history.clone(),
            play: lock(&seat.pulse.script).play.part(*since..self.frames),
        };
        let (state, history) = (State::Taken(snapshot), Some(Arc::new(history)));
        let origin = Origin { seed: earlier.seed, state, source: Source::Branch, history };
        self.saved = (origin.clone(), self.frames);
        Ok(Arc::new(Entry { origin, last_input: self.player.last_input.clone(), situation: self.observer.situation, cue: self.player.cue, size: self.observer.size, part: (features as f32).powf(-knob!("share", 0.5)), spent: AtomicU64::new(0) }))
    }

    fn note(&mut self, seat: &mut Seat, fault: Fault) -> Result<(), PlaytestError> {
        let sightings = &self.player.sightings;
        if sightings
            .iter()
            .map(|it| &it.fault)
            .chain(&self.knowledge.faults)
            .any(|it| it.is_same(&fault))
        {
            return Ok(());
        }
        let script = lock(&seat.pulse.script).clone();
        let mut fails_in = |target| {
            let again = seat.attempt(|seat| {
                seat.begin_in(&script.origin, target).and_then(|_| seat.play(&script.play))
            });
            again.map(|again| again.is_some())
        };
        // An invariant may look at a field that `restore` has kept from another run.
        if !(self.is_reused && fails_in(Target::LastGame)? && !fails_in(Target::NewGame)?) {
            self.player.sightings.push(Sighting { fault, script });
        }
        Ok(())
    }
}
