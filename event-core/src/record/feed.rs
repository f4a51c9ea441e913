//! Sends the events of the frame that was read last.

use super::error::RecordingError;
use super::file::FileReader;
use crate::catalog::StoredEvent;
use crate::frames::blocks::for_each_block;
use crate::frames::routes::{Route, Routes};
use crate::frames::{FrameCodec, check_room};
use crate::registry::Registry;

/// Sends all of them or, on an error, none. Returns how many were of types that this build lacks.
#[cfg_attr(feature = "trace", track_caller)]
pub fn feed_frame<R: Registry, Rd>(
    codec: &mut FrameCodec<R>,
    routes: &Routes,
    file: &FileReader<Rd>,
    only_inputs: bool,
    events: &mut R,
) -> Result<u64, RecordingError> {
    // A runner's inputs are sends, which may merge or overflow as they did. The rest were a frame.
    let sends = file.inputs().filter(|_| only_inputs);
    let Some(packet) = sends.map_or_else(|| file.packet(), |sends| Ok(Some(sends)))? else {
        return Ok(0);
    };
    let goes_by_marks = only_inputs && sends.is_none();
    let route = |table: &[&dyn StoredEvent<R>], index: usize| {
        routes[index].filter(|route| !goes_by_marks || table[route.index].listing().input)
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

/// For a game that was not given the checkpoint before the frame that was read last. It is an error if the
/// recorded game jumped there, and this one has not made the same jump by itself.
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
