//! A panic at each call of the user's code, in each operation of a codec and a checksum.

use event_core::prelude::*;
use event_core::{Checksum, Codec, CodecErrorKind, Limits, Replay};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::injection::{at_every_call, user_code};
use crate::support::{encode, frame, record};

struct Byte(u8);

impl Serialize for Byte {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        user_code();
        // From 100 on it has to be read back to be checked, and from 128 on it fails that.
        if self.0 < 100 { to.serialize_u8(self.0) } else { to.serialize_u32(self.0.into()) }
    }
}

impl<'de> Deserialize<'de> for Byte {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        user_code();
        u8::deserialize(from).map(Self)
    }
}

impl Drop for Byte {
    fn drop(&mut self) {
        user_code();
    }
}

macro_rules! byte_events {
    ($($(#[$attr:meta])* $name:ident)*) => {$(
        #[derive(Event, Serialize, Deserialize)]
        $(#[$attr])*
        struct $name(Vec<Byte>);
    )*};
}

byte_events! {
    #[event(name = "Plain")] PlainV1
    #[event(version = 2, from = PlainV1)] Plain
    #[event(capacity = 2, overflow = "drop_oldest")] Ring
    #[event(history = 4)] Logged
    #[event(coalesce)] Merged
}

impl From<PlainV1> for Plain {
    fn from(old: PlainV1) -> Self {
        user_code();
        Self(old.0)
    }
}

impl Coalesce for Merged {
    type Key = ();
    fn key(&self) {
        user_code();
    }
    fn merge(&mut self, later: Self) {
        user_code();
        self.0.extend(later.0);
    }
}

events!(struct Game<Plain, Ring, Logged, Merged>);

fn send(events: &mut Game, first: u8) {
    let one = |offset| vec![Byte(first + offset)];
    events.send_batch([Plain(one(0)), Plain(one(1))]);
    events.send(Ring(one(2)));
    events.send(Logged(one(3)));
    events.send(Merged(one(4)));
}

fn swap_and_read(events: &mut Game) -> Vec<u8> {
    events.swap_buffers();
    let lists = (events.read::<Plain>().iter().map(|event| &event.0))
        .chain(events.read::<Ring>().iter().map(|event| &event.0))
        .chain(events.read::<Logged>().iter().map(|event| &event.0))
        .chain(events.read::<Merged>().iter().map(|event| &event.0));
    lists.flatten().map(|byte| byte.0).collect()
}

fn assert_each_once(mut values: Vec<u8>) {
    values.sort_unstable();
    assert!(values.windows(2).all(|pair| pair[0] != pair[1]), "{values:?}");
}

fn assert_works(mut codec: Codec<Game>) {
    let (mut packet, mut events) = (Vec::new(), Game::new());
    let refusal = codec.encode(&frame(|events| send(events, 200)), &mut packet).unwrap_err();
    assert_eq!((refusal.kind(), refusal.path()), (CodecErrorKind::Unsupported, "Logged[]"));
    codec.encode(&frame(|events| send(events, 50)), &mut packet).unwrap();
    codec.decode(&packet, &mut events).unwrap();
    assert_eq!(swap_and_read(&mut events), [50, 51, 52, 53, 54]);
}

#[test]
fn a_panic_in_encode_leaves_no_part_of_a_packet_and_no_guard_off() {
    // So little memory that the codec decodes the packet to measure it.
    let mut limits = Limits::default();
    limits.memory = 5 * (size_of::<Plain>() + 1);
    let events = frame(|events: &mut Game| send(events, 98));
    let whole = encode(&events);
    at_every_call(
        || (Codec::new().unwrap().with_limits(limits), vec![9]),
        |(codec, packet)| codec.encode(&events, packet).unwrap(),
        |(codec, packet)| {
            assert!(packet.is_empty() || packet == whole);
            assert_works(codec);
        },
    );
}

#[test]
fn a_panic_in_decode_delivers_nothing_twice() {
    let packet = encode(&frame(|events: &mut Game| send(events, 10)));
    let new = || {
        let mut events = Game::new();
        send(&mut events, 20);
        (Codec::new().unwrap(), events)
    };
    at_every_call(
        new,
        |(codec, events)| {
            codec.decode(&packet[..packet.len() - 1], events).unwrap_err();
            codec.decode(&packet, events).unwrap();
        },
        |(mut codec, mut events)| {
            assert_each_once(swap_and_read(&mut events));
            codec.decode(&encode(&Game::new()), &mut events).unwrap();
            assert!(swap_and_read(&mut events).is_empty());
            assert_works(codec);
        },
    );
}

#[test]
fn a_panic_in_a_migration_leaks_nothing_into_the_next_frame() {
    events!(struct Old<PlainV1>);
    let old =
        |n| frame(|events: &mut Old| events.send_batch([n, n + 1].map(|n| PlainV1(vec![Byte(n)]))));
    let file = record([&old(1), &old(3)]);
    at_every_call(
        || (Replay::<Game, _>::new(file.as_slice()).unwrap(), Game::new()),
        |(replay, events)| {
            replay.feed_all(events).unwrap();
            events.swap_buffers();
            replay.verify(events).unwrap();
        },
        |(mut replay, mut events)| {
            events.swap_buffers();
            assert!(replay.feed_all(&mut events).unwrap());
            assert_eq!(swap_and_read(&mut events), [3, 4]);
        },
    );
}

#[test]
fn a_panic_in_a_checksum_changes_no_later_one() {
    let events = frame(|events: &mut Game| send(events, 1));
    let sum =
        || Checksum::new().events(&events).unwrap().value(events.read::<Ring>()).unwrap().finish();
    let expected = sum();
    at_every_call(|| (), |()| _ = sum(), |()| assert_eq!(sum(), expected));
}
