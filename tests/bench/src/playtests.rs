//! Playtests against generators and shrinkers that one would write by hand. Ticks are counted, not timed.

mod counted;
mod finding;
mod overhead;
mod shrinking;

use std::panic;

const SEEDS: u64 = 20;

pub fn run() {
    // The peers' games panic too.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    finding::run();
    shrinking::run();
    panic::set_hook(hook);
    overhead::run();
}
