//! What `split` and `settle` cost in a large registry that is mostly idle. The peer is the idle swap
//! of that registry, which is the least that a look at every queue can cost.

use std::hint::black_box;

use event_core::prelude::*;

use super::payload::{Numbered, Payload};
use super::scenarios::sparse::Registry;
use crate::harness::{Contender, header, numbers, row};

const EVENTS: u32 = 4;

type Active<const TYPE: usize> = Numbered<TYPE, [u32; 2]>;

/// Has a reason to send, but never does, so `settle` ends after one round.
#[inline(never)]
fn system<E: Payload>(inbox: &impl Reads<E>, outbox: &mut impl Sends<E>) -> u64 {
    let sum = inbox.read::<E>().iter().map(E::value).sum();
    if sum == 0 {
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

fn compare(name: &str, work: impl Fn(&mut Registry) -> u64) {
    let (mut busy, mut idle) = (Box::<Registry>::default(), Box::<Registry>::default());
    let fills = [fill::<Active<0>>, fill::<Active<1>>, fill::<Active<2>>, fill::<Active<3>>];
    let sent = fills.iter().map(|fill| fill(busy.as_mut())).sum();
    busy.swap_buffers();

    let ours: Contender<'_> = Box::new(move || work(black_box(&mut busy)));
    let swap = Box::new(move || {
        black_box(&mut *idle).swap_buffers();
        // It reads nothing, so it gives the harness the sum that the systems must find.
        sent
    });
    row(name, [ours, swap]);
}

pub fn run() {
    header("4 of 256 types in use", &["idle swap"]);
    compare("`split`", |events| {
        let (inbox, mut outbox) = events.split();
        systems(&inbox, &mut outbox)
    });
    compare("`settle`, one round", |events| {
        let mut sum = 0;
        events.settle(8, |inbox, outbox| sum += systems(&inbox, outbox)).unwrap();
        sum
    });
}
