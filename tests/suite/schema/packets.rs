use std::collections::BTreeMap;

use event_core::prelude::*;
use event_core::{Codec, CodecErrorKind, Limits, Schema};

use crate::support::{AllKinds, Census, Merged, Numbered, assert_contains, decode, encode, frame};
use crate::support::{TAG, values, wire_events};

wire_events! {
    struct Chat { text: String, loud: bool }
    enum Nest { End, Deeper(Box<Nest>), Units(Vec<()>), Large(Vec<Option<[[u64; 32]; 8]>>), Map(BTreeMap<u8, u8>) }
    struct Tick;
}
events!(#[derive(Debug, PartialEq)] struct Net<Chat, Nest, Tick>);

fn sample() -> Net {
    frame(|events: &mut Net| {
        events.send(Chat { text: "hé".into(), loud: true });
        events.send(Nest::Deeper(Box::new(Nest::Map([(1, 2)].into()))));
        events.send_batch([Tick, Tick]);
    })
}

fn tagged(frame: &[u8]) -> Vec<u8> {
    [&[0], &Schema::of::<Net>().unwrap().fingerprint().to_le_bytes()[..4], frame].concat()
}

/// A packet of one block.
fn block(index: usize, count: usize, payload: &[u8]) -> Vec<u8> {
    tagged(&postcard::to_stdvec(&(1_usize, index, count, payload)).unwrap())
}

#[track_caller]
fn assert_refused(packet: &[u8], message: &str) {
    // The limit of a recording lets larger claims through than that of a new codec.
    let mut limits = Limits::default();
    limits.elements = 1 << 22;
    let mut codec = Codec::<Net>::new().unwrap().with_limits(limits);
    let mut events = Net::new();
    assert_contains(codec.decode(packet, &mut events).unwrap_err(), message);
    codec.decode(&tagged(&[0]), &mut events).unwrap();
    assert_eq!(events, Net::new());
}

#[test]
fn the_bytes_are_as_specified() {
    let packet = tagged(&[3, 0, 1, 5, 3, b'h', 0xc3, 0xa9, 1, 1, 1, 5, 1, 4, 1, 1, 2, 2, 2, 0]);
    assert_eq!(encode(&sample()), packet);
    assert_eq!(decode::<Net>(&packet), sample());
    assert_eq!(encode(&Net::new()), tagged(&[0]));
}

#[test]
fn a_packet_that_is_cut_or_padded_sends_nothing() {
    let packet = encode(&sample());
    (0..TAG).for_each(|len| assert_refused(&packet[..len], "cut short"));
    (TAG..packet.len()).for_each(|len| assert_refused(&packet[..len], "end too soon"));
    assert_refused(&[&packet[..], &[0]].concat(), "1 bytes follow the last event");
}

#[test]
fn errors_name_the_place_and_the_cause() {
    assert_refused(&block(0, 1, &[1, 0xff, 0]), "`Chat.text`: a string is not UTF-8");
    assert_refused(&block(0, 1, &[0, 2]), "`Chat.loud`: a bool");
    assert_refused(&block(0, 1, &[0, 0, 0]), "`Chat`: 1 bytes are left over");
    assert_refused(&block(1, 1, &[1, 9]), "`Nest::Deeper`: invalid value: integer `9`");
    assert_refused(&block(3, 1, &[]), "type 3 is not in a schema of 3 events");
    assert_refused(&tagged(&[2, 2, 1, 0, 2, 1, 0]), "out of order");
}

#[test]
fn hostile_packets_meet_a_limit_before_they_cost_much() {
    let huge = postcard::to_stdvec(&u32::MAX).unwrap();
    let nones = postcard::to_stdvec(&(3_u8, vec![0_u8; 1 << 20])).unwrap();
    assert_refused(&vec![0; (16 << 20) + 1], "`bytes` limit");
    assert_refused(&block(1, 1, &nones), "`memory` limit");
    let memory = allocation_counter::measure(|| {
        assert_refused(&block(2, usize::MAX, &[]), "`elements` limit");
        assert_refused(&block(1, 1, &[&[2], &huge[..]].concat()), "`elements` limit");
        assert_refused(&block(1, 1, &[1; 100_000]), "`depth` limit");
        assert_refused(&block(0, 1, &huge), "end too soon");
        assert_refused(&block(0, 2_000_000, &[]), "end too soon");
        assert_refused(&block(1, 1, &[3, 0xff, 0xff, 0x7f]), "end too soon");
    });
    assert!(memory.bytes_max < 1 << 20, "{memory:?}");
}

#[test]
fn the_writer_refuses_exactly_what_the_reader_would() {
    let mut events = sample();
    events.send_batch([
        Nest::Large(vec![None]),
        Nest::Units(vec![(); 9]),
        Nest::Deeper(Box::new(Nest::End)),
    ]);
    events.swap_buffers();
    let packet = encode(&events);
    let fields: [fn(&mut Limits) -> &mut usize; 4] =
        [|l| &mut l.bytes, |l| &mut l.elements, |l| &mut l.depth, |l| &mut l.memory];
    for field in fields {
        let mut codec = Codec::new().unwrap();
        let mut accepted = Vec::new();
        for limit in 0..5000 {
            let mut limits = Limits::default();
            *field(&mut limits) = limit;
            codec = codec.with_limits(limits);
            let written = codec.encode(&events, &mut Vec::new()).map_err(|error| error.kind());
            assert_eq!(
                written,
                codec.decode(&packet, &mut Net::new()).map_err(|error| error.kind())
            );
            accepted.push(written);
        }
        assert_eq!((accepted[0], accepted[4999]), (Err(CodecErrorKind::OverLimit), Ok(())));
    }
}

#[test]
fn drained_events_are_not_left_out_silently() {
    let mut events = sample();
    events.drain::<Tick>().count();
    let error = Codec::new().unwrap().encode(&events, &mut Vec::new()).unwrap_err();
    assert_eq!((error.kind(), error.path()), (CodecErrorKind::Drained, "Tick"));
    events.swap_buffers();
    assert_eq!(encode(&events), tagged(&[0]));
}

#[test]
fn a_frame_is_not_merged_again_but_two_packets_are() {
    let merged = |value| Merged::new(value, &Census::default());
    let mut events = frame(|events: &mut AllKinds| events.send(merged(3)));
    let mut later = Some(merged(6));
    events.settle(2, |_, outbox| outbox.send_batch(later.take())).unwrap();
    let (packet, mut codec) = (encode(&events), Codec::new().unwrap());
    assert_eq!(values(decode::<AllKinds>(&packet).read::<Merged>()), [3, 6]);
    let twice =
        frame(|events: &mut AllKinds| (0..2).for_each(|_| codec.decode(&packet, events).unwrap()));
    assert_eq!(twice.merged.read_len(), 2);
    assert_ne!(twice.merged.read()[0].0, 3);
}

#[test]
fn a_damaged_packet_gives_all_or_nothing() {
    let (mut codec, whole, empty) = (Codec::new().unwrap(), encode(&sample()), tagged(&[0]));
    let (mut random, mut encoded_again) = (fastrand::Rng::with_seed(7), Vec::new());
    for _ in 0..2000 {
        let (mut packet, mut events) = (whole.clone(), Net::new());
        (0..random.usize(1..4)).for_each(|_| packet[random.usize(..whole.len())] = random.u8(..8));
        let decoded = codec.decode(&packet, &mut events);
        events.swap_buffers();
        codec.encode(&events, &mut encoded_again).unwrap();
        assert_eq!(&encoded_again, if decoded.is_ok() { &packet } else { &empty });
    }
}
