//! A load rounds no number and merges no keys, unless the game's own code or an entry with `~` does.

use std::collections::{BTreeMap, BTreeSet};
use std::num::Saturating;

use serde::{Deserialize, Deserializer, Serialize};

use super::losses::{LISTED, load, save, states, written};
use crate::support::assert_contains;

written! {
    /// The states of earlier builds. They share a type to compile faster, and no save holds its variant.
    #[serde(untagged)]
    enum Earlier {
        Number(OldNumber),
        Byte(u8),
        Triple { at: (u8, u8, u8) },
        Tagged(OldKind),
        Fleet(Vec<OldKind>),
        Speed { speed: u8 },
        Speeds { speed: Vec<u8> },
        Spots { speed: BTreeMap<Spot, u8> },
        Trees { speed: BTreeMap<Tree, u8> },
        FlatStock { #[serde(flatten)] stock: BTreeMap<Tree, u8> },
        Stock { stock: BTreeMap<Tree, u8> },
        Pair { stock: [i32; 2] },
    }
    enum OldNumber {
        U128(i128), I128(u128), U8(i128), F32(f64), F64(i128), Clamped(i128), Wide(i128), Signed(u128),
    }
    #[serde(tag = "kind")]
    enum OldKind {
        Fast { speed: f64 },
        Rich { gold: i32 },
        Heap { items: Vec<u8> },
        Bag { items: Vec<(i8, Vec<u8>)> },
        Ship { pos: Point<f64>, vel: Point<f64>, aim: (f64,) },
        Hero { pace: f64, items: BTreeMap<u8, u8> },
    }
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Spot { x: u8, floor: u8 }
}

states! {
    #[derive(Eq, PartialOrd, Ord)]
    enum Tree { Oak, Pine }
    struct Point<T> { x: T }
}

#[test]
fn a_number_that_does_not_fit_its_new_type_is_an_error() {
    use OldNumber as Old;
    states! {
        enum New {
            U128(u128), I128(i128), U8(u8), F32(f32), F64(f64),
            Clamped(Saturating<u8>), Wide(Saturating<u128>), Signed(Saturating<i128>),
        }
    }
    let loaded = |old| load::<_, 0>(&save(Earlier::Number(old)), New::U8(0));
    for (fits, new, does_not) in [
        (Old::U128(i128::MAX), New::U128(u128::MAX >> 1), Old::U128(-5)),
        (Old::U128(0), New::U128(0), Old::U128(i128::MIN)),
        (Old::I128(u128::MAX >> 1), New::I128(i128::MAX), Old::I128(u128::MAX)),
        (Old::U8(255), New::U8(255), Old::U8(256)),
        (Old::F32(0.5), New::F32(0.5), Old::F32(0.1)),
        (Old::F32(f64::INFINITY), New::F32(f32::INFINITY), Old::F32(1e300)),
        (Old::F64(1 << 53), New::F64(2_f64.powi(53)), Old::F64((1 << 53) + 1)),
        (Old::Clamped(255), New::Clamped(Saturating(255)), Old::Clamped(256)),
        (Old::Wide(0), New::Wide(Saturating(0)), Old::Wide(-1)),
        (Old::Signed(1), New::Signed(Saturating(1)), Old::Signed(u128::MAX)),
    ] {
        assert_eq!(loaded(fits), Ok(new));
        assert_contains(loaded(does_not).unwrap_err(), "the save cannot be loaded: `::");
    }
}

#[test]
fn a_tuple_that_lost_a_member_is_refused_with_a_cure_that_works() {
    states! {
        struct Short { at: (u8, u8) }
        struct Cured { #[serde(deserialize_with = "flat")] at: (u8, u8) }
    }
    fn flat<'de, D: Deserializer<'de>>(stored: D) -> Result<(u8, u8), D::Error> {
        Vec::deserialize(stored).map(|members| (members[0], members[1]))
    }
    let old = save(Earlier::Triple { at: (1, 2, 3) });
    assert_contains(load::<_, 0>(&old, Short { at: (0, 0) }).unwrap_err(), "`deserialize_with`");
    assert_eq!(load::<_, 0>(&old, Cured { at: (0, 0) }), Ok(Cured { at: (1, 2) }));
}

#[test]
fn nor_is_a_number_rounded_or_clamped_under_a_tag() {
    states! {
        #[serde(tag = "kind")]
        enum New { Fast { speed: f32 }, Rich { gold: Saturating<u8> } }
    }
    let start = || New::Fast { speed: 0.0 };
    let loaded = |old| load::<_, 0>(&save(Earlier::Tagged(old)), start());
    assert_eq!(loaded(OldKind::Rich { gold: 255 }), Ok(New::Rich { gold: Saturating(255) }));
    for (old, change) in [
        (OldKind::Rich { gold: 900 }, "`::Rich.gold`: 900 does not fit"),
        (OldKind::Rich { gold: -1 }, "-1 does not fit"),
        (OldKind::Fast { speed: 0.1 }, "`::Fast.speed`: 0.1 does not fit"),
    ] {
        assert_contains(loaded(old).unwrap_err(), change);
    }
    let listed = load::<_, LISTED>(&save(Earlier::Tagged(OldKind::Fast { speed: 0.1 })), start());
    assert_eq!(listed, Ok(New::Fast { speed: 0.1 }));
}

#[test]
fn a_set_drops_no_repeated_element_unless_it_is_listed() {
    states! {
        struct New { speed: BTreeSet<u8> }
    }
    let (start, new) = (|| New { speed: [].into() }, New { speed: [1, 2].into() });
    assert_eq!(
        load::<_, 0>(&save(Earlier::Speeds { speed: vec![2, 1] }), start()),
        Ok(new.clone())
    );
    let repeats = save(Earlier::Speeds { speed: vec![2, 1, 2] });
    assert_contains(load::<_, 0>(&repeats, start()).unwrap_err(), "`speed`: some keys or elements");
    assert_eq!(load::<_, LISTED>(&repeats, start()), Ok(new));
}

#[test]
fn elements_that_only_trade_places_are_no_loss() {
    states! {
        struct New(BTreeSet<(std::cmp::Reverse<i8>, Vec<u8>)>);
        #[serde(tag = "kind")]
        enum Tagged { Bag { items: New } }
    }
    let old = Earlier::Tagged(OldKind::Bag { items: vec![(-1, vec![7, 7]), (0, vec![7])] });
    let loaded = load::<_, 0>(&save(old), Tagged::Bag { items: New([].into()) });
    let Tagged::Bag { items } = loaded.unwrap();
    assert!(items.0.iter().map(|(key, list)| (key.0, list.len())).eq([(0, 1), (-1, 2)]));
}

#[test]
fn the_keys_of_a_map_lose_no_field_and_do_not_merge() {
    states! {
        #[derive(Eq, PartialOrd, Ord)]
        struct Flat { x: u8 }
        #[derive(Eq, PartialOrd, Ord)]
        enum Stock { #[serde(alias = "Oak", alias = "Pine")] Wood }
        struct Yard<K: Ord> { speed: BTreeMap<K, u8> }
    }
    let spots = Earlier::Spots { speed: [0, 1].map(|floor| (Spot { x: 1, floor }, floor)).into() };
    let error = load::<_, 0>(&save(spots), Yard::<Flat> { speed: [].into() }).unwrap_err();
    assert_contains(error, "`speed.floor`: this build does not read");

    let loaded = |trees: &[(Tree, u8)]| {
        let yard = Earlier::Trees { speed: trees.iter().cloned().collect() };
        load::<_, 0>(&save(yard), Yard::<Stock> { speed: [].into() })
    };
    assert_eq!(loaded(&[(Tree::Pine, 20)]), Ok(Yard { speed: [(Stock::Wood, 20)].into() }));
    assert_contains(
        loaded(&[(Tree::Oak, 10), (Tree::Pine, 20)]).unwrap_err(),
        "`speed`: some keys",
    );
    assert_contains(
        load::<_, 0>(&save(Earlier::Byte(1)), Tree::Oak).unwrap_err(),
        "the number 1 is stored",
    );
}

#[test]
fn rounding_is_found_behind_any_alias_and_in_a_tuple_that_became_a_struct() {
    states! {
        #[serde(tag = "kind")]
        enum New {
            Ship {
                #[serde(alias = "pos")] position: Point<f32>,
                #[serde(alias = "vel")] velocity: Point<f32>,
                aim: Point<f32>,
            },
        }
    }
    let loaded = |vel, aim| {
        let ship = OldKind::Ship { pos: Point { x: 1.0 }, vel: Point { x: vel }, aim: (aim,) };
        load::<Vec<New>, 0>(&save(Earlier::Fleet(vec![ship])), Vec::new())
    };
    assert!(loaded(0.5, 0.5).is_ok());
    assert_contains(loaded(0.1, 0.5).unwrap_err(), "`::Ship.vel.x`: 0.1 does not fit");
    assert_contains(loaded(0.5, 0.1).unwrap_err(), "`::Ship.aim`: 0.1 does not fit");
}

#[test]
fn it_holds_under_flatten_and_where_a_migration_moves_the_value() {
    states! {
        #[derive(Eq, PartialOrd, Ord)]
        enum Stock { #[serde(alias = "Oak")] Pine }
        struct Flat { #[serde(flatten)] stock: BTreeMap<Stock, u8> }
        struct Either<T> { stock: Option<T>, moved: Option<T> }
        #[serde(from = "Either<T>")]
        struct New<T> { moved: Option<T> }
    }
    impl<T> From<Either<T>> for New<T> {
        fn from(either: Either<T>) -> Self {
            Self { moved: either.moved.or(either.stock) }
        }
    }
    let stock = || BTreeMap::from([(Tree::Oak, 1), (Tree::Pine, 2)]);
    let flat =
        load::<_, 0>(&save(Earlier::FlatStock { stock: stock() }), Flat { stock: [].into() });
    assert_contains(flat.unwrap_err(), "some keys");
    let moved = load::<New<BTreeMap<Stock, u8>>, 0>(
        &save(Earlier::Stock { stock: stock() }),
        New { moved: None },
    );
    assert_contains(moved.unwrap_err(), r#"add "stock~""#);
    let repeated =
        load::<New<BTreeSet<u8>>, 0>(&save(Earlier::Pair { stock: [1, 1] }), New { moved: None });
    assert_contains(repeated.unwrap_err(), "`stock`: some keys");
}

#[test]
fn what_a_migration_rounds_or_leaves_out_is_meant() {
    fn rounded<'de, D: Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
        f64::deserialize(input).map(|speed| speed as f32)
    }
    fn without_zero<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<u8, u8>, D::Error> {
        BTreeMap::deserialize(input).map(|mut items| items.split_off(&1))
    }
    states! {
        #[serde(tag = "kind")]
        enum New {
            Hero {
                #[serde(deserialize_with = "rounded")] pace: f32,
                #[serde(deserialize_with = "without_zero")] items: BTreeMap<u8, u8>,
            },
        }
    }
    let old = save(Earlier::Tagged(OldKind::Hero { pace: 0.1, items: [(0, 5), (1, 6)].into() }));
    let loaded = load::<_, 0>(&old, New::Hero { pace: 0.0, items: [].into() });
    assert_eq!(loaded, Ok(New::Hero { pace: 0.1, items: [(1, 6)].into() }));
}

#[test]
fn so_is_a_count_that_becomes_a_flag_and_a_list_that_is_cut() {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Either {
        Count(i32),
        Flag(bool),
    }
    fn flag<'de, D: Deserializer<'de>>(input: D) -> Result<bool, D::Error> {
        Either::deserialize(input).map(|it| matches!(it, Either::Count(1..) | Either::Flag(true)))
    }
    fn three_without_zeros<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u8>, D::Error> {
        Vec::deserialize(input)
            .map(|items| items.into_iter().filter(|&it| it > 0).take(3).collect())
    }
    states! {
        #[serde(tag = "kind")]
        enum New {
            Rich { #[serde(deserialize_with = "flag")] gold: bool, #[serde(default)] gems: u8 },
            Heap { #[serde(deserialize_with = "three_without_zeros")] items: Vec<u8> },
        }
    }
    let loaded = |old| load::<_, 0>(&save(Earlier::Tagged(old)), New::Heap { items: Vec::new() });
    assert_eq!(loaded(OldKind::Rich { gold: -1 }), Ok(New::Rich { gold: false, gems: 0 }));
    assert_eq!(loaded(OldKind::Heap { items: vec![0; 3] }), Ok(New::Heap { items: vec![] }));
    let mixed = loaded(OldKind::Heap { items: vec![0, 0, 0, 5, 5, 5] });
    assert_eq!(mixed, Ok(New::Heap { items: vec![5; 3] }));
    let long = loaded(OldKind::Heap { items: vec![1, 2, 3, 1] });
    assert_eq!(long, Ok(New::Heap { items: vec![1, 2, 3] }));
}

#[test]
fn an_entry_that_accepts_a_change_does_not_remove_the_field() {
    states! {
        struct New { #[serde(default)] pace: u8 }
    }
    let error = load::<_, LISTED>(&save(Earlier::Speed { speed: 1 }), New { pace: 0 }).unwrap_err();
    assert_contains(error, "`speed`: this build does not read");
}
