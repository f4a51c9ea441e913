//! The other kinds of queue, timers, the index, and what a burst leaves behind.

mod burst;
mod index;
mod queues;
mod timers;
mod workload;

pub fn run() {
    queues::run();
    timers::run();
    index::run();
    burst::run();
}
