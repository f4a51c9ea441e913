//! Runs the game as a process, with no terminal.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use assert_cmd::prelude::*;

/// `--seed 7 --frames 600`, recorded by the first release, whose registry had no groups.
const RELEASED: &str = "--replay ../../tests/data/v1.arena.evlog";
/// `--seed 7 --frames 700`, recorded by the second, with checkpoints.
const SEEKABLE: &str = "--replay ../../tests/data/v2.arena.evlog";
/// The same game, recorded by the third, whose runner stored the states.
const WITH_STATES: &str = "--replay ../../tests/data/v3.arena.evlog";

fn arena(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
    command.args(arguments.split_whitespace());
    command
}

fn summary(command: &mut Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

#[test]
fn the_seed_alone_decides_the_game_whatever_the_thread_count() {
    let [one, two, eight] =
        ["1", "2", "8"].map(|threads| summary(arena("").env("RAYON_NUM_THREADS", threads)));
    assert!(
        one.starts_with("frames 2000, ") && !one.contains(" 0 "),
        "an event never happened:\n{one}"
    );
    assert_eq!([&two, &eight], [&one; 2]);
    assert_ne!(summary(&mut arena("--seed 2")), one);
}

#[test]
fn a_replay_gives_the_same_game() {
    let folder = tempfile::tempdir().unwrap();
    let played = summary(arena("--seed 9 --frames 700 --record game.evlog").current_dir(&folder));
    assert_eq!(summary(arena("--replay game.evlog").current_dir(&folder)), played);
}

#[test]
fn a_released_recording_gives_the_released_game() {
    for (replay, frames, outcome) in [
        (RELEASED, 600, "frames 600, score 360, checksum 1c9c05ebae2e6782"),
        (SEEKABLE, 700, "frames 700, score 450, checksum 74a16bd9aa4b3c30"),
        (WITH_STATES, 700, "frames 700, score 450, checksum 74a16bd9aa4b3c30"),
    ] {
        let played = summary(&mut arena(&format!("--seed 7 --frames {frames}")));
        assert_eq!(played.lines().next(), Some(outcome));
        for start in ["", "--from 599", "--from 600"] {
            assert_eq!(summary(&mut arena(&format!("{replay} {start}"))), played);
        }
    }
}

#[test]
fn a_replay_from_any_frame_gives_the_same_game() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| summary(arena(arguments).current_dir(&folder));
    let played = run("--seed 9 --frames 700 --record game.evlog");
    for frame in [0, 451, 599, 600, 699, 700] {
        assert_eq!(run(&format!("--replay game.evlog --from {frame}")), played, "from {frame}");
    }
    assert_eq!(run("--replay game.evlog --from 610 --frames 40"), run("--seed 9 --frames 650"));
}

#[test]
fn a_frame_past_the_end_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    summary(arena("--frames 600 --record game.evlog").current_dir(&folder));
    for frame in [601, u64::MAX] {
        let error = format!(
            "Error: cannot start from frame {frame}\n\nCaused by:\n    \
             the recording has no frame {frame}, since it ends before frame 600\n"
        );
        let mut new = arena("--replay game.evlog");
        for replay in [new.current_dir(&folder), &mut arena(RELEASED)] {
            replay.args(["--from", &frame.to_string()]).env("RUST_LIB_BACKTRACE", "0");
            replay.assert().failure().stdout("").stderr(error.clone());
        }
    }
}

#[test]
fn a_killed_game_leaves_a_recording_that_replays() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = arena("--frames 1000000 --record game.evlog");
    let mut game = game.current_dir(&folder).stdout(Stdio::null()).spawn().unwrap();
    let is_long =
        || fs::metadata(folder.path().join("game.evlog")).is_ok_and(|file| file.len() > 20_000);
    while !is_long() && game.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(5));
    }
    game.kill().and_then(|()| game.wait()).unwrap();

    let replay = arena("--replay game.evlog").current_dir(&folder).output().unwrap();
    let (replayed, error) =
        (String::from_utf8(replay.stdout).unwrap(), String::from_utf8(replay.stderr).unwrap());
    let frames: u64 = replayed.split([' ', ',']).nth(1).unwrap().parse().unwrap();
    assert!(
        frames > 100 && error.contains(&format!("truncated after {frames} whole frames")),
        "{error}"
    );
    assert_eq!(summary(&mut arena(&format!("--frames {frames}"))), replayed);
}
