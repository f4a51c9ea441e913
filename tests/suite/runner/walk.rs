//! A game whose state tells which inputs it has had.

use event_core::Runner;
use event_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::scripted::Scripted;
use crate::support::wire_events;

wire_events! {
    pub struct Step(pub u64);
    #[event(history = 8)]
    pub struct Arrived(pub u64);
    pub struct Note(pub String);
    #[event(transient)]
    pub struct Click;
}
events!(pub struct Walking<Step, Arrived, Note, Click>);

/// A step of this length panics.
pub const CLIFF: u64 = u64::MAX;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trail {
    pub ticks: u64,
    pub position: u64,
}

pub type Walk = Scripted<Trail, Walking>;

pub fn rule(trail: &mut Trail, events: &mut Walking) {
    trail.ticks += 1;
    let (inbox, mut outbox) = events.split();
    for &Step(length) in inbox.read() {
        assert_ne!(length, CLIFF);
        trail.position += length;
        outbox.send(Arrived(trail.position));
    }
}

pub fn walk() -> Walk {
    Scripted::new(Trail::default(), rule)
}

/// Takes one step a frame, and returns the state before each.
pub fn stroll(runner: &mut Runner<Walk>, lengths: impl IntoIterator<Item = u64>) -> Vec<Trail> {
    Vec::from_iter(lengths.into_iter().map(|length| {
        let before = runner.state().state.clone();
        runner.inputs().send(Step(length));
        runner.step().unwrap();
        before
    }))
}
