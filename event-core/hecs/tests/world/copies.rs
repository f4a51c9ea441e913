//! A copy or a loaded world goes on as the original does.

use event_core::Checksum;
use fastrand::Rng;
use hecs::{Entity, EntityBuilder};

use crate::common::*;

/// One random operation, which picks its entity by the order of a query. It returns a new entity's id.
fn change(world: &mut hecs::World, rng: &mut Rng) -> Option<Entity> {
    let chosen = rng.choice(Vec::from_iter(world.query::<Entity>().iter()));
    let mut bundle = EntityBuilder::new();
    for _ in 0..rng.u8(..3) {
        match rng.u8(..4) {
            0 => bundle.add(Name(rng.alphabetic().into())),
            1 => bundle.add(Health { points: rng.u32(..) }),
            2 => bundle.add(Target(chosen.unwrap_or(Entity::DANGLING))),
            _ => bundle.add(Frozen),
        };
    }
    match (rng.u8(..100), chosen) {
        (0, _) => world.clear(),
        (1..5, _) => {
            let bits = rng.u64(1..9) << 32 | rng.u64(..30);
            world.spawn_at(Entity::from_bits(bits).unwrap(), bundle.build());
        }
        (5..10, _) => {
            let reserved = world.reserve_entity();
            world.flush();
            return Some(reserved);
        }
        (10..30, Some(entity)) => world.despawn(entity).unwrap(),
        (30..50, Some(entity)) => world.insert(entity, bundle.build()).unwrap(),
        (50..56, Some(entity)) => _ = world.remove_one::<Health>(entity),
        (56..62, Some(entity)) => _ = world.remove_one::<Frozen>(entity),
        (62..68, Some(entity)) => _ = world.remove::<(Name, Target)>(entity),
        _ => return Some(world.spawn(bundle.build())),
    }
    None
}

fn play(world: &mut World, seed: u64, steps: u64) {
    let mut rng = Rng::with_seed(seed);
    (0..steps).for_each(|_| _ = change(world, &mut rng));
}

fn played(seed: u64) -> World {
    let mut world = World::default();
    play(&mut world, seed, seed % 80);
    world
}

#[track_caller]
fn assert_goes_on_alike(copy_of: impl Fn(&World, u64) -> World) {
    for seed in 0..160 {
        let original = played(seed);
        let copy = copy_of(&original, seed);
        assert_eq!(postcard::to_stdvec(&copy), postcard::to_stdvec(&original), "seed {seed}");

        let mut sides = [original, copy].map(|world| (world, Rng::with_seed(!seed)));
        for step in 0..40 {
            let [original, copy] =
                sides.each_mut().map(|(world, rng)| (change(world, rng), rows(world)));
            assert_eq!(copy, original, "seed {seed}, step {step}");
        }
        let [original, copy] =
            sides.map(|(world, _)| Checksum::new().value(&world).unwrap().finish());
        assert_eq!(copy, original, "seed {seed}");
    }
}

fn cloned_into(mut target: World, source: &World) -> World {
    target.clone_from(source);
    target
}

#[test]
fn a_clone_goes_on_alike() {
    assert_goes_on_alike(|world, _| world.clone());
}

#[test]
fn a_clone_into_a_world_with_another_history_goes_on_alike() {
    assert_goes_on_alike(|world, seed| cloned_into(played(seed * 7 + 1000), world));
}

#[test]
fn a_clone_into_an_earlier_state_goes_on_alike() {
    assert_goes_on_alike(|world, seed| {
        let mut earlier = World::default();
        play(&mut earlier, seed, (seed % 80).saturating_sub(seed % 5));
        cloned_into(earlier, world)
    });
}

#[test]
fn a_clone_into_a_later_state_goes_on_alike() {
    assert_goes_on_alike(|world, seed| {
        let mut later = played(seed);
        play(&mut later, seed + 1, seed % 5);
        later.query_mut::<&mut Health>().into_iter().for_each(|health| health.points ^= 1);
        cloned_into(later, world)
    });
}

#[test]
fn a_world_from_a_runners_save_goes_on_alike() {
    assert_goes_on_alike(|world, _| through_runner(world));
}

#[test]
fn a_world_from_postcard_goes_on_alike() {
    assert_goes_on_alike(|world, _| through_postcard(world));
}

#[test]
fn a_world_from_json_goes_on_alike() {
    assert_goes_on_alike(|world, _| through_json(world));
}

#[test]
fn a_component_that_came_and_went_still_decides_the_order_of_a_query() {
    let mut world = World::default();
    let first = world.spawn((Health { points: 1 },));
    world.insert_one(first, Frozen).unwrap();
    world.remove_one::<Frozen>(first).unwrap();

    for copy_of in [World::clone, through_runner, through_postcard, through_json] {
        let mut copy = copy_of(&world);
        let named = copy.spawn((Health { points: 2 }, Name("Ada".into())));
        copy.insert_one(first, Frozen).unwrap();
        assert_eq!(Vec::from_iter(copy.query::<Entity>().iter()), [first, named]);
    }
}

#[test]
fn clone_from_notices_a_difference_in_a_generation_alone() {
    for despawns_last in [false, true] {
        let [mut source, mut target] = [1, 2].map(|lives| {
            let mut world = World::default();
            for life in 1..=lives {
                let entity = world.spawn((Frozen,));
                if life < lives || despawns_last {
                    world.despawn(entity).unwrap();
                }
            }
            world
        });
        target.clone_from(&source);
        assert_eq!(target.spawn(()), source.spawn(()));
        assert_eq!(rows(&target), rows(&source));
    }
}

#[test]
fn clone_from_drops_the_targets_reserved_ids_and_unlisted_components() {
    let mut source = World::default();
    source.spawn((Frozen,));
    let (reserving, mut unlisted) = (source.clone(), source.clone());
    let extra = [reserving.reserve_entity(), unlisted.spawn((7_u8,))];

    for (target, extra) in [reserving, unlisted].into_iter().zip(extra) {
        let target = cloned_into(target, &source);
        assert!(!target.contains(extra));
        assert_eq!(postcard::to_stdvec(&target), postcard::to_stdvec(&source));
    }
}

#[test]
fn clone_from_overwrites_values_in_place_if_the_entities_are_the_same() {
    let mut source = World::default();
    let entity = source.spawn((Health { points: 1 },));
    let mut target = source.clone();
    let place = |world: &World| &raw const *world.get::<&Health>(entity).unwrap();
    let before = place(&target);

    source.get::<&mut Health>(entity).unwrap().points = 2;
    target.clone_from(&source);
    assert_eq!((rows(&target), place(&target)), (rows(&source), before));
}
