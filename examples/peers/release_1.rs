//! The events as the first release had them. In a real game, this is an earlier commit.

use event_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Event, Serialize, Deserialize)]
#[event(input)]
pub struct Move {
    pub player: u8,
    pub right: i8,
}

#[derive(Event, Serialize, Deserialize)]
#[event(input)]
pub struct Taunt;

/// It has another shape today. That needs no migration here, since no client may send it.
#[derive(Event, Serialize, Deserialize)]
pub struct Scored(u8);

events!(pub struct GameEvents<Move, Taunt, Scored>);
