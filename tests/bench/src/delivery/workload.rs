//! The event that these tables send.

use std::hint::black_box;

use bevy_ecs::message::Message;
use event_core::Coalesce;

use crate::harness::{Contender, numbers};

#[derive(Clone, Copy, Message, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    pub target: u32,
    pub amount: u32,
}

impl Coalesce for Hit {
    type Key = u32;
    fn key(&self) -> u32 {
        self.target
    }
    fn merge(&mut self, later: Self) {
        self.amount += later.amount;
    }
}

pub fn hits(count: u32) -> impl Iterator<Item = Hit> {
    numbers(count).map(|target| Hit { target, amount: 1 })
}

pub fn total<'a>(hits: impl IntoIterator<Item = &'a Hit>) -> u64 {
    let mut sum = 0;
    for hit in hits {
        sum += u64::from(hit.target) + u64::from(hit.amount);
    }
    sum
}

/// A contender that owns `state`, behind a pointer that the optimizer cannot follow.
pub fn with<S: 'static>(
    state: S,
    mut frame: impl FnMut(&mut S) -> u64 + 'static,
) -> Contender<'static> {
    let mut state = Box::new(state);
    Box::new(move || frame(black_box(&mut state)))
}
