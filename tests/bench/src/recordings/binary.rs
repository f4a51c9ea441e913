//! The release build of `eventlog`.

use std::fs;

use crate::harness::cargo;

pub const EVENTLOG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/release/eventlog");

pub fn build() {
    let build = ["build", "--release", "-p", "event-core-cli", "--target-dir", "target"];
    assert!(cargo().args(build).status().unwrap().success());
}

/// The kernel's record of the most memory that a running process has had, in KiB.
pub fn high_water_mark(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
