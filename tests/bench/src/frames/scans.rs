//! What `split` and `settle` cost in a large registry that is mostly idle. The peer is the idle swap
//! of that registry, which is the least that a look at every queue can cost.

use std::hint::black_box;

use event_core::prelude::*;

use super::payload::{Numbered, Payload};
use super::scenarios::sparse::Registry;
use crate::harness::{Contender, header, numbers, row};

const EVENTS: u32 = 4;
const ROUNDS: usize = 8;

type Active<const TYPE: usize> = Numbered<TYPE, [u32; 2]>;

/// Has a reason to send, but never does.
#[inline(never)]
fn system<E: Payload>(inbox: &impl Reads<E>, outbox: &mut impl Sends<E>) -> u64 {
    let sum = inbox.read::<E>().iter().map(E::value).sum();
    if sum == u64::MAX {
        outbox.send(E::new(0));
    }
    sum
}

fn systems(inbox: &Inbox<'_, Registry>, outbox: &mut Outbox<'_, Registry>) -> u64 {
    // The optimizer may not leave out the queues that these systems happen not to use.
    let (inbox, outbox) = black_box((inbox, outbox));
    system::<Active<0>>(inbox, outbox)
        + system::<Active<1>>(inbox, outbox)
        + system::<Active<2>>(inbox, outbox)
        + system::<Active<3>>(inbox, outbox)
}

fn fill<E: Payload>(events: &mut impl Sends<E>) -> u64 {
    events.send_batch(numbers(EVENTS).map(E::new));
    numbers(EVENTS).map(|number| E::new(number).value()).sum()
}

/// Returns the sum that the systems must find.
fn start_frame(events: &mut Registry) -> u64 {
    let fills = [fill::<Active<0>>, fill::<Active<1>>, fill::<Active<2>>, fill::<Active<3>>];
    let sent = fills.iter().map(|fill| fill(events)).sum();
    events.swap_buffers();
    sent
}

/// A whole frame, in which every round but the last sends the next one an event.
fn chain(events: &mut Registry) -> u64 {
    start_frame(events);
    let (mut sums, mut round) = ([0; ROUNDS], 0);
    let settled = events.settle(ROUNDS, |inbox, outbox| {
        sums[round] = systems(&inbox, outbox);
        round += 1;
        if round < ROUNDS {
            outbox.send(Active::<0>::new(1));
        }
    });
    settled.map(|()| black_box(sums)[0]).unwrap()
}

fn compare(name: &str, swaps: usize, work: impl Fn(&mut Registry) -> u64) {
    let (mut busy, mut idle) = (Box::<Registry>::default(), Box::<Registry>::default());
    let sent = start_frame(&mut busy);

    let ours: Contender<'_> = Box::new(move || work(black_box(&mut busy)));
    let swap = Box::new(move || {
        (0..swaps).for_each(|_| black_box(&mut *idle).swap_buffers());
        // It reads nothing, so it gives the harness the sum that the systems must find.
        sent
    });
    row(name, [ours, swap]);
}

pub fn run() {
    header("4 of 256 types in use", &["an idle swap for each round"]);
    compare("`split`", 1, |events| {
        let (inbox, mut outbox) = events.split();
        systems(&inbox, &mut outbox)
    });
    compare("`settle`, one round", 1, |events| {
        let mut sum = 0;
        events.settle(8, |inbox, outbox| sum += systems(&inbox, outbox)).unwrap();
        sum
    });
    compare(&format!("a frame that settles in {ROUNDS} rounds"), ROUNDS, chain);
}
