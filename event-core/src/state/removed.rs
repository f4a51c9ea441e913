//! The entries of `Simulation::REMOVED_FIELDS`, and the fields that they cover.

use super::path::without_elements;

pub struct RemovedFields(Vec<String>);

impl RemovedFields {
    pub fn new(entries: &[&str]) -> Self {
        Self(entries.iter().map(|entry| without_elements(entry)).collect())
    }

    /// `path` has the names of fields and variants, such as `loot::Bag.weight`.
    pub fn covers(&self, path: &str) -> bool {
        // A field's own name may have brackets, which its entry has lost.
        let path = without_elements(path);
        self.0.iter().any(|entry| matches(entry, &path))
    }
}

/// An entry may leave out variants, and a `*` in it stands for any number of names.
fn matches(entry: &str, path: &str) -> bool {
    let (Some((wanted, entry_rest)), found) = (first_name(entry), first_name(path)) else {
        return path.is_empty();
    };
    let is_any = wanted == "*";
    if is_any && matches(entry_rest, path) {
        return true;
    }
    found.is_some_and(|(name, path_rest)| {
        name == wanted && matches(entry_rest, path_rest)
            || (is_any || path.starts_with("::")) && matches(entry, path_rest)
    })
}

/// The first name of a path, and the rest of the path.
fn first_name(path: &str) -> Option<(&str, &str)> {
    let path = path.trim_start_matches(['.', ':']);
    (!path.is_empty()).then(|| path.split_at(path.find(['.', ':']).unwrap_or(path.len())))
}
