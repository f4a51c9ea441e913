//! What a runner adds to a hand-written loop: its steps, its checkpoints and its seeks.

mod checkpoints;
mod game;
mod seeking;
mod steps;

pub fn run() {
    steps::run();
    checkpoints::run();
    seeking::run();
}
