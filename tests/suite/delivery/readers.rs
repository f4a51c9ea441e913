//! Readers on a clock of their own, and among edits, resets and snapshots.
//! The model test covers every kind of queue.

use event_core::prelude::*;
use event_core::{Checksum, RingQueue};

use crate::support::{frame, reloaded, wire_events};

wire_events! {
    struct Damage(u32);
    #[event(history = 8)]
    struct Press(u32);
}
events!(<Damage, Press>);

#[test]
fn a_reader_that_stopped_part_way_sees_each_survivor_once() {
    let seen_after_consuming = |consumed: char| {
        let (mut keys, mut reader) = (RingQueue::<char, 4>::new(), EventReader::new());
        keys.send_batch(['a', 'b', 'c', 'd']);
        keys.swap_buffers();
        let mut seen: String = reader.read(&keys).take(2).collect();
        keys.retain(|key| *key != consumed);
        seen.extend(reader.read(&keys));
        keys.send('e');
        keys.swap_buffers();
        seen.extend(reader.read(&keys));
        (seen, reader.missed())
    };
    assert_eq!(seen_after_consuming('a'), ("abcde".into(), 0));
    assert_eq!(seen_after_consuming('c'), ("abde".into(), 1));
    assert_eq!(seen_after_consuming('d'), ("abce".into(), 1));
}

#[test]
fn a_reader_that_saw_the_whole_frame_misses_nothing() {
    let (mut keys, mut reader) = (EventQueue::new(), EventReader::new());
    for frame in [['a', 'b'], ['c', 'd']] {
        keys.send_batch(frame);
        keys.swap_buffers();
        assert!(reader.read(&keys).eq(&frame));
        keys.retain(|key| *key == frame[1]);
        assert_eq!((reader.read(&keys).count(), reader.missed()), (0, 0));
    }
}

#[test]
fn a_round_that_consumed_everything_hides_no_later_survivor() {
    let (mut events, mut reader, mut seen) = (Events::new(), EventReader::new(), Vec::new());
    events.send_batch([0, 0].map(Damage));
    events.swap_buffers();
    let mut later = vec![0, 7, 8];
    let chain = events.settle_mut(8, |inbox, outbox| {
        inbox.retain::<Damage>(|damage| damage.0 > 0);
        seen.extend(reader.read(inbox).map(|damage: &Damage| damage.0));
        outbox.send_batch(later.drain(..).map(Damage));
    });
    assert_eq!((chain.is_ok(), seen, reader.missed()), (true, vec![7, 8], 3));
}

#[test]
fn a_new_reader_counts_what_went_before_its_first_read() {
    let (mut queue, mut reader) = (EventQueue::new(), EventReader::new());
    for frame in 0..3 {
        queue.send(frame);
        queue.swap_buffers();
    }
    assert_eq!((reader.read(&queue).count(), reader.missed()), (1, 2));
}

#[test]
fn after_a_reset_an_old_reader_is_like_a_new_one_and_no_checksum_shows_it() {
    let play = |keys: &mut EventQueue<char>, reader: &mut EventReader<char>, text: &str| {
        keys.send_batch(text.chars());
        keys.swap_buffers();
        (*keys, *reader) = reloaded(&(keys.clone(), *reader));
        assert!(reader.read(keys).copied().eq(text.chars()));
        (reader.missed(), Checksum::new().value(&(keys, reader)).unwrap().finish())
    };
    for second_match in ["x", "wxyz"] {
        let (mut keys, mut reader) = (EventQueue::new(), EventReader::new());
        play(&mut keys, &mut reader, "abc");
        keys.reset();
        let fresh = play(&mut EventQueue::new(), &mut EventReader::new(), second_match);
        assert_eq!(play(&mut keys, &mut reader, second_match), fresh);
    }
}

/// Never regenerate the files.
#[test]
fn edited_snapshots_open_with_their_positions() {
    let mut clicks = EventQueue::<u8>::new();
    clicks.send_batch([1, 2, 3]);
    clicks.swap_buffers();
    let mut reader = EventReader::new();
    assert_eq!(reader.read(&clicks).next(), Some(&1));
    clicks.retain(|click| *click != 2);
    clicks.send(4);

    let current = include_str!("../../data/v3.queue.json");
    assert_eq!(serde_json::to_string(&clicks).unwrap(), current.trim_end());
    for json in [include_str!("../../data/v2.queue.json"), current] {
        let (loaded, mut reader): (EventQueue<u8>, _) =
            (serde_json::from_str(json).unwrap(), reader);
        assert!(loaded == clicks && reader.read(&loaded).eq(&[3]));
        assert_eq!(reader.missed(), 1);
    }
}

fn presses(reader: &mut EventReader<Press>, events: &Events) -> Vec<u32> {
    reader.read(events).map(|press| press.0).collect()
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
fn a_reader_takes_from_the_back_and_misses_what_it_leaves() {
    let mut events = frame(|events: &mut Events| events.send_batch((0..5).map(Press)));
    let [mut whole, mut latest, mut both_ends] = [EventReader::<Press>::new(); 3];
    assert!(whole.read(&events).rev().map(|press| press.0).eq([4, 3, 2, 1, 0]));
    assert_eq!(latest.read(&events).next_back(), Some(&Press(4)));
    let mut unread = both_ends.read(&events);
    let taken = [unread.next(), unread.next_back(), unread.next()].map(|press| press.unwrap().0);
    assert_eq!((taken, unread.len()), ([0, 4, 1], 2));

    events.send(Press(5));
    events.swap_buffers();
    for (mut reader, missed) in [(whole, 0), (latest, 4), (both_ends, 2)] {
        assert_eq!((presses(&mut reader, &events), reader.missed()), (vec![5], missed));
    }
}

#[test]
fn reading_backwards_counts_a_consumed_event_as_missed_once() {
    let mut events = frame(|events: &mut Events| events.send_batch((0..4).map(Damage)));
    events.retain::<Damage>(|damage| damage.0 != 2);
    let mut reader = EventReader::<Damage>::new();
    assert!(reader.read(&events).rev().map(|damage| damage.0).eq([3, 1, 0]));
    assert_eq!((reader.read(&events).len(), reader.missed()), (0, 1));
}

#[test]
fn an_iterator_in_scope_keeps_neither_the_reader_nor_the_queue_borrowed() {
    let mut events = frame(|events: &mut Events| events.send_batch((0..3).map(Press)));
    let mut reader = EventReader::<Press>::new();
    let mut unread = reader.read(&events);
    assert_eq!(unread.next(), Some(&Press(0)));
    events.swap_buffers();
    assert_eq!((reader.missed(), presses(&mut reader, &events)), (0, vec![1, 2]));
}
