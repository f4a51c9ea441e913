//! A replay does not go on from the wrong state.

use std::io::Cursor;

use event_core::{FlightRecorder, Recorder, RecordingError, Replay};

use super::walker::{Step, Walker, advance, checked, record_to, state};
use crate::support::assert_contains;

#[test]
fn a_file_that_starts_in_mid_game_is_simulated_only_from_a_checkpoint() {
    let (mut flight, mut events) = (FlightRecorder::new(400).unwrap(), Walker::new());
    for frame in 0..100 {
        if frame % 10 == 0 {
            flight.checkpoint(&state(frame)).unwrap();
        }
        flight.record(advance(&mut events, frame)).unwrap();
    }
    let file = flight.write_to(Vec::new(), &[]).unwrap();
    let mut replay = Replay::new(Cursor::new(&file)).unwrap();
    let (first, mut events) = (replay.frames(), Walker::new());
    let assert_refused = |replay: &mut Replay<_, _>| {
        let fed = replay.feed_inputs(&mut Walker::new());
        assert!(
            matches!(fed, Err(RecordingError::StartsInMidGame { frame, .. }) if frame == first)
        );
    };
    assert_refused(&mut replay);
    assert_eq!(checked(replay.checkpoint().unwrap()), Some(first));
    assert!(replay.feed_inputs(&mut events).unwrap());
    events.swap_buffers();
    assert_eq!(events.read::<Step>(), [Step(first)]);

    assert_eq!(replay.seek(first - 1).unwrap(), None);
    assert_refused(&mut replay);
    assert!(replay.feed_all(&mut events).unwrap());
}

#[test]
fn an_input_that_is_pending_already_does_not_run_twice() {
    let file = record_to(Vec::new(), 1, |_| true);
    for feed in [Replay::feed_inputs, Replay::feed_all] {
        let (mut replay, mut events) = (Replay::new(file.as_slice()).unwrap(), Walker::new());
        replay.checkpoint().unwrap();
        events.send(Step(0));
        assert_contains(feed(&mut replay, &mut events).unwrap_err(), "`Step`: some are pending");
        events.step.clear();
        assert!(feed(&mut replay, &mut events).unwrap());
        assert_eq!(events.step.pending_len(), 1);
        assert!(!feed(&mut replay, &mut events).unwrap());
    }
}

/// A game that is reset before frame 10, with a checkpoint before each third and each fifth frame.
fn with_jumps(first_recorded: u64) -> Vec<u8> {
    let (mut recorder, mut events) = (Recorder::new(Vec::new()).unwrap(), Walker::new());
    for frame in 0..15 {
        if frame == 10 {
            events.reset();
        }
        if frame >= first_recorded && (frame % 5 == 0 || frame % 3 == 0) {
            recorder.checkpoint(&[]).unwrap();
        }
        advance(&mut events, frame);
        if frame >= first_recorded {
            recorder.record(&events).unwrap();
        }
    }
    recorder.finish().unwrap()
}

#[test]
fn a_checkpoint_that_was_needed_is_not_passed_over_in_silence() {
    type Replaying<'a> = Replay<Walker, &'a [u8]>;
    let needed = |file: &[u8], before_frame: fn(&mut Replaying<'_>, &mut Walker)| {
        let (mut replay, mut events) = (Replay::new(file).unwrap(), Walker::new());
        loop {
            before_frame(&mut replay, &mut events);
            match replay.feed_inputs(&mut events) {
                Ok(true) => events.swap_buffers(),
                Ok(false) => return None,
                Err(RecordingError::CheckpointNeeded { frame, .. }) => return Some(frame),
                Err(error) => panic!("{error}"),
            }
        }
    };
    let (whole, late) = (with_jumps(0), with_jumps(5));
    assert_eq!([needed(&whole, |_, _| {}), needed(&late, |_, _| {})], [Some(10), Some(0)]);
    assert_eq!(needed(&late, |replay, _| drop(replay.checkpoint())), None);
    // A game that makes the same jump by itself needs no checkpoint.
    let resets = |replay: &mut Replaying<'_>, events: &mut Walker| {
        if replay.frames() == 10 {
            events.reset();
        }
    };
    assert_eq!(needed(&whole, resets), None);
}

#[test]
fn a_frame_that_is_refused_for_a_pending_input_keeps_its_checkpoint() {
    let file = record_to(Vec::new(), 3, |frame| frame == 1);
    let refused_at_frame_1 = || {
        let (mut replay, mut events) = (Replay::new(Cursor::new(&file)).unwrap(), Walker::new());
        assert!(replay.feed_inputs(&mut events).unwrap());
        for _attempt in 0..2 {
            assert_contains(replay.feed_inputs(&mut events).unwrap_err(), "some are pending");
        }
        replay
    };
    let mut replay = refused_at_frame_1();
    assert_eq!(checked(replay.checkpoint().unwrap()), Some(1));
    assert_eq!(replay.checkpoint().unwrap(), None);

    // The checkpoint is not offered before any other frame.
    let [mut fed, mut skipped, mut rewound] = [(); 3].map(|()| refused_at_frame_1());
    fed.feed_inputs(&mut Walker::new()).unwrap();
    skipped.skip_frames(1).unwrap();
    rewound.seek(0).unwrap();
    for mut replay in [fed, skipped, rewound] {
        assert_eq!(replay.checkpoint().unwrap(), None);
    }
}

#[test]
fn a_checkpoint_before_skipped_frames_does_not_excuse_a_later_jump() {
    let file = with_jumps(5);
    let feed_after_skipping = |frames| {
        let mut replay = Replay::new(file.as_slice()).unwrap();
        replay.checkpoint().unwrap().unwrap();
        replay.skip_frames(frames).unwrap();
        let mut events = Walker::new();
        advance(&mut events, 0);
        replay.feed_inputs(&mut events)
    };
    assert!(feed_after_skipping(0).unwrap());
    let fed = feed_after_skipping(5);
    assert!(matches!(fed, Err(RecordingError::CheckpointNeeded { frame: 5, .. })), "{fed:?}");
}
