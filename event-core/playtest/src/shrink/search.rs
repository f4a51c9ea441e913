//! The simplest failing play so far, and the budget for a simpler one.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::simplicity::is_simpler;
use super::trial::{Check, Found, Trial};
use super::{guesses, removals, sums, values};
use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::PlaytestError;
use crate::failure::Shrinking;
use crate::fault::FaultKind;
use crate::play::{Play, Script, Step};
use crate::progress::Progress;
use crate::seat::Verdict;

/// The default budget is this many frames, or this many times the play, whichever is more.
const BUDGET: (u64, u64) = (500_000, 30);
/// What starting a trial counts as, so that the budget bounds the trials of a play of one frame.
const FRAMES_FOR_A_TRIAL: u64 = 4;
/// How often the result must fail again.
const REPEATS: usize = 4;
/// Up to this many inputs, each site in turn is tried as holding no id.
const FEW_INPUTS: usize = 16;

pub struct Search<'a> {
    crew: &'a mut Crew,
    pub engine: Arc<Engine>,
    found: Found,
    tried: HashSet<u64>,
    /// Whether a play with mended ids was the last to fail where the two differed.
    mends_first: bool,
    /// How many inputs the play had when its ids were last looked for.
    surveyed_inputs: usize,
    spent: u64,
    budget: u64,
    progress: Progress,
}

