//! A later build opens the saves and the recordings of an earlier one.

use std::collections::BTreeSet;
use std::io::Cursor;

use event_core::{Playback, RecordingError, Runner, Simulation};
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::common::{Frozen, Health, Name, NoEvents, Row, assert_says, load, rows, save};

#[derive(Clone, Serialize, Deserialize)]
struct Mana(u8);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Keys(BTreeSet<u8>);

/// Declares one build of a game in which everyone heals.
macro_rules! build {
    ($module:ident $components:tt $(without $removed:literal)?) => {
        mod $module {
            use super::*;

            event_hecs::world!(pub struct World $components);

            #[derive(Default, Serialize, Deserialize)]
            pub struct Game {
                pub world: World,
                #[serde(skip)]
                pub heals_more: bool,
            }

            impl Simulation for Game {
                type Events = NoEvents;
                const REMOVED_FIELDS: &[&str] = &[$($removed)?];

                fn tick(&mut self, _: &mut NoEvents) {
                    for health in self.world.query_mut::<&mut Health>() {
                        health.points += 1 + u32::from(self.heals_more && health.points >= 40);
                    }
                }

                fn restore(&mut self, saved: Self) {
                    self.world = saved.world;
                }
            }
        }
    };
}

build!(first { health: Health, name: Name, mana: Mana, keys: Keys });
build!(added { health: Health, frozen: Frozen, name: Name, mana: Mana, keys: Keys });
build!(reordered { keys: Keys, mana: Mana, name: Name, health: Health });
build!(renamed {
    #[serde(alias = "health")]
    vigor: Health,
    name: Name,
    mana: Mana,
    keys: Keys
});
build!(forgotten { health: Health, name: Name, keys: Keys });
build!(removed { health: Health, name: Name, keys: Keys } without "world.mana");
build!(removed_as_offered { health: Health, name: Name, keys: Keys } without "world::V1.mana");

fn keys(count: u8) -> Keys {
    Keys((0..count).collect())
}

fn first_game() -> first::Game {
    let mut game = first::Game::default();
    game.world.spawn((Health { points: 10 }, keys(1), Mana(1)));
    game.world.spawn((Health { points: 20 }, keys(3), Name("Ada".into())));
    game.world.spawn((Health { points: 30 }, keys(2)));
    game.world.spawn((Health { points: 40 }, keys(0), Mana(2)));
    game.world.spawn((Mana(3),));
    game
}

fn first_rows() -> Vec<Row> {
    rows(&first_game().world)
}

fn replay<S: Simulation>(game: S) -> Result<(), RecordingError> {
    let mut runner = Runner::new(first_game())?.with_checkpoint_period(2);
    (0..5).try_for_each(|_| runner.step())?;
    let file = runner.reporter().write_to(Vec::new(), &[])?;

    let mut playback = Playback::new(game, Cursor::new(file))?;
    while playback.step()? {}
    playback.seek(3)
}

/// A build replays the first one's recording, and a change of its rules is noticed at `$path`.
macro_rules! assert_replays {
    ($module:ident, $path:literal) => {
        replay($module::Game::default()).unwrap();
        let error = replay($module::Game { heals_more: true, ..Default::default() }).unwrap_err();
        assert_says(error, concat!("differs at `", $path, "`: recorded 42, but got 44"));
    };
}

#[test]
fn a_component_may_be_added() {
    let runner = load::<added::Game>(&save(first_game())).unwrap();
    assert_eq!(rows(&runner.state().world), first_rows());
    assert_replays!(added, "world::V1.health[1].points");
}

#[test]
fn components_may_be_reordered() {
    let runner = load::<reordered::Game>(&save(first_game())).unwrap();
    assert_eq!(rows(&runner.state().world), first_rows());
    assert_eq!(runner.save().unwrap(), save(first_game()));
    assert_replays!(reordered, "world::V1.health[1].points");
}

#[test]
fn a_component_may_be_renamed() {
    let runner = load::<renamed::Game>(&save(first_game())).unwrap();
    assert_eq!(rows(&runner.state().world), first_rows());
    assert_replays!(renamed, "world::V1.vigor[1].points");
}

#[test]
fn a_removed_component_is_an_error_that_offers_both_cures() {
    let by_load = load::<forgotten::Game>(&save(first_game())).err().unwrap();
    for error in [by_load, replay(forgotten::Game::default()).unwrap_err()] {
        assert_says(&error, r#"add "world::V1.mana" to `Simulation::REMOVED_FIELDS`"#);
        assert_says(&error, r#"`#[serde(alias = "mana")]`"#);
    }
}

#[test]
fn one_entry_removes_a_component_from_the_whole_world() {
    assert_replays!(removed, "world::V1.health[1].points");
    assert_replays!(removed_as_offered, "world::V1.health[1].points");
}

#[test]
fn archetypes_that_become_equal_merge_in_the_place_of_the_first() {
    let runner = load::<removed::Game>(&save(first_game())).unwrap();
    let mut query = runner.state().world.query::<(Entity, Option<(&Health, &Keys)>)>();
    let loaded = query.iter().map(|(entity, parts)| {
        (entity.id(), parts.map(|(health, keys)| (health.points, keys.0.len())))
    });
    let expected =
        [(4, None), (0, Some((10, 1))), (3, Some((40, 0))), (2, Some((30, 2))), (1, Some((20, 3)))];
    assert_eq!(Vec::from_iter(loaded), expected);
}

#[test]
fn a_removed_field_of_a_component_has_its_own_entry() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Health {}
    event_hecs::world!(
        struct World {
            health: Health,
            name: Name,
            mana: Mana,
            keys: Keys,
        }
    );
    let error = load::<crate::common::Game<World>>(&save(first_game())).err().unwrap();
    assert_says(error, r#"add "world::V1.health.points" to"#);
}

#[test]
fn postcard_and_json_open_each_patch_but_a_removal() {
    fn assert_opens<W: for<'a> Deserialize<'a> + std::ops::Deref<Target = hecs::World>>() {
        let (bytes, text) = stored();
        assert_eq!(rows(&postcard::from_bytes::<W>(&bytes).unwrap()), first_rows());
        assert_eq!(rows(&serde_json::from_str::<W>(&text).unwrap()), first_rows());
    }
    fn stored() -> (Vec<u8>, String) {
        let world = first_game().world;
        (postcard::to_stdvec(&world).unwrap(), serde_json::to_string(&world).unwrap())
    }
    assert_opens::<added::World>();
    assert_opens::<reordered::World>();
    assert_opens::<renamed::World>();

    let (bytes, text) = stored();
    assert!(postcard::from_bytes::<removed::World>(&bytes).is_err());
    let error = serde_json::from_str::<removed::World>(&text).unwrap_err();
    assert_says(error, r#"`world!` does not list the stored component "mana""#);
}

#[test]
fn a_binary_format_with_field_names_refuses_a_removal_too() {
    let bytes = rmp_serde::to_vec_named(&first_game().world).unwrap();
    assert_eq!(rows(&rmp_serde::from_slice::<renamed::World>(&bytes).unwrap()), first_rows());
    let error = rmp_serde::from_slice::<removed::World>(&bytes).unwrap_err();
    assert_says(error, r#"`world!` does not list the stored component "mana""#);
}
