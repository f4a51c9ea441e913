//! Edits to plays and inputs, from which the shrinking passes build their candidates. A *wait* is a run of
//! frames with no input.

use crate::play::{EncodedInput, Play, PlayStep};
use crate::shapes::{Number, Part, Shapes};

impl EncodedInput {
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
    /// Returns two versions of this play without the inputs at the indices `places`, which must be sorted.
    ///
    /// In the first version, a frame that loses all its inputs is removed, together with the idle frames
    /// after it. The second version keeps every frame, so the remaining inputs keep their timing.
    pub fn without(&self, places: &[usize]) -> [Self; 2] {
        let start = self.steps.first().map_or(self.frames, |step| step.frame);
        let mut shorter = Self { steps: Vec::new(), frames: start };
        let mut as_long = Self { steps: Vec::new(), frames: self.frames };
        for (place, step) in self.steps.iter().enumerate() {
            if places.binary_search(&place).is_err() {
                shorter.steps.push(PlayStep { frame: shorter.frames, ..step.clone() });
                as_long.steps.push(step.clone());
            }
            if as_long.steps.last().is_some_and(|kept| kept.frame == step.frame) {
                let next = self.steps.get(place + 1).map_or(self.frames, |next| next.frame);
                shorter.frames += next - step.frame;
            }
        }
        [shorter, as_long]
    }

    /// Returns a play in which each input has a frame of its own, with no idle frames between inputs. This
    /// helps later removals, because an id in an input can be updated only if an earlier frame's event
    /// announced it.
    pub fn spread(&self) -> Self {
        let steps = (0..).zip(&self.steps).map(|(frame, step)| PlayStep { frame, ..step.clone() });
        let last_wait = self.frames - self.steps.last().map_or(0, |last| last.frame + 1);
        Self { steps: steps.collect(), frames: self.steps.len() as u64 + last_wait }
    }

    /// Returns the number of idle frames directly before the input with the index `place`.
    pub fn wait_before(&self, place: usize) -> u64 {
        let start = place.checked_sub(1).map_or(0, |before| self.steps[before].frame + 1);
        self.steps[place].frame.saturating_sub(start)
    }

    /// Returns a play with fewer idle frames: at most `longest(i)` of them before the input with the index
    /// `i`. The idle frames after the last input are kept, because the failure happens only at their end.
    pub fn with_waits(&self, longest: impl Fn(usize) -> u64) -> Self {
        let mut play = self.clone();
        let mut cut = 0;
        for (place, step) in play.steps.iter_mut().enumerate() {
            cut += self.wait_before(place).saturating_sub(longest(place));
            step.frame -= cut;
        }
        Self { frames: self.frames - cut, ..play }
    }
}
