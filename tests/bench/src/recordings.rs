//! Seeking, `eventlog dump` against a program that has the game's types, and
//! `eventlog view` on long files.

mod binary;
mod dump;
mod game;
mod seeking;
mod view;

pub fn run() {
    seeking::run();
    binary::build();
    dump::run();
    view::run();
}
