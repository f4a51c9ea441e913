//! Changing and consuming readable events, against the same on a `Vec`.

use std::hint::black_box;

use event_core::prelude::*;

use crate::harness::{Contender, header, row};

const ARMOUR: u32 = 4;

#[derive(Event, Clone, Copy)]
struct Damage {
    target: u32,
    amount: u32,
}

events!(<Damage>);

/// Undoes itself, so the events need no refill between calls.
fn flip(damage: &mut [Damage]) -> u64 {
    damage.iter_mut().for_each(|damage| damage.amount ^= ARMOUR);
    checksum(damage)
}

fn armour(damage: &mut Damage) -> bool {
    damage.amount = damage.amount.saturating_sub(ARMOUR);
    damage.amount > 0
}

/// It looks at one event, so that the time is that of the edit.
fn checksum(damage: &[Damage]) -> u64 {
    let last = black_box(damage)[damage.len() - 1];
    damage.len() as u64 + u64::from(last.target) + u64::from(last.amount)
}

fn compare(
    name: &str,
    count: u32,
    ours: impl Fn(&mut Events, &[Damage]) -> u64,
    peer: impl Fn(&mut Vec<Damage>, &[Damage]) -> u64,
) {
    let mut rng = fastrand::Rng::with_seed(1);
    let sent = &Vec::from_iter((0..count).map(|target| Damage { target, amount: rng.u32(1..20) }));
    let (mut events, mut vec) = (Events::new(), sent.clone());
    refill(&mut events, sent);
    let contenders: [Contender<'_>; 2] = [
        Box::new(move || ours(black_box(&mut events), sent)),
        Box::new(move || peer(black_box(&mut vec), sent)),
    ];
    row(&format!("{name}, {count} events"), contenders);
}

fn refill(events: &mut Events, sent: &[Damage]) {
    events.send_batch(sent.iter().copied());
    events.swap_buffers();
}

pub fn run() {
    header("edit", &["`Vec`"]);
    for count in [64, 10_000] {
        compare("`read_mut`", count, |events, _| flip(events.read_mut()), |vec, _| flip(vec));
        compare(
            "refill and `retain`",
            count,
            |events, sent| {
                refill(events, sent);
                events.retain(armour);
                checksum(events.read())
            },
            |vec, sent| {
                vec.clear();
                vec.extend_from_slice(sent);
                vec.retain_mut(armour);
                checksum(vec)
            },
        );
    }
}
