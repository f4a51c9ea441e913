//! Builds the crates in `tests/downstream`, which need features and profiles of their own.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use crate::assert_contains;

pub fn scratch() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

/// Each crate is built alone, so that no other crate turns a feature on for it.
pub fn cargo(arguments: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(arguments.split(' ')).current_dir("downstream");
    cargo.env("CARGO_TARGET_DIR", scratch().join("downstream")).env("SCRATCH", scratch());
    cargo.env("CARGO_TERM_COLOR", "never");
    cargo
}

#[track_caller]
pub fn succeed(arguments: &str) -> String {
    let Output { status, stdout, stderr } = cargo(arguments).output().unwrap();
    let stderr = String::from_utf8_lossy(&stderr);
    assert!(status.success() && !stderr.contains("warning: "), "{stderr}");
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
fn fail(arguments: &str, message: &str) {
    let output = cargo(arguments).output().unwrap();
    assert!(!output.status.success());
    assert_contains(String::from_utf8_lossy(&output.stderr), message);
}

#[test]
fn rings_link_without_std_or_an_allocator() {
    succeed("build -p bare");
    succeed("build -p bare --features event-core/serde");
    fail("build -p bare --features event-core/std", "duplicate lang item `panic_impl`");
    fail("build -p bare --features event-core/alloc", "no global memory allocator");
    fail("check -p bare --features growable", "turn on the `alloc` feature");
}

#[test]
fn growable_queues_build_without_std() {
    succeed("check -p no-std");
    fail("check -p no-std --features event-core/std", "duplicate lang item `panic_impl`");
}

#[rustversion::attr(not(stable(1.95)), ignore = "each release of clippy has other pedantic lints")]
#[test]
fn a_strict_crate_behind_a_facade_gets_no_warnings() {
    succeed("clippy -p strict -- -D warnings");
}

#[test]
fn a_default_build_has_at_most_12_packages() {
    let tree = succeed(
        "tree --manifest-path ../Cargo.toml -p event-core --edges normal,build --prefix none",
    );
    let names: std::collections::BTreeSet<_> =
        tree.lines().filter_map(|l| l.split(' ').next()).collect();
    assert!(names.contains("event-derive") && names.len() <= 12, "{names:?}");
}

#[test]
fn five_hundred_events_build_at_the_default_recursion_limit() {
    let derive = "#[derive(Event, Clone, serde::Serialize, serde::Deserialize)]";
    let types: String = (0..500).map(|n| format!("{derive} struct E{n};\n")).collect();
    let list: String = (0..500).map(|n| format!("E{n}, ")).collect();
    let source = format!("{types} events!(#[derive(Clone)] struct Many<{list}>);");

    fs::write(scratch().join("many_events.rs"), source).unwrap();
    assert_contains(succeed("run -p many"), "still sent `E499`");
}

#[test]
fn a_fingerprint_is_the_same_when_the_compiler_merges_the_code_of_two_types() {
    assert_eq!(succeed("run -p merged --release"), "the two types are told apart\n");
}

#[test]
fn a_shipped_game_reads_back_the_checkpoints_that_are_in_doubt() {
    succeed("run -p shipped --config profile.dev.package.event-core.debug-assertions=false");
}
