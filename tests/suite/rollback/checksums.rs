//! States that are equal have equal checksums.

use std::collections::{BTreeMap, HashMap, HashSet};

use event_core::Checksum;
use event_core::prelude::*;
use indexmap::{IndexMap, IndexSet};
use serde::{Serialize, Serializer};

use crate::support::{HomeMadeHashSet, HomeMadeMap, wire_events};

fn sum(value: &impl Serialize) -> u64 {
    Checksum::new().value(value).unwrap().finish()
}

/// The checksums of the same numbers in two orders, and of other numbers.
fn sums<T: Serialize>(make: impl Fn(Vec<u32>) -> T) -> [u64; 3] {
    [(0..64).collect(), (0..64).rev().collect(), (1..65).collect()].map(|keys| sum(&make(keys)))
}

fn pairs<M: FromIterator<(u32, u32)>>(keys: Vec<u32>) -> M {
    keys.into_iter().map(|key| (key, key * 2)).collect()
}

#[test]
fn the_order_of_hash_maps_and_sets_does_not_count_at_any_depth() {
    #[derive(Serialize)]
    struct Keys(#[serde(serialize_with = "keys")] HashMap<u32, u32>);
    fn keys<S: Serializer>(map: &HashMap<u32, u32>, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(map.keys().map(|key| key + 1))
    }
    #[derive(Serialize)]
    #[serde(tag = "kind")]
    enum Loot {
        Bag(HashMap<String, u32>),
    }
    let bag =
        |keys: Vec<u32>| Loot::Bag(keys.into_iter().map(|key| (key.to_string(), 1)).collect());
    let nested = |keys: Vec<u32>| {
        let set = || Some(vec![HashSet::<u32>::from_iter(keys.clone())]);
        BTreeMap::from([(1, HashMap::<_, _>::from_iter(keys.iter().map(|&key| (key, set()))))])
    };
    for [forwards, backwards, other] in [
        sums(pairs::<HashMap<_, _>>),
        sums(pairs::<hashbrown::HashMap<_, _>>),
        sums(HashSet::<u32>::from_iter),
        sums(hashbrown::HashSet::<u32>::from_iter),
        sums(|keys| Keys(pairs(keys))),
        sums(nested),
        sums(bag),
        sums(|keys| Box::new(Some(HomeMadeHashSet(keys)))),
        sums(HomeMadeMap),
    ] {
        assert!(forwards == backwards && forwards != other);
    }
}

#[test]
fn the_order_of_lists_and_index_maps_counts() {
    let sets = |keys: Vec<u32>| Vec::from_iter(keys.into_iter().map(|key| HashSet::from([key])));
    for [forwards, backwards, _] in [
        sums(|keys| keys),
        sums(sets),
        sums(pairs::<IndexMap<_, _>>),
        sums(IndexSet::<u32>::from_iter),
    ] {
        assert_ne!(forwards, backwards);
    }
}

#[test]
fn a_value_counts_with_its_own_key() {
    assert_ne!(sum(&HashMap::from([(1, 5), (2, 6)])), sum(&HashMap::from([(1, 6), (2, 5)])));
}

wire_events!(
    struct Seen(HashSet<u32>);
);

#[test]
fn a_hash_set_in_an_event_has_no_order_even_as_a_save() {
    events!(<Seen>);
    #[derive(Default, Serialize)]
    struct Saved(
        #[serde(with = "event_core::save")] Events,
        #[serde(with = "event_core::save")] Timers<Seen>,
    );
    let [one, reset, other] = [(false, 64), (true, 64), (false, 65)].map(|(is_reset, len)| {
        let mut game = Saved::default();
        if is_reset {
            event_core::Registry::reset(&mut game.0);
        }
        game.0.send(Seen((0..len).collect()));
        game.1.after(1, Seen((0..len).collect()));
        (Checksum::new().events(&game.0).unwrap().finish(), sum(&game))
    });
    assert!(one == reset && one.0 != other.0 && one.1 != other.1);
}

#[test]
fn timers_are_equal_just_when_their_checksums_are() {
    let (mut timers, mut intervals) = (Timers::new(), Intervals::new());
    timers.after(5, Seen(HashSet::new()));
    intervals.every(5, Seen(HashSet::new()));
    let mut used = (timers, intervals);
    let fresh = Default::default();
    used.0.clear();
    used.1.clear();
    assert!(used != fresh && sum(&used) != sum(&fresh));
    used.0.reset();
    used.1.reset();
    assert!(used == fresh && sum(&used) == sum(&fresh));
}

#[test]
fn skipped_fields_and_lists_of_unknown_length_count_by_what_they_hold() {
    fn odd<S: Serializer>(numbers: &[u8], output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(numbers.iter().filter(|&number| number % 2 == 1))
    }
    fn unmeasured<S: Serializer>(numbers: &[u8], output: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeSeq;
        let mut list = output.serialize_seq(None)?;
        numbers
            .iter()
            .try_for_each(|number| list.serialize_element(number))
            .and_then(|()| list.end())
    }
    #[derive(serde::Serialize)]
    struct Sparse {
        #[serde(skip_serializing_if = "Option::is_none")]
        left: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        right: Option<u8>,
    }
    #[derive(serde::Serialize)]
    struct Lists<'a>(
        #[serde(serialize_with = "odd")] &'a [u8],
        #[serde(serialize_with = "unmeasured")] &'a [u8],
        #[serde(serialize_with = "unmeasured")] &'a [u8],
    );

    let sparse = |left, right| Checksum::new().value(&Sparse { left, right }).unwrap().finish();
    assert_ne!(sparse(Some(1), None), sparse(None, Some(1)));
    struct Shared(BTreeMap<u8, bool>);
    impl Serialize for Shared {
        fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
            output.collect_map(self.0.iter().filter(|&(_, &is_shared)| is_shared))
        }
    }
    let shared = |entries: &[_]| {
        Checksum::new().value(&Shared(entries.iter().copied().collect())).unwrap().finish()
    };
    assert_eq!(shared(&[]), shared(&[(1, false)]));
    assert_ne!(shared(&[]), shared(&[(1, true)]));
    let lists = |a, b, c| Checksum::new().value(&Lists(a, b, c)).unwrap().finish();
    assert_eq!(lists(&[], &[1], &[]), lists(&[2], &[1], &[]));
    assert_ne!(lists(&[], &[1], &[]), lists(&[], &[], &[1]));
    assert_ne!(lists(&[], &[], &[]), lists(&[3], &[], &[]));
}

#[test]
fn the_order_of_a_hash_set_does_not_count_when_a_list_is_chained_to_it() {
    struct Chained(HashSet<u32>);
    impl Serialize for Chained {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            to.collect_seq(self.0.iter().chain(&[7, 3]))
        }
    }
    let [forwards, backwards, other] = sums(|keys| Chained(HashSet::from_iter(keys)));
    assert!(forwards == backwards && forwards != other);
}
