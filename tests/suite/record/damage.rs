//! Files that are no recordings, and hostile ones.

use event_core::inspect::{Reader, is_recording};
use event_core::{Limits, RecordingError, Replay, Schema};

use super::walker::{FORMAT_1, Walker};
use crate::support::assert_contains;

fn refusal(file: &[u8]) -> RecordingError {
    Replay::<Walker, _>::new(file).unwrap_err()
}

#[test]
fn other_files_get_their_own_messages() {
    let mut newer = FORMAT_1.to_vec();
    newer[8] = 5;
    let checksum = crc32fast::hash(&newer[..12]);
    newer[12..16].copy_from_slice(&checksum.to_le_bytes());

    assert_contains(refusal(&newer), "has format 5, but this build reads only formats 1 to 4");
    assert_contains(refusal(b""), "the file is empty");
    assert_contains(refusal(b"hi"), "not a recording");
    assert_contains(refusal(b"\x89PNG\r\n\x1a\n and the rest of it"), "not a recording");
}

#[test]
fn a_cut_or_damaged_recording_is_known_for_one() {
    let mut damaged = FORMAT_1.to_vec();
    damaged[0] ^= 1;
    assert!([FORMAT_1, &FORMAT_1[..3], &damaged].into_iter().all(is_recording));
    assert!(![&b""[..], b"{}", br#"{"format": 1, "events": []}"#].into_iter().any(is_recording));
}

fn decode_by_schema(types: &[String], count: usize, payload: &[u8]) -> String {
    let named = types
        .iter()
        .enumerate()
        .map(|(n, shape)| format!(r#"{{"name": "{n}", "shape": {shape}}}"#));
    let types = named.collect::<Vec<_>>().join(",");
    let event = r#"{"name": "E", "version": 1, "shape": {"type": "0"}}"#;
    let json = format!(r#"{{"format": 1, "events": [{event}], "types": [{types}]}}"#);
    let schema = Schema::from_json(&json).unwrap();
    assert!(schema.changes_from(&schema).is_empty() && schema.fingerprint() != 0);

    let header = postcard::to_stdvec(&(json, 0_usize)).unwrap();
    let frame = postcard::to_stdvec(&(1_usize, 0_usize, count, payload)).unwrap();
    let file = [&FORMAT_1[..16], &sealed(0, &header), &sealed(1, &frame)].concat();
    let mut limits = Limits::default();
    limits.elements = 50_000;
    let mut reader = Reader::new(file.as_slice()).unwrap().with_limits(limits);
    reader.next_entry().unwrap();
    reader.blocks().unwrap()[0].events().find_map(Result::err).unwrap().to_string()
}

/// A record of format 1.
fn sealed(number: u64, body: &[u8]) -> Vec<u8> {
    let head = (body.len() as u32).to_le_bytes();
    let checksum = crc32fast::hash(&[&number.to_le_bytes()[..], &head, body].concat());
    [&head[..], &crc32fast::hash(&head).to_le_bytes()[..2], &checksum.to_le_bytes(), body].concat()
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
