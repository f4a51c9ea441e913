//! Packets of other builds, and packets into a sink.

use std::panic::{AssertUnwindSafe, catch_unwind};

use event_core::prelude::*;
use event_core::{
    Adapter, Codec, CodecErrorKind, EventSink, Limits, Mailbox, PacketSink, Schema, SchemaError,
};

use crate::support::{AllKinds, CAPACITY, Census, Grouped, Merged, Newest, Oldest, Plain};
use crate::support::{SendsAll, TAG, assert_contains, encode, frame, values, wire_events};

wire_events! {
    #[event(input, name = "Sell")]
    struct SellV1(u8);
    #[event(input, version = 2, from = SellV1, capacity = 2)]
    struct Sell { item: u8, price: u32 }
    #[event(input)]
    struct Build(u8);
    #[event(input)]
    struct Taunt;
    #[event(name = "Paid")]
    struct OldPaid(String);
    struct Paid(u32);
    struct Rained;
}

impl From<SellV1> for Sell {
    fn from(old: SellV1) -> Self {
        Self { item: old.0, price: 10 }
    }
}

#[derive(Event)]
#[event(transient)]
struct Flash;

events!(struct Old<SellV1, OldPaid, Rained>);
events!(struct Chatty<SellV1, Taunt>);
events!(struct Today<Sell, Build, Paid, Flash>);

fn codec_for<R: event_core::SerdeRegistry>() -> Codec<Today> {
    let mut codec = Codec::new().unwrap().skipping_unknown();
    codec.accept(&Schema::of::<R>().unwrap()).unwrap();
    codec
}

fn is_idle(events: &Today) -> bool {
    events.stats().iter().all(|queue| queue.pending == 0)
}

#[test]
fn an_accepted_build_is_read_by_name_and_migrated() {
    let (mut codec, mut events) = (Codec::<Today>::new().unwrap(), Today::new());
    let old = encode(&frame(|events: &mut Old| events.send(SellV1(7))));
    assert_contains(codec.decode(&old, &mut events).unwrap_err(), "`Codec::accept`");
    for schema in [Schema::of::<Old>(), Schema::of::<Old>(), Schema::of::<Today>()] {
        codec.accept(&Schema::from_json(schema.unwrap().to_json()).unwrap()).unwrap();
    }
    let own = frame(|events: &mut Today| events.send(Build(1)));
    let mut packet = Vec::new();
    codec.encode(&own, &mut packet).unwrap();
    assert_eq!(packet, encode(&own));

    [old, packet].iter().for_each(|packet| codec.decode(packet, &mut events).unwrap());
    events.swap_buffers();
    assert_eq!(events.read::<Sell>(), [Sell { item: 7, price: 10 }]);
    assert_eq!(events.read::<Build>(), [Build(1)]);
}

#[test]
fn a_build_that_cannot_be_read_is_refused_with_the_report() {
    let mut codec = Codec::<Old>::new().unwrap();
    let refusal = codec.accept(&Schema::of::<Today>().unwrap()).unwrap_err();
    assert_contains(&refusal, "version lowered from 2 to 1");
    let SchemaError::Incompatible(changes) = refusal else { panic!("{refusal}") };
    assert_eq!(Vec::from_iter(changes.iter().map(|change| change.path())), ["Build", "Sell"]);
    let error = codec.decode(&encode(&Today::new()), &mut Old::new()).unwrap_err();
    assert_eq!(error.kind(), CodecErrorKind::OtherSchema);
}

