//! Turns the names given to `dump --event` into a filter on events.

use anyhow::{Result, bail};
use event_core::inspect::{Value, printable};

use crate::input::Recording;

/// The events of one type that `dump` should print.
#[derive(Clone)]
pub enum Wanted {
    All,
    /// Only the variants of an enum that have these indices.
    Variants(Vec<usize>),
}

impl Wanted {
    pub fn has(&self, event: &Value<'_>) -> bool {
        match self {
            Self::All => true,
            Self::Variants(variants) => event.variant().is_some_and(|it| variants.contains(&it)),
        }
    }
}

/// Resolves the `--event` names against the recording's schema. The result has one element for each
/// event type in the schema, which is `None` if no event of that type is wanted. If `names` is empty,
/// every event is wanted.
pub fn by_names(recording: &Recording, names: &[String]) -> Result<Vec<Option<Wanted>>> {
    let types = Vec::from_iter(recording.reader.event_names());
    let mut wanted = vec![names.is_empty().then_some(Wanted::All); types.len()];
    for name in names {
        match types.iter().position(|known| known == name) {
            Some(index) => wanted[index] = Some(Wanted::All),
            None => {
                let (index, variant) = find_variant(recording, &types, name)?;
                if let Wanted::Variants(all) = wanted[index].get_or_insert(Wanted::Variants(vec![]))
                {
                    all.push(variant);
                }
            }
        }
    }
    Ok(wanted)
}

/// Resolves a name such as `Msg::Moved` to the index of the event type and the index of its variant.
/// The name of a type or of a variant may itself contain `::`, so each type is tried as a prefix of
/// `name`.
fn find_variant(recording: &Recording, types: &[&str], name: &str) -> Result<(usize, usize)> {
    let file = &recording.name;
    let variants = |index| recording.reader.variant_names(index);
    let splits = types
        .iter()
        .enumerate()
        .filter_map(|(index, known)| Some((index, name.strip_prefix(known)?.strip_prefix("::")?)));
    let found = splits.clone().find_map(|(index, variant)| {
        Some((index, variants(index).position(|known| known == variant)?))
    });
    let has_it = |&index: &usize| variants(index).any(|known| known == name);
    let name = printable(name);
    match (found, splits.clone().next_back()) {
        (Some(found), _) => Ok(found),
        (None, Some((index, _))) if variants(index).len() == 0 => {
            bail!("{file} has no `{name}`, since `{}` is not an enum", printable(types[index]))
        }
        (None, Some((index, _))) => {
            let known = printable(Vec::from_iter(variants(index)).join(", "));
            bail!("{file} has no variant `{name}`; it has {known}")
        }
        (None, None) => {
            if let Some(owner) = (0..types.len()).find(has_it).map(|index| printable(types[index]))
            {
                bail!("{file} has no event named `{name}`; did you mean `{owner}::{name}`?");
            }
            bail!("{file} has no event named `{name}`; it has {}", printable(types.join(", ")))
        }
    }
}
