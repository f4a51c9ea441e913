use std::collections::HashSet;

use event_core::tools::{RestorePoint, Tap};
use event_core::{Playback, Runner, Simulation, prelude::*};
use serde::{Deserialize, Serialize, Serializer};

use super::ruled::{Key, Ruled, count, file_of, play};
use crate::runner::scripted::Disk;

#[derive(Event, Serialize, Deserialize)]
struct Plain(u8);
#[derive(Event, Serialize, Deserialize)]
#[event(capacity = 4)]
struct Ring(u8);
#[derive(Event, Serialize, Deserialize)]
#[event(history = 4)]
struct Kept(u8);
#[derive(Event)]
#[event(transient)]
struct Puff;
#[derive(Event, Serialize, Deserialize)]
pub struct Tally(#[serde(serialize_with = "after_a_set")] pub Vec<u8>);
events!(<Plain, Ring, Kept, Puff, Tally>);

fn after_a_set<S: Serializer>(list: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(HashSet::new().iter().chain(list))
}

fn sent(tap: &mut Tap<Events>, events: &Events) -> Vec<(&'static str, usize, Vec<u8>)> {
    let mut blocks = Vec::new();
    tap.for_each_sent(events, |sent| blocks.push((sent.index, sent.count, sent.bytes.to_vec())))
        .unwrap();
    blocks
        .into_iter()
        .map(|(index, count, bytes)| (tap.types()[index].name, count, bytes))
        .collect()
}

#[test]
fn a_tap_shows_what_settle_added_and_what_is_pending_in_each_kind_of_queue() {
    let (mut tap, mut events) = (Tap::new().unwrap(), Events::new());
    let send = |outbox: &mut Outbox<'_, Events>, value| {
        outbox.send(Plain(value));
        outbox.send(Ring(value));
        outbox.send(Kept(value));
        outbox.send(Puff);
    };
    for value in [0, 1] {
        send(&mut events.split().1, value);
        events.swap_buffers();
    }
    assert_eq!(sent(&mut tap, &events), []);

    let mut chain = [2, 3].into_iter();
    events.settle(4, |_, outbox| chain.next().into_iter().for_each(|it| send(outbox, it))).unwrap();
    send(&mut events.split().1, 4);
    events.retain::<Plain>(|plain| plain.0 != 3);
    let all = vec![2, 3, 4];
    assert_eq!(
        sent(&mut tap, &events),
        [("Plain", 2, vec![2, 4]), ("Ring", 3, all.clone()), ("Kept", 3, all), ("Puff", 3, vec![])]
    );
    assert_eq!(
        tap.senders(1, &events).iter().flatten().count(),
        if cfg!(feature = "trace") { 2 } else { 0 }
    );
}

#[test]
fn a_tap_refuses_what_is_not_one_value_of_a_stored_type() {
    let (mut tap, mut events) = (Tap::new().unwrap(), Events::new());
    for (index, bytes) in [(1, &[][..]), (1, &[1, 2]), (4, &[]), (9, &[1])] {
        assert!(
            tap.send(index, bytes, &mut events).is_err() && tap.describe(index, bytes).is_err()
        );
    }
    assert_eq!(sent(&mut tap, &events), []);
}

fn replayed(file: &[u8]) -> (u64, i64) {
    let mut playback = Playback::new(Ruled::new(count), file).unwrap();
    while playback.step().unwrap() {}
    (playback.frame(), playback.state().count)
}

#[test]
fn what_a_runner_records_around_a_resume_replays() {
    let mut runner = Runner::new(Ruled::new(count)).unwrap().with_checkpoint_period(2);
    let (first, disk) = (RestorePoint::of(&runner).unwrap(), Disk::of_size(usize::MAX));
    play(&mut runner, [Some(Key::A); 3]);
    runner.inputs().send(Key::A);
    first.resume_with(&mut runner, Ruled::restore).unwrap();
    play(&mut runner, [Some(Key::Number(10)); 3]);
    assert_eq!((runner.state().count, replayed(&file_of(&runner))), (30, (3, 3)));

    runner.record_to(disk.clone(), &[]).unwrap();
    play(&mut runner, [Some(Key::A)]);
    assert_eq!(replayed(&file_of(&runner)), (7, 31));
    first.resume_with(&mut runner, Ruled::restore).unwrap();
    play(&mut runner, [Some(Key::A)]);
    runner.finish().unwrap();
    assert_eq!([replayed(&disk.bytes()), replayed(&file_of(&runner))], [(8, 1); 2]);
}

#[test]
fn a_crash_report_goes_on_after_a_resume() {
    let mut runner = Runner::new(Ruled::new(count)).unwrap();
    let first = RestorePoint::of(&runner).unwrap();
    play(&mut runner, [Some(Key::A)]);
    first.resume(&mut runner).unwrap();
    play(&mut runner, [Some(Key::Number(10)); 3]);
    assert_eq!(replayed(&file_of(&runner)), (4, 30));
}

#[test]
fn a_tap_hides_the_order_of_a_chained_hash_set_unless_it_is_asked_for_the_stored_bytes() {
    let (mut tap, mut events) = (Tap::new().unwrap(), Events::new());
    events.send(Tally(vec![9, 7]));
    assert_eq!(sent(&mut tap, &events), [("Tally", 1, vec![2, 7, 9])]);
    let mut stored = Vec::new();
    tap.for_each_sent_as_stored(&events, |sent| stored.extend_from_slice(sent.bytes)).unwrap();
    assert_eq!(stored, [2, 9, 7]);
}
