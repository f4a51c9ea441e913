//! A place that hashes the calls of a line, and compares once, at its end.
//!
//! The calls of a derived `Serialize` are constants, so the compiler computes the hash, and a struct
//! of any size costs one comparison.

use super::layout::{Expected, Layout, Wire, name_hash, sign};
use super::place::ShapePosition;

/// Past every layout, with room to go on counting.
const LOST: usize = usize::MAX / 2;

#[derive(Clone, Copy)]
pub struct Signature<'a> {
    lines: &'a [Expected],
    /// Each call stands for one entry. Only the hash says whether they were the right ones.
    at: usize,
    hash: u64,
    /// How many levels the reader has left at the start of this line.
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
        let fork = self.lines.get(self.at);
        (self.content(fork.map(|fork| (fork.content, fork.depth))), self.scalar(wire))
    }

    #[inline]
    fn enter_variant(self, index: u32, name: &str) -> (Self, Self) {
        let found = if let Some(fork) = self.lines.get(self.at)
            && index < fork.variants
            && let Some(variant) = self.lines.get(fork.content + index as usize)
            && variant.hash == name_hash(name)
        {
            Some((variant.content, fork.depth + variant.depth))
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
