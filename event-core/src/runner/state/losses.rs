//! Loads a state, and refuses it if this build would drop or change a part of it.
//!
//! serde passes over a field that it does not know. The decoder sees that, except under `flatten`, `tag`
//! and `untagged`, where serde reads from a buffer of its own. So the loaded state is written anew, and
//! compared with the stored one. A field that did not come back as it was may still have been read, by an
//! alias or a migration, and a [probe](super::probe) finds that out.

use core::fmt::Write;
use std::collections::HashSet;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decoder::{Decoder, Reading};
use super::encoder::encode;
use super::node::{Document, Lookup, Node};
use super::numbers::{is_clamped, is_rounded};
use super::probe::{Prober, outcome};
use super::removed::RemovedFields;
use super::token::Kind;
use crate::encoding::error::{CodecError, Result, Step};
use crate::encoding::layout::{mix, name_hash};

/// An error names no more unread fields than this.
const MAX_NAMED: usize = 16;
/// A list with no more elements than this may be a tuple, whose elements have different types.
const MAX_TUPLE_LEN: usize = 16;

#[derive(Clone, Copy)]
pub struct Rules {
    pub removed_fields: &'static [&'static str],
    /// How many bytes the state may take once it is decoded.
    pub memory: usize,
}

/// The state, and the offsets of the removed fields that were dropped from it, in order.
pub fn load<T: Serialize + DeserializeOwned>(
    stored: Node<'_>,
    rules: Rules,
) -> Result<(Box<T>, Vec<u32>)> {
    let mut decoder = Decoder::new(stored, rules.memory);
    let state = decoder.run::<Box<T>>()?;
    let dropped = check_for_losses(stored, &*state, &decoder.reading, rules)?;
    Ok((state, dropped))
}

/// Returns the offsets of the removed fields that were dropped when `stored` was read as `state`.
pub fn check_for_losses<T: Serialize + DeserializeOwned>(
    stored: Node<'_>,
    state: &T,
    reading: &Reading,
    rules: Rules,
) -> Result<Vec<u32>> {
    if reading.unread.is_empty() && !reading.is_buffered && !reading.has_sets {
        return Ok(Vec::new());
    }
    let mut rewritten = Vec::new();
    encode(state, &mut rewritten)?;
    if rewritten == stored.bytes() {
        return Ok(Vec::new());
    }
    let audit = Audit {
        reading,
        removed: RemovedFields::new(rules.removed_fields),
        prober: Prober::new(stored, rules.memory, outcome::<T>),
        path: String::new(),
        dropped: Vec::new(),
        unread: Vec::new(),
    };
    audit.run(stored, Document::of(rewritten)?.root())
}

/// Walks the stored state beside the one that was written anew.
struct Audit<'a> {
    reading: &'a Reading,
    removed: RemovedFields,
    prober: Prober<'a>,
    /// The fields and the variants that lead to the current value, as an entry of `REMOVED_FIELDS` has them.
    path: String,
    dropped: Vec<u32>,
    /// The paths of the fields that nothing reads and that are not listed.
    unread: Vec<String>,
}

/// An entry of a stored struct or map, with what the state that was written anew has for it.
struct Entry<'a, 'b> {
    value: Node<'a>,
    rewritten: Option<Node<'b>>,
    /// A hash of what may decide the type of the struct: tags, and places in tuples.
    context: u64,
}

impl<'a> Audit<'a> {
    fn run(mut self, stored: Node<'a>, rewritten: Node<'_>) -> Result<Vec<u32>> {
        self.visit(stored, Some(rewritten), 0)?;
        match self.unread.split_first() {
            Some((first, others)) => Err(unread_fields(first, others)),
            None => Ok(self.dropped),
        }
    }

