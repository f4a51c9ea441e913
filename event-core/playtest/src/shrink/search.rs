//! Holds the best play, runs the trials that the passes ask for, and counts their cost.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::trial::{Found, find, run_trial};
use crate::crew::Crew;
use crate::error::PlaytestError;
use crate::failure::Shrinking;
use crate::play::{Input, Play, Script};
use crate::progress::Progress;
use crate::seat::Verdict;
use crate::shapes::Part;

/// The default budget is this many frames, or this many times the play, whichever is more.
const BUDGET: (u64, u64) = (500_000, 30);
/// Starting a trial counts as this many frames, so that the budget also limits very short trials.
const FRAMES_FOR_A_TRIAL: u64 = 4;

pub struct Search<'a> {
    pub crew: &'a mut Crew,
    pub found: Found,
    /// The kinds that were streams which no pass could shorten.
    pub needed_kinds: HashSet<usize>,
    /// The hashes of the candidates so far.
    tried: HashSet<u64>,
    pub spent: u64,
    budget: u64,
    progress: Progress,
}

/// Tries to shorten the inputs at some places, and returns whether it did.
type Attempt = fn(&mut Search<'_>, &[usize]) -> Result<bool, End>;

/// Why the search ends early.
pub enum End {
    With(Shrinking),
    Error(PlaytestError),
}

impl<'a> Search<'a> {
    pub fn new(crew: &'a mut Crew, found: Found) -> Self {
        let by_length = found.script.play.frames.saturating_mul(BUDGET.1).max(BUDGET.0);
        let budget = crew.engine.settings.shrink_frames.unwrap_or(by_length);
        let (needed_kinds, tried) = Default::default();
        let progress = Progress::new("shrinking", budget);
        Self { crew, found, needed_kinds, tried, spent: 0, budget, progress }
    }

    pub fn best(&self) -> &Play {
        &self.found.script.play
    }

    /// The parts of the input at a place, the outer ones first.
    pub fn parts(&self, place: usize) -> Vec<Part> {
        let Input { index, bytes } = &self.best().steps[place].input;
        let mut parts = self.crew.engine.shapes.parts(*index, bytes);
        parts.reverse();
        parts.sort_by_key(|part| part.bytes.start);
        parts
    }

    pub fn kind_at(&self, place: usize) -> usize {
        let Input { index, bytes } = &self.best().steps[place].input;
        self.crew.engine.shapes.kind_of(*index, bytes)
    }

    /// The places of the best play's inputs, grouped by kind, with the commonest kind first.
    pub fn places_by_kind(&self) -> Vec<Vec<usize>> {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for place in 0..self.best().steps.len() {
            kinds.entry(self.kind_at(place)).or_default().push(place);
        }
        let mut kinds = Vec::from_iter(kinds.into_values());
        kinds.sort_by_key(|places| Reverse(places.len()));
        kinds
    }

    /// Gives `attempt` the places of each kind in turn, and again for as long as it makes progress.
    pub fn for_each_kind(&mut self, attempt: Attempt) -> Result<(), End> {
        let mut nth = 0;
        while let Some(places) = self.places_by_kind().get(nth) {
            if self.is_set_aside(places) || !attempt(self, places)? {
                nth += 1;
            }
        }
        Ok(())
    }

    /// Whether a kind has so many inputs that the budget cannot pay for 50 trials of each.
    pub fn is_stream(&self, places: &[usize]) -> bool {
        places.len() > 32 && places.len() as u64 * self.best().frames > self.budget / 50
    }

    fn is_set_aside(&self, places: &[usize]) -> bool {
        self.is_stream(places) && self.needed_kinds.contains(&self.kind_at(places[0]))
    }

    /// The places of all inputs that are not set aside, in order.
    pub fn open_places(&self) -> Vec<usize> {
        let kinds = self.places_by_kind().into_iter().filter(|places| !self.is_set_aside(places));
        let mut places = Vec::from_iter(kinds.flatten());
        places.sort_unstable();
        places
    }

    /// Looks for ids again. Among the many inputs of random play, the few that name ids did not stand out.
    pub fn survey_again(&mut self) -> Result<(), End> {
        self.spent += self.best().frames;
        match find(self.crew, &self.found.script, Some(&self.found.fault)).map_err(End::Error)? {
            Some(found) if found.fault.is_fatal() => return Err(End::With(Shrinking::MetAHang)),
            Some(found) if found.fault.is_same(&self.found.fault) => self.found.ids = found.ids,
            _ => {}
        }
        Ok(())
    }

    /// Removes some inputs with their time, or else alone, since a failure may need the time to pass.
    pub fn try_without(&mut self, sorted_places: &[usize]) -> Result<bool, End> {
        let [shorter, as_long] = self.best().without(sorted_places);
        Ok(self.try_shorter(shorter)? || self.try_shorter(as_long)?)
    }

    /// Tries a play that lacks inputs or time, in which the game may hand out other ids.
    pub fn try_shorter(&mut self, play: Play) -> Result<bool, End> {
        let has_ids = !self.found.ids.is_empty();
        Ok((has_ids && self.try_play(play.clone(), true)?) || self.try_play(play, false)?)
    }

    /// Runs a trial, unless it was run before. Returns whether the candidate is now the best play.
    /// No pass undoes the work of another, so the search always ends.
    pub fn try_play(&mut self, play: Play, mends_ids: bool) -> Result<bool, End> {
        if play == *self.best() || !self.tried.insert(self.hash(&play, mends_ids)) {
            return Ok(false);
        }
        if self.spent + play.frames + FRAMES_FOR_A_TRIAL > self.budget {
            return Err(End::With(Shrinking::OutOfFrames));
        }
        let Found { script, fault, ids, exempt } = &self.found;
        // An input that a pass has changed is no longer the player's, so it must obey the rules.
        let old = script.play.steps.iter().filter(|step| exempt.contains(&step.tag));
        let old = HashSet::from_iter(old.map(|step| (step.tag, &step.input)));
        let unchanged = play.steps.iter().filter(|step| old.contains(&(step.tag, &step.input)));
        let exempt = HashSet::from_iter(unchanged.map(|step| step.tag));
        let script = Script { origin: script.origin.clone(), play };
        let ids = if mends_ids { ids.clone() } else { Default::default() };
        let trial = Found { script, fault: fault.clone(), ids, exempt: exempt.clone() };
        let verdict = self.crew.run_one(move |seat| run_trial(seat, &trial)).map_err(End::Error)?;
        // A hang ends the search, since each one costs the whole time limit and a thread.
        let Verdict { script, fault, ticks } = verdict.or(Err(End::With(Shrinking::MetAHang)))?;
        self.spent += ticks + FRAMES_FOR_A_TRIAL;
        // If mending changed nothing, this saves running the same play again without it.
        self.tried.insert(self.hash(&script.play, false));
        let inputs = self.best().steps.len();
        self.progress.show(self.spent, || format!("{inputs} inputs left"));
        let same_fault = fault.filter(|fault| fault.is_same(&self.found.fault));
        let Some(fault) = same_fault else { return Ok(false) };
        (self.found.script, self.found.fault, self.found.exempt) = (script, fault, exempt);
        Ok(true)
    }

    /// Tags matter only to mending. Without them, removing any one of a hundred equal inputs is one trial.
    /// The sources of the ids count too, since a candidate deserves another trial once a survey finds more.
    fn hash(&self, play: &Play, mends_ids: bool) -> u64 {
        let mending = |tag| mends_ids.then(|| (tag, self.found.ids.get(&tag)));
        let steps = play.steps.iter().map(|step| (step.frame, &step.input, mending(step.tag)));
        FixedState::default().hash_one((play.frames, Vec::from_iter(steps)))
    }
}
