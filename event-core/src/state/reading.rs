//! What the decoder notes while it reads a stored state. `losses` uses these notes to check that the load has
//! lost nothing.

use alloc::collections::BTreeSet;
use core::ops::Range;

use super::node::Node;

/// The values of a stored state that may have been lost or changed while it was decoded. Each value is
/// identified by its byte offset in the stored state.
#[derive(Default)]
pub struct Reading {
    /// The offsets, in ascending order, of the values that the game's types skipped, such as unknown fields.
    pub unread: Vec<u32>,
    /// The byte ranges, in ascending order, of the values that serde copied into a temporary buffer to decode
    /// them from there, as it does for `flatten`, `tag` and `untagged`. The decoder cannot see what serde
    /// skips inside these values, so that is missing from `unread`.
    pub buffered: Vec<Range<u32>>,
    /// The offsets, in ascending order, of the values that were decoded as a set or a map. Such a collection
    /// keeps only one of two equal keys.
    pub keyed: Vec<u32>,
    /// The offsets of the sets and maps in which two stored keys were decoded as the same enum variant, as
    /// happens when one name is an alias of the other.
    pub merged: BTreeSet<u32>,
}

impl Reading {
    pub fn is_unread(&self, value: Node<'_>) -> bool {
        self.unread.binary_search(&value.offset()).is_ok()
    }

    /// Returns whether serde decoded `value` from a temporary copy, as it does under `flatten`, `tag` and
    /// `untagged`. `value` may have been copied alone or as a part of a larger value.
    pub fn is_buffered(&self, value: Node<'_>) -> bool {
        let earlier = self.buffered.partition_point(|range| range.start <= value.offset());
        self.buffered[..earlier].last().is_some_and(|range| range.contains(&value.offset()))
    }

    /// Returns whether something inside `value` may have lost data without the decoder's seeing it: whether
    /// it holds a set, a map, or a part that serde decoded from a temporary copy.
    pub fn may_narrow(&self, value: Node<'_>) -> bool {
        let inside = value.offset() + 1..value.offset() + value.bytes().len() as u32;
        let buffered = self.buffered.partition_point(|range| range.end <= inside.start);
        let keyed = self.keyed.partition_point(|&offset| offset < inside.start);
        self.buffered.get(buffered).is_some_and(|range| range.start < inside.end)
            || self.keyed.get(keyed).is_some_and(|offset| inside.contains(offset))
    }

    /// Returns whether `value` was decoded as a set or a map.
    pub fn is_keyed(&self, value: Node<'_>) -> bool {
        self.keyed.binary_search(&value.offset()).is_ok()
    }
}
