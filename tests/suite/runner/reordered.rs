//! Playbacks and loads of a list whose items trade places, as those of a hash table do.

use std::collections::{BTreeSet, HashMap};
use std::num::Saturating;

use serde::{Deserialize, Serialize, Serializer};

use super::losses::{load, save, states, written};
use super::scripted::{Scripted, differences, recorded, run};
use super::walk::Walking;
use crate::support::assert_contains;

/// It is written as `map.values()`, in another order each time.
#[derive(Deserialize)]
#[serde(from = "Vec<T>")]
struct Values<T>(HashMap<usize, T>);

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

states! {
    #[serde(tag = "kind")]
    enum OldMob {
        Rat {
            id: u8,
            age: u8,
            #[serde(default, skip_serializing_if = "Option::is_none")] poison: Option<u8>,
            #[serde(default, skip_serializing_if = "Option::is_none")] stun: Option<u8>,
        },
        Bat { id: u8 },
        Ghost { #[serde(default, skip_serializing_if = "Option::is_none")] stun: Option<u8> },
    }
    /// A bat has gained a field that rats always had, and it comes first, so it decides the sorted order.
    #[serde(tag = "kind")]
    enum Mob {
        Rat {
            #[serde(default)] fleas: u8,
            id: u8,
            age: u8,
            #[serde(default, skip_serializing_if = "Option::is_none")] poison: Option<u8>,
            #[serde(alias = "stun", default, skip_serializing_if = "Option::is_none")] daze: Option<u8>,
        },
        Bat { #[serde(default)] age: u8, id: u8 },
        Ghost { #[serde(alias = "stun", default, skip_serializing_if = "Option::is_none")] daze: Option<u8> },
    }
}

/// Only rat 7 has poison, and only rat 8 and one ghost are stunned, by these three amounts.
fn old_mobs([poison, rat, ghost]: [u8; 3]) -> Values<OldMob> {
    let mob = |id| match id {
        0..10 => OldMob::Rat {
            id,
            age: id % 3,
            poison: (id == 7).then_some(poison),
            stun: (id == 8).then_some(rat),
        },
        10..20 => OldMob::Bat { id },
        _ => OldMob::Ghost { stun: (id == 25).then_some(ghost) },
    };
    Vec::from_iter((0..30).map(mob)).into()
}

fn mobs(amounts: [u8; 3]) -> Values<Mob> {
    let patched = |old| match old {
        OldMob::Rat { id, age, poison, stun } => {
            Mob::Rat { fleas: 50 - id, id, age, poison, daze: stun }
        }
        OldMob::Bat { id } => Mob::Bat { age: 50 - id, id },
        OldMob::Ghost { stun } => Mob::Ghost { daze: stun },
    };
    Vec::from_iter(old_mobs(amounts).0.into_values().map(patched)).into()
}

/// Runs `check` on several recordings, since each has an order of its own, and one could pass by luck.
fn with_recordings(check: impl Fn(&[u8])) {
    for _ in 0..5 {
        let game = Scripted::<_, Walking>::new(Vec::new().into(), |it, _| *it = old_mobs([1; 3]));
        check(&recorded(game, |runner| run(runner, 1)));
    }
}

/// The last field in the path of each difference.
fn fields_that_differ<T>(file: &[u8], rule: fn(&mut Values<T>, &mut Walking)) -> Vec<String>
where
    T: Serialize + for<'de> Deserialize<'de>,
{
    let found = differences(Scripted::new(Vec::new().into(), rule), file);
    Vec::from_iter(found.iter().map(|it| it.path.rsplit('.').next().unwrap().to_owned()))
}

#[test]
fn a_playback_finds_a_change_in_a_field_that_few_items_have() {
    with_recordings(|file| {
        assert_eq!(fields_that_differ(file, |it, _| *it = old_mobs([1; 3])), [""; 0]);
        assert_eq!(fields_that_differ(file, |it, _| *it = old_mobs([2, 1, 1])), ["poison"]);
    });
}

#[test]
fn after_a_patch_it_skips_the_new_fields_of_each_item_and_no_others() {
    with_recordings(|file| {
        assert_eq!(fields_that_differ(file, |it, _| *it = mobs([1; 3])), [""; 0]);
        assert_eq!(fields_that_differ(file, |it, _| *it = mobs([2, 1, 1])), ["poison"]);
        assert_eq!(fields_that_differ(file, |it, _| *it = mobs([1, 2, 1])), ["daze"]);
        assert_eq!(fields_that_differ(file, |it, _| *it = mobs([1, 1, 2])), ["daze"]);
    });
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
        }
    }
    states! {
        #[derive(Eq, PartialOrd, Ord)]
        #[serde(from = "String")]
        struct Lower(String);
        #[serde(untagged)]
        enum Loose { Fast { speed: f32 }, Rich { gold: Saturating<u8> } }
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
}
