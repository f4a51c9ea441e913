use std::thread;

use event_core::{Codec, Playback, RecordingError, Runner};

use super::game::{Events, FATAL, Fault, SWAPS, Shot, Skirmish, Spark, checksum, keys, play};
use crate::runner::scripted::{open, panics, play_out, report};
use crate::support::assert_contains;

#[test]
fn a_fork_plays_and_saves_as_its_runner_does_and_leaves_it_alone() {
    let mut runner = Skirmish::runner(Fault::None);
    play(&mut runner, 0..30);
    runner.inputs().send(keys(1));
    let (mut fork, before) = (runner.fork().unwrap(), runner.save().unwrap());
    assert_eq!(fork.events().spark.pending_len(), 1);
    assert_eq!(fork.save().unwrap(), before);
    let mut codec = Codec::<Events>::new().unwrap();
    let packets = [fork.inputs(), runner.inputs()].map(|inputs| {
        let mut packet = Vec::new();
        codec.encode(inputs, &mut packet).map(|()| packet).unwrap()
    });
    assert_eq!(packets[0], packets[1]);

    for pad in 30..60 {
        fork.inputs().send(keys(pad));
        fork.step().unwrap();
    }
    assert_eq!(runner.save().unwrap(), before);
    play(&mut runner, 30..60);
    let save = thread::spawn(move || fork.save().unwrap()).join().unwrap();
    assert_eq!(save, runner.save().unwrap());
}

#[test]
fn clone_from_replaces_the_inputs_the_frame_and_a_panic() {
    let mut runner = Skirmish::runner(Fault::None);
    let (start, mut trial) = (runner.fork().unwrap(), runner.fork().unwrap());
    play(&mut runner, 0..9);
    runner.inputs().send(keys(4));
    let later = runner.fork().unwrap();

    trial.inputs().send(keys(FATAL));
    assert!(panics(|| trial.step()));
    assert!(matches!(trial.clone().step(), Err(RecordingError::Panicked)));
    assert!(matches!(trial.save(), Err(RecordingError::Panicked)));
    for source in [&later, &start, &later] {
        trial.inputs().send(keys(7));
        trial.clone_from(source);
        assert_eq!(trial.save().unwrap(), source.save().unwrap());
    }
    assert_eq!(trial.first_difference(&later).unwrap(), None);
    assert_eq!(trial.first_difference(&start).unwrap().unwrap().path, "frame");

    runner.inputs().send(keys(FATAL));
    assert!(panics(|| runner.step()));
    assert!(matches!(runner.fork(), Err(RecordingError::Panicked)));
}

#[test]
fn a_fork_drops_and_reports_the_inputs_that_a_runner_does() {
    let mistakes: [fn(&mut Events); 4] = [
        |inputs| inputs.send(Spark),
        |inputs| inputs.send_batch([Shot(1), Shot(2)]),
        |inputs| inputs.send(keys(SWAPS)),
        |inputs| {
            inputs.send(keys(3));
            inputs.swap_buffers();
        },
    ];
    for (mistake, words) in
        mistakes.into_iter().zip(["transient", "dropped 2", "game swapped", "was swapped"])
    {
        let mut runner = Skirmish::runner(Fault::None);
        play(&mut runner, [9]);
        let mut fork = runner.fork().unwrap();
        mistake(runner.inputs());
        mistake(fork.inputs());
        assert_contains(runner.step().unwrap_err(), words);
        assert_contains(fork.step().unwrap_err(), words);
        assert_eq!(
            checksum(fork.state(), fork.events()),
            checksum(runner.state(), runner.events())
        );
    }
}

#[test]
fn a_report_has_a_crash_that_comes_long_after_an_undo() {
    let mut runner = Runner::new(Skirmish::default()).unwrap();
    let before = runner.fork().unwrap();
    play(&mut runner, [3]);
    runner.load(&before.save().unwrap()).unwrap();
    play(&mut runner, [5; 2000]);
    assert!(panics(|| play(&mut runner, [FATAL])));

    let mut playback: Playback<_, _> = open(Skirmish::default(), &report(&runner));
    assert!(panics(|| play_out(&mut playback)));
    assert_eq!((playback.frame(), playback.state().frame), (2002, 2000));
}

#[test]
fn looking_ahead_allocates_nothing_of_its_own_once_warm() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Counter(u64);
    impl event_core::Simulation for Counter {
        type Events = Events;
        fn tick(&mut self, events: &mut Events) {
            self.0 += events.keys.read().len() as u64;
            events.send(Shot(1));
        }
    }
    let root = Runner::new(Counter(0)).unwrap().fork().unwrap();
    let mut trial = root.clone();
    let mut look_ahead = || {
        trial.clone_from(&root);
        for pad in 0..5 {
            trial.inputs().send(keys(pad));
            trial.step().unwrap();
        }
        assert_eq!(trial.state().0, 5);
    };
    (0..3).for_each(|_| look_ahead());
    assert_eq!(allocation_counter::measure(look_ahead).count_total, 0);
}
