//! The stored form stays as it is, and its samples open.

use std::fs;

use event_core::Checksum;

use crate::common::*;

/// It has an entity with no components, an empty archetype, a reused id and two free ones.
pub fn sample() -> World {
    let mut world = World::default();
    let dead = [(); 3].map(|()| world.spawn((Frozen,)));
    let ada = world.spawn((Name("Ada".into()), Health { points: 9 }));
    world.spawn((Health { points: 300 }, Target(ada), Frozen));
    world.spawn(());
    for place in [1, 0, 2] {
        world.despawn(dead[place]).unwrap();
    }
    world.spawn((Name("Bo".into()), Health { points: 4 }));
    world
}

fn stored(extension: &str) -> Vec<u8> {
    fs::read(format!("../../tests/data/v1.hecs.{extension}")).unwrap()
}

#[test]
fn the_samples_open() {
    let runner = load::<Game<World>>(&stored("evsave")).unwrap();
    let from_postcard = postcard::from_bytes(&stored("bin")).unwrap();
    let from_json = serde_json::from_slice(&stored("json")).unwrap();
    for world in [&runner.state().world, &from_postcard, &from_json] {
        assert_eq!(rows(world), rows(&sample()));
        assert_eq!(postcard::to_stdvec(world), postcard::to_stdvec(&sample()));
    }
}

#[test]
fn every_build_writes_the_same_bytes_and_the_same_checksum() {
    assert_eq!(postcard::to_stdvec(&sample()).unwrap(), stored("bin"));
    assert_eq!(serde_json::to_vec(&sample()).unwrap(), stored("json").trim_ascii_end());
    assert_eq!(Checksum::new().value(&sample()).unwrap().finish(), 0xaa99_1410_088d_4c46);
}
