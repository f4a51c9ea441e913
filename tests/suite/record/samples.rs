//! `tests/data/v2.evlog` and `v4.walk.evlog` are as a hand-written loop wrote them in those formats. Never
//! regenerate them.

use std::io::Cursor;

use event_core::{FlightRecorder, RecordingError, Replay};

use super::walker::{Step, Walker, advance, checked, play, state};

const FORMAT_2: &[u8] = include_bytes!("../../data/v2.evlog");
const FORMAT_4: &[u8] = include_bytes!("../../data/v4.walk.evlog");

/// Frames 4 to 15, with a checkpoint before each even one. The queue is reset before frame 10, and the last
/// frame was refused.
fn write() -> Vec<u8> {
    let (mut flight, mut events) = (FlightRecorder::new(1000).unwrap(), Walker::new());
    for frame in 0..16 {
        if frame >= 4 && frame % 2 == 0 {
            flight.checkpoint(&state(frame)).unwrap();
        }
        if frame == 10 {
            events.reset();
        }
        if frame == 15 {
            events.send_batch((0..1000).map(Step));
        }
        assert_eq!(flight.record(advance(&mut events, frame)).is_err(), frame == 15);
    }
    flight.write_to(Vec::new(), &[("seed", "42")]).unwrap()
}

#[test]
fn each_recording_opens_whole_and_seeks() {
    for file in [FORMAT_2, FORMAT_4] {
        let mut replay = Replay::<Walker, _>::new(Cursor::new(file)).unwrap();
        assert_eq!((replay.metadata()["seed"].as_str(), replay.frames()), ("42", 4));
        assert!(matches!(play(&mut replay), Err(RecordingError::Refused { frame: 15, .. })));
        play(&mut replay).unwrap();
        assert_eq!(replay.frames(), 16);
        for frame in 0..16 {
            assert_eq!(checked(replay.seek(frame).unwrap()), (frame >= 4).then_some(frame / 2 * 2));
        }
    }
}

#[test]
fn a_hand_written_loop_still_writes_these_records() {
    // The wording of a refusal is free to change, and with it all that follows.
    let refusal = FORMAT_4.windows(4).position(|text| text == b"its ").unwrap() - 10;
    assert_eq!(write()[..refusal], FORMAT_4[..refusal]);
}
