//! Following loads, seeking, and going on after a difference.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::Cursor;

use event_core::inspect::Reader;
use event_core::prelude::*;
use event_core::{Playback, RecordingError, Runner};

use super::scripted::{
    Disk, Scripted, differences, open, panics, play_out, recorded, replayed, report, run,
};
use super::walk::{Arrived, CLIFF, Note, Step, Trail, Walk, rule, stroll, walk};
use crate::record::seeking::Metered;
use crate::support::{HomeMadeHashSet, HomeMadeMap, assert_contains, wire_events};

/// Frames 3 to 40 with a load and a restart, and the state before each frame and at the end.
fn eventful() -> (Vec<u8>, Vec<Trail>) {
    let mut runner = Runner::new(walk()).unwrap().with_checkpoint_period(8);
    let mut states = stroll(&mut runner, 0..3);
    let (save, disk) = (runner.save().unwrap(), Disk::under(&mut runner));
    states.extend(stroll(&mut runner, 3..16));
    runner.load(&save).unwrap();
    states.extend(stroll(&mut runner, 16..27));
    runner.load(&save).and_then(|()| runner.restart(walk())).unwrap();
    states.extend(stroll(&mut runner, 27..41));
    states.push(runner.state().state.clone());
    runner.finish().unwrap();
    (disk.bytes(), states)
}

#[test]
fn it_seeks_to_any_frame_from_anywhere_in_a_whole_file_and_in_a_cut_one() {
    let (file, states) = eventful();
    for file in [&file[..], &file[..file.len() - 60]] {
        let mut playback = open(walk(), file);
        assert_eq!((playback.frame(), &playback.state().state), (3, &states[3]));
        for frame in (0..80).map(|n| 3 + n * 17 % 39) {
            playback.seek(frame).unwrap();
            assert_eq!(
                (playback.frame(), &playback.state().state),
                (frame, &states[frame as usize])
            );
            if frame < 41 {
                assert!(playback.step().unwrap());
                assert_eq!(playback.events().read::<Step>(), [Step(frame)]);
            }
        }
    }
}

#[test]
fn a_seek_outside_the_file_names_the_nearest_place_and_moves_nothing() {
    let (file, states) = eventful();
    let mut playback = open(walk(), &file);
    playback.seek(10).unwrap();
    assert_eq!(playback.frame_range().unwrap(), 3..41);
    assert_contains(playback.seek(2).unwrap_err(), "no frame 2, since it starts at frame 3");
    assert_contains(playback.seek(42).unwrap_err(), "no frame 42, since it ends before frame 41");
    assert!(matches!(
        playback.seek(u64::MAX),
        Err(RecordingError::NoSuchFrame { nearest: 41, .. })
    ));
    assert_eq!((playback.frame(), &playback.state().state), (10, &states[10]));
    play_out(&mut playback).unwrap();

    let mut playback = open(walk(), &file[..file.len() - 60]);
    assert!(matches!(playback.seek(42), Err(RecordingError::Truncated { frames: 41, .. })));
    assert_eq!(playback.frame_range().unwrap(), 3..41);
    assert!(playback.step().unwrap() && playback.frame() == 4);
    assert!(matches!(play_out(&mut playback), Err(RecordingError::Truncated { .. })));
    assert!(!playback.step().unwrap());
}

#[test]
fn a_seek_reads_little_and_runs_only_the_ticks_after_one_checkpoint() {
    thread_local!(static TICKS: Cell<u64> = const { Cell::new(0) });
    let file = recorded(walk(), |runner| drop(stroll(runner, 0..40_000)));
    let game = Walk::new(Trail::default(), |trail, events| {
        TICKS.set(TICKS.get() + 1);
        rule(trail, events);
    });
    let bytes_read = Cell::new(0);
    let mut playback =
        Playback::new(game, Metered(Cursor::new(file.clone()), &bytes_read)).unwrap();
    for frame in [39_650, 12_345, 600] {
        TICKS.set(0);
        bytes_read.set(0);
        playback.seek(frame).unwrap();
        assert_eq!((TICKS.get(), playback.state().state.ticks), (frame % 600, frame));
        assert!(bytes_read.get() < file.len() / 10, "{bytes_read:?} of {}", file.len());
    }
}

fn stumbling() -> Walk {
    Scripted::new(Trail::default(), |trail, events| {
        rule(trail, events);
        events.send_batch([3, 6].contains(&trail.ticks).then(|| Note("ouch".into())));
    })
}

