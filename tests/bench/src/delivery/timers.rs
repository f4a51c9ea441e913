//! Timers and intervals against heaps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use event_core::prelude::*;
use foldhash::HashMap;

use super::workload::{Hit, hits, total, with};
use crate::harness::{header, row};

const TICKS: u64 = 1000;

fn delay(hit: Hit) -> u64 {
    u64::from(hit.target.wrapping_mul(2_654_435_761)) % TICKS + 1
}

/// Adds the timers, then ticks until all have fired. The heap cannot cancel.
fn fired(count: u32) {
    let ours = with((Timers::new(), EventQueue::new()), move |(timers, queue)| {
        hits(count).for_each(|hit| _ = timers.after(delay(hit), hit));
        (0..TICKS).for_each(|_| timers.tick(queue));
        queue.swap_buffers();
        total(queue.read())
    });
    let heap = with((BinaryHeap::new(), Vec::new()), move |(heap, fired)| {
        (0_u64..)
            .zip(hits(count))
            .for_each(|(order, hit)| heap.push(Reverse((delay(hit), order, hit))));
        fired.clear();
        for now in 1..=TICKS {
            while heap.peek().is_some_and(|Reverse((due, ..))| *due <= now) {
                fired.extend(heap.pop().map(|Reverse((.., hit))| hit));
            }
        }
        total(&*fired)
    });
    row(&format!("{count} timers"), [ours, heap]);
}

/// Each call is ten ticks of a game that has been running.
fn repeated(count: u32) {
    let mut intervals = Intervals::new();
    hits(count).for_each(|hit| _ = intervals.every(delay(hit), hit));
    let ours = with((intervals, EventQueue::new()), |(intervals, queue)| {
        (0..10).for_each(|_| intervals.tick(queue));
        queue.swap_buffers();
        total(queue.read())
    });
    let heap = BinaryHeap::from_iter(hits(count).map(|hit| Reverse((delay(hit), hit))));
    let heap = with((heap, Vec::new(), 0), |(heap, fired, now)| {
        fired.clear();
        *now += 10;
        while let Some(mut first) = heap.peek_mut().filter(|first| first.0.0 <= *now) {
            let Reverse((due, hit)) = &mut *first;
            *due += delay(*hit);
            fired.push(*hit);
        }
        total(&*fired)
    });
    row(&format!("{count} intervals, 10 ticks"), [ours, heap]);
}

/// Adds the timers, and cancels them all in a random order. The peer leaves its heap uncleaned.
fn cancelled(count: u32) {
    let mut order = Vec::from_iter(0..count as usize);
    fastrand::Rng::with_seed(1).shuffle(&mut order);
    let ours = with((Timers::new(), Vec::new(), order.clone()), move |(timers, ids, order)| {
        ids.clear();
        ids.extend(hits(count).map(|hit| timers.after(delay(hit), hit)));
        order.iter().map(|&place| total(&timers.cancel(ids[place]))).sum()
    });
    let state = (BinaryHeap::new(), HashMap::default(), Vec::new(), order);
    let peer = with(state, move |(heap, live, ids, order)| {
        heap.clear();
        ids.clear();
        for (id, hit) in (0_u64..).zip(hits(count)) {
            heap.push(Reverse((delay(hit), id)));
            live.insert(id, hit);
            ids.push(id);
        }
        order.iter().map(|&place| total(&live.remove(&ids[place]))).sum()
    });
    row(&format!("{count} timers"), [ours, peer]);
}

pub fn run() {
    header("timers, added and fired", &["`BinaryHeap`"]);
    [10, 100_000, 1_000_000].into_iter().for_each(fired);
    repeated(100_000);
    header("timers, added and cancelled", &["`BinaryHeap` and a foldhash map"]);
    [1000, 100_000, 1_000_000].into_iter().for_each(cancelled);
}
