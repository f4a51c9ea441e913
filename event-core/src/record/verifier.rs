//! Compares a game's frames with those of its recording.

use super::comparison::compare_frame;
use super::error::RecordingError;
use super::file::{FileReader, Format};
use super::frame_check::{Fault, FrameCheck};
use crate::frames::FrameCodec;
use crate::frames::routes::{Routes, routed_types};
use crate::registry::Registry;

pub struct Verifier {
    check: FrameCheck,
    /// The number of the frame after the one that was verified last. The game's queues must continue from the
    /// last verified frame only if this frame is verified next, since a replay may skip frames or seek.
    next_frame: Option<u64>,
    /// A reusable buffer for the game's encoded events of one type.
    actual: Vec<u8>,
}

impl Verifier {
    pub fn new(routes: &Routes) -> Self {
        let check = FrameCheck::new(routed_types(routes));
        Self { check, next_frame: None, actual: Vec::new() }
    }

    pub fn restart(&mut self) {
        self.next_frame = None;
    }

    /// Compares the readable `events` with the frame that was last read from `file`. `routes` gives, for each
    /// type of event in `file`, its index in `codec`.
    pub fn verify<R: Registry, Rd>(
        &mut self,
        codec: &mut FrameCodec<R>,
        routes: &Routes,
        file: &FileReader<Rd>,
        events: &R,
    ) -> Result<(), RecordingError> {
        let packet = file.packet()?.ok_or(RecordingError::NothingToVerify)?;
        if file.is_unfinished() {
            return Ok(());
        }
        let frame = file.frames() - 1;
        let is_next = self.next_frame.replace(frame + 1) == Some(frame);
        if !is_next || file.follows_checkpoint() || file.header.format == Format::One {
            self.check.restart();
        }
        if let Err(Fault::Repeated(error) | Fault::Unreplayable(error)) =
            self.check.check(codec, events)
        {
            return Err(file.in_frame(error));
        }

        compare_frame(codec, routes, (frame, packet), &mut self.actual, |(_, event), encoder| {
            event.encode(events, encoder)
        })
    }
}
