//! The events that `--event` names.

use anyhow::{Result, bail};
use event_core::inspect::{Value, printable};

use crate::input::Recording;

/// Which events of one type are wanted.
#[derive(Clone)]
pub enum Wanted {
    All,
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

/// For each type of the recording. With no names, all are wanted.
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

/// The places of the type and the variant in `Msg::Moved`. Either may have `::` in its own name.
fn find_variant(recording: &Recording, types: &[&str], name: &str) -> Result<(usize, usize)> {
    let (file, variants) = (&recording.name, |index| recording.reader.variant_names(index));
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
