//! Format 2 has no silent holes, and still allows what games really do.

use event_core::prelude::*;
use event_core::{Recorder, RecordingError, Replay};

use crate::support::{assert_contains, frame, wire_events};

wire_events! {
    #[event(input)]
    struct Press(u8);
    struct Blob(Vec<u8>);
    #[event(transient)]
    struct Menu;
}
events!(#[derive(Clone)] struct Game<Press, Blob, Menu>);

type Tape = Recorder<Game, Vec<u8>>;

fn start() -> (Tape, Game) {
    (Recorder::seekable(Vec::new(), &[]).unwrap(), Game::new())
}

fn tick(recorder: &mut Tape, events: &mut Game, press: u8) -> Result<(), RecordingError> {
    events.send(Press(press));
    events.swap_buffers();
    recorder.record(events)
}

/// The press of each frame, or `None` for a frame that was refused.
fn presses(recorder: Tape) -> Vec<Option<u8>> {
    let (frames, file) = (recorder.frames(), recorder.finish().unwrap());
    let (mut replay, mut events) = (Replay::new(file.as_slice()).unwrap(), Game::new());
    let presses = (0..frames).map(|number| match replay.feed_all(&mut events) {
        Err(RecordingError::Refused { frame, .. }) if frame == number => None,
        fed => {
            assert!(fed.unwrap());
            events.swap_buffers();
            replay.verify(&events).unwrap();
            Some(events.read::<Press>()[0].0)
        }
    });
    let presses = presses.collect();
    assert!(!replay.feed_all(&mut events).unwrap());
    presses
}

#[test]
fn a_refused_frame_is_marked_and_later_frames_keep_their_numbers() {
    let (mut recorder, mut events) = start();
    tick(&mut recorder, &mut events, 0).unwrap();
    events.send(Blob(vec![0; 5 << 20]));
    assert_contains(tick(&mut recorder, &mut events, 1).unwrap_err(), "frame 1: `Blob");
    tick(&mut recorder, &mut events, 2).unwrap();

    let file = recorder.finish().unwrap();
    let mut replay = Replay::<Game, _>::new(file.as_slice()).unwrap();
    assert!(replay.feed_inputs(&mut Game::new()).unwrap());
    let refused = "frame 1 is missing, since the recorder refused it: `Blob";
    assert_contains(replay.feed_inputs(&mut Game::new()).unwrap_err(), refused);
    assert_contains(replay.verify(&Game::new()).unwrap_err(), refused);
    let last = frame(|events: &mut Game| assert!(replay.feed_inputs(events).unwrap()));
    assert_eq!((last.read::<Press>(), replay.frames()), (&[Press(2)][..], 3));
}

#[test]
fn recording_twice_without_a_swap_is_an_error_that_leaves_no_trace() {
    let (mut recorder, mut events) = start();
    tick(&mut recorder, &mut events, 0).unwrap();
    assert_contains(recorder.record(&events).unwrap_err(), "`Press`: it still has the events");
    tick(&mut recorder, &mut events, 1).unwrap();
    assert_eq!(presses(recorder), [Some(0), Some(1)]);
}

#[test]
fn events_that_no_frame_shows_are_an_error_and_a_mark() {
    let hidings: [fn(&mut Game); 3] = [
        |events| events.blob.swap_buffers(),
        |events| events.swap_buffers(),
        |events| {
            events.swap_buffers();
            events.clear();
        },
    ];
    for hide in hidings {
        let (mut recorder, mut events) = start();
        tick(&mut recorder, &mut events, 0).unwrap();
        events.send(Blob(vec![1]));
        hide(&mut events);
        let error = tick(&mut recorder, &mut events, 1).unwrap_err();
        assert_contains(error, "frame 1: `Blob`: 1 of its events came and went");
        tick(&mut recorder, &mut events, 2).unwrap();
        assert_eq!(presses(recorder), [Some(0), None, Some(2)]);
    }
}

#[test]
fn a_queue_that_missed_the_swap_is_an_error_and_a_mark() {
    let (mut recorder, mut events) = start();
    tick(&mut recorder, &mut events, 0).unwrap();
    events.send(Blob(vec![1]));
    events.blob.swap_buffers();
    assert_contains(recorder.record(&events).unwrap_err(), "`Press`: it still has the events");
    assert_eq!(presses(recorder), [Some(0), None]);
}

#[test]
fn verify_sees_events_that_only_the_replay_hid() {
    let (mut recorder, mut events) = start();
    (0..2).for_each(|press| tick(&mut recorder, &mut events, press).unwrap());
    let file = recorder.finish().unwrap();

    let (mut replay, mut events) = (Replay::new(file.as_slice()).unwrap(), Game::new());
    let mut verify_next = |events: &mut Game| {
        assert!(replay.feed_inputs(events).unwrap());
        events.swap_buffers();
        replay.verify(events).and_then(|()| replay.verify(events))
    };
    verify_next(&mut events).unwrap();
    events.send(Blob(vec![1]));
    events.blob.swap_buffers();
    assert_contains(verify_next(&mut events).unwrap_err(), "frame 1: `Blob`: 1 of its events");
}

#[test]
fn a_pause_a_drain_and_a_clear_need_no_checkpoint() {
    let (mut recorder, mut events) = start();
    tick(&mut recorder, &mut events, 0).unwrap();
    for _ in 0..3 {
        events.send(Menu);
        events.menu.swap_buffers();
    }
    tick(&mut recorder, &mut events, 1).unwrap();
    assert_eq!(events.drain::<Press>().count(), 1);
    tick(&mut recorder, &mut events, 2).unwrap();
    events.send(Press(9));
    events.clear();
    tick(&mut recorder, &mut events, 3).unwrap();
    assert_eq!(presses(recorder), [0, 1, 2, 3].map(Some));
}

#[test]
fn a_new_match_and_a_loaded_save_need_a_checkpoint() {
    let load: fn(&mut Game) =
        |events| events.restore(&frame(|save: &mut Game| save.send_batch([7, 8, 9].map(Press))));
    for (change, cause) in [(load, "came and went"), (event_core::Registry::reset, "went back")] {
        for has_checkpoint in [false, true] {
            let (mut recorder, mut events) = start();
            (0..2).for_each(|press| tick(&mut recorder, &mut events, press).unwrap());
            change(&mut events);
            if has_checkpoint {
                recorder.checkpoint(b"").unwrap();
                tick(&mut recorder, &mut events, 2).unwrap();
            } else {
                assert_contains(tick(&mut recorder, &mut events, 2).unwrap_err(), cause);
            }
            assert_eq!(presses(recorder), [Some(0), Some(1), has_checkpoint.then_some(2)]);
        }
    }
}

#[test]
fn a_replay_may_load_each_checkpoint_and_verify_on() {
    let (mut recorder, _) = start();
    for press in 0..3 {
        recorder.checkpoint(b"a new match").unwrap();
        tick(&mut recorder, &mut Game::new(), press).unwrap();
    }
    let file = recorder.finish().unwrap();
    let mut replay = Replay::new(file.as_slice()).unwrap();
    while replay.checkpoint().unwrap().is_some() {
        let events = frame(|events: &mut Game| assert!(replay.feed_inputs(events).unwrap()));
        replay.verify(&events).unwrap();
    }
    assert_eq!(replay.frames(), 3);
}

#[test]
fn a_rollback_game_records_copies_of_its_confirmed_frames() {
    let (mut recorder, mut events) = start();
    for press in 0..4 {
        let snapshot = events.clone();
        events.send_batch([Press(9), Press(9)]);
        events.swap_buffers();
        events.restore(&snapshot);
        events.send(Press(press));
        events.swap_buffers();
        recorder.record(&events.clone()).unwrap();
    }
    assert_eq!(presses(recorder), [0, 1, 2, 3].map(Some));
}