    fn visit(&mut self, stored: Node<'a>, rewritten: Option<Node<'_>>, context: u64) -> Result {
        if rewritten.is_some_and(|rewritten| rewritten == stored) {
            return Ok(());
        }
        if let Some(rewritten) = rewritten {
            self.check_not_narrowed(stored, rewritten, context)?;
        }
        match (stored.kind(), rewritten.map(Node::kind)) {
            (Kind::List, kind) => {
                let mut counterparts = rewritten
                    .filter(|_| kind == Some(Kind::List))
                    .into_iter()
                    .flat_map(Node::items);
                let may_be_tuple = stored.len() <= MAX_TUPLE_LEN;
                stored.items().zip(1..).try_for_each(|(item, place)| {
                    let context = if may_be_tuple { mix(context, place) } else { context };
                    self.visit(item, counterparts.next(), context)
                })
            }
            (Kind::Variant, kind) => stored.entries().try_for_each(|(name, payload)| {
                let variant = rewritten.filter(|_| kind == Some(Kind::Variant));
                let rewritten = variant.and_then(|variant| variant.items().nth(1));
                let step = Step::Variant(name.as_str().unwrap_or("?"));
                self.within(step, |this| this.visit(payload, rewritten, context))
            }),
            (Kind::Struct | Kind::Map, Some(Kind::Struct | Kind::Map)) => {
                self.visit_entries(stored, rewritten, context)
            }
            (Kind::Struct | Kind::Map, _) => self.visit_entries(stored, None, context),
            _ => Ok(()),
        }
    }

    /// Refuses the changes that the decoder cannot see: a set takes a repeated element only once, and from
    /// its own buffer serde rounds a float and clamps a `Saturating` integer.
    fn check_not_narrowed(
        &mut self,
        stored: Node<'a>,
        rewritten: Node<'_>,
        context: u64,
    ) -> Result {
        let Reading { is_buffered, has_sets, .. } = *self.reading;
        let change = match (stored.kind(), rewritten.kind()) {
            (Kind::Scalar(old), Kind::Scalar(new))
                if is_buffered && (is_rounded(old, new) || is_clamped(old, new)) =>
            {
                format!("{old} does not fit in its new type, and would load as {new}")
            }
            (Kind::List, Kind::List)
                if (is_buffered || has_sets) && lost_repeats(stored, rewritten) =>
            {
                let (old, new) = (stored.len(), rewritten.len());
                format!(
                    "{old} elements are stored here, but its new type would keep only the {new} that differ"
                )
            }
            _ => return Ok(()),
        };
        // In a list that came back in another order, the two may be different elements. A probe tells.
        if self.removed.covers(&self.path)
            || self.prober.differs_from(
                stored,
                rewritten.bytes(),
                &(self.path.clone() + "<"),
                context,
            )?
        {
            return Ok(());
        }
        Err(narrowed(self.shown_path(), &change))
    }

    fn visit_entries(
        &mut self,
        stored: Node<'a>,
        rewritten: Option<Node<'_>>,
        outer: u64,
    ) -> Result {
        // serde writes the `tag` of a variant first.
        let tag = stored.items().nth(1).and_then(Node::as_str);
        let context = tag.map_or(outer, |tag| mix(outer, name_hash(tag)));
        let lookup = rewritten.map(Lookup::of);
        let new_fields = rewritten.map_or(Vec::new(), |rewritten| new_fields(stored, rewritten));
        // A save of format 1 does not mark the fields of a struct with `flatten`, but this build does.
        let is_now_struct = rewritten.is_some_and(|map| {
            map.kind() == Kind::Struct || map.entries().any(|(key, _)| key.is_field_name())
        });

        for (key, value) in stored.entries() {
            let found = lookup.as_ref().and_then(|lookup| lookup.entry(key));
            let is_field = stored.kind() == Kind::Struct
                || key.is_field_name()
                || found.map_or(is_now_struct, |(key, _)| key.is_field_name())
                || self.is_passed_over(value);
            let rewritten = found.map(|(_, value)| value);
            if !is_field {
                self.visit(value, rewritten, outer)?;
            } else if rewritten.is_none_or(|rewritten| rewritten != value) {
                let rewritten = rewritten.or_else(|| likely_alias(value, &new_fields));
                let name = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
                let entry = Entry { value, rewritten, context };
                self.within(Step::Field(&name), |this| this.visit_field(entry))?;
            }
        }
        Ok(())
    }

