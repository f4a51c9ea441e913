//! A game whose rule each test gives as a function.

use std::collections::HashMap;

use event_core::{Runner, Simulation, prelude::*};
use event_playtest::{Failure, Playtest, Report};
use serde::{Deserialize, Serialize};

#[derive(Event, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[event(input)]
pub enum Key {
    A,
    B,
    Number(i32),
}

#[derive(Event, Debug, Serialize, Deserialize)]
pub enum Said {
    Count(i64),
    Secret,
}

#[derive(Event)]
#[event(transient)]
pub struct Spark;

events!(pub struct Events<Key, Said, Spark>);

pub type Rule = fn(&mut Ruled, Option<Key>, &mut Events);

#[derive(Default, Serialize, Deserialize)]
pub struct Ruled {
    pub frame: u64,
    pub count: i64,
    pub map: HashMap<u8, u8>,
    #[serde(skip_deserializing)]
    pub forgotten: u8,
    #[serde(skip)]
    pub unsaved: i64,
    #[serde(skip)]
    rule: Option<Rule>,
}

impl Ruled {
    pub fn new(rule: Rule) -> Self {
        Self { rule: Some(rule), ..Self::default() }
    }
}

impl Simulation for Ruled {
    type Events = Events;

    /// The rule runs for each key, or once with none.
    fn tick(&mut self, events: &mut Events) {
        let keys = Vec::from_iter(events.read::<Key>().iter().copied().map(Some));
        for key in if keys.is_empty() { vec![None] } else { keys } {
            self.rule.unwrap()(self, key, events);
        }
        self.frame += 1;
    }

    fn restore(&mut self, saved: Self) {
        *self = Self { rule: self.rule, unsaved: self.unsaved, ..saved };
    }
}

pub fn playtest(rule: Rule) -> Playtest<Ruled> {
    Playtest::new(move |_| Ruled::new(rule)).frames(1_500)
}

pub fn play(runner: &mut Runner<Ruled>, keys: impl IntoIterator<Item = Option<Key>>) {
    for key in keys {
        runner.inputs().send_batch(key);
        runner.step().unwrap();
    }
}

pub fn file_of(runner: &Runner<Ruled>) -> Vec<u8> {
    runner.reporter().write_to(Vec::new(), &[]).unwrap()
}

/// It has a checkpoint every 10 frames.
pub fn recording(rule: Rule, keys: impl IntoIterator<Item = Option<Key>>) -> Vec<u8> {
    let mut runner = Runner::new(Ruled::new(rule)).unwrap().with_checkpoint_period(10);
    play(&mut runner, keys);
    file_of(&runner)
}

/// Adds 1 for an `A`, and a number as it is.
pub fn count(game: &mut Ruled, key: Option<Key>, events: &mut Events) {
    game.count += match key {
        Some(Key::A) => 1,
        Some(Key::Number(number)) => number.into(),
        _ => return,
    };
    events.send(Said::Count(game.count));
}

#[track_caller]
pub fn only(report: &Report) -> &Failure {
    assert_eq!(report.failures().len(), 1, "{report}");
    &report.failures()[0]
}

#[track_caller]
pub fn assert_says(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
