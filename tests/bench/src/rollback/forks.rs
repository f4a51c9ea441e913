//! One move of a search that looks ahead: go back to the root, send an input, and run a frame.

use std::hint::black_box;

use event_core::{Runner, Simulation};

use super::game::{Events, Game, Pressed};
use crate::harness::{Contender, header, row};

const MOVE: Pressed = Pressed { unit: 1, amount: 3 };

fn with_fork(game: Game) -> Contender<'static> {
    let mut root = Runner::new(game).unwrap().fork().unwrap();
    (0..2).for_each(|_| root.step().unwrap());
    let mut trial = root.clone();
    Box::new(move || {
        trial.clone_from(black_box(&root));
        trial.inputs().send(black_box(MOVE));
        trial.step().unwrap();
        trial.state().sum
    })
}

fn by_hand(mut root: Game) -> Contender<'static> {
    let mut root_events = Events::new();
    for _ in 0..2 {
        root_events.swap_buffers();
        root.tick(&mut root_events);
    }
    let (mut trial, mut events) = (root.clone(), root_events.clone());
    Box::new(move || {
        trial.clone_from(black_box(&root));
        events.restore(black_box(&root_events));
        events.send(black_box(MOVE));
        events.swap_buffers();
        trial.tick(&mut events);
        trial.sum
    })
}

pub fn run() {
    header("a fork's `clone_from` and `step`", &["`clone_from`, `restore`, swap and tick"]);
    for units in [8, 100, 10_000] {
        row(&format!("{units} units"), [with_fork(Game::new(units)), by_hand(Game::new(units))]);
    }
}
