//! Going back: copies of a registry, forks of a game, and a match under ggrs.

mod forks;
mod game;
mod matches;
mod snapshots;

pub fn run() {
    snapshots::run();
    forks::run();
    matches::run();
}
