//! A simulation of any state and rule, and what the runner's tests do with one.

use std::io::{self, Cursor, Read, Write};
use std::sync::{Arc, Mutex};

use event_core::inspect::{Entry, Reader};
use event_core::{Mismatch, Playback, RecordingError, Runner, SerdeRegistry, Simulation};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "S: Serialize + DeserializeOwned")]
pub struct Scripted<S, R, const PATCH: usize = 0> {
    pub state: S,
    #[serde(skip)]
    rule: Option<fn(&mut S, &mut R)>,
}

/// The `REMOVED_FIELDS` of each `PATCH`.
const REMOVED: [&[&str]; 4] = [
    &[],
    &["removed", "name", "plain", "saved"],
    &["units.mana", "loot::Bag.weight", "fuses[].size", "tree.*.cost", "speed~"],
    &["*.speed"],
];

impl<S, R> Scripted<S, R> {
    pub fn new(state: S, rule: fn(&mut S, &mut R)) -> Self {
        Self::patched(state, rule)
    }
}

impl<S, R, const PATCH: usize> Scripted<S, R, PATCH> {
    pub fn patched(state: S, rule: fn(&mut S, &mut R)) -> Self {
        Self { state, rule: Some(rule) }
    }
}

impl<S: Serialize + DeserializeOwned, R: SerdeRegistry, const PATCH: usize> Simulation
    for Scripted<S, R, PATCH>
{
    type Events = R;

    const REMOVED_FIELDS: &[&str] = REMOVED[PATCH];

    fn tick(&mut self, events: &mut R) {
        self.rule.unwrap()(&mut self.state, events);
    }

    fn restore(&mut self, saved: Self) {
        self.state = saved.state;
    }
}

/// A file that a test can read while a runner has it, and that takes only so many bytes.
#[derive(Clone)]
pub struct Disk(Arc<Mutex<Vec<u8>>>, usize);

impl Disk {
    pub fn of_size(bytes: usize) -> Self {
        Self(Arc::default(), bytes)
    }

    pub fn under(runner: &mut Runner<impl Simulation>) -> Self {
        let disk = Self::of_size(usize::MAX);
        runner.record_to(disk.clone(), &[]).unwrap();
        disk
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut file = self.0.lock().unwrap();
        match bytes.len().min(self.1 - file.len()) {
            0 => Err(io::ErrorKind::StorageFull.into()),
            len => file.write(&bytes[..len]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn run(runner: &mut Runner<impl Simulation>, frames: u64) {
    (0..frames).for_each(|_| runner.step().unwrap());
}

pub fn report(runner: &Runner<impl Simulation>) -> Vec<u8> {
    runner.reporter().write_to(Vec::new(), &[]).unwrap()
}

/// The finished file of what `play` does.
pub fn recorded<S: Simulation>(game: S, play: impl FnOnce(&mut Runner<S>)) -> Vec<u8> {
    let mut runner = Runner::new(game).unwrap();
    let disk = Disk::under(&mut runner);
    play(&mut runner);
    runner.finish().unwrap();
    disk.bytes()
}

pub fn open<S: Simulation>(game: S, file: &[u8]) -> Playback<S, Cursor<Vec<u8>>> {
    Playback::new(game, Cursor::new(file.to_vec())).unwrap()
}

pub fn play_out(playback: &mut Playback<impl Simulation, impl Read>) -> Result<(), RecordingError> {
    while playback.step()? {}
    Ok(())
}

#[track_caller]
pub fn replayed<S: Simulation>(game: S, file: &[u8]) -> Playback<S, Cursor<Vec<u8>>> {
    let mut playback = open(game, file);
    play_out(&mut playback).unwrap();
    playback
}

/// Every difference, up to the end of the file.
#[track_caller]
pub fn differences(game: impl Simulation, file: &[u8]) -> Vec<Mismatch> {
    let (mut playback, mut found) = (open(game, file), Vec::new());
    loop {
        match play_out(&mut playback) {
            Ok(()) => return found,
            Err(RecordingError::Mismatch(mismatch)) => found.push(*mismatch),
            Err(error) => panic!("{error}"),
        }
    }
}

/// One line for each entry of a file.
pub fn outline(file: &[u8]) -> Vec<String> {
    let (mut reader, mut lines) = (Reader::new(file).unwrap(), Vec::new());
    while let Some(entry) = reader.next_entry().unwrap() {
        lines.push(match entry {
            Entry::Frame { frame, is_unfinished, .. } => {
                let blocks = reader.blocks().unwrap();
                let events = blocks.iter().flat_map(|block| block.events());
                let events = String::from_iter(events.map(|event| format!(" {}", event.unwrap())));
                format!("{frame}{}:{events}", if is_unfinished { " unfinished" } else { "" })
            }
            Entry::Refused { frame, .. } => format!("{frame} refused"),
            Entry::Checkpoint { frame, kind, .. } => format!("{kind:?} before {frame}"),
            _ => unreachable!(),
        });
    }
    lines
}

pub fn panics<T>(work: impl FnOnce() -> T) -> bool {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_err()
}
