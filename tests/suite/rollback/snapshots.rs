use std::hash::{BuildHasher, RandomState};

use event_core::prelude::*;
use event_core::{Checksum, DropOldest, HistoryQueue, RingQueue, SerdeRegistry};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::*;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct State {
    frame: u32,
    events: AllKinds,
    reader: EventReader<Logged>,
    timers: Timers<Plain>,
}

impl State {
    /// Runs to `frame`, and returns all that the game saw on the way.
    fn run_to(&mut self, frame: u32) -> Vec<String> {
        let census = Census::default();
        let mut seen = Vec::new();
        while self.frame < frame {
            self.frame += 1;
            self.timers.tick(&mut self.events);
            self.events.swap_buffers();
            if self.frame.is_multiple_of(3) {
                seen.push(format!(
                    "{:?} {}",
                    values(self.reader.read(&self.events)),
                    self.reader.missed()
                ));
            }
            (0..6).for_each(|n| self.events.send_each(self.frame * 10 + n, &census));
            let id = self.timers.after(2, Plain::new(self.frame, &census));
            seen.push(format!("{id:?} {:?} {}", self.events, self.events.oldest.dropped()));
        }
        seen
    }

    fn at(frame: u32) -> Self {
        let mut state = Self::default();
        state.run_to(frame);
        state
    }

    fn checksum(&self) -> u64 {
        let checksum = Checksum::new().events(&self.events).unwrap();
        checksum.value(&(self.reader, &self.timers)).unwrap().finish()
    }
}

#[test]
fn a_restored_game_runs_the_same_again() {
    let (snapshot, mut state) = (State::at(5), State::at(5));
    let first = state.run_to(8);
    state.events.restore(&snapshot.events);
    state.timers.clone_from(&snapshot.timers);
    (state.frame, state.reader) = (snapshot.frame, snapshot.reader);
    assert_eq!((state.checksum(), &state), (snapshot.checksum(), &snapshot));
    assert_eq!(state.run_to(8), first);
}

/// The files are named for the form of their queues. Never regenerate them.
#[test]
fn committed_snapshots_open_and_run_on() {
    let binary: State = postcard::from_bytes(include_bytes!("../../data/v3.snapshot.bin")).unwrap();
    let text: State = serde_json::from_str(include_str!("../../data/v3.snapshot.json")).unwrap();
    for mut state in [binary, text] {
        assert_eq!((state.checksum(), &state), (0xd57dbc61be6c47bf, &State::at(5)));
        assert_eq!(state.run_to(9), State::at(5).run_to(9));
    }
}

#[test]
fn snapshots_of_the_first_form_open_and_run_on() {
    // Its reader did not count the one event that went before its first read.
    let reader = json!({ "V2": { "resets": 0, "next": 12, "missed": 0 } });
    let expected = State { reader: serde_json::from_value(reader).unwrap(), ..State::at(5) };
    let binary: State = postcard::from_bytes(include_bytes!("../../data/v1.snapshot.bin")).unwrap();
    let text: State = serde_json::from_str(include_str!("../../data/v1.snapshot.json")).unwrap();
    for mut state in [binary, text] {
        assert_eq!((state.checksum(), &state), (expected.checksum(), &expected));
        assert_eq!(state.run_to(9), expected.clone().run_to(9));
    }
}

#[test]
fn capacity_and_the_front_buffer_do_not_show() {
    let census = Census::default();
    let (mut fresh, mut worn) = (AllKinds::new(), AllKinds::new());
    worn.send_batch((0..1000).map(|n| Plain::new(n, &census)));
    worn.clear();
    // An idle swap flips nothing, but a restored ring starts from its first buffer.
    (0..7).for_each(|n| fresh.send_each(n, &census));
    fresh.swap_buffers();
    (0..7).for_each(|n| fresh.send_each(n, &census));
    worn.restore(&fresh);

    let hasher = RandomState::new();
    assert_eq!((&fresh, hasher.hash_one(&fresh)), (&worn, hasher.hash_one(&worn)));
    assert_eq!(postcard::to_stdvec(&fresh), postcard::to_stdvec(&worn));
    worn.send(Oldest::new(0, &census));
    assert!(fresh != worn && hasher.hash_one(&fresh) != hasher.hash_one(&worn));
}

#[test]
fn the_checksum_covers_both_buffers_but_not_transient_events_or_registry_order() {
    fn checksum(events: &impl SerdeRegistry) -> u64 {
        Checksum::new().events(events).unwrap().finish()
    }
    wire_events! { struct A(u8); struct B(u8); #[event(transient)] struct Flash; }
    events!(struct One<A, B, Flash>);
    events!(struct Other<B, A>);

    let (mut one, mut other) = (One::new(), Other::new());
    let mut seen = vec![checksum(&one)];
    one.send(Flash);
    assert_eq!(checksum(&one), seen[0]);
    one.send(A(1));
    seen.push(checksum(&one));
    one.swap_buffers();
    seen.push(checksum(&one));
    other.send(B(1));
    seen.push(checksum(&other));
    assert_eq!(std::collections::BTreeSet::from_iter(&seen).len(), 4);
    assert_eq!(checksum(&frame(|other: &mut Other| other.send(A(1)))), checksum(&one));
}

#[test]
fn impossible_states_are_errors() {
    #[track_caller]
    fn refuse<Q: DeserializeOwned + std::fmt::Debug>(
        field: &str,
        value: serde_json::Value,
        reason: &str,
    ) {
        let mut state = json!({"total": 9, "drained": 0, "dropped": 0, "history": [], "readable": [1, 2], "pending": [3]});
        assert!(serde_json::from_value::<Q>(json!({ "V1": state })).is_ok());
        state[field] = value;
        assert_contains(serde_json::from_value::<Q>(json!({ "V1": state })).unwrap_err(), reason);
    }
    refuse::<RingQueue<u8, 2>>("pending", json!([1, 2, 3]), "over its capacity");
    refuse::<RingQueue<u8, 2, DropOldest>>("readable", json!([1, 2, 3]), "over its capacity");
    refuse::<RingQueue<u8, 2>>("drained", json!(3), "more than a frame");
    refuse::<HistoryQueue<u8, 2>>("history", json!([1, 2, 3]), "history is longer");
    refuse::<HistoryQueue<u8, 2>>("drained", json!(1), "cannot be drained");
    refuse::<EventQueue<u8>>("history", json!([1]), "history is longer");
    refuse::<EventQueue<u8>>("total", json!(1), "`total` is less");
    refuse::<EventQueue<u8>>("total", json!(u64::MAX), "out of range");
    refuse::<EventQueue<u8>>("dropped", json!(1), "only a ring");

    let timers = |next_id: u64, ids: &[u64]| {
        let timers: Vec<_> =
            ids.iter().map(|id| json!({"id": id, "ticks": 1, "event": [0]})).collect();
        serde_json::from_value::<Timers<Plain>>(
            json!({"V1": {"next_id": next_id, "timers": timers}}),
        )
    };
    assert_contains(timers(2, &[2]).unwrap_err(), "not below `next_id`");
    assert_contains(timers(2, &[1, 1]).unwrap_err(), "same id");
    assert_contains(timers(u64::MAX, &[]).unwrap_err(), "out of range");
    let reader =
        serde_json::from_value::<EventReader<u8>>(json!({"V1": {"next": null, "missed": 1}}));
    assert_contains(reader.unwrap_err(), "before it was bound");
}
