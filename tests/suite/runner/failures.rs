//! A step that fails has still run its tick, once. Only a panic stops the game.

use std::io;
use std::sync::mpsc;

use event_core::{CodecErrorKind, Limits, RecordingError, Runner, Simulation};
use serde::{Deserialize, Serialize};

use super::scripted::{Disk, Scripted, open, outline, panics, play_out, replayed, report, run};
use super::walk::{Arrived, CLIFF, Click, Note, Step, Trail, Walk, Walking, rule, stroll, walk};
use crate::support::{
    AllKinds, CAPACITY, Census, Newest, Oldest, SendsAll, assert_contains, values,
};

/// The frames that returned an error, each with its text.
fn errors<S: Simulation>(
    runner: &mut Runner<S>,
    frames: u64,
    send: impl Fn(u64, &mut S::Events),
) -> Vec<(u64, String)> {
    Vec::from_iter((0..frames).filter_map(|frame| {
        send(frame, runner.inputs());
        runner.step().err().map(|error| (frame, error.to_string()))
    }))
}

#[track_caller]
fn frame_error(result: Result<(), RecordingError>) -> (u64, CodecErrorKind, String) {
    let Err(RecordingError::Frame { frame, error, .. }) = result else { panic!("{result:?}") };
    (frame, error.kind(), error.path().to_owned())
}

#[test]
fn a_full_disk_is_returned_once_wherever_it_strikes_and_memory_is_still_kept() {
    let start = Disk::under(&mut Runner::new(walk()).unwrap()).bytes().len();
    for size in (start..start + 900).step_by(13) {
        let (mut runner, disk) =
            (Runner::new(walk()).unwrap().with_checkpoint_period(5), Disk::of_size(size));
        runner.record_to(disk.clone(), &[]).unwrap();
        let errors = errors(&mut runner, 30, |_, inputs| inputs.send(Step(1)));
        assert_eq!(errors.len(), 1, "{errors:?}");
        assert_contains(&errors[0].1, "no storage space");
        runner.finish().unwrap();

        assert_eq!(runner.state().state, Trail { ticks: 30, position: 30 });
        assert_eq!(replayed(walk(), &report(&runner)).frame(), 30);
        let mut playback = open(walk(), &disk.bytes());
        assert!(matches!(play_out(&mut playback), Err(RecordingError::Truncated { .. })));
        assert!(playback.frame() >= errors[0].0);
    }
}

#[test]
fn a_new_file_ends_the_one_before_and_so_does_a_drop() {
    let mut runner = Runner::new(walk()).unwrap();
    runner.record_to(Disk::of_size(20), &[]).unwrap_err();
    let first = Disk::under(&mut runner);
    stroll(&mut runner, [1, 2]);
    let second = Disk::under(&mut runner);
    stroll(&mut runner, [4]);
    drop(runner);

    assert_eq!(outline(&first.bytes()).last().unwrap(), "Periodic before 2");
    assert_eq!(replayed(walk(), &first.bytes()).state().state.position, 3);
    assert_eq!(
        outline(&second.bytes()),
        ["Jump before 2", "2: Arrived(3) Step(4)", "Periodic before 3"]
    );
}

