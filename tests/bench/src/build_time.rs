//! How build time and `Schema::of` grow with the number of events, in generated crates.

use std::fs;
use std::path::Path;
use std::time::Instant;

use crate::harness::{cargo, duration, median};

const SIZES: [usize; 2] = [50, 500];

fn source(types: usize, derives: &str, main: &str) -> String {
    let declare = |n| {
        format!(
            "#[derive(Event, {derives})] pub struct E{n} {{ pub id: u32, pub tag: Option<u8> }}\n"
        )
    };
    let declarations: String = (0..types).map(declare).collect();
    let list: String = (0..types).map(|n| format!("E{n}, ")).collect();
    format!(
        "use event_core::prelude::*;\n{declarations}events!(pub struct Game<{list}>);\nfn main() {{ {main} }}"
    )
}

const FRAME: &str = "
    let mut events = Game::new();
    events.send(E0 { id: 1, tag: None });
    std::hint::black_box(&mut events).swap_buffers();
    let (inbox, mut outbox) = events.split();
    outbox.send(E1 { id: inbox.read::<E0>()[0].id, tag: None });
    std::hint::black_box(&events);";

const TIME_SCHEMA: &str = r#"
    let start = std::time::Instant::now();
    std::hint::black_box(event_core::Schema::of::<Game>().unwrap());
    print!("{}", start.elapsed().as_secs_f64());"#;

fn manifest(features: &str) -> String {
    let library = concat!(env!("CARGO_MANIFEST_DIR"), "/../../event-core");
    format!(
        "[package]\nname = 'generated'\nedition = '2024'\n[[bin]]\nname = 'generated'\npath = 'main.rs'\n\
         [dependencies]\nevent-core = {{ path = '{library}', features = [{features}] }}\n\
         serde = {{ version = '1', features = ['derive'] }}\n[workspace]\n"
    )
}

/// Returns how long Cargo took, and what the program printed.
fn run_cargo(folder: &Path, command: &str) -> (f64, String) {
    let start = Instant::now();
    let mut cargo = cargo();
    cargo.args(command.split(' ')).current_dir(folder).env("CARGO_INCREMENTAL", "0");
    let output = cargo.env_remove("CARGO_TARGET_DIR").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (start.elapsed().as_secs_f64(), String::from_utf8(output.stdout).unwrap())
}

fn growth(name: &str, measure: impl FnMut(usize) -> f64) {
    let [small, large] = SIZES.map(measure);
    println!("| {name} | {} | {} | {:.1}x |", duration(small), duration(large), large / small);
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let write = |file: &str, text: String| fs::write(folder.path().join(file), text).unwrap();
    println!("\n| | {} types | {} types | growth |\n|---|---|---|---|", SIZES[0], SIZES[1]);

    // Every feature is on, to show that those not used cost the registry nothing.
    write("Cargo.toml", manifest("'rayon', 'record'"));
    for command in ["check", "build", "build --release"] {
        let build = |types| {
            write("main.rs", source(types, "", FRAME));
            run_cargo(folder.path(), command).0
        };
        // The first build is of the dependencies.
        build(2);
        growth(&format!("`cargo {command}`"), |types| median((0..3).map(|_| build(types))));
    }
    growth("`Schema::of`, release", |types| {
        write("main.rs", source(types, "serde::Serialize, serde::Deserialize", TIME_SCHEMA));
        median((0..5).map(|_| run_cargo(folder.path(), "run --release").1.parse().unwrap()))
    });
}
