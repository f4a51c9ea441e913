//! Compares event-core with its peers, side by side in one run, and prints tables of ratios.
//!
//! `cargo compare [GROUP..]`

mod build_time;
mod delivery;
mod edits;
mod frames;
mod harness;
mod hecs;
mod playtests;
mod recordings;
mod rollback;
mod runner;
mod saves;
mod threads;
mod wire;

use std::process::ExitCode;

const GROUPS: [(&str, fn()); 12] = [
    ("frames", frames::run),
    ("delivery", delivery::run),
    ("edits", edits::run),
    ("threads", threads::run),
    ("wire", wire::run),
    ("rollback", rollback::run),
    ("saves", saves::run),
    ("runner", runner::run),
    ("hecs", hecs::run),
    ("playtests", playtests::run),
    ("build", build_time::run),
    ("recordings", recordings::run),
];

fn main() -> ExitCode {
    let (wanted, names) = (Vec::from_iter(std::env::args().skip(1)), GROUPS.map(|(name, _)| name));
    if let Some(unknown) = wanted.iter().find(|group| !names.contains(&group.as_str())) {
        eprintln!("there is no group {unknown:?}; choose from {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    for (name, run) in GROUPS {
        if wanted.is_empty() || wanted.iter().any(|group| group == name) {
            println!("\n## {name}");
            run();
        }
    }
    ExitCode::SUCCESS
}
