//! A load drops and changes nothing, but for the fields that the game lists as removed.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use event_core::prelude::*;
use event_core::{Playback, Runner};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};

use super::scripted::{Scripted, differences, recorded, run};
use super::walk::Walking;
use crate::support::assert_contains;

macro_rules! states {
    ($($item:item)*) => {$(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] $item)*};
}
pub(super) use states;

/// Declares types that only an earlier build has, so they are written but never read.
macro_rules! written {
    ($($item:item)*) => {$(#[derive(Clone, Serialize)] $item)*};
}
pub(super) use written;

/// The `PATCH` of `Scripted` that lists the fields which these tests remove.
pub const LISTED: usize = 2;

fn idle<S, const PATCH: usize>(state: S) -> Scripted<S, Walking, PATCH> {
    Scripted::patched(state, |_, _| {})
}

/// A save of `state`, which needs no `Deserialize`, since that is slow to compile. When the runner reads the
/// state back, it gets a clone.
pub fn save<S: Clone + Serialize + 'static>(state: S) -> Vec<u8> {
    thread_local!(static STATE: RefCell<Box<dyn Any>> = RefCell::new(Box::new(())));
    #[derive(Serialize)]
    #[serde(transparent)]
    struct Cloned<S>(S);
    impl<'de, S: Clone + 'static> Deserialize<'de> for Cloned<S> {
        fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            IgnoredAny::deserialize(input)?;
            Ok(Self(STATE.with_borrow(|state| state.downcast_ref::<S>().unwrap().clone())))
        }
    }
    STATE.set(Box::new(state.clone()));
    Runner::new(idle::<_, 0>(Cloned(state))).unwrap().save().unwrap()
}

/// A save of a state whose type also loads or records, and so is read back for real.
fn checked_save<S: Serialize + DeserializeOwned>(state: S) -> Vec<u8> {
    Runner::new(idle::<_, 0>(state)).unwrap().save().unwrap()
}

/// The state after a load into `start`, or the error, which must have left `start` as it was.
pub fn load<S, const PATCH: usize>(save: &[u8], start: S) -> Result<S, String>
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
    let bag = checked_save(old::world(old::Loot::Bag { gold: 7, weight: 1 }));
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

    let chest = checked_save(old::world(old::Loot::Chest { gold: 7, weight: 1 }));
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

