//! What the decoder notes as it reads, for the check that a load loses nothing.

use alloc::collections::BTreeSet;
use core::ops::Range;

use super::node::Node;

/// What became of a state's values.
#[derive(Default)]
pub struct Reading {
    /// The offsets of the values that were passed over, in order.
    pub unread: Vec<u32>,
    /// The values that serde took into a buffer of its own, as it does for `flatten`, `tag` and `untagged`,
    /// in order. What it drops from there does not show in `unread`.
    pub buffered: Vec<Range<u32>>,
    /// The offsets of what was read as a set or a map, in order. Those keep only one of two equal keys.
    pub keyed: Vec<u32>,
    /// The offsets of those in which two keys were read as one variant.
    pub merged: BTreeSet<u32>,
}

impl Reading {
    pub fn is_unread(&self, value: Node<'_>) -> bool {
        self.unread.binary_search(&value.offset()).is_ok()
    }

    pub fn is_buffered(&self, value: Node<'_>) -> bool {
        let earlier = self.buffered.partition_point(|range| range.start <= value.offset());
        self.buffered[..earlier].last().is_some_and(|range| range.contains(&value.offset()))
    }

    pub fn is_keyed(&self, value: Node<'_>) -> bool {
        self.keyed.binary_search(&value.offset()).is_ok()
    }
}
