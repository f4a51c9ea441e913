//! `Runner::from_save`: at start-up, from a replay, and for a player who joins.

use event_core::inspect::{Reader, State};
use event_core::{RecordingError, Rollback, Runner};

use super::game::{FATAL, Fault, Skirmish, checksum, keys, play};
use crate::runner::scripted::{Disk, open, outline, panics, play_out, recorded, report};
use crate::support::assert_contains;

#[test]
fn play_goes_on_from_any_frame_of_a_replay_as_it_did() {
    let mut saves = Vec::new();
    let file = recorded(Skirmish::default(), |runner| {
        for pad in 0..=12 {
            saves.push(runner.save().unwrap());
            play(runner, [pad]);
        }
    });
    let mut playback = open(Skirmish::default(), &file);
    for frame in [5, 0, 11] {
        playback.seek(frame.into()).unwrap();
        let mut runner = Runner::from_save(Skirmish::default(), &playback.save().unwrap()).unwrap();
        assert_eq!(runner.frame(), u64::from(frame));
        play(&mut runner, frame..12);
        assert_eq!(runner.save().unwrap(), saves[12]);
    }
}

#[test]
fn a_joiner_records_the_frames_of_its_host_under_their_numbers() {
    let mut host = Rollback::new(Skirmish::runner(Fault::None));
    for pad in 0..20 {
        host.inputs().send(keys(pad));
        host.step().unwrap();
    }
    host.confirm(14).unwrap();
    let joiner = Runner::from_save(Skirmish::default(), &host.save().unwrap()).unwrap();
    let mut joiner = joiner.with_checkpoint_period(50);
    let disk = Disk::under(&mut joiner);
    play(&mut joiner, 15..20);
    joiner.finish().unwrap();
    host.confirm(19).unwrap();

    let of_host = outline(&host.reporter().write_to(Vec::new(), &[]).unwrap());
    assert_eq!(outline(&disk.bytes())[1..6], of_host[16..]);
    assert_eq!(outline(&report(&joiner))[0], "Jump before 15");
    assert_eq!(Reader::new(disk.bytes().as_slice()).unwrap().frames(), 15);
    assert_eq!(checksum(joiner.state(), joiner.events()), host.checksum().unwrap());
}

#[test]
fn the_inputs_that_waited_in_a_save_run_once() {
    let mut runner = Skirmish::runner(Fault::None);
    runner.inputs().send(keys(3));
    let mut continued = Runner::from_save(Skirmish::default(), &runner.save().unwrap()).unwrap();
    [&mut runner, &mut continued].into_iter().for_each(|runner| play(runner, [4, 5]));
    assert_eq!(continued.save().unwrap(), runner.save().unwrap());
    assert_eq!(outline(&report(&continued)), outline(&report(&runner)));
}

#[test]
fn a_save_that_is_damaged_or_counts_too_far_is_refused() {
    let mut save = Skirmish::runner(Fault::None).save().unwrap();
    save[20..28].fill(0xff);
    assert_contains(Runner::from_save(Skirmish::default(), &save).unwrap_err(), "damaged");
    let checksum = crc32fast::hash(&save[12..]);
    save[8..12].copy_from_slice(&checksum.to_le_bytes());
    assert_eq!(State::of_save(&save).unwrap().frame(), Some(u64::MAX));
    assert_contains(Runner::from_save(Skirmish::default(), &save).unwrap_err(), "no game comes to");
}

#[test]
fn a_playback_that_panicked_saves_again_after_a_seek() {
    let mut runner = Skirmish::runner(Fault::None);
    play(&mut runner, 0..9);
    let before = runner.save().unwrap();
    assert!(panics(|| play(&mut runner, [FATAL])));

    let mut playback = open(Skirmish::default(), &report(&runner));
    assert!(panics(|| play_out(&mut playback)));
    assert!(matches!(playback.save(), Err(RecordingError::Stopped)));
    playback.seek(9).unwrap();
    assert_eq!(playback.save().unwrap(), before);
}

#[test]
fn a_playback_that_had_to_pass_over_a_frame_saves_nothing_until_the_next_jump() {
    let mut limits = event_core::Limits::default();
    limits.bytes = 100;
    let mut runner = Skirmish::runner(Fault::None).with_limits(limits);
    runner.inputs().send_batch([keys(0); 99]);
    runner.step().unwrap_err();
    play(&mut runner, [0]);

    let mut playback = open(Skirmish::default(), &report(&runner));
    assert!(matches!(playback.step(), Err(RecordingError::Refused { .. })));
    assert!(matches!(playback.save(), Err(RecordingError::Stopped)));
    playback.step().unwrap();
    let resumed = Runner::from_save(Skirmish::default(), &playback.save().unwrap()).unwrap();
    assert_eq!((resumed.frame(), resumed.state().hash), (2, runner.state().hash));
}
