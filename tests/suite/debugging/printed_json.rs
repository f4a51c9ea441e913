//! `send_json` takes whatever `eventlog dump --json` prints.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use event_core::Codec;
use event_core::inspect::Reader;
use event_core::prelude::*;
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::support::{assert_contains, encode, frame, record};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Cell {
    x: i16,
    y: Option<char>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Empty {}

/// Its variant prints as an explicit `Some` does.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum Found {
    Some(Option<u8>),
}

#[derive(Event, Clone, Debug, Serialize, Deserialize)]
enum Any {
    Nothing,
    Hollow(()),
    Maybe(Option<()>, Option<Option<Option<Found>>>),
    Empty(Empty, [u8; 0], ()),
    Floats(f32, f64, Option<f32>),
    Integers { small: (u8, i8, u16, i32), ids: (u64, i64), wide: (u128, i128) },
    Text(String, bool),
    Addresses(IpAddr, SocketAddr, Uuid, Duration),
    Set(BTreeSet<u32>),
    Named(BTreeMap<String, Any>),
    Grid(BTreeMap<Cell, Option<Any>>),
    List(Vec<Any>),
    Deeper { inner: Box<Any> },
}

#[derive(Event, Serialize, Deserialize)]
struct Host {
    address: Ipv4Addr,
    range: f32,
    #[serde(alias = "loot")]
    drops: BTreeMap<u8, u8>,
    #[serde(default)]
    is_public: bool,
}

events!(<Any, Host>);

fn maybe<T>(rng: &mut Rng, value: T) -> Option<T> {
    (rng.u8(..4) > 0).then_some(value)
}

/// Half of them are ones that JSON escapes, or that are otherwise awkward.
fn any_char(rng: &mut Rng) -> char {
    let awkward = "\0\t\n\r\x1b\x7f\"'\\/{}:, é\u{202e}\u{feff}\u{fffd}🕴";
    match rng.u8(..4) {
        0 => rng.char(..),
        1 => rng.char(' '..='~'),
        _ => awkward.chars().nth(rng.usize(..awkward.chars().count())).unwrap(),
    }
}

fn any_text(rng: &mut Rng, max_len: usize) -> String {
    (0..rng.usize(..=max_len)).map(|_| any_char(rng)).collect()
}

/// The bits of a float. Zeros, subnormals, infinities and NaNs are all likely.
fn float_bits(rng: &mut Rng, exponent_bits: u32, fraction_bits: u32) -> u64 {
    let highest = (1 << exponent_bits) - 1;
    let exponent = [0, highest, rng.u64(..highest), rng.u64(..highest)][rng.usize(..4)];
    let fraction = if rng.u8(..4) == 0 { 0 } else { rng.u64(..1 << fraction_bits) };
    (rng.u64(..2) << exponent_bits | exponent) << fraction_bits | fraction
}

fn any_address(rng: &mut Rng) -> IpAddr {
    let short = Ipv4Addr::from([0, rng.u32(..), rng.u32(..)][rng.usize(..3)]);
    match rng.u8(..5) {
        0 | 1 => short.into(),
        2 => short.to_ipv6_mapped().into(),
        3 => short.to_ipv6_compatible().into(),
        _ => Ipv6Addr::from(rng.u128(..)).into(),
    }
}

/// An event that holds others, to at most this depth. Proptest's strategies for it are slow to compile.
fn any_event(rng: &mut Rng, depth: u32) -> Any {
    let inner = |rng: &mut Rng| any_event(rng, depth - 1);
    let single = |rng: &mut Rng| f32::from_bits(float_bits(rng, 8, 23) as u32);
    match rng.u8(..if depth == 0 { 9 } else { 18 }) {
        0 => Any::Nothing,
        1 => Any::Hollow(()),
        2 => {
            let found = |byte| Some(Some(Some(Found::Some(byte))));
            let nested = [None, Some(None), Some(Some(None)), found(None), found(Some(rng.u8(..)))];
            Any::Maybe(maybe(rng, ()), nested[rng.usize(..nested.len())].clone())
        }
        3 => Any::Empty(Empty {}, [], ()),
        4 => {
            let last = single(rng);
            Any::Floats(single(rng), f64::from_bits(float_bits(rng, 11, 52)), maybe(rng, last))
        }
        5 => Any::Integers {
            small: (rng.u8(..), rng.i8(..), rng.u16(..), rng.i32(..)),
            ids: (rng.u64(..), rng.i64(..)),
            wide: (rng.u128(..), rng.i128(..)),
        },
        6 => Any::Text(any_text(rng, 99), rng.bool()),
        7 => Any::Addresses(
            any_address(rng),
            SocketAddr::new(any_address(rng), rng.u16(..)),
            Uuid::from_u128(rng.u128(..)),
            Duration::new(rng.u64(..), rng.u32(..1_000_000_000)),
        ),
        8 => {
            let mut set = BTreeSet::new();
            for _ in 0..rng.u8(..200) {
                set.insert(rng.u32(..));
            }
            Any::Set(set)
        }
        9..11 => {
            let mut named = BTreeMap::new();
            for _ in 0..rng.u8(..3) {
                named.insert(any_text(rng, 3), inner(rng));
            }
            Any::Named(named)
        }
        11..13 => {
            let mut grid = BTreeMap::new();
            for _ in 0..rng.u8(..3) {
                let (y, value) = (any_char(rng), inner(rng));
                grid.insert(Cell { x: rng.i16(..), y: maybe(rng, y) }, maybe(rng, value));
            }
            Any::Grid(grid)
        }
        13..16 => Any::List((0..rng.u8(..3)).map(|_| inner(rng)).collect()),
        _ => Any::Deeper { inner: Box::new(inner(rng)) },
    }
}

