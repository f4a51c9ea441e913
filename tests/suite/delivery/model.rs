//! What each kind of queue should do, written as plainly as possible.

use crate::support::{CAPACITY, HISTORY, KEYS, merged};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    DropNewest,
    DropOldest,
    History,
    Coalescing,
}

/// Stands for a line of the test. A deserialized event has none.
pub type Site = Option<&'static str>;
pub type Edit = fn(u32) -> Option<u32>;

#[derive(Clone)]
pub struct Model {
    pub kind: Kind,
    /// Names the place that is sending now.
    pub site: Site,
    /// Each event with its round of `settle`, or 0.
    pub pending: Vec<(u32, usize, Site)>,
    /// Each event with its position among all that ever became readable.
    pub readable: Vec<(u32, u64, Site)>,
    pub history: Vec<(u32, u64, Site)>,
    /// How many of this frame's events were drained or consumed.
    pub removed: usize,
    pub resets: u32,
    pub total: u64,
    pub dropped: u64,
}

impl Model {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            site: None,
            pending: vec![],
            readable: vec![],
            history: vec![],
            removed: 0,
            resets: 0,
            total: 0,
            dropped: 0,
        }
    }

    fn capacity(&self) -> usize {
        if matches!(self.kind, Kind::DropNewest | Kind::DropOldest) { CAPACITY } else { usize::MAX }
    }

    pub fn is_full(&self) -> bool {
        self.pending.len() == self.capacity()
    }

    pub fn send(&mut self, value: u32, round: usize) {
        let twin =
            self.pending.iter().position(|&(v, r, _)| v % KEYS == value % KEYS && r == round);
        if let (Kind::Coalescing, Some(twin)) = (self.kind, twin) {
            self.pending[twin].0 = merged(self.pending[twin].0, value);
            return;
        }
        if self.is_full() {
            self.dropped += 1;
            if self.kind == Kind::DropNewest {
                return;
            }
            self.pending.remove(0);
        }
        self.pending.push((value, round, self.site));
    }

    fn publish(&mut self, (value, _, site): (u32, usize, Site)) {
        self.readable.push((value, self.total, site));
        self.total += 1;
    }

    pub fn swap(&mut self) {
        self.removed = 0;
        self.history.append(&mut self.readable);
        let kept = if self.kind == Kind::History { HISTORY } else { 0 };
        self.history.drain(..self.history.len().saturating_sub(kept));
        std::mem::take(&mut self.pending).into_iter().for_each(|event| self.publish(event));
    }

    pub fn read(&self) -> Vec<u32> {
        self.readable.iter().map(|&(value, ..)| value).collect()
    }

    /// Edits the readable events from `start` on. `None` consumes one.
    pub fn edit(&mut self, start: usize, edit: Edit) {
        let events = self.readable.split_off(start);
        let len = start + events.len();
        self.readable.extend(
            events.into_iter().filter_map(|(value, at, site)| Some((edit(value)?, at, site))),
        );
        self.removed += len - self.readable.len();
    }

    /// Reverses the readable events. The positions stay where they are.
    pub fn reverse(&mut self) {
        let values = self.read().into_iter().rev();
        self.readable.iter_mut().zip(values).for_each(|(event, value)| event.0 = value);
    }

    /// Each round edits its events, shows the queue to `watch`, and reacts to what is left. Returns
    /// what each round read, and whether the chain ended.
    pub fn settle(
        &mut self,
        max_rounds: usize,
        edit: Edit,
        react: fn(u32) -> Vec<u32>,
        mut watch: impl FnMut(&Self),
    ) -> (Vec<Vec<u32>>, bool) {
        let (mut rounds, mut seen) = (Vec::new(), 0);
        let settled = loop {
            self.edit(seen, edit);
            watch(self);
            rounds.push(self.read().split_off(seen));
            seen = self.readable.len();
            let round = rounds.len();
            rounds[round - 1]
                .iter()
                .flat_map(|&value| react(value))
                .for_each(|v| self.send(v, round));
            let room = self.capacity() - self.readable.len() - self.removed;
            let start = self.pending.iter().take_while(|&&(_, r, _)| r != round).count();
            let count = room.min(self.pending.len() - start);
            if count == 0 || round >= max_rounds {
                break count == 0;
            }
            let fresh: Vec<_> = self.pending.drain(start..start + count).collect();
            fresh.into_iter().for_each(|event| self.publish(event));
        };
        for (value, _, site) in std::mem::take(&mut self.pending) {
            self.site = site;
            self.send(value, 0);
        }
        (rounds, settled)
    }
}

/// Every position before `next` was either seen once or missed.
#[derive(Clone, Default)]
pub struct ModelReader {
    pub resets: u32,
    pub next: u64,
    pub missed: u64,
}

impl ModelReader {
    pub fn at_end(queue: &Model) -> Self {
        Self { resets: queue.resets, next: queue.total, missed: 0 }
    }

    pub fn take(&mut self, queue: &Model, count: usize) -> Vec<u32> {
        if self.resets < queue.resets {
            *self = Self { resets: queue.resets, ..Self::default() };
        }
        (self.resets, self.next) = (self.resets, self.next).min((queue.resets, queue.total));
        let mut taken = Vec::new();
        while self.next < queue.total {
            match queue.history.iter().chain(&queue.readable).find(|event| event.1 == self.next) {
                Some(_) if taken.len() == count => break,
                Some(&(value, ..)) => taken.push(value),
                None => self.missed += 1,
            }
            self.next += 1;
        }
        taken
    }
}
