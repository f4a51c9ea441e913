//! Damaged and hostile recordings.

use event_core::__private::inspect::{Block, ValueReader};
use event_core::prelude::*;
use event_core::{Limits, RecordingError, Replay, Schema};

use crate::support::{assert_contains, frame, record, wire_events};

wire_events!(
    struct Step(u32);
);
events!(<Step>);

const END_MARK: usize = 10;

fn recording(frames: u32) -> Vec<u8> {
    let frames =
        (0..frames).map(|n| frame(|events: &mut Events| events.send_batch((0..n).map(Step))));
    record(&frames.collect::<Vec<_>>())
}

/// How many frames were read, each as it was written, and how the reading ended.
fn read(file: &[u8]) -> (u64, Result<(), RecordingError>) {
    let mut frames = 0;
    let ended = Replay::new(file).and_then(|mut replay| {
        let mut events = Events::new();
        while replay.feed_all(&mut events)? {
            events.swap_buffers();
            assert!(events.drain::<Step>().eq((0..frames as u32).map(Step)));
            frames += 1;
        }
        Ok(())
    });
    (frames, ended)
}

/// How many of the 4 frames lie wholly before byte `at`.
fn frames_before(at: usize) -> u64 {
    (1..=4).filter(|&frames| recording(frames).len() - END_MARK <= at).count() as u64
}

#[test]
fn a_recording_cut_at_any_byte_gives_every_whole_frame_and_then_truncated() {
    let file = recording(4);
    assert!(matches!(read(&file), (4, Ok(()))));
    for len in 1..file.len() {
        let (read, Err(RecordingError::Truncated { frames, .. })) = read(&file[..len]) else {
            panic!("{len}")
        };
        assert_eq!([read, frames], [frames_before(len); 2]);
    }
}

#[test]
fn any_corrupt_byte_gives_every_earlier_frame_and_then_corrupt() {
    let file = recording(4);
    let first_frame = recording(0).len() - END_MARK;
    for at in 0..file.len() {
        // CRCs are linear, so every change to one length stands for that change to all lengths.
        let is_length = (first_frame..first_frame + 4).contains(&at);
        let expected = frames_before(at);
        for flip in (1..=255_u8).filter(|flip| is_length || [1, 0x80, 0xff].contains(flip)) {
            let mut file = file.clone();
            file[at] ^= flip;
            let (read, Err(RecordingError::Corrupt { frames, .. })) = read(&file) else {
                panic!("{at}")
            };
            assert_eq!([read, frames], [expected; 2]);
        }
    }
}

#[test]
fn a_frame_that_is_lost_whole_is_corruption() {
    let mut file = recording(4);
    file.drain(recording(1).len() - END_MARK..recording(2).len() - END_MARK);
    let mut replay = Replay::<Events, _>::new(file.as_slice()).unwrap();
    assert!(matches!(replay.skip_frames(9), Err(RecordingError::Corrupt { frames: 1, .. })));
    assert!(matches!(replay.skip_frames(9), Err(RecordingError::Stopped)));
}

#[test]
fn other_files_get_their_own_messages() {
    let mut newer = recording(1);
    newer[8] = 3;
    let checksum = crc32fast::hash(&newer[..12]);
    newer[12..16].copy_from_slice(&checksum.to_le_bytes());

    assert_contains(
        read(&newer).1.unwrap_err(),
        "has format 3, but this build reads only formats 1 and 2",
    );
    assert_contains(read(b"").1.unwrap_err(), "the file is empty");
    assert_contains(read(b"hi").1.unwrap_err(), "not a recording");
    assert_contains(
        read(b"\x89PNG\r\n\x1a\n and the rest of it").1.unwrap_err(),
        "not a recording",
    );
}

fn decode_by_schema(types: &[String], count: usize, payload: &[u8]) -> String {
    let named = types
        .iter()
        .enumerate()
        .map(|(n, shape)| format!(r#"{{"name": "{n}", "shape": {shape}}}"#));
    let types = named.collect::<Vec<_>>().join(",");
    let event = r#"{"name": "E", "version": 1, "shape": {"type": "0"}}"#;
    let schema =
        Schema::from_json(format!(r#"{{"format": 1, "events": [{event}], "types": [{types}]}}"#))
            .unwrap();
    assert!(schema.changes_from(&schema).is_empty() && schema.fingerprint() != 0);

    let mut limits = Limits::default();
    limits.elements = 50_000;
    let mut reader = ValueReader::new(&schema, limits);
    reader.events(Block { index: 0, count, payload }).find_map(Result::err).unwrap().to_string()
}

#[test]
fn a_hostile_schema_cannot_hang_or_overflow_the_dynamic_decoder() {
    let pair_of = |n: usize| format!(r#"{{"tuple": [{{"type": "{n}"}}, {{"type": "{n}"}}]}}"#);
    let doubling: Vec<_> = (1..100).map(pair_of).chain([r#""unit""#.into()]).collect();
    assert_contains(decode_by_schema(&doubling, 1, &[]), "`elements` limit");
    assert_contains(decode_by_schema(&[pair_of(0)], 1, &[]), "`depth` limit");
    assert_contains(decode_by_schema(&[r#""unit""#.into()], usize::MAX, &[]), "`elements` limit");
    assert_contains(
        decode_by_schema(&[r#"{"seq": "unit"}"#.into()], 1, &[0xff, 0xff, 0x7f]),
        "`elements` limit",
    );
    assert_contains(decode_by_schema(&[r#"{"enum": []}"#.into()], 1, &[0]), "no variant 0");
}
