//! A world that cannot be copied exactly is not copied at all.

use std::panic::{AssertUnwindSafe, catch_unwind};

use event_core::{Checksum, Runner};

use crate::common::*;

struct Unlisted;

#[track_caller]
fn assert_is_refused(world: World, expected: &str) {
    assert_says(serde_json::to_string(&world).unwrap_err(), expected);
    assert_says(Checksum::new().value(&world).unwrap_err(), expected);
    assert!(postcard::to_stdvec(&world).is_err());

    let mut target = World::default();
    let kept = target.spawn((Frozen,));
    let by_clone = catch_unwind(AssertUnwindSafe(|| drop(world.clone())));
    let by_clone_from = catch_unwind(AssertUnwindSafe(|| target.clone_from(&world)));
    for panic in [by_clone, by_clone_from] {
        assert_says(panic.unwrap_err().downcast::<String>().unwrap(), expected);
    }
    assert!(target.satisfies::<&Frozen>(kept));

    let saved = Runner::new(Game { world }).and_then(|runner| runner.save());
    assert_says(saved.unwrap_err(), expected);
}

#[test]
fn an_unlisted_component_is_refused_with_its_entity() {
    let mut world = World::default();
    world.spawn((Frozen,));
    world.spawn((Health { points: 1 }, Unlisted, Frozen));
    let expected =
        r#"entity 1v1 has a component that `world!` does not list, beside ["frozen", "health"]"#;
    assert_is_refused(world, expected);
}

#[test]
fn an_unlisted_component_is_named_unless_it_went_past_the_declared_type() {
    type Add = fn(&mut World, hecs::Entity);
    let ways: [(Add, &str); 4] = [
        (|world, _| _ = world.spawn((Unlisted,)), "came with `(world::refusals::Unlisted,)`"),
        (|world, it| world.insert(it, (Unlisted,)).unwrap(), "refusals::Unlisted,)`"),
        (|world, it| world.insert_one(it, Unlisted).unwrap(), "`world::refusals::Unlisted`"),
        (
            |world, it| hecs::World::insert_one(world, it, Unlisted).unwrap(),
            "does not reveal its name",
        ),
    ];
    for (add, expected) in ways {
        let mut world = World::default();
        let entity = world.spawn((Frozen,));
        add(&mut world, entity);
        world.spawn((Health { points: 1 },));
        assert_is_refused(world, expected);
    }
}

#[test]
fn an_unlisted_component_that_is_gone_is_refused_too() {
    let mut world = World::default();
    let entity = world.spawn((Frozen, Unlisted));
    world.remove_one::<Unlisted>(entity).unwrap();
    let expected =
        r#"an empty archetype has a component that `world!` does not list, beside ["frozen"]"#;
    assert_is_refused(world, expected);
}

#[test]
fn a_reserved_id_is_refused_until_a_flush() {
    // The reserved id is a new one, one between living ids, or the highest after many lives.
    for (reused, lives) in [(0, 0), (1, 1), (2, 1), (2, 1000), (2, 3000)] {
        let reserving = || {
            let mut world = World::default();
            let mut entity = [(); 3].map(|()| world.spawn((Frozen,)))[reused];
            for life in 1..=lives {
                world.despawn(entity).unwrap();
                if life < lives {
                    entity = world.spawn((Frozen,));
                }
            }
            let reserved = world.reserve_entity();
            (world, reserved)
        };
        assert_is_refused(reserving().0, "call `flush` first");

        let (mut world, reserved) = reserving();
        world.flush();
        assert!(through_postcard(&world).contains(reserved));
    }
}

#[test]
fn a_shared_borrow_does_not_stop_a_copy() {
    let mut world = World::default();
    let entity = world.spawn((Health { points: 1 },));
    let _borrow = world.get::<&Health>(entity).unwrap();
    assert_eq!([rows(&world.clone()), rows(&through_json(&world))], [rows(&world), rows(&world)]);
}

#[test]
#[should_panic(expected = "Health already borrowed uniquely")]
fn a_mutable_borrow_stops_a_copy() {
    let mut world = World::default();
    let entity = world.spawn((Health { points: 1 },));
    let _borrow = world.get::<&mut Health>(entity).unwrap();
    drop(world.clone());
}

#[test]
fn debug_prints_a_world_that_cannot_be_copied() {
    let mut world = World::default();
    let entity = world.spawn((Health { points: 1 }, Unlisted));
    world.spawn(());
    let _borrow = world.get::<&mut Health>(entity).unwrap();
    assert_eq!(format!("{world:?}"), r#"World {1v1: [], 0v1: ["<unlisted>", "health"]}"#);
}
