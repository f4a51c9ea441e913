//! From a crash after 10,000 frames to a test with three inputs.
//!
//! Run `cargo run --example shrink`. The first panic that it prints is the player's.

use std::error::Error;
use std::panic::{self, AssertUnwindSafe};

use event_core::{Runner, Simulation, prelude::*};
use event_playtest::Playtest;
use serde::{Deserialize, Serialize};

#[derive(Event, Serialize, Deserialize)]
#[event(input)]
enum Command {
    Walk(i8),
    Hire,
    Dismiss { hero: u32 },
    Promote { hero: u32, rank: u8 },
}

#[derive(Event, Serialize, Deserialize)]
struct Hired {
    hero: u32,
}

events!(<Command, Hired>);

#[derive(Default, Serialize, Deserialize)]
struct Party {
    x: i64,
    hired: u32,
    heroes: Vec<u32>,
    #[serde(skip)]
    is_fixed: bool,
}

impl Simulation for Party {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        let (inbox, mut outbox) = events.split();
        for command in inbox.read::<Command>() {
            match *command {
                Command::Walk(step) => self.x += i64::from(step),
                Command::Hire => {
                    self.hired += 1;
                    self.heroes.push(self.hired);
                    outbox.send(Hired { hero: self.hired });
                }
                Command::Dismiss { hero } => self.heroes.retain(|&other| other != hero),
                // The bug: a high rank brings a title, even to a hero who has left.
                Command::Promote { hero, rank }
                    if rank >= 10 && (1..=self.hired).contains(&hero) =>
                {
                    assert!(self.is_fixed || self.heroes.contains(&hero), "hero {hero} has left");
                }
                Command::Promote { .. } => {}
            }
        }
    }

    fn restore(&mut self, saved: Self) {
        *self = Self { is_fixed: self.is_fixed, ..saved };
    }
}

/// Plays as a player might, and returns the crash report.
fn play() -> Result<Vec<u8>, Box<dyn Error>> {
    let (mut runner, mut rng) = (Runner::new(Party::default())?, fastrand::Rng::with_seed(1));
    while runner.frame() < 9_999 {
        let hero = rng.choice(&runner.state().heroes).copied().unwrap_or_default();
        runner.inputs().send_batch(match rng.u8(..50) {
            0 => Some(Command::Hire),
            1 => Some(Command::Dismiss { hero }),
            2 => Some(Command::Promote { hero, rank: rng.u8(..) }),
            3..10 => Some(Command::Walk(rng.i8(-1..=1))),
            _ => None,
        });
        runner.step()?;
    }
    let party = runner.state();
    let hero =
        (1..party.hired).rfind(|hero| !party.heroes.contains(hero)).ok_or("nobody has left")?;
    runner.inputs().send(Command::Promote { hero, rank: 77 });
    drop(panic::catch_unwind(AssertUnwindSafe(|| runner.step())));
    Ok(runner.reporter().write_to(Vec::new(), &[])?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let playtest = Playtest::new(|_seed| Party::default());
    let failure = playtest.shrink(play()?.as_slice())?.ok_or("the report does not fail")?;
    println!("\n{failure}");
    assert_eq!(failure.inputs(), 3);

    // A game would keep this as a file beside its tests.
    let regression = failure.write_to(Vec::new())?;
    assert!(playtest.replay(regression.as_slice())?.is_some());
    let fixed = Playtest::new(|_seed| Party { is_fixed: true, ..Party::default() });
    assert_eq!(fixed.replay(regression.as_slice())?, None);
    Ok(())
}

#[test]
fn three_inputs_are_left() {
    main().unwrap();
}
