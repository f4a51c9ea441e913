//! The state of shrinking one failure. It holds the best play so far, runs the trials that the passes ask
//! for, and charges them to the budget.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::trial::{FailingPlay, find, find_doubts, run_trial};
use crate::crew::Crew;
use crate::error::PlaytestError;
use crate::failure::Shrinking;
use crate::play::{EncodedInput, Play, Script};
use crate::progress::Progress;
use crate::seat::Verdict;
use crate::shapes::Part;

/// The default budget for shrinking, in frames, is the larger of the first number, and the second number
/// times the length of the failing play.
const BUDGET: (u64, u64) = (500_000, 30);
/// Each run of a candidate play is charged this many extra frames for its setup, so that the budget for
/// shrinking also limits the number of very short runs.
const FRAMES_FOR_A_TRIAL: u64 = 4;

/// Shrinks one failure: runs candidate plays within a budget, and keeps the simplest one that still fails.
pub struct Shrinker<'a> {
    pub crew: &'a mut Crew,
    /// The simplest play so far that is known to fail.
    pub found: FailingPlay,
    /// The very frequent kinds of input (see `is_stream`) that `thin_out` failed to reduce. The passes skip
    /// their inputs.
    pub needed_kinds: HashSet<usize>,
    /// The inputs of the best play that an earlier input of their frame may have made illegal, with their
    /// tags. A candidate may keep these, since they did happen, but it must not add to them.
    pub doubts: HashSet<(usize, EncodedInput)>,
    /// The hashes of the candidates that have been tried, so that none is run twice.
    tried: HashSet<u64>,
    /// How many frames of the `budget` have been used.
    pub spent: u64,
    budget: u64,
    progress: Progress,
}

