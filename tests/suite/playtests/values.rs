//! Inputs of every shape are made, and made plain again.

use std::collections::BTreeMap;
use std::num::NonZero;

use event_core::{Simulation, prelude::*};
use event_playtest::{Playtest, PlaytestError};
use serde::{Deserialize, Serialize};

use super::ruled::{assert_says, only};

macro_rules! playtest {
    ($input:ty, $fails:expr) => {{
        events!(<$input>);

        #[derive(Serialize, Deserialize)]
        struct Game;

        impl Simulation for Game {
            type Events = Events;

            fn tick(&mut self, events: &mut Events) {
                assert!(!events.read::<$input>().iter().any($fails));
            }
        }
        Playtest::new(|_| Game).frames(3_000)
    }};
}

macro_rules! assert_shrinks_to {
    ($value:ty, $fails:expr, $text:literal) => {{
        #[derive(Event, Serialize, Deserialize)]
        #[event(input)]
        struct In($value);
        let report =
            playtest!(In, |it: &In| ($fails as fn(&$value) -> bool)(&it.0)).explore().unwrap();
        assert_says(only(&report), concat!("frame 0: In", $text));
    }};
}

#[derive(Serialize, Deserialize)]
enum Tree {
    Pair(Box<Tree>, Box<Tree>),
    Leaf(u8),
}

#[test]
fn numbers_go_down_to_the_boundary() {
    assert_shrinks_to!(u64, |&it| it > 1_000_003, "(1000004)");
    assert_shrinks_to!(i16, |&it| it < -300, "(-301)");
    assert_shrinks_to!(i8, |&it| it.checked_neg().is_none(), "(-128)");
    assert_shrinks_to!(u128, |&it| it > u64::MAX.into(), "(18446744073709551616)");
    assert_shrinks_to!(f32, |&it| it >= 2.5, "(2.5)");
    assert_shrinks_to!(NonZero<u8>, |_| true, "(1)");
    assert_shrinks_to!((u8, u8), |&(a, b)| a == b && a > 4, "(5, 5)");
}

#[test]
fn collections_lose_what_does_not_matter() {
    assert_shrinks_to!(Vec<u16>, |it| it.iter().any(|&it| it > 9), "([10])");
    assert_shrinks_to!(String, |it| it.contains('é'), "(\"é\")");
    assert_shrinks_to!(BTreeMap<u8, bool>, |it| it.len() > 1, "({0: false, 1: false})");
    assert_shrinks_to!((Option<char>, Option<bool>), |it| it.0.is_some(), "(Some('a'), None)");
    assert_shrinks_to!(
        Tree,
        |it| matches!(it, Tree::Pair(_, right) if matches!(**right, Tree::Leaf(3..))),
        "(Pair(Leaf(0), Leaf(3)))"
    );
}

#[test]
fn a_type_that_refuses_most_values_gets_its_samples() {
    #[derive(Serialize, Deserialize)]
    #[serde(try_from = "String")]
    struct Spell(String);
    impl TryFrom<String> for Spell {
        type Error = &'static str;
        fn try_from(name: String) -> Result<Self, Self::Error> {
            name.starts_with("spell:").then_some(Self(name)).ok_or("no spell")
        }
    }
    #[derive(Event, Serialize, Deserialize)]
    #[event(input, samples = samples)]
    struct Cast(Spell, uuid::Uuid, u8);
    fn samples() -> [Cast; 1] {
        [Cast(Spell("spell:".into()), uuid::Uuid::nil(), 0)]
    }
    let report = playtest!(Cast, |it: &Cast| it.2 > 20).explore().unwrap();
    assert_says(only(&report), ", 21)");
}

#[test]
fn a_registry_with_nothing_to_play_is_an_error() {
    #[derive(Event, Serialize, Deserialize)]
    struct Unmarked;
    let error = playtest!(Unmarked, |_| false).explore().unwrap_err();
    assert!(matches!(error, PlaytestError::NoInputs));
    assert_says(error, "#[event(input)]");

    #[derive(Event, Serialize, Deserialize)]
    #[event(input)]
    enum Never {}
    assert_says(playtest!(Never, |_| false).check_determinism().unwrap_err(), "Never");
}

#[test]
fn an_input_is_shown_as_the_game_reads_it() {
    #[derive(Event, Serialize, Deserialize)]
    #[event(input)]
    struct Elapsed(#[serde(deserialize_with = "at_least_five")] u8);
    fn at_least_five<'de, D: serde::Deserializer<'de>>(from: D) -> Result<u8, D::Error> {
        u8::deserialize(from).map(|it| it.max(5))
    }
    let report = playtest!(Elapsed, |it: &Elapsed| it.0 >= 5).explore().unwrap();
    assert_says(only(&report), "frame 0: Elapsed(5)");
}

#[test]
fn the_numbers_in_a_list_never_grow() {
    #[derive(Event, Serialize, Deserialize)]
    #[event(input)]
    struct Select(Vec<u32>);
    events!(<Select>);
    #[derive(Serialize, Deserialize)]
    struct Game(usize);
    impl Simulation for Game {
        type Events = Events;
        fn tick(&mut self, events: &mut Events) {
            self.0 += events.read::<Select>().len();
        }
    }
    let mut runner = event_core::Runner::new(Game(0)).unwrap();
    for _ in 0..3 {
        runner.inputs().send(Select(vec![1, 2]));
        runner.step().unwrap();
    }
    let file = runner.reporter().write_to(Vec::new(), &[]).unwrap();
    let playtest = Playtest::new(|_| Game(0)).invariant(|game, _| assert!(game.0 < 3));
    let failure = playtest.shrink_frames(2_000).shrink(file.as_slice()).unwrap().unwrap();
    assert_eq!(failure.to_string().matches("Select([])").count(), 3, "{failure}");
}
