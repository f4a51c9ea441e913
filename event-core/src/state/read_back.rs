//! Checks that a state which was just stored would load as the same state.
//!
//! To *read back* a state is to decode its stored bytes into a copy, and to compare that copy with the
//! original. A state need not implement `PartialEq`, so the two are compared by serializing both. This finds
//! a `Serialize` and a `Deserialize` that disagree, as for a field with `skip_deserializing`. It cannot find
//! the loss of something that `Serialize` never writes.
//!
//! `check_read_back` is the full check, which needs the original state. `DecodedCopy` is a weaker check that
//! needs only the bytes, so it can run after the game has moved on.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::compare::first_difference;
use super::decoder::StateDecoder;
use super::encoder::{AnyState, Sorting, encode};
use super::losses::{Rules, check_for_losses};
use super::node::{Document, Node};
use super::notes::FormCounts;
use super::path::without_elements;
use super::probe::Prober;
use crate::encoding::error::{CodecError, CodecErrorKind, Result, Step};
use crate::mismatch::Mismatch;

/// Decodes `stored`, which was just encoded from `state`, and fails if the result differs from `state` in
/// anything that its `Serialize` writes. A list may come back in another order, since it may have been filled
/// from a hash set.
///
/// Returns how many bytes of the decoded state count toward the limit `rules.memory`.
pub fn check_read_back<T: Serialize + DeserializeOwned>(
    state: &T,
    stored: Node<'_>,
    rules: Rules,
) -> Result<usize> {
    check_any_state(state, decode_copy::<T>, Prober::new::<T>, stored, rules)
}

/// Decodes a copy of a state, as the type of the original.
type DecodeCopy<'a> = fn(&mut StateDecoder<'_>) -> Result<Box<dyn AnyState + 'a>>;

fn decode_copy<'a, T: Serialize + DeserializeOwned + 'a>(
    decoder: &mut StateDecoder<'_>,
) -> Result<Box<dyn AnyState + 'a>> {
    Ok(decoder.run::<Box<T>>()?)
}

/// Does the work of [`check_read_back`]. `decode_copy` and `new_prober` must be for the type of `state`.
fn check_any_state(
    state: &dyn AnyState,
    decode_copy: DecodeCopy<'_>,
    new_prober: fn(usize) -> Prober,
    stored: Node<'_>,
    rules: Rules,
) -> Result<usize> {
    let mut decoder = StateDecoder::new(stored, rules.memory);
    let copy = decode_copy(&mut decoder).map_err(|error| {
        find_hazard(state, decode_copy, &error, rules).unwrap_or(error).on_reading_back()
    })?;
    let sides = [&*copy, state];
    if let Some(in_order) = difference(sides, Sorting::ToCompare)?
        && let Some(in_any_order) = difference(sides, Sorting::AlsoLists)?
    {
        // Report the difference that was found with the lists unsorted, since sorting changes the indexes in
        // the path. But if that difference is only in the order of a list, it is harmless, so report the one
        // that remains after sorting.
        let Mismatch { path, recorded, actual, .. } =
            if in_order.is_reordered { in_any_order } else { in_order };
        let message = format!("it is {actual}, but would read back as {recorded}");
        return Err(CodecError::unsupported(message).within(Step::Event(&path)));
    }
    // The copy serializes to the same bytes as the original, but it may still be another value. An `untagged`
    // enum stores no variant name, so `Big(7_u32)` may have been decoded as `Small(7_u8)`. To catch that,
    // count the Rust types and variants in the copy, and then subtract those in the original, which fails if
    // a count would drop below zero. serde decodes every `untagged` enum from a temporary buffer, so the
    // check is not needed if nothing was buffered.
    if !decoder.reading.buffered.is_empty() {
        let mut form_counts = FormCounts::default();
        copy.encode_to_check(Sorting::Nothing, Some(&mut form_counts))?;
        form_counts.count_down();
        state.encode_to_check(Sorting::Nothing, Some(&mut form_counts))?;
    }
    check_for_losses(stored, &*copy, new_prober, &decoder.reading, rules)
        .map(|_| decoder.memory_spent)
}

