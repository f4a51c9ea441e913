//! Save games against the plain derives, which store no names and no shapes, and check nothing.

use event_core::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::harness::{Contender, header, row};

// Sharing a type with `wire` would change what the compiler inlines for its peer.
#[derive(Event, Serialize, Deserialize)]
struct Looted {
    chest: u32,
    gold: u64,
}

events!(#[derive(Serialize, Deserialize)] struct Game<Looted>);

#[derive(Serialize, Deserialize)]
struct Saved(#[serde(with = "event_core::save")] Game);

fn write(game: &impl Serialize) -> Contender<'_> {
    Box::new(move || u64::from(!postcard::to_stdvec(game).unwrap().is_empty()))
}

fn load<T: Serialize + DeserializeOwned>(game: &T, events: fn(&T) -> &Game) -> Contender<'_> {
    let file = postcard::to_stdvec(game).unwrap();
    Box::new(move || events(&postcard::from_bytes(&file).unwrap()).looted.pending_len() as u64)
}

pub fn run() {
    let mut saved = Saved(Game::new());
    saved.0.send_batch((0..2000).map(|chest| Looted { chest, gold: u64::from(chest) * 7 }));
    header("2,000 events, in postcard", &["the plain derives"]);
    row("write a save", [write(&saved), write(&saved.0)]);
    row("load it", [load(&saved, |saved| &saved.0), load(&saved.0, |game| game)]);
}
