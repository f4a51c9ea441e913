//! What a runner keeps with no setup.

use std::thread;

use event_core::{Reporter, Runner};

use super::scripted::{Scripted, open, outline, replayed, report, run};
use super::walk::{Note, Step, Walk, Walking, stroll, walk};

#[test]
fn it_keeps_at_least_half_of_its_memory_and_all_of_that_replays() {
    const MEMORY: usize = 200_000;
    let mut runner = Runner::new(walk()).unwrap().with_memory(MEMORY);
    for round in 0..30 {
        for _ in 0..37 {
            runner.inputs().send(Note("a".repeat(1000)));
            stroll(&mut runner, [1]);
        }
        let file = report(&runner);
        // A frame has the note among its inputs and among its events.
        let held = 2000 * (runner.frame() - open(walk(), &file).frame()) as usize;
        assert!(held <= MEMORY && (round < 2 || held >= MEMORY / 2), "{held}");
        assert_eq!(replayed(walk(), &file).state().state, runner.state().state);
    }
}

#[test]
fn it_grows_to_fit_two_checkpoints_of_a_world_that_grows() {
    let game =
        || Scripted::<String, Walking>::new(String::new(), |text, _| *text += &"a".repeat(500));
    let mut runner = Runner::new(game()).unwrap().with_memory(0).with_checkpoint_period(10);
    run(&mut runner, 11);
    for _ in 0..8 {
        run(&mut runner, 13);
        let file = report(&runner);
        let checkpoints = outline(&file).iter().filter(|line| line.contains("before")).count();
        assert!(checkpoints >= 2 && runner.frame() - open(game(), &file).frame() >= 10);
        assert_eq!(replayed(game(), &file).frame(), runner.frame());
    }
    assert!(open(game(), &report(&runner)).frame() > 50);
}

#[test]
fn it_grows_to_fit_a_large_frame() {
    let mut runner = Runner::new(walk()).unwrap().with_memory(1000);
    runner.inputs().send(Note("a".repeat(50_000)));
    stroll(&mut runner, [3]);
    assert_eq!(replayed(walk(), &report(&runner)).events().read::<Note>()[0].0.len(), 50_000);
    stroll(&mut runner, [4]);
    assert_eq!(replayed(walk(), &report(&runner)).state().state.position, 7);
}

#[test]
fn what_it_holds_does_not_grow_with_the_play() {
    let held = |frames| {
        let mut kept = None;
        let counted = allocation_counter::measure(|| {
            let runner = kept.insert(Runner::new(walk()).unwrap().with_memory(10_000));
            stroll(runner, (0..frames).map(|_| 0));
        });
        counted.bytes_current
    };
    assert!(held(20_000) - held(2000) < 100 && held(2000) < 30_000, "{}", held(2000));
}

#[test]
fn a_report_from_another_thread_is_whole_at_any_moment() {
    fn shared<T: Clone + Send + Sync + std::panic::RefUnwindSafe + 'static>(value: T) -> T {
        value
    }
    let mut runner: Runner<Walk> = Runner::new(walk()).unwrap().with_memory(4000);
    let reporter: Reporter = shared(runner.reporter());
    let game = thread::spawn(move || {
        for _ in 0..5000 {
            runner.inputs().send(Step(1));
            runner.step().unwrap();
        }
    });
    loop {
        let is_over = game.is_finished();
        let playback = replayed(walk(), &reporter.write_to(Vec::new(), &[]).unwrap());
        assert_eq!(playback.state().state.position, playback.frame());
        if is_over {
            return assert_eq!(playback.frame(), 5000);
        }
    }
}

#[test]
fn a_large_checkpoint_compresses_only_what_shrinks_well_and_opens_whole() {
    const PART: usize = 128 << 10;
    let mut rng = fastrand::Rng::with_seed(1);
    let words = Vec::from_iter((0..8).map(|_| String::from_iter((0..4).map(|_| rng.alphabetic()))));
    // Snappy shrinks this text, but not to a half.
    let mut noise = String::new();
    while noise.len() < PART {
        noise += &words[rng.usize(..words.len())].repeat(2);
        noise.extend((0..6).map(|_| rng.alphanumeric()));
    }
    let text = ["a".repeat(PART), noise, "b".repeat(PART)].concat();
    let game = |text| Scripted::<String, Walking>::new(text, |_, _| {});

    let runner = Runner::new(game(text.clone())).unwrap();
    let (file, save) = (report(&runner), runner.save().unwrap());
    assert_eq!(open(game(String::new()), &file).state().state, text);
    assert!(save.len() < PART && PART < file.len() && file.len() < 2 * PART, "{}", file.len());
}
