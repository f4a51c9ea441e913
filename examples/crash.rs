//! A shipped game writes its last moments to `crash.evlog` when it panics, and that file alone
//! reproduces the panic.
//!
//! Run `cargo run --example crash`, and then `cargo run --example crash -- crash.evlog`.

use std::fs::File;
use std::{env, panic};

use event_core::{Playback, RecordingError, Runner, Simulation, prelude::*};
use serde::{Deserialize, Serialize};

#[derive(Event, Serialize, Deserialize)]
struct OpenChest {
    gold: u32,
}
events!(<OpenChest>);

#[derive(Serialize, Deserialize)]
struct Party {
    heroes: u32,
    gold_each: u32,
}

impl Simulation for Party {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        for chest in events.read::<OpenChest>() {
            // The bug: a trap may have killed the last hero.
            self.heroes -= u32::from(chest.gold < 100);
            self.gold_each += chest.gold / self.heroes;
        }
    }
}

fn main() -> Result<(), RecordingError> {
    let party = Party { heroes: 500, gold_each: 0 };
    if let Some(report) = env::args_os().nth(1) {
        let mut playback = Playback::new(party, File::open(report)?)?;
        while playback.step()? {}
        return Ok(());
    }

    let mut runner = Runner::new(party)?;
    let (reporter, print) = (runner.reporter(), panic::take_hook());
    panic::set_hook(Box::new(move |panic| {
        print(panic);
        let file = File::create("crash.evlog").map_err(RecordingError::from);
        match file.and_then(|file| reporter.write_to(file, &[("panic", &panic.to_string())])) {
            Ok(_) => eprintln!("wrote crash.evlog"),
            Err(error) => eprintln!("no report: {error}"),
        }
    }));
    loop {
        runner.inputs().send(OpenChest { gold: fastrand::u32(..1000) });
        if let Err(error) = runner.step() {
            eprintln!("{error}"); // The tick has run, so the game goes on.
        }
    }
}
