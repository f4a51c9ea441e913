//! Tells which lists of a state the encoder has sorted, because they come from hash tables. The bytes of such
//! a list look like those of a `Vec`, but its order means nothing.
//!
//! The encoder cannot just note their offsets, which change when a collection around them is sorted too. So
//! it writes a mark before each one, and this file takes the marks out again.

use super::node::Node;
use super::token::{SORTED, malformed, take_token};
use crate::encoding::error::Result;

/// The offsets of the sorted lists in one state, in ascending order.
pub struct SortedLists(Vec<u32>);

impl SortedLists {
    /// Takes the marks out of a state that was encoded with `Sorting::AndMark`, and returns the rest of its
    /// bytes too.
    pub fn take_from(mut marked: &[u8]) -> Result<(Vec<u8>, Self)> {
        let (mut bytes, mut offsets) = (Vec::with_capacity(marked.len()), Vec::new());
        while !marked.is_empty() {
            if let [SORTED, rest @ ..] = marked {
                offsets.push(bytes.len() as u32);
                marked = rest;
            }
            let start = marked;
            take_token(&mut marked).ok_or_else(malformed)?;
            bytes.extend_from_slice(&start[..start.len() - marked.len()]);
        }
        Ok((bytes, Self(offsets)))
    }

    pub fn contains(&self, list: Node<'_>) -> bool {
        self.0.binary_search(&list.offset()).is_ok()
    }
}
