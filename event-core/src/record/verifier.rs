//! Compares a game's frames with those of its recording.

use core::mem;

use super::error::RecordingError;
use super::file::{FileReader, Format};
use super::frame_check::{Fault, FrameCheck};
use super::mismatch::Mismatch;
use super::value::{Values, first_difference};
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{CodecError, Step};
use crate::encoding::limits::Budget;
use crate::packet::blocks::{Block, blocks};
use crate::packet::{FrameCodec, Route};
use crate::registry::Registry;

pub struct Verifier<R: Registry> {
    check: FrameCheck<R>,
    /// The frame after the one verified last. Only that one must follow it.
    next_frame: Option<u64>,
    /// The bytes of the game's events of one type.
    actual: Vec<u8>,
}

impl<R: Registry> Verifier<R> {
    pub fn new(codec: &FrameCodec<R>, routes: &[Option<Route>]) -> Self {
        let check = FrameCheck::new(routes.iter().flatten().map(|route| codec.table[route.index]));
        Self { check, next_frame: None, actual: Vec::new() }
    }

    pub fn restart(&mut self) {
        self.next_frame = None;
    }

    /// `routes` has the place in `codec` of each event of `file`.
    pub fn verify<Rd>(
        &mut self,
        codec: &mut FrameCodec<R>,
        routes: &[Option<Route>],
        file: &FileReader<Rd>,
        events: &R,
    ) -> Result<(), RecordingError> {
        let packet = file.packet()?.ok_or(RecordingError::NothingToVerify)?;
        let frame = file.frames() - 1;
        let is_next = self.next_frame.replace(frame + 1) == Some(frame);
        if !is_next || file.follows_checkpoint() || file.header.format == Format::One {
            self.check.restart();
        }
        if let Err(Fault::Repeated(error) | Fault::Unfaithful(error)) = self.check.check(events) {
            return Err(file.in_frame(error));
        }

        let mut encoder = Encoder::new(mem::take(&mut self.actual), codec.limits);
        let compared = compare(codec, routes, (frame, packet), events, &mut encoder);
        self.actual = encoder.output;
        match compared.map_err(|error| file.in_frame(error))? {
            Some(mismatch) => Err(RecordingError::Mismatch(Box::new(mismatch))),
            None => Ok(()),
        }
    }
}

/// Compares bytes, and decodes them only to migrate them or to say where they differ.
fn compare<R: Registry>(
    codec: &mut FrameCodec<R>,
    routes: &[Option<Route>],
    (frame, packet): (u64, &[u8]),
    events: &R,
    encoder: &mut Encoder,
) -> Result<Option<Mismatch>, CodecError> {
    let mut blocks = blocks(packet, routes.len())?.into_iter().peekable();
    let mut budget = Budget::new(codec.limits);
    for (index, route) in routes.iter().enumerate() {
        let mut recorded = blocks.next_if(|block| block.index == index).unwrap_or_default();
        let Some(route) = *route else { continue };
        let event = codec.table[route.index];
        let name = event.listing().name;
        let at_event = |error: CodecError| error.within(Step::Event(name));

        let migrated;
        if route.version != event.version() && recorded.count > 0 {
            migrated = codec.migrate(recorded, route, &mut budget).map_err(at_event)?;
            recorded.payload = &migrated;
        }
        encoder.output.clear();
        let count = event.encode(events, encoder).map_err(at_event)?;
        if (count, encoder.output.as_slice()) != (recorded.count, recorded.payload) {
            let actual = Block { index: route.index, count, payload: &encoder.output };
            let recorded = Block { index: route.index, ..recorded };
            let sides =
                [recorded, actual].map(|block| Values::of(block, codec.schema(), codec.limits));
            if let Some(mismatch) = first_difference(frame, name, sides)? {
                return Ok(Some(mismatch));
            }
        }
    }
    Ok(None)
}
