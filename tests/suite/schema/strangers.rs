//! What a plain codec takes from the other end, and what it gives away.

use event_core::prelude::*;
use event_core::{Codec, CodecErrorKind, Limits, Registry, Schema};

use crate::support::{TAG, assert_contains, encode, frame, wire_events};

wire_events! {
    #[event(input)]
    struct Jump;
    #[event(input, capacity = 2)]
    struct Shot(u8);
    struct GrantGold(u32);
}
events!(#[event(group)] struct Bank<GrantGold>);
events!(struct Game<Jump, Shot, ..Bank>);

fn pending(events: &impl Registry) -> usize {
    events.stats().iter().map(|queue| queue.pending).sum()
}

#[test]
fn a_packet_of_another_build_or_with_no_tag_is_refused() {
    events!(struct Older<Shot>);
    let (mut codec, mut events) = (Codec::new().unwrap(), Game::new());
    let older = encode(&frame(|events: &mut Older| events.send(Shot(1))));
    let own = encode(&frame(|events: &mut Game| events.send_batch([Shot(1), Shot(2)])));
    for (packet, cause) in
        [(&older[..], "another schema"), (&own[TAG..], "no schema tag"), (&[0], "no schema tag")]
    {
        let error = codec.decode(packet, &mut events).unwrap_err();
        assert_eq!((error.kind(), pending(&events)), (CodecErrorKind::OtherSchema, 0));
        assert_contains(error, cause);
    }
}

#[test]
fn where_inputs_are_marked_nothing_else_goes_in_or_out() {
    let server = frame(|events: &mut Game| {
        events.send(Jump);
        events.send(GrantGold(9999));
    });
    let (mut codec, mut packet, mut events) = (Codec::new().unwrap(), vec![1], Game::new());
    for refused in [codec.encode(&server, &mut packet), codec.decode(&encode(&server), &mut events)]
    {
        let error = refused.unwrap_err();
        assert_eq!((error.kind(), error.path()), (CodecErrorKind::NotAnInput, "GrantGold"));
        assert_contains(error, "`Codec::with_all_events`");
    }
    assert_eq!((packet.len(), pending(&events)), (0, 0));

    let mut spectator = codec.with_all_events();
    spectator.encode(&server, &mut packet).unwrap();
    spectator.decode(&packet, &mut events).unwrap();
    assert_eq!(pending(&events), 2);
}

#[test]
fn the_report_says_that_a_new_mark_breaks_peers() {
    events!(struct Unmarked<GrantGold>);
    events!(struct Marked<#[event(input)] GrantGold>);
    let changes = Schema::of::<Marked>().unwrap().changes_from(&Schema::of::<Unmarked>().unwrap());
    assert!(changes.breaks_peers() && !changes.breaks_recordings());
}

#[test]
fn a_few_bytes_are_at_most_65_536_events() {
    let mut generous = Limits::default();
    (generous.bytes, generous.elements) = (1 << 20, 1 << 22);
    let packet = |count| {
        let (events, mut packet) =
            (frame(|events: &mut Game| events.send_batch(vec![Jump; count])), Vec::new());
        Codec::new().unwrap().with_limits(generous).encode(&events, &mut packet).unwrap();
        packet
    };
    let [untouched, mut one_datagram, mut as_usual, mut deeper] = [Limits::default(); 4];
    (one_datagram.bytes, as_usual.bytes, deeper.depth) = (1200, 16 << 20, 200);
    let limited = |limits| Codec::new().unwrap().with_limits(limits);
    let codecs = [untouched, one_datagram, as_usual, deeper].map(limited);
    for mut codec in codecs.into_iter().chain([Codec::new().unwrap()]) {
        let mut events = Game::new();
        assert_contains(codec.decode(&packet(65_537), &mut events).unwrap_err(), "`elements`");
        codec.decode(&packet(65_536), &mut events).unwrap();
        assert_eq!(pending(&events), 65_536);
    }
}

#[test]
fn a_ring_with_no_room_refuses_the_whole_packet() {
    let packet = encode(&frame(|events: &mut Game| {
        events.send(Jump);
        events.send_batch([Shot(1), Shot(2)]);
    }));
    let mut events = Game::new();
    events.send(Shot(0));
    let error = Codec::new().unwrap().decode(&packet, &mut events).unwrap_err();
    assert_contains(
        error,
        "`Shot`: the frame has 2 of these events, but their queue has room for 1",
    );
    assert_eq!((pending(&events), events.shot.dropped()), (1, 0));
}
