//! What format 2 costs to write, and what it saves in reaching a late frame.

use std::fs::File;
use std::hint::black_box;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use event_core::Replay;

use super::game::{Game, TYPICAL, advance, recorder};
use crate::harness::{Contender, header, row};

const HOUR: u64 = 216_000;
/// Every ten seconds.
const CHECKPOINT_EVERY: u64 = 600;
const STATE: [u8; 4096] = [7; 4096];

fn write(folder: &Path, format: u32, frames: u64) -> PathBuf {
    let path = folder.join(format!("{format}-{frames}.evlog"));
    let mut recorder = recorder(format, BufWriter::new(File::create(&path).unwrap()));
    let mut events = Game::new();
    for frame in 0..frames {
        if format == 2 && frame % CHECKPOINT_EVERY == 0 {
            recorder.checkpoint(&STATE).unwrap();
        }
        recorder.record(advance(&mut events, TYPICAL)).unwrap();
    }
    recorder.finish().unwrap();
    path
}

/// Opens a file and moves to `frame`, with the checkpoint before it if there is one.
fn reach(path: &Path, frame: u64) -> u64 {
    let mut replay = Replay::<Game, _>::new(File::open(path).unwrap()).unwrap();
    black_box(replay.seek(frame).unwrap());
    replay.skip_frames(frame - replay.frames()).unwrap();
    u64::from(replay.frames() == frame)
}

fn recording(format: u32, each: u32) -> Contender<'static> {
    let mut recorder = recorder(format, io::sink());
    // Frames that follow each other are made ahead, so that sending is not timed.
    let mut events = Game::new();
    let frames: Vec<_> =
        (0..CHECKPOINT_EVERY).map(|_| advance(&mut events, each).clone()).collect();
    Box::new(move || {
        // This lets the same frames come again.
        if format == 2 {
            recorder.checkpoint(&[]).unwrap();
        }
        frames.iter().for_each(|events| black_box(&mut recorder).record(events).unwrap());
        frames.len() as u64
    })
}

pub fn run() {
    header("record 600 frames in format 2, after an empty checkpoint", &["format 1"]);
    for each in [1, TYPICAL, 1000] {
        row(&format!("{} events a frame", 2 * each), [recording(2, each), recording(1, each)]);
    }

    let folder = tempfile::tempdir().unwrap();
    let [hour, plain, long] = [(2, HOUR), (1, HOUR), (2, 10 * HOUR)]
        .map(|(format, frames)| write(folder.path(), format, frames));
    let megabytes = hour.metadata().unwrap().len() / 1_000_000;
    header(
        &format!("open an hour's recording ({megabytes} MB) and seek"),
        &["`skip_frames` on format 1", "the same in ten hours"],
    );
    for (place, frame) in [("to a late checkpoint", 210_000), ("to between two", 105_300)] {
        let later = 10 * (frame - frame % CHECKPOINT_EVERY) + frame % CHECKPOINT_EVERY;
        let contenders = [(&hour, frame), (&plain, frame), (&long, later)];
        row(place, contenders.map(|(path, to)| Box::new(move || reach(path, to)) as Contender<'_>));
    }
}