type Pass = fn(&mut Search<'_>) -> Result<(), End>;

/// Why the search ends early.
pub enum End {
    With(Shrinking),
    Error(PlaytestError),
}

impl<'a> Search<'a> {
    pub fn run(crew: &'a mut Crew, found: Found) -> Result<(Found, Shrinking), PlaytestError> {
        let engine = Arc::clone(&crew.engine);
        let by_length = found.script.play.frames.saturating_mul(BUDGET.1).max(BUDGET.0);
        let budget = engine.settings.shrink_frames.unwrap_or(by_length);
        let surveyed_inputs = found.script.play.steps.len();
        let (tried, progress) = (HashSet::default(), Progress::new("shrinking", budget));
        let mut search = Self {
            crew,
            engine,
            found,
            tried,
            mends_first: true,
            surveyed_inputs,
            spent: 0,
            budget,
            progress,
        };
        match search.run_passes() {
            Ok(()) => Ok((search.found, Shrinking::Finished)),
            Err(End::With(shrinking)) => Ok((search.found, shrinking)),
            Err(End::Error(error)) => Err(error),
        }
    }

    pub fn best(&self) -> &Play {
        &self.found.script.play
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// The places of the best play's inputs, those of the commonest kind first.
    pub fn places_by_kind(&self) -> Vec<Vec<usize>> {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for (place, Step { input, .. }) in self.best().steps.iter().enumerate() {
            kinds
                .entry(self.engine.shapes.kind_of(input.index, &input.bytes))
                .or_default()
                .push(place);
        }
        let mut kinds = Vec::from_iter(kinds.into_values());
        kinds.sort_by_key(|places| Reverse(places.len()));
        kinds
    }

    /// Each pass is dearer than the one before it, so after any gain the cheap ones go first again.
    fn run_passes(&mut self) -> Result<(), End> {
        guesses::guess(self)?;
        let passes: [Pass; 9] = [
            removals::remove_stretches,
            removals::remove_kinds,
            removals::shorten_waits,
            |search| search.survey_again(),
            sums::merge_amounts,
            removals::remove_pairs,
            values::simplify,
            removals::remove_windows,
            guesses::last_gamble,
        ];
        let mut next = 0;
        while let Some(pass) = passes.get(next) {
            let before = self.best().clone();
            pass(self)?;
            next = if next > 0 && *self.best() != before { 0 } else { next + 1 };
        }
        self.check_repeats()
    }

    /// Among the inputs of random play, the few that name ids do not stand out. Now they may.
    fn survey_again(&mut self) -> Result<(), End> {
        if self.surveyed_inputs == self.best().steps.len() || self.best().steps.len() < 2 {
            return Ok(());
        }
        self.surveyed_inputs = self.best().steps.len();
        self.spent += self.best().frames;
        let (script, check) = (self.found.script.clone(), Check::for_fault(&self.found.fault));
        match Found::in_script(self.crew, script, check).map_err(End::Error)? {
            Some(found) if found.fault.kind == FaultKind::Hang => {
                Err(End::With(Shrinking::MetAHang))
            }
            Some(found)
                if found.ids.sites != self.found.ids.sites
                    && found.fault.is_same(&self.found.fault) =>
            {
                (self.found, self.mends_first) = (found, true);
                self.tried.clear();
                removals::remove_stretches(self)
            }
            _ => Ok(()),
        }
    }

    fn check_repeats(&mut self) -> Result<(), End> {
        for _ in 0..if self.found.fault.kind == FaultKind::Difference { 0 } else { REPEATS } {
            let verdict = self.trial(self.best().clone(), None)?;
            if !verdict.fault.is_some_and(|fault| fault.is_same(&self.found.fault)) {
                return Err(End::With(Shrinking::DoesNotRepeat));
            }
        }
        Ok(())
    }

    /// Tries a play as it is. Returns whether it is the best one now.
    pub fn try_as_it_is(&mut self, play: Play) -> Result<bool, End> {
        if !self.is_untried(&play, false) {
            return Ok(false);
        }
        let verdict = self.paid_trial(play, None)?;
        Ok(self.accept(verdict))
    }

    /// Tries a play that lacks inputs or time, and so may have other ids.
    pub fn try_shorter(&mut self, play: Play) -> Result<bool, End> {
        let ids = Arc::clone(&self.found.ids);
        if ids.sites.is_empty() || play.steps.is_empty() {
            return self.try_as_it_is(play);
        }
        if !self.mends_first && self.try_as_it_is(play.clone())? {
            return Ok(true);
        }
        if !self.is_untried(&play, true) {
            return Ok(false);
        }
        let doubted =
            ids.sites.iter().filter(|_| play.steps.len() <= FEW_INPUTS && ids.sites.len() > 1);
        for except in [None].into_iter().chain(doubted.copied().map(Some)) {
            let verdict = self.paid_trial(play.clone(), Some(except))?;
            let is_unchanged = play.steps.starts_with(&verdict.play.steps);
            if self.accept(verdict) {
                self.mends_first |= !is_unchanged;
                return Ok(true);
            }
            if is_unchanged && except.is_none() {
                return Ok(false);
            }
        }
        let is_accepted = self.try_as_it_is(play)?;
        self.mends_first &= !is_accepted;
        Ok(is_accepted)
    }

    /// Tries the second of two shorter plays only if the first is not the best one now.
    pub fn try_either(&mut self, [first, second]: [Play; 2]) -> Result<bool, End> {
        Ok(self.try_shorter(first)? || self.try_shorter(second)?)
    }

    /// Tags matter only to mending. Without them, removing any of a hundred equal inputs is one trial.
    fn is_untried(&mut self, play: &Play, has_tags: bool) -> bool {
        let steps =
            play.steps.iter().map(|step| (step.frame, &step.input, has_tags.then_some(step.tag)));
        play != self.best()
            && self
                .tried
                .insert(FixedState::default().hash_one((play.frames, Vec::from_iter(steps))))
    }

    fn paid_trial(&mut self, play: Play, mending: Option<Option<usize>>) -> Result<Verdict, End> {
        if self.spent + play.frames + FRAMES_FOR_A_TRIAL > self.budget {
            return Err(End::With(Shrinking::OutOfFrames));
        }
        let verdict = self.trial(play, mending)?;
        self.spent += verdict.ticks + FRAMES_FOR_A_TRIAL;
        let inputs = self.best().steps.len();
        self.progress.show(self.spent, || format!("{inputs} inputs left"));
        Ok(verdict)
    }

    /// `mending` has the site to leave as it is, if there is one.
    fn trial(&mut self, play: Play, mending: Option<Option<usize>>) -> Result<Verdict, End> {
        let Found { script, fault, ids, exempt } = &self.found;
        let trial = Trial {
            script: Script { origin: script.origin.clone(), play },
            check: Check::for_fault(fault),
            exempt: Arc::clone(exempt),
            mending: mending.map(|except| (Arc::clone(ids), except)),
        };
        // Each hang would cost the whole limit, and a thread for good.
        self.crew
            .run_one(trial, Trial::run)
            .map_err(End::Error)?
            .map_err(|_| End::With(Shrinking::MetAHang))
    }

    fn accept(&mut self, Verdict { play, fault, .. }: Verdict) -> bool {
        let is_better = |fault: &_| {
            self.found.fault.is_same(fault) && is_simpler(&self.engine.shapes, &play, self.best())
        };
        let Some(fault) = fault.filter(is_better) else { return false };
        (self.found.script.play, self.found.fault) = (play, fault);
        true
    }
}
