//! Plays a small game, and prints its recording, its save and its checksums, which must be the same
//! on every platform. It reads them back too.

#[path = "../../suite/runner/sample.rs"]
mod sample;

use std::collections::HashMap;
use std::error::Error;
use std::hint::black_box;

use event_core::prelude::*;
use event_core::{Checksum, Playback, Recorder, Replay, Runner, Schema};
use serde::{Deserialize, Serialize};

use sample::Camp;

const FRAMES: usize = 20;

#[derive(Event, Serialize, Deserialize)]
#[event(input)]
struct Order {
    unit: usize,
    step: isize,
    gold: u128,
    name: String,
}

#[derive(Event, Serialize, Deserialize)]
#[event(capacity = 2, overflow = "drop_oldest")]
enum Moved {
    To(f32, f64),
    Along(Vec<i16>),
}

#[derive(Event, Serialize, Deserialize, Clone)]
#[event(history = 3)]
struct Ping(char);

events!(<Order, Moved, Ping>);

#[derive(Default, Serialize, Deserialize)]
struct Game {
    #[serde(with = "event_core::save")]
    events: Events,
    #[serde(with = "event_core::save")]
    timers: Timers<Ping>,
    pings: EventReader<Ping>,
}

impl Game {
    fn tick(&mut self) {
        let (inbox, mut outbox) = self.events.split();
        for order in inbox.read::<Order>() {
            outbox.send(Moved::Along(vec![order.step as i16; order.unit % 4]));
            outbox.send(Moved::To(order.unit as f32 / 3.0, -0.0));
            self.timers.after(order.unit as u64 % 7, Ping('é'));
        }
        outbox.send_batch(self.pings.read(&inbox).map(|_| Moved::Along(Vec::new())));
        self.timers.tick(&mut outbox);
    }

    fn checksum(&self) -> Result<u64, Box<dyn Error>> {
        // The bits of this NaN and the order of this map differ between platforms.
        let nan = black_box(0.0_f32) / black_box(0.0);
        let map = HashMap::<usize, _>::from_iter((0..50).map(|key| (key, nan)));
        Ok(Checksum::new().events(&self.events)?.value(self)?.value(&map)?.finish())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut game, mut recorder) = (Game::default(), Recorder::new(Vec::new())?);
    for unit in 0..FRAMES {
        let (step, gold) = (-300 * unit as isize, u128::MAX >> unit);
        game.events.send(Order { unit: unit << 20, step, gold, name: "Zoë".repeat(unit) });
        game.events.swap_buffers();
        recorder.record(&game.events)?;
        game.tick();
        print(&format!("checksum {:016x}", game.checksum()?));
    }
    let (recording, save) = (recorder.finish()?, postcard::to_stdvec(&game)?);
    print(&format!("fingerprint {:016x}", Schema::of::<Events>()?.fingerprint()));
    print(&format!("recording {recording:02x?}\nsave {save:02x?}"));

    let (mut replayed, mut replay) = (Game::default(), Replay::new(recording.as_slice())?);
    while replay.feed_inputs(&mut replayed.events)? {
        replayed.events.swap_buffers();
        replay.verify(&replayed.events)?;
        replayed.tick();
    }
    let loaded: Game = postcard::from_bytes(&save)?;
    assert_eq!([replayed.checksum()?, loaded.checksum()?], [game.checksum()?; 2]);
    with_a_runner()
}

fn with_a_runner() -> Result<(), Box<dyn Error>> {
    let mut runner = Runner::new(Camp::default())?.with_checkpoint_period(8);
    for unit in 0..FRAMES {
        runner.inputs().send(sample::Order::Hire("Zoë".repeat(unit)));
        runner.inputs().send(sample::Order::Pay { gold: u128::MAX >> unit });
        runner.step()?;
    }
    let (report, save) = (runner.reporter().write_to(Vec::new(), &[])?, runner.save()?);
    print(&format!("report {report:02x?}\nsave {save:02x?}"));

    let mut playback = Playback::new(Camp::default(), report.as_slice())?;
    while playback.step()? {}
    runner.load(&save)?;
    assert_eq!(playback.state().crew, runner.state().crew);
    Ok(())
}

#[cfg(not(target_family = "wasm"))]
fn print(line: &str) {
    println!("{line}");
}

/// This target has no standard output, so the program that runs it lends one.
#[cfg(target_family = "wasm")]
fn print(line: &str) {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn print_line(start: *const u8, len: usize);
    }
    print_line(line.as_ptr(), line.len());
}
