//! A seek in an hour's recording, against playing a file that holds only what the seek needs.

use std::fs::File;
use std::path::Path;

use event_core::{Playback, Runner};

use super::game::{Game, Style};
use crate::harness::{Contender, header, row};

const HOUR: u64 = 216_000;
const PERIOD: u64 = 600;
const GAME: Game = Game { style: Style::Plain, size: 20, sum: 0 };

/// Records the frames from `first` to `end`.
fn write(path: &Path, first: u64, end: u64) {
    let mut runner = Runner::new(GAME).unwrap().with_checkpoint_period(PERIOD);
    for frame in 0..end {
        if frame == first {
            runner.record_to(File::create(path).unwrap(), &[]).unwrap();
        }
        runner.inputs().send_batch(GAME.inputs());
        runner.step().unwrap();
    }
    runner.finish().unwrap();
}

fn seek(path: &Path, frame: u64) -> Contender<'static> {
    let mut playback = Playback::new(GAME, File::open(path).unwrap()).unwrap();
    Box::new(move || playback.seek(frame).map(|()| playback.state().sum).unwrap())
}

fn play(path: &Path, frame: u64) -> Contender<'_> {
    Box::new(move || {
        let mut playback = Playback::new(GAME, File::open(path).unwrap()).unwrap();
        while playback.frame() < frame && playback.step().unwrap() {}
        playback.state().sum
    })
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let [hour, stretch] = ["hour", "stretch"].map(|name| folder.path().join(name));
    write(&hour, 0, HOUR);
    let megabytes = hour.metadata().unwrap().len() / 1_000_000;
    header(
        &format!("seek in an hour's recording ({megabytes} MB)"),
        &["open and play only its checkpoint and those ticks", "play from the start"],
    );
    for frame in [105_300, 210_599] {
        write(&stretch, frame - frame % PERIOD, frame);
        let name = format!("{} ticks after a checkpoint", frame % PERIOD);
        row(&name, [seek(&hour, frame), play(&stretch, frame), play(&hour, frame)]);
    }
}
