//! What checkpoints save in reaching a late frame.

use std::fs::File;
use std::hint::black_box;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use event_core::{Recorder, Replay};

use super::game::{Game, TYPICAL, advance};
use crate::harness::{Contender, header, row};

const HOUR: u64 = 216_000;
/// Every ten seconds.
const CHECKPOINT_EVERY: u64 = 600;
const STATE: [u8; 4096] = [7; 4096];

fn write(folder: &Path, is_indexed: bool, frames: u64) -> PathBuf {
    let path = folder.join(format!("{is_indexed}-{frames}.evlog"));
    let mut recorder = Recorder::new(BufWriter::new(File::create(&path).unwrap())).unwrap();
    let mut events = Game::new();
    for frame in 0..frames {
        if is_indexed && frame % CHECKPOINT_EVERY == 0 {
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

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let [hour, plain, long] = [(true, HOUR), (false, HOUR), (true, 10 * HOUR)]
        .map(|(is_indexed, frames)| write(folder.path(), is_indexed, frames));
    let megabytes = hour.metadata().unwrap().len() / 1_000_000;
    header(
        &format!("open an hour's recording ({megabytes} MB) and seek"),
        &["`skip_frames` with no checkpoints", "the same in ten hours"],
    );
    for (place, frame) in [("to a late checkpoint", 210_000), ("to between two", 105_300)] {
        let later = 10 * (frame - frame % CHECKPOINT_EVERY) + frame % CHECKPOINT_EVERY;
        let contenders = [(&hour, frame), (&plain, frame), (&long, later)];
        row(place, contenders.map(|(path, to)| Box::new(move || reach(path, to)) as Contender<'_>));
    }
}
