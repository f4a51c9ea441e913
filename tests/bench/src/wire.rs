//! Packets and recordings against plain postcard on the same slices.

use std::hint::black_box;
use std::io;

use event_core::prelude::*;
use event_core::{Codec, Recorder, Replay};
use serde::de::{DeserializeOwned, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use crate::harness::{Contender, header, row};

const EACH: u32 = 1000;
const FRAMES: u64 = 200;
/// Few enough to stay in the cache.
const LAP: usize = 8;

#[derive(Event, Clone, Serialize, Deserialize)]
struct Moved {
    entity: u32,
    to: (f32, f32),
}

#[derive(Event, Clone, Serialize, Deserialize)]
struct Damage {
    target: u32,
    amount: u16,
    kind: Kind,
}

#[derive(Clone, Serialize, Deserialize)]
enum Kind {
    Blade,
    Fire(u8),
}

events!(#[derive(Clone)] pub struct Game<Moved, Damage>);

/// A frame of 2,000 small events.
pub fn frame() -> Game {
    let mut events = Game::new();
    advance(&mut events);
    events
}

fn advance(events: &mut Game) -> &Game {
    events.send_batch((0..EACH).map(|entity| Moved { entity, to: (entity as f32, 0.5) }));
    events.send_batch((0..EACH).map(|target| Damage {
        target,
        amount: (target % 300) as u16,
        kind: if target.is_multiple_of(3) { Kind::Fire(2) } else { Kind::Blade },
    }));
    events.swap_buffers();
    events
}

fn postcard_encode(events: &Game, bytes: &mut Vec<u8>) {
    bytes.clear();
    let slices = (events.read::<Moved>(), events.read::<Damage>());
    *bytes = postcard::to_extend(&slices, std::mem::take(bytes)).unwrap();
}

/// Decodes into `Vec`s that it reuses, as the codec does.
#[derive(Default)]
struct PostcardReader(Vec<Moved>, Vec<Damage>);

struct Refill<'a, E>(&'a mut Vec<E>);

impl<'de, E: DeserializeOwned> Visitor<'de> for Refill<'_, E> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut events: A) -> Result<(), A::Error> {
        self.0.clear();
        while let Some(event) = events.next_element()? {
            self.0.push(event);
        }
        Ok(())
    }
}

impl PostcardReader {
    /// Reads one frame from the front of `bytes`, and returns its number of events.
    fn read(&mut self, bytes: &mut &[u8]) -> u64 {
        let mut postcard = postcard::Deserializer::from_bytes(bytes);
        postcard.deserialize_seq(Refill(&mut self.0)).unwrap();
        postcard.deserialize_seq(Refill(&mut self.1)).unwrap();
        *bytes = postcard.finalize().unwrap();
        (black_box(&self.0).len() + black_box(&self.1).len()) as u64
    }
}

fn count(events: &Game) -> u64 {
    (black_box(events).moved.read_len() + events.damage.read_len()) as u64
}

pub fn run() {
    let (source, mut events, mut reader) = (frame(), Game::new(), PostcardReader::default());
    let (mut codec, mut packet, mut plain) = (Codec::new().unwrap(), Vec::new(), Vec::new());
    header("2,000 events a frame", &["plain postcard"]);

    let encode_plain = || {
        postcard_encode(&source, black_box(&mut plain));
        count(&source)
    };
    let encode: Contender<'_> =
        Box::new(|| codec.encode(&source, &mut packet).map(|()| count(&source)).unwrap());
    row("encode", [encode, Box::new(encode_plain)]);

    // Frames must follow each other, unless a checkpoint comes between.
    let lap = [(); LAP].map(|()| advance(&mut events).clone());
    let mut recorder = Recorder::new(io::sink()).unwrap();
    let record = || {
        recorder.checkpoint(&[]).unwrap();
        let record = |it| black_box(&mut recorder).record(it).map(|()| count(it)).unwrap();
        lap.iter().map(record).sum()
    };
    let record_plain =
        || lap.iter().inspect(|it| postcard_encode(it, black_box(&mut plain))).map(count).sum();
    row(
        &format!("record {LAP} frames"),
        [Box::new(record) as Contender<'_>, Box::new(record_plain)],
    );

    let decode: Contender<'_> = Box::new(|| {
        codec.decode(&packet, &mut events).unwrap();
        events.swap_buffers();
        count(&events)
    });
    row("decode", [decode, Box::new(|| reader.read(&mut plain.as_slice()))]);

    let mut recorder = Recorder::new(Vec::new()).unwrap();
    (0..FRAMES).for_each(|_| recorder.record(advance(&mut events)).unwrap());
    let (recording, plain) = (recorder.finish().unwrap(), plain.repeat(FRAMES as usize));
    let replay: Contender<'_> = Box::new(|| {
        let (mut replay, mut total) = (Replay::new(recording.as_slice()).unwrap(), 0);
        while replay.feed_all(&mut events).unwrap() {
            events.swap_buffers();
            total += count(&events);
        }
        total
    });
    let read_plain = || {
        let mut rest = plain.as_slice();
        (0..FRAMES).map(|_| reader.read(&mut rest)).sum()
    };
    row(&format!("open and replay {FRAMES} frames"), [replay, Box::new(read_plain)]);
}
