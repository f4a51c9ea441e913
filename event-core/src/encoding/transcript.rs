//! The bytes of one value, with what the bytes alone do not show.

use core::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cursor::LayoutCursor;
use super::decoder::{DecodeMany, Decoder};
use super::encoder::Encoder;
use super::error::{Result, Step};
use super::layout::Layout;
use super::limits::{Budget, Limits};
use super::output::Output;
use super::place::ShapePosition;

#[derive(Default)]
pub struct Transcript {
    pub bytes: Vec<u8>,
    pub names: Vec<WrittenName>,
    /// In the order in which they ended.
    pub fields: Vec<WrittenField>,
    /// The offsets of the integers that only their type makes signed.
    zigzags: Vec<usize>,
    /// A part failed after it had written bytes.
    has_fragment: bool,
    /// The steps to where the cursor was lost, innermost first.
    pub path_to_loss: Vec<Step<'static>>,
}

#[derive(PartialEq)]
pub struct WrittenName {
    /// Where in the bytes the field or the variant starts.
    pub offset: usize,
    pub name: &'static str,
    pub is_variant: bool,
}

pub struct WrittenField {
    pub name: &'static str,
    pub bytes: Range<usize>,
    /// The names of its Rust type, and of that of its struct.
    pub types: [fn() -> &'static str; 2],
}

impl Transcript {
    pub fn of(value: &impl Serialize, limits: Limits) -> Result<Self> {
        // A cursor where `()` would do, so that each type's `serialize` is compiled once less.
        let layout = Layout::default();
        Self::following(value, limits, LayoutCursor::new(&layout, 0, 0))
    }

    pub fn following(
        value: &impl Serialize,
        limits: Limits,
        start: impl ShapePosition,
    ) -> Result<Self> {
        let mut encoder = Encoder::new(Self::default(), limits);
        encoder.value_from(start, value)?;
        Ok(encoder.output)
    }

    /// Reads `bytes` as one `T`, and writes that again.
    pub fn of_reread<T: Serialize + DeserializeOwned>(
        bytes: &[u8],
        budget: &mut Budget,
    ) -> Result<Self> {
        let (mut decoder, mut value) = (Decoder::new(bytes, *budget), Vec::new());
        T::decode_many(&mut decoder, 1, &mut value)?;
        *budget = decoder.finish()?;
        Self::of(&value[0], budget.limits)
    }

    /// Whether the two would be one value if their bytes were, the order of collections aside.
    pub fn has_meaning_of(&self, other: &Self) -> bool {
        if self.has_fragment || other.has_fragment {
            false
        } else if self.bytes == other.bytes {
            self.names == other.names && self.zigzags == other.zigzags
        } else {
            self.has_names_of(other) && self.zigzags.len() == other.zigzags.len()
        }
    }

    /// The order is left out, since that of a hash map differs from one map to the next.
    pub fn has_names_of(&self, other: &Self) -> bool {
        let sorted = |transcript: &Self| {
            let mut names = Vec::from_iter(transcript.names.iter().map(|written| written.name));
            names.sort_unstable();
            names
        };
        sorted(self) == sorted(other)
    }
}

impl Output for Transcript {
    const WANTS_PATH_TO_LOSS: bool = true;

    type Unordered = ();

    fn put(&mut self, bytes: &[u8]) {
        self.bytes.put(bytes);
    }

    fn name(&mut self, name: &'static str, is_variant: bool) {
        self.names.push(WrittenName { offset: self.bytes.len(), name, is_variant });
    }

    fn end_field(&mut self, name: &'static str, start: usize, types: [fn() -> &'static str; 2]) {
        self.fields.push(WrittenField { name, bytes: start..self.bytes.len(), types });
    }

    fn zigzag(&mut self) {
        self.zigzags.push(self.bytes.len());
    }

    fn mark(&self) -> usize {
        self.bytes.len()
    }

    fn abandon(&mut self, part: usize) {
        self.has_fragment |= self.bytes.len() > part;
    }

    fn lost_within(&mut self, step: Step<'static>) {
        self.path_to_loss.push(step);
    }
}
