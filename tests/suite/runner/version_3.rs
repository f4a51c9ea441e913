//! `tests/data/v3.evlog` and `v1.evsave` are as they were released. Never regenerate them.

use event_core::inspect::Reader;
use event_core::{Limits, RecordingError, Runner};

use super::sample::{Arrived, Camp, Order, Rank};
use super::scripted::{Disk, open, outline, panics, play_out, run};

const RECORDING: &[u8] = include_bytes!("../../data/v3.evlog");
const SAVE: &[u8] = include_bytes!("../../data/v1.evsave");

/// A recording with every kind of record that a runner writes, and a save in which an input waits.
fn write() -> (Vec<u8>, Vec<u8>) {
    let mut limits = Limits::default();
    limits.bytes = 60;
    let camp = Camp { fail: Some(|_| panic!("as ordered")), ..Camp::default() };
    let mut runner = Runner::new(camp).unwrap().with_checkpoint_period(4).with_limits(limits);
    let hire = |name: &str| Order::Hire(name.into());
    runner.inputs().send_batch(["Ann", "Zoë"].map(hire));
    run(&mut runner, 2);
    let disk = Disk::of_size(usize::MAX);
    runner.record_to(disk.clone(), &[("build", "1.4")]).unwrap();

    run(&mut runner, 1);
    runner.inputs().send_batch([Order::Pay { gold: 1 << 100 }, hire("Bo")]);
    run(&mut runner, 2);
    runner.inputs().send(hire("Cy"));
    let save = runner.save().unwrap();
    runner.inputs().send(Order::Panic);
    assert!(panics(|| runner.step()));
    runner.load(&save).unwrap();

    for len in [40, 0, 30, 0, 100, 0] {
        runner.inputs().send_batch((len > 0).then(|| hire(&"a".repeat(len))));
        assert_eq!(runner.step().is_err(), [30, 100].contains(&len));
    }
    runner.finish().unwrap();
    (disk.bytes(), save)
}

#[test]
fn the_recording_plays_whole_and_seeks() {
    let mut playback = open(Camp::default(), RECORDING);
    assert_eq!((playback.frame(), playback.metadata()["build"].as_str()), (2, "1.4"));
    assert!(matches!(play_out(&mut playback), Err(RecordingError::Refused { frame: 10, .. })));
    play_out(&mut playback).unwrap();
    assert_eq!(
        (playback.frame(), playback.state().crew.len(), playback.state().gold),
        (12, 6, 1 << 100)
    );
    playback.seek(3).unwrap();
    assert_eq!(playback.state().crew["Zoë"], Rank::Recruit);
}

#[test]
fn the_save_opens_whole() {
    let mut runner = Runner::new(Camp::default()).unwrap();
    runner.load(SAVE).unwrap();
    assert_eq!(runner.state().gold, 1 << 100);
    assert_eq!(runner.state().crew["Ann"], Rank::Veteran { morale: 0.5, scars: Some(-1) });
    run(&mut runner, 1);
    assert_eq!(runner.events().read::<Arrived>(), [Arrived("Bo".into())]);
    run(&mut runner, 2);
    assert_eq!(runner.state().crew.len(), 4);
}

#[test]
fn this_build_still_writes_these_records_and_states() {
    // A compressor may change its bytes, and a refusal its words.
    let (file, save) = write();
    assert_eq!(outline(&file), outline(RECORDING));
    let contents = |save: &[u8]| miniz_oxide::inflate::decompress_to_vec(&save[20..]).unwrap();
    assert_eq!(contents(&save), contents(SAVE));
    let [first, released] = [&file[..], RECORDING]
        .map(|file| Reader::new(file).unwrap().checkpoint().unwrap().unwrap());
    assert_eq!(contents(&first.state), contents(&released.state));
}
