//! The records of two recordings never pass as one.

use std::fs::{self, File};
use std::path::Path;

use event_core::{RecordingError, Replay, Runner};

use super::scripted::{open, panics, play_out, recorded, replayed};
use super::walk::{Arrived, CLIFF, Step, Walk, Walking, stroll, walk};

fn new_match(path: &Path) -> Runner<Walk> {
    let mut runner = Runner::new(walk()).unwrap().with_checkpoint_period(10);
    runner.record_to(File::create(path).unwrap(), &[]).unwrap();
    runner
}

#[test]
fn a_writer_that_ends_after_its_file_was_cut_lends_the_new_game_nothing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    // The two start alike, and their records have the same lengths.
    for (alike, frames_after_the_cut) in [(0, 0), (25, 0), (0, 30)] {
        let mut old = new_match(file.path());
        stroll(&mut old, (0..60).map(|frame| if frame < alike { 0 } else { 1 }));
        let mut new = new_match(file.path());
        stroll(&mut old, vec![1; frames_after_the_cut]);
        drop(old);
        stroll(&mut new, [0; 35]);
        new.finish().unwrap();

        let mut playback = replayed(walk(), &fs::read(&file).unwrap());
        assert_eq!(playback.frame_range().unwrap(), 0..35);
        assert!(matches!(playback.seek(60), Err(RecordingError::NoSuchFrame { nearest: 35, .. })));
        for mut playback in [playback, open(walk(), &fs::read(&file).unwrap())] {
            playback.seek(32).unwrap();
            assert_eq!(playback.state().state.position, 0);
        }
    }
}

#[test]
fn a_seek_does_not_reach_the_rest_of_a_recording_that_was_written_over() {
    let file = tempfile::NamedTempFile::new().unwrap();
    // Both files have a long start in common, and the two games begin alike.
    let play = |length, frames| {
        let mut runner = Runner::new(walk()).unwrap().with_checkpoint_period(10);
        runner.record_to(file.reopen().unwrap(), &[("map", &"~".repeat(50_000))]).unwrap();
        stroll(&mut runner, (0..frames).map(|frame| if frame < 5 { 0 } else { length }));
        runner
    };
    play(1, 60).finish().unwrap();
    let _killed = play(2, 25);
    let mut playback = open(walk(), &fs::read(&file).unwrap());
    assert_eq!(playback.frame_range().unwrap(), 0..25);
    assert!(matches!(playback.seek(45), Err(RecordingError::Corrupt { frames: 25, .. })));
}

#[test]
fn a_killed_game_has_its_fatal_frame_and_no_other_whatever_lies_behind_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut runner = new_match(file.path());
    stroll(&mut runner, [1, 1]);
    assert!(panics(|| stroll(&mut runner, [CLIFF])));
    let killed = fs::read(&file).unwrap();

    // This game has whole records at the very offsets where the killed one would have gone on.
    let careless = Walk::new(Default::default(), |trail, events| {
        let length = events.read::<Step>()[0].0;
        trail.ticks += 1;
        events.send(Arrived(length % 100));
    });
    let other = recorded(careless, |runner| drop(stroll(runner, [1, 2, CLIFF, 1])));
    assert_eq!(other[killed.len()], 7, "an outcome starts here");
    for behind in [&other[killed.len()..], &[0; 100], &other] {
        let file = [&killed, behind].concat();
        let mut playback = open(walk(), &file);
        assert!(panics(|| play_out(&mut playback)));
        assert_eq!(playback.frame(), 3);

        let mut replay = Replay::<Walking, _>::new(file.as_slice()).unwrap();
        replay.skip_frames(9).unwrap_err();
        assert_eq!(replay.frames(), 3);
    }
}

#[test]
fn a_second_recording_in_the_file_is_an_error_that_says_where_it_starts() {
    let [first, second] = [1, 2].map(|length| recorded(walk(), |it| drop(stroll(it, [length]))));
    let file = [&first[..], &second].concat();
    let mut playback = open(walk(), &file);
    let Err(RecordingError::SecondRecording { offset, .. }) = play_out(&mut playback) else {
        panic!()
    };
    assert_eq!((playback.state().state.position, playback.step().unwrap()), (1, false));
    assert_eq!(replayed(walk(), &file[offset as usize..]).state().state.position, 2);

    let mut replay = Replay::<Walking, _>::new(file.as_slice()).unwrap();
    assert!(replay.feed_all(&mut Walking::new()).unwrap());
    let end = replay.feed_all(&mut Walking::new());
    assert!(matches!(end, Err(RecordingError::SecondRecording { .. })));
}

#[test]
fn a_replay_says_when_it_passes_over_a_runners_load() {
    let file = recorded(walk(), |runner| {
        let save = runner.save().unwrap();
        stroll(runner, [1]);
        runner.load(&save).unwrap();
        stroll(runner, [1]);
    });
    let mut replay = Replay::<Walking, _>::new(file.as_slice()).unwrap();
    assert!(replay.feed_inputs(&mut Walking::new()).unwrap());
    let second = replay.feed_inputs(&mut Walking::new());
    assert!(matches!(second, Err(RecordingError::CheckpointNeeded { frame: 1, .. })));
}
