//! The fast way to follow a layout. It hashes the serializer calls of a line of the layout, and compares
//! the hash once, at the end of that line.
//!
//! A derived `Serialize` always makes the same calls for a struct, so the compiler computes the hash at
//! compile time, and checking a struct of any size costs one comparison.

use super::layout::{Expected, Layout, Wire, name_hash, sign};
use super::place::ShapePosition;

/// The value of `Signature::at` once the serializer calls are known to differ from the expected ones. It is
/// past the end of any list of expected calls, and far enough from `usize::MAX` that further calls can keep
/// adding to it.
const LOST: usize = usize::MAX / 2;

/// A place in a layout (the list of serializer calls expected for a type). It only counts and hashes the
/// calls as they are made. At the end of a value, an element or a payload, `leave` compares that hash with
/// the expected one.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    lines: &'a [Expected],
    /// The index in `lines` of the next expected serializer call. Each call advances it by one without
    /// checking the entry; only the hash shows whether the calls were the expected ones.
    at: usize,
    /// The hash of the serializer calls since the start of the current value, element or payload.
    hash: u64,
    /// How many levels of the depth limit the decoder will have left at the start of the current value,
    /// element or payload.
    levels: isize,
}

impl<'a> Signature<'a> {
    #[inline]
    pub fn new(layout: &'a Layout, line: usize, depth_limit: usize) -> Self {
        let levels = depth_limit.try_into().unwrap_or(isize::MAX);
        Self { lines: &layout.lines, at: line, hash: 0, levels }
    }

    #[inline]
    fn after(self, call: Expected) -> Self {
        Self { at: self.at.wrapping_add(1), hash: sign(self.hash, call), ..self }
    }

    /// Returns the place at the start of the content of an option, a collection or a variant. `found` has the
    /// index in `lines` of the content's first entry, and how many levels deeper it nests. `None` gives a
    /// place that is marked as a mismatch.
    #[inline]
    fn content(self, found: Option<(usize, isize)>) -> Self {
        let (at, depth) = found.unwrap_or((LOST, 0));
        Self { at, hash: 0, levels: self.levels - depth, ..self }
    }
}

impl ShapePosition for Signature<'_> {
    #[inline]
    fn is_lost(self) -> bool {
        self.at >= LOST
    }

    #[inline]
    fn lost(self) -> Self {
        Self { at: LOST, ..self }
    }

    #[inline]
    fn scalar(self, wire: Wire) -> Self {
        self.after(Expected::new(wire))
    }

    #[inline]
    fn field(self, name: &str) -> Self {
        self.after(Expected::named(name))
    }

    #[inline]
    fn enter(self, wire: Wire) -> (Self, Self) {
        let branch = self.lines.get(self.at);
        (self.content(branch.map(|branch| (branch.content, branch.depth))), self.scalar(wire))
    }

    #[inline]
    fn enter_variant(self, index: u32, name: &str) -> (Self, Self) {
        let found = if let Some(branch) = self.lines.get(self.at)
            && index < branch.variants
            && let Some(variant) = self.lines.get(branch.content + index as usize)
            && variant.hash == name_hash(name)
        {
            Some((variant.content, branch.depth + variant.depth))
        } else {
            None
        };
        (self.content(found), self.scalar(Wire::Enum))
    }

    #[inline]
    fn leave(self, next: Self) -> Self {
        match self.lines.get(self.at) {
            Some(end) if end.hash == Expected::end_hash(self.hash) && end.depth <= self.levels => {
                next
            }
            _ => next.lost(),
        }
    }
}
