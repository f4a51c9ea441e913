//! Save games against the plain derives, which store no names and no shapes, and check nothing.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::harness::{Contender, header, row};
use crate::wire::{self, Game};

#[derive(Serialize, Deserialize)]
struct Saved(#[serde(with = "event_core::save")] Game);

fn write(game: &impl Serialize) -> Contender<'_> {
    Box::new(move || u64::from(!postcard::to_stdvec(game).unwrap().is_empty()))
}

fn load<T: Serialize + DeserializeOwned>(game: &T, events: fn(&T) -> &Game) -> Contender<'_> {
    let file = postcard::to_stdvec(game).unwrap();
    Box::new(move || wire::count(events(&postcard::from_bytes(&file).unwrap())))
}

pub fn run() {
    let saved = Saved(wire::frame());
    header("2,000 events, in postcard", &["the plain derives"]);
    row("write a save", [write(&saved), write(&saved.0)]);
    row("load it", [load(&saved, |saved| &saved.0), load(&saved.0, |game| game)]);
}
