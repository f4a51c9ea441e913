//! Checks that a state which was just stored would load as the same state.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::compare::first_difference;
use super::decoder::StateDecoder;
use super::encoder::{Sorting, encode, encode_to_check, encode_with_hazards};
use super::losses::{Rules, check_for_losses};
use super::node::{Document, Node};
use super::notes::FormCounts;
use super::path::without_elements;
use crate::encoding::error::{CodecError, CodecErrorKind, Result, Step};
use crate::mismatch::Mismatch;

/// Finds every loss that the state's `Serialize` shows. A list may come back in another order, as one
/// does that is filled from a hash set. Returns how much of the limit on memory the state takes.
pub fn check_read_back<T: Serialize + DeserializeOwned>(
    state: &T,
    stored: Node<'_>,
    rules: Rules,
) -> Result<usize> {
    let mut decoder = StateDecoder::new(stored, rules.memory);
    let copy = (decoder.run::<Box<T>>())
        .map_err(|error| find_hazard(state, &error, rules).unwrap_or(error).on_reading_back())?;
    let sides = [&*copy, state];
    if let Some(in_order) = difference(sides, Sorting::ToCompare)?
        && let Some(in_any_order) = difference(sides, Sorting::AlsoLists)?
    {
        // Only the first has the true indexes in its path.
        let Mismatch { path, recorded, actual, .. } =
            if in_order.is_reordered { in_any_order } else { in_order };
        let message = format!("it is {actual}, but would read back as {recorded}");
        return Err(CodecError::unsupported(message).within(Step::Event(&path)));
    }
    // Only from its own buffer can serde read one variant as another.
    if !decoder.reading.buffered.is_empty() {
        let mut tally = FormCounts::default();
        encode_to_check(&*copy, Sorting::Nothing, Some(&mut tally))?;
        tally.count_down();
        encode_to_check(state, Sorting::Nothing, Some(&mut tally))?;
    }
    check_for_losses(stored, &*copy, &decoder.reading, rules).map(|_| decoder.memory_spent)
}

/// A stored state, decoded again. This reads a state back in two halves, which need not run in the same frame,
/// and with no access to the state that was stored.
pub struct DecodedCopy<T> {
    copy: Box<T>,
    /// Whether serde read a part from a buffer of its own, as it does under `flatten`, `tag` and `untagged`.
    was_buffered: bool,
    /// The share of the limit on memory that the copy takes.
    pub share_of_memory: f64,
}

impl<T: Serialize + DeserializeOwned> DecodedCopy<T> {
    /// Decodes the state that `stored` starts with. This build must have written those bytes.
    pub fn of(stored: &[u8], rules: Rules) -> Result<Self> {
        let mut decoder = StateDecoder::of_bytes(stored, 0, rules.memory);
        let copy = decoder.run().map_err(CodecError::on_reading_back)?;
        Ok(Self {
            copy,
            was_buffered: !decoder.reading.buffered.is_empty(),
            share_of_memory: decoder.memory_spent as f64 / rules.memory as f64,
        })
    }

    /// Whether the copy is known to equal the state that `stored` starts with. If this is false, only
    /// [`check_read_back`] can tell: a list may have come back in another order, which is no loss, or one
    /// `untagged` variant as another with the same bytes, which is a loss.
    pub fn is_surely_the_same(&self, stored: &[u8]) -> bool {
        let mut rewritten = Vec::with_capacity(stored.len());
        !self.was_buffered
            && encode(&*self.copy, &mut rewritten).is_ok()
            && stored.starts_with(&rewritten)
    }
}

fn difference<T: Serialize>([left, right]: [&T; 2], sorting: Sorting) -> Result<Option<Mismatch>> {
    let (left, right) =
        (encode_to_check(left, sorting, None)?, encode_to_check(right, sorting, None)?);
    if left == right {
        return Ok(None);
    }
    let (left, right) = (Document::of(left)?, Document::of(right)?);
    Ok(first_difference(0, [left.root(), right.root()], None))
}

/// An error from serde's own buffer has a path only as far as the buffer. This looks inside there for a
/// value that serde is known not to read back, and names that.
fn find_hazard<T: Serialize + DeserializeOwned>(
    state: &T,
    error: &CodecError,
    rules: Rules,
) -> Option<CodecError> {
    let (bytes, hazards) = encode_with_hazards(state).ok()?;
    let document = Document::of(bytes).ok()?;
    let failed_at = without_elements(error.path());
    let mut decoder = StateDecoder::new(document.root(), rules.memory);
    decoder.hazards = &hazards;
    let found = decoder.run::<Box<T>>().err()?;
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
