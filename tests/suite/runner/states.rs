//! A state reads back the same, or is refused by its path. Two states differ at a path.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::CString;
use std::fmt::Debug;
use std::net::{IpAddr, Ipv4Addr};

use event_core::prelude::*;
use event_core::{Mismatch, Runner};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::scripted::{Scripted, differences, recorded, run};
use crate::support::{HomeMadeHashSet, HomeMadeMap, assert_contains};

events!(<>);

#[derive(Serialize, Deserialize)]
struct Held<T> {
    value: Vec<T>,
}

fn holding<T>(value: Vec<T>) -> Scripted<Held<T>, Events> {
    Scripted::new(Held { value }, |_, _| {})
}

fn saved<T: Serialize + DeserializeOwned>(value: T) -> Vec<u8> {
    Runner::new(holding(vec![value])).unwrap().save().unwrap()
}

fn loaded<T: Serialize + DeserializeOwned + Clone>(value: T) -> T {
    let mut runner = Runner::new(holding::<T>(Vec::new())).unwrap();
    runner.load(&saved(value)).unwrap();
    runner.state().state.value[0].clone()
}

#[track_caller]
fn assert_survives<T: Serialize + DeserializeOwned + Clone + PartialEq + Debug>(value: T) {
    assert_eq!(loaded(value.clone()), value);
}

