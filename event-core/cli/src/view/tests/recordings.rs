//! Files to look at.

use event_core::prelude::*;
use event_core::{FlightRecorder, Recorder, Runner, Simulation};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Event, Serialize, Deserialize)]
pub struct Chat(pub String);

#[derive(Event, Serialize, Deserialize)]
pub struct Damage {
    pub target: u32,
    pub amount: u32,
}

#[derive(Event, Serialize, Deserialize)]
pub struct Tick(pub u32);

events!(pub struct Game<Chat, Damage, Tick>);

/// A tick in every frame, two hits in every tenth, and one line of chat.
pub fn play(frame: u32, events: &mut Game) {
    events.send(Tick(frame));
    if frame % 10 == 2 {
        events.send_batch([0, 1].map(|target| Damage { target, amount: frame }));
    }
    if frame == 150 {
        events.send(Chat("Good game".to_owned()));
    }
}

/// A recording that refuses the frame `refused`. An indexed one has a checkpoint before every
/// hundredth frame.
pub fn record(
    is_indexed: bool,
    frames: u32,
    refused: Option<u32>,
    play: impl Fn(u32, &mut Game),
) -> Vec<u8> {
    let (mut recorder, mut events) =
        (Recorder::seekable(Vec::new(), &[("seed", "7")]).unwrap(), Game::new());
    for frame in 0..frames {
        if is_indexed && frame % 100 == 0 {
            recorder.checkpoint(format!("state {frame}").as_bytes()).unwrap();
        }
        play(frame, &mut events);
        events.swap_buffers();
        if refused == Some(frame) {
            events.drain::<Tick>().for_each(drop);
        }
        assert_eq!(recorder.record(&events).is_err(), refused == Some(frame));
    }
    recorder.finish().unwrap()
}

pub fn game(is_indexed: bool, frames: u32) -> Vec<u8> {
    record(is_indexed, frames, None, play)
}

/// The last hundred frames or so of `game`.
pub fn flight(frames: u32) -> Vec<u8> {
    let (mut recorder, mut events) = (FlightRecorder::new(3000).unwrap(), Game::new());
    for frame in 0..frames {
        if frame % 50 == 0 {
            recorder.checkpoint(b"state").unwrap();
        }
        play(frame, &mut events);
        events.swap_buffers();
        recorder.record(&events).unwrap();
    }
    recorder.write_to(Vec::new(), &[]).unwrap()
}

#[derive(Event, PartialEq, Serialize, Deserialize)]
enum Order {
    Walk,
    Cheat,
    Fall,
}

#[derive(Event, Serialize, Deserialize)]
enum Msg {
    Moved(u32),
    Died,
}

events!(struct QuestEvents<Order, Msg>);

#[derive(Serialize, Deserialize)]
struct Quest {
    age: u32,
    gold: u32,
    #[serde(skip)]
    wage: u32,
}

impl Simulation for Quest {
    type Events = QuestEvents;

    fn tick(&mut self, events: &mut QuestEvents) {
        assert!(!events.read::<Order>().contains(&Order::Fall));
        events.retain(|order: &mut Order| *order != Order::Cheat);
        (self.age, self.gold) = (self.age + 1, self.gold + self.wage);
        events.send(Msg::Moved(self.age));
        events.send_batch(self.age.is_multiple_of(7).then_some(Msg::Died));
    }
}

/// A runner's file with a checkpoint every ten frames. Even frames walk, and odd ones try to cheat.
pub fn quest(wage: u32, frames: u32, then_panics: bool) -> Vec<u8> {
    let (file, quest) = (tempfile::NamedTempFile::new().unwrap(), Quest { age: 0, gold: 0, wage });
    let mut runner = Runner::new(quest).unwrap().with_checkpoint_period(10);
    runner.record_to(file.reopen().unwrap(), &[]).unwrap();
    for frame in 0..frames {
        runner.inputs().send(if frame % 2 == 0 { Order::Walk } else { Order::Cheat });
        runner.step().unwrap();
    }
    if then_panics {
        runner.inputs().send(Order::Fall);
        std::thread::spawn(move || runner.step()).join().unwrap_err();
    } else {
        runner.finish().unwrap();
    }
    std::fs::read(file).unwrap()
}

/// A file of format 1 whose types hold a `u8`. Frame `n` has one event of type `n`, with the bytes
/// `payload`.
pub fn of_types(names: &[String], payload: &[u8]) -> Vec<u8> {
    let events = names.iter().map(|name| json!({ "name": name, "version": 1, "shape": "u8" }));
    let schema = json!({ "format": 1, "events": Vec::from_iter(events), "types": [] });
    let header =
        postcard::to_extend(&(schema.to_string(), [("\x1b[2J", "\n")].as_slice()), Vec::new());
    let frames =
        (0..names.len()).map(|at| postcard::to_extend(&(1_u8, at, 1_u8, payload), Vec::new()));

    let mut file = [&game(false, 0)[..8], &1_u32.to_le_bytes()].concat();
    file.extend(crc32fast::hash(&file).to_le_bytes());
    for (body, number) in [header].into_iter().chain(frames).chain([Ok(Vec::new())]).zip(0_u64..) {
        let body = body.unwrap();
        let len = (body.len() as u32).to_le_bytes();
        let checksum = crc32fast::hash(&[&number.to_le_bytes()[..], &len, &body].concat());
        let len_check = crc32fast::hash(&len) as u16;
        file.extend([&len[..], &len_check.to_le_bytes(), &checksum.to_le_bytes(), &body].concat());
    }
    file
}
