//! How build time and `Schema::of` grow with the number of events, in generated crates.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::harness::{cargo, duration, median};

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const COMMANDS: [&str; 3] = ["check", "build", "build --release"];
const SIZES: [usize; 2] = [50, 500];
const GROUP_COUNTS: [usize; 3] = [2, 20, 40];
const GROUP_SIZE: usize = 25;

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

/// Declares the events with these numbers, and lists them after `head`.
fn declare(head: &str, numbers: Range<usize>, derives: &str) -> String {
    let declare = |n| {
        format!(
            "#[derive(Event, {derives})] pub struct E{n} {{ pub id: u32, pub tag: Option<u8> }}\n"
        )
    };
    let declarations: String = numbers.clone().map(declare).collect();
    let list: String = numbers.map(|n| format!("E{n}, ")).collect();
    format!("use event_core::prelude::*;\n{declarations}events!({head}<{list}>);\n")
}

/// Writes crates into one folder, where they share their builds.
struct Generator<'a> {
    folder: &'a Path,
}

impl Generator<'_> {
    fn package(&self, name: &str, file: &str, source: String, dependencies: &str) -> Package {
        let (folder, library) = (self.folder.join(name), Path::new(CHECKOUT).join("event-core"));
        // Every feature is on, to show that those not used cost the registry nothing.
        let manifest = format!(
            "[workspace]\n[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n\
             event-core = {{ path = '{}', features = ['rayon', 'record'] }}\n\
             serde = {{ version = '1', features = ['derive'] }}\n{dependencies}",
            library.display()
        );
        let file = folder.join("src").join(file);
        fs::create_dir_all(folder.join("src")).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::write(&file, &source).unwrap();
        Package { folder, file, source }
    }

    fn flat(&self, types: usize, derives: &str, main: &str) -> Package {
        let source = declare("pub struct Game", 0..types, derives);
        let source = format!("{source}fn main() {{ {main} }}");
        self.package(&format!("flat{types}"), "main.rs", source, "")
    }

    /// A game that includes a group from each of so many plugin crates.
    fn grouped(&self, groups: usize) -> Package {
        let (mut dependencies, mut list) = (String::new(), String::new());
        for n in 0..groups {
            let head = format!("#[event(group)] pub struct Group{n}");
            let source = declare(&head, n * GROUP_SIZE..(n + 1) * GROUP_SIZE, "");
            self.package(&format!("plugin{n}"), "lib.rs", source, "");
            dependencies += &format!("plugin{n} = {{ path = '../plugin{n}' }}\n");
            list += &format!("..plugin{n}::Group{n}, ");
        }
        let source = format!(
            "use event_core::prelude::*;\nuse plugin0::{{E0, E1}};\n\
             events!(pub struct Game<{list}>);\nfn main() {{ {FRAME} }}"
        );
        self.package(&format!("grouped{groups}"), "main.rs", source, &dependencies)
    }
}

struct Package {
    folder: PathBuf,
    file: PathBuf,
    source: String,
}

impl Package {
    /// Returns what the program printed.
    fn cargo(&self, command: &str) -> String {
        let mut cargo = cargo();
        cargo.args(command.split(' ')).current_dir(&self.folder).env("CARGO_INCREMENTAL", "0");
        let output =
            cargo.env("CARGO_TARGET_DIR", self.folder.with_file_name("target")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Seconds to rebuild this crate alone.
    fn rebuild(&self, command: &str) -> f64 {
        // This builds the dependencies the first time, and nothing later.
        self.cargo(command);
        fs::write(&self.file, &self.source).unwrap();
        let start = Instant::now();
        self.cargo(command);
        start.elapsed().as_secs_f64()
    }

    fn median_rebuild(&self, command: &str) -> f64 {
        median((0..3).map(|_| self.rebuild(command)))
    }
}

fn growth(name: &str, measure: impl FnMut(usize) -> f64) {
    let [small, large] = SIZES.map(measure);
    println!("| {name} | {} | {} | {:.1}x |", duration(small), duration(large), large / small);
}

fn flat_growth(generator: &Generator<'_>) {
    println!("\n| | {} types | {} types | growth |\n|---|---|---|---|", SIZES[0], SIZES[1]);
    for command in COMMANDS {
        growth(&format!("`cargo {command}`"), |types| {
            generator.flat(types, "", FRAME).median_rebuild(command)
        });
    }
    growth("`Schema::of`, release", |types| {
        let game = generator.flat(types, "serde::Serialize, serde::Deserialize", TIME_SCHEMA);
        median((0..5).map(|_| game.cargo("run --release").parse().unwrap()))
    });
}

fn group_growth(generator: &Generator<'_>) {
    println!(
        "\n| groups of {GROUP_SIZE} | `cargo check` of the game | for each group added |\n|---|---|---|"
    );
    let mut last = None;
    for groups in GROUP_COUNTS {
        let time = generator.grouped(groups).median_rebuild("check");
        let each = last.map(|(fewer, less): (usize, f64)| (time - less) / (groups - fewer) as f64);
        let each = each.map_or_else(String::new, |each| format!("{:.1} ms", each * 1e3));
        println!("| {groups} | {} | {each} |", duration(time));
        last = Some((groups, time));
    }
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let generator = Generator { folder: folder.path() };
    flat_growth(&generator);
    group_growth(&generator);
}
