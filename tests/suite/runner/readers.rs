//! Readers outside the state go on with the next event, and those inside it as they were saved.

use event_core::Runner;
use event_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::scripted::{Scripted, open, recorded, replayed, report};
use super::walk::{Arrived, Step, Walking, stroll, walk};

fn unread(reader: &mut EventReader<Arrived>, events: &Walking) -> Vec<u64> {
    reader.read(events).map(|arrived| arrived.0).collect()
}

#[test]
fn a_renderer_goes_on_after_a_load_in_either_direction_and_after_a_restart() {
    let mut runner = Runner::new(walk()).unwrap();
    stroll(&mut runner, [1, 1]);
    let early = runner.save().unwrap();
    stroll(&mut runner, [1; 20]);
    let late = runner.save().unwrap();

    // One looks at once, one after some frames, and one sleeps through the first jump.
    let mut readers = [EventReader::at_end(runner.events()); 3];
    let jumps = [
        (Some(&early), &[2, 12][..]),
        (Some(&late), &[22, 32]),
        (Some(&late), &[22, 32]),
        (None, &[10]),
    ];
    for (index, (save, expected)) in jumps.into_iter().enumerate() {
        match save {
            Some(save) => runner.load(save).unwrap(),
            None => runner.restart(walk()).unwrap(),
        }
        assert_eq!(unread(&mut readers[0], runner.events()), [0; 0]);
        stroll(&mut runner, [10, 10]);
        for reader in &mut readers[..if index == 0 { 2 } else { 3 }] {
            assert_eq!(unread(reader, runner.events()), expected);
            assert_eq!(reader.missed(), 0);
        }
    }
}

#[test]
fn a_renderer_goes_on_after_a_seek_and_from_a_game_to_its_playback() {
    let mut runner = Runner::new(walk()).unwrap().with_checkpoint_period(10);
    stroll(&mut runner, [1; 40]);
    let mut reader = EventReader::at_end(runner.events());
    let mut playback = open(walk(), &report(&runner));
    for frame in [0, 35, 7, 8, 20, 20, 1] {
        if frame > 0 {
            playback.seek(frame).unwrap();
        }
        (0..2).for_each(|_| assert!(playback.step().unwrap()));
        let expected = Vec::from_iter(frame.max(1)..frame + 2);
        assert_eq!((unread(&mut reader, playback.events()), reader.missed()), (expected, 0));
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Tally {
    ticks: u64,
    reader: EventReader<Arrived>,
    seen: Vec<u64>,
}

#[test]
fn a_reader_inside_the_state_keeps_what_it_had_not_read() {
    let game = || {
        Scripted::<Tally, Walking>::new(Tally::default(), |tally, events| {
            tally.ticks += 1;
            events.send(Arrived(tally.ticks));
            if tally.ticks.is_multiple_of(4) {
                tally.seen.extend(unread(&mut tally.reader, events));
            }
        })
    };
    let file = recorded(game(), |runner| {
        for _ in 0..12 {
            runner.inputs().send(Step(0));
            runner.step().unwrap();
            runner.load(&runner.save().unwrap()).unwrap();
        }
        assert_eq!(runner.state().state.seen, Vec::from_iter(1..12));
    });
    assert_eq!(replayed(game(), &file).state().state.seen, Vec::from_iter(1..12));

    let mut runner = Runner::new(game()).unwrap();
    (0..12).for_each(|_| runner.step().unwrap());
    let mut playback = open(game(), &report(&runner));
    playback.seek(7).unwrap();
    while playback.step().unwrap() {}
    assert_eq!(playback.state().state.seen, Vec::from_iter(1..12));
}

#[test]
fn a_reader_that_is_carried_into_a_new_game_starts_over_live_and_in_the_replay() {
    let game = |reader| {
        Scripted::<Tally, Walking>::new(Tally { reader, ..Tally::default() }, |tally, events| {
            tally.seen.extend(unread(&mut tally.reader, events));
        })
    };
    let play = |runner: &mut Runner<Scripted<Tally, Walking>>, frames| {
        for frame in 0..frames {
            runner.inputs().send_batch((0..if frame == 1 { 20 } else { 1 }).map(Arrived));
            runner.step().unwrap();
        }
        let (live, playback) =
            (&runner.state().state, replayed(game(EventReader::new()), &report(runner)));
        assert_eq!((live.seen.len(), live.reader.missed()), (frames + 19, 0));
        assert_eq!(
            (&playback.state().state.seen, playback.state().state.reader),
            (&live.seen, live.reader)
        );
        live.reader
    };
    let mut runner = Runner::new(game(EventReader::new())).unwrap();
    let mut reader = play(&mut runner, 5);
    for frames in [9, 2] {
        runner.restart(game(reader)).unwrap();
        reader = play(&mut runner, frames);
    }
    play(&mut Runner::new(game(reader)).unwrap(), 3);
}
