//! Going back: copies of a registry, forks of a game, and a match under ggrs.

mod copies;
mod forks;
mod game;
mod matches;

pub fn run() {
    copies::run();
    forks::run();
    matches::run();
}
