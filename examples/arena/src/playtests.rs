//! The library plays the arena, with and without the autopilot's help.

use arena_movement::Command;
use arena_world::Body;
use event_core::Runner;
use event_playtest::Playtest;

use crate::autopilot;
use crate::game::{Game, Rules};

fn playtest() -> Playtest<Game> {
    Playtest::new(|seed| Game::new(seed, Rules::default()))
        .bot(|game, _, inputs, _| inputs.send_batch(autopilot::command(game)))
        .invariant(|game, _| each_body_has_a_floor_of_its_own(game))
}

fn each_body_has_a_floor_of_its_own(game: &Game) {
    let mut cells = std::collections::HashSet::new();
    for body in game.world.query::<&Body>().iter() {
        assert!(body.at.is_floor() && cells.insert(body.at), "{:?} at {:?}", body.kind, body.at);
    }
}

#[test]
fn nothing_breaks() {
    playtest().frames(5_000).explore().unwrap().assert_passed();
}

#[test]
fn the_same_commands_give_the_same_game() {
    playtest().frames(2_000).check_determinism().unwrap().assert_passed();
}

/// With this seed, barrels wall it in.
#[test]
fn the_autopilot_never_stops_firing() {
    let (mut runner, mut last_shot) = (Runner::new(Game::new(3, Rules::default())).unwrap(), 0);
    while runner.frame() < 5_000 {
        let command = autopilot::command(runner.state());
        if command == Some(Command::Fire) {
            last_shot = runner.frame();
        }
        assert!(runner.frame() - last_shot < 300, "no shot since frame {last_shot}");
        runner.inputs().send_batch(command);
        runner.step().unwrap();
    }
}
