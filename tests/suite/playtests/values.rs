//! Inputs of every shape are made, and made plain again.

use std::collections::BTreeMap;
use std::num::NonZero;

use event_core::{Runner, SerdeRegistry, Simulation, prelude::*};
use event_playtest::{Playtest, PlaytestError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::recordings::NewGame;
use super::ruled::{Key, assert_says, count, only, recording};
use crate::runner::scripted::{Scripted, report};

/// A playtest of a game that does nothing with its inputs.
fn playtest<S, R>() -> Playtest<Scripted<S, R>>
where
    S: Default + Serialize + DeserializeOwned + 'static,
    R: SerdeRegistry,
{
    Playtest::new(|_| Scripted::new(S::default(), |_, _| {})).frames(3_000)
}

/// The shapes share one input, since a playtest is slow to compile for each new registry.
#[derive(Event, Serialize, Deserialize)]
#[event(input)]
enum Number {
    U64(u64),
    I16(i16),
    I8(i8),
    U128(u128),
    F32(f32),
    Positive(NonZero<u8>),
    Pair((u8, u8)),
}

#[derive(Event, Serialize, Deserialize)]
#[event(input)]
enum Collection {
    List(Vec<u16>),
    Text(String),
    Map(BTreeMap<u8, bool>),
    Options((Option<char>, Option<bool>)),
    Tree(Tree),
}

#[derive(Serialize, Deserialize)]
enum Tree {
    Pair(Box<Tree>, Box<Tree>),
    Leaf(u8),
}

#[derive(Event, Serialize, Deserialize)]
#[event(input)]
struct Elapsed(#[serde(deserialize_with = "at_least_five")] u8);

fn at_least_five<'de, D: serde::Deserializer<'de>>(from: D) -> Result<u8, D::Error> {
    u8::deserialize(from).map(|it| it.max(5))
}

#[derive(Event, Serialize, Deserialize)]
#[event(input)]
struct Select(Vec<u32>);

#[derive(Event, Serialize, Deserialize)]
struct Chat(String);

events!(struct Numbers<Number>);
events!(struct Collections<Collection>);
events!(struct Orders<Elapsed, Select, Chat>);

/// The story of the one failure in a game that fails on these inputs.
#[track_caller]
fn failure_on<S, R, E: 'static>(fails: fn(&E) -> bool) -> String
where
    S: Default + Serialize + DeserializeOwned + 'static,
    R: SerdeRegistry + Reads<E>,
{
    let playtest = playtest::<S, R>()
        .invariant(move |_, events| assert!(!events.read::<E>().iter().any(fails)));
    only(&playtest.explore().unwrap()).to_string()
}

#[test]
fn numbers_go_down_to_the_boundary() {
    use Number::*;
    let assert_shrinks_to = |plain: &str, fails| {
        assert_says(failure_on::<(), Numbers, Number>(fails), &format!("frame 0: Number({plain})"));
    };
    assert_shrinks_to("U64(1000004)", |it| matches!(it, U64(1_000_004..)));
    assert_shrinks_to("I16(-301)", |it| matches!(it, I16(..-300)));
    assert_shrinks_to("I8(-128)", |it| matches!(it, I8(i8::MIN)));
    assert_shrinks_to(
        "U128(18446744073709551616)",
        |it| matches!(*it, U128(n) if n > u64::MAX.into()),
    );
    assert_shrinks_to("F32(2.5)", |it| matches!(it, F32(2.5..)));
    assert_shrinks_to("Positive(1)", |it| matches!(it, Positive(_)));
    assert_shrinks_to("Pair(5, 5)", |it| matches!(*it, Pair((a, b)) if a == b && a > 4));
}

#[test]
fn collections_lose_what_does_not_matter() {
    use Collection::{List, Map, Options, Text};
    let assert_shrinks_to = |plain: &str, fails| {
        let story = failure_on::<(), Collections, Collection>(fails);
        assert_says(story, &format!("frame 0: Collection({plain})"));
    };
    assert_shrinks_to("List([10])", |it| matches!(it, List(list) if list.iter().any(|&n| n > 9)));
    assert_shrinks_to("Text(\"é\")", |it| matches!(it, Text(text) if text.contains('é')));
    assert_shrinks_to("Map({0: false, 1: false})", |it| matches!(it, Map(map) if map.len() > 1));
    assert_shrinks_to("Options(Some('a'), None)", |it| matches!(it, Options((Some(_), _))));
    assert_shrinks_to("Tree(Pair(Leaf(0), Leaf(3)))", |it| match it {
        Collection::Tree(Tree::Pair(_, right)) => matches!(**right, Tree::Leaf(3..)),
        _ => false,
    });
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
    events!(<Cast>);
    assert_says(failure_on::<(), Events, Cast>(|it| it.2 > 20), ", 21)");
}

#[test]
fn a_registry_with_nothing_to_play_is_an_error() {
    let error = Playtest::new(|_| NewGame::default()).explore().unwrap_err();
    assert!(matches!(error, PlaytestError::NoInputs));
    assert_says(error, "#[event(input)]");

    #[derive(Event, Serialize, Deserialize)]
    #[event(input)]
    enum Never {}
    events!(struct NoValues<Never>);
    assert_says(playtest::<(), NoValues>().check_determinism().unwrap_err(), "Never");
}

#[test]
fn an_input_is_shown_as_the_game_reads_it() {
    assert_says(failure_on::<usize, Orders, Elapsed>(|it| it.0 >= 5), "frame 0: Elapsed(5)");
}

#[test]
fn a_long_input_is_shown_whole() {
    let mut runner = Runner::new(Scripted::new(0_usize, |_, _: &mut Orders| {})).unwrap();
    let text = "word ".repeat(200) + "end";
    runner.inputs().send(Chat(text.clone()));
    runner.step().unwrap();
    let playtest = playtest::<usize, Orders>().invariant(|_, _| panic!());
    assert_says(playtest.replay(report(&runner).as_slice()).unwrap().unwrap(), &text);
}

#[test]
fn an_input_that_this_build_lacks_is_an_error() {
    let file = recording(count, [Some(Key::A)]);
    assert_says(playtest::<(), Numbers>().replay(file.as_slice()).unwrap_err(), "Key");
}

#[test]
fn the_numbers_in_a_list_never_grow() {
    let game =
        || Scripted::new(0, |seen, events: &mut Orders| *seen += events.read::<Select>().len());
    let mut runner = Runner::new(game()).unwrap();
    for _ in 0..3 {
        runner.inputs().send(Select(vec![1, 2]));
        runner.step().unwrap();
    }
    let file = report(&runner);
    let playtest = Playtest::new(move |_| game()).invariant(|game, _| assert!(game.state < 3));
    let failure = playtest.shrink_frames(2_000).shrink(file.as_slice()).unwrap().unwrap();
    assert_eq!(failure.to_string().matches("Select([])").count(), 3, "{failure}");
}

#[test]
fn an_input_gets_the_ids_of_a_hecs_world_though_they_have_no_type_name() {
    #[derive(Event, Serialize, Deserialize)]
    #[event(input)]
    struct Strike {
        unit: hecs::Entity,
        target: hecs::Entity,
        witness: hecs::Entity,
    }
    events!(<Strike>);
    event_hecs::world!(
        struct World {
            health: u8,
        }
    );

    #[derive(Serialize, Deserialize)]
    struct Game(World, [u16; 4]);

    impl Simulation for Game {
        type Events = Events;

        fn tick(&mut self, events: &mut Events) {
            assert!(events.read::<Strike>().is_empty(), "a legal strike");
        }
    }

    let new_game = |_| {
        let mut world = World::default();
        // These leave the ids of the live entities unlike any that the schema makes up.
        let old = Vec::from_iter((0..9).map(|_| world.spawn((0_u8,))));
        old.into_iter().for_each(|entity| world.despawn(entity).unwrap());
        (0..3).for_each(|_| _ = world.spawn((9_u8,)));
        Game(world, [1, 2, 3, 4])
    };
    let playtest = Playtest::new(new_game).frames(40).allow(|game, strike: &Strike| {
        [strike.unit, strike.target, strike.witness].into_iter().all(|id| game.0.contains(id))
    });
    assert_eq!(only(&playtest.explore().unwrap()).message(), "a legal strike");
}
