//! serde has no sets, and does not say whether a map has an order. The name of the type does.

use core::any::type_name;

/// Whether `I` is a hash map or a hash set of std or hashbrown, or an iterator over one.
pub fn is_unordered<I>() -> bool {
    let mut name = type_name::<I>();
    loop {
        name = name.trim_start_matches('&').trim_start_matches("mut ");
        // An adapter's first parameter is the iterator that it adapts.
        match name.strip_prefix("core::iter::adapters::").and_then(|rest| rest.split_once('<')) {
            Some((_, adapted)) => name = adapted,
            None => break,
        }
    }
    name.starts_with("std::collections::hash::") || name.starts_with("hashbrown::")
}
