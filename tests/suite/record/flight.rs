use std::io::Cursor;

use event_core::{FlightRecorder, RecordingError, Replay};

use super::walker::{Step, Walker, advance, checked, feed, play, record_to, state};
use crate::support::assert_contains;

fn written(flight: &FlightRecorder<Walker>) -> Replay<Walker, Cursor<Vec<u8>>> {
    Replay::new(Cursor::new(flight.write_to(Vec::new(), &[]).unwrap())).unwrap()
}

fn fly(flight: &mut FlightRecorder<Walker>, events: &mut Walker, frames: u64, every: u64) {
    for frame in flight.frames()..flight.frames() + frames {
        if frame % every == every - 1 {
            flight.checkpoint(&state(frame)).unwrap();
        }
        flight.record(advance(events, frame)).unwrap();
    }
}

#[test]
fn it_always_holds_the_latest_frames_from_a_checkpoint_with_their_true_numbers() {
    for capacity in [70, 71, 139, 500] {
        let (mut flight, mut events) = (FlightRecorder::new(capacity).unwrap(), Walker::new());
        fly(&mut flight, &mut events, 5, 5);
        for frames in 6..120 {
            fly(&mut flight, &mut events, 1, 5);
            let mut replay = written(&flight);
            let first = replay.frames();
            assert_eq!(checked(replay.checkpoint().unwrap()), Some(first));
            play(&mut replay).unwrap();
            assert_eq!(replay.frames(), frames);
            // A frame takes 10 bytes, and a checkpoint with its 5 frames from 63 to 65.
            let (held, capacity) = (frames - first, capacity as u64);
            assert!(held * 10 <= capacity && (first == 4 || held > (capacity / 65 - 1) * 5));
            assert_eq!(checked(replay.seek(u64::MAX).unwrap()), Some(frames / 5 * 5 - 1));
        }
    }
}

#[test]
fn a_game_that_fits_is_written_as_a_recorder_writes_it() {
    let mut flight = FlightRecorder::new(1000).unwrap();
    fly(&mut flight, &mut Walker::new(), 9, 1);
    assert_eq!(flight.write_to(Vec::new(), &[]).unwrap(), record_to(Vec::new(), 9, |_| true));
}

#[test]
fn without_checkpoints_it_holds_the_latest_frames() {
    let mut flight = FlightRecorder::new(100).unwrap();
    assert!(!feed(&mut written(&flight)).unwrap());
    fly(&mut flight, &mut Walker::new(), 50, u64::MAX);
    let mut replay = written(&flight);
    assert_eq!((replay.seek(45).unwrap(), replay.frames()), (None, 40));
    play(&mut replay).unwrap();
    assert_eq!(replay.frames(), 50);
}

#[test]
fn it_takes_its_bytes_once_and_then_allocates_nothing() {
    let peak = |bytes| {
        allocation_counter::measure(|| drop(FlightRecorder::<Walker>::new(bytes).unwrap()))
            .bytes_total
    };
    assert_eq!(peak(30_000) - peak(20_000), 10_000);

    let (mut flight, mut events) = (FlightRecorder::new(2000).unwrap(), Walker::new());
    let mut fly = |frames| {
        for frame in 0..frames {
            if frame % 20 == 0 {
                flight.checkpoint(&[7; 100]).unwrap();
            }
            flight.record(advance(&mut events, frame % 100)).unwrap();
        }
    };
    fly(2);
    assert_eq!(allocation_counter::measure(|| fly(1000)).count_total, 0);
}

#[test]
fn what_cannot_fit_is_an_error_that_drops_nothing() {
    let (mut flight, mut events) = (FlightRecorder::new(400).unwrap(), Walker::new());
    fly(&mut flight, &mut events, 6, 3);
    let too_large = "do not fit in a flight recorder of 400";
    assert_contains(flight.checkpoint(&[0; 400]).unwrap_err(), too_large);
    events.send_batch((0..400).map(Step));
    assert_contains(flight.record(advance(&mut events, 6)).unwrap_err(), too_large);
    fly(&mut flight, &mut events, 1, 3);

    let mut replay = written(&flight);
    assert_eq!(replay.frames(), 2);
    assert!(matches!(play(&mut replay), Err(RecordingError::Refused { frame: 6, .. })));
    play(&mut replay).unwrap();
    assert_eq!(replay.frames(), 8);
    assert!(FlightRecorder::<Walker>::new(usize::MAX).is_err());
}

#[test]
fn checkpoints_that_are_too_far_apart_are_an_error_until_the_next() {
    let (mut flight, mut events) = (FlightRecorder::new(60).unwrap(), Walker::new());
    flight.checkpoint(&state(0)).unwrap();
    fly(&mut flight, &mut events, 4, u64::MAX);
    assert_contains(flight.record(advance(&mut events, 4)).unwrap_err(), "checkpoints more often");
    // An empty frame would fit, but would take the number of the one that did not.
    events.swap_buffers();
    assert_contains(flight.record(&events).unwrap_err(), "frame 5: ");
    assert!(matches!(play(&mut written(&flight)), Err(RecordingError::Refused { frame: 4, .. })));

    fly(&mut flight, &mut events, 2, 7);
    let mut replay = written(&flight);
    assert_eq!(checked(replay.checkpoint().unwrap()), Some(6));
    play(&mut replay).unwrap();
}

#[test]
fn it_checks_that_each_frame_follows_the_last() {
    let (mut flight, mut events) = (FlightRecorder::new(100).unwrap(), Walker::new());
    fly(&mut flight, &mut events, 1, 1);
    assert_contains(flight.record(&events).unwrap_err(), "`Step`: it still has the events");
}
