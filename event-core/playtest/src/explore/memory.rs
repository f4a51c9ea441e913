//! What a player would remember of the play so far. It is saved with each state.

use std::collections::VecDeque;
use std::sync::Arc;

use fastrand::Rng;

use crate::play::Input;

/// Each kind keeps its last events, between this many and twice as many.
const RECENT_EVENTS: usize = 32;
const LONGEST_EVENT: usize = 512;
const RECENT_INPUTS: usize = 128;

#[derive(Clone, Default)]
pub struct Memory {
    /// By kind, as far as any was met.
    kinds: Vec<OfKind>,
    /// The kinds that have recent events.
    pub remembered: Vec<usize>,
    pub frame: u64,
    /// One more than the kind of the last input that had an effect. It tells a menu from the field.
    pub context: usize,
    /// A hash of what that tick sent in reaction.
    pub cue: u64,
    /// The last ones that had an effect, with their kinds.
    inputs: VecDeque<(usize, Input)>,
}

#[derive(Clone, Default)]
pub struct OfKind {
    pub tally: u64,
    pub streak: u64,
    /// How many were sent in `frame`, which is the last that had any.
    pub burst: u64,
    frame: u64,
    /// States that were saved close together share it.
    recent: Option<Arc<Recent>>,
}

#[derive(Clone, Default)]
struct Recent {
    bytes: Vec<u8>,
    starts: Vec<usize>,
}

impl Memory {
    #[inline]
    pub fn of(&mut self, kind: usize) -> &mut OfKind {
        if kind >= self.kinds.len() {
            self.kinds.resize_with(kind + 1, OfKind::default);
        }
        &mut self.kinds[kind]
    }

    /// Returns whether they are this frame's first of their kind.
    #[inline]
    pub fn count(&mut self, kind: usize, count: u64) -> bool {
        let frame = self.frame;
        let of_kind = self.of(kind);
        let is_first = of_kind.tally == 0 || of_kind.frame != frame;
        if is_first {
            of_kind.streak = if of_kind.frame + 1 == frame { of_kind.streak + 1 } else { 1 };
            (of_kind.frame, of_kind.burst) = (frame, 0);
        }
        (of_kind.burst, of_kind.tally) = (of_kind.burst + count, of_kind.tally + count);
        is_first
    }

    #[inline]
    pub fn remember(&mut self, kind: usize, event: &[u8]) {
        if event.len() > LONGEST_EVENT {
            return;
        }
        if self.of(kind).recent.is_none() {
            self.remembered.push(kind);
        }
        let Recent { bytes, starts } =
            Arc::make_mut(self.kinds[kind].recent.get_or_insert_default());
        if starts.len() == 2 * RECENT_EVENTS {
            let cut = starts[RECENT_EVENTS];
            bytes.drain(..cut);
            starts.drain(..RECENT_EVENTS);
            starts.iter_mut().for_each(|start| *start -= cut);
        }
        starts.push(bytes.len());
        bytes.extend_from_slice(event);
    }

    /// An event of a kind that is `remembered`, more often a late one, and the bytes after it.
    pub fn recall(&self, kind: usize, rng: &mut Rng) -> &[u8] {
        let Some(recent) = &self.kinds[kind].recent else { return &[] };
        let reach = recent.starts.len().min([1, 4, 16, usize::MAX][rng.u8(..4) as usize]);
        &recent.bytes[recent.starts[recent.starts.len() - 1 - rng.u32(..reach as u32) as usize]..]
    }

    pub fn remember_input(&mut self, kind: usize, input: Input) {
        if self.inputs.len() == RECENT_INPUTS {
            self.inputs.pop_front();
        }
        self.inputs.push_back((kind, input));
    }

    /// How many inputs came since the one before the last of its kind.
    pub fn lap(&self) -> usize {
        let mut kinds = self.inputs.iter().rev().map(|&(kind, _)| kind);
        let last = kinds.next();
        1 + kinds.take_while(|&kind| Some(kind) != last).count()
    }

    pub fn last_inputs(&self, count: usize) -> Vec<Input> {
        self.inputs
            .iter()
            .skip(self.inputs.len().saturating_sub(count))
            .map(|(_, input)| input.clone())
            .collect()
    }
}
