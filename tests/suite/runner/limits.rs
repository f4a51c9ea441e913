//! A runner's limits hold for its saves and checkpoints, and a load takes little memory and stack.

use std::thread;

use event_core::prelude::*;
use event_core::{Limits, RecordingError, Runner, Simulation};
use serde::{Deserialize, Serialize};

use super::scripted::{Scripted, differences, open, play_out, recorded, report, run};
use super::walk::{Note, Trail, Walk, Walking};
use crate::support::{assert_contains, wire_events};

#[test]
fn frames_that_are_within_the_limits_can_be_saved_together() {
    let game = || Walk::new(Trail::default(), |_, events| events.send(Note("a".repeat(9 << 20))));
    let mut runner = Runner::new(game()).unwrap();
    run(&mut runner, 2);
    runner.load(&runner.save().unwrap()).unwrap();
    assert_eq!((runner.events().note.read_len(), runner.events().note.pending_len()), (1, 1));
}

/// Each of its elements is one byte in a save, and 32 KiB in memory.
type Sparse = Vec<Option<[[[u64; 16]; 16]; 16]>>;

fn sparse(len: usize) -> Scripted<Sparse, Walking> {
    Scripted::new(Vec::from_iter((0..len).map(|_| None)), |_, _| {})
}

fn memory(bytes: usize) -> Limits {
    let mut limits = Limits::default();
    limits.memory = bytes;
    limits
}

#[test]
fn a_state_may_take_four_times_the_limit_on_memory_and_more_is_refused_before_it_is_built() {
    let mut small = Runner::new(sparse(0)).unwrap().with_limits(memory(1 << 20));
    small.load(&Runner::new(sparse(120)).unwrap().save().unwrap()).unwrap();
    let large = Runner::new(sparse(130)).unwrap();
    let save = large.save().unwrap();
    let counted = allocation_counter::measure(|| {
        assert_contains(small.load(&save).unwrap_err(), "over 4194304 bytes once decoded");
    });
    assert!(counted.bytes_max < 2 << 20, "{counted:?}");
    assert_contains(large.with_limits(memory(1 << 20)).save().unwrap_err(), "`memory` limit");
}

#[test]
fn a_first_checkpoint_over_the_default_limit_waits_for_with_limits() {
    wire_events! {
        struct Nested(Option<Box<Nested>>);
    }
    events!(<Nested>);
    #[derive(Serialize, Deserialize)]
    struct Deep(u8);
    impl Simulation for Deep {
        type Events = Events;

        fn start(&mut self, events: &mut Events) {
            events.send((0..70).fold(Nested(None), |inner, _| Nested(Some(Box::new(inner)))));
        }

        fn tick(&mut self, _: &mut Events) {}
    }

    assert_contains(Runner::new(Deep(7)).unwrap().step().unwrap_err(), "`depth` limit");
    let mut limits = Limits::default();
    limits.depth = 150;
    let mut runner = Runner::new(Deep(7)).unwrap().with_limits(limits).with_checkpoint_period(9);
    run(&mut runner, 1);

    let mut playback = open(Deep(0), &report(&runner));
    assert_contains(playback.step().unwrap_err(), "`depth` limit");
    assert!(matches!(playback.step(), Err(RecordingError::Stopped)));
    let mut playback = open(Deep(0), &report(&runner)).with_limits(limits);
    assert_eq!(playback.state().0, 7);
    play_out(&mut playback).unwrap();
}

#[test]
fn a_load_builds_no_registry_on_the_stack() {
    wire_events! {
        #[event(capacity = 2048)]
        struct Particle([u64; 8]);
    }
    events!(<Particle>);
    let with_stack = |bytes| thread::Builder::new().stack_size(bytes);
    let start = || Box::new(Runner::new(Scripted::<(), Events>::new((), |(), _| {})).unwrap());
    let mut runner = with_stack(16 << 20).spawn(start).unwrap().join().unwrap();
    let reload = move || {
        runner.inputs().send(Particle([7; 8]));
        runner.load(&runner.save().unwrap()).unwrap();
        runner.inputs().particle.pending_len()
    };
    assert_eq!(with_stack(size_of::<Events>()).spawn(reload).unwrap().join().unwrap(), 1);
}

#[test]
fn naming_a_difference_takes_a_few_copies_of_the_state() {
    const TILES: usize = 1 << 17;
    let game = |rule| Scripted::<Vec<u8>, Walking>::new(vec![0; TILES], rule);
    let file = recorded(game(|tiles, _| tiles[9] = 1), |runner| run(runner, 1));
    let counted = allocation_counter::measure(|| {
        assert_eq!(differences(game(|tiles, _| tiles[9] = 2), &file)[0].path, "[9]");
    });
    assert!(counted.bytes_max <= 12 * TILES as u64, "{counted:?}");
}
