//! After a panic at any call of user code, no event arrives twice and no hole is silent.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use event_core::prelude::*;
use event_core::{FlightRecorder, Recorder, RecordingError, Replay};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::walker::{self, Walker, checked, play, record_to};
use crate::injection::{at_every_call, user_code};
use crate::support::{assert_contains, frame, wire_events};

fn write<S: Serializer>(value: &u8, to: S) -> Result<S::Ok, S::Error> {
    user_code();
    value.serialize(to)
}

fn read<'de, D: Deserializer<'de>>(from: D) -> Result<u8, D::Error> {
    user_code();
    u8::deserialize(from)
}

wire_events! {
    struct Early(u8);
    struct Touchy(#[serde(serialize_with = "write", deserialize_with = "read")] u8);
}
events!(struct Game<Early, Touchy>);

fn advance(events: &mut Game, value: u8) -> &Game {
    events.send(Early(value));
    events.send_batch([Touchy(value), Touchy(value)]);
    events.swap_buffers();
    events
}

/// The value of the next frame, which must be whole, or `None` for one that was refused.
fn next_value(replay: &mut Replay<Game, impl Read>) -> Option<u8> {
    let events = frame(|events: &mut Game| match replay.feed_all(events) {
        Err(RecordingError::Refused { reason, .. }) => assert_contains(reason, "panic"),
        fed => assert!(fed.unwrap()),
    });
    let values: Vec<_> = events.read::<Early>().iter().map(|early| early.0).collect();
    assert!(events.read::<Touchy>().iter().map(|touchy| touchy.0).eq(values.repeat(2)));
    assert!(values.len() <= 1);
    values.first().copied()
}

fn values(file: &[u8], frames: u64) -> Vec<Option<u8>> {
    let mut replay = Replay::new(file).unwrap();
    let values = (0..frames).map(|_| next_value(&mut replay)).collect();
    assert!(!replay.feed_all(&mut Game::new()).unwrap());
    values
}

#[test]
fn a_frame_whose_encoding_panicked_is_marked_unless_it_is_recorded_again() {
    for next in ["again", "frame", "checkpoint", "end"] {
        at_every_call(
            || (Recorder::seekable(Vec::new(), &[]).unwrap(), Game::new()),
            |(recorder, events)| recorder.record(advance(events, 0)).unwrap(),
            |(mut recorder, mut events)| {
                let mut expected = vec![(recorder.frames() == 1).then_some(0)];
                match next {
                    "again" => {
                        assert_eq!(recorder.record(&events).is_ok(), expected == [None]);
                        expected = vec![Some(0)];
                    }
                    "frame" => {
                        recorder.record(advance(&mut events, 1)).unwrap();
                        expected.push(Some(1));
                    }
                    "checkpoint" => recorder.checkpoint(b"").unwrap(),
                    _ => {}
                }
                assert_eq!(values(&recorder.finish().unwrap(), expected.len() as u64), expected);
            },
        );
    }
}

#[test]
fn a_flight_recorder_marks_such_a_frame() {
    at_every_call(
        || (FlightRecorder::new(999).unwrap(), Game::new()),
        |(flight, events)| flight.record(advance(events, 0)).unwrap(),
        |(mut flight, mut events)| {
            let first = (flight.frames() == 1).then_some(0);
            assert_eq!(values(&flight.write_to(Vec::new(), &[]).unwrap(), 1), [first]);
            flight.record(advance(&mut events, 1)).unwrap();
            assert_eq!(values(&flight.write_to(Vec::new(), &[]).unwrap(), 2), [first, Some(1)]);
        },
    );
}

#[test]
fn a_panic_in_feed_or_verify_sends_nothing_later_and_leaves_verify_strict() {
    let (mut recorder, mut events) = (Recorder::new(Vec::new()).unwrap(), Game::new());
    (0..2).for_each(|value| recorder.record(advance(&mut events, value)).unwrap());
    let file = recorder.finish().unwrap();
    at_every_call(
        || (Replay::new(file.as_slice()).unwrap(), Game::new()),
        |(replay, events)| {
            assert!(replay.feed_all(events).unwrap());
            events.swap_buffers();
            replay.verify(events).unwrap();
        },
        |(mut replay, mut events)| {
            assert!(events.stats().iter().all(|queue| queue.pending == 0));
            assert_eq!(next_value(&mut replay), Some(1));
            replay.verify(advance(&mut events, 1)).unwrap();
            assert_contains(replay.verify(advance(&mut events, 2)).unwrap_err(), "`Early[0]`");
        },
    );
}

/// Moves a few bytes a call, so that a panic can come in the middle of a record.
struct Stream<T>(T);

impl Write for Stream<Vec<u8>> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        user_code();
        self.0.write(&bytes[..bytes.len().min(7)])
    }

    fn flush(&mut self) -> io::Result<()> {
        user_code();
        Ok(())
    }
}

impl Read for Stream<Cursor<&[u8]>> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        user_code();
        self.0.by_ref().take(7).read(bytes)
    }
}

impl Seek for Stream<Cursor<&[u8]>> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        user_code();
        self.0.seek(to)
    }
}

#[test]
fn a_writer_that_panicked_in_a_record_gets_no_other() {
    at_every_call(
        || (Recorder::seekable(Stream(Vec::new()), &[]).unwrap(), Walker::new()),
        |(recorder, events)| {
            recorder.checkpoint(&walker::state(0)).unwrap();
            recorder.record(walker::advance(events, 0)).unwrap();
            recorder.flush().unwrap();
        },
        |(mut recorder, mut events)| {
            if recorder.frames() == 1 {
                return assert_eq!(
                    recorder.finish().unwrap().0,
                    record_to(Vec::new(), 1, |_| true)
                );
            }
            let recorded = recorder.record(walker::advance(&mut events, 0));
            for result in [recorded, recorder.checkpoint(b""), recorder.finish().map(drop)] {
                assert!(matches!(result, Err(RecordingError::Stopped)));
            }
        },
    );
}

#[test]
fn a_reader_that_panicked_stops_the_replay_until_it_seeks() {
    let file = record_to(Vec::new(), 6, |frame| frame % 2 == 0);
    at_every_call(
        || Replay::<Walker, _>::new(Stream(Cursor::new(file.as_slice()))).unwrap(),
        |replay| {
            replay.skip_frames(1).unwrap();
            assert_eq!(checked(replay.seek(3).unwrap()), Some(2));
            play(replay).unwrap();
        },
        |mut replay| {
            assert!(
                matches!(play(&mut replay), Err(RecordingError::Stopped)) || replay.frames() == 6
            );
            assert_eq!(checked(replay.seek(1).unwrap()), Some(0));
            play(&mut replay).unwrap();
        },
    );
}
