//! The visitor, the log and the stats.

use std::fmt::{self, Debug, Formatter};

use event_core::prelude::*;
use event_core::{Log, QueueView, QueueVisitor, VisitQueues};

use crate::support::{Census, Grouped, Numbered, SendsAll, frame, values, wire_events};

#[test]
fn a_visitor_sees_every_queue_with_its_own_bound() {
    struct Values(Vec<String>);
    impl<E: Numbered> QueueVisitor<E> for Values {
        fn visit(&mut self, queue: QueueView<'_, E>) {
            let (readable, pending) = (values(queue.readable()), values(queue.pending()));
            self.0.push(format!("{} {readable:?} {pending:?}", queue.stats().field));
        }
    }

    let (census, mut seen) = (Census::default(), Values(Vec::new()));
    let mut events = frame(|events: &mut Grouped| events.send_each(9, &census));
    events.swap_buffers();
    events.send_each(8, &census);
    events.swap_buffers();
    (0..5).for_each(|value| events.rings.oldest.send(Numbered::new(value, &census)));
    events.visit_queues(&mut seen);
    let expected = [
        "rings.newest [8] []",
        "rings.oldest [8] [1, 2, 3, 4]",
        "growing.plain [8] []",
        "growing.logged [8] []",
        "growing.merged [8] []",
    ];
    assert_eq!(seen.0, expected);
}

wire_events! {
    struct Damage { amount: u32 }
    enum Door { Opened }
}

#[derive(Event)]
struct Chat(&'static str);

impl Debug for Chat {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

events!(<Damage, Door, Chat>);

fn lines(log: Log<'_, Events>) -> Vec<String> {
    let without_sender = |line: &str| line.split(", sent at ").next().unwrap().to_owned();
    log.to_string().lines().map(without_sender).collect()
}

#[test]
fn a_log_has_one_line_for_each_readable_event() {
    let mut events = frame(|events: &mut Events| {
        events.send(Door::Opened);
        events.send_batch([5, 6].map(|amount| Damage { amount }));
        events.send(Chat("a\nDoor: \x1b[2J"));
    });
    events.send(Door::Opened);
    let expected = [
        "Damage: Damage { amount: 5 }",
        "Damage: Damage { amount: 6 }",
        "Door: Opened",
        r"Chat: a\nDoor: \u{1b}[2J",
    ];
    assert_eq!(lines(Log::of(&events)), expected);
    assert_eq!(
        lines(Log::of(&events).only(&["Door", "Dor"])),
        ["no event is named `Dor`", "Door: Opened"]
    );
    assert_eq!(Log::of(&Events::new()).to_string(), "");
    assert_eq!(Log::of(&events).to_string().contains(file!()), cfg!(feature = "trace"));
}

/// `tests/downstream/no-std` has the size without the runner.
#[cfg(not(feature = "trace"))]
#[test]
fn without_the_trace_a_queue_is_three_vecs_its_counters_and_its_last_jump() {
    assert_eq!(size_of::<Events>(), 3 * size_of::<([Vec<u8>; 3], [u64; 4], [u64; 2])>());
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

#[test]
fn an_event_without_debug_is_logged_by_name_beside_the_others() {
    #[derive(Event, Debug)]
    struct Hit<T>(T);
    struct Opaque;
    events!(
        #[event(group)]
        struct Plugin {
            secret: Hit<Opaque>,
        }
    );
    events!(struct Mixed { #[event(prefix = "p.")] plugin: ..Plugin, plain: Hit<u8> });

    let events = frame(|events: &mut Mixed| {
        events.send_batch([Hit(Opaque), Hit(Opaque)]);
        events.send(Hit(7_u8));
    });
    let log = Log::of(&events).to_string();
    let lines = log.lines().map(|line| line.split(", sent at").next().unwrap());
    assert_eq!(Vec::from_iter(lines), ["p.Hit: ..", "p.Hit: ..", "Hit: Hit(7)"]);
}