fn printed(events: &Events) -> Vec<String> {
    let file = record([events]);
    let mut reader = Reader::new(file.as_slice()).unwrap();
    reader.next_entry().unwrap();
    let blocks = reader.blocks().unwrap();
    let events = blocks.iter().flat_map(|block| block.events());
    events.map(|event| serde_json::to_string(&event.unwrap()).unwrap()).collect()
}

#[track_caller]
fn assert_reads_back(sent: Vec<Any>) {
    let (sent, mut codec) =
        (frame(|events: &mut Events| events.send_batch(sent)), Codec::new().unwrap());
    let lines = printed(&sent);
    let read = frame(|events: &mut Events| {
        lines.iter().for_each(|json| codec.send_json("Any", json, events).unwrap());
    });
    // `Debug` tells -0.0 from 0.0, and takes all NaNs for one.
    assert_eq!(format!("{:?}", read.read::<Any>()), format!("{:?}", sent.read::<Any>()));
    assert_eq!(printed(&read), lines);
}

#[test]
fn whatever_is_printed_reads_back_the_same() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..40 {
        assert_reads_back((0..25).map(|_| any_event(&mut rng, 4)).collect());
    }
}

#[test]
fn so_do_the_hardest_values() {
    let nest = |inner, _| Any::Grid([(Cell { x: 0, y: None }, Some(inner))].into());
    let hardest = vec![
        // The one `f32` that changes when it is read as an `f64` first.
        Any::Floats(7.038531e-26, -0.0, Some(f32::NAN)),
        Any::Floats(f32::NEG_INFINITY, f64::INFINITY, Some(f32::MAX)),
        Any::Text("NaN".into(), true),
        // More levels than serde_json reads by itself.
        (0..126).fold(Any::Nothing, |inner, _| Any::Deeper { inner: Box::new(inner) }),
        (0..41).fold(Any::Nothing, nest),
    ];
    // Without optimization, these nested values need about all of the 2 MiB of stack that a test has.
    let thread = std::thread::Builder::new().stack_size(4 << 20);
    thread.spawn(|| assert_reads_back(hardest)).unwrap().join().unwrap();
}

#[test]
fn serdes_own_form_still_reads_and_mistakes_are_named_in_both() {
    let mut codec = Codec::new().unwrap();
    let mut send = |json: &str| {
        let mut events = Events::new();
        let sent = codec.send_json("Host", json, &mut events);
        events.swap_buffers();
        sent.map(|()| encode(&events))
    };
    let exact =
        r#"{"address": [10, 0, 0, 1], "range": 2.0, "drops": [[1, 2]], "is_public": false}"#;
    for same in [
        r#"{"address": "10.0.0.1", "range": 2, "drops": {"1": 2}}"#,
        r#"{"is_public": false, "loot": {"1": 2}, "range": 2e0, "address": [10, 0, 0, 1]}"#,
    ] {
        assert_eq!(send(same).unwrap(), send(exact).unwrap());
    }
    for (from, to, message) in [
        ("[1, 2]", "[1, 256]", "expected u8 at line 1 column 58"),
        ("[1, 2]", "[1]", "invalid length 1"),
        ("2.0", r#""wide""#, r#"expected a float in range, "NaN", "inf" or "-inf""#),
        ("2.0", "1e39", "expected a float in range"),
        ("is_public", "is_pubic", "it has no field `is_pubic`"),
        ("is_public\": false", "range\": 1", "it has a second field `range`"),
        (r#", "is_public": false"#, "", "missing field `is_public`"),
        ("[10, 0, 0, 1]", r#""10.0.0""#, "invalid IPv4 address"),
        ("false}", "false}]", "trailing characters"),
    ] {
        assert_contains(send(&exact.replace(from, to)).unwrap_err(), message);
    }
    let bottomless = r#"{"List": ["#.repeat(100_000);
    assert_contains(
        codec.send_json("Any", &bottomless, &mut Events::new()).unwrap_err(),
        "`depth`",
    );
}
