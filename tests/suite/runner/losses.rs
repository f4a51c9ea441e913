//! A load drops and changes nothing, but for the fields that the game lists as removed.

use std::collections::{BTreeMap, BTreeSet};
use std::num::Saturating;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use event_core::prelude::*;
use event_core::{Playback, Runner};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::scripted::{Scripted, differences, recorded, run};
use super::walk::Walking;
use crate::support::assert_contains;

macro_rules! states {
    ($($item:item)*) => {$(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] $item)*};
}

/// The `PATCH` of `Scripted` that lists the fields which these tests remove.
const LISTED: usize = 2;

fn idle<S, const PATCH: usize>(state: S) -> Scripted<S, Walking, PATCH> {
    Scripted::patched(state, |_, _| {})
}

fn save<S: Serialize + DeserializeOwned>(state: S) -> Vec<u8> {
    Runner::new(idle::<_, 0>(state)).unwrap().save().unwrap()
}

/// The state after a load into `start`, or the error, which must have left `start` as it was.
fn load<S, const PATCH: usize>(save: &[u8], start: S) -> Result<S, String>
where
    S: Clone + PartialEq + Serialize + DeserializeOwned,
{
    let mut runner = Runner::new(idle::<_, PATCH>(start.clone())).unwrap();
    let loaded = runner.load(save).map_err(|error| error.to_string());
    assert!(loaded.is_ok() || runner.state().state == start);
    loaded.map(|()| runner.state().state.clone())
}

mod old {
    use super::*;

    states! {
        pub struct World {
            pub units: BTreeMap<String, Vec<Unit>>,
            pub loot: Loot,
            pub fuses: Timers<Fuse>,
            pub tree: Tree,
        }
        pub struct Unit { pub health: u8, pub mana: u8 }
        pub enum Loot { Bag { gold: u8, weight: u8 }, Chest { gold: u8, weight: u8 } }
        #[derive(Event)]
        pub struct Fuse { pub size: u8 }
        pub struct Tree { pub cost: u8, pub next: Vec<Tree> }
    }

    pub fn world(loot: Loot) -> World {
        let units = ["ann", "bo"].map(|name| (name.into(), vec![Unit { health: 9, mana: 0 }; 3]));
        let leaf = Tree { cost: 1, next: Vec::new() };
        let tree = (0..3).fold(leaf, |inner, _| Tree { cost: 2, next: vec![inner] });
        let mut fuses = Timers::new();
        fuses.after(5, Fuse { size: 1 });
        World { units: units.into(), loot, fuses, tree }
    }
}

mod new {
    use super::*;

    states! {
        #[derive(Default)]
        pub struct World {
            pub units: BTreeMap<String, Vec<Unit>>,
            pub loot: Option<Loot>,
            pub fuses: Timers<Fuse>,
            pub tree: Tree,
        }
        pub struct Unit { pub health: u8 }
        pub enum Loot { Bag { gold: u8 }, Chest { gold: u8 } }
        #[derive(Event)]
        pub struct Fuse {}
        #[derive(Default)]
        pub struct Tree { pub next: Vec<Tree> }
    }
}

#[test]
fn a_field_that_nothing_reads_is_an_error_with_both_cures_until_it_is_listed() {
    let bag = save(old::world(old::Loot::Bag { gold: 7, weight: 1 }));
    let error = load::<_, 0>(&bag, new::World::default()).unwrap_err();
    for part in [
        "`units.mana`: this build does not read this stored field",
        r#"`#[serde(alias = "mana")]`"#,
        r#"add "units.mana" to `Simulation::REMOVED_FIELDS`"#,
        r#"the same goes for ["loot::Bag.weight", "fuses::V2.size", "tree.cost", "tree.next.cost", "#,
    ] {
        assert_contains(&error, part);
    }
    let loaded = load::<_, LISTED>(&bag, new::World::default()).unwrap();
    assert_eq!((loaded.units["bo"][2].health, loaded.fuses.len()), (9, 1));
    assert_eq!(loaded.loot, Some(new::Loot::Bag { gold: 7 }));

    let chest = save(old::world(old::Loot::Chest { gold: 7, weight: 1 }));
    assert_contains(load::<_, LISTED>(&chest, loaded).unwrap_err(), "`loot::Chest.weight`");
}

