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

#[derive(Clone)]
pub struct Model {
    pub kind: Kind,
    /// Each event with its round of `settle`, or 0.
    pub pending: Vec<(u32, usize)>,
    /// Each event with its position among all that ever became readable.
    pub readable: Vec<(u32, u64)>,
    pub history: Vec<(u32, u64)>,
    pub drained: usize,
    pub total: u64,
    pub dropped: u64,
}

impl Model {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            pending: vec![],
            readable: vec![],
            history: vec![],
            drained: 0,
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
        let twin = self.pending.iter().position(|&(v, r)| v % KEYS == value % KEYS && r == round);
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
        self.pending.push((value, round));
    }

    fn publish(&mut self, value: u32) {
        self.readable.push((value, self.total));
        self.total += 1;
    }

    pub fn swap(&mut self) {
        self.drained = 0;
        self.history.append(&mut self.readable);
        let kept = if self.kind == Kind::History { HISTORY } else { 0 };
        self.history.drain(..self.history.len().saturating_sub(kept));
        std::mem::take(&mut self.pending).into_iter().for_each(|(value, _)| self.publish(value));
    }

    pub fn read(&self) -> Vec<u32> {
        self.readable.iter().map(|&(value, _)| value).collect()
    }

    /// Returns what each round read, and whether the chain ended.
    pub fn settle(
        &mut self,
        max_rounds: usize,
        react: fn(u32) -> Vec<u32>,
    ) -> (Vec<Vec<u32>>, bool) {
        let mut rounds = vec![self.read()];
        let settled = loop {
            let round = rounds.len();
            rounds[round - 1]
                .iter()
                .flat_map(|&value| react(value))
                .for_each(|v| self.send(v, round));
            let room = self.capacity() - self.readable.len() - self.drained;
            let start = self.pending.iter().take_while(|&&(_, r)| r != round).count();
            let count = room.min(self.pending.len() - start);
            if count == 0 || round >= max_rounds {
                break count == 0;
            }
            let fresh: Vec<_> = self.pending.drain(start..start + count).map(|(v, _)| v).collect();
            fresh.iter().for_each(|&value| self.publish(value));
            rounds.push(fresh);
        };
        std::mem::take(&mut self.pending).into_iter().for_each(|(value, _)| self.send(value, 0));
        (rounds, settled)
    }
}

#[derive(Clone, Copy, Default)]
pub struct ModelReader {
    pub next: Option<u64>,
    pub missed: u64,
}

impl ModelReader {
    pub fn take(&mut self, queue: &Model, count: usize) -> Vec<u32> {
        let held = || queue.history.iter().chain(&queue.readable);
        let oldest = held().next().map_or(queue.total, |&(_, position)| position);
        let next = self.next.unwrap_or(oldest).min(queue.total);
        self.missed += (next..oldest).count() as u64;
        let taken: Vec<_> = held().filter(|e| e.1 >= next).take(count).map(|e| e.0).collect();
        self.next = Some(next.max(oldest) + taken.len() as u64);
        taken
    }
}
