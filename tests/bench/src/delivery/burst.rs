//! A small frame in a container that once held a million events, against one that never did. A
//! ratio near 1 means that the burst left no cost behind.

use event_core::prelude::*;
use event_core::{
    CoalescingQueue, DropOldest, Effect, EffectGate, EventIndex, HistoryQueue, Mailbox, RingQueue,
    Workers,
};

use super::workload::{Hit, hits, total, with};
use crate::harness::{header, row};

const BURST: u32 = 1_000_000;
const SMALL: u32 = 10;
const RING: usize = 16;

#[derive(Event)]
struct Plain(Hit);
#[derive(Event)]
#[event(capacity = RING)]
struct Ringed(Hit);
events!(<Plain, Ringed>);

/// `frame` passes that many events through the container. Nothing is shrunk.
fn after_burst<S: 'static>(name: &str, new: fn() -> S, frame: fn(&mut S, u32) -> u64) {
    let mut worn = new();
    // A double buffer has two halves to wear.
    (0..2).for_each(|_| _ = frame(&mut worn, BURST));
    row(name, [worn, new()].map(|state| with(state, move |state| frame(state, SMALL))));
}

macro_rules! queue {
    ($name:literal, $queue:ty) => {
        after_burst($name, <(Box<$queue>, Box<$queue>)>::default, |(queue, copy), count| {
            queue.send_batch(hits(count));
            queue.swap_buffers();
            copy.clone_from(queue);
            total(copy.read())
        })
    };
}

macro_rules! schedule {
    ($name:literal, $schedule:ident, $add:ident) => {
        after_burst(
            $name,
            <($schedule<Hit>, EventQueue<Hit>)>::default,
            |(timers, queue), count| {
                hits(count).for_each(|hit| _ = timers.$add(1, hit));
                let copy = timers.clone();
                timers.tick(queue);
                timers.retain(|_| false);
                queue.swap_buffers();
                total(queue.read()) + copy.len() as u64
            },
        )
    };
}

fn next_frame(events: &mut Events) -> u64 {
    events.swap_buffers();
    total(events.read::<Plain>().iter().map(|plain| &plain.0))
}

/// Returns how many events arrived.
fn through_a_ring((mailbox, events): &mut (Mailbox<Events>, Events), count: u32) -> u64 {
    let sender = mailbox.sender();
    hits(count).for_each(|hit| sender.send(Ringed(hit)).unwrap());
    let mut arrived = 0;
    while mailbox.deliver(events) > 0 {
        events.swap_buffers();
        arrived +=
            events.read::<Ringed>().iter().map(|ringed| u64::from(ringed.0.amount)).sum::<u64>();
    }
    arrived
}

fn new_mailbox() -> (Mailbox<Events>, Events) {
    (Mailbox::new(BURST as usize), Events::new())
}

fn senders() {
    after_burst("`Deferred`", <(Deferred<Events>, Events)>::default, |(buffer, events), count| {
        buffer.send_batch(hits(count).map(Plain));
        buffer.apply(events);
        next_frame(events)
    });
    after_burst("`Workers`", <(Workers<Events>, Events)>::default, |(workers, events), count| {
        events.send_batch(hits(count).map(Plain));
        events.swap_buffers();
        workers.drain(events, |plain: Plain, _, out| out.send(plain));
        next_frame(events)
    });
    after_burst("`Mailbox`", new_mailbox, |(mailbox, events), count| {
        let sender = mailbox.sender();
        hits(count).for_each(|hit| sender.send(Plain(hit)).unwrap());
        mailbox.deliver(events);
        next_frame(events)
    });
    after_burst("`Mailbox` into a ring", new_mailbox, through_a_ring);
}

/// The same events as one backlog, and as many small ones.
fn backlog(count: u32) {
    let contenders = [count, 1000].map(|each| {
        with(new_mailbox(), move |state| {
            (0..count / each).map(|_| through_a_ring(state, each)).sum()
        })
    });
    row(&format!("{count} events"), contenders);
}

pub fn run() {
    header(&format!("{SMALL} events, after a burst of {BURST}"), &["with no burst"]);
    queue!("`EventQueue`, with a copy", EventQueue<Hit>);
    queue!("`RingQueue`, with a copy", RingQueue<Hit, RING, DropOldest>);
    queue!("`HistoryQueue`, with a copy", HistoryQueue<Hit, RING>);
    queue!("`CoalescingQueue`, with a copy", CoalescingQueue<Hit>);
    schedule!("`Timers`, with a copy", Timers, after);
    schedule!("`Intervals`, with a copy", Intervals, every);
    after_burst(
        "`EventIndex`",
        <(EventIndex<u32>, Vec<Hit>)>::default,
        |(index, events), count| {
            events.clear();
            events.extend(hits(count));
            index.group(events, |hit| hit.target).iter().map(|(_, hits)| total(hits)).sum()
        },
    );
    let new_gate = || (EffectGate::predicted(|hit: &Hit| hit.target), 0);
    after_burst("`EffectGate`", new_gate, |(gate, frame), count| {
        *frame += 1;
        gate.submit(*frame, &Vec::from_iter(hits(count)));
        gate.confirm(*frame);
        gate.drain().filter(|effect| matches!(effect, Effect::Play { .. })).count() as u64
    });
    senders();
    header(&format!("a mailbox's backlog into a ring of {RING}"), &["1000 at a time"]);
    backlog(100_000);
}
