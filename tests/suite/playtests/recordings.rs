//! Which files `replay` and `shrink` read.

use event_core::{FlightRecorder, Recorder, Simulation, prelude::*};
use event_playtest::{Playtest, PlaytestError, Shrinking};
use serde::{Deserialize, Serialize};

use super::ruled::{Events, Key, assert_says, count, playtest, recording};

#[test]
fn a_replay_is_unshrunk_and_compares_nothing() {
    let file = recording(count, [Some(Key::B), None, Some(Key::A), Some(Key::A)]);
    assert_eq!(playtest(|game, _, _| game.count -= 9).replay(file.as_slice()).unwrap(), None);
    let playtest =
        playtest(count).invariant(|game, _| assert_eq!(game.count, 0)).allow(|_, _: &Key| false);
    let failure = playtest.replay(file.as_slice()).unwrap().unwrap();
    assert_eq!(
        (failure.inputs(), failure.frames(), failure.shrinking()),
        (2, 3, Shrinking::Skipped)
    );
    assert_eq!(playtest.shrink(file.as_slice()).unwrap().unwrap().inputs(), 1);
}

#[derive(Event, Serialize, Deserialize)]
#[event(name = "Key")]
pub enum OldKey {
    A,
    B,
    Number(i32),
}

#[derive(Event, Serialize, Deserialize)]
#[event(name = "Key", version = 2, from = OldKey)]
pub struct NewKey {
    is_a: bool,
}

impl From<OldKey> for NewKey {
    fn from(old: OldKey) -> Self {
        Self { is_a: matches!(old, OldKey::A) }
    }
}

events!(pub struct NewEvents<NewKey>);

/// A later build of the ruled game, in which no event is marked as an input.
#[derive(Default, Serialize, Deserialize)]
pub struct NewGame {
    #[serde(alias = "count")]
    presses: i64,
}

impl Simulation for NewGame {
    type Events = NewEvents;
    const REMOVED_FIELDS: &[&str] = &["frame", "map", "forgotten"];
    fn tick(&mut self, events: &mut NewEvents) {
        assert!(!events.read::<NewKey>().iter().any(|key| key.is_a));
    }
}

#[test]
fn a_replay_survives_a_migration_and_the_loss_of_other_events() {
    let file = recording(count, [Key::Number(4), Key::B, Key::A].map(Some));
    let failure = Playtest::new(|_| NewGame::default()).replay(file.as_slice()).unwrap().unwrap();
    assert_says(failure, "frame 1: Key { is_a: false }\n  frame 2: Key { is_a: true }");
}

#[test]
fn a_damaged_file_never_passes_unless_it_ends_inside_a_tick() {
    let file = recording(count, [Some(Key::A); 3]);
    let playtest = playtest(count).invariant(|game, _| assert!(game.count < 3));
    let mut passes = 0;
    for len in (0..file.len()).rev().take(200).chain([0, 5]) {
        passes += usize::from(matches!(playtest.replay(&file[..len]), Ok(None)));
    }
    assert_eq!(passes, 2, "after the inputs of the first and of the second frame");
    assert_says(playtest.shrink(b"a save".as_slice()).unwrap_err(), "not a recording");
}

#[test]
fn a_hand_written_loop_is_played_from_a_new_game() {
    let (mut events, mut recorder) = (Events::new(), Recorder::seekable(Vec::new(), &[]).unwrap());
    let mut flight = FlightRecorder::new(256).unwrap();
    for _ in 0..100 {
        events.send(Key::A);
        events.swap_buffers();
        recorder.record(&events).unwrap();
        flight.record(&events).unwrap();
    }
    let playtest = playtest(count).invariant(|game, _| assert!(game.count < 2));
    let failure = playtest.shrink(recorder.finish().unwrap().as_slice()).unwrap().unwrap();
    assert_says(failure, "2 inputs in 2 frames, from a new game with seed 0");
    let late = playtest.shrink(flight.write_to(Vec::new(), &[]).unwrap().as_slice());
    assert!(matches!(late, Err(PlaytestError::NoFirstState { .. })));
}

#[test]
fn a_search_starts_from_a_file_that_is_cut_off_but_not_from_a_corrupt_one() {
    let mut file = recording(count, [Some(Key::A); 5]);
    let explore = |file: &[u8]| playtest(count).start_from(file).frames(0).explore();
    let place = file.len() - 30;
    explore(&file[..place]).unwrap().assert_passed();
    file[place] ^= 1;
    assert_says(explore(&file).unwrap_err(), "the recording is corrupt after");
}

#[test]
fn a_search_names_a_frame_that_its_recording_lacks() {
    let (mut events, mut recorder) = (Events::new(), Recorder::seekable(Vec::new(), &[]).unwrap());
    // The recorder refuses the second frame, since it is over the limit.
    let mut limits = event_core::Limits::default();
    limits.bytes = 100;
    recorder = recorder.with_limits(limits);
    for keys in [1, 300, 1] {
        events.send_batch(vec![Key::A; keys]);
        events.swap_buffers();
        assert_eq!(recorder.record(&events).is_err(), keys == 300);
    }
    let playtest = playtest(count).start_from(recorder.finish().unwrap()).frames(0);
    assert_says(playtest.explore().unwrap(), "was played only in part: frame 1 is missing");
}
