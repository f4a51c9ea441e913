//! serde has no sets, and does not say whether the order of a map means anything. The name of the
//! collection's Rust type does.

/// What is known of the order in which a collection gives its items.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// The order is a part of the value, as in a `Vec` or an `IndexMap`.
    Meaningful,
    /// The items come sorted, as from a `BTreeMap`, so equal collections already agree.
    Sorted,
    /// The collection may have an order. It is stored as it is, and compared in any order.
    Unknown,
    /// It is a hash table, whose order means nothing. It is stored sorted.
    Arbitrary,
}

/// Crates whose types with `Hash` or `Dash` in their names keep no order.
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
/// A map or a set with one of these in its name keeps the order in which it was filled.
const WORDS_FOR_AN_ORDER: [&str; 3] = ["Index", "Linked", "Order"];
/// Types that serialize as their first parameter does, or that adapt that iterator.
const WRAPPERS: [&str; 6] = [
    "alloc::boxed::",
    "alloc::rc::",
    "alloc::sync::",
    "core::cell::",
    "core::iter::adapters::",
    "std::sync::",
];

impl Order {
    /// For a sequence, by the name of its type or of its iterator.
    #[inline]
    pub fn of_sequence(type_name: &str) -> Self {
        // The compiler folds this test, so that a `Vec` or a slice pays nothing.
        if type_name.starts_with("&alloc::vec::") || type_name.starts_with("&[") {
            return Self::Meaningful;
        }
        Self::of_other_sequence(type_name)
    }

    fn of_other_sequence(type_name: &str) -> Self {
        if !type_name.contains("ash") {
            return Self::Meaningful;
        }
        let path = collection_path(type_name);
        let is_hash_set = own_name(path).contains("Hash") && path.ends_with("Set");
        Self::known_for(path).unwrap_or(if is_hash_set { Self::Unknown } else { Self::Meaningful })
    }

    /// For a map, by the name of its type or of its iterator.
    pub fn of_map(type_name: &str) -> Self {
        Self::known_for(collection_path(type_name)).unwrap_or(Self::Unknown)
    }

    fn known_for(path: &str) -> Option<Self> {
        let is_in = |modules: &[&str]| modules.iter().any(|module| path.starts_with(module));
        let is_called = |words: &[&str]| words.iter().any(|word| own_name(path).contains(word));
        let is_of_hash_crate = || CRATES_OF_HASH_TABLES.contains(&crate_name(path));
        if is_in(&["alloc::collections::btree::"]) {
            Some(Self::Sorted)
        } else if is_in(&["std::collections::hash::", "hashbrown::"])
            || is_of_hash_crate() && (is_called(&["Hash", "Dash"]) || path.contains("::hash::"))
        {
            Some(Self::Arbitrary)
        } else if is_in(&["alloc::", "core::slice::", "indexmap::"])
            || is_called(&WORDS_FOR_AN_ORDER) && is_called_set_or_map(path)
        {
            Some(Self::Meaningful)
        } else {
            None
        }
    }

    /// Whether the items are written sorted by their bytes, to be stored or else to be compared.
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

/// The path of a type, such as `im::hash::set::HashSet`, without its parameters and its wrappers.
fn collection_path(mut name: &str) -> &str {
    loop {
        name = name.trim_start_matches('&');
        name = name.strip_prefix("mut ").unwrap_or(name);
        match name.split_once('<') {
            Some((path, inner)) if WRAPPERS.iter().any(|it| path.starts_with(it)) => name = inner,
            Some((path, _)) => return path,
            None => return name.split([',', '>']).next().unwrap_or(name),
        }
    }
}

fn crate_name(path: &str) -> &str {
    path.split(':').next().unwrap_or(path)
}

fn own_name(path: &str) -> &str {
    path.rsplit(':').next().unwrap_or(path)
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
