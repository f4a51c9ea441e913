//! The files in `tests/data` are format 1 as it was released. Never regenerate them.

use std::collections::BTreeMap;
use std::io::Cursor;

use event_core::prelude::*;
use event_core::{RecordingError, Replay, Schema};

use super::walker::{FORMAT_1, Walker, feed, play};
use crate::support::{frame, wire_events};

const RECORDING: &[u8] = include_bytes!("../../data/v1.evlog");
const SCHEMA: &str = include_str!("../../data/v1.schema.json");

wire_events! {
    #[event(input)]
    struct Join { name: String, id: uuid::Uuid, color: (u8, u8, u8) }
    #[event(name = "Damage")]
    struct DamageV1(u8);
    #[event(version = 2, from = DamageV1)]
    struct Damage { amount: i32, critical: bool, source: Source }
    enum Source { Fall, Trap(f32), Chain(Vec<Source>), Player { id: u64, weapon: Option<char> } }
    struct Scores(BTreeMap<String, u128>, (i8, i16, u16, u32, i64, i128, f64));
    struct Tick;
}
events!(#[derive(Debug, PartialEq)] struct Game<Join, Damage, Scores, Tick>);

impl From<DamageV1> for Damage {
    fn from(old: DamageV1) -> Self {
        Self { amount: old.0.into(), critical: false, source: Source::Fall }
    }
}

fn frames() -> [Game; 3] {
    let chain = Source::Chain(vec![Source::Fall, Source::Player { id: 7, weapon: Some('⚔') }]);
    [
        frame(|events: &mut Game| {
            events.send(Join {
                name: "Zoë\x1b[2J\u{9b}".into(),
                id: uuid::Uuid::from_u128(1),
                color: (255, 128, 0),
            });
            events.send(Tick);
        }),
        Game::new(),
        frame(|events: &mut Game| {
            events.send(Damage { amount: -300, critical: true, source: Source::Trap(1.5) });
            events.send(Damage { amount: 12, critical: false, source: chain });
            events.send(Scores(
                [("Zoë".into(), u128::MAX)].into(),
                (-1, -2, 3, 4, -5, i128::MIN, f64::INFINITY),
            ));
            events.send_batch([Tick, Tick]);
        }),
    ]
}

#[test]
fn the_recording_opens_whole() {
    let mut replay = Replay::<Game, _>::new(RECORDING).unwrap();
    assert_eq!(replay.metadata()["seed"], "42");
    for expected in frames() {
        assert_eq!(frame::<Game>(|events| assert!(replay.feed_all(events).unwrap())), expected);
    }
    assert!(!replay.feed_all(&mut Game::new()).unwrap());
}

#[test]
fn the_schema_file_opens_with_the_same_fingerprint() {
    let (committed, current) = (Schema::from_json(SCHEMA).unwrap(), Schema::of::<Game>().unwrap());
    assert_eq!(current, committed);
    assert_eq!([committed.fingerprint(), current.fingerprint()], [0x460d869d7b0a2deb; 2]);
}

#[test]
fn a_schema_with_no_aliases_is_still_written_in_format_1() {
    assert_eq!(Schema::of::<Game>().unwrap().to_json(), SCHEMA);
}

#[test]
fn it_has_no_checkpoints_and_seeks_to_its_start() {
    let mut replay = Replay::new(Cursor::new(FORMAT_1)).unwrap();
    play(&mut replay).unwrap();
    assert_eq!((replay.seek(1).unwrap(), replay.frames()), (None, 0));
    assert!(feed(&mut replay).unwrap());
}

const END_MARK: usize = 10;
const WALK_FRAME: usize = 15;

/// Where a frame of the walk starts.
fn offset(frame: usize) -> usize {
    FORMAT_1.len() - END_MARK - (40 - frame) * WALK_FRAME
}

/// How many frames of the walk were read, each as it was written, and why no more.
fn read_damaged(file: &[u8]) -> (u64, RecordingError) {
    match Replay::new(file) {
        Ok(mut replay) => play(&mut replay).map_err(|error| (replay.frames(), error)).unwrap_err(),
        Err(error) => (0, error),
    }
}

fn frames_before(at: usize) -> u64 {
    (1..=40).filter(|&frame| offset(frame) <= at).count() as u64
}

#[test]
fn a_recording_cut_at_any_byte_gives_every_whole_frame_and_then_truncated() {
    for len in 1..FORMAT_1.len() {
        let (read, RecordingError::Truncated { frames, .. }) = read_damaged(&FORMAT_1[..len])
        else {
            panic!("{len}")
        };
        assert_eq!([read, frames], [frames_before(len); 2]);
    }
}

#[test]
fn any_corrupt_byte_gives_every_earlier_frame_and_then_corrupt() {
    for at in 0..FORMAT_1.len() {
        // CRCs are linear, so every change to one length stands for that change to all lengths.
        let is_length = (offset(0)..offset(0) + 4).contains(&at);
        for flip in (1..=255_u8).filter(|flip| is_length || [1, 0x80, 0xff].contains(flip)) {
            let mut file = FORMAT_1.to_vec();
            file[at] ^= flip;
            let (read, RecordingError::Corrupt { frames, .. }) = read_damaged(&file) else {
                panic!("{at}")
            };
            assert_eq!([read, frames], [frames_before(at); 2]);
        }
    }
}

#[test]
fn a_frame_that_is_lost_whole_is_corruption() {
    let file = [&FORMAT_1[..offset(1)], &FORMAT_1[offset(2)..]].concat();
    let mut replay = Replay::<Walker, _>::new(file.as_slice()).unwrap();
    assert!(matches!(replay.skip_frames(9), Err(RecordingError::Corrupt { frames: 1, .. })));
    assert!(matches!(replay.skip_frames(9), Err(RecordingError::Stopped)));
}
