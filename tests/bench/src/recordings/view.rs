//! How soon `eventlog view` answers on a file of 200 MB, and its peak memory. It runs in tmux, and
//! each time includes starting tmux twice, to press the key and to read the screen.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use event_core::{Recorder, SerdeRegistry};

use super::binary::{EVENTLOG, high_water_mark};
use super::game::{Game, Messages, advance, as_messages};
use crate::harness::duration;

const FILE_BYTES: u64 = 200_000_000;
/// The events of each type in a frame. The last comes near the limit of 16 MiB.
const FRAME_SIZES: [u32; 3] = [1, 50_000, 850_000];

pub fn run() {
    if !cfg!(target_os = "linux") || Command::new("tmux").arg("-V").output().is_err() {
        return println!("\nskipped `view`: it needs tmux, and reads /proc");
    }
    println!(
        "\n| `view` on 200 MB | frames | first screen | whole timeline | jump | zoom in | \
         key during a search | peak memory | with two files |\n|{}",
        "---|".repeat(9)
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    let (mut events, mut messages) = (Game::new(), Messages::new());
    for (each, is_indexed) in FRAME_SIZES.into_iter().flat_map(|each| [(each, false), (each, true)])
    {
        let frames = record(&path, is_indexed, each, |recorder| {
            recorder.record(advance(&mut events, each)).unwrap();
        });
        let checkpoints = if is_indexed { "checkpoints" } else { "no checkpoints" };
        print!("| {checkpoints}, {} events a frame | {frames} |", 2 * each);
        measure(folder.path(), frames);
    }
    // A variant takes a byte, so the largest frame has fewer events.
    for each in FRAME_SIZES.map(|each| each.min(750_000)) {
        let frames = record(&path, true, each, |recorder| {
            recorder.record(as_messages(advance(&mut events, each), &mut messages)).unwrap();
        });
        print!("| checkpoints, {} events of one enum a frame | {frames} |", 2 * each);
        measure(folder.path(), frames);
    }
}

fn record<R: SerdeRegistry>(
    path: &Path,
    is_indexed: bool,
    each: u32,
    mut record_frame: impl FnMut(&mut Recorder<R, BufWriter<File>>),
) -> u64 {
    let mut recorder = Recorder::new(BufWriter::new(File::create(path).unwrap())).unwrap();
    while fs::metadata(path).unwrap().len() < FILE_BYTES {
        if is_indexed {
            recorder.checkpoint(b"state").unwrap();
        }
        for _ in 0..(10_000 / each).max(1) {
            record_frame(&mut recorder);
        }
    }
    let frames = recorder.frames();
    recorder.finish().unwrap();
    frames
}

fn measure(folder: &Path, frames: u64) {
    let (start, tmux) = (Instant::now(), Tmux::view(folder, &["a"]));
    tmux.press(&[], "target: ");
    let first_screen = start.elapsed();
    tmux.press(&[], &format!("{frames} frames\n"));
    let timeline = start.elapsed();
    let far = (frames * 2 / 3).to_string();
    let jump = tmux.press(&[&far, "Enter"], &format!("frame {far} ·"));
    let zoom = tmux.press(&["++++++++++++++++++++"], "1 frame a column");
    tmux.press(&["Home", "/nowhere", "Enter"], "looking for");
    let key = tmux.press(&["?"], "Shift");
    for time in [first_screen, timeline, jump, zoom, key] {
        print!(" {} |", duration(time.as_secs_f64()));
    }
    print!(" {} MiB |", tmux.peak_mebibytes());

    let tmux = Tmux::view(folder, &["a", "a"]);
    tmux.press(&[], "the events are the same");
    tmux.press(&[&far, "Enter", "++++++++++++++++++++"], &format!("frame {far} ·"));
    println!(" {} MiB |", tmux.peak_mebibytes());
}

/// A server of its own, which ends with this value.
struct Tmux(tempfile::TempDir);

impl Tmux {
    fn view(folder: &Path, files: &[&str]) -> Self {
        let tmux = Self(tempfile::tempdir().unwrap());
        let start = ["new", "-d", "-x", "200", "-y", "50", "-c", folder.to_str().unwrap()];
        tmux.run(&[&start[..], &[EVENTLOG, "view"], files].concat());
        tmux
    }

    fn run(&self, args: &[&str]) -> String {
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.0.path().join("socket")).args(args);
        String::from_utf8(tmux.output().unwrap().stdout).unwrap()
    }

    /// How long it takes from the keys until `text` is on the screen.
    fn press(&self, keys: &[&str], text: &str) -> Duration {
        let start = Instant::now();
        self.run(&[&["send-keys"], keys].concat());
        while !self.run(&["capture-pane", "-p"]).contains(text) {
            assert!(start.elapsed().as_secs() < 60, "{text:?} never showed");
        }
        start.elapsed()
    }

    fn peak_mebibytes(self) -> u64 {
        let process = self.run(&["display", "-p", "#{pane_pid}"]).trim().parse().unwrap();
        high_water_mark(process).unwrap().div_ceil(1024)
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}
