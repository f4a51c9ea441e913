//! A replay sends every event of a frame or none, and a recorder writes no header that is refused.

use event_core::prelude::*;
use event_core::{CodecErrorKind, FlightRecorder, Recorder, RecordingError, Replay};

use crate::support::{assert_contains, first_frame, frame, record, wire_events};

wire_events! {
    #[event(input)]
    struct Aim(u8);
    #[event(input)]
    struct Key(u8);
    #[event(name = "Key", input, capacity = 4)]
    struct Newest(u8);
    #[event(name = "Key", capacity = 4, overflow = "drop_oldest")]
    struct Oldest(u8);
    #[event(name = "Key", coalesce)]
    struct Merged(u8);
}
events!(struct Old<Aim, Key>);
events!(struct WithNewest<Aim, Newest>);
events!(struct WithOldest<Aim, Oldest>);
events!(struct WithMerged<Aim, Merged>);

impl Coalesce for Merged {
    type Key = ();
    fn key(&self) {}
    fn merge(&mut self, _: Self) {}
}

fn recording(keys: u8) -> Vec<u8> {
    record([&frame(|events: &mut Old| {
        events.send(Aim(1));
        events.send_batch((0..keys).map(Key));
    })])
}

#[test]
fn a_ring_that_is_now_too_small_refuses_the_whole_frame() {
    assert_eq!(first_frame::<WithNewest>(&recording(4)).read::<Newest>().len(), 4);

    let (file, mut events) = (recording(5), WithOldest::new());
    let error = Replay::new(file.as_slice()).unwrap().feed_all(&mut events).unwrap_err();
    assert_contains(
        error,
        "frame 0: `Key`: the frame has 5 of these events, but their queue has room for 4",
    );
    assert!(events.stats().iter().all(|queue| queue.pending == 0));
    // It is no input, so nothing is sent to it.
    assert!(Replay::new(file.as_slice()).unwrap().feed_inputs(&mut events).unwrap());
}

#[test]
fn a_ring_that_holds_pending_events_refuses_a_frame_that_would_overflow_it() {
    let (file, mut events) = (recording(4), WithNewest::new());
    events.send(Newest(9));
    let error = Replay::new(file.as_slice()).unwrap().feed_all(&mut events).unwrap_err();
    assert_contains(
        error,
        "`Key`: the frame has 4 of these events, but their queue has room for 3",
    );
    events.swap_buffers();
    assert_eq!((events.read::<Aim>(), events.read::<Newest>()), (&[][..], &[Newest(9)][..]));
}

#[test]
fn a_queue_that_now_coalesces_gets_every_recorded_event() {
    assert_eq!(first_frame::<WithMerged>(&recording(3)).read::<Merged>(), [0, 1, 2].map(Merged));
}

#[test]
fn a_header_that_is_too_large_is_not_written() {
    let (mut file, notes) = (Vec::new(), "x".repeat(16 << 20));
    let error = Recorder::<Old, _>::seekable(&mut file, &[("notes", &notes)]).unwrap_err();
    assert!(matches!(&error, RecordingError::Header(it) if it.kind() == CodecErrorKind::OverLimit));
    assert_contains(error, "the schema and the metadata take");
    assert!(file.is_empty());
}

#[test]
fn a_schema_that_nests_too_deep_for_its_json_is_refused_or_read_back() {
    type Four<T> = ((((T,),),),);
    type Sixteen<T> = Four<Four<Four<Four<T>>>>;
    #[derive(Event, serde::Serialize, serde::Deserialize)]
    struct Deep(Sixteen<Sixteen<Sixteen<Sixteen<u8>>>>);
    events!(<Deep>);

    let mut file = Vec::new();
    let started = Recorder::<Events, _>::new(&mut file).map(drop);
    assert_eq!(started.is_ok(), FlightRecorder::<Events>::new(100).is_ok());
    match started {
        Ok(()) => drop(Replay::<Events, _>::new(file.as_slice()).unwrap()),
        Err(_) => assert!(file.is_empty()),
    }
}
