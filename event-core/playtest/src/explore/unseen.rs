//! Lists the events and the variants that were never sent during a playtest.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::shapes::Shapes;

/// Returns the names of the event types and the enum variants that were never sent. `seen` has the indices
/// in `Shapes::sites` of those that were.
///
/// If an enum is used in several events, a variant counts as seen once any of those events had it. If no
/// variant of an enum was seen, its variants are not listed, because the event or the variant that contains
/// the enum is listed already.
pub fn list(shapes: &Shapes, seen: &HashSet<usize>) -> Vec<String> {
    let mut enums = BTreeMap::<&str, Vec<(&str, bool)>>::new();
    for site in &shapes.sites {
        let payloads @ [_, ..] = site.variants() else { continue };
        let unseen =
            || payloads.iter().map(|&it| (shapes.sites[it].member.as_str(), false)).collect();
        let variants = enums.entry(&site.type_name).or_insert_with(unseen);
        variants
            .iter_mut()
            .zip(payloads)
            .for_each(|(variant, payload)| variant.1 |= seen.contains(payload));
    }
    enums.retain(|_, variants| variants.iter().any(|&(_, is_seen)| is_seen));

    let types = shapes.types.iter().zip(&shapes.roots).filter(|(_, root)| !seen.contains(root));
    let variants = enums.iter().flat_map(|(name, variants)| {
        variants.iter().filter(|(_, is_seen)| !is_seen).map(move |(it, _)| format!("{name}::{it}"))
    });
    types.map(|(event, _)| event.name.to_owned()).chain(variants).collect()
}
