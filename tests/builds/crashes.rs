//! Child processes that are built with `panic = "abort"`, and die in frame 700.

use std::io::{BufRead, BufReader};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use event_core::{Playback, RecordingError};

use crate::downstream::{scratch, succeed};
use crate::sample::{Camp, Order};

static BUILT: LazyLock<String> = LazyLock::new(|| succeed("build -p crashing"));

/// Runs a child until it ends or says that it hangs, and returns the file that it leaves.
fn left_by(mode: &str) -> Vec<u8> {
    LazyLock::force(&BUILT);
    let folder = tempfile::tempdir().unwrap();
    let program = scratch().join(format!("downstream/debug/crashing{}", env::consts::EXE_SUFFIX));
    let mut command = Command::new(program);
    command.arg(mode).current_dir(&folder).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    if BufReader::new(child.stdout.take().unwrap()).lines().next().is_some() {
        child.kill().unwrap();
    }
    assert!(!child.wait().unwrap().success());
    fs::read(folder.path().join("game.evlog")).unwrap()
}

fn open(game: Camp, file: &[u8]) -> Playback<Camp, &[u8]> {
    Playback::new(game, file).unwrap()
}

fn play_out(playback: &mut Playback<Camp, &[u8]>) -> Result<(), RecordingError> {
    while playback.step()? {}
    Ok(())
}

/// Checks that the file leads to `fatal` in frame 700, and returns how it ends.
fn reproduce(file: &[u8], fatal: Order) -> Result<(), RecordingError> {
    let mut playback = open(Camp { fail: Some(|_| panic!("again")), ..Camp::default() }, file);
    assert!(catch_unwind(AssertUnwindSafe(|| play_out(&mut playback))).is_err());
    assert_eq!((playback.frame(), playback.state().gold), (701, 700));
    assert_eq!(playback.events().read::<Order>(), [fatal]);
    play_out(&mut open(Camp::default(), file))
}

#[test]
fn a_panic_hook_writes_a_report_before_the_abort() {
    let file = left_by("hook");
    assert!(open(Camp::default(), &file).metadata()["panic"].contains("as ordered"));
    reproduce(&file, Order::Panic).unwrap();
}

#[test]
fn another_thread_writes_a_report_while_a_tick_hangs() {
    reproduce(&left_by("watchdog"), Order::Hang).unwrap();
}

#[test]
fn a_buffered_file_has_the_fatal_inputs_after_a_kill_or_an_abort() {
    for (mode, fatal) in [("killed", Order::Hang), ("aborted", Order::Panic)] {
        let end = reproduce(&left_by(mode), fatal);
        assert!(matches!(end, Err(RecordingError::Truncated { frames: 701, .. })));
    }
}
