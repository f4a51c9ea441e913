//! The events that the fuzz targets decode. They have every kind of shape and of queue.

use std::collections::BTreeMap;

use event_core::prelude::*;
use event_core::{Limits, Recorder, Schema};
use serde::{Deserialize, Serialize};

#[derive(Event, Serialize, Deserialize)]
#[event(input, history = 3)]
struct Scalars(bool, u8, i16, u32, i64, u128, i128, f32, f64, char, String);

#[derive(Event, Serialize, Deserialize)]
enum Tree {
    Branch(Vec<Tree>),
    Pair { left: Box<Tree>, right: Option<Box<Tree>> },
    Table(BTreeMap<u8, Tree>),
    Nothings(Vec<()>),
    Large(Vec<Option<[u64; 32]>>),
    Leaf,
}

#[derive(Event, Serialize, Deserialize)]
#[event(capacity = 2, overflow = "drop_oldest")]
struct Ping;

#[derive(Event, Serialize, Deserialize)]
#[event(coalesce)]
struct Sound(u8);

impl Coalesce for Sound {
    type Key = u8;
    fn key(&self) -> u8 {
        self.0
    }
    fn merge(&mut self, _: Self) {}
}

events!(pub struct Fuzzed<Scalars, Tree, Ping, Sound>);

/// Limits that keep each input quick, and that inputs of a few kilobytes can reach.
pub fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.bytes, limits.elements, limits.memory) = (3000, 5000, 200_000);
    limits
}

/// The header of a recording of [`Fuzzed`] in format 1.
pub fn header() -> Vec<u8> {
    let schema = Schema::of::<Fuzzed>().expect("the events have a schema").to_json();
    let preamble = &include_bytes!("../data/v1.evlog")[..16];
    sealed(preamble, [header_body(schema.as_bytes()).as_slice()].into_iter())
}

/// The same in format 4.
pub fn seekable_header() -> Vec<u8> {
    let mut bytes = Vec::new();
    Recorder::<Fuzzed, _>::seekable(&mut bytes, &[]).expect("the events have a schema");
    bytes
}

/// A recording whose records are `bodies`, with right checksums, which a fuzzer would never find.
pub fn sealed<'a>(preamble: &[u8], bodies: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut file = preamble.to_vec();
    for (number, body) in (0_u64..).zip(bodies) {
        let len = (body.len() as u32).to_le_bytes();
        let checksum = crc32fast::hash(&[&number.to_le_bytes()[..], &len, body].concat());
        append_record(&mut file, &len, [crc32fast::hash(&len), checksum], body);
    }
    file
}

/// The same in format 4, where each of `records` starts with its kind. An end mark with no body gets
/// the position of the last index. `start` is a preamble, with or without a header.
pub fn sealed_with_kinds<'a>(start: &[u8], records: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    const INDEX: u8 = 3;
    const END: u8 = 5;
    let header_checksum = start.get(23..).and_then(<[u8]>::first_chunk);
    let mut chain = header_checksum.map_or(0, |&bytes| u32::from_le_bytes(bytes));
    let (mut file, mut last_index) = (start.to_vec(), vec![0; 12]);
    for (&kind, body) in records.filter_map(<[u8]>::split_first) {
        let offset = file.len() as u64;
        if kind == INDEX {
            last_index = [&offset.to_le_bytes()[..], &chain.to_le_bytes()].concat();
        }
        let body = if kind == END && body.is_empty() { &last_index } else { body };
        let place = if kind == END { offset } else { offset ^ u64::from(chain) << 32 };
        let head = [&[kind][..], &(body.len() as u32).to_le_bytes()].concat();
        let placed = [&head[..], &place.to_le_bytes()].concat();
        chain = crc32fast::hash(&[&placed, body].concat());
        append_record(&mut file, &head, [crc32fast::hash(&placed), chain], body);
    }
    file
}

/// A runner's save with these contents, in format 2.
pub fn packed(contents: &[u8]) -> Vec<u8> {
    let (len, compressed) = (
        contents.len() as u32,
        snap::raw::Encoder::new().compress_vec(contents).expect("it is small"),
    );
    let checked = [&[2, 0, 0, 0], &len.to_le_bytes(), &[0; 8][..], &compressed].concat();
    with_save_head(&checked)
}

/// A runner's save whose checksum is right for these bytes, which start with its format.
pub fn with_save_head(checked: &[u8]) -> Vec<u8> {
    [&b"\x89EVSAV\r\n"[..], &crc32fast::hash(checked).to_le_bytes(), checked].concat()
}

fn append_record(file: &mut Vec<u8>, head: &[u8], [check, checksum]: [u32; 2], body: &[u8]) {
    file.extend([head, &check.to_le_bytes()[..2], &checksum.to_le_bytes(), body].concat());
}

/// A record's body that holds a schema file and no metadata.
pub fn header_body(json: &[u8]) -> Vec<u8> {
    let len = json.len();
    [&[len as u8 | 0x80, (len >> 7) as u8 | 0x80, (len >> 14) as u8], json, &[0]].concat()
}
