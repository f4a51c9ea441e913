//! `send_json` takes whatever `eventlog dump --json` prints.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use event_core::Codec;
use event_core::inspect::Reader;
use event_core::prelude::*;
use proptest::prelude::*;
use proptest::{collection, num, option};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::support::{assert_contains, encode, frame, record, seeded};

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

fn any_event() -> impl Strategy<Value = Any> {
    let floats = (num::f32::ANY, num::f64::ANY, option::of(num::f32::ANY));
    let leaves = prop_oneof![
        Just(Any::Nothing),
        Just(Any::Hollow(())),
        any::<(Option<()>, Option<Option<Option<Option<u8>>>>)>().prop_map(|(unit, nested)| {
            Any::Maybe(unit, nested.map(|it| it.map(|it| it.map(Found::Some))))
        }),
        Just(Any::Empty(Empty {}, [], ())),
        floats.prop_map(|(a, b, c)| Any::Floats(a, b, c)),
        any::<((u8, i8, u16, i32), (u64, i64), (u128, i128))>()
            .prop_map(|(small, ids, wide)| Any::Integers { small, ids, wide }),
        any::<(Vec<char>, bool)>().prop_map(|(text, b)| Any::Text(String::from_iter(text), b)),
        any::<(IpAddr, IpAddr, u16, u128, Duration)>().prop_map(|(a, b, port, id, time)| {
            Any::Addresses(a, (b, port).into(), Uuid::from_u128(id), time)
        }),
        collection::btree_set(any::<u32>(), 0..200).prop_map(Any::Set),
    ];
    leaves.prop_recursive(4, 24, 3, |inner| {
        let cell = any::<(i16, Option<char>)>().prop_map(|(x, y)| Cell { x, y });
        prop_oneof![
            collection::btree_map(".{0,3}", inner.clone(), 0..3).prop_map(Any::Named),
            collection::btree_map(cell, option::of(inner.clone()), 0..3).prop_map(Any::Grid),
            collection::vec(inner.clone(), 0..3).prop_map(Any::List),
            inner.prop_map(|inner| Any::Deeper { inner: Box::new(inner) }),
        ]
    })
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

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn whatever_is_printed_reads_back_the_same(events in collection::vec(any_event(), 25)) {
        assert_reads_back(events);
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
