//! A shipped game keeps its last moments in a flight recorder. When a system panics, it writes them
//! to `crash.evlog`, and that file alone reproduces the panic.
//!
//! Run it with `cargo run --example crash`, and then try `eventlog info crash.evlog`.

use std::error::Error;
use std::fs::File;
use std::io::{Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use event_core::prelude::*;
use event_core::{FlightRecorder, Replay};
use serde::{Deserialize, Serialize};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Event, Serialize, Deserialize)]
#[event(input)]
enum Command {
    Recruit,
    Dismiss,
    OpenChest { gold: u32 },
}

#[derive(Event, Serialize, Deserialize)]
struct Looted {
    gold: u32,
}

events!(#[derive(Serialize, Deserialize)] struct GameEvents<Command, Looted>);

/// All that a frame depends on. The events belong to it, since some are pending between frames.
#[derive(Serialize, Deserialize)]
struct Game {
    party: u32,
    gold_each: u32,
    events: GameEvents,
}

impl Game {
    fn run_systems(&mut self) {
        let (inbox, mut outbox) = self.events.split();
        for command in inbox.read::<Command>() {
            match *command {
                Command::Recruit => self.party += 1,
                Command::Dismiss => self.party = self.party.saturating_sub(1),
                Command::OpenChest { gold } => outbox.send(Looted { gold }),
            }
        }
        for looted in inbox.read::<Looted>() {
            // The bug: everyone may have left.
            self.gold_each += looted.gold / self.party;
        }
    }

    fn panics(&mut self) -> bool {
        catch_unwind(AssertUnwindSafe(|| self.run_systems())).is_err()
    }
}

/// Plays until a system panics, writes the report, and returns that frame.
fn play(report: impl Write) -> Result<u64> {
    let mut game = Game { party: 500, gold_each: 0, events: GameEvents::new() };
    let mut flight = FlightRecorder::new(16 << 10)?;
    let mut player = fastrand::Rng::with_seed(7);
    loop {
        let frame = flight.frames();
        if frame % 300 == 0 {
            flight.checkpoint(&serde_json::to_vec(&game)?)?;
        }
        game.events.send(match player.u8(..10) {
            0..4 => Command::Recruit,
            4..9 => Command::Dismiss,
            _ => Command::OpenChest { gold: player.u32(..1000) },
        });
        game.events.swap_buffers();
        // Before the systems run, so that the frame that panics is in the report.
        flight.record(&game.events)?;
        if game.panics() {
            flight.write_to(report, &[("build", env!("CARGO_PKG_VERSION"))])?;
            return Ok(frame);
        }
    }
}

/// Replays a report from its first checkpoint, and returns the frame that panics.
fn reproduce(report: impl Read) -> Result<u64> {
    let mut replay = Replay::new(report)?;
    let checkpoint = replay.checkpoint()?.ok_or("the report has no checkpoint")?;
    let mut game: Game = serde_json::from_slice(&checkpoint.state)?;
    println!("replaying from frame {}", checkpoint.frame);
    while replay.feed_inputs(&mut game.events)? {
        game.events.swap_buffers();
        replay.verify(&game.events)?;
        if game.panics() {
            return Ok(replay.frames() - 1);
        }
    }
    Err("the replay ended with no panic".into())
}

fn main() -> Result<()> {
    let mut report = Vec::new();
    let frame = play(&mut report)?;
    std::fs::write("crash.evlog", report)?;
    println!("frame {frame} panicked; wrote crash.evlog");

    let frame = reproduce(File::open("crash.evlog")?)?;
    println!("frame {frame} panicked again");
    Ok(())
}

#[test]
fn the_report_reproduces_the_panic_without_the_start_of_the_game() {
    let mut report = Vec::new();
    let frame = play(&mut report).unwrap();
    assert_eq!(reproduce(report.as_slice()).unwrap(), frame);
    assert!(Replay::<GameEvents, _>::new(report.as_slice()).unwrap().frames() > 0);
}
