//! Recognizes collections whose order means nothing, so that equal values can be given equal bytes.
//!
//! Two equal `HashSet`s may iterate in different orders, so the encoder sorts their items by their bytes.
//! It must not do that to a `Vec` or an `IndexMap`. serde cannot tell these cases apart: it writes a set
//! as a sequence, and does not say whether a map's order matters. So this file decides by the name of the
//! collection's Rust type, such as `std::collections::hash::set::HashSet<u32>`.

/// What is known of the order in which a collection gives its items.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// The order is a part of the value, as in a `Vec` or an `IndexMap`.
    Meaningful,
    /// The items come sorted, as from a `BTreeMap`, so equal collections already give them in the same order.
    Sorted,
    /// The order may have a meaning, because the type is not recognized, or because it is an iterator that
    /// gives something other than exactly the entries of one hash table. The items keep their order when they
    /// are stored, and are sorted when they are only compared.
    Unknown,
    /// The collection is a whole hash table, whose order means nothing. Its items are always written sorted.
    Arbitrary,
}

/// Crates in which a type with `Hash` or `Dash` in its name is known to iterate in an arbitrary order.
const CRATES_OF_HASH_TABLES: [&str; 11] = [
    "ahash",
    "bevy_platform",
    "bevy_utils",
    "dashmap",
    "flurry",
    "im",
    "im_rc",
    "imbl",
    "papaya",
    "rpds",
    "scc",
];
/// A map or a set with one of these words in its type's name is taken to keep its insertion order.
const WORDS_FOR_AN_ORDER: [&str; 3] = ["Index", "Linked", "Order"];
/// Path prefixes of wrappers, such as `Box<T>` and iterator adapters. A wrapper is taken to get its items
/// from its first type parameter.
const WRAPPERS: [&str; 6] =
    ["alloc::boxed::", "alloc::rc::", "alloc::sync::", "core::cell::", ADAPTERS, "std::sync::"];
const ADAPTERS: &str = "core::iter::adapters::";

impl Order {
    /// Returns what is known of the order of a sequence's items, given the type name of the collection or of
    /// its iterator.
    #[inline]
    pub fn of_sequence(type_name: &str) -> Self {
        // The compiler evaluates this test at compile time, so it costs nothing for a `Vec` or a slice.
        if type_name.starts_with("&alloc::vec::") || type_name.starts_with("&[") {
            return Self::Meaningful;
        }
        Self::of_other_sequence(type_name)
    }

    fn of_other_sequence(type_name: &str) -> Self {
        // Most types are not hash tables. One search rules out a name with none of "Hash", "hash" and "Dash"
        // (as in `DashSet`).
        if !type_name.contains("ash") {
            return Self::Meaningful;
        }
        let path = collection_path(type_name);
        let is_hash_set = own_name(path).contains("Hash") && path.ends_with("Set");
        let otherwise = if is_hash_set { Self::Unknown } else { Self::Meaningful };
        Self::known_for(type_name).unwrap_or(otherwise)
    }

    /// Returns what is known of the order of a map's entries, given the type name of the collection or of its
    /// iterator.
    pub fn of_map(type_name: &str) -> Self {
        Self::known_for(type_name).unwrap_or(Self::Unknown)
    }

    fn known_for(type_name: &str) -> Option<Self> {
        let path = collection_path(type_name);
        let is_in = |modules: &[&str]| modules.iter().any(|module| path.starts_with(module));
        let is_called = |words: &[&str]| words.iter().any(|word| own_name(path).contains(word));
        let is_of_hash_crate = || CRATES_OF_HASH_TABLES.contains(&crate_name(path));
        if is_in(&["alloc::collections::btree::"]) {
            Some(Self::Sorted)
        } else if is_in(&["std::collections::hash::", "hashbrown::"])
            || is_of_hash_crate() && (is_called(&["Hash", "Dash"]) || path.contains("::hash::"))
        {
            Some(if is_whole_table(type_name) { Self::Arbitrary } else { Self::Unknown })
        } else if is_in(&["[", "alloc::", "core::slice::", "indexmap::"])
            || is_called(&WORDS_FOR_AN_ORDER) && is_called_set_or_map(path)
        {
            Some(Self::Meaningful)
        } else {
            None
        }
    }

    /// Returns whether the items must be written sorted by their bytes. `is_for_comparison` says that the
    /// bytes will only be compared, and not stored.
    #[inline]
    pub fn needs_sorting(self, is_for_comparison: bool) -> bool {
        self == Self::Arbitrary || self == Self::Unknown && is_for_comparison
    }
}

#[cfg(feature = "runner")]
#[inline]
pub fn is_set_or_map(type_name: &str) -> bool {
    !type_name.starts_with("alloc::vec::") && is_called_set_or_map(collection_path(type_name))
}

fn is_called_set_or_map(path: &str) -> bool {
    path.ends_with("Set") || path.ends_with("Map")
}

/// Strips references, wrappers and type parameters from a type name. For example,
/// `&alloc::boxed::Box<im::hash::set::HashSet<u32>>` becomes `im::hash::set::HashSet`.
fn collection_path(mut name: &str) -> &str {
    loop {
        match split_type(name) {
            (path, Some(parameters)) if is_wrapper(path) => name = parameters,
            (path, _) => return path,
        }
    }
}

/// Given a type that gets its items from a hash table, returns whether they are exactly that table's entries.
///
/// Only then is it safe to store them sorted, since the position of any other item may have a meaning. For
/// example, `map.keys()` lines up with `map.values()`, and `red.iter().chain(&blue)` has the red ones first.
fn is_whole_table(name: &str) -> bool {
    match split_type(name) {
        (path, Some(parameters)) if is_wrapper(path) => {
            let keeps_each_item =
                !path.starts_with(ADAPTERS) || matches!(own_name(path), "Cloned" | "Copied");
            keeps_each_item && is_whole_table(parameters)
        }
        (path, _) => ["Hash", "Dash", "Iter"].iter().any(|word| own_name(path).contains(word)),
    }
}

fn is_wrapper(path: &str) -> bool {
    WRAPPERS.iter().any(|wrapper| path.starts_with(wrapper))
}

/// Returns the path of the type that `name` starts with, without any reference. If the type has parameters,
/// it also returns the rest of `name`, from the first parameter on.
fn split_type(name: &str) -> (&str, Option<&str>) {
    let name = name.trim_start_matches('&');
    let name = name.strip_prefix("mut ").unwrap_or(name);
    let end = name.bytes().position(|byte| matches!(byte, b'<' | b',' | b'>'));
    let (path, rest) = name.split_at(end.unwrap_or(name.len()));
    (path, rest.strip_prefix('<'))
}

fn crate_name(path: &str) -> &str {
    path.split(':').next().unwrap_or(path)
}

fn own_name(path: &str) -> &str {
    path.rsplit(':').next().unwrap_or(path)
}

/// Sorts the encoded items at the end of `bytes`, by their bytes. `starts` has the offset of each item,
/// and the last item runs to the end of `bytes`.
pub fn sort_items(bytes: &mut Vec<u8>, starts: &[usize]) {
    let &[first, _, ..] = starts else { return };
    let unsorted = bytes.split_off(first);
    let ends = starts[1..].iter().map(|end| end - first).chain([unsorted.len()]);
    let items = starts.iter().zip(ends).map(|(start, end)| &unsorted[start - first..end]);
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.iter().for_each(|item| bytes.extend_from_slice(item));
}
