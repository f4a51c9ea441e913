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
    /// The last removal left events, which now have the first places of the frame.
    pub is_closed_up: bool,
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
            is_closed_up: false,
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
        (self.removed, self.is_closed_up) = (0, false);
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
        if self.readable.len() < len {
            self.removed += len - self.readable.len();
            self.is_closed_up = !self.readable.is_empty();
        }
    }

    /// Each round edits its events, and reacts to what is left. Returns what each round read, and
    /// whether the chain ended.
    pub fn settle(
        &mut self,
        max_rounds: usize,
        edit: Edit,
        react: fn(u32) -> Vec<u32>,
    ) -> (Vec<Vec<u32>>, bool) {
        let (mut rounds, mut seen) = (Vec::new(), 0);
        let settled = loop {
            self.edit(seen, edit);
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

#[derive(Clone, Default)]
pub struct ModelReader {
    pub next: Option<u64>,
    pub missed: u64,
    /// The first position of the newest event that it took, until a rollback.
    pub newest: Option<u64>,
}

impl ModelReader {
    pub fn take(&mut self, queue: &Model, count: usize) -> Vec<u32> {
        let held: Vec<_> = queue.history.iter().chain(&queue.readable).collect();
        let gap = if queue.is_closed_up { queue.removed } else { 0 };
        let oldest = queue.total - (held.len() + gap) as u64;
        let next = self.next.unwrap_or(oldest).min(queue.total);
        self.missed += (next..oldest).count() as u64;
        let unseen = held.iter().zip(oldest..).filter(|&(_, place)| place >= next);
        let taken: Vec<_> = unseen.take(count).map(|(&&event, _)| event).collect();
        self.next = Some(next.max(oldest) + taken.len() as u64);
        for &(_, position, _) in &taken {
            assert!(self.newest.replace(position) < Some(position), "an event is seen twice");
        }
        taken.into_iter().map(|(value, ..)| value).collect()
    }
}
