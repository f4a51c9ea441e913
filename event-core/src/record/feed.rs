//! Sends the events of a recorded frame to a registry. `Replay` and `Playback` share this code.

use super::error::RecordingError;
use super::file::FileReader;
use crate::catalog::StoredEvent;
use crate::frames::blocks::for_each_block;
use crate::frames::routes::{Route, Routes};
use crate::frames::{FrameCodec, check_room};
use crate::registry::Registry;

/// Sends the events of the frame that was last read from `file`, or only its inputs if `only_inputs` is set.
/// On an error, no event is sent. Returns how many events were skipped because this build lacks their type.
#[cfg_attr(feature = "trace", track_caller)]
pub fn feed_frame<R: Registry, Rd>(
    codec: &mut FrameCodec<R>,
    routes: &Routes,
    file: &FileReader<Rd>,
    only_inputs: bool,
    events: &mut R,
) -> Result<u64, RecordingError> {
    // A runner records its inputs as they were sent, so they go through a normal send again, where they may
    // merge or overflow a ring buffer as they did in the recorded game. All other recorded events were
    // captured once they were readable, so they must all fit in their queues, and must not merge again.
    let sends = file.inputs().filter(|_| only_inputs);
    let Some(packet) = (if sends.is_some() { sends } else { file.packet()? }) else {
        return Ok(0);
    };
    // A `Recorder` or a `FlightRecorder` does not record inputs separately, so in their files the inputs are
    // the events whose type is marked `input`.
    let only_marked_types = only_inputs && sends.is_none();
    let route = |table: &[&dyn StoredEvent<R>], index: usize| {
        let route = routes[index]?;
        (!only_marked_types || table[route.index].listing().input).then_some(route)
    };

    let mut skipped = 0_u64;
    for_each_block(packet, routes.len(), |block| {
        if routes[block.index].is_none() {
            skipped = skipped.saturating_add(block.count as u64);
        }
        match route(&codec.table, block.index) {
            Some(route) if sends.is_none() => {
                check_room(codec.table[route.index], block.count, events)
            }
            _ => Ok(()),
        }
    })
    .and_then(|()| codec.stage(packet, routes.len(), route))
    .map_err(|error| file.in_frame(error))?;
    if sends.is_some() {
        codec.send_staged(events);
    } else {
        codec.commit(events);
    }
    Ok(skipped)
}

/// Checks that a game can play the frame that was last read from `file` without restoring the checkpoint
/// before that frame. Fails if the recorded game jumped at that checkpoint, as by loading a save. But in the
/// file of a `Recorder` or a `FlightRecorder`, the check passes if this game has made the same jump by
/// itself, so that each queue has made as many events readable as in the recording.
pub fn check_no_checkpoint_needed<R: Registry, Rd>(
    codec: &FrameCodec<R>,
    routes: &Routes,
    file: &FileReader<Rd>,
    events: &R,
) -> Result<(), RecordingError> {
    if !file.follows_checkpoint() {
        return Ok(());
    }
    let is_elsewhere = |(route, position): (&Option<Route>, u64)| {
        route.is_some_and(|route| codec.table[route.index].state(events).counters.total != position)
    };
    let positions = file.queue_positions().unwrap_or_default();
    if file.follows_jump() || routes.iter().zip(positions).any(is_elsewhere) {
        return Err(RecordingError::CheckpointNeeded { frame: file.frames() - 1 });
    }
    Ok(())
}
