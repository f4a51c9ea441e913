//! A place that looks at each call, so it can allow for missing names and say where it was lost.

use super::layout::{Expected, Layout, Wire, name_hash};
use super::place::ShapePosition;

#[derive(Clone, Copy)]
pub struct LayoutCursor<'a> {
    /// Empty once lost.
    ahead: &'a [Expected],
    /// How many levels the reader has left at the start of this line. It may nest more than the
    /// writer does.
    levels: isize,
    layout: &'a Layout,
}

impl<'a> LayoutCursor<'a> {
    pub fn new(layout: &'a Layout, line: usize, depth_limit: usize) -> Self {
        let levels = depth_limit.try_into().unwrap_or(isize::MAX);
        Self { ahead: &layout.lines[line..], levels, layout }
    }

    /// What is ahead, from its first entry on if that is `wire`, or else nothing.
    #[inline]
    fn find(self, wire: Wire) -> &'a [Expected] {
        match self.ahead {
            [next, ..] if next.wire == wire => self.ahead,
            ahead => find_after_names(ahead, wire),
        }
    }

    #[inline]
    fn content(self, line: usize, depth: isize) -> Self {
        let ahead = self.layout.lines.get(line..).unwrap_or_default();
        Self { ahead, levels: self.levels - depth, ..self }
    }
}

impl ShapePosition for LayoutCursor<'_> {
    #[inline]
    fn is_lost(self) -> bool {
        self.ahead.is_empty()
    }

    #[inline]
    fn lost(self) -> Self {
        Self { ahead: &[], ..self }
    }

    #[inline]
    fn scalar(self, wire: Wire) -> Self {
        let ahead = match self.ahead {
            [next, rest @ ..] if next.wire == wire => rest,
            ahead => find_after_names(ahead, wire).get(1..).unwrap_or_default(),
        };
        Self { ahead, ..self }
    }

    #[inline]
    fn field(self, name: &str) -> Self {
        let name = name_hash(name);
        let ahead = match self.ahead {
            [next, rest @ ..] if next.hash == name => rest,
            ahead => pass_other_name(ahead, name),
        };
        Self { ahead, ..self }
    }

    #[inline]
    fn enter(self, wire: Wire) -> (Self, Self) {
        let [fork, ahead @ ..] = self.find(wire) else { return (self.lost(), self.lost()) };
        (self.content(fork.content, fork.depth), Self { ahead, ..self })
    }

    #[inline]
    fn enter_variant(self, index: u32, name: &str) -> (Self, Self) {
        let name = name_hash(name);
        if let [fork, ahead @ ..] = self.find(Wire::Enum)
            && index < fork.variants
            && let Some(variant) = self.layout.lines.get(fork.content + index as usize)
            && variant.hash == name
        {
            (self.content(variant.content, fork.depth + variant.depth), Self { ahead, ..self })
        } else {
            (self.lost(), self.lost())
        }
    }

    #[inline]
    fn leave(self, next: Self) -> Self {
        match self.find(Wire::End) {
            [end, ..] if end.depth <= self.levels => next,
            _ => next.lost(),
        }
    }
}

fn count_names(ahead: &[Expected]) -> usize {
    ahead.iter().take_while(|next| next.wire == Wire::Name).count()
}

/// A writer need not name what the reader names, as when it writes a struct as a tuple.
#[cold]
fn find_after_names(ahead: &[Expected], wire: Wire) -> &[Expected] {
    match &ahead[count_names(ahead)..] {
        found @ [next, ..] if next.wire == wire => found,
        _ => &[],
    }
}

/// The writer may have left out the names of outer fields, or name what the reader does not.
#[cold]
fn pass_other_name(ahead: &[Expected], name: u64) -> &[Expected] {
    let names = &ahead[..count_names(ahead)];
    match names.iter().position(|next| next.hash == name) {
        Some(found) => &ahead[found + 1..],
        None if names.is_empty() => ahead,
        None => &[],
    }
}
