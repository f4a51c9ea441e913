//! What several test modules share.

use std::sync::Arc;

use event_core::prelude::*;
use event_core::{Codec, Recorder, Replay, SerdeRegistry};
use proptest::test_runner::{Config, RngAlgorithm, RngSeed};
use serde::de::DeserializeOwned;
use serde::ser::{SerializeMap, SerializeSeq};
use serde::{Deserialize, Serialize};

pub fn seeded(cases: u32) -> Config {
    // The default generator is a cipher, which is very slow without optimization.
    Config {
        cases,
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

#[track_caller]
pub fn assert_contains(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// Declares types with the traits that a recorded event has.
macro_rules! wire_events {
    ($($item:item)*) => {$(
        #[derive(event_core::Event, Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        $item
    )*};
}
pub(crate) use wire_events;

/// A registry in which the events of `send` are readable.
pub fn frame<R: event_core::Registry>(send: impl FnOnce(&mut R)) -> R {
    let mut events = R::default();
    send(&mut events);
    events.swap_buffers();
    events
}

/// The bytes of a packet before its frame.
pub const TAG: usize = 5;

pub fn encode<R: SerdeRegistry>(events: &R) -> Vec<u8> {
    let mut packet = Vec::new();
    Codec::new().unwrap().with_all_events().encode(events, &mut packet).unwrap();
    packet
}

pub fn decode<R: SerdeRegistry>(packet: &[u8]) -> R {
    frame(|events| Codec::new().unwrap().with_all_events().decode(packet, events).unwrap())
}

/// The frames need not follow each other, since an empty checkpoint comes between any two.
pub fn record<'a, R: SerdeRegistry>(frames: impl IntoIterator<Item = &'a R>) -> Vec<u8> {
    let mut recorder = Recorder::new(Vec::new()).unwrap();
    for events in frames {
        if recorder.frames() > 0 {
            recorder.checkpoint(&[]).unwrap();
        }
        recorder.record(events).unwrap();
    }
    recorder.finish().unwrap()
}

pub fn first_frame<R: SerdeRegistry>(recording: &[u8]) -> R {
    frame(|events| assert!(Replay::new(recording).unwrap().feed_all(events).unwrap()))
}

pub fn reloaded<T: Serialize + DeserializeOwned>(value: &T) -> T {
    postcard::from_bytes(&postcard::to_stdvec(value).unwrap()).unwrap()
}

/// Another crate's set, which gives its elements in any order and not through `collect_seq`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct HomeMadeHashSet(pub Vec<u32>);

impl Serialize for HomeMadeHashSet {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let mut set = output.serialize_seq(Some(self.0.len()))?;
        self.0.iter().try_for_each(|key| set.serialize_element(key))?;
        set.end()
    }
}

/// Another crate's map, from each of these keys to itself. It may or may not keep an order.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "indexmap::IndexMap<u32, u32>")]
pub struct HomeMadeMap(pub Vec<u32>);

impl From<indexmap::IndexMap<u32, u32>> for HomeMadeMap {
    fn from(map: indexmap::IndexMap<u32, u32>) -> Self {
        Self(map.into_keys().collect())
    }
}

impl Serialize for HomeMadeMap {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let mut map = output.serialize_map(Some(self.0.len()))?;
        self.0.iter().try_for_each(|key| map.serialize_entry(key, key))?;
        map.end()
    }
}

/// Counts the live events that hold a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Census(Arc<()>);

impl Census {
    pub fn live(&self) -> usize {
        Arc::strong_count(&self.0) - 1
    }
}

/// An event of one kind of queue, for tests that treat all kinds alike.
pub trait Numbered: Event + Clone {
    fn new(value: u32, census: &Census) -> Self;
    fn value(&self) -> u32;
    fn set(&mut self, value: u32);
}

macro_rules! numbered {
    ($($(#[$attr:meta])* $name:ident)*) => {$(
        #[derive(Event, Clone, Debug, Serialize, Deserialize)]
        $(#[$attr])*
        pub struct $name(pub u32, #[serde(skip)] #[allow(dead_code)] pub Census);

        impl Numbered for $name {
            fn new(value: u32, census: &Census) -> Self { Self(value, census.clone()) }
            fn value(&self) -> u32 { self.0 }
            fn set(&mut self, value: u32) { self.0 = value }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool { self.0 == other.0 }
        }

        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) { self.0.hash(state) }
        }
    )*};
}

pub const CAPACITY: usize = 4;
pub const HISTORY: usize = 5;
pub const KEYS: u32 = 3;

numbered! {
    Plain
    #[event(capacity = CAPACITY)] Newest
    #[event(capacity = CAPACITY, overflow = "drop_oldest")] Oldest
    #[event(history = HISTORY)] Logged
    #[event(coalesce)] Merged
}

/// Keeps the key, and depends on the order of the merges.
pub fn merged(first: u32, later: u32) -> u32 {
    first % KEYS + KEYS * ((first * 7 + later) % 1009)
}

impl Coalesce for Merged {
    type Key = u32;
    fn key(&self) -> u32 {
        self.0 % KEYS
    }
    fn merge(&mut self, later: Self) {
        self.0 = merged(self.0, later.0);
    }
}

events! {
    #[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
    pub struct AllKinds<Plain, Newest, Oldest, Logged, Merged>
}

events! {
    #[event(group)]
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub struct Rings<Newest, Oldest>
}
events! {
    #[event(group)]
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub struct Growing<Plain, Logged, Merged>
}
events!(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] pub struct Grouped<..Rings, ..Growing>);

pub trait SendsAll:
    Sends<Plain> + Sends<Newest> + Sends<Oldest> + Sends<Logged> + Sends<Merged>
{
    fn send_each(&mut self, value: u32, census: &Census) {
        self.send(Plain::new(value, census));
        self.send(Newest::new(value, census));
        self.send(Oldest::new(value, census));
        self.send(Logged::new(value, census));
        self.send(Merged::new(value, census));
    }
}

impl<T: Sends<Plain> + Sends<Newest> + Sends<Oldest> + Sends<Logged> + Sends<Merged>> SendsAll
    for T
{
}

pub fn values<'a, E: Numbered>(events: impl IntoIterator<Item = &'a E>) -> Vec<u32> {
    events.into_iter().map(E::value).collect()
}
