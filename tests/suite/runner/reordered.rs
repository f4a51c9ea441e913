//! Playbacks and loads of a list whose items trade places, as those of a hash table do.

use std::any::Any;
use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::num::Saturating;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::losses::{load, save, states, written};
use super::scripted::{Scripted, differences, recorded, run};
use super::walk::Walking;
use crate::support::assert_contains;

/// It is written as `map.values()`, in an order that each load changes. The hasher is fixed, so that a failure
/// repeats.
#[derive(Deserialize)]
#[serde(from = "Vec<T>")]
struct Values<T>(HashMap<usize, T, BuildHasherDefault<DefaultHasher>>);

impl<T> From<Vec<T>> for Values<T> {
    fn from(items: Vec<T>) -> Self {
        Self(items.into_iter().enumerate().collect())
    }
}

impl<T: Serialize> Serialize for Values<T> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(self.0.values())
    }
}

/// The same items in a list whose order counts, and in one whose order does not.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "T: Deserialize<'de>"))]
struct Both<T> {
    #[serde(deserialize_with = "migrated")]
    list: Vec<T>,
    table: Values<T>,
}

thread_local!(static DROPS_FIRST: Cell<bool> = const { Cell::new(false) });

fn migrated<'de, D: Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<Vec<T>, D::Error> {
    Vec::deserialize(input).map(|items| items.into_iter().skip(DROPS_FIRST.get().into()).collect())
}

impl<T: Clone> Both<T> {
    fn of(items: Vec<T>) -> Self {
        Self { list: items.clone(), table: items.into() }
    }
}

