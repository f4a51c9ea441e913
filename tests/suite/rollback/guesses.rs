//! The limits and the errors of a `Rollback`.

use event_core::prelude::*;
use event_core::{EffectGate, RecordingError, Rollback, Runner};

use super::game::{FATAL, Fault, SWAPS, Skirmish, Sound, heard, keys, play};
use crate::runner::scripted::{Disk, panics};
use crate::support::assert_contains;

pub fn guess(game: &mut Rollback<Skirmish>, pads: impl IntoIterator<Item = u8>) {
    for pad in pads {
        game.inputs().send(keys(pad));
        game.step().unwrap();
    }
}

#[test]
fn it_rewinds_only_to_frames_that_are_guesses() {
    let mut game = Rollback::new(Skirmish::runner(Fault::None));
    guess(&mut game, 0..9);
    game.confirm(3).unwrap();
    let before = game.checksum().unwrap();
    assert_contains(
        game.rewind(3).unwrap_err(),
        "frame 3, since all frames before 4 are confirmed",
    );
    assert_contains(game.rewind(10).unwrap_err(), "has only come to frame 9");
    assert_eq!((game.checksum().unwrap(), game.confirmed_state().frame), (before, 4));
    game.rewind(4).unwrap();
    game.confirm(u64::MAX).unwrap();
    assert_eq!((game.frame(), game.confirmed_frames()), (4, 4));
}

#[test]
fn a_step_past_the_limit_on_guesses_changes_nothing() {
    let mut game = Rollback::new(Skirmish::runner(Fault::None));
    guess(&mut game, [0; 256]);
    game.inputs().send(keys(1));
    assert_contains(game.step().unwrap_err(), "256 frames wait to be confirmed");
    game.confirm(0).unwrap();
    game.step().unwrap();
    assert_eq!((game.frame(), game.events().keys.read()), (257, &[keys(1)][..]));
}

#[test]
fn a_rewind_takes_a_panic_back_and_a_confirm_makes_it_final() {
    let mut game = Rollback::new(Skirmish::runner(Fault::None));
    let mut sounds = game.effects(EffectGate::<Sound>::confirmed());
    guess(&mut game, [1, 0, 0]);
    game.rewind(1).unwrap();
    assert!(panics(|| guess(&mut game, [FATAL])));
    assert!(matches!(game.step(), Err(RecordingError::Panicked)));
    game.rewind(2).unwrap();
    assert!(matches!(game.checksum(), Err(RecordingError::Panicked)));
    game.rewind(1).unwrap();
    guess(&mut game, [0]);

    game.rewind(1).unwrap();
    assert!(panics(|| guess(&mut game, [FATAL])));
    game.confirm(u64::MAX).unwrap();
    assert!(matches!(game.step(), Err(RecordingError::Panicked)));
    assert!(matches!(game.save(), Err(RecordingError::Panicked)));
    assert_eq!(heard(sounds.drain()), (vec![], 0));
}

#[test]
fn a_failure_of_a_frame_comes_from_its_step_and_one_of_the_file_from_confirm() {
    let (mut plain, mut runner) = (Skirmish::runner(Fault::None), Skirmish::runner(Fault::None));
    let disks = [&mut plain, &mut runner].map(Disk::under);
    let mut game = Rollback::new(runner);
    plain.inputs().send(keys(SWAPS));
    game.inputs().send(keys(SWAPS));
    assert_eq!(game.step().unwrap_err().to_string(), plain.step().unwrap_err().to_string());
    game.confirm(0).unwrap();
    assert_eq!(disks[0].bytes(), disks[1].bytes());

    let mut runner = Skirmish::runner(Fault::None);
    runner.record_to(Disk::of_size(disks[0].bytes().len()), &[]).unwrap();
    let mut game = Rollback::new(runner);
    guess(&mut game, 0..20);
    assert!(matches!(game.confirm(19), Err(RecordingError::Io(_))));
    assert_eq!(game.confirmed_frames(), 20);
}

#[test]
fn it_keeps_the_inputs_that_waited_and_late_effects_get_the_guesses() {
    let (mut plain, mut runner) = (Skirmish::runner(Fault::None), Skirmish::runner(Fault::None));
    runner.inputs().send(keys(1));
    let mut game = Rollback::new(runner);
    game.step().unwrap();
    guess(&mut game, [0]);
    let mut sounds = game.effects(EffectGate::<Sound>::confirmed());
    game.confirm(1).unwrap();
    play(&mut plain, [1, 0]);
    assert_eq!(game.save().unwrap(), plain.save().unwrap());
    assert_eq!(heard(sounds.drain()), (vec![(1, Sound(1))], 0));
}

#[test]
fn memory_is_flat_over_an_hour_of_rollbacks() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Echo(Vec<u8>);
    #[derive(Event, Clone, serde::Serialize, serde::Deserialize)]
    struct Beep;
    events!(<Beep>);
    impl event_core::Simulation for Echo {
        type Events = Events;
        fn tick(&mut self, events: &mut Events) {
            events.send(Beep);
        }
    }

    let mut runner = Runner::new(Echo(vec![0; 64])).unwrap().with_memory(1 << 16);
    runner.record_to(std::io::sink(), &[]).unwrap();
    let mut game = Rollback::new(runner);
    let mut beeps = game.effects(EffectGate::<Beep>::confirmed());
    (0..2).for_each(|_| game.step().unwrap());
    let mut minutes = |count: u64| {
        for _ in 0..count * 3600 {
            game.rewind(game.frame() - 1).unwrap();
            (0..2).for_each(|_| game.step().unwrap());
            game.confirm(game.frame() - 3).unwrap();
            if game.frame().is_multiple_of(60) {
                game.confirmed_checksum().unwrap();
            }
            assert!(beeps.drain().count() <= 1);
        }
    };
    minutes(1);
    // The index of the file has one more link each time that the number of checkpoints doubles.
    assert!(allocation_counter::measure(|| minutes(59)).bytes_current <= 6 * 16);
}
