//! Files that are no recordings, and hostile ones.

use event_core::__private::inspect::{Block, ValueReader};
use event_core::{Limits, RecordingError, Replay, Schema};

use super::walker::{FORMAT_1, Walker};
use crate::support::assert_contains;

fn refusal(file: &[u8]) -> RecordingError {
    Replay::<Walker, _>::new(file).unwrap_err()
}

#[test]
fn other_files_get_their_own_messages() {
    let mut newer = FORMAT_1.to_vec();
    newer[8] = 3;
    let checksum = crc32fast::hash(&newer[..12]);
    newer[12..16].copy_from_slice(&checksum.to_le_bytes());

    assert_contains(refusal(&newer), "has format 3, but this build reads only formats 1 and 2");
    assert_contains(refusal(b""), "the file is empty");
    assert_contains(refusal(b"hi"), "not a recording");
    assert_contains(refusal(b"\x89PNG\r\n\x1a\n and the rest of it"), "not a recording");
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
