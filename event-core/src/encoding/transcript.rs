//! A detailed record of how one value was serialized.
//!
//! Discovery and the slowest check of the encoder both write a value, decode it, and write it again. They
//! compare the two transcripts to learn whether the value survived.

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

/// The encoded bytes of one value, with what the bytes do not show, such as the names of its fields and
/// variants. Hash maps are left in their iteration order.
#[derive(Default)]
pub struct Transcript {
    pub bytes: Vec<u8>,
    pub names: Vec<WrittenName>,
    /// The named fields, in the order in which they ended, so an inner field comes before the one that
    /// holds it.
    pub fields: Vec<WrittenField>,
    /// The offsets of the zigzag-encoded signed integers, whose bytes would be other numbers if read as
    /// unsigned.
    zigzags: Vec<usize>,
    /// Whether a field or an element failed after it had written some bytes, which are still in `bytes`.
    has_fragment: bool,
    /// The steps of the path to where the value's serializer calls first differed from the expected ones,
    /// innermost first.
    pub path_to_loss: Vec<Step<'static>>,
}

#[derive(PartialEq)]
pub struct WrittenName {
    /// The offset in the transcript's bytes at which the field or the variant starts.
    pub offset: usize,
    pub name: &'static str,
    pub is_variant: bool,
}

pub struct WrittenField {
    pub name: &'static str,
    pub bytes: Range<usize>,
    /// Functions that return the Rust type names of the field and of the struct that holds it.
    pub types: [fn() -> &'static str; 2],
}

impl Transcript {
    pub fn of(value: &impl Serialize, limits: Limits) -> Result<Self> {
        // The serializer calls are not checked here, so `()`, which checks nothing, would do for `start`. But
        // each type's `serialize` is already compiled for a `LayoutCursor`, and using one saves compiling
        // another copy.
        let layout = Layout::default();
        Self::following(value, limits, LayoutCursor::new(&layout, 0, 0))
    }

    /// Serializes `value` into a transcript, and compares its serializer calls with the expected ones from
    /// `start` on. If they differ, `path_to_loss` shows where.
    pub fn following(
        value: &impl Serialize,
        limits: Limits,
        start: impl ShapePosition,
    ) -> Result<Self> {
        let mut encoder = Encoder::new(Self::default(), limits);
        encoder.value_from(start, value)?;
        Ok(encoder.output)
    }

    /// Decodes `bytes` as one `T`, and returns the transcript of serializing that value again.
    pub fn of_reread<T: Serialize + DeserializeOwned>(
        bytes: &[u8],
        budget: &mut Budget,
    ) -> Result<Self> {
        let (mut decoder, mut value) = (Decoder::new(bytes, *budget), Vec::new());
        T::decode_many(&mut decoder, 1, &mut value)?;
        *budget = decoder.finish()?;
        Self::of(&value[0], budget.limits)
    }

    /// Returns whether the two transcripts agree in what their bytes do not show: the names, and which
    /// integers are signed. The caller must compare the bytes itself.
    ///
    /// If the bytes differ, a collection may have been reordered, so offsets are ignored. A transcript
    /// that holds a partly written value agrees with nothing.
    pub fn has_meaning_of(&self, other: &Self) -> bool {
        if self.has_fragment || other.has_fragment {
            false
        } else if self.bytes == other.bytes {
            self.names == other.names && self.zigzags == other.zigzags
        } else {
            self.has_names_of(other) && self.zigzags.len() == other.zigzags.len()
        }
    }

    /// Returns whether both transcripts have the same names of fields and variants. Their order is
    /// ignored, since two equal hash maps may iterate differently.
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
