//! A load drops and changes nothing, but for the fields that the game lists as removed.

use std::collections::{BTreeMap, BTreeSet};
use std::num::Saturating;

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
    assert_contains(load::<_, 0>(&repeats, start()).unwrap_err(), "`speed`: 3 elements are stored");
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
