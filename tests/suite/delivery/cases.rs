//! Faults that users of other event systems met.

use event_core::prelude::*;

use crate::support::{frame, wire_events};

wire_events! {
    struct Damage(u32);
    #[event(history = 8)]
    struct Press(u32);
    #[event(coalesce)]
    struct Redraw;
    struct Hit;
    struct Death;
    struct Loot;
    struct Ping;
    struct Pong;
}

impl Coalesce for Redraw {
    type Key = ();
    fn key(&self) {}
    fn merge(&mut self, _: Self) {}
}

events!(<Damage, Press, Redraw, Hit, Death, Loot, Ping, Pong>);

fn presses(reader: &mut EventReader<Press>, events: &Events) -> Vec<u32> {
    reader.read(events).map(|press| press.0).collect()
}

#[test]
fn an_event_sent_while_its_type_is_read_arrives_next_frame() {
    let mut events: Events = frame(|events: &mut Events| events.send(Damage(8)));
    let (inbox, mut outbox) = events.split();
    for damage in inbox.read::<Damage>() {
        outbox.send(Damage(damage.0 / 2));
    }
    assert_eq!(events.damage.read_buffer(), &vec![Damage(8)]);
    events.swap_buffers();
    assert_eq!(events.read::<Damage>(), [Damage(4)]);
}

#[test]
fn a_fixed_step_sees_each_event_once() {
    let (mut events, mut reader, mut seen) = (Events::new(), EventReader::new(), Vec::new());
    for (frame, steps) in (0..).zip([0, 0, 0, 3]) {
        events.send(Press(frame));
        events.swap_buffers();
        (0..steps).for_each(|_| seen.extend(presses(&mut reader, &events)));
    }
    assert_eq!(seen, [0, 1, 2, 3]);
}

#[test]
fn a_stalled_reader_costs_no_memory_and_counts_what_it_missed() {
    let mut events = Events::new();
    let mut reader = EventReader::at_end(&events);
    let mut run = |frames: std::ops::Range<u32>| {
        for frame in frames {
            events.send(Press(frame));
            events.swap_buffers();
        }
        events.stats().iter().map(|queue| queue.bytes).sum::<usize>()
    };
    assert_eq!(run(0..100), run(100..100_000));
    assert_eq!(presses(&mut reader, &events), Vec::from_iter(99_991..100_000));
    assert_eq!(reader.missed(), 99_991);
}

#[test]
fn a_reader_that_stops_early_goes_on_from_there() {
    let events = frame(|events: &mut Events| events.send_batch((0..5).map(Press)));
    let mut reader = EventReader::new();
    assert_eq!(reader.read(&events).take(2).count(), 2);
    assert_eq!(presses(&mut reader, &events), [2, 3, 4]);
}

#[test]
fn a_reader_survives_clear() {
    let mut events = frame(|events: &mut Events| events.send_batch((0..5).map(Press)));
    let mut reader = EventReader::new();
    presses(&mut reader, &events);
    events.clear();
    events.send(Press(9));
    events.swap_buffers();
    assert_eq!((presses(&mut reader, &events), reader.missed()), (vec![9], 0));
}

#[test]
fn shrinking_frees_a_burst() {
    let mut events = frame(|events: &mut Events| {
        events.send_batch((0..1_000_000).map(Damage));
        events.send_batch((0..1_000_000).map(Press));
    });
    let bytes = |events: &Events| events.stats().iter().map(|queue| queue.bytes).sum::<usize>();
    events.swap_buffers();
    assert!(bytes(&events) >= 8_000_000);
    events.shrink_to_fit();
    assert_eq!(bytes(&events), 8 * size_of::<Press>());
}

#[test]
fn zero_sized_events_coalesce() {
    let events = frame(|events: &mut Events| events.send_batch(vec![Redraw; 9]));
    assert_eq!(events.read::<Redraw>(), [Redraw]);
}

fn rules(inbox: Inbox<'_, Events>, outbox: &mut Outbox<'_, Events>) {
    outbox.send_batch(inbox.read::<Hit>().iter().map(|_| Death));
    outbox.send_batch(inbox.read::<Death>().iter().map(|_| Loot));
    outbox.send_batch(inbox.read::<Ping>().iter().map(|_| Pong));
    outbox.send_batch(inbox.read::<Pong>().iter().map(|_| Ping));
}

#[test]
fn a_chain_settles_in_one_frame() {
    let mut events = frame(|events: &mut Events| events.send(Hit));
    events.send(Hit);
    events.settle(3, rules).unwrap();
    assert_eq!([events.hit.read_len(), events.death.read_len(), events.loot.read_len()], [1; 3]);
    assert_eq!(events.hit.len(), 1);
}

#[test]
fn a_feedback_loop_is_an_error_that_names_the_pending_type() {
    let mut events = frame(|events: &mut Events| events.send(Ping));
    let error: Box<dyn std::error::Error + Send + Sync> =
        events.settle(5, rules).unwrap_err().into();
    assert_eq!(error.to_string(), "events did not settle; round 5 still sent `Pong`");
    assert_eq!((events.ping.read_len(), events.pong.read_len(), events.pong.len()), (3, 2, 1));
}

#[test]
fn stats_print_as_a_table() {
    #[derive(Event)]
    #[event(capacity = 1)]
    struct Footstep(#[allow(dead_code)] u16);
    events!(struct Small<Footstep>);

    let mut events = frame(|events: &mut Small| events.send_batch([1, 2, 3].map(Footstep)));
    events.send(Footstep(4));
    let table = "event      pending  readable   dropped       bytes\n\
                 Footstep         1         1         2           4";
    assert_eq!(events.stats().to_string(), table);
}
