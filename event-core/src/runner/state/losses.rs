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
use super::encoder::{Sorting, encode, encode_to_check};
use super::node::{Document, Lookup, Node};
use super::notes::Tally;
use super::numbers::{is_clamped, is_rounded};
use super::probe::{Prober, hash_of_field_names};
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
    if reading.unread.is_empty() && reading.buffered.is_empty() && reading.keyed.is_empty() {
        return Ok(Vec::new());
    }
    let mut rewritten = Vec::new();
    encode(state, &mut rewritten)?;
    if rewritten == stored.bytes() {
        return Ok(Vec::new());
    }
    let mut forms = Tally::default();
    if !reading.buffered.is_empty() {
        encode_to_check(state, Sorting::Nothing, Some(&mut forms))?;
    }
    let mut audit = Audit {
        reading,
        forms,
        removed: RemovedFields::new(rules.removed_fields),
        prober: Prober::new::<T>(rules.memory),
        path: String::new(),
        names: Vec::new(),
        dropped: Vec::new(),
        unread: Vec::new(),
        narrowed: None,
    };
    audit.visit(stored, Some(Document::of(rewritten)?.root()), Context::default())?;
    match audit.unread.split_first() {
        Some((first, others)) => Err(unread_fields(first, others)),
        None => audit.narrowed.map_or(Ok(audit.dropped), Err),
    }
}

/// Walks the stored state beside the one that was written anew.
struct Audit<'a> {
    reading: &'a Reading,
    forms: Tally,
    removed: RemovedFields,
    prober: Prober,
    /// The fields and the variants that lead to the current value, as an entry of `REMOVED_FIELDS` has them.
    path: String,
    /// A hash of each of those.
    names: Vec<u64>,
    dropped: Vec<u32>,
    /// The paths of the fields that nothing reads and that are not listed.
    unread: Vec<String>,
    /// The first value that changed. It waits, since an unread field may be its cause.
    narrowed: Option<CodecError>,
}

/// What tells the type of a value. Values that agree in all of this share their probes.
#[derive(Clone, Copy, Default)]
struct Context {
    /// A sum of the different names on its path. Repeats do not count, so that the nodes of a tree agree.
    names: u64,
    last_name: u64,
    /// A hash of the fields and the tags of the nearest struct around it.
    holder: u64,
    /// Its place in the nearest list that may be a tuple.
    place: u64,
}

impl Context {
    fn hash(self, question: &str) -> u64 {
        [self.names, self.last_name, self.holder, self.place]
            .into_iter()
            .fold(name_hash(question), mix)
    }
}

