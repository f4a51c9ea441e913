//! Games that end the process. Each test starts itself again for each run of its playtest.

use std::hint::black_box;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{self, Child, Command, Stdio};
use std::{env, thread};

use event_core::Simulation;
use event_playtest::Playtest;
use serde::{Deserialize, Serialize};
use tempfile::{TempDir, tempdir};

use super::keeping::files;
use super::ruled::{Events, Key, Ruled, assert_says, count, playtest};

/// It is set in each run, to `broken` or `mended`.
const BUILD: &str = "PLAYTEST_BUILD";

fn is_broken() -> bool {
    env::var(BUILD).is_ok_and(|build| build == "broken")
}

/// The working directory of the runs, which also takes any core dump.
struct Runs(TempDir);

impl Runs {
    /// In a run, this prints the report and does not return.
    fn of(playtest: Playtest<impl Simulation + 'static>) -> Self {
        if env::var_os(BUILD).is_some() {
            // A broken build ends its run long before its frames are spent.
            let frames = if is_broken() { 10_000 } else { 300 };
            let report = playtest.frames(frames).threads(1).explore().unwrap();
            // The harness would hold back what `println!` writes.
            _ = writeln!(io::stdout(), "{report}");
            process::exit(0);
        }
        Self(tempdir().unwrap())
    }

    fn command(&self, build: &str) -> Command {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", thread::current().name().unwrap()]).current_dir(&self.0);
        command.env(BUILD, build).env("RUST_BACKTRACE", "0");
        command
    }

    /// Returns what the run printed as it ended.
    #[track_caller]
    fn abort(&self) -> String {
        let output = self.command("broken").output().unwrap();
        assert!(!matches!(output.status.code(), Some(0 | 101)), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    #[track_caller]
    fn report(&self, build: &str) -> String {
        let output = self.command(build).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Starts a broken run, and returns once it has called `stall`.
    fn stalled(&self) -> Child {
        let mut run =
            self.command("broken").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(run.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "stalled"));
        run
    }

    fn kept(&self, start: &str) -> usize {
        files(self.0.path().join("kept"), start).len()
    }
}

#[track_caller]
fn assert_is_reported_until_mended(playtest: Playtest<Ruled>, message: &str) {
    let runs = Runs::of(playtest.keep_in("kept"));
    runs.abort();
    for _ in 0..2 {
        let report = runs.report("broken");
        for part in ["found 1 failure in 0 frames", "the game ended the process", message, "Key(B)"]
        {
            assert_says(&report, part);
        }
        assert_eq!((runs.kept("abort-"), runs.kept("running-")), (1, 0));
    }
    assert_says(runs.report("mended"), "found 0 failures in 300 frames");
    assert_eq!(runs.kept("abort-"), 1);
}

fn allocate_too_much(key: Option<Key>) {
    if key == Some(Key::B) && is_broken() {
        abort();
    }
}

fn abort() {
    black_box(Vec::<u8>::with_capacity(black_box(1 << 60)));
}

/// Waits to be killed.
fn stall(key: Option<Key>) {
    if key == Some(Key::B) && is_broken() {
        _ = writeln!(io::stdout(), "\nstalled");
        _ = io::stdin().read_line(&mut String::new());
    }
}

fn panic_twice(key: Option<Key>) {
    struct Guard;
    impl Drop for Guard {
        fn drop(&mut self) {
            panic!("the second panic");
        }
    }
    if key == Some(Key::B) && is_broken() {
        let _guard = Guard;
        panic!("the first panic");
    }
}

#[test]
fn a_failed_allocation_is_reported_by_the_next_run() {
    let playtest = playtest(|_, key, _| allocate_too_much(key));
    assert_is_reported_until_mended(playtest, "memory allocation of");
}

#[test]
fn a_stack_overflow_is_reported_by_the_next_run() {
    fn descend(above: &[u8; 4096]) {
        if black_box(true) {
            descend(black_box(&{ *above }));
        }
        black_box(above);
    }
    let playtest = playtest(|_, key, _| {
        if key == Some(Key::B) && is_broken() {
            descend(&[0; 4096]);
        }
    });
    assert_is_reported_until_mended(playtest, "has overflowed its stack");
}

#[test]
fn a_second_panic_is_reported_by_the_next_run_with_the_first() {
    assert_is_reported_until_mended(playtest(|_, key, _| panic_twice(key)), "the first panic");
}

#[test]
fn an_abort_in_a_rule_is_reported_with_the_input_that_it_was_asked_about() {
    let playtest = playtest(count).allow(|_, &key: &Key| {
        allocate_too_much(Some(key));
        true
    });
    assert_is_reported_until_mended(playtest, "memory allocation of");
}

#[test]
fn with_no_folder_a_second_panic_still_prints_the_first() {
    let printed = Runs::of(playtest(|_, key, _| panic_twice(key))).abort();
    assert_says(&printed, &format!("the game panicked at {}", file!()));
    assert_says(&printed, "the first panic");
}

#[test]
fn the_play_of_a_run_that_was_killed_is_no_failure() {
    let runs = Runs::of(playtest(|_, key, _| stall(key)).keep_in("kept"));
    let mut run = runs.stalled();
    let running = runs.kept("running-");
    assert_says(runs.report("mended"), "found 0 failures");
    assert_eq!(runs.kept("running-"), running, "a run that still goes on keeps its files");

    run.kill().unwrap();
    run.wait().unwrap();
    assert!(running > 0);
    assert_says(runs.report("mended"), "found 0 failures in 300 frames");
    assert_eq!(runs.kept(""), runs.kept("play-"));
}

fn aborts_on_b() -> Playtest<Ruled> {
    playtest(|_, key, _| {
        if key == Some(Key::B) {
            abort();
        }
    })
    .keep_in("kept")
}

#[test]
fn an_abort_that_a_rule_now_refuses_passes() {
    let runs = Runs::of(aborts_on_b().allow(|_, key: &Key| is_broken() || *key != Key::B));
    runs.abort();
    assert_says(runs.report("broken"), "found 1 failure");
    assert_says(runs.report("mended"), "found 0 failures");
}

#[test]
fn a_kill_while_the_rules_refuse_an_input_is_no_failure() {
    let runs = Runs::of(aborts_on_b().allow(|_, &key: &Key| {
        stall(Some(key));
        key != Key::B
    }));
    let mut run = runs.stalled();
    run.kill().unwrap();
    run.wait().unwrap();
    assert_says(runs.report("mended"), "found 0 failures");
}

#[test]
fn an_abort_in_restore_is_reported_with_its_saved_game() {
    #[derive(Default, Serialize, Deserialize)]
    struct Game {
        pressed: Option<Key>,
    }
    impl Simulation for Game {
        type Events = Events;
        fn tick(&mut self, events: &mut Events) {
            self.pressed = events.read::<Key>().last().copied().or(self.pressed);
        }
        fn restore(&mut self, saved: Self) {
            allocate_too_much(saved.pressed);
            *self = saved;
        }
    }
    let runs = Runs::of(Playtest::new(|_| Game::default()).keep_in("kept"));
    runs.abort();
    for _ in 0..2 {
        assert_says(runs.report("broken"), "0 inputs in 0 frames, from a saved game");
    }
    assert_says(runs.report("mended"), "found 0 failures");
}
