//! What a step does with each kind of queue, and what it records.

use event_core::inspect::Reader;
use event_core::prelude::*;
use event_core::{Codec, Replay, Runner, SerdeRegistry, Simulation};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use super::scripted::{Scripted, open, outline, recorded, replayed, report, run};
use super::walk::{Arrived, Step, Walking, stroll, walk};
use crate::support::{
    AllKinds, Census, Grouped, Logged, Merged, Newest, Numbered, Oldest, Plain, SendsAll, decode,
    encode, frame, seeded, values,
};

/// What the file has of a frame with the inputs 1, 2 and 3.
fn frame_after(rule: fn(&mut (), &mut Walking)) -> String {
    let file = recorded(Scripted::new((), rule), |runner| {
        runner.inputs().send_batch([1, 2, 3].map(Step));
        run(runner, 2);
    });
    replayed(Scripted::new((), rule), &file);
    outline(&file).remove(1)
}

fn chain(events: &mut Walking) {
    let settled = events.settle(3, |inbox, outbox| {
        if inbox.read::<Step>().contains(&Step(3)) {
            outbox.send(Step(4));
            outbox.send(Arrived(5));
        }
    });
    settled.unwrap();
}

#[test]
fn a_frame_holds_what_is_readable_when_its_tick_ends() {
    assert_eq!(frame_after(|(), _| {}), "0: Step(1) Step(2) Step(3)");
    assert_eq!(
        frame_after(|(), events| chain(events)),
        "0: Arrived(5) Step(1) Step(2) Step(3) Step(4)"
    );
    assert_eq!(
        frame_after(|(), events| events.retain(|step: &mut Step| step.0 == 2)),
        "0: Step(2)"
    );
    assert_eq!(
        frame_after(|(), events| events.read_mut::<Step>().reverse()),
        "0: Step(3) Step(2) Step(1)"
    );
    assert_eq!(frame_after(|(), events| events.clear()), "0:");
    assert_eq!(frame_after(|(), events| events.reset()), "0:");
}

#[test]
fn a_drained_type_holds_what_was_readable_when_the_tick_began() {
    let rule = |(): &mut (), events: &mut Walking| {
        chain(events);
        events.drain::<Step>().for_each(drop);
    };
    assert_eq!(frame_after(rule), "0: Arrived(5) Step(1) Step(2) Step(3)");
}

#[test]
fn inputs_come_after_the_games_own_events_of_their_type_and_are_recorded_apart() {
    let game = || Scripted::<(), Walking>::new((), |(), events| events.send(Step(0)));
    let file = recorded(game(), |runner| {
        runner.step().unwrap();
        runner.inputs().send(Step(7));
        runner.step().unwrap();
    });
    assert_eq!(replayed(game(), &file).events().read::<Step>(), [Step(0), Step(7)]);

    let mut reader = Reader::new(file.as_slice()).unwrap();
    (0..3).for_each(|_| drop(reader.next_entry().unwrap()));
    assert_eq!(reader.inputs().unwrap().unwrap()[0].count(), 1);
    assert_eq!(reader.blocks().unwrap()[0].count(), 2);

    let (mut replay, mut events) = (Replay::new(file.as_slice()).unwrap(), Walking::new());
    while replay.feed_inputs(&mut events).unwrap() {
        events.swap_buffers();
        events.send(Step(0));
        replay.verify(&events).unwrap();
    }
    assert_eq!(events.read::<Step>(), [Step(0), Step(7)]);
}

#[test]
fn packets_and_json_go_to_the_inputs() {
    let mut runner = Runner::new(walk()).unwrap();
    let (mut codec, packet) =
        (Codec::new().unwrap(), encode(&frame(|it: &mut Walking| it.send(Step(2)))));
    codec.decode(&packet, runner.inputs()).unwrap();
    codec.send_json("Step", "3", runner.inputs()).unwrap();
    runner.step().unwrap();
    assert_eq!(replayed(walk(), &report(&runner)).state().state.position, 5);
}

#[test]
fn the_inputs_that_wait_are_what_a_codec_encodes_of_them() {
    let mut runner = Runner::new(walk()).unwrap();
    for length in [1, 2] {
        runner.inputs().send(Step(length));
        assert_eq!(decode::<Walking>(&encode(runner.inputs())).read::<Step>(), [Step(length)]);
        runner.step().unwrap();
    }
    // Once they are taken away and swapped, they are a registry like any other.
    runner.inputs().send(Step(3));
    let mut taken = std::mem::take(runner.inputs());
    taken.swap_buffers();
    taken.send(Step(4));
    assert_eq!(decode::<Walking>(&encode(&taken)).read::<Step>(), [Step(3)]);
}

#[derive(Default, Serialize, Deserialize)]
struct Greeted(Vec<u64>);

impl Simulation for Greeted {
    type Events = Walking;

    fn start(&mut self, events: &mut Walking) {
        events.send(Step(1));
    }