#[test]
fn it_goes_on_after_a_difference_and_a_seek_over_one_arrives_and_tells() {
    let file = recorded(walk(), |runner| drop(stroll(runner, 0..9)));
    let found = differences(stumbling(), &file);
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.frame)), [3, 6]);
    assert_eq!(
        found[0].to_string(),
        r#"frame 3 differs at `Note[0]`: recorded nothing, but got Note("ouch")"#
    );

    let mut playback = open(stumbling(), &file);
    assert_eq!(playback.seek(8).unwrap_err().to_string(), found[0].to_string());
    assert_eq!((playback.frame(), playback.state().state.ticks), (8, 8));
}

#[test]
fn what_the_last_tick_sent_is_compared_at_the_end_and_before_a_load() {
    let file = recorded(walk(), |runner| drop(stroll(runner, 0..3)));
    assert!(
        matches!(&differences(stumbling(), &file)[..], [it] if it.path == "Note[0]" && it.frame == 3)
    );

    let file = recorded(walk(), |runner| {
        stroll(runner, 0..3);
        runner.restart(walk()).unwrap();
        stroll(runner, 0..2);
    });
    assert!(matches!(&differences(stumbling(), &file)[..], [it] if it.frame == 3));
}

#[test]
fn after_a_panic_it_stops_until_a_seek_and_a_mended_game_passes() {
    let careful = || {
        Walk::new(Trail::default(), |trail, events| {
            events.retain(|step: &mut Step| step.0 != CLIFF);
            rule(trail, events);
        })
    };
    let mut playback =
        open(walk(), &recorded(careful(), |runner| drop(stroll(runner, [1, CLIFF, 2]))));
    assert!(panics(|| play_out(&mut playback)));
    assert!(matches!(playback.step(), Err(RecordingError::Stopped)));
    playback.seek(1).unwrap();
    assert_eq!(playback.state().state, Trail { ticks: 1, position: 1 });

    let mut runner = Runner::new(walk()).unwrap();
    assert!(panics(|| stroll(&mut runner, [1, CLIFF])));
    assert_eq!(replayed(careful(), &report(&runner)).state().state.ticks, 2);
}

#[test]
fn a_hash_map_inside_an_event_has_no_order() {
    wire_events!(
        struct Scores(HashMap<u8, f32>, HomeMadeMap, HomeMadeHashSet);
    );
    events!(<Scores>);
    fn scores(keys: [u32; 3]) -> Scores {
        let floats = (0..50).map(|key| (key, f32::NAN)).collect();
        Scores(floats, HomeMadeMap(keys.into()), HomeMadeHashSet(keys.into()))
    }
    let game = |rule| Scripted::<(), Events>::new((), rule);
    let record = || recorded(game(|(), events| events.send(scores([3, 1, 2]))), |it| run(it, 3));
    let file = record();
    assert_eq!(record(), file);
    assert_eq!(differences(game(|(), events| events.send(scores([2, 3, 1]))), &file), []);
    let found = differences(game(|(), events| events.send(scores([2, 4, 1]))), &file);
    assert_eq!((found.len(), &*found[0].recorded, &*found[0].actual), (3, "3", "4"));
}

#[test]
fn a_recording_with_a_removed_event_opens_on_request() {
    events!(<Step, Arrived>);
    let game = || {
        Scripted::<Trail, Events>::new(Trail::default(), |trail, events| {
            trail.ticks += 1;
            let (inbox, mut outbox) = events.split();
            trail.position += inbox.read::<Step>()[0].0;
            outbox.send(Arrived(trail.position));
        })
    };
    let file = recorded(stumbling(), |runner| drop(stroll(runner, 0..9)));
    assert_contains(Playback::new(game(), file.as_slice()).unwrap_err(), "`skipping_unknown`");
    let mut playback = Playback::skipping_unknown(game(), file.as_slice()).unwrap();
    play_out(&mut playback).unwrap();
    assert_eq!((playback.state().state.position, playback.skipped()), (36, 0));

    let file = recorded(walk(), |runner| {
        runner.inputs().send(Note("hello".into()));
        stroll(runner, 0..2);
    });
    let mut playback = Playback::skipping_unknown(game(), file.as_slice()).unwrap();
    play_out(&mut playback).unwrap();
    assert_eq!(playback.skipped(), 1);
}

#[test]
fn any_checkpoint_loads_as_a_save() {
    let (file, states) = eventful();
    let mut reader = Reader::new(Cursor::new(file)).unwrap();
    reader.seek_frame(24).unwrap();
    let mut runner = Runner::new(walk()).unwrap();
    runner.inputs().send(Step(1000));
    runner.load(&reader.checkpoint().unwrap().unwrap().state).unwrap();
    assert_eq!(runner.state().state, states[24]);
    runner.step().unwrap();
    assert_eq!(runner.events().read::<Arrived>(), [Arrived(states[24].position)]);
    assert_eq!(runner.state().state.position, states[24].position);
}