#[test]
fn a_playback_keeps_the_same_rule() {
    let world = old::world(old::Loot::Bag { gold: 7, weight: 1 });
    let file = recorded(idle::<_, 0>(world), |runner| run(runner, 1));
    let refused = Playback::new(idle::<_, 0>(new::World::default()), file.as_slice());
    assert_contains(refused.unwrap_err(), "before frame 0: `units.mana`");
    assert_eq!(differences(idle::<_, LISTED>(new::World::default()), &file), []);
}

states! {
    #[serde(tag = "kind")]
    enum OldSpell { Fire { damage: u8 }, Ice { damage: u8 }, Rest { turns: u8 } }
    struct OldStats { gold: u32, speed: f64 }
    struct OldHero { spells: Vec<OldSpell>, #[serde(flatten)] stats: OldStats }

    #[serde(tag = "kind")]
    enum Spell {
        Fire { #[serde(default, alias = "damage")] power: u8 },
        Ice { #[serde(default)] power: u8 },
        Rest,
    }
    #[derive(Default)]
    struct Stats { #[serde(default, alias = "gold")] coins: u32, speed: f32 }
    #[derive(Default)]
    struct Hero { spells: Vec<Spell>, #[serde(flatten)] stats: Stats }

    #[derive(Default)]
    struct Pauper { spells: Vec<Spell>, #[serde(flatten)] purse: Option<Purse> }
    struct Purse { coins: u32 }
}

#[test]
fn it_holds_under_flatten_and_tag_where_an_alias_still_serves() {
    let saved = |speed, last| {
        let spells = (0..200).map(|damage| OldSpell::Fire { damage }).chain(last).collect();
        save(OldHero { spells, stats: OldStats { gold: 900, speed } })
    };
    let hero = load::<_, 0>(&saved(0.5, None), Hero::default()).unwrap();
    assert_eq!((&hero.spells[199], hero.stats.coins), (&Spell::Fire { power: 199 }, 900));

    for (save, cause) in [
        (
            saved(0.5, Some(OldSpell::Ice { damage: 5 })),
            "`spells.damage`: this build does not read",
        ),
        (saved(0.5, Some(OldSpell::Rest { turns: 5 })), "`spells.turns`: this build does not read"),
        (saved(0.1, None), "`speed`: 0.1 does not fit"),
    ] {
        assert_contains(load::<_, 0>(&save, Hero::default()).unwrap_err(), cause);
    }
    assert_eq!(load::<_, LISTED>(&saved(0.1, None), Hero::default()).unwrap().stats.speed, 0.1);
    // serde turns any error inside a flattened `Option` into `None`.
    assert_contains(load::<_, LISTED>(&saved(0.5, None), Pauper::default()).unwrap_err(), "`gold`");
}

#[test]
fn a_field_that_is_only_written_is_no_loss_while_it_comes_back_the_same() {
    states! {
        #[serde(tag = "game")]
        struct Tagged { gold: u32 }
        #[serde(tag = "game")]
        struct Other { gold: u32 }
    }
    let save = save(Tagged { gold: 900 });
    assert_eq!(load::<_, 0>(&save, Tagged { gold: 0 }), Ok(Tagged { gold: 900 }));
    assert_contains(load::<_, 0>(&save, Other { gold: 0 }).unwrap_err(), "`game`");
}

#[test]
fn a_number_that_does_not_fit_its_new_type_is_an_error() {
    states! {
        enum Old { U128(i128), I128(u128), U8(i128), F32(f64), F64(i128), Clamped(i128) }
        enum New { U128(u128), I128(i128), U8(u8), F32(f32), F64(f64), Clamped(Saturating<u8>) }
    }
    let loaded = |old| load::<_, 0>(&save(old), New::U8(0));
    for (fits, new, does_not) in [
        (Old::U128(i128::MAX), New::U128(u128::MAX >> 1), Old::U128(-5)),
        (Old::U128(0), New::U128(0), Old::U128(i128::MIN)),
        (Old::I128(u128::MAX >> 1), New::I128(i128::MAX), Old::I128(u128::MAX)),
        (Old::U8(255), New::U8(255), Old::U8(256)),
        (Old::F32(0.5), New::F32(0.5), Old::F32(0.1)),
        (Old::F32(f64::INFINITY), New::F32(f32::INFINITY), Old::F32(1e300)),
        (Old::F64(1 << 53), New::F64(2_f64.powi(53)), Old::F64((1 << 53) + 1)),
        (Old::Clamped(255), New::Clamped(Saturating(255)), Old::Clamped(256)),
    ] {
        assert_eq!(loaded(fits), Ok(new));
        assert_contains(loaded(does_not).unwrap_err(), "the save cannot be loaded: `::");
    }
}

#[test]
fn nor_is_a_number_rounded_or_clamped_under_a_tag() {
    states! {
        #[serde(tag = "kind")]
        enum Old { Fast { speed: f64 }, Rich { gold: i32 } }
        #[serde(tag = "kind")]
        enum New { Fast { speed: f32 }, Rich { gold: Saturating<u8> } }
    }
    let start = || New::Fast { speed: 0.0 };
    let loaded = |old| load::<_, 0>(&save(old), start());
    assert_eq!(loaded(Old::Rich { gold: 255 }), Ok(New::Rich { gold: Saturating(255) }));
    for (old, change) in [
        (
            Old::Rich { gold: 900 },
            "`gold`: 900 does not fit in its new type, and would load as 255",
        ),
        (Old::Rich { gold: -1 }, "would load as 0"),
        (Old::Fast { speed: 0.1 }, "`speed`: 0.1 does not fit"),
    ] {
        assert_contains(loaded(old).unwrap_err(), change);
    }
    let listed = load::<_, LISTED>(&save(Old::Fast { speed: 0.1 }), start());
    assert_eq!(listed, Ok(New::Fast { speed: 0.1 }));
}

#[test]
fn a_set_drops_no_repeated_element_unless_it_is_listed() {
    states! {
        struct Old { speed: Vec<u8> }
        struct New { speed: BTreeSet<u8> }
    }
    let (start, new) = (|| New { speed: [].into() }, New { speed: [1, 2].into() });
    assert_eq!(load::<_, 0>(&save(Old { speed: vec![2, 1] }), start()), Ok(new.clone()));
    let repeats = save(Old { speed: vec![2, 1, 2] });
    assert_contains(load::<_, 0>(&repeats, start()).unwrap_err(), "`speed`: some keys or elements");
    assert_eq!(load::<_, LISTED>(&repeats, start()), Ok(new));
}

#[test]
fn elements_that_only_trade_places_are_no_loss() {
    states! {
        struct Old(Vec<(i8, Vec<u8>)>);
        struct New(BTreeSet<(std::cmp::Reverse<i8>, Vec<u8>)>);
        #[serde(tag = "kind")]
        enum Tagged<T> { Bag { items: T } }
    }
    let items = Old(vec![(-1, vec![7, 7]), (0, vec![7])]);
    let loaded = load::<_, 0>(&save(Tagged::Bag { items }), Tagged::Bag { items: New([].into()) });
    let Tagged::Bag { items } = loaded.unwrap();
    assert!(items.0.iter().map(|(key, list)| (key.0, list.len())).eq([(0, 1), (-1, 2)]));
}

#[test]
fn the_keys_of_a_map_lose_no_field_and_do_not_merge() {
    states! {
        #[derive(Eq, PartialOrd, Ord)]
        struct Spot { x: u8, floor: u8 }
        #[derive(Eq, PartialOrd, Ord)]
        struct Flat { x: u8 }
        #[derive(Eq, PartialOrd, Ord)]
        enum Tree { Oak, Pine }
        #[derive(Eq, PartialOrd, Ord)]
        enum Stock { #[serde(alias = "Oak", alias = "Pine")] Wood }
        struct Yard<K: Ord> { speed: BTreeMap<K, u8> }
    }
    let spots = Yard { speed: [0, 1].map(|floor| (Spot { x: 1, floor }, floor)).into() };
    let error = load::<_, 0>(&save(spots), Yard::<Flat> { speed: [].into() }).unwrap_err();
    assert_contains(error, "`speed.floor`: this build does not read");

    let loaded = |trees: &[(Tree, u8)]| {
        let yard = Yard { speed: trees.iter().cloned().collect() };
        load::<_, 0>(&save(yard), Yard::<Stock> { speed: [].into() })
    };
    assert_eq!(loaded(&[(Tree::Pine, 20)]), Ok(Yard { speed: [(Stock::Wood, 20)].into() }));
    assert_contains(
        loaded(&[(Tree::Oak, 10), (Tree::Pine, 20)]).unwrap_err(),
        "`speed`: some keys",
    );
    assert_contains(load::<_, 0>(&save(1_u8), Tree::Oak).unwrap_err(), "the number 1 is stored");
}

#[test]
fn a_field_that_one_variant_reads_is_still_missed_in_another() {
    states! {
        #[serde(tag = "kind")]
        enum Old { Sword { weight: u8 }, Potion { weight: u8 } }
        #[serde(tag = "kind")]
        enum New {
            Sword { #[serde(alias = "weight")] mass: f32 },
            Potion { #[serde(default)] mass: f32 },
        }
        struct Item<T> { id: u8, #[serde(flatten)] kind: T }
    }
    let bag = |kind, len| vec![Item { id: 1, kind }; len];
    let mut bags = vec![bag(Old::Sword { weight: 3 }, 8); 20];
    let loaded = |bags: &Vec<_>| load::<Vec<Vec<Item<New>>>, 0>(&save(bags.clone()), Vec::new());
    assert_eq!(loaded(&bags).unwrap()[19][7].kind, New::Sword { mass: 3.0 });
    bags.push(bag(Old::Potion { weight: 77 }, 1));
    assert_contains(loaded(&bags).unwrap_err(), "`weight`: this build does not read");
}

#[test]
fn a_default_that_differs_each_time_hides_no_loss() {
    fn fresh() -> u32 {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        NEXT.fetch_add(1, Relaxed)
    }
    states! {
        #[serde(tag = "kind")]
        enum Old { Hero { gold: u32 } }
        #[serde(tag = "kind")]
        enum New { Hero { #[serde(default = "fresh")] id: u32 } }
    }
    let error = load::<_, 0>(&save(Old::Hero { gold: 900 }), New::Hero { id: 0 }).unwrap_err();
    assert_contains(error, "`gold`: this build does not read");
}

#[test]
fn rounding_is_found_behind_any_alias_and_in_a_tuple_that_became_a_struct() {
    states! {
        struct Point<T> { x: T }
        #[serde(tag = "kind")]
        enum Old { Ship { pos: Point<f64>, vel: Point<f64>, aim: (f64,) } }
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
        let ship = Old::Ship { pos: Point { x: 1.0 }, vel: Point { x: vel }, aim: (aim,) };
        load::<Vec<New>, 0>(&save(vec![ship]), Vec::new())
    };
    assert!(loaded(0.5, 0.5).is_ok());
    assert_contains(loaded(0.1, 0.5).unwrap_err(), "`vel.x`: 0.1 does not fit");
    assert_contains(loaded(0.5, 0.1).unwrap_err(), "`aim`: 0.1 does not fit");
}

#[test]
fn a_larger_tree_takes_no_more_probes() {
    static READS: AtomicU32 = AtomicU32::new(0);
    fn counted() -> u32 {
        READS.fetch_add(1, Relaxed);
        0
    }
    states! {
        #[serde(tag = "kind")]
        enum Node<T> { Leaf(T), Split { left: Box<Node<T>>, right: Box<Node<T>> } }
        struct Old { health: u8 }
        struct New { health: u8, #[serde(default = "counted")] moss: u32 }
    }
    let decodings = |levels: u32| {
        let tree = (0..levels).fold(Node::Leaf(Old { health: 1 }), |half, _| Node::Split {
            left: half.clone().into(),
            right: half.into(),
        });
        READS.store(0, Relaxed);
        load::<_, 0>(&save(tree), Node::Leaf(New { health: 0, moss: 0 })).unwrap();
        READS.load(Relaxed) >> levels
    };
    assert!(decodings(8) <= decodings(4) + 1);
}

#[test]
fn a_playback_compares_a_renamed_field_whatever_else_is_new() {
    states! {
        struct Old { gold: u32, enemies: Vec<u8> }
        struct Purse { #[serde(alias = "gold")] coins: f32, #[serde(default)] gems: u32 }
        struct New {
            #[serde(flatten)] purse: Purse,
            #[serde(default)] pets: Vec<u8>,
            #[serde(alias = "enemies")] monsters: Vec<u8>,
        }
    }
    let old = Old { gold: 0, enemies: Vec::new() };
    let file = recorded(Scripted::<_, Walking>::new(old, |old, _| old.enemies.push(1)), |runner| {
        run(runner, 3);
    });
    let found = |rule: fn(&mut New, &mut Walking)| {
        let purse = Purse { coins: 0.0, gems: 0 };
        let new = New { purse, pets: Vec::new(), monsters: Vec::new() };
        Vec::from_iter(differences(Scripted::new(new, rule), &file).into_iter().map(|it| it.path))
    };
    let same = found(|new, _| {
        new.monsters.push(1);
        new.purse.gems += 1;
    });
    assert!(same.is_empty(), "{same:?}");
    assert_eq!(found(|new, _| new.monsters.push(2)), ["monsters[0]"]);
    let richer = found(|new, _| {
        new.monsters.push(1);
        new.purse.coins += 1.0;
    });
    assert_eq!(richer, ["coins"]);
}
