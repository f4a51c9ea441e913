//! Writes only what has the reader's shape.
//!
//! There are three checks, each slower than the last. Nearly every value makes exactly the calls
//! that its layout expects, which a [`Signature`] shows. A [`LayoutCursor`] also accepts one that leaves
//! out names or adds them. Any other, such as one that writes bytes and reads a `Vec<u8>`, must be
//! read back the same. `docs/architecture.md` has what each one saves.

use core::hash::{Hash, Hasher};
use std::hash::DefaultHasher;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::cursor::LayoutCursor;
use super::decoder::Decoder;
use super::encoder::Encoder;
use super::error::{CodecError, CodecErrorKind, Result};
use super::layout::{Layout, Wire};
use super::limits::Budget;
use super::place::ShapePosition;
use super::signature::Signature;
use super::transcript::Transcript;

/// A trait for the reason that [`DecodeMany`](super::decoder::DecodeMany) is one.
pub trait EncodeChecked: Sized {
    /// Appends values of the type whose shape starts at `line` of `layout`. After an error the
    /// output ends in a part of one, which the caller must cut off.
    fn encode_checked(values: &[Self], layout: &Layout, line: usize, to: &mut Encoder) -> Result;
}

impl<T: Serialize + DeserializeOwned> EncodeChecked for T {
    #[inline(never)]
    fn encode_checked(values: &[T], layout: &Layout, line: usize, to: &mut Encoder) -> Result {
        let start = Signature::new(layout, line, to.budget.limits.depth);
        for (index, value) in values.iter().enumerate() {
            if !append_if_expected(value, start, to)? {
                return encode_unusual(&values[index..], layout, line, to);
            }
        }
        Ok(())
    }
}

#[inline]
fn append_if_expected(
    value: &impl Serialize,
    start: impl ShapePosition,
    to: &mut Encoder,
) -> Result<bool> {
    let (len, elements) = (to.output.len(), to.budget.elements);
    let is_lost = to.value_from(start, value)?.leave(start).is_lost();
    if is_lost {
        to.output.truncate(len);
        to.budget.elements = elements;
    }
    Ok(!is_lost)
}

#[cold]
#[inline(never)]
fn encode_unusual<T: Serialize + DeserializeOwned>(
    values: &[T],
    layout: &Layout,
    line: usize,
    to: &mut Encoder,
) -> Result {
    let limits = to.budget.limits;
    let start = LayoutCursor::new(layout, line, limits.depth);
    for value in values {
        if !append_if_expected(value, start, to)? {
            let written = Transcript::following(value, limits, start)?;
            let left = read_back(&written, Transcript::of_reread::<T>, layout, line, to.budget)?;
            // A transcript keeps the order of a hash map, so the value is written once more, sorted.
            to.budget = Budget::new(limits);
            to.value_from(start, value)?;
            to.budget = left;
        }
    }
    Ok(())
}

/// Checks that a value reads back the same, and returns what is left of the budget after it.
fn read_back(
    written: &Transcript,
    reread: fn(&[u8], &mut Budget) -> Result<Transcript>,
    layout: &Layout,
    line: usize,
    mut left: Budget,
) -> Result<Budget> {
    let (mut budget, limits) = (left, left.limits);
    let content = |transcript: &Transcript| {
        let mut decoder = Decoder::new(&transcript.bytes, Budget::new(limits));
        let hash = hash_line(layout, line, &mut decoder, limits.depth)?;
        decoder.finish().map(|_| hash)
    };
    let is_same = |again: &Transcript| {
        again.has_meaning_of(written)
            && content(written).is_ok_and(|hash| content(again) == Ok(hash))
    };
    match reread(&written.bytes, &mut budget) {
        Ok(again) if is_same(&again) => {
            // These are the elements that the reader counts, which the writer's may not be.
            left.elements = budget.elements;
            Ok(left)
        }
        // Misplaced bytes can pass for a huge length, which is no fault of the limits.
        Err(error)
            if error.kind() == CodecErrorKind::OverLimit
                && (error.limit() == Some("depth") || content(written).is_ok()) =>
        {
            Err(error)
        }
        _ => {
            let error = CodecError::unsupported(
                "this value could not be read back, since `Serialize` writes it otherwise than \
                 `Deserialize` reads it; look for `skip_deserializing`, `skip_serializing_if`, a \
                 `serialize_with` that has no twin, or a length that is not the true one",
            );
            Err(written.path_to_loss.iter().fold(error, |error, &step| error.within(step)))
        }
    }
}

/// Reads a line by the layout alone. The order within a collection does not show in the hash.
fn hash_line(layout: &Layout, line: usize, from: &mut Decoder<'_>, levels: usize) -> Result<u64> {
    fn scalar<'de, T: Deserialize<'de> + Hash>(
        from: &mut Decoder<'de>,
        hash: &mut DefaultHasher,
    ) -> Result<T> {
        from.scalar::<T>().inspect(|value| value.hash(hash))
    }

    let hash = &mut DefaultHasher::new();
    let content = |line, from: &mut Decoder<'_>, depth: isize| {
        let levels = (0..depth).try_fold(levels, |levels, _| from.budget.descend(levels))?;
        hash_line(layout, line, from, levels)
    };
    for next in &layout.lines[line..] {
        match next.wire {
            Wire::End => break,
            Wire::Name | Wire::Doubt => {}
            Wire::Option => {
                if scalar(from, hash)? {
                    content(next.content, from, next.depth)?.hash(hash);
                }
            }
            Wire::Collection => {
                let mut sum = 0_u64;
                for _ in 0..from.collection_len()? {
                    sum = sum.wrapping_add(content(next.content, from, next.depth)?);
                }
                sum.hash(hash);
            }
            Wire::Enum => {
                let variants = &layout.lines[next.content..][..next.variants as usize];
                let variant = (variants.get(scalar::<u32>(from, hash)? as usize))
                    .ok_or_else(|| CodecError::invalid("there is no such variant"))?;
                content(variant.content, from, next.depth + variant.depth)?.hash(hash);
            }
            Wire::Bool => _ = scalar::<bool>(from, hash)?,
            Wire::U8 | Wire::I8 => _ = scalar::<u8>(from, hash)?,
            Wire::U16 | Wire::I16 => _ = scalar::<u16>(from, hash)?,
            Wire::U32 | Wire::I32 => _ = scalar::<u32>(from, hash)?,
            Wire::U64 | Wire::I64 => _ = scalar::<u64>(from, hash)?,
            Wire::U128 | Wire::I128 => _ = scalar::<u128>(from, hash)?,
            Wire::F32 => _ = scalar::<[u8; 4]>(from, hash)?,
            Wire::F64 => _ = scalar::<[u8; 8]>(from, hash)?,
            Wire::Char => _ = scalar::<char>(from, hash)?,
            Wire::String => _ = scalar::<&str>(from, hash)?,
            Wire::Bytes => _ = scalar::<&[u8]>(from, hash)?,
        }
    }
    Ok(hash.finish())
}
