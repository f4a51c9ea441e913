//! The slower way to follow a layout, which compares each serializer call with the next entry.
//!
//! Unlike a `Signature`, it accepts a `Serialize` that omits or adds field names, and it notices a
//! mismatch at the call that causes it, so that an error can give the path.

use super::layout::{Expected, Layout, Wire, name_hash};
use super::place::ShapePosition;

/// A place in a layout (the list of serializer calls expected for a type). It compares each call with the
/// next entry as soon as the call is made.
#[derive(Clone, Copy)]
pub struct LayoutCursor<'a> {
    /// The expected serializer calls, from the next one on. It is empty once a call has not matched.
    ahead: &'a [Expected],
    /// How many levels of the depth limit the decoder will have left at the start of the current value,
    /// element or payload. This is tracked here because `Deserialize` may nest more deeply than `Serialize`
    /// does.
    levels: isize,
    layout: &'a Layout,
}

impl<'a> LayoutCursor<'a> {
    pub fn new(layout: &'a Layout, line: usize, depth_limit: usize) -> Self {
        let levels = depth_limit.try_into().unwrap_or(isize::MAX);
        Self { ahead: &layout.lines[line..], levels, layout }
    }

    /// Skips any field names that are expected next. If the entry after them is of the kind `wire`, returns
    /// the entries from that one on. Otherwise returns an empty slice.
    #[inline]
    fn find(self, wire: Wire) -> &'a [Expected] {
        match self.ahead {
            [next, ..] if next.wire == wire => self.ahead,
            ahead => find_after_names(ahead, wire),
        }
    }

    /// Returns a cursor for the content of an option, a collection or a variant. That content's entries start
    /// at index `line` of the layout, and it nests `depth` levels deeper than this cursor.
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
            ahead => skip_to_name(ahead, name),
        };
        Self { ahead, ..self }
    }

    #[inline]
    fn enter(self, wire: Wire) -> (Self, Self) {
        let [branch, ahead @ ..] = self.find(wire) else { return (self.lost(), self.lost()) };
        (self.content(branch.content, branch.depth), Self { ahead, ..self })
    }

    #[inline]
    fn enter_variant(self, index: u32, name: &str) -> (Self, Self) {
        let name = name_hash(name);
        if let [branch, ahead @ ..] = self.find(Wire::Enum)
            && index < branch.variants
            && let Some(variant) = self.layout.lines.get(branch.content + index as usize)
            && variant.hash == name
        {
            (self.content(variant.content, branch.depth + variant.depth), Self { ahead, ..self })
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

/// Skips the names at the start of `ahead`. Returns the rest if it starts with `wire`, and otherwise an
/// empty slice. `Serialize` may omit names that `Deserialize` has, as when it writes a struct as a tuple.
#[cold]
fn find_after_names(ahead: &[Expected], wire: Wire) -> &[Expected] {
    match &ahead[count_names(ahead)..] {
        found @ [next, ..] if next.wire == wire => found,
        _ => &[],
    }
}

/// Handles a field that `Serialize` writes when its name is not the next of the expected entries `ahead`.
/// Returns the entries that are expected after that name.
///
/// If `name` comes later in a run of names, `Serialize` omitted the names of outer fields, which are
/// skipped. If no name is expected here, the extra name is ignored. Any other name is a mismatch, and the
/// result is empty.
#[cold]
fn skip_to_name(ahead: &[Expected], name: u64) -> &[Expected] {
    let names = &ahead[..count_names(ahead)];
    match names.iter().position(|next| next.hash == name) {
        Some(found) => &ahead[found + 1..],
        None if names.is_empty() => ahead,
        None => &[],
    }
}
