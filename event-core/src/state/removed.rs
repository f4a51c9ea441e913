//! Matches the paths of stored fields against the entries of `Simulation::REMOVED_FIELDS`.

use super::path::without_elements;

/// The entries of `Simulation::REMOVED_FIELDS`, without any list indexes or map keys.
pub struct RemovedFields(Vec<String>);

impl RemovedFields {
    pub fn new(entries: &[&str]) -> Self {
        Self(entries.iter().map(|entry| without_elements(entry)).collect())
    }

    /// Returns whether any entry matches `path`, which consists of the names of fields and variants, such as
    /// `loot::Bag.weight`.
    pub fn covers(&self, path: &str) -> bool {
        // A field's own name may contain brackets. `RemovedFields::new` has stripped all bracketed text from
        // the entries, so strip it from the path too.
        let path = without_elements(path);
        self.0.iter().any(|entry| matches(entry, &path))
    }
}

/// Returns whether an entry of `REMOVED_FIELDS` matches all of `path`. The entry may leave out variants, and
/// a `*` in it stands for any number of names. So `loot.weight` and `*.weight` both match `loot::Bag.weight`.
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

/// Splits a path into its first name and the rest, or returns `None` if it has no name left.
fn first_name(path: &str) -> Option<(&str, &str)> {
    let path = path.trim_start_matches(['.', ':']);
    (!path.is_empty()).then(|| path.split_at(path.find(['.', ':']).unwrap_or(path.len())))
}
