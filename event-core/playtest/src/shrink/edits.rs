//! Ways to change a play. A *wait* is a run of frames with no input.

use crate::play::{Input, Play, Step};
use crate::shapes::{Number, Part, Shapes};

impl Input {
    pub fn replace(&mut self, part: &Part, bytes: &[u8]) {
        self.bytes.drain(part.bytes.clone());
        self.bytes.insert_from_slice(part.bytes.start, bytes);
    }

    pub fn set_number(&mut self, shapes: &Shapes, part: &Part, number: Number) {
        let mut bytes = Vec::new();
        shapes.sites[part.site].put_number(number, &mut bytes);
        self.replace(part, &bytes);
    }
}

impl Play {
    /// Removes the inputs at some sorted places, and returns two plays. In the second, every frame stays. In
    /// the first, a frame that loses all its inputs is removed too, with the wait after it.
    pub fn without(&self, places: &[usize]) -> [Self; 2] {
        let start = self.steps.first().map_or(self.frames, |step| step.frame);
        let mut shorter = Self { steps: Vec::new(), frames: start };
        let mut as_long = Self { steps: Vec::new(), frames: self.frames };
        for (place, step) in self.steps.iter().enumerate() {
            if places.binary_search(&place).is_err() {
                shorter.steps.push(Step { frame: shorter.frames, ..step.clone() });
                as_long.steps.push(step.clone());
            }
            if as_long.steps.last().is_some_and(|kept| kept.frame == step.frame) {
                let next = self.steps.get(place + 1).map_or(self.frames, |next| next.frame);
                shorter.frames += next - step.frame;
            }
        }
        [shorter, as_long]
    }

    /// Gives each input a frame of its own, with no waits. An id can be mended only if an earlier frame announced it.
    pub fn spread(&self) -> Self {
        let steps = (0..).zip(&self.steps).map(|(frame, step)| Step { frame, ..step.clone() });
        let last_wait = self.frames - self.steps.last().map_or(0, |last| last.frame + 1);
        Self { steps: steps.collect(), frames: self.steps.len() as u64 + last_wait }
    }

    /// The length of the wait before the input at `place`.
    pub fn wait_before(&self, place: usize) -> u64 {
        let start = place.checked_sub(1).map_or(0, |before| self.steps[before].frame + 1);
        self.steps[place].frame.saturating_sub(start)
    }

    /// Cuts the wait before each input to what `longest` returns for its place. The wait after the last input
    /// stays, since the failure came only at its end.
    pub fn with_waits(&self, longest: impl Fn(usize) -> u64) -> Self {
        let (mut play, mut cut) = (self.clone(), 0);
        for (place, step) in play.steps.iter_mut().enumerate() {
            cut += self.wait_before(place).saturating_sub(longest(place));
            step.frame -= cut;
        }
        Self { frames: self.frames - cut, ..play }
    }
}
