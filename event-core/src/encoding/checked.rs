//! Encodes events, and refuses any event that its type's `Deserialize` would not read back correctly.
//!
//! There are three checks, each slower than the one before. A value is accepted as soon as it passes one.
//!
//! 1. A [`Signature`] checks that `Serialize` makes exactly the calls that the type's layout expects.
//!    Nearly every value passes.
//! 2. A [`LayoutCursor`] also accepts a value that omits or adds names, such as a struct written as a
//!    tuple.
//! 3. Any other value, such as one that writes bytes and reads a `Vec<u8>`, is decoded and encoded again.
//!    Both encodings must agree.
//!
//! `docs/architecture.md` says how much time the faster checks save.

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

/// Encodes values of one type, and checks that each can be read back.
///
/// Like [`DecodeMany`](super::decoder::DecodeMany), this is a trait so that rustc compiles the loop in
/// the codegen unit of the type, where the type's serde code can be inlined.
pub trait EncodeChecked: Sized {
    /// Appends `values` to the output of `to`. `line` is the index in `layout` at which the serializer calls
    /// expected for their type start. After an error the output may end in a partial value, which the caller
    /// must truncate.
    fn encode_checked(values: &[Self], layout: &Layout, line: usize, to: &mut Encoder) -> Result;
}

impl<T: Serialize + DeserializeOwned> EncodeChecked for T {
    #[inline(never)]
    fn encode_checked(values: &[T], layout: &Layout, line: usize, to: &mut Encoder) -> Result {
        let start = Signature::new(layout, line, to.budget.limits.depth);
        let mut left = values;
        while let [value, rest @ ..] = left {
            let before = Progress::of(to);
            if to.value_from(start, value)?.leave(start).is_lost() {
                before.restore(to);
                return encode_unusual(left, layout, line, to);
            }
            left = rest;
        }
        Ok(())
    }
}

/// The length of an encoder's output and its count of elements, kept so that a value can be taken back if its
/// serializer calls were not the expected ones.
struct Progress {
    len: usize,
    elements: usize,
}

impl Progress {
    #[inline]
    fn of(encoder: &Encoder) -> Self {
        Self { len: encoder.output.len(), elements: encoder.budget.elements }
    }

    #[inline]
    fn restore(self, encoder: &mut Encoder) {
        encoder.output.truncate(self.len);
        encoder.budget.elements = self.elements;
    }
}

/// Appends `values` using the two slower checks: comparing each serializer call with the one that `layout`
/// expects, and, if that fails, decoding the value again. It takes over from the first value that fails the
/// fast check, which compares only a hash of the calls.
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
        let before = Progress::of(to);
        if to.value_from(start, value)?.leave(start).is_lost() {
            before.restore(to);
            let written = Transcript::following(value, limits, start)?;
            let left = read_back(&written, Transcript::of_reread::<T>, layout, line, to.budget)?;
            // The transcript has hash maps in iteration order, so write the value again, this time
            // sorted. Reading back has already counted the value, so this write gets a temporary budget.
            to.budget = Budget::new(limits);
            to.value_from(start, value)?;
            to.budget = left;
        }
    }
    Ok(())
}

/// Checks that the bytes in `written` decode to a value that is written in the same way again. Returns
/// `left`, the caller's budget, with that value's elements counted against it.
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
            // Use the decoder's count of elements, which can differ from the encoder's.
            left.elements = budget.elements;
            Ok(left)
        }
        // Report an exceeded limit only if it is the depth limit, or if the bytes have the structure that
        // `layout` expects. Otherwise misplaced bytes were probably read as a huge length, and the fault is
        // in the type's serde code.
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

/// Decodes one value by the entries of `layout` from index `line`, without its Rust type, and returns a
/// hash of its content. The order of the items in a collection does not affect the hash.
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
            Wire::Name | Wire::NeedsReadBack => {}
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
