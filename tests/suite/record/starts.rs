//! A replay does not go on from the wrong state.

use std::io::Cursor;

use event_core::{FlightRecorder, RecordingError, Replay};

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
