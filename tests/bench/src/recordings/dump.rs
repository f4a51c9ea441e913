//! The speed of `eventlog dump --json`, and the peak memory of `dump`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use event_core::Recorder;
use serde::Serialize;

use super::binary::{EVENTLOG, high_water_mark};
use super::game::{Damage, Game, Moved, TYPICAL, advance};
use crate::harness::{Contender, duration, header, row};

const NULL_DEVICE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };
/// Of each type, in a file whose JSON is timed.
const EVENTS: u32 = 500_000;

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    json(folder.path());
    memory(&folder.path().join("game.evlog"));
}

fn dump(path: &Path) -> Command {
    let mut command = Command::new(EVENTLOG);
    command.arg("dump").arg(path);
    command
}

#[derive(Serialize)]
struct Line<'a, E> {
    frame: u64,
    event: &'static str,
    value: &'a E,
}

/// Prints a file of plain postcard frames as `eventlog` prints a recording of them.
fn typed_dump(path: &Path, out: impl Write) {
    fn print<E: Serialize>(out: &mut impl Write, frame: u64, event: &'static str, events: &[E]) {
        for value in events {
            serde_json::to_writer(&mut *out, &Line { frame, event, value }).unwrap();
            out.write_all(b"\n").unwrap();
        }
    }

    let (file, mut out) = (fs::read(path).unwrap(), BufWriter::with_capacity(64 << 10, out));
    let (mut rest, mut frame) = (file.as_slice(), 0);
    while !rest.is_empty() {
        let events: (Vec<Damage>, Vec<Moved>);
        (events, rest) = postcard::take_from_bytes(rest).unwrap();
        print(&mut out, frame, "Damage", &events.0);
        print(&mut out, frame, "Moved", &events.1);
        frame += 1;
    }
    out.flush().unwrap();
}

fn json(folder: &Path) {
    let [recording, plain] = ["json.evlog", "json.postcard"].map(|name| folder.join(name));
    header("`dump --json`, a million events", &["postcard and serde_json with the game's types"]);
    for each in [TYPICAL, 1000] {
        let (mut recorder, mut bytes, mut events) =
            (Recorder::new(Vec::new()).unwrap(), Vec::new(), Game::new());
        for _ in 0..EVENTS / each {
            recorder.record(advance(&mut events, each)).unwrap();
            let frame = (events.read::<Damage>(), events.read::<Moved>());
            bytes = postcard::to_extend(&frame, bytes).unwrap();
        }
        fs::write(&recording, recorder.finish().unwrap()).unwrap();
        fs::write(&plain, bytes).unwrap();

        let mut expected = Vec::new();
        typed_dump(&plain, &mut expected);
        assert!(dump(&recording).arg("--json").output().unwrap().stdout == expected);

        let null = || File::create(NULL_DEVICE).unwrap();
        let ours: Contender<'_> = Box::new(|| {
            dump(&recording).arg("--json").stdout(null()).status().unwrap().success().into()
        });
        let typed = || {
            typed_dump(&plain, null());
            1
        };
        row(&format!("{} events a frame", 2 * each), [ours, Box::new(typed)]);
    }
}

fn memory(path: &Path) {
    if !cfg!(target_os = "linux") {
        return println!("\nskipped the peak memory: it reads /proc");
    }
    println!("\n| recording | peak memory of `dump` | time |\n|---|---|---|");
    for megabytes in [20, 200] {
        let (mut recorder, mut events) =
            (Recorder::new(File::create(path).unwrap()).unwrap(), Game::new());
        while fs::metadata(path).unwrap().len() < megabytes * 1_000_000 {
            recorder.record(advance(&mut events, 1000)).unwrap();
        }
        recorder.finish().unwrap();

        let (start, mut peak) = (Instant::now(), 0);
        let mut dump = dump(path).stdout(Stdio::null()).spawn().unwrap();
        while let Some(mark) = high_water_mark(dump.id()) {
            peak = mark;
            thread::sleep(Duration::from_millis(5));
        }
        assert!(dump.wait().unwrap().success());
        println!("| {megabytes} MB | {peak} KiB | {} |", duration(start.elapsed().as_secs_f64()));
    }
}
