//! Steady frames allocate nothing, and the memory of a burst can be given back.

use event_core::prelude::*;
use event_core::{Checksum, Codec, EffectGate, Mailbox, Recorder, Replay, Runner, Workers};

use crate::runner::scripted::Scripted;
use crate::support::{
    AllKinds, Census, Logged, Merged, Numbered, Plain, SendsAll, frame, wire_events,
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
fn deferred_buffers_mailboxes_and_workers_on_one_thread() {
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

/// The counter sees only the calling thread, which takes its share of the batches.
#[test]
fn workers_on_two_threads_allocate_only_the_job_that_rayon_hands_over() {
    let (mut events, mut workers, census) = (AllKinds::new(), Workers::new(), Census::default());
    let mut run = |frames| {
        for _ in 0..frames {
            events.send_batch((0..1000).map(|n| Plain::new(n, &census)));
            events.swap_buffers();
            workers.drain(&mut events, |plain: Plain, _, out| out.send(Logged(plain.0, plain.1)));
        }
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.install(|| run(10));
    let memory = pool.install(|| allocation_counter::measure(|| run(50)));
    assert!((1..=50).contains(&memory.count_total) && memory.bytes_total <= 50 * 64, "{memory:?}");
}

#[test]
fn intervals_and_checksums_of_timers() {
    let (mut intervals, mut timers) = (Intervals::new(), Timers::new());
    let mut queue = EventQueue::new();
    (1..5).for_each(|period| _ = intervals.every(period, Step(0, None)));
    assert_steady(|| {
        let id = intervals.every(7, Step(7, None));
        timers.after(6, Step(6, None));
        intervals.tick(&mut queue);
        timers.tick(&mut queue);
        intervals.cancel(id);
        queue.swap_buffers();
        Checksum::new().value(&(&intervals, &timers)).unwrap();
    });
}

#[track_caller]
fn assert_gives_back<T>(mut container: T, burst: impl FnOnce(&mut T), shrink: fn(&mut T)) {
    let held = allocation_counter::measure(|| burst(&mut container)).bytes_current;
    let freed = -allocation_counter::measure(|| shrink(&mut container)).bytes_current;
    assert!(held > 10_000 && held - freed < 1000, "{held} bytes held, {freed} freed");
}

#[test]
fn a_burst_is_given_back() {
    let steps = || (0..5000).map(|n| Step(n, None));
    let intervals = |intervals: &mut Intervals<Step>| {
        steps().for_each(|step| _ = intervals.every(1, step));
        intervals.tick(&mut EventQueue::new());
        intervals.retain(|step| step.0 < 3);
    };
    assert_gives_back(Intervals::new(), intervals, Intervals::shrink_to_fit);

    let gate = |gate: &mut EffectGate<Step, u32>| {
        gate.submit(0, &Vec::from_iter(steps()));
        gate.submit(0, &[Step(0, None)]);
        gate.drain().for_each(drop);
    };
    assert_gives_back(EffectGate::predicted(|step: &Step| step.0), gate, EffectGate::shrink_to_fit);

    let mailbox = |mailbox: &mut Mailbox<Events>| {
        for _ in 0..2 {
            steps().for_each(|step| mailbox.sender().send(step).unwrap());
            mailbox.clear();
        }
    };
    assert_gives_back(Mailbox::new(5000), mailbox, Mailbox::shrink_to_fit);

    let workers = |workers: &mut Workers<Events>| {
        let mut events = frame(|events: &mut Events| events.send_batch(steps()));
        workers.drain(&mut events, |step: Step, _, out| out.send(step));
    };
    assert_gives_back(Workers::with_min_batch(5000), workers, Workers::shrink_to_fit);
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
    let (mut codec, mut packet, mut events) = (Codec::new().unwrap(), Vec::new(), Events::new());
    let mut recorder = Recorder::new(Vec::new()).unwrap();
    for _ in 0..250 {
        events.send_batch(source.read::<Step>().to_vec());
        events.swap_buffers();
        recorder.record(&events).unwrap();
    }
    let recording = recorder.finish().unwrap();
    let mut recorder = Recorder::new(std::io::sink()).unwrap();
    let mut replay = Replay::new(recording.as_slice()).unwrap();
    assert_steady(|| {
        codec.encode(&source, &mut packet).unwrap();
        codec.decode(&packet, &mut events).unwrap();
        Checksum::new().events(&events).unwrap();
        assert!(replay.feed_all(&mut events).unwrap());
        events.swap_buffers();
        recorder.record(&events).unwrap();
    });
}

#[test]
fn a_runner_between_its_checkpoints() {
    let game = Scripted::<(), AllKinds>::new((), |(), events| {
        events
            .settle(2, |inbox, outbox| {
                outbox
                    .send_batch(inbox.read::<Merged>().iter().map(|it| Plain(it.0, it.1.clone())));
            })
            .unwrap();
        events.retain(|plain: &mut Plain| plain.0 > 3);
    });
    let (mut runner, census) = (Runner::new(game).unwrap(), Census::default());
    runner.record_to(std::io::sink(), &[]).unwrap();
    assert_steady(|| {
        fill(runner.inputs(), &census);
        runner.step().unwrap();
    });
}
