//! Today's build. Players walk, and score on the goal if they are armed.

use std::collections::BTreeMap;

use event_core::Simulation;
use event_core::prelude::*;
use serde::{Deserialize, Serialize};

const GOAL: (i32, i32) = (5, 0);

#[derive(Event, Serialize, Deserialize)]
#[event(name = "Move")]
pub struct MoveV1 {
    player: u8,
    right: i8,
}

#[derive(Event, Clone, Copy, Serialize, Deserialize)]
#[event(input, version = 2, from = MoveV1)]
pub struct Move {
    pub player: u8,
    pub by: (i8, i8),
}

impl From<MoveV1> for Move {
    fn from(old: MoveV1) -> Self {
        Self { player: old.player, by: (old.right, 0) }
    }
}

#[derive(Event, Serialize, Deserialize)]
#[event(input)]
pub struct DropWeapon {
    pub player: u8,
}

#[derive(Event, Serialize, Deserialize)]
pub struct Scored {
    pub player: u8,
    pub points: u32,
}

events!(pub struct GameEvents<Move, DropWeapon, Scored>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub at: (i32, i32),
    pub is_unarmed: bool,
    pub points: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Game {
    pub players: BTreeMap<u8, Player>,
}

impl Simulation for Game {
    type Events = GameEvents;

    fn tick(&mut self, events: &mut GameEvents) {
        let (inbox, mut outbox) = events.split();
        for order in inbox.read::<DropWeapon>() {
            self.players.entry(order.player).or_default().is_unarmed = true;
        }
        for &Move { player: id, by } in inbox.read() {
            let player = self.players.entry(id).or_default();
            player.at = (player.at.0 + i32::from(by.0), player.at.1 + i32::from(by.1));
            if player.at == GOAL && !player.is_unarmed {
                outbox.send(Scored { player: id, points: 1 });
            }
        }
        for scored in inbox.read::<Scored>() {
            self.players.entry(scored.player).or_default().points += scored.points;
        }
    }
}