#[test]
fn recording_again_to_the_same_path_gives_a_file_that_plays_and_seeks() {
    let game = || {
        Scripted::<Vec<u64>, Walking>::new(Vec::new(), |list, _| {
            list.extend([fastrand::Rng::with_seed(list.len() as u64).u64(..); 2]);
        })
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    for [first, second] in [[30, 3], [100, 1], [2, 50]] {
        let mut runner = Runner::new(game()).unwrap();
        for frames in [first, second] {
            runner.record_to(std::fs::File::create(&file).unwrap(), &[]).unwrap();
            run(&mut runner, frames);
        }
        runner.finish().unwrap();
        let mut playback = replayed(game(), &std::fs::read(&file).unwrap());
        assert_eq!(playback.frame_range().unwrap(), first..first + second);
        playback.seek(first + 1).unwrap();
        assert_eq!(playback.state().state.len() as u64, 2 * (first + 1));
    }
}

#[test]
fn a_state_that_stops_reading_back_is_refused_before_a_file_depends_on_it() {
    #[derive(Default, Serialize, Deserialize)]
    struct Item {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tags: Vec<u8>,
    }
    let game =
        || Scripted::<Vec<Item>, Walking>::new(Vec::new(), |items, _| items.push(Item::default()));
    let mut runner = Runner::new(game()).unwrap().with_checkpoint_period(2);
    let disk = Disk::under(&mut runner);
    let errors = errors(&mut runner, 3, |_, _| {});
    assert!(matches!(&errors[..], [(2, error)] if error.contains("missing field `tags`")));
    assert_contains(
        runner.record_to(Vec::new(), &[]).unwrap_err(),
        "`[0]`: it could not be read back",
    );
    assert_eq!(replayed(game(), &disk.bytes()).state().state.len(), 3);

    let mut runner = Runner::new(game()).unwrap();
    Disk::under(&mut runner);
    run(&mut runner, 1);
    assert_contains(
        runner.finish().unwrap_err(),
        "before frame 1: `[0]`: it could not be read back",
    );
}

#[test]
fn a_disk_that_fills_during_a_load_does_not_fail_the_load() {
    let mut runner = Runner::new(walk()).unwrap();
    let (save, start) = (runner.save().unwrap(), Disk::under(&mut runner).bytes().len());
    runner.record_to(Disk::of_size(start + 100), &[]).unwrap();
    stroll(&mut runner, [5]);
    runner.load(&save).unwrap();
    assert_eq!(runner.state().state.position, 0);
    assert!(matches!(runner.step(), Err(RecordingError::Io(_))));
    runner.step().unwrap();
}

fn limited(game: Walk) -> Runner<Walk> {
    let mut limits = Limits::default();
    limits.bytes = 100;
    Runner::new(game).unwrap().with_limits(limits)
}

#[test]
fn a_frame_whose_events_are_over_a_limit_still_replays() {
    let game = || {
        Scripted::new(Trail::default(), |trail, events| {
            rule(trail, events);
            events.send_batch((trail.ticks == 2).then(|| Note("a".repeat(200))));
        })
    };
    let mut runner = limited(game());
    let errors = errors(&mut runner, 5, |_, inputs| inputs.send(Step(1)));
    assert_eq!(errors, [(2, "frame 2: the frame is over the `bytes` limit of 100".to_owned())]);
    assert_eq!(outline(&report(&runner))[3], "2 refused");
    assert_eq!(replayed(game(), &report(&runner)).state().state, Trail { ticks: 5, position: 5 });
}

#[test]
fn after_inputs_over_a_limit_a_replay_goes_on_from_an_early_checkpoint() {
    for (mut runner, len) in [(limited(walk()), 200), (Runner::new(walk()).unwrap(), 17 << 20)] {
        let errors = errors(&mut runner, 6, |frame, inputs| {
            inputs.send(Step(1));
            inputs.send_batch((frame == 2).then(|| Note("a".repeat(len))));
        });
        assert!(matches!(errors[..], [(2, _)]), "{errors:?}");

        let mut playback = open(walk(), &report(&runner));
        assert!(matches!(play_out(&mut playback), Err(RecordingError::Refused { frame: 2, .. })));
        play_out(&mut playback).unwrap();
        assert_eq!(playback.state().state, Trail { ticks: 6, position: 6 });
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Aiming {
    ticks: u32,
    #[serde(skip_deserializing)]
    is_aiming: bool,
}

#[test]
fn checkpoints_that_fail_are_told_of_once_and_tried_again() {
    let game = || {
        Scripted::<Aiming, Walking>::new(Aiming::default(), |aiming, _| {
            aiming.ticks += 1;
            aiming.is_aiming = (5..28).contains(&(aiming.ticks % 50));
        })
    };
    let mut runner = Runner::new(game()).unwrap().with_checkpoint_period(10);
    let errors = errors(&mut runner, 65, |_, _| {});
    assert!(matches!(errors[..], [(10, _), (60, _)]), "{errors:?}");
    assert_contains(&errors[0].1, "the checkpoint before frame 10: `is_aiming`: it is true");

    let lines = outline(&report(&runner)).into_iter();
    assert!(
        lines
            .filter(|line| line.starts_with("Periodic"))
            .eq([35, 40, 50].map(|frame| format!("Periodic before {frame}")))
    );
    assert_eq!(replayed(game(), &report(&runner)).state().state.ticks, 65);
}

#[test]
fn a_swap_inside_a_tick_is_an_error_whatever_it_passes_over() {
    let rules: [fn(&mut (), &mut Walking); 5] = [
        |(), events| events.swap_buffers(),
        |(), events| events.step.swap_buffers(),
        |(), events| *events = Walking::new(),
        |(), events| {
            events.send(Step(2));
            events.swap_buffers();
        },
        |(), events| {
            events.clear();
            events.swap_buffers();
        },
    ];
    for rule in rules {
        let mut runner = Runner::new(Scripted::new((), rule)).unwrap();
        runner.inputs().send(Step(1));
        assert_eq!(frame_error(runner.step()), (0, CodecErrorKind::Swapped, "Step".to_owned()));
    }

    let rules: [fn(&mut (), &mut Walking); 2] = [
        |(), events| {
            events.send(Click);
            events.swap_buffers();
        },
        |(), events| {
            events
                .settle(2, |inbox, outbox| {
                    outbox.send_batch(inbox.read::<Click>().is_empty().then_some(Click));
                })
                .unwrap();
            events.swap_buffers();
        },
    ];
    for rule in rules {
        let mut runner = Runner::new(Scripted::new((), rule)).unwrap();
        assert_eq!(frame_error(runner.step()), (0, CodecErrorKind::Swapped, "Click".to_owned()));
    }
}

#[test]
fn a_swap_that_moves_no_event_is_an_error_too() {
    let mut runner =
        Runner::new(Scripted::<(), Walking>::new((), |(), events| events.swap_buffers())).unwrap();
    assert_eq!(frame_error(runner.step()), (0, CodecErrorKind::Swapped, String::new()));
}

#[test]
fn a_swap_inside_start_is_an_error() {
    #[derive(Serialize, Deserialize)]
    struct Hasty;

    impl Simulation for Hasty {
        type Events = Walking;
        fn tick(&mut self, _: &mut Walking) {}
        fn start(&mut self, events: &mut Walking) {
            events.send(Step(1));
            events.swap_buffers();
        }
    }
    assert_contains(Runner::new(Hasty).unwrap_err(), "remove the `swap_buffers`");
}

#[test]
fn swapped_inputs_are_an_error_and_arrive_all_the_same() {
    let mut runner = Runner::new(walk()).unwrap();
    runner.inputs().send(Step(1));
    runner.inputs().send(Arrived(7));
    runner.inputs().swap_buffers();
    runner.inputs().send(Step(2));
    assert_eq!(frame_error(runner.step()), (0, CodecErrorKind::Swapped, "Step".to_owned()));
    assert_eq!(runner.events().read::<Step>(), [Step(1), Step(2)]);
    assert_eq!(runner.events().read::<Arrived>(), [Arrived(7)]);
    run(&mut runner, 1);
    assert_eq!(replayed(walk(), &report(&runner)).state().state.position, 3);

    runner.inputs().send(Step(1));
    (0..2).for_each(|_| runner.inputs().swap_buffers());
    assert_eq!(frame_error(runner.step()).1, CodecErrorKind::Swapped);
}

#[test]
fn a_transient_input_is_an_error_and_the_others_arrive() {
    let mut runner = Runner::new(walk()).unwrap();
    runner.inputs().send(Click);
    runner.inputs().send(Step(1));
    assert_eq!(frame_error(runner.step()), (0, CodecErrorKind::NotAnInput, "Click".to_owned()));
    assert_eq!((runner.events().read::<Click>().len(), runner.state().state.position), (0, 1));
    runner.step().unwrap();
}

#[test]
fn one_failure_never_hides_another() {
    let start = Disk::under(&mut Runner::new(walk()).unwrap()).bytes().len();
    let mut runner = Runner::new(walk()).unwrap();
    runner.record_to(Disk::of_size(start), &[]).unwrap();
    runner.inputs().send(Click);
    runner.inputs().send(Step(1));
    runner.inputs().step.swap_buffers();
    let error = runner.step().unwrap_err();
    for cause in ["`Click`: a transient event", "`inputs()` was swapped", "no storage space"] {
        assert_contains(&error, cause);
    }
    assert!(matches!(error, RecordingError::Several(all) if all.len() == 3));
    runner.step().unwrap();
}

#[test]
fn an_input_that_the_games_own_events_crowd_out_of_a_ring_is_an_error() {
    let game = || {
        Scripted::<u32, AllKinds>::new(0, |_, events| {
            (1..CAPACITY).for_each(|_| events.send_each(0, &Census::default()));
        })
    };
    let mut runner = Runner::new(game()).unwrap();
    run(&mut runner, 1);
    (1..=3).for_each(|value| runner.inputs().send_each(value, &Census::default()));
    // The ring that drops its oldest events keeps the inputs, so it is not named.
    assert_contains(
        runner.step().unwrap_err(),
        "frame 1: `Newest`: its ring dropped 2 of the inputs",
    );
    assert_eq!(values(runner.events().read::<Newest>()), [0, 0, 0, 1]);
    assert_eq!(values(runner.events().read::<Oldest>()), [0, 1, 2, 3]);
}

#[test]
fn a_writer_that_panics_never_aborts_the_process() {
    /// It panics once its counterpart is gone, as one does that hands its bytes to a thread.
    struct Fragile(mpsc::Sender<()>);

    impl io::Write for Fragile {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            self.0.send(()).unwrap();
            Ok(())
        }
    }

    for panics_in_step in [true, false] {
        assert!(panics(|| {
            let (mut runner, (sender, receiver)) = (Runner::new(walk()).unwrap(), mpsc::channel());
            runner.record_to(Fragile(sender), &[]).unwrap();
            drop(receiver);
            assert!(panics_in_step, "the game's own panic drops the runner");
            runner.step()
        }));
    }
}

#[test]
fn after_a_panic_only_a_load_or_a_restart_goes_on_and_frames_count_through_both() {
    let mut runner = Runner::new(walk()).unwrap();
    let (disk, save) = (Disk::under(&mut runner), runner.save().unwrap());
    for is_load in [true, false] {
        assert!(panics(|| stroll(&mut runner, [1, CLIFF])));
        assert!(matches!(runner.step(), Err(RecordingError::Panicked)));
        assert!(matches!(runner.save(), Err(RecordingError::Panicked)));
        runner.load(b"no save").unwrap_err();
        assert!(matches!(runner.step(), Err(RecordingError::Panicked)));
        if is_load { runner.load(&save) } else { runner.restart(walk()) }.unwrap();
    }
    stroll(&mut runner, [5]);
    assert_eq!(runner.frame(), 5);
    runner.finish().unwrap();

    for file in [disk.bytes(), report(&runner)] {
        let mut playback = open(walk(), &file);
        for frame in [2, 4] {
            assert!(panics(|| play_out(&mut playback)));
            assert_eq!(playback.frame(), frame);
        }
        play_out(&mut playback).unwrap();
        assert_eq!(playback.state().state, Trail { ticks: 1, position: 5 });
    }
}

#[test]
fn a_runner_that_a_panic_drops_ends_its_file() {
    let disk = Disk::of_size(usize::MAX);
    assert!(panics(|| {
        let mut runner = Runner::new(walk()).unwrap();
        runner.record_to(disk.clone(), &[]).unwrap();
        stroll(&mut runner, [CLIFF]);
    }));
    assert_eq!(
        outline(&disk.bytes()),
        ["Jump before 0".to_owned(), format!("0 unfinished: Step({CLIFF})")]
    );
}

#[test]
fn a_ring_that_overflows_with_no_error_counts_its_drops_and_replays_alike() {
    let game = || {
        Scripted::<u32, AllKinds>::new(0, |_, events| {
            events.send(Oldest(0, Census::default()));
        })
    };
    let mut runner = Runner::new(game()).unwrap();
    run(&mut runner, 1);
    (1..=6).for_each(|value| runner.inputs().send_each(value, &Census::default()));
    let inputs = runner.inputs();
    assert_eq!([inputs.newest.dropped(), inputs.oldest.dropped()], [2, 2]);
    runner.step().unwrap();

    let playback = replayed(game(), &report(&runner));
    for events in [runner.events(), playback.events()] {
        assert_eq!(values(events.read::<Newest>()), [1, 2, 3, 4]);
        assert_eq!(values(events.read::<Oldest>()), [3, 4, 5, 6]);
        // The step dropped only the game's own event.
        assert_eq!([events.newest.dropped(), events.oldest.dropped()], [0, 1]);
    }
}

#[cfg(feature = "trace")]
#[test]
fn a_loaded_event_does_not_get_the_sender_of_one_that_the_load_discarded() {
    let game = Scripted::<u32, AllKinds>::new(0, |_, events| {
        events.send(Oldest(0, Census::default()));
    });
    let mut runner = Runner::new(game).unwrap();
    run(&mut runner, 1);
    runner.load(&runner.save().unwrap()).unwrap();
    run(&mut runner, 1);
    let senders = Vec::from_iter(event_core::Trace::of(runner.events()).senders::<Oldest>());
    assert_eq!(senders, [None]);
}
