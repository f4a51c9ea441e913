//! Shorter plays, in which each input keeps its tag.

use std::ops::Range;

use crate::play::{Play, Step};

impl Play {
    /// Keeps the steps at some places, and all the frames.
    pub fn keeping(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        let steps = self.steps.iter().enumerate().filter(|&(place, _)| is_kept(place));
        Self { steps: steps.map(|(_, step)| step.clone()).collect(), frames: self.frames }
    }

    /// Removes the steps at some places: first with the frames that they leave idle, and then alone.
    pub fn without_steps(&self, sorted_places: &[usize]) -> [Self; 2] {
        let play = self.keeping(|place| sorted_places.binary_search(&place).is_err());
        let mut frames = Vec::from_iter(sorted_places.iter().map(|&place| self.steps[place].frame));
        frames.dedup();
        frames.retain(|frame| play.steps.binary_search_by_key(frame, |step| step.frame).is_err());
        let mut shorter = Self { frames: play.frames - frames.len() as u64, ..play.clone() };
        shorter
            .steps
            .iter_mut()
            .for_each(|step| step.frame -= frames.partition_point(|&it| it < step.frame) as u64);
        [shorter, play]
    }

    /// Removes some steps, with their frames and the idle ones after them.
    pub fn without_stretch(&self, steps: Range<usize>) -> Self {
        let start = match steps.start.checked_sub(1) {
            Some(before) => self.steps[steps.start].frame.max(self.steps[before].frame + 1),
            None => 0,
        };
        let end = self.steps.get(steps.end).unwrap_or(&self.steps[steps.end - 1]).frame;
        self.keeping(|place| !steps.contains(&place)).without_idle(start..end.max(start))
    }

    /// Removes frames that have no input.
    pub fn without_idle(mut self, frames: Range<u64>) -> Self {
        let len = frames.end - frames.start;
        self.steps
            .iter_mut()
            .filter(|step| step.frame >= frames.end)
            .for_each(|step| step.frame -= len);
        Self { frames: self.frames - len, ..self }
    }

    /// The frames with no input before the step at `place`, or after the last step.
    pub fn idle_before(&self, place: usize) -> Range<u64> {
        let start = place.checked_sub(1).map_or(0, |before| self.steps[before].frame + 1);
        start..self.steps.get(place).map_or(self.frames, |step| step.frame).max(start)
    }

    /// Cuts each wait before an input to `longest` frames. The wait at the end stays, since the failure came
    /// only after it.
    pub fn with_waits_of(&self, longest: u64) -> Self {
        let mut cut = 0;
        let steps = Vec::from_iter(self.steps.iter().enumerate().map(|(place, step)| {
            let idle = self.idle_before(place);
            cut += (idle.end - idle.start).saturating_sub(longest);
            Step { frame: step.frame - cut, ..step.clone() }
        }));
        Self { frames: self.frames - cut, steps }
    }

    /// Keeps the steps at some places, which are sorted, with no wait before them. The last step's wait stays.
    pub fn excerpt(&self, places: &[usize]) -> Self {
        let steps = places.iter().map(|&place| self.steps[place].clone()).collect();
        let excerpt = Self { steps, frames: self.frames }.with_waits_of(0);
        let last_wait = self.idle_before(self.steps.len());
        Self {
            frames: excerpt.idle_before(places.len()).start + (last_wait.end - last_wait.start),
            ..excerpt
        }
    }
}
