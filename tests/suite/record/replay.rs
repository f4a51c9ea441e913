use std::io::{self, Write};

use event_core::prelude::*;
use event_core::{CodecErrorKind, Limits, Recorder, RecordingError, Replay};

use crate::support::{assert_contains, frame, record, wire_events};

wire_events! {
    #[event(input)]
    struct Press(u32);
    struct Damage { amount: u32, path: Vec<(u8, f32)> }
}
events!(struct Game<Press, Damage>);

fn simulate(events: &mut Game, factor: impl Fn(u32) -> u32) {
    let (inbox, mut outbox) = events.split();
    for press in inbox.read::<Press>() {
        outbox.send(Damage { amount: factor(press.0), path: vec![(1, 0.5)] });
    }
}

fn play(recorder: &mut Recorder<Game, impl Write>, frames: u32) -> Result<(), RecordingError> {
    let mut events = Game::new();
    (0..frames).try_for_each(|frame| {
        events.send_batch([Press(0), Press(frame)]);
        events.swap_buffers();
        simulate(&mut events, |press| press * 2);
        recorder.record(&events)
    })
}

fn recording(frames: u32) -> Vec<u8> {
    let mut recorder = Recorder::seekable(Vec::new(), &[("seed", "7")]).unwrap();
    play(&mut recorder, frames).unwrap();
    recorder.finish().unwrap()
}

fn rerun(recording: &[u8], factor: impl Fn(u32) -> u32) -> Result<u64, RecordingError> {
    let (mut replay, mut events) = (Replay::new(recording)?, Game::new());
    while replay.feed_inputs(&mut events)? {
        events.swap_buffers();
        replay.verify(&events)?;
        simulate(&mut events, &factor);
    }
    Ok(replay.frames())
}

#[test]
fn the_inputs_reproduce_the_game() {
    assert_eq!(rerun(&recording(10), |press| press * 2).unwrap(), 10);
}

#[test]
fn verify_names_the_frame_the_event_and_the_field() {
    let Err(RecordingError::Mismatch(mismatch)) = rerun(&recording(10), |press| (press * 2).min(9))
    else {
        panic!()
    };
    assert_eq!((mismatch.frame, mismatch.event.as_deref()), (6, Some("Damage")));
    assert_eq!(
        mismatch.to_string(),
        "frame 6 differs at `Damage[1].amount`: recorded 10, but got 9"
    );
}

#[test]
fn verify_sees_missing_extra_and_drained_events() {
    let damage =
        |x| frame(|events: &mut Game| events.send(Damage { amount: 1, path: vec![(1, x)] }));
    let file = record([&damage(0.0), &Game::new()]);
    let mut replay = Replay::<Game, _>::new(file.as_slice()).unwrap();
    assert!(matches!(replay.verify(&Game::new()), Err(RecordingError::NothingToVerify)));

    replay.skip_frames(1).unwrap();
    assert_contains(
        replay.verify(&damage(-0.0)).unwrap_err(),
        "`Damage[0].path[0].1`: recorded 0.0, but got -0.0",
    );
    assert_contains(
        replay.verify(&Game::new()).unwrap_err(),
        "recorded Damage { amount: 1, path: [(1, 0.0)] }, but got nothing",
    );
    let mut drained = damage(0.0);
    drained.drain::<Damage>().count();
    assert_contains(replay.verify(&drained).unwrap_err(), "frame 0: `Damage`: it was drained");

    replay.skip_frames(1).unwrap();
    assert_contains(replay.verify(&damage(0.0)).unwrap_err(), "recorded nothing");
}

#[test]
fn skipping_stops_at_the_end() {
    let file = recording(10);
    let mut replay = Replay::new(file.as_slice()).unwrap();
    assert_eq!(replay.metadata()["seed"], "7");
    assert_eq!(replay.skip_frames(7).unwrap(), 7);
    let events = frame(|events: &mut Game| assert!(replay.feed_all(events).unwrap()));
    assert_eq!((&events.press.read()[1], events.damage.read()[1].amount), (&Press(7), 12));
    assert_eq!([replay.skip_frames(9).unwrap(), replay.skip_frames(9).unwrap()], [2, 0]);
}

#[test]
fn an_event_that_this_build_lacks_is_an_error_or_is_counted() {
    events!(struct Smaller<Press>);
    let file = recording(3);
    assert_contains(
        Replay::<Smaller, _>::new(file.as_slice()).unwrap_err(),
        "event removed\n  --> Damage",
    );

    let (mut replay, mut events) =
        (Replay::skipping_unknown(file.as_slice()).unwrap(), Smaller::new());
    while replay.feed_all(&mut events).unwrap() {
        events.swap_buffers();
        replay.verify(&events).unwrap();
    }
    assert_eq!((replay.frames(), replay.skipped()), (3, 4));
}

#[test]
fn a_full_disk_is_reported_and_earlier_frames_stay_readable() {
    let mut five_frames = Vec::new();
    play(&mut Recorder::seekable(&mut five_frames, &[("seed", "7")]).unwrap(), 5).unwrap();
    let mut disk = vec![0; five_frames.len() + 5];
    let mut recorder = Recorder::seekable(disk.as_mut_slice(), &[("seed", "7")]).unwrap();
    assert!(matches!(play(&mut recorder, 9), Err(RecordingError::Io(_))));
    assert!(matches!(recorder.finish(), Err(RecordingError::Stopped)));
    assert!(matches!(
        rerun(&disk, |press| press * 2),
        Err(RecordingError::Truncated { frames: 5, .. })
    ));
}

#[test]
fn a_frame_over_the_limits_is_refused_on_both_sides() {
    let mut limits = Limits::default();
    limits.bytes = 8;
    let is_over = |result: Result<_, RecordingError>| matches!(result, Err(RecordingError::Frame { frame: 1, error, .. }) if error.kind() == CodecErrorKind::OverLimit);
    let mut recorder = Recorder::new(Vec::new()).unwrap().with_limits(limits);
    assert!(is_over(play(&mut recorder, 2)));
    let rerun = rerun(&recorder.finish().unwrap(), |press| press);
    assert!(matches!(rerun, Err(RecordingError::Refused { frame: 1, .. })));
    let file = recording(2);
    assert!(is_over(
        Replay::<Game, _>::new(file.as_slice())
            .unwrap()
            .with_limits(limits)
            .skip_frames(2)
            .map(drop)
    ));
}

#[test]
fn an_empty_frame_takes_12_bytes() {
    let len = |frames| {
        let mut file = Vec::new();
        let mut recorder = Recorder::new(&mut file).unwrap();
        (0..frames).for_each(|_| recorder.record(&Game::new()).unwrap());
        file.len()
    };
    assert_eq!(len(100) - len(0), 1200);
}

#[test]
fn memory_does_not_grow_with_the_recording() {
    let peaks = [1000, 10_000].map(|frames| {
        let file = recording(frames);
        let writing = allocation_counter::measure(|| {
            play(&mut Recorder::new(io::sink()).unwrap(), frames).unwrap();
        });
        let reading =
            allocation_counter::measure(|| assert!(rerun(&file, |press| press * 2).is_ok()));
        (writing.bytes_max, reading.bytes_max)
    });
    assert_eq!(peaks[0], peaks[1]);
}
