//! A type gets its true shape, whatever it and its neighbours are called, and in whatever order.

use std::fmt;

use event_core::prelude::*;
use event_core::{Schema, SchemaError};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::tracing::{summary, traced};
use crate::support::{assert_contains, decode, encode, frame, wire_events};

#[test]
fn types_with_one_type_name_share_an_entry_only_if_they_share_a_shape() {
    trait Version<const N: u8> {
        type Loot;
    }
    macro_rules! version {
        ($number:literal, $gold:ty) => {
            const _: () = {
                wire_events! { struct Loot { gold: Option<$gold> } }
                impl Version<$number> for () {
                    type Loot = Loot;
                }
            };
        };
    }
    version!(1, u32);
    version!(2, i32);
    version!(3, u32);
    type Loot<const N: u8> = <() as Version<N>>::Loot;
    assert_eq!(std::any::type_name::<Loot<1>>(), std::any::type_name::<Loot<2>>());
    wire_events! { struct All(Loot<1>, Loot<2>, Loot<3>); }
    assert_eq!(
        traced!(All).unwrap(),
        "All:tuple(Loot,Loot#2,Loot) Loot:struct(gold:option(u32)) Loot#2:struct(gold:option(i32))"
    );
}

#[test]
fn a_name_that_looks_like_a_label_gets_its_own() {
    wire_events! {
        struct Id<T>(T);
        #[serde(rename = "Id#2")]
        struct Odd(bool);
        struct All(Id<u8>, Odd, Id<i8>);
    }
    assert_eq!(traced!(All).unwrap(), "All:tuple(Id,Id#2,Id#3) Id:u8 Id#2:bool Id#3:i8");
}

#[test]
fn aliases_are_told_from_the_names_of_a_namesake() {
    mod hero {
        crate::support::wire_events! {
            pub struct Stats { hp: u8 }
            pub enum Kind { Hit, B, C, D }
        }
    }
    wire_events! {
        struct Stats { #[serde(alias = "hp")] health: hero::Stats }
        enum Kind { #[serde(alias = "Hit")] Damage, #[serde(other)] Unknown }
        struct Duel(Stats, hero::Kind, Kind);
    }
    assert_eq!(
        traced!(Duel).unwrap(),
        "Duel:tuple(Stats,Kind,Kind#2) Kind:enum(Hit:unit,B:unit,C:unit,D:unit) \
         Kind#2:enum(Damage:unit,Unknown:unit) Stats:struct(health:Stats#2) Stats#2:struct(hp:u8)"
    );
}

#[test]
fn a_transparent_type_can_contain_itself() {
    wire_events! {
        #[serde(transparent)]
        struct Tree(Vec<(Option<Tree>, Tree)>);
    }
    assert_eq!(traced!(Tree).unwrap(), "Recursive:seq(tuple(option(Recursive),Recursive))");
    events!(<Tree>);
    let tree = Tree(vec![(Some(Tree(vec![])), Tree(vec![(None, Tree(vec![]))]))]);
    let packet = encode(&frame(|events: &mut Events| events.send(tree.clone())));
    assert_eq!(decode::<Events>(&packet).read::<Tree>(), [tree]);
}

#[test]
fn the_probe_lends_text_and_bytes_and_hints_are_exact() {
    fn text<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
        <&str>::deserialize(from).map(String::from)
    }
    fn bytes<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
        <&[u8]>::deserialize(from).map(Vec::from)
    }
    fn list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<(u8, u8)>, D::Error> {
        from.deserialize_seq(TrustsHint)
    }
    fn map<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<(u8, u8)>, D::Error> {
        from.deserialize_map(TrustsHint)
    }
    struct TrustsHint;
    impl<'de> Visitor<'de> for TrustsHint {
        type Value = Vec<(u8, u8)>;
        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("pairs")
        }
        fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<Self::Value, A::Error> {
            let len = from.size_hint().ok_or_else(|| Error::custom("no hint"))?;
            (0..len).map(|_| from.next_element().map(Option::unwrap)).collect()
        }
        fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<Self::Value, A::Error> {
            let len = from.size_hint().ok_or_else(|| Error::custom("no hint"))?;
            (0..len).map(|_| from.next_entry().map(Option::unwrap)).collect()
        }
    }
    wire_events! {
        #[event(samples = samples)]
        struct Picky(
            #[serde(deserialize_with = "text")] String,
            #[serde(deserialize_with = "bytes")] Vec<u8>,
            #[serde(deserialize_with = "list")] Vec<(u8, u8)>,
            #[serde(deserialize_with = "map")] Vec<(u8, u8)>,
        );
    }
    fn samples() -> [Picky; 1] {
        [Picky("door".into(), vec![7], vec![(1, 2); 300], vec![(3, 4); 300])]
    }
    events!(<Picky>);
    let packet = encode(&frame(|events: &mut Events| events.send_batch(samples())));
    assert_eq!(decode::<Events>(&packet).read::<Picky>(), samples());
}

/// A type that accepts those values of `$inner` for which `$test` holds.
macro_rules! strict {
    ($name:ident($inner:ty), $test:expr) => {
        #[derive(Clone, Debug, PartialEq, Serialize)]
        struct $name($inner);
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let value = Some(<$inner>::deserialize(from)?).filter($test);
                value.map(Self).ok_or_else(|| Error::custom("refused"))
            }
        }
    };
}

macro_rules! assert_any_order {
    ($first:ty, $second:ty) => {{
        events! { struct Forth { #[event(name = "A")] a: $first, #[event(name = "B")] b: $second } }
        events! { struct Back { #[event(name = "B")] a: $first, #[event(name = "A")] b: $second } }
        assert_eq!(
            summary(&Schema::of::<Forth>().unwrap()),
            summary(&Schema::of::<Back>().unwrap())
        );
    }};
}

#[test]
fn the_order_of_events_does_not_decide_whether_they_trace() {
    strict!(Code(u16), |code| *code == 4711);
    strict!(Few(Item), |item| item.count < 10);
    strict!(OnlyKey(Kind), |kind| *kind == Kind::Key);
    wire_events! {
        struct Item { code: Code, count: u8 }
        #[event(samples = picks)]
        struct Pick(Item);
        struct Throw(Item);
        struct Pocket(Few);
        enum Kind { Key, Coin(Option<u8>) }
        struct Unlock(OnlyKey);
        struct Find(Kind);
    }
    fn picks() -> [Pick; 1] {
        [Pick(Item { code: Code(4711), count: 200 })]
    }
    assert_any_order!(Pick, Throw);
    assert_any_order!(Pick, Pocket);
    assert_any_order!(Unlock, Find);
    assert_contains(traced!(Throw).unwrap_err(), "samples = ");
}

#[test]
fn two_shapes_behind_one_visitor_are_refused_with_that_cause() {
    struct Either(bool);
    impl<'de> Visitor<'de> for Either {
        type Value = u8;
        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a number")
        }
        fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<u8, D::Error> {
            if self.0 { u8::deserialize(from) } else { i8::deserialize(from).map(|n| n as u8) }
        }
    }
    fn either<'de, D: Deserializer<'de>, const UNSIGNED: bool>(from: D) -> Result<u8, D::Error> {
        from.deserialize_newtype_struct("Either", Either(UNSIGNED))
    }
    wire_events! {
        struct Pair(
            #[serde(deserialize_with = "either::<_, true>")] u8,
            #[serde(deserialize_with = "either::<_, false>")] u8,
        );
    }
    let Err(SchemaError::Type(error)) = traced!(Pair) else { panic!("it was traced") };
    assert_eq!(error.path(), "Pair.1");
    assert_contains(error, "cannot be told apart");
}
