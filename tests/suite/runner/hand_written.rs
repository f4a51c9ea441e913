//! `Playback` on the files of a `Recorder`, whose checkpoints it cannot read.

use event_core::prelude::*;
use event_core::{Playback, Recorder, RecordingError, Simulation};
use serde::{Deserialize, Serialize};

use super::scripted::{Scripted, differences, open, play_out, replayed};
use crate::record::walker::{self, FORMAT_1, Walker};
use crate::support::wire_events;

wire_events! {
    #[event(input)]
    struct Light(u32);
    struct Burn(u32);
}
events!(<Light, Burn>);

#[derive(Serialize, Deserialize)]
struct Fire {
    heat: u32,
    burnt: u32,
}

impl Simulation for Fire {
    type Events = Events;

    fn start(&mut self, events: &mut Events) {
        events.send(Burn(100));
    }

    fn tick(&mut self, events: &mut Events) {
        let settled = events.settle(4, |inbox, outbox| {
            outbox
                .send_batch(inbox.read::<Light>().iter().map(|light| Burn(light.0.min(self.heat))));
            self.burnt += inbox.read::<Burn>().iter().map(|burn| burn.0).sum::<u32>();
        });
        settled.unwrap();
    }
}

fn fire(heat: u32) -> Fire {
    Fire { heat, burnt: 0 }
}

fn record(is_late: bool) -> Vec<u8> {
    let (mut game, mut events, mut recorder) =
        (fire(9), Events::new(), Recorder::new(Vec::new()).unwrap());
    game.start(&mut events);
    for frame in 0..10 {
        recorder.checkpoint(b"only the game knows").unwrap();
        events.send(Light(frame));
        events.swap_buffers();
        if !is_late {
            recorder.record(&events).unwrap();
        }
        game.tick(&mut events);
        if is_late {
            recorder.record(&events).unwrap();
        }
    }
    recorder.finish().unwrap()
}

#[test]
fn a_frame_passes_at_the_start_or_at_the_end_of_its_tick_and_seeks_start_over() {
    for is_late in [false, true] {
        let mut playback = replayed(fire(9), &record(is_late));
        assert_eq!(playback.state().burnt, 145);
        for frame in [4, 10, 0, 7] {
            playback.seek(frame).unwrap();
            let burnt = if frame == 0 { 0 } else { 100 + (0..frame).sum::<u64>() };
            assert_eq!((playback.frame(), u64::from(playback.state().burnt)), (frame, burnt));
        }
    }
}

#[test]
fn a_difference_is_told_at_the_place_where_the_loop_recorded() {
    let found = differences(fire(8), &record(true));
    assert_eq!(
        Vec::from_iter(found.iter().map(ToString::to_string)),
        ["frame 9 differs at `Burn[0]`: recorded 9, but got 8"]
    );
}

fn summing(start: u64) -> Scripted<u64, Walker> {
    Scripted::new(start, |sum, events| {
        *sum += events.read::<walker::Step>().iter().map(|it| it.0).sum::<u64>();
    })
}

#[test]
fn a_file_of_the_first_format_plays_from_the_given_state() {
    assert_eq!(replayed(summing(1000), FORMAT_1).state().state, 1000 + (0..40).sum::<u64>());
}

#[test]
fn a_file_that_begins_in_mid_game_is_refused() {
    let opened = Playback::new(summing(1000), &include_bytes!("../../data/v2.evlog")[..]);
    assert!(matches!(opened, Err(RecordingError::StartsInMidGame { frame: 4, .. })));
}

#[test]
fn it_stops_where_the_loop_jumped_to_a_state_of_its_own() {
    let (mut recorder, mut events) = (Recorder::new(Vec::new()).unwrap(), Walker::new());
    for frame in 0..4 {
        if frame == 2 {
            events.reset();
            recorder.checkpoint(b"a loaded save").unwrap();
        }
        recorder.record(walker::advance(&mut events, frame)).unwrap();
    }
    let mut playback = open(summing(0), &recorder.finish().unwrap());
    assert!(matches!(
        play_out(&mut playback),
        Err(RecordingError::CheckpointNeeded { frame: 2, .. })
    ));
    assert!(matches!(playback.step(), Err(RecordingError::Stopped)));
}