#[test]
fn only_the_events_that_can_come_are_compared_and_let_in() {
    let (old, mut events) = (Schema::of::<Old>().unwrap(), Today::new());
    let spectator = Codec::<Today>::new().unwrap().with_all_events().accept(&old).unwrap_err();
    ["--> Paid", "--> Rained"].into_iter().for_each(|part| assert_contains(&spectator, part));

    let mut codec = Codec::<Today>::new().unwrap();
    codec.accept(&old).unwrap();
    let paid = encode(&frame(|events: &mut Old| {
        events.send(SellV1(1));
        events.send(OldPaid("a".into()));
    }));
    let rained = encode(&frame(|events: &mut Old| events.send(Rained)));
    assert_contains(codec.decode(&rained, &mut events).unwrap_err(), "`Rained`: this build has no");
    let error = codec.decode_into(&paid, &mut Adapter(&mut events)).unwrap_err();
    assert_eq!((error.kind(), error.path()), (CodecErrorKind::NotAnInput, "Paid"));
    assert!(is_idle(&events));
}

#[test]
fn an_unknown_event_is_refused_by_name_or_passed_over_and_counted() {
    let refusal = Codec::<Today>::new().unwrap().accept(&Schema::of::<Chatty>().unwrap());
    assert_contains(refusal.unwrap_err(), "event removed\n  --> Taunt");

    let packet = encode(&frame(|events: &mut Chatty| {
        events.send_batch([Taunt, Taunt, Taunt]);
        events.send(SellV1(1));
    }));
    let (mut codec, mut events) = (codec_for::<Chatty>(), Today::new());
    codec.decode(&packet, &mut events).unwrap();
    codec.decode_into(&packet, &mut Adapter(&mut events)).unwrap();
    assert_eq!((codec.skipped(), events.sell.pending_len()), (6, 2));

    assert_contains(codec.decode(&packet, &mut events).unwrap_err(), "has room for 0");
    let flood = postcard::to_stdvec(&(1_u8, 1_u8, u64::MAX, 0_u8)).unwrap();
    let error = codec.decode(&[&packet[..TAG], &flood].concat(), &mut events).unwrap_err();
    assert_contains(error, "`elements` limit");
    assert_eq!(codec.skipped(), 6);
}

