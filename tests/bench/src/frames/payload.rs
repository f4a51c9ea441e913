//! The events that the frames carry.

use bevy_ecs::message::Message;
use event_core::Event;

pub trait Payload: Send + Sync + 'static {
    fn new(number: u32) -> Self;
    fn value(&self) -> u64;
}

impl Payload for [u32; 2] {
    fn new(number: u32) -> Self {
        [number, 1]
    }
    fn value(&self) -> u64 {
        u64::from(self[0]) + u64::from(self[1])
    }
}

impl Payload for [u64; 8] {
    fn new(number: u32) -> Self {
        [number.into(); 8]
    }
    fn value(&self) -> u64 {
        self[0] + self[7]
    }
}

impl Payload for String {
    fn new(number: u32) -> Self {
        "a line of chat"[..8 + number as usize % 4].to_owned()
    }
    fn value(&self) -> u64 {
        self.len() as u64
    }
}

#[derive(Event, Message)]
pub struct Numbered<const TYPE: usize, P: Payload>(P);

/// Each type has a constant of its own. Otherwise the compiler folds the systems of all types into
/// one for some contenders, which it could not do in a game.
impl<const TYPE: usize, P: Payload> Payload for Numbered<TYPE, P> {
    fn new(number: u32) -> Self {
        Self(P::new(number ^ TYPE as u32))
    }
    fn value(&self) -> u64 {
        self.0.value() ^ TYPE as u64
    }
}
