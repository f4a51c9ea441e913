//! A game with every kind of queue, a group, timers, a reader, `settle`, an edit and `drain`. Each of them
//! feeds one hash, so the state shows any event that is lost, repeated or moved.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Barrier};

use event_core::prelude::*;
use event_core::{Checksum, Effect, Runner, Simulation};
use serde::{Deserialize, Serialize};

#[derive(Event, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[event(input)]
pub struct Keys {
    pub player: u8,
    pub pad: u8,
}

/// The pad of a player who has left.
pub const GONE: u8 = 200;
/// The tick panics at this pad.
pub const FATAL: u8 = 201;
/// The tick swaps at this pad.
pub const SWAPS: u8 = 202;

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(capacity = 3)]
pub struct Shot(pub u8);
#[derive(Event, Clone, Serialize, Deserialize)]
#[event(history = 4)]
pub struct Scored(u8);
#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Blast(u8);
#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Loot(String);
#[derive(Event, Clone)]
#[event(transient)]
pub struct Spark;

#[derive(
    Event, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[event(coalesce)]
pub struct Sound(pub u8);

impl Coalesce for Sound {
    type Key = u8;
    fn key(&self) -> u8 {
        self.0
    }
    fn merge(&mut self, _: Self) {}
}

events!(#[event(group)] pub struct Combat<Shot, Blast>);
events!(pub struct Events { keys: Keys, scored: Scored, loot: Loot, spark: Spark, sound: Sound, combat: ..Combat });

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Skirmish {
    pub frame: u64,
    pub hash: u64,
    /// No event depends on it.
    pub morale: u64,
    fuses: Timers<Blast>,
    pulses: Intervals<Scored>,
    scoreboard: EventReader<Scored>,
    #[serde(skip)]
    pub fault: Fault,
}

#[derive(Clone, Default)]
pub enum Fault {
    #[default]
    None,
    /// Morale rises in this frame, and falls again 500 frames later.
    Drifts(u64),
    /// The copies of the game share a count, which its morale follows.
    Shares(Arc<AtomicU64>),
    /// The tick waits twice at `FATAL`, where it would panic.
    Hangs(Arc<Barrier>),
    /// The tick panics in this frame.
    PanicsIn(u64),
}

impl Skirmish {
    pub fn with(fault: Fault) -> Self {
        Self { fault, ..Self::default() }
    }

    pub fn runner(fault: Fault) -> Runner<Self> {
        Runner::new(Self::with(fault)).unwrap().with_checkpoint_period(50)
    }

    fn mix(&mut self, values: impl IntoIterator<Item = u8>) {
        for value in values.into_iter().chain([0xff]) {
            self.hash = (self.hash ^ u64::from(value)).wrapping_mul(0x100_0000_01b3);
        }
    }

    fn misbehave(&mut self, events: &mut Events) {
        let has = |pad| events.read::<Keys>().iter().any(|keys| keys.pad == pad);
        match &self.fault {
            Fault::Drifts(frame) if self.frame == *frame => self.morale += 1,
            Fault::Drifts(frame) if self.frame == frame + 500 => self.morale -= 1,
            Fault::Shares(count) if self.frame >= 20 => {
                self.morale = count.fetch_add(1, Ordering::Relaxed);
            }
            Fault::Hangs(barrier) if has(FATAL) => _ = (barrier.wait(), barrier.wait()),
            Fault::PanicsIn(frame) => assert_ne!(self.frame, *frame),
            _ => assert!(!has(FATAL), "a fatal pad"),
        }
        if has(SWAPS) {
            events.swap_buffers();
        }
    }
}

impl Simulation for Skirmish {
    type Events = Events;

    fn start(&mut self, events: &mut Events) {
        events.send(Loot("start".into()));
        self.pulses.every(7, Scored(9));
    }

    fn tick(&mut self, events: &mut Events) {
        self.misbehave(events);
        let chain = events.settle(9, |inbox, outbox| {
            let blasts = inbox.read::<Blast>().iter().filter(|blast| blast.0 > 0);
            outbox.send_batch(blasts.map(|blast| Blast(blast.0 - 1)));
        });
        chain.unwrap();
        events.retain::<Shot>(|shot| shot.0 != 3);
        self.mix(events.drain::<Loot>().flat_map(|loot| loot.0.into_bytes()));

        let (inbox, mut outbox) = events.split();
        for &Keys { player, pad } in inbox.read::<Keys>() {
            self.mix([player, pad]);
            match pad % 8 {
                1 => outbox.send_batch((0..=pad % 5).map(Shot)),
                2 => _ = self.fuses.after(u64::from(pad % 5), Blast(player)),
                3 => outbox.send(Scored(player)),
                4 => outbox.send(Loot(format!("gem {pad}"))),
                _ => outbox.send(Spark),
            }
            outbox.send_batch((pad % 2 == 1).then_some(Sound(pad % 3)));
        }
        self.mix(inbox.read::<Shot>().iter().map(|shot| shot.0));
        self.mix(inbox.read::<Blast>().iter().map(|blast| blast.0));
        self.mix(inbox.read::<Sound>().iter().map(|sound| sound.0));
        if self.frame.is_multiple_of(5) {
            let scores = Vec::from_iter(self.scoreboard.read(&inbox).map(|scored| scored.0));
            self.mix(scores);
        }
        self.fuses.tick(&mut outbox);
        self.pulses.tick(&mut outbox);
        self.frame += 1;
    }

    fn restore(&mut self, saved: Self) {
        *self = Self { fault: self.fault.clone(), ..saved };
    }
}

pub fn keys(pad: u8) -> Keys {
    Keys { player: 0, pad }
}

pub fn play(runner: &mut Runner<Skirmish>, pads: impl IntoIterator<Item = u8>) {
    for pad in pads {
        runner.inputs().send(keys(pad));
        runner.step().unwrap();
    }
}

pub fn checksum(state: &Skirmish, events: &Events) -> u64 {
    Checksum::new().events(events).unwrap().value(state).unwrap().finish()
}

/// The sounds of the frame before `next`, each with its frame.
pub fn sounds_before(next: u64, events: &Events) -> impl Iterator<Item = (u64, Sound)> {
    events.read::<Sound>().iter().map(move |&sound| (next - 1, sound))
}

/// What was played and not cancelled, in order, and how many were cancelled.
pub fn heard(effects: impl IntoIterator<Item = Effect<Sound>>) -> (Vec<(u64, Sound)>, usize) {
    let (mut sounds, mut cancelled) = (Vec::new(), 0);
    for effect in effects {
        match effect {
            Effect::Play { frame, event } => sounds.push((frame, event)),
            Effect::Cancel { frame, event } => {
                sounds.remove(sounds.iter().rposition(|&sound| sound == (frame, event)).unwrap());
                cancelled += 1;
            }
        }
    }
    sounds.sort_unstable();
    (sounds, cancelled)
}
