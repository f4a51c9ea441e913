//! Compares the events of a game with those of a recorded frame.

use core::mem;

use super::error::RecordingError;
use crate::catalog::StoredEvent;
use crate::dynamic::{Values, first_difference};
use crate::encoding::encoder::Encoder;
use crate::encoding::error::{CodecError, Step};
use crate::encoding::limits::Budget;
use crate::frames::FrameCodec;
use crate::frames::blocks::{EncodedBlock, blocks};
use crate::frames::routes::{Route, Routes};
use crate::mismatch::Mismatch;
use crate::registry::Registry;

/// A type of event that both the recording and this build have, with its index in this build's
/// `FrameCodec::table`.
pub type SharedType<R> = (usize, &'static dyn StoredEvent<R>);

/// Compares the game's events with `packet`, the recorded events of `frame`, and returns the first difference
/// as an error.
///
/// The callback `actual` must encode the game's events of one type, and return how many there are. `buffer`
/// is scratch space for those bytes.
pub fn compare_frame<R: Registry>(
    codec: &mut FrameCodec<R>,
    routes: &Routes,
    (frame, packet): (u64, &[u8]),
    buffer: &mut Vec<u8>,
    actual: impl FnMut(SharedType<R>, &mut Encoder) -> Result<usize, CodecError>,
) -> Result<(), RecordingError> {
    let mut encoder = Encoder::new(mem::take(buffer), codec.limits);
    let found = find_mismatch(codec, routes, (frame, packet), &mut encoder, actual);
    *buffer = encoder.output;
    found
        .map_err(|error| RecordingError::Frame { frame, error })?
        .map_or(Ok(()), |it| Err(it.into()))
}

/// Returns the first difference between the game's events and a recorded frame. It compares the encoded bytes
/// of each type, and decodes them only if they differ or if the recorded events are of an older version.
fn find_mismatch<R: Registry>(
    codec: &mut FrameCodec<R>,
    routes: &Routes,
    (frame, packet): (u64, &[u8]),
    encoder: &mut Encoder,
    mut actual: impl FnMut(SharedType<R>, &mut Encoder) -> Result<usize, CodecError>,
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
        let actual = EncodedBlock { index, count, payload: &encoder.output };
        let is_comparable = route.version == event.version() || count == 0;
        if is_comparable && (count, actual.payload) == (recorded.count, recorded.payload) {
            continue;
        }
        let found = between_blocks(codec, frame, (recorded, route), actual, &mut budget)?;
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

/// Returns the first difference between the recorded and the actual events of one type, compared value by
/// value.
fn between_blocks<R: Registry>(
    codec: &mut FrameCodec<R>,
    frame: u64,
    (recorded, route): (EncodedBlock<'_>, Route),
    actual: EncodedBlock<'_>,
    budget: &mut Budget,
) -> Result<Option<Mismatch>, CodecError> {
    let (event, limits) = (codec.table[route.index], codec.limits);
    let encoder = || Encoder::for_comparison(Vec::new(), limits);
    // Decoding the recorded events and encoding them again migrates them, and sorts their maps and sets.
    let payload = (codec.encode_anew(recorded, route, budget, encoder()))
        .map_err(|error| error.within(Step::Event(event.listing().name)))?;
    let recorded = EncodedBlock { index: route.index, count: recorded.count, payload: &payload };
    let compare = |codec: &FrameCodec<R>, actual: EncodedBlock<'_>| {
        let sides = [recorded, actual].map(|block| Values::of(block, codec.schema(), limits));
        first_difference(frame, event.listing().name, sides)
    };
    let Some(found) = compare(codec, actual)? else { return Ok(None) };

    // The difference may be only in the order of a map. The recorded events have all their maps sorted by
    // now, but the game's were encoded as for a file, which does not sort a map of an unrecognized type. So
    // sort those too, and compare again.
    let own = Route { version: event.version(), ..route };
    let Ok(sorted) = codec.encode_anew(actual, own, &mut Budget::new(limits), encoder()) else {
        return Ok(Some(found));
    };
    let in_any_order = compare(codec, EncodedBlock { payload: &sorted, ..actual })?;
    Ok(in_any_order.or((!found.is_reordered).then_some(found)))
}