    fn visit_field(&mut self, Entry { value, rewritten, context }: Entry<'a, '_>) -> Result {
        let is_kept = rewritten.is_some_and(|rewritten| rewritten == value);
        // Where the value is kept under a new name, a wrong answer loses nothing. So one probe serves
        // all of those, and the others get probes of their own.
        let (suffix, probed) = if is_kept { ("=", 0) } else { ("", context) };
        let is_read = !self.is_passed_over(value)
            && (!self.reading.is_buffered
                || self.prober.is_read(value, &(self.path.clone() + suffix), probed)?);
        let path = self.shown_path();
        if is_read {
            self.visit(value, rewritten, context)?;
        } else if self.removed.covers(&self.path) {
            self.dropped.push(value.offset());
        } else if self.unread.len() < MAX_NAMED && !self.unread.iter().any(|known| known == path) {
            self.unread.push(path.to_owned());
        }
        Ok(())
    }

    fn is_passed_over(&self, value: Node<'_>) -> bool {
        self.reading.unread.binary_search(&value.offset()).is_ok()
    }

    fn within(&mut self, step: Step<'_>, visit: impl FnOnce(&mut Self) -> Result) -> Result {
        let len = self.path.len();
        _ = write!(self.path, "{step}");
        visit(self).map(|()| self.path.truncate(len))
    }

    fn shown_path(&self) -> &str {
        self.path.trim_start_matches('.')
    }
}

/// The values of the fields that only the rewritten struct has.
fn new_fields<'b>(stored: Node<'_>, rewritten: Node<'b>) -> Vec<Node<'b>> {
    let (old, is_struct) = (Lookup::of(stored), rewritten.kind() == Kind::Struct);
    let is_new_field = |key: Node<'_>| (is_struct || key.is_field_name()) && !old.has(key);
    rewritten.entries().filter(|&(key, _)| is_new_field(key)).map(|(_, value)| value).collect()
}

/// The new field that has a stored value, if that was read by an alias. serde does not tell which it is.
fn likely_alias<'b>(value: Node<'_>, new_fields: &[Node<'b>]) -> Option<Node<'b>> {
    let is_alike = |new: &Node<'_>| match (value.kind(), new.kind()) {
        (Kind::Scalar(old), Kind::Scalar(new)) => is_rounded(old, new) || is_clamped(old, new),
        (old, new) => old == new,
    };
    let mut fields = new_fields.iter().copied();
    fields.clone().find(|&new| new == value).or_else(|| fields.find(is_alike))
}

/// Whether a list came back with as many elements as it had different ones, and so with fewer.
fn lost_repeats(stored: Node<'_>, rewritten: Node<'_>) -> bool {
    rewritten.len() < stored.len()
        && stored.items().map(Node::bytes).collect::<HashSet<_>>().len() == rewritten.len()
}

#[cold]
fn narrowed(path: &str, change: &str) -> CodecError {
    let message = format!(
        "{change}; keep the old type, or to accept that loss, add {path:?} to `Simulation::REMOVED_FIELDS`"
    );
    CodecError::invalid(message).within(Step::Event(path))
}

#[cold]
fn unread_fields(path: &str, others: &[String]) -> CodecError {
    let name = path.rsplit('.').next().unwrap_or(path);
    let mut message = format!(
        "this build does not read this stored field, so it would be lost; if it was renamed, give the \
         field `#[serde(alias = {name:?})]`; if it is gone, add {path:?} to \
         `Simulation::REMOVED_FIELDS`; if a newer build or another game wrote it, open it with that"
    );
    if !others.is_empty() {
        _ = write!(message, "; the same goes for {others:?}");
    }
    CodecError::invalid(message).within(Step::Event(path))
}