/// A function that tries to remove or merge the inputs at the given indices, and returns whether it
/// succeeded.
type Attempt = fn(&mut Shrinker<'_>, &[usize]) -> Result<bool, End>;

/// Why shrinking ends before it has finished.
pub enum End {
    With(Shrinking),
    Error(PlaytestError),
}

impl<'a> Shrinker<'a> {
    pub fn new(crew: &'a mut Crew, found: FailingPlay) -> Self {
        let by_length = found.script.play.frames.saturating_mul(BUDGET.1).max(BUDGET.0);
        let budget = crew.engine.settings.shrink_frames.unwrap_or(by_length);
        let progress = Progress::new("shrinking", budget);
        Self {
            crew,
            found,
            needed_kinds: HashSet::default(),
            doubts: HashSet::default(),
            tried: HashSet::default(),
            spent: 0,
            budget,
            progress,
        }
    }

    pub fn best(&self) -> &Play {
        &self.found.script.play
    }

    /// Returns the parts of the best play's input at the index `place`, in the order of their bytes. A part
    /// comes before the parts nested in it.
    pub fn parts(&self, place: usize) -> Vec<Part> {
        let EncodedInput { index, bytes } = &self.best().steps[place].input;
        let mut parts = self.crew.engine.shapes.parts(*index, bytes);
        parts.reverse();
        parts.sort_by_key(|part| part.bytes.start);
        parts
    }

    pub fn kind_at(&self, place: usize) -> usize {
        let EncodedInput { index, bytes } = &self.best().steps[place].input;
        self.crew.engine.shapes.kind_of(*index, bytes)
    }

    /// Returns the indices of the best play's inputs, grouped by kind, with the most frequent kind first.
    pub fn places_by_kind(&self) -> Vec<Vec<usize>> {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for place in 0..self.best().steps.len() {
            kinds.entry(self.kind_at(place)).or_default().push(place);
        }
        let mut kinds = Vec::from_iter(kinds.into_values());
        kinds.sort_by_key(|places| Reverse(places.len()));
        kinds
    }

    /// Calls `attempt` with the indices of the inputs of each kind, from the most frequent kind to the
    /// rarest. After a success, it groups the remaining inputs again, and continues with the kind that is
    /// now at the same position in that order. Very frequent kinds that `thin_out` could not reduce are
    /// skipped.
    pub fn for_each_kind(&mut self, attempt: Attempt) -> Result<(), End> {
        let mut nth = 0;
        while let Some(places) = self.places_by_kind().get(nth) {
            if self.is_set_aside(places) || !attempt(self, places)? {
                nth += 1;
            }
        }
        Ok(())
    }

    /// Returns whether the inputs at the indices `places`, which are all of one kind, are a *stream*: too
    /// many to shrink one by one. That is the case if there are more than 32, and running the play once for
    /// each would use over a fiftieth of the budget.
    pub fn is_stream(&self, places: &[usize]) -> bool {
        places.len() > 32 && places.len() as u64 * self.best().frames > self.budget / 50
    }

    /// Returns whether the inputs at the indices `places` are of a very frequent kind that `thin_out` could
    /// not reduce. The rest of shrinking skips such inputs.
    fn is_set_aside(&self, places: &[usize]) -> bool {
        self.is_stream(places) && self.needed_kinds.contains(&self.kind_at(places[0]))
    }

    /// Returns the sorted indices of the inputs that shrinking should still work on. That is all of them,
    /// except those of very frequent kinds that `thin_out` could not reduce.
    pub fn open_places(&self) -> Vec<usize> {
        let kinds = self.places_by_kind().into_iter().filter(|places| !self.is_set_aside(places));
        let mut places = Vec::from_iter(kinds.flatten());
        places.sort_unstable();
        places
    }

    /// Runs the shortest failing play so far again, to work out afresh which values in its inputs are ids
    /// that the game handed out. In the long original play, the few inputs that used real ids may have been
    /// hidden among many random values.
    pub fn survey_again(&mut self) -> Result<(), End> {
        self.spent += self.best().frames;
        match find(self.crew, &self.found.script, Some(&self.found.fault)).map_err(End::Error)? {
            Some(found) if found.fault.is_fatal() => return Err(End::With(Shrinking::MetAHang)),
            Some(found) if found.fault.is_same(&self.found.fault) => self.found.ids = found.ids,
            _ => {}
        }
        Ok(())
    }

    /// Tries the simplest failing play so far without the inputs at the given indices, and returns whether
    /// it still fails. It first removes their frames as well. If the game then does not fail, it tries
    /// again with the frames kept, because the failure may need that time to go by.
    pub fn try_without(&mut self, sorted_places: &[usize]) -> Result<bool, End> {
        let [shorter, as_long] = self.best().without(sorted_places);
        Ok(self.try_shorter(shorter)? || self.try_shorter(as_long)?)
    }

    /// Tries a candidate from which inputs or frames were removed, and returns whether it still fails. The
    /// game may hand out different ids in such a play, so it is tried first with its ids updated, and then
    /// unchanged.
    pub fn try_shorter(&mut self, play: Play) -> Result<bool, End> {
        let has_ids = !self.found.ids.is_empty();
        Ok((has_ids && self.try_play(play.clone(), true)?) || self.try_play(play, false)?)
    }

    /// Returns the script's inputs that an earlier input of their frame may have made illegal, and charges
    /// the check to the budget.
    pub fn doubts_of(&mut self, script: &Script) -> Result<HashSet<(usize, EncodedInput)>, End> {
        let doubts = find_doubts(self.crew, script).map_err(End::Error)?;
        let doubts = doubts.ok_or(End::With(Shrinking::MetAHang))?;
        self.spent += doubts.ticks;
        Ok(doubts.inputs)
    }

    /// Runs a candidate, unless it has been tried before. If it fails with the same fault and adds nothing
    /// to `doubts`, it becomes the best play, and this returns `true`. `mends_ids` says whether to update the
    /// ids in its inputs as it runs.
    ///
    /// This does not check that the candidate is simpler. Shrinking still terminates, because no pass
    /// undoes the work of another.
    pub fn try_play(&mut self, play: Play, mends_ids: bool) -> Result<bool, End> {
        if play == *self.best() || !self.tried.insert(self.hash(&play, mends_ids)) {
            return Ok(false);
        }
        if self.spent + play.frames + FRAMES_FOR_A_TRIAL > self.budget {
            return Err(End::With(Shrinking::OutOfFrames));
        }
        let FailingPlay { script, fault, ids, exempt } = &self.found;
        // A real player's input may break the rules of `allow` only while it is unchanged. Once shrinking
        // has altered it, it must obey them.
        let old = script.play.steps.iter().filter(|step| exempt.contains(&step.tag));
        let old = HashSet::from_iter(old.map(|step| (step.tag, &step.input)));
        let unchanged = play.steps.iter().filter(|step| old.contains(&(step.tag, &step.input)));
        let exempt = HashSet::from_iter(unchanged.map(|step| step.tag));
        let script = Script { origin: script.origin.clone(), play };
        let ids = if mends_ids { ids.clone() } else { Default::default() };
        let trial = FailingPlay { script, fault: fault.clone(), ids, exempt: exempt.clone() };
        let verdict = self.crew.run_one(move |seat| run_trial(seat, &trial)).map_err(End::Error)?;
        // Stop shrinking after a hang, because each hang takes the whole time limit and leaves a thread
        // running.
        let Verdict { script, fault, ticks } = verdict.or(Err(End::With(Shrinking::MetAHang)))?;
        self.spent += ticks + FRAMES_FOR_A_TRIAL;
        // Also mark the inputs that were really sent as tried. If no id was changed, this avoids running
        // the same play again with `mends_ids` off.
        self.tried.insert(self.hash(&script.play, false));
        let inputs = self.best().steps.len();
        self.progress.show(self.spent, || format!("{inputs} inputs left"));
        let same_fault = fault.filter(|fault| fault.is_same(&self.found.fault));
        let Some(fault) = same_fault else { return Ok(false) };
        let doubts = self.doubts_of(&script)?;
        if !doubts.is_subset(&self.doubts) {
            return Ok(false);
        }
        self.doubts = doubts;
        self.found.script = script;
        self.found.fault = fault;
        self.found.exempt = exempt;
        Ok(true)
    }

    /// Hashes a candidate play for the set `tried`, which keeps the same play from being run twice.
    ///
    /// Tags are included only if ids are to be updated, since nothing else depends on them. Without tags,
    /// removing any one of a hundred equal inputs gives the same hash, and costs only one trial. The
    /// sources of the ids are included along with the tags, so that a candidate is tried again after
    /// `survey_again` has found more ids.
    fn hash(&self, play: &Play, mends_ids: bool) -> u64 {
        let mending = |tag| mends_ids.then(|| (tag, self.found.ids.get(&tag)));
        let steps = play.steps.iter().map(|step| (step.frame, &step.input, mending(step.tag)));
        FixedState::default().hash_one((play.frames, Vec::from_iter(steps)))
    }
}
