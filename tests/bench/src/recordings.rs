//! The peak memory of `eventlog dump`, on a short recording and a long one. It needs Linux.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use event_core::Recorder;

use crate::harness::{cargo, duration};

/// The kernel's record of the most memory that a running process has had, in KiB.
fn high_water_mark(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

pub fn run() {
    if !cfg!(target_os = "linux") {
        return println!("\nskipped: it reads /proc");
    }
    let build = ["build", "--release", "-p", "eventlog", "--target-dir", "target"];
    assert!(cargo().args(build).status().unwrap().success());
    let eventlog = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/release/eventlog");
    let (folder, events) = (tempfile::tempdir().unwrap(), crate::wire::frame());
    let path = folder.path().join("game.evlog");

    println!("\n| recording | peak memory of `dump` | time |\n|---|---|---|");
    for megabytes in [20, 200] {
        let mut recorder = Recorder::new(File::create(&path).unwrap()).unwrap();
        while fs::metadata(&path).unwrap().len() < megabytes * 1_000_000 {
            recorder.record(&events).unwrap();
        }
        recorder.finish().unwrap();

        let (start, mut peak) = (Instant::now(), 0);
        let mut dump =
            Command::new(eventlog).arg("dump").arg(&path).stdout(Stdio::null()).spawn().unwrap();
        while let Some(mark) = high_water_mark(dump.id()) {
            peak = mark;
            thread::sleep(Duration::from_millis(5));
        }
        assert!(dump.wait().unwrap().success());
        println!("| {megabytes} MB | {peak} KiB | {} |", duration(start.elapsed().as_secs_f64()));
    }
}