#[test]
fn two_schemas_never_share_a_tag() {
    let schema = |name: u32| {
        let event = format!(r#"{{"name": "{name}", "version": 1, "shape": "unit"}}"#);
        Schema::from_json(format!(r#"{{"format": 1, "events": [{event}], "types": []}}"#)).unwrap()
    };
    let [first, second] = [38838, 80687].map(schema);
    assert_eq!(first.fingerprint() as u32, second.fingerprint() as u32);
    let mut codec = Codec::<Today>::new().unwrap().skipping_unknown();
    codec.accept(&first).unwrap();
    assert_contains(codec.accept(&second).unwrap_err(), "cannot be told apart");
}

#[derive(Default)]
struct Counter {
    offered: usize,
    panics: bool,
}

impl<E: serde::Serialize> EventSink<E> for Counter {
    fn put(&mut self, _: E) {
        unreachable!("a packet is offered");
    }

    fn try_put(&mut self, event: E) -> Result<(), E> {
        assert!(!self.panics);
        self.offered += 1;
        if self.offered > 2 { Err(event) } else { Ok(()) }
    }
}

fn orders() -> Vec<u8> {
    encode(&frame(|events: &mut Today| {
        events.send_batch([Build(1), Build(2), Build(3)]);
        events.send_batch([5, 6].map(|item| Sell { item, price: 300 }));
    }))
}

#[test]
fn a_sink_is_offered_all_of_a_packet_or_nothing() {
    let (mut codec, mut sink, packet) =
        (Codec::<Today>::new().unwrap(), Counter::default(), orders());
    let mut bad_last_event = packet.clone();
    *bad_last_event.last_mut().unwrap() = 0xff;
    for bad in (0..packet.len()).map(|len| &packet[..len]).chain([&bad_last_event[..]]) {
        codec.decode_into(bad, &mut sink).unwrap_err();
    }
    let mut limits = Limits::default();
    limits.elements = 4;
    let error = Codec::<Today>::new().unwrap().with_limits(limits).decode_into(&packet, &mut sink);
    assert_eq!((error.unwrap_err().kind(), sink.offered), (CodecErrorKind::OverLimit, 0));

    let mut broken = Counter { offered: 0, panics: true };
    catch_unwind(AssertUnwindSafe(|| codec.decode_into(&packet, &mut broken))).unwrap_err();
    assert_eq!((codec.decode_into(&packet, &mut sink), sink.offered), (Ok(3), 5));
    let warm = allocation_counter::measure(|| _ = codec.decode_into(&packet, &mut sink));
    assert_eq!((warm.count_total, sink.offered), (0, 10));
}

#[test]
fn a_mailbox_hands_back_what_it_has_no_room_for() {
    fn forward(packet: &[u8], sink: &mut impl PacketSink<Today>) -> usize {
        Codec::new().unwrap().decode_into(packet, sink).unwrap()
    }
    let (mut mailbox, mut events) = (Mailbox::<Today>::new(4), Today::new());
    let mut sender = mailbox.sender();
    assert_eq!(forward(&orders(), &mut sender), 1);
    mailbox.deliver(&mut events);
    assert_eq!((events.sell.pending_len(), events.build.pending_len()), (2, 2));
    drop(mailbox);
    assert_eq!(forward(&orders(), &mut sender), 5);
}

#[test]
fn each_kind_of_queue_takes_a_packet_of_groups_as_sends() {
    let packet = encode(&frame(|events: &mut Grouped| {
        (0..3).for_each(|value| events.send_each(value, &Census::default()));
    }));
    let (mut codec, mut events) = (Codec::<Grouped>::new().unwrap(), AllKinds::new());
    let handed_back = [(); 2].map(|()| codec.decode_into(&packet, &mut Adapter(&mut events)));
    assert_eq!(handed_back, [Ok(0), Ok(2 * (6 - CAPACITY))]);
    events.swap_buffers();
    assert_eq!(values(events.read::<Plain>()), [0, 1, 2, 0, 1, 2]);
    assert_eq!(values(events.read::<Newest>()), values(events.read::<Oldest>()));
    assert_eq!(events.read::<Merged>().len(), 3);
}

#[cfg(feature = "trace")]
#[test]
fn the_sender_of_a_forwarded_event_is_the_users_line() {
    let (mut codec, mut events, packet) = (Codec::<Today>::new().unwrap(), Today::new(), orders());
    let line = line!() + 1;
    codec.decode_into(&packet, &mut Adapter(&mut events)).unwrap();
    events.swap_buffers();
    assert_contains(event_core::Log::of(&events), &format!("{}:{line}", file!()));
}

#[test]
fn all_events_of_a_build_are_taken_even_if_it_was_accepted_first() {
    events!(struct Rainy<SellV1, Paid, Rained>);
    let packet = encode(&frame(|events: &mut Rainy| {
        events.send(Paid(5));
        events.send(Rained);
    }));
    let accepted = || {
        let mut codec = Codec::<Today>::new().unwrap();
        codec.accept(&Schema::of::<Rainy>().unwrap()).unwrap();
        codec
    };
    for mut codec in [
        accepted().skipping_unknown().with_all_events(),
        accepted().with_all_events().skipping_unknown(),
    ] {
        let events = frame(|events: &mut Today| codec.decode(&packet, events).unwrap());
        assert_eq!((events.read::<Paid>(), codec.skipped()), (&[Paid(5)][..], 1));
    }

    // A build that `accept` would now refuse can still send its inputs.
    let (mut codec, mut events) = (codec_for::<Old>().with_all_events(), Today::new());
    let paid = encode(&frame(|events: &mut Old| events.send(OldPaid("a".into()))));
    let error = codec.decode(&paid, &mut events).unwrap_err();
    assert_eq!((error.kind(), error.path()), (CodecErrorKind::OtherSchema, "Paid"));
    assert_contains(error, "because of these changes: `Paid`: ");
    let sold = encode(&frame(|events: &mut Old| events.send(SellV1(1))));
    codec.decode(&sold, &mut events).unwrap();
}
