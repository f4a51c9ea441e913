//! Compares the events of a game with those of a recorded frame.

use core::mem;

use super::error::RecordingError;
use super::mismatch::Mismatch;
use super::value::{Values, first_difference};
use crate::catalog::StoredEvent;
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{CodecError, Step};
use crate::encoding::limits::Budget;
use crate::packet::FrameCodec;
use crate::packet::blocks::{Block, blocks};
use crate::packet::routes::Routes;
use crate::registry::Registry;

/// A type that both builds have, with its place in this build's table.
pub type Shared<R> = (usize, &'static dyn StoredEvent<R>);

/// `actual` encodes the game's events of one type, in the memory of `buffer`, and counts them.
pub fn compare_frame<R: Registry>(
    codec: &mut FrameCodec<R>,
    routes: &Routes,
    (frame, packet): (u64, &[u8]),
    buffer: &mut Vec<u8>,
    actual: impl FnMut(Shared<R>, &mut Encoder) -> Result<usize, CodecError>,
) -> Result<(), RecordingError> {
    let mut encoder = Encoder::new(mem::take(buffer), codec.limits);
    let found = find_mismatch(codec, routes, (frame, packet), &mut encoder, actual);
    *buffer = encoder.output;
    found
        .map_err(|error| RecordingError::Frame { frame, error })?
        .map_or(Ok(()), |it| Err(it.into()))
}

/// Compares bytes, and decodes them only if they differ or are of an older version.
fn find_mismatch<R: Registry>(
    codec: &mut FrameCodec<R>,
    routes: &Routes,
    (frame, packet): (u64, &[u8]),
    encoder: &mut Encoder,
    mut actual: impl FnMut(Shared<R>, &mut Encoder) -> Result<usize, CodecError>,
) -> Result<Option<Mismatch>, CodecError> {
    let mut blocks = blocks(packet, routes.len())?.into_iter().peekable();
    let mut budget = Budget::new(codec.limits);
    for (index, route) in routes.iter().enumerate() {
        let recorded = blocks.next_if(|block| block.index == index).unwrap_or_default();
        let Some(route) = *route else { continue };
        let (index, event) = (route.index, codec.table[route.index]);
        let name = event.listing().name;
        let at_event = |error: CodecError| error.within(Step::Event(name));

        encoder.output.clear();
        let count = actual((index, event), encoder).map_err(at_event)?;
        let actual = Block { index, count, payload: &encoder.output };
        let is_comparable = route.version == event.version() || count == 0;
        if is_comparable && (count, actual.payload) == (recorded.count, recorded.payload) {
            continue;
        }
        // That migrates the events, and sorts the hash maps of formats that did not.
        let payload = codec.encode_anew(recorded, route, &mut budget).map_err(at_event)?;
        let recorded = Block { index, count: recorded.count, payload: &payload };
        let sides = [recorded, actual].map(|block| Values::of(block, codec.schema(), codec.limits));
        if let found @ Some(_) = first_difference(frame, name, sides)? {
            return Ok(found);
        }
    }
    Ok(None)
}