written! {
    /// The states of earlier builds. They share a type to compile faster, and no save holds its variant.
    #[serde(untagged)]
    enum Earlier {
        Hero { spells: Vec<OldKind>, #[serde(flatten)] stats: OldStats },
        Bags(Vec<Vec<Item<OldKind>>>),
        Tagged(OldKind),
        Tree(Node<OldLeaf>),
        TaggedLoot { loot: OldKind },
        PlainLoot { loot: OldLoot },
        Purse { gold: u32 },
    }
    #[serde(tag = "kind")]
    enum OldKind {
        Fire { damage: u8 }, Ice { damage: u8 }, Rest { turns: u8 },
        Sword { weight: u8 }, Potion { weight: u8 }, Bag { weight: u8 }, Chest { weight: u8 },
        Hero { gold: u32 },
    }
    struct OldStats { gold: u32, speed: f64 }
    struct OldLeaf { health: u8 }
    enum OldLoot { Bag { weight: u8 } }
}

states! {
    struct Item<T> { id: u8, #[serde(flatten)] kind: T }
    #[serde(tag = "kind")]
    enum Node<T> { Leaf(T), Split { left: Box<Node<T>>, right: Box<Node<T>> } }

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
        let spells = (0..200).map(|damage| OldKind::Fire { damage }).chain(last).collect();
        save(Earlier::Hero { spells, stats: OldStats { gold: 900, speed } })
    };
    let hero = load::<_, 0>(&saved(0.5, None), Hero::default()).unwrap();
    assert_eq!((&hero.spells[199], hero.stats.coins), (&Spell::Fire { power: 199 }, 900));

    for (save, cause) in [
        (
            saved(0.5, Some(OldKind::Ice { damage: 5 })),
            "`spells::Ice.damage`: this build does not read",
        ),
        (
            saved(0.5, Some(OldKind::Rest { turns: 5 })),
            "`spells::Rest.turns`: this build does not read",
        ),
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
    let save = checked_save(Tagged { gold: 900 });
    assert_eq!(load::<_, 0>(&save, Tagged { gold: 0 }), Ok(Tagged { gold: 900 }));
    assert_contains(load::<_, 0>(&save, Other { gold: 0 }).unwrap_err(), "`game`");
}

#[test]
fn a_field_that_one_variant_reads_is_still_missed_in_another() {
    states! {
        #[serde(tag = "kind")]
        enum New {
            Sword { #[serde(alias = "weight")] mass: f32 },
            Potion { #[serde(default)] mass: f32 },
        }
    }
    let bag = |kind, len| vec![Item { id: 1, kind }; len];
    let mut bags = vec![bag(OldKind::Sword { weight: 3 }, 8); 20];
    let loaded = |bags: &Vec<_>| {
        load::<Vec<Vec<Item<New>>>, 0>(&save(Earlier::Bags(bags.clone())), Vec::new())
    };
    assert_eq!(loaded(&bags).unwrap()[19][7].kind, New::Sword { mass: 3.0 });
    bags.push(bag(OldKind::Potion { weight: 77 }, 1));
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
        enum New { Hero { #[serde(default = "fresh")] id: u32 } }
    }
    let old = save(Earlier::Tagged(OldKind::Hero { gold: 900 }));
    let error = load::<_, 0>(&old, New::Hero { id: 0 }).unwrap_err();
    assert_contains(error, "`::Hero.gold`: this build does not read");
}

#[test]
fn a_larger_tree_takes_no_more_probes() {
    static READS: AtomicU32 = AtomicU32::new(0);
    fn counted() -> u32 {
        READS.fetch_add(1, Relaxed);
        0
    }
    states! {
        struct New { health: u8, #[serde(default = "counted")] moss: u32 }
    }
    let decodings = |levels: u32| {
        let tree = (0..levels).fold(Node::Leaf(OldLeaf { health: 1 }), |half, _| Node::Split {
            left: half.clone().into(),
            right: half.into(),
        });
        READS.store(0, Relaxed);
        load::<_, 0>(&save(Earlier::Tree(tree)), Node::Leaf(New { health: 0, moss: 0 })).unwrap();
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

#[test]
fn a_playback_follows_a_renamed_key_a_renamed_variant_and_a_moved_field() {
    states! {
        #[derive(Eq, PartialOrd, Ord)]
        enum OldStock { Wood }
        enum OldFoe { Orc { health: u8 } }
        struct Old { stock: BTreeMap<OldStock, u8>, foe: OldFoe, x: u8 }

        #[derive(Eq, PartialOrd, Ord)]
        enum Stock { #[serde(alias = "Wood")] Timber }
        enum Foe { #[serde(alias = "Orc")] Grunt { health: u8, #[serde(default)] age: u8 } }
        struct Spot { x: u8 }
        struct Either { stock: BTreeMap<Stock, u8>, foe: Foe, x: Option<u8>, spot: Option<Spot> }
        #[serde(from = "Either")]
        struct New { stock: BTreeMap<Stock, u8>, foe: Foe, spot: Spot }
    }
    impl From<Either> for New {
        fn from(Either { stock, foe, x, spot }: Either) -> Self {
            Self { stock, foe, spot: spot.unwrap_or(Spot { x: x.unwrap_or(0) }) }
        }
    }
    let old = Old { stock: [(OldStock::Wood, 1)].into(), foe: OldFoe::Orc { health: 2 }, x: 3 };
    let file = recorded(idle::<_, 0>(old), |runner| run(runner, 1));
    let found = |rule: fn(&mut New, &mut Walking)| {
        let new =
            New { stock: [].into(), foe: Foe::Grunt { health: 0, age: 0 }, spot: Spot { x: 0 } };
        differences(Scripted::new(new, rule), &file).pop().map(|mismatch| mismatch.path)
    };
    assert_eq!(found(|new, _| new.foe = Foe::Grunt { health: 2, age: 1 }), None);
    assert_eq!(
        found(|new, _| new.foe = Foe::Grunt { health: 1, age: 0 }).unwrap(),
        "foe::Grunt.health"
    );
    assert_eq!(found(|new, _| new.stock.clear()).unwrap(), r#"stock["Timber"]"#);
    assert_eq!(found(|new, _| new.spot.x += 1).unwrap(), "spot.x");
}

#[test]
fn an_entry_covers_one_variant_under_a_tag_and_the_last_field_of_a_variant() {
    states! {
        #[serde(tag = "kind")]
        enum Tagged { Bag, Chest }
        enum Plain { Bag }
        struct Room<T> { loot: T }
    }
    let loaded =
        |loot| load::<_, LISTED>(&save(Earlier::TaggedLoot { loot }), Room { loot: Tagged::Chest });
    assert_eq!(loaded(OldKind::Bag { weight: 1 }), Ok(Room { loot: Tagged::Bag }));
    assert_contains(
        loaded(OldKind::Chest { weight: 1 }).unwrap_err(),
        r#"add "loot::Chest.weight""#,
    );

    let (bag, start) =
        (save(Earlier::PlainLoot { loot: OldLoot::Bag { weight: 1 } }), Room { loot: Plain::Bag });
    assert_contains(load::<_, 0>(&bag, start.clone()).unwrap_err(), r#"add "loot::Bag.weight""#);
    assert_eq!(load::<_, LISTED>(&bag, start.clone()), Ok(start));
}

#[test]
fn a_migration_through_json_hides_no_loss_and_a_lenient_field_is_no_loss() {
    fn through_json<'de, D: Deserializer<'de>>(input: D) -> Result<Purse, D::Error> {
        Ok(Purse::deserialize(serde_json::Value::deserialize(input)?).unwrap_or(Purse { coins: 0 }))
    }
    fn or_zero<'de, D: Deserializer<'de>>(input: D) -> Result<u64, D::Error> {
        Ok(serde_json::Value::deserialize(input)?.as_u64().unwrap_or(0))
    }
    states! {
        struct Migrated(#[serde(deserialize_with = "through_json")] Purse);
        struct Lenient { #[serde(alias = "gold", deserialize_with = "or_zero")] coins: u64 }
    }
    let error = load::<_, 0>(&save(Earlier::Purse { gold: 900 }), Migrated(Purse { coins: 0 }))
        .unwrap_err();
    assert_contains(error, "`gold`: this build does not read");
    assert_eq!(
        load::<_, 0>(&save(Earlier::Purse { gold: 0 }), Lenient { coins: 1 }),
        Ok(Lenient { coins: 0 })
    );
}
