//! Steady frames allocate nothing.

use event_core::prelude::*;
use event_core::{Checksum, Codec, Mailbox, Recorder, Replay, Workers};

use crate::support::{
    AllKinds, Census, Logged, Merged, Numbered, Plain, SendsAll, frame, record, wire_events,
};

#[track_caller]
fn assert_steady(mut frame: impl FnMut()) {
    let warm_up = allocation_counter::measure(|| (0..50).for_each(|_| frame()));
    assert!(warm_up.count_total > 0, "the counter does not see this code");
    assert_eq!(allocation_counter::measure(|| (0..200).for_each(|_| frame())).count_total, 0);
}

fn fill(events: &mut impl SendsAll, census: &Census) {
    (0..20).for_each(|value| events.send_each(value, census));
}

#[test]
fn a_new_registry_and_its_companions() {
    let memory = allocation_counter::measure(|| {
        let mut events = const { AllKinds::new() };
        events.swap_buffers();
        drop((events.deferred(), Timers::<Plain>::new(), Workers::<AllKinds>::new()));
    });
    assert_eq!(memory.count_total, 0);
}

#[test]
fn every_kind_of_queue_with_readers_timers_and_settle() {
    let (mut events, census) = (AllKinds::new(), Census::default());
    let (mut reader, mut timers) = (EventReader::<Logged>::new(), Timers::new());
    assert_steady(|| {
        fill(&mut events, &census);
        let [_, cancelled] = [5, 9].map(|ticks| timers.after(ticks, Plain::new(0, &census)));
        timers.cancel(cancelled);
        timers.tick(&mut events);
        events.swap_buffers();
        let chain = events.settle(9, |inbox, outbox| {
            let sparks = inbox.read::<Plain>().iter().filter(|plain| plain.0 > 9);
            sparks.for_each(|plain| outbox.send_each(plain.0 / 2, &census));
        });
        assert!(chain.is_ok() && reader.read(&events).count() > 0);
        assert!(events.drain::<Merged>().count() > 0);
    });
}

#[test]
fn deferred_buffers_workers_and_mailboxes() {
    let (mut events, census) = (AllKinds::new(), Census::default());
    let (mut deferred, mut workers, mut mailbox) =
        (events.deferred(), Workers::new(), Mailbox::new(8));
    let sender = mailbox.sender();
    assert_steady(|| {
        fill(&mut deferred, &census);
        deferred.apply(&mut events);
        sender.send(Plain::new(0, &census)).unwrap();
        mailbox.deliver(&mut events);
        events.swap_buffers();
        workers.drain(&mut events, |plain: Plain, _, out| out.send(Logged(plain.0, plain.1)));
    });
}

#[test]
fn saving_and_restoring_frames_of_different_sizes() {
    let census = Census::default();
    let (mut events, mut timers) = (AllKinds::new(), Timers::new());
    let snapshots = [3, 300].map(|count| {
        let mut timers = Timers::new();
        let send = |events: &mut AllKinds| (0..count).for_each(|n| events.send_each(n, &census));
        let mut events = frame(send);
        send(&mut events);
        (0..count).for_each(|n| _ = timers.after(9, n));
        (events, timers)
    });
    assert_steady(|| {
        for snapshot in &snapshots {
            events.restore(&snapshot.0);
            timers.clone_from(&snapshot.1);
            events.send_each(1, &census);
        }
    });
}

wire_events!(
    struct Step(u32, Option<i16>);
);
events!(<Step>);

#[test]
fn packets_checksums_recording_and_replay() {
    let source = frame(|events: &mut Events| events.send_batch((0..99).map(|n| Step(n, Some(1)))));
    let recording = record([&source; 250]);
    let (mut codec, mut packet, mut events) = (Codec::new().unwrap(), Vec::new(), Events::new());
    let mut recorder = Recorder::new(std::io::sink()).unwrap();
    let mut replay = Replay::new(recording.as_slice()).unwrap();
    assert_steady(|| {
        codec.encode(&source, &mut packet).unwrap();
        codec.decode(&packet, &mut events).unwrap();
        Checksum::new().events(&events).unwrap();
        recorder.record(&source).unwrap();
        assert!(replay.feed_all(&mut events).unwrap());
        events.swap_buffers();
    });
}