states! {
    #[serde(tag = "kind")]
    enum OldMob {
        Rat { id: u8, #[serde(default, skip_serializing_if = "Option::is_none")] poison: Option<u8> },
        Bat { speed: u8, hp: u8 },
        Imp { #[serde(default, skip_serializing_if = "Option::is_none")] stun: Option<u8> },
    }
    /// Rats have a new name, and have gained the field that bats have lost. It comes first, so it decides
    /// their sorted order. Bats and imps have no id, and a field with a new name.
    #[serde(tag = "kind")]
    enum Mob {
        #[serde(alias = "Rat")]
        Mouse {
            #[serde(default)] speed: u8,
            id: u8,
            #[serde(default, skip_serializing_if = "Option::is_none")] poison: Option<u8>,
        },
        Bat { #[serde(alias = "hp")] life: u8 },
        Imp { #[serde(alias = "stun", default, skip_serializing_if = "Option::is_none")] daze: Option<u8> },
    }
}

/// A few mobs with small numbers, so that unrelated fields often have the same values by chance.
fn old_mobs(seed: u64) -> Vec<OldMob> {
    let mut rng = fastrand::Rng::with_seed(seed);
    Vec::from_iter((0..rng.u8(2..7)).map(|id| match rng.u8(..3) {
        0 => OldMob::Rat { id, poison: rng.bool().then(|| rng.u8(..2)) },
        1 => OldMob::Bat { speed: rng.u8(..2), hp: rng.u8(..2) },
        _ => OldMob::Imp { stun: rng.bool().then(|| rng.u8(..2)) },
    }))
}

fn patched(mobs: &[OldMob]) -> Vec<Mob> {
    Vec::from_iter(mobs.iter().map(|mob| match *mob {
        OldMob::Rat { id, poison } => Mob::Mouse { speed: 50 - id, id, poison },
        OldMob::Bat { hp, .. } => Mob::Bat { life: hp },
        OldMob::Imp { stun } => Mob::Imp { daze: stun },
    }))
}

/// Gives `mob` another value in a field that both builds have, if it has such a value.
fn change(mob: &mut OldMob) -> Option<()> {
    match mob {
        OldMob::Rat { poison: field, .. } | OldMob::Imp { stun: field } => *field.as_mut()? = 9,
        OldMob::Bat { hp, .. } => *hp = 9,
    }
    Some(())
}

/// A game whose first tick leaves `state`.
fn leaving<T: Clone + 'static>(state: Both<T>) -> Scripted<Both<T>, Walking, 3> {
    thread_local!(static NEXT: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) });
    NEXT.set(Some(Box::new(state)));
    Scripted::patched(Both::of(Vec::new()), |state, _| {
        *state = *NEXT.take().unwrap().downcast().unwrap();
    })
}

fn recording_of(mobs: &[OldMob]) -> Vec<u8> {
    recorded(leaving(Both::of(mobs.to_vec())), |runner| run(runner, 1))
}

#[test]
fn a_playback_skips_the_new_fields_of_each_item_and_no_others() {
    for seed in 0..150 {
        let mobs = old_mobs(seed);
        let file = recording_of(&mobs);
        assert_eq!(differences(leaving(Both::of(mobs.clone())), &file), [], "{mobs:?}");
        assert_eq!(differences(leaving(Both::of(patched(&mobs))), &file), [], "{mobs:?}");

        let mut changed = mobs.clone();
        if change(&mut changed[seed as usize % mobs.len()]).is_none() {
            continue;
        }
        let same_build = Both { list: mobs.clone(), table: changed.clone().into() };
        assert_eq!(differences(leaving(same_build), &file).len(), 1, "{changed:?}");
        for (list, table) in [(&changed, &mobs), (&mobs, &changed)] {
            let state = Both { list: patched(list), table: patched(table).into() };
            assert_eq!(differences(leaving(state), &file).len(), 1, "{list:?} {table:?}");
        }
    }
}

#[test]
fn an_item_is_followed_through_a_migration_that_drops_another() {
    let mobs = |poison| {
        let rats = [(0, None), (1, Some(poison))].map(|(id, poison)| OldMob::Rat { id, poison });
        [&rats[..], &[OldMob::Bat { speed: 0, hp: 1 }]].concat()
    };
    let file = recording_of(&mobs(1));
    DROPS_FIRST.set(true);
    let found = |poison| {
        let state = Both { list: patched(&mobs(poison)[1..]), table: patched(&mobs(1)).into() };
        Vec::from_iter(differences(leaving(state), &file).into_iter().map(|it| it.path))
    };
    let paths = (found(1), found(2));
    DROPS_FIRST.set(false);
    assert_eq!(paths, (vec![], vec!["list[0].poison".to_owned()]));
}

#[test]
fn the_order_of_a_vec_counts_though_a_hash_table_has_the_same_items() {
    let rats = [0, 1].map(|id| OldMob::Rat { id, poison: None });
    let file = recording_of(&rats);
    let reversed = Vec::from_iter(patched(&rats).into_iter().rev());
    assert_eq!(differences(leaving(Both::of(reversed)), &file)[0].path, "list[0].id");
}

#[test]
fn a_load_finds_what_an_item_has_lost_wherever_that_item_went() {
    written! {
        #[serde(untagged)]
        enum Old {
            Fast { speed: f64 },
            Rich { gold: i32 },
            Bag { bag: Vec<u8> },
            Chest { id: u8, chest: Vec<&'static str> },
            Tags { tags: Vec<&'static str> },
        }
    }
    states! {
        #[derive(Eq, PartialOrd, Ord)]
        #[serde(from = "String")]
        struct Lower(String);
        #[serde(untagged)]
        enum Loose { Fast { speed: f32 }, Rich { gold: Saturating<u8> }, Tags { tags: BTreeSet<Lower> } }
        struct Holder {
            #[serde(default)] id: u8,
            #[serde(default)] bag: BTreeSet<u8>,
            #[serde(default)] chest: BTreeSet<Lower>,
        }
        #[serde(from = "Vec<T>")]
        struct Reversed<T>(Vec<T>);
    }
    impl From<String> for Lower {
        fn from(text: String) -> Self {
            Self(text.to_lowercase())
        }
    }
    impl<T> From<Vec<T>> for Reversed<T> {
        fn from(items: Vec<T>) -> Self {
            Self(items.into_iter().rev().collect())
        }
    }
    // An empty list is the only one that a runner would accept as this type's first state.
    let loaded = |loose: [Old; 2], holders: [Old; 2]| {
        let start = (Reversed::<Loose>(Vec::new()), Reversed::<Holder>(Vec::new()));
        load::<_, 0>(&save((loose, holders)), start)
    };
    let fast = |speed| [speed, 0.5].map(|speed| Old::Fast { speed });
    let rich = |gold| [gold, 7].map(|gold| Old::Rich { gold });
    let bags = |last| [vec![1, last], vec![2, 3, 4]].map(|bag| Old::Bag { bag });
    let chests = |last| {
        [(1, vec!["a", last]), (2, vec!["b", "c", "d"])].map(|(id, chest)| Old::Chest { id, chest })
    };
    loaded(fast(0.25), bags(2)).unwrap();
    loaded(rich(255), chests("B")).unwrap();
    assert_contains(loaded(fast(0.1), bags(2)).unwrap_err(), "0.1 does not fit");
    assert_contains(loaded(rich(900), bags(2)).unwrap_err(), "900 does not fit");
    assert_contains(loaded(fast(0.25), bags(1)).unwrap_err(), "`bag`: some keys");
    assert_contains(loaded(fast(0.25), chests("A")).unwrap_err(), "`chest`: some keys");
    let tags = |last| [Old::Tags { tags: vec!["a", last] }, Old::Rich { gold: 1 }];
    loaded(tags("B"), bags(2)).unwrap();
    assert_contains(loaded(tags("A"), bags(2)).unwrap_err(), "`tags`: some keys");
}

#[test]
fn what_a_migration_drops_does_not_hide_a_loss_in_what_it_keeps() {
    written! {
        #[serde(untagged)]
        enum Old {
            Speeds { speeds: Vec<f64> },
            Purses { kind: &'static str, purses: Vec<(bool, i32)> },
        }
    }
    fn fast<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<f32>, D::Error> {
        Vec::deserialize(input).map(|speeds| speeds.into_iter().filter(|&it| it > 1.0).collect())
    }
    type Purse = (bool, Saturating<u8>);
    fn open<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Purse>, D::Error> {
        Vec::<Purse>::deserialize(input).map(|all| all.into_iter().filter(|it| it.0).collect())
    }
    states! {
        #[serde(untagged)]
        enum Loose { Speeds { #[serde(deserialize_with = "fast")] speeds: Vec<f32> } }
        #[serde(tag = "kind")]
        enum Tagged { Purses { #[serde(deserialize_with = "open")] purses: Vec<Purse> } }
    }
    // The lists are too long to be tuples, so all their elements are taken to have one type.
    let loaded = |speed, gold| {
        let speeds = Old::Speeds { speeds: [vec![0.1; 20], vec![speed]].concat() };
        let purses = [vec![(false, 900); 20], vec![(true, gold)]].concat();
        let start = (Loose::Speeds { speeds: Vec::new() }, Tagged::Purses { purses: Vec::new() });
        load::<_, 0>(&save((speeds, Old::Purses { kind: "Purses", purses })), start)
    };
    loaded(1.5, 255).unwrap();
    let errors = [loaded(1.1, 255).err(), loaded(1.5, 800).err()];
    assert!(errors.iter().all(Option::is_some), "{errors:?}");
    let [rounded, clamped] = errors.map(Option::unwrap);
    assert_contains(rounded, "1.1 does not fit");
    assert_contains(clamped, "800 does not fit");
}
