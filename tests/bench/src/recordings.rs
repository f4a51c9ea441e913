//! Format 2 against format 1, and `eventlog dump` against a program that has the game's types.

mod dump;
mod game;
mod seeking;

pub fn run() {
    seeking::run();
    dump::run();
}
