//! serde has no sets, and does not say whether a map has an order. The name of the type does.

use core::any::type_name;

/// Whether `I` is a hash map or a hash set of std or hashbrown, or an iterator over one.
#[inline]
pub fn is_unordered<I>() -> bool {
    // The compiler folds this test, so that a `Vec` or a slice pays nothing.
    let name = type_name::<I>();
    !name.starts_with("&alloc::") && !name.starts_with("&[") && names_a_hash_table(name)
}

fn names_a_hash_table(mut name: &str) -> bool {
    loop {
        name = name.trim_start_matches('&');
        name = name.strip_prefix("mut ").unwrap_or(name);
        // An adapter's first parameter is the iterator that it adapts.
        match name.strip_prefix("core::iter::adapters::").and_then(|rest| rest.split_once('<')) {
            Some((_, adapted)) => name = adapted,
            None => break,
        }
    }
    name.starts_with("std::collections::hash::") || name.starts_with("hashbrown::")
}

/// Sorts the encoded items at the end of `bytes`, each of which begins at one of `starts`.
pub fn sort_items(bytes: &mut Vec<u8>, starts: &[usize]) {
    let &[first, _, ..] = starts else { return };
    let unsorted = bytes.split_off(first);
    let ends = starts[1..].iter().map(|end| end - first).chain([unsorted.len()]);
    let items = starts.iter().zip(ends).map(|(start, end)| &unsorted[start - first..end]);
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.iter().for_each(|item| bytes.extend_from_slice(item));
}
