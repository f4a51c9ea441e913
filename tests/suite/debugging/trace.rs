//! The feature `trace`. The model test covers senders through drops, merges, edits and restores.

use std::panic::{RefUnwindSafe, UnwindSafe};

use event_core::prelude::*;
use event_core::{
    Adapter, BufferedWriter, Checksum, Codec, EventOf, EventSink, Log, Mailbox, Replay, Trace,
    Workers,
};

use crate::support::{
    AllKinds, Census, Logged, Newest, Numbered, Plain, SendsAll, encode, frame, record, wire_events,
};

wire_events! {
    struct Hit;
    struct Job;
    #[event(capacity = 1)]
    struct Beep;
}
events!(<Hit, Job, Beep>);

fn lines<E: EventOf<Events>>(events: &Events) -> Vec<u32> {
    let senders = Trace::of(events).senders::<E>().map(Option::unwrap);
    senders
        .inspect(|sender| assert_eq!(sender.file(), file!()))
        .map(|sender| sender.line())
        .collect()
}

/// Makes a call, and gives the line that it stands on.
macro_rules! at {
    ($call:expr) => {{
        _ = $call;
        line!()
    }};
}

struct Forward<'a>(&'a mut Events);

impl EventSink<Hit> for Forward<'_> {
    fn put(&mut self, event: Hit) {
        self.0.send(event);
    }
}

#[test]
fn every_way_of_sending_gives_the_users_line() {
    fn system(outbox: &mut impl Sends<Hit>) -> u32 {
        at!(outbox.send(Hit))
    }
    let source = frame(|events: &mut Events| events.send(Hit));
    let (packet, file) = (encode(&source), record([&source]));
    let mut events = frame(|events: &mut Events| events.send(Job));
    let (mut deferred, mut writer) = (events.deferred(), BufferedWriter::new());
    let (mut timers, mut intervals) = (Timers::new(), Intervals::new());
    let (mut codec, mut replay) = (Codec::new().unwrap(), Replay::new(file.as_slice()).unwrap());
    let mut mailbox = Mailbox::<Events>::new(9);
    let (sender, runtime) = (mailbox.sender(), tokio::runtime::Runtime::new().unwrap());

    let expected = [
        at!(events.send(Hit)),
        at!(events.send_batch([Hit])),
        at!(events.try_send(Hit)),
        at!(events.hit.send(Hit)),
        at!(events.hit.extend([Hit])),
        at!(events.split().1.send(Hit)),
        at!(events.split().1.send_batch([Hit])),
        at!(events.split().1.try_send(Hit)),
        system(&mut events.split().1),
        system(&mut Adapter(Forward(&mut events))),
        at!(Adapter(&mut Adapter(&mut events) as &mut dyn EventSink<Hit>).send_batch([Hit])),
        at!(codec.decode(&packet, &mut events)),
        at!(codec.send_json("Hit", "null", &mut events)),
        at!(replay.feed_all(&mut events)),
        at!(deferred.send(Hit)),
        at!(deferred.send_batch([Hit])),
        at!(writer.send(Hit)),
        at!(timers.after(1, Hit)),
        at!(intervals.every(1, Hit)),
        at!(sender.send(Hit)),
        at!(sender.try_send(Hit)),
        at!(runtime.block_on(sender.send_async(Hit))),
        line!() + 7,
    ];
    deferred.apply(&mut events);
    writer.apply(&mut events);
    timers.clone().tick(&mut events);
    intervals.tick(&mut events);
    mailbox.deliver(&mut events);
    Workers::new().for_each(&mut events, |_: &Job, _, out| out.send(Hit));
    events.swap_buffers();
    assert_eq!(lines::<Hit>(&events), expected);
}

#[test]
fn a_backlog_for_a_ring_keeps_its_senders() {
    let (mut events, mut mailbox) = (Events::new(), Mailbox::<Events>::new(9));
    let first = at!(mailbox.sender().send(Beep));
    let second = at!(mailbox.sender().send(Beep));
    for line in [first, second] {
        mailbox.deliver(&mut events);
        events.swap_buffers();
        assert_eq!(lines::<Beep>(&events), [line]);
    }
}

/// How many events of one type are unread, once three were sent and `look` has had a frame.
fn unread_after(look: impl FnOnce(&mut Events)) -> u64 {
    let mut events = frame(|events: &mut Events| events.send_batch([Hit, Hit, Hit]));
    look(&mut events);
    events.swap_buffers();
    Trace::of(&events)
        .unread()
        .inspect(|unread| assert_eq!(unread.name, "Hit"))
        .map(|u| u.count)
        .sum()
}

#[test]
fn the_users_reads_count() {
    let reads: [fn(&mut Events); 10] = [
        |events| _ = events.read::<Hit>(),
        |events| _ = events.hit.read(),
        |events| _ = events.hit.read_buffer(),
        |events| _ = events.split().0.read::<Hit>(),
        |events| _ = events.drain::<Hit>(),
        |events| _ = events.read_mut::<Hit>(),
        |events| events.retain::<Hit>(|_| false),
        |events| _ = events.split_mut().0.drain::<Hit>(),
        |events| _ = EventReader::<Hit>::new().read(events).count(),
        |events| Workers::new().for_each(events, |_: &Hit, _, _| {}),
    ];
    assert_eq!(reads.map(unread_after), [0; 10]);
    assert_eq!(unread_after(|events| _ = EventReader::<Hit>::new().read(events).next()), 2);
}