/// A copy of a state, decoded from the bytes of a checkpoint, for the runner's *spot check*: an occasional,
/// cheaper test that a checkpoint would load.
///
/// The spot check has two halves, which can run in different frames: `of` decodes the copy, and
/// `is_surely_the_same` encodes it again and compares the bytes. Neither half needs the original state, which
/// later ticks have changed by then.
pub struct DecodedCopy<T> {
    copy: Box<T>,
    /// Whether serde buffered any part of the state (copied it into a temporary tree, and decoded it from
    /// there), as it does under `flatten`, `tag` and `untagged`.
    was_buffered: bool,
    /// The memory that the copy takes, as a fraction from 0 to 1 of the most that a decoded state may take.
    pub share_of_memory: f64,
}

impl<T: Serialize + DeserializeOwned> DecodedCopy<T> {
    /// Decodes the state that `stored` starts with. This build's encoder must have written those bytes, since
    /// their depth is not checked before they are decoded.
    pub fn of(stored: &[u8], rules: Rules) -> Result<Self> {
        let mut decoder = StateDecoder::of_bytes(stored, 0, rules.memory);
        let copy = decoder.run().map_err(CodecError::on_reading_back)?;
        Ok(Self {
            copy,
            was_buffered: !decoder.reading.buffered.is_empty(),
            share_of_memory: decoder.memory_spent as f64 / rules.memory as f64,
        })
    }

    /// Returns whether the copy is known to equal the state that `stored` starts with: it encodes to the same
    /// bytes, and serde buffered no part of it, as it would under `flatten`, `tag` or `untagged`.
    ///
    /// `false` does not prove a loss. The bytes may differ because a list came back in another order, which
    /// is harmless. And equal bytes prove nothing for a buffered value, since one `untagged` variant may have
    /// come back as another. Only [`check_read_back`] can decide those cases.
    pub fn is_surely_the_same(&self, stored: &[u8]) -> bool {
        let mut rewritten = Vec::with_capacity(stored.len());
        !self.was_buffered
            && encode(&*self.copy, &mut rewritten).is_ok()
            && stored.starts_with(&rewritten)
    }
}

/// Serializes two states with this sorting, and returns their first difference. The result has the value of
/// `left` as `recorded`, and the value of `right` as `actual`.
fn difference([left, right]: [&dyn AnyState; 2], sorting: Sorting) -> Result<Option<Mismatch>> {
    let (left, right) =
        (left.encode_to_check(sorting, None)?, right.encode_to_check(sorting, None)?);
    if left == right {
        return Ok(None);
    }
    let (left, right) = (Document::of(left)?, Document::of(right)?);
    Ok(first_difference(0, [left.root(), right.root()], None))
}

/// Looks for a more precise error than `error`, with which decoding the stored `state` has failed.
///
/// Under attributes such as `untagged`, serde copies a value into a temporary buffer, and decodes it from
/// there. If that fails, the error's path ends at the whole buffered value. This function searches that value
/// for a *hazard*: a part that serde is known not to read from its buffer, such as a `u128`. It returns an
/// error with the path of that part, or `None` if there is none.
fn find_hazard(
    state: &dyn AnyState,
    decode_copy: DecodeCopy<'_>,
    error: &CodecError,
    rules: Rules,
) -> Option<CodecError> {
    let (bytes, hazards) = state.encode_with_hazards().ok()?;
    let document = Document::of(bytes).ok()?;
    let failed_at = without_elements(error.path());
    let mut decoder = StateDecoder::new(document.root(), rules.memory);
    decoder.hazards = &hazards;
    let found = decode_copy(&mut decoder).err()?;
    let is_cause = found.kind() == CodecErrorKind::Unsupported
        && without_elements(found.path()).starts_with(&failed_at);
    is_cause.then(|| {
        found.with_message(format!(
            "{}; under `flatten`, `tag` and `untagged`, serde reads no 128-bit integer, and expects \
             text for a type such as `IpAddr`; use a plain enum or a nested struct, or store this \
             value as a string",
            error.message()
        ))
    })
}