impl Audit<'_> {
    fn visit(&mut self, stored: Node<'_>, rewritten: Option<Node<'_>>, context: Context) -> Result {
        if self.unread.len() == MAX_NAMED || rewritten == Some(stored) {
            return Ok(());
        }
        if let Some(rewritten) = rewritten {
            self.check_not_narrowed(stored, rewritten, context)?;
        }
        match (stored.kind(), rewritten.map(Node::kind)) {
            (Kind::List, kind) => {
                // A struct can read a list too, and takes its fields in order.
                let (first, step) = if kind == Some(Kind::Struct) { (1, 2) } else { (0, 1) };
                let rewritten =
                    rewritten.filter(|_| matches!(kind, Some(Kind::List | Kind::Struct)));
                let mut counterparts =
                    rewritten.into_iter().flat_map(Node::items).skip(first).step_by(step);
                let may_be_tuple = stored.len() <= MAX_TUPLE_LEN;
                stored.items().zip(1..).try_for_each(|(item, place)| {
                    let context = if may_be_tuple { Context { place, ..context } } else { context };
                    self.visit(item, counterparts.next(), context)
                })
            }
            (Kind::Variant, kind) => stored.entries().try_for_each(|(name, payload)| {
                let variant = rewritten.filter(|_| kind == Some(Kind::Variant));
                let rewritten = variant.and_then(|variant| variant.items().nth(1));
                let name = name.as_str().unwrap_or("?");
                self.within(Step::Variant(name), context, |this, context| {
                    this.visit(payload, rewritten, context)
                })
            }),
            (Kind::Struct | Kind::Map, Some(Kind::Struct | Kind::Map)) => {
                self.visit_entries(stored, rewritten, context)
            }
            (Kind::Struct | Kind::Map, _) => self.visit_entries(stored, None, context),
            _ => Ok(()),
        }
    }

    /// Refuses the changes that the decoder cannot see: a set or a map takes a key only once, and from its
    /// own buffer serde rounds a float and clamps a `Saturating` integer.
    fn check_not_narrowed(
        &mut self,
        stored: Node<'_>,
        rewritten: Node<'_>,
        context: Context,
    ) -> Result {
        let change = match (stored.kind(), rewritten.kind()) {
            (Kind::Scalar(old), Kind::Scalar(new))
                if self.reading.is_buffered(stored) && (is_rounded(old, new) || is_clamped(old, new)) =>
            {
                format!("{old} does not fit in its new type, and would load as {new}")
            }
            (Kind::List, Kind::List) | (Kind::Map, Kind::Map) if self.has_merged_keys(stored, rewritten) => {
                "some keys or elements that are stored here are equal in their new type, which would keep \
                 only one of them".to_owned()
            }
            _ => return Ok(()),
        };
        // In a list that came back in another order, the two may be different elements. A probe tells.
        if self.narrowed.is_some()
            || self.removed.covers(&self.path)
            || self.prober.differs_from(stored, rewritten.bytes(), context.hash("narrowed"))?
        {
            return Ok(());
        }
        self.narrowed = Some(narrowed(self.path.trim_start_matches('.'), &change));
        Ok(())
    }

    fn has_merged_keys(&self, stored: Node<'_>, rewritten: Node<'_>) -> bool {
        let is_collection = || match stored.kind() {
            Kind::List => {
                stored.items().map(Node::bytes).collect::<HashSet<_>>().len() == rewritten.len()
            }
            _ => stored.fields().chain(rewritten.fields()).next().is_none(),
        };
        rewritten.len() < stored.len()
            && (self.reading.is_keyed(stored)
                || self.reading.is_buffered(stored) && is_collection())
    }

    fn visit_entries(
        &mut self,
        stored: Node<'_>,
        rewritten: Option<Node<'_>>,
        outer: Context,
    ) -> Result {
        let context = Context { holder: self.holder_hash(stored, rewritten), ..outer };
        let lookup = rewritten.map(Lookup::of);
        // A save of format 1 does not mark the fields of a struct with `flatten`, but this build does.
        let is_now_struct = rewritten
            .is_some_and(|map| map.kind() == Kind::Struct || map.fields().next().is_some());

        for (key, value) in stored.entries() {
            let found = lookup.as_ref().and_then(|lookup| lookup.entry(key));
            let is_field = stored.kind() == Kind::Struct
                || key.is_field_name()
                || found.map_or(is_now_struct, |(key, _)| key.is_field_name())
                || self.reading.is_unread(value);
            let counterpart = found.map(|(_, value)| value);
            if !is_field {
                self.visit(key, found.map(|(key, _)| key), outer)?;
                self.visit(value, counterpart, outer)?;
            } else if counterpart != Some(value) && self.unread.len() < MAX_NAMED {
                let name = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
                self.within(Step::Field(&name), context, |this, context| {
                    if !this.is_read(value, context)? {
                        this.note_unread(value);
                        return Ok(());
                    }
                    let by_alias = || {
                        let name = this.prober.new_name(stored, (key, value), rewritten?)?;
                        lookup.as_ref()?.field(name).map(|(_, value)| value)
                    };
                    let counterpart = counterpart.or_else(by_alias);
                    this.visit(value, counterpart, context)
                })?;
            }
        }
        Ok(())
    }

    fn holder_hash(&self, stored: Node<'_>, rewritten: Option<Node<'_>>) -> u64 {
        let texts = stored.entries().filter_map(|(_, value)| value.as_str());
        let tags = texts.filter(|text| self.forms.has_tag(text)).map(name_hash);
        tags.fold(rewritten.map_or(0, hash_of_field_names), mix)
    }

    fn is_read(&mut self, value: Node<'_>, context: Context) -> Result<bool> {
        Ok(!self.reading.is_unread(value)
            && (!self.reading.is_buffered(value)
                || self.prober.is_read(value, context.hash("read"))?))
    }

    fn note_unread(&mut self, value: Node<'_>) {
        let path = self.path.trim_start_matches('.');
        if self.removed.covers(path) {
            self.dropped.push(value.offset());
        } else if !self.unread.iter().any(|known| known == path) {
            self.unread.push(path.to_owned());
        }
    }

    fn within(
        &mut self,
        step: Step<'_>,
        outer: Context,
        visit: impl FnOnce(&mut Self, Context) -> Result,
    ) -> Result {
        let len = self.path.len();
        _ = write!(self.path, "{step}");
        let last_name = name_hash(&self.path[len..]);
        let added = if self.names.contains(&last_name) { 0 } else { last_name };
        self.names.push(last_name);
        visit(self, Context { names: outer.names.wrapping_add(added), last_name, ..outer })?;
        self.names.pop();
        self.path.truncate(len);
        Ok(())
    }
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