#[test]
fn the_librarys_looks_do_not_count() {
    let unread = unread_after(|events| {
        let (file, copy) = (record([&*events]), events.stats().to_string());
        let mut replay = Replay::<Events, _>::new(file.as_slice()).unwrap();
        replay.skip_frames(1).unwrap();
        replay.verify(events).unwrap();
        drop((copy, encode(events), Log::of(events).to_string(), Checksum::new().events(events)));
        EventReader::<Hit>::new().skip_to_end(events);
        assert_eq!((events.hit.read_len(), Trace::of(events).senders::<Hit>().len()), (3, 3));
        events.settle(1, |_, _| {}).unwrap();
    });
    assert_eq!(unread, 3);
}

#[test]
fn drops_clears_history_and_rounds_are_counted_when_the_events_go() {
    let (mut events, census) = (AllKinds::new(), Census::default());
    let unread = |events: &AllKinds| -> Vec<_> {
        Trace::of(events).unread().map(|unread| (unread.name, unread.count)).collect()
    };
    events.send_batch((0..6).map(|value| Newest::new(value, &census)));
    events.send_batch((0..7).map(|value| Logged::new(value, &census)));
    events.swap_buffers();
    assert_eq!(unread(&events), [("Newest", 2)]);

    events.swap_buffers();
    assert_eq!(EventReader::<Logged>::new().read(&events).take(4).count(), 4);
    assert_eq!(unread(&events), [("Newest", 6), ("Logged", 2)]);

    let mut round = 0;
    let chain = events.settle(9, |inbox, outbox| {
        round += 1;
        outbox.send_batch((round..3).map(|value| Plain::new(value, &census)));
        if round == 3 {
            assert_eq!(inbox.read::<Plain>().len(), 1);
        }
    });
    chain.unwrap();
    events.send(Newest::new(0, &census));
    events.clear();
    assert_eq!(unread(&events), [("Plain", 2), ("Newest", 7), ("Logged", 3)]);
    events.reset();
    assert_eq!(unread(&events), []);
}

#[test]
fn the_graph_counts_marks_and_escapes() {
    events! {
        struct Odd { hit: Hit, #[event(name = "<b>\"_a_\"</b> #1;\n")] job: Job, beep: Beep, plain: Plain }
    }
    let mut events = frame(|events: &mut Odd| {
        events.send_batch([Hit, Hit]);
        events.send(Job);
    });
    _ = (events.read::<Hit>(), events.read::<Hit>(), events.read::<Beep>());
    let expected = r##"flowchart LR
    f0["tests/suite/debugging/trace.rs"]
    e0(["Hit"])
    f0 -->|2| e0
    e0 -->|4| f0
    e1(["#60;b#62;#34;#95;a#95;#34;#60;/b#62;#32;#35;1#59;#10;<br>never read"]):::unused
    f0 -->|1| e1
    e2(["Beep<br>never sent"]):::unused
    e2 -->|0| f0
    e3(["Plain<br>never sent, never read"]):::unused
    classDef unused stroke:#d33,stroke-dasharray:4
"##;
    assert_eq!(Trace::of(&events).to_mermaid(), expected);
    events.reset();
    assert!(!Trace::of(&events).to_mermaid().contains("-->"));
}

#[test]
fn memory_does_not_grow_with_the_frames_and_auto_traits_are_kept() {
    fn has_auto_traits<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>(_: &T) {}
    let peaks = [100, 1000].map(|frames| {
        let memory = allocation_counter::measure(|| {
            let (mut events, census) = (AllKinds::new(), Census::default());
            for _ in 0..frames {
                (0..9).for_each(|value| events.send_each(value, &census));
                events.swap_buffers();
                assert_eq!(events.read::<Plain>().len(), 9);
            }
            has_auto_traits(&(&events, events.deferred(), Timers::<Plain>::new()));
            has_auto_traits(&events.split().0);
        });
        memory.bytes_max
    });
    assert_eq!(peaks[0], peaks[1]);
}

#[test]
fn consumed_events_are_counted_by_the_line_of_their_retain() {
    #[derive(Event, Clone)]
    #[event(capacity = 8)]
    struct Blow(u32);
    events!(#[event(group)] struct Combat<Blow>);
    events!(struct Game<..Combat>);

    fn armour(inbox: &mut impl Edits<Blow>) -> u32 {
        inbox.retain::<Blow>(|blow| blow.0 > 1);
        line!() - 1
    }

    let (mut events, mut snapshot, mut lines) = (Game::new(), Game::new(), [0; 2]);
    for _ in 0..2 {
        events.send_batch((0..5).map(Blow));
        events.swap_buffers();
        events.settle_mut(1, |inbox, _| lines[0] = armour(inbox)).unwrap();
        events.retain::<Blow>(|blow| blow.0 != 4);
        lines[1] = line!() - 1;
        events.retain::<Blow>(|_| true);
        assert_eq!(events.drain::<Blow>().len(), 2);
    }
    snapshot.restore(&events);
    let trace = Trace::of(&snapshot);
    let counts = trace.consumed().map(|it| (it.name, it.count, it.line.file(), it.line.line()));
    assert_eq!(
        Vec::from_iter(counts),
        [("Blow", 4, file!(), lines[0]), ("Blow", 2, file!(), lines[1])]
    );
    assert!(trace.to_mermaid().contains(&format!("e0 -.->|4 consumed in line {}| f0", lines[0])));
    assert_eq!(trace.unread().count(), 0);

    events.reset();
    assert_eq!(Trace::of(&events).consumed().count(), 0);
}