#[track_caller]
fn refusal<T: Serialize + DeserializeOwned>(value: T) -> String {
    Runner::new(holding(vec![value])).unwrap_err().to_string()
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Shape {
    Dot,
    Line(u8),
    Box(u8, u8),
    Ring { radius: u8 },
    Nothing(Option<Option<u8>>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Unit;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged<T> {
    Plain,
    Full { inner: T },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Sparse {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    target: Option<u8>,
    #[serde(flatten)]
    rest: BTreeMap<String, u8>,
}

#[test]
fn every_kind_of_value_reads_back_the_same() {
    type Maybe<T> = Option<Option<T>>;
    /// The cases share a type to compile faster.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Case {
        Scalars(u64, i64, i8, char, bool, (), Option<Unit>, Maybe<i32>),
        Wide([u128; 4], [i128; 4]),
        Shapes([Shape; 6]),
        Options(Option<()>, [Option<Maybe<()>>; 4]),
        HomeMade(HomeMadeMap, HomeMadeHashSet),
        Keyed(BTreeMap<(i32, Shape), String>),
        Bytes(Vec<u8>, CString),
        Tags([Tagged<(Option<()>, Option<Shape>)>; 2]),
        Flat(Sparse),
        Foreign(IpAddr, uuid::Uuid, glam::Vec3),
        Floats(f32, f64),
    }
    use Case::*;
    assert_survives(Scalars(u64::MAX, i64::MIN, -1, 'é', true, (), Some(Unit), Some(Some(0))));
    assert_survives(Wide([0, 1 << 63, 1 << 64, u128::MAX], [-1, 1 << 63, i128::MIN, i128::MAX]));
    assert_survives(Shapes([
        Shape::Dot,
        Shape::Line(1),
        Shape::Box(2, 3),
        Shape::Ring { radius: 4 },
        Shape::Nothing(None),
        Shape::Nothing(Some(None)),
    ]));
    assert_survives(Options(Some(()), [None, Some(None), Some(Some(None)), Some(Some(Some(())))]));
    assert_survives(HomeMade(HomeMadeMap(vec![3, 1, 2]), HomeMadeHashSet(vec![3, 1, 2])));
    assert_survives(Keyed([((1, Shape::Line(2)), "a".repeat(70_000))].into()));
    assert_survives(Bytes(vec![7; 70_000], CString::new("bytes").unwrap()));
    assert_survives(Tags([
        Tagged::Plain,
        Tagged::Full { inner: (Some(()), Some(Shape::Nothing(Some(None)))) },
    ]));
    assert_survives(Flat(Sparse { target: None, rest: [("a".into(), 1)].into() }));
    assert_survives(Foreign(IpAddr::V4(Ipv4Addr::LOCALHOST), uuid::Uuid::max(), glam::Vec3::X));

    let bits = (0xffc0_1234, (-0.0_f64).to_bits());
    let Floats(single, double) = loaded(Floats(f32::from_bits(bits.0), f64::from_bits(bits.1)))
    else {
        panic!()
    };
    assert_eq!((single.to_bits(), double.to_bits()), bits);
}

#[test]
fn a_value_that_would_not_is_refused_by_its_path() {
    #[derive(Serialize, Deserialize)]
    struct Forgetful {
        #[serde(deserialize_with = "reversed")]
        visited: Vec<u8>,
        #[serde(skip_deserializing)]
        count: u8,
    }
    #[derive(Serialize, Deserialize)]
    struct Liar(#[serde(serialize_with = "lie")] Vec<u8>);
    fn reversed<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u8>, D::Error> {
        Ok(Vec::<u8>::deserialize(input)?.into_iter().rev().collect())
    }
    fn lie<S: Serializer>(_: &[u8], output: S) -> Result<S::Ok, S::Error> {
        serde::ser::SerializeSeq::end(output.serialize_seq(Some(1))?)
    }

    for visited in [vec![], vec![1, 2, 3]] {
        assert_contains(
            refusal(Forgetful { visited, count: 3 }),
            "`value[0].count`: it is 3, but would read back as 0",
        );
    }
    saved(Forgetful { visited: vec![1, 2, 3], count: 0 });
    assert_contains(
        refusal(HashMap::from([("key".to_owned(), Liar(Vec::new()))])),
        r#"`value[0]["key"]`: its `Serialize` gives a wrong length"#,
    );
}

#[test]
fn an_untagged_variant_comes_back_as_itself_or_is_refused() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Id(u32);
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Target {
        Player(u8),
        Monster(u32),
        Item(Id),
        Near { steps: u8 },
        Far { steps: u64 },
        Players(Vec<u8>),
        Monsters(Vec<u32>),
    }
    use Target::*;
    assert_survives(vec![
        Player(3),
        Monster(300),
        Near { steps: 1 },
        Far { steps: 300 },
        Players(vec![]),
    ]);
    for (target, path) in [
        (Monster(3), "[0]`"),
        (Item(Id(300)), "[0]`"),
        (Far { steps: 1 }, "[0].steps`"),
        (Monsters(vec![]), "[0]`"),
    ] {
        let refusal = refusal(vec![target]);
        assert_contains(&refusal, &format!("`value[0]{path}"));
        assert_contains(refusal, "another variant");
    }
}

#[test]
fn a_value_that_serde_cannot_buffer_is_refused_with_its_path_and_the_cause() {
    #[derive(Serialize, Deserialize)]
    struct Peer {
        own: IpAddr,
        id: Option<u128>,
        #[serde(flatten)]
        link: Tagged<(Option<IpAddr>, Option<u128>)>,
    }
    let own = IpAddr::V4(Ipv4Addr::LOCALHOST);
    for (inner, place) in
        [((Some(own), None), 0), ((None, Some(5)), 1), ((None, Some(u128::MAX)), 1)]
    {
        let refusal = refusal(Peer { own, id: Some(1), link: Tagged::Full { inner } });
        assert_contains(&refusal, &format!("`value[0].inner[{place}]`: it could not be read back"));
        assert_contains(refusal, "under `flatten`, `tag` and `untagged`");
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Chain {
    End,
    Link(Box<Chain>),
}

#[test]
fn a_state_has_limits_of_depth_and_size() {
    // The state's own struct and list are two levels.
    let chain = |links| (0..links).fold(Chain::End, |chain, _| Chain::Link(Box::new(chain)));
    assert_survives(chain(254));
    assert_contains(refusal(chain(255)), "nests deeper than the limit of 256");
    #[derive(Serialize, Deserialize)]
    struct Options(Option<Box<Options>>);
    let options = (0..300).fold(Options(None), |inner, _| Options(Some(Box::new(inner))));
    assert_contains(refusal(options), "nests deeper than the limit of 256");

    #[derive(Deserialize)]
    struct Endless;
    impl Serialize for Endless {
        fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
            output.collect_seq(std::iter::repeat(&"a".repeat(1 << 20)).filter(|_| true))
        }
    }
    assert_contains(
        refusal(Endless),
        "`value[0][255]`: the state is over the limit of 268435456 bytes",
    );
}

#[test]
fn hash_maps_and_sets_are_stored_sorted_at_any_depth() {
    let nested = || {
        HashMap::<_, _>::from_iter(
            (0..300).map(|key| (key, hashbrown::HashSet::<_>::from_iter(0..key % 9))),
        )
    };
    let sorted = BTreeMap::from_iter((0..300).map(|key| (key, BTreeSet::from_iter(0..key % 9))));
    assert_eq!([saved(nested()), saved(nested())], [saved(sorted.clone()), saved(sorted)]);
    assert_survives(nested());
}

/// A type that has a list in `Shelves`.
trait Shelved: Sized {
    const FIELD: &str;
    fn shelf(shelves: &mut Shelves) -> &mut Vec<Self>;
}

macro_rules! shelves {
    ($($field:ident: $type:ty,)*) => {
        /// The one state of all comparisons, since a playback of each type would be slow to compile.
        #[derive(Default, Serialize, Deserialize)]
        struct Shelves { $($field: Vec<$type>,)* }

        $(impl Shelved for $type {
            const FIELD: &str = stringify!($field);
            fn shelf(shelves: &mut Shelves) -> &mut Vec<Self> { &mut shelves.$field }
        })*
    };
}

shelves! {
    shape: Shape,
    option: Option<Option<i32>>,
    float: f64,
    floats: (f32, f64),
    wide: u128,
    list: Vec<i32>,
    set: HashSet<i32>,
    scores: HashMap<String, u8>,
    texts: BTreeMap<String, String>,
    in_order: indexmap::IndexMap<u8, u8>,
    home_made: (HomeMadeMap, HomeMadeHashSet),
    sparse: Sparse,
}

/// What a playback says if the last tick leaves `actual` where it left `recorded`.
fn difference<T: Shelved>(recorded_value: T, actual: T) -> Option<Mismatch> {
    type Rule = fn(&mut Shelves, &mut Events);
    fn between(start: Shelves, recorded_rule: Rule, rule: Rule) -> Option<Mismatch> {
        let file = recorded(Scripted::new(start, recorded_rule), |runner| run(runner, 1));
        differences(Scripted::new(Shelves::default(), rule), &file).pop()
    }
    let mut both = Shelves::default();
    *T::shelf(&mut both) = vec![recorded_value, actual];
    between(both, |both, _| drop(T::shelf(both).pop()), |both, _| drop(T::shelf(both).remove(0)))
}

#[track_caller]
fn assert_differs<T: Shelved>(sides: [T; 2], expected: [&str; 3]) {
    let [left, right] = sides;
    let (found, place) = (difference(left, right).unwrap(), format!("{}[0]", T::FIELD));
    assert_eq!(
        [found.path.strip_prefix(&place).unwrap(), &found.recorded, &found.actual],
        expected
    );
}

#[test]
fn a_difference_has_its_path_and_both_values() {
    assert_differs(
        [Shape::Ring { radius: 3 }, Shape::Ring { radius: 4 }],
        ["::Ring.radius", "3", "4"],
    );
    assert_differs([Shape::Line(1), Shape::Box(1, 2)], ["", "Line(1)", "Box([1, 2])"]);
    assert_differs([Shape::Dot, Shape::Line(1)], ["", r#""Dot""#, "Line(1)"]);
    assert_differs([None, Some(Some(0))], ["", "None", "0"]);
    assert_differs([None, Some(None::<i32>)], ["", "None", "Some(None)"]);
    assert_differs([0.0, -0.0], ["", "0.0", "-0.0"]);
    assert_differs([vec![1], vec![1, 2]], ["", "1 elements", "2 elements"]);
    assert_differs([1_u128 << 64, 1], ["", "18446744073709551616", "1"]);
    assert_differs([HashSet::from([1, 2, 3]), HashSet::from([1, 2, 4])], ["[2]", "3", "4"]);

    let scores = |entries: &[(&str, u8)]| {
        HashMap::<_, _>::from_iter(entries.iter().map(|&(name, score)| (name.to_owned(), score)))
    };
    let (few, more) = (scores(&[("ann", 1)]), scores(&[("ann", 1), ("bo", 2)]));
    assert_differs([few.clone(), scores(&[("ann", 5)])], [r#"["ann"]"#, "1", "5"]);
    assert_differs([few.clone(), more.clone()], [r#"["bo"]"#, "nothing", "2"]);
    assert_differs([more, few], [r#"["bo"]"#, "2", "nothing"]);

    let sparse = |target| Sparse { target, rest: BTreeMap::new() };
    assert_differs([sparse(None), sparse(Some(1))], [".target", "nothing", "1"]);
    assert_differs([sparse(Some(1)), sparse(None)], [".target", "1", "nothing"]);
}

#[test]
fn nans_are_one_value_and_an_order_counts_only_where_it_is_known_to_be_kept() {
    assert_eq!(difference((f32::NAN, f64::NAN), (-f32::NAN, f64::from_bits(u64::MAX))), None);
    let in_order =
        |keys: [u8; 3]| indexmap::IndexMap::<_, _>::from_iter(keys.map(|key| (key, key)));
    assert_differs(
        [in_order([1, 2, 3]), in_order([1, 3, 2])],
        ["", "the key 2 in place 1", "the key 3 in place 1"],
    );
    let unknown = |keys: [u32; 3]| (HomeMadeMap(keys.into()), HomeMadeHashSet(keys.into()));
    assert_eq!(difference(unknown([1, 2, 3]), unknown([3, 1, 2])), None);
    assert!(difference(vec![1, 2], vec![2, 1]).unwrap().is_reordered);
    assert!(!difference(vec![1, 2], vec![2, 2]).unwrap().is_reordered);
}

#[test]
fn a_states_text_stays_text() {
    let named = |value| BTreeMap::from([("\x1b[2J".to_owned(), format!("\x1b{value}"))]);
    assert!(!difference(named(1), named(2)).unwrap().to_string().contains('\x1b'));
}

#[test]
fn a_list_that_is_written_together_with_a_hash_table_keeps_its_order() {
    /// It is written through one of several iterators, and is read back as a plain list.
    #[derive(Clone, Deserialize)]
    #[serde(from = "Vec<u8>")]
    struct Joined {
        list: Vec<u8>,
        way: Option<u8>,
    }
    impl From<Vec<u8>> for Joined {
        fn from(list: Vec<u8>) -> Self {
            Self { list, way: None }
        }
    }
    impl Serialize for Joined {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let (list, set) = (&self.list, HashSet::<u8>::from_iter(self.list.clone()));
            let (empty, map) = (HashSet::<u8>::new(), HashMap::from([((0, 0), list.clone())]));
            match self.way {
                None => to.collect_seq(list),
                Some(0) => to.collect_seq(empty.iter().chain(list)),
                Some(1) => to.collect_seq(empty.iter().chain(&empty).chain(list).copied()),
                Some(2) => to.collect_seq(map.values().flatten()),
                #[allow(clippy::iter_kv_map, reason = "the type of the iterator is the case")]
                Some(3) => to.collect_seq(map.iter().flat_map(|(_, list)| list.iter())),
                Some(4) => to.collect_seq(set.iter().zip(list).map(|(_, item)| item)),
                Some(5) => {
                    let [first, last] = [&list[..1], &list[31..]].map(HashSet::<&u8>::from_iter);
                    to.collect_seq(first.iter().chain(&last))
                }
                Some(_) => to.collect_seq(set.iter().copied()),
            }
        }
    }
    let list = Vec::from_iter((0..32).rev());
    let through = |way| loaded(Joined { list: list.clone(), way: Some(way) }).list;
    for way in 0..5 {
        assert_eq!(through(way), list, "way {way}");
    }
    assert_eq!(through(5), [31, 0], "the members of the first set come first");
    assert!(through(6).is_sorted(), "a whole set is sorted");
}

#[test]
fn the_keys_and_the_values_of_a_hash_map_stay_paired() {
    #[derive(Clone, Deserialize)]
    #[serde(from = "(Vec<u8>, Vec<u8>)")]
    struct Columns(HashMap<u8, u8>);
    impl From<(Vec<u8>, Vec<u8>)> for Columns {
        fn from((keys, values): (Vec<u8>, Vec<u8>)) -> Self {
            Self(keys.into_iter().zip(values).collect())
        }
    }
    struct Column<I>(I);
    impl<I: Iterator<Item: Serialize> + Clone> Serialize for Column<I> {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            to.collect_seq(self.0.clone())
        }
    }
    impl Serialize for Columns {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            (Column(self.0.keys()), Column(self.0.values())).serialize(to)
        }
    }
    let gold = HashMap::from([(1, 90), (2, 5)]);
    assert_eq!(loaded(Columns(gold.clone())).0, gold);
}
