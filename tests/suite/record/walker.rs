//! A game whose frames and checkpoints say where they belong.

use std::io::{Read, Write};

use event_core::prelude::*;
use event_core::{Checkpoint, Recorder, RecordingError, Replay};

use crate::support::wire_events;

wire_events! {
    #[event(input)]
    pub struct Step(pub u64);
}
events!(pub struct Walker<Step>);

/// Its first 40 frames, as a release wrote them in format 1. Never regenerate the file.
pub const FORMAT_1: &[u8] = include_bytes!("../../data/v1.walk.evlog");

pub fn advance(events: &mut Walker, frame: u64) -> &Walker {
    events.send(Step(frame));
    events.swap_buffers();
    events
}

pub fn state(frame: u64) -> Vec<u8> {
    format!("before {frame}").into_bytes()
}

pub fn record_to<W: Write>(writer: W, frames: u64, has_checkpoint: impl Fn(u64) -> bool) -> W {
    let (mut recorder, mut events) = (Recorder::seekable(writer, &[]).unwrap(), Walker::new());
    for frame in 0..frames {
        if has_checkpoint(frame) {
            recorder.checkpoint(&state(frame)).unwrap();
        }
        recorder.record(advance(&mut events, frame)).unwrap();
    }
    recorder.finish().unwrap()
}

/// The checkpoint's frame, once its state is known to be that frame's.
#[track_caller]
pub fn checked(checkpoint: Option<Checkpoint>) -> Option<u64> {
    checkpoint.inspect(|it| assert_eq!(it.state, state(it.frame))).map(|it| it.frame)
}

/// Feeds the next frame, and checks that it has the events of its number.
pub fn feed(replay: &mut Replay<Walker, impl Read>) -> Result<bool, RecordingError> {
    let (frame, mut events) = (replay.frames(), Walker::new());
    let is_fed = replay.feed_all(&mut events)?;
    events.swap_buffers();
    assert_eq!(events.read::<Step>(), is_fed.then_some(Step(frame)).as_slice());
    Ok(is_fed)
}

/// Reads every checkpoint and frame up to the end or the first error.
pub fn play(replay: &mut Replay<Walker, impl Read>) -> Result<(), RecordingError> {
    loop {
        checked(replay.checkpoint()?);
        if !feed(replay)? {
            return Ok(());
        }
    }
}
