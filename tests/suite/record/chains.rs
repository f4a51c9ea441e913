//! A frame may be recorded straight after the swap, before `settle` adds to it.

use event_core::prelude::*;
use event_core::{Recorder, RecordingError, Replay};

use crate::support::{assert_contains, reloaded, wire_events};

wire_events! {
    #[event(input)]
    struct Walk(u32);
    struct Damage(u32);
}
events!(#[derive(serde::Serialize, serde::Deserialize)] struct Game<Walk, Damage>);

fn swap(events: &mut Game) -> &Game {
    events.send_batch([3, 7].map(Walk));
    events.swap_buffers();
    events
}

/// It vetoes one input, and the other does damage.
fn chain(events: &mut Game) {
    let settled = events.settle_mut(4, |inbox, outbox| {
        inbox.retain::<Walk>(|walk| walk.0 != 7);
        outbox.send_batch(inbox.read::<Walk>().iter().map(|walk| Damage(walk.0)));
    });
    settled.unwrap();
}

fn chain_from_nothing(events: &mut Game) {
    let mut damage = Some(Damage(1));
    events.settle(4, |_, outbox| outbox.send_batch(damage.take())).unwrap();
}

#[test]
fn a_chain_follows_record_and_verify() {
    let (mut events, mut recorder) = (Game::new(), Recorder::new(Vec::new()).unwrap());
    for _ in 0..3 {
        recorder.record(swap(&mut events)).unwrap();
        chain(&mut events);
        assert_contains(recorder.record(&events).unwrap_err(), "it still has the events");
        events = reloaded(&events);
    }
    let (file, mut events) = (recorder.finish().unwrap(), Game::new());
    let mut replay = Replay::new(file.as_slice()).unwrap();
    while replay.feed_inputs(&mut events).unwrap() {
        events.swap_buffers();
        replay.verify(&events).unwrap();
        chain(&mut events);
        assert_eq!(events.read::<Damage>(), [Damage(3)]);
    }
    assert_eq!(replay.frames(), 3);
}

#[test]
fn a_level_may_change_between_two_chains_of_a_frame() {
    let (mut events, mut recorder) = (Game::new(), Recorder::new(Vec::new()).unwrap());
    for _ in 0..3 {
        recorder.record(swap(&mut events)).unwrap();
        chain(&mut events);
        events.clear();
        chain_from_nothing(&mut events);
    }
    assert_eq!(recorder.frames(), 3);
}

#[test]
fn a_frame_that_was_passed_over_is_still_a_hole() {
    let hidden_frames: [fn(&mut Game); 2] = [
        |events| _ = swap(events),
        |events| {
            events.swap_buffers();
            chain_from_nothing(events);
        },
    ];
    for hide in hidden_frames {
        let (mut events, mut recorder) = (Game::new(), Recorder::new(Vec::new()).unwrap());
        recorder.record(swap(&mut events)).unwrap();
        chain(&mut events);
        hide(&mut events);
        assert_contains(recorder.record(swap(&mut events)).unwrap_err(), "came and went");

        let file = recorder.finish().unwrap();
        let mut replay = Replay::new(file.as_slice()).unwrap();
        let fed = [(); 2].map(|()| replay.feed_inputs(&mut Game::new()));
        assert!(matches!(fed, [Ok(true), Err(RecordingError::Refused { frame: 1, .. })]));
    }
}