    fn tick(&mut self, events: &mut Walking) {
        self.0.extend(events.read::<Step>().iter().map(|step| step.0));
    }
}

#[test]
fn start_runs_once_for_each_new_game_and_a_restart_drops_the_inputs_that_wait() {
    let file = recorded(Greeted::default(), |runner| {
        run(runner, 2);
        assert_eq!(runner.state().0, [1]);
        runner.inputs().send(Step(9));
        runner.restart(Greeted(vec![0])).unwrap();
        run(runner, 2);
        assert_eq!((runner.frame(), &runner.state().0[..]), (4, &[0, 1][..]));
    });
    assert_eq!(replayed(Greeted::default(), &file).state().0, [0, 1]);
}

#[test]
fn the_same_play_writes_the_same_bytes_to_a_file_and_to_a_report() {
    let play = |runner: &mut Runner<_>| drop(stroll(runner, 0..700));
    let file = recorded(walk(), play);
    assert_eq!(recorded(walk(), play), file);

    let mut runner = Runner::new(walk()).unwrap();
    play(&mut runner);
    let report = report(&runner);
    // The file also has the last state.
    let body_of_end_mark = report.last_chunk::<12>().unwrap();
    let last_index = u64::from_le_bytes(*body_of_end_mark.first_chunk().unwrap());
    assert!(file.starts_with(&report[..last_index as usize]));
}

#[cfg(feature = "trace")]
#[test]
fn an_input_keeps_its_sender() {
    let mut runner = Runner::new(walk()).unwrap();
    let line = line!();
    runner.inputs().send(Step(1));
    runner.inputs().send_batch([2, 3].map(Step));
    runner.step().unwrap();
    let senders = event_core::Trace::of(runner.events()).senders::<Step>();
    assert!(senders.map(|sender| sender.unwrap().line() - line).eq([1, 2, 2]));
}

type Seen = Vec<Vec<u32>>;

fn seen<R>(events: &R) -> Seen
where
    R: Reads<Plain> + Reads<Newest> + Reads<Oldest> + Reads<Logged> + Reads<Merged>,
{
    vec![
        values(events.read::<Plain>()),
        values(events.read::<Newest>()),
        values(events.read::<Oldest>()),
        values(events.read::<Logged>()),
        values(events.read::<Merged>()),
    ]
}

/// Plays these inputs with a load before each frame, and checks the playback against the game.
fn check_playback<R>(inputs: &[Vec<u32>], rule: fn(&mut u32, &mut R))
where
    R: SerdeRegistry + SendsAll,
    R: Reads<Plain> + Reads<Newest> + Reads<Oldest> + Reads<Logged> + Reads<Merged>,
{
    let game = || Scripted::new(0, rule);
    let mut runners = [(); 2].map(|()| Runner::new(game()).unwrap().with_checkpoint_period(3));
    let mut frames = Vec::new();
    for sent in inputs {
        for runner in &mut runners {
            sent.iter().for_each(|&value| runner.inputs().send_each(value, &Census::default()));
        }
        let [plain, reloaded] = &mut runners;
        reloaded.load(&reloaded.save().unwrap()).unwrap();
        // The game fills its rings at times, and then the step says that it dropped inputs.
        let errors = [plain.step(), reloaded.step()].map(|it| it.err().map(|it| it.to_string()));
        assert_eq!(errors[0], errors[1]);
        assert!(errors[0].as_ref().is_none_or(|it| it.contains("`Newest`: its ring dropped")));
        frames.push((plain.state().state, seen(plain.events())));
        assert_eq!(Some(&(reloaded.state().state, seen(reloaded.events()))), frames.last());
    }
    let mut playback = open(game(), &report(&runners[0]));
    for frame in &frames {
        assert!(playback.step().unwrap());
        assert_eq!(&(playback.state().state, seen(playback.events())), frame);
    }
    assert!(!playback.step().unwrap());
}

macro_rules! busy_rule {
    () => {
        |sum, events| {
            *sum =
                seen(events).concat().iter().fold(*sum, |sum, value| (sum * 31 + value) % 10_007);
            let (census, mut is_first) = (Census::default(), *sum % 2 == 0);
            let settled = events.settle(3, |_, outbox| {
                if std::mem::take(&mut is_first) {
                    outbox.send_each(*sum, &census);
                }
            });
            drop(settled);
            match *sum % 7 {
                0 => events.drain::<Oldest>().for_each(drop),
                1 => events.retain(|event: &mut Merged| event.value() % 2 == 0),
                2 => events.clear(),
                _ => {}
            }
            (0..*sum % 4).for_each(|value| events.send_each(value, &census));
        }
    };
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn every_kind_of_queue_replays_and_survives_a_load_at_each_frame(
        inputs in prop::collection::vec(prop::collection::vec(0..100_u32, 0..7), 1..16),
    ) {
        check_playback::<AllKinds>(&inputs, busy_rule!());
        check_playback::<Grouped>(&inputs, busy_rule!());
    }
}
