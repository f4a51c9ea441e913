//! Loads a state, and refuses it if this build would drop or change a part of it.
//!
//! serde passes over a field that it does not know. The decoder sees that, except under `flatten`, `tag`
//! and `untagged`, where serde reads from a buffer of its own. So the loaded state is written anew, and
//! compared with the stored one. A field that did not come back as it was may still have been read, by an
//! alias or a migration, and a [probe](super::probe) finds that out.

use core::fmt::Write;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decoder::StateDecoder;
use super::encoder::{Sorting, encode, encode_to_check};
use super::narrowing::Suspect;
use super::node::{Document, Lookup, Node};
use super::notes::FormCounts;
use super::probe::{Prober, hash_of_field_names};
use super::reading::Reading;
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
    let mut decoder = StateDecoder::new(stored, rules.memory);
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
    let mut forms = FormCounts::default();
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
    audit.visit(stored, Some(Document::of(rewritten)?.root()), LossContext::default());
    match audit.unread.split_first() {
        Some((first, others)) => Err(unread_fields(first, others)),
        None => audit.narrowed.map_or(Ok(audit.dropped), Err),
    }
}

/// Walks the stored state beside the one that was written anew.
struct Audit<'a> {
    reading: &'a Reading,
    forms: FormCounts,
    removed: RemovedFields,
    prober: Prober,
    /// The fields and the variants that lead to the current value, as an entry of `REMOVED_FIELDS` has them.
    path: String,
    /// The hash of each field's name in `path`.
    names: Vec<u64>,
    dropped: Vec<u32>,
    /// The paths of the fields that nothing reads and that are not listed.
    unread: Vec<String>,
    /// The error for the first value that changed. An unread field is reported instead, since that may be
    /// the cause.
    narrowed: Option<CodecError>,
}

/// Stands in for the Rust type of a value, which serde does not reveal. Values with equal contexts share
/// their probes.
#[derive(Clone, Copy, Default)]
struct LossContext {
    /// The sum of the hashes of the field names on the value's path. A repeated name counts once, so that
    /// the nodes of a tree agree.
    names: u64,
    /// A hash of the end of the path: the last field, the last variant inside that field, and the lists and
    /// maps that follow.
    last_steps: u64,
    /// A hash of the nearest struct around it: its fields, its tags, and the last steps to it.
    holder: u64,
    /// Its place in the nearest list that may be a tuple.
    place: u64,
}

impl LossContext {
    fn inside(self, step: &str) -> Self {
        Self { last_steps: mix(self.last_steps, name_hash(step)), ..self }
    }

    fn hash(self) -> u64 {
        [self.names, self.last_steps, self.holder, self.place].into_iter().fold(1, mix)
    }
}

impl Audit<'_> {
    fn visit(&mut self, stored: Node<'_>, rewritten: Option<Node<'_>>, context: LossContext) {
        if self.unread.len() == MAX_NAMED || rewritten == Some(stored) {
            return;
        }
        self.note_narrowing(&Suspect { stored, rewritten, context: context.hash() });
        let of_kind = |kinds: &[Kind<'_>]| rewritten.filter(|it| kinds.contains(&it.kind()));
        match stored.kind() {
            Kind::List => {
                // A struct can read a list too, and takes its fields in order.
                let fields = of_kind(&[Kind::Struct]).into_iter().flat_map(Node::entries);
                let mut counterparts = (of_kind(&[Kind::List]).into_iter().flat_map(Node::items))
                    .chain(fields.map(|(_, value)| value));
                let may_be_tuple = stored.len() <= MAX_TUPLE_LEN;
                for (item, place) in stored.items().zip(1..) {
                    let context =
                        if may_be_tuple { LossContext { place, ..context } } else { context };
                    self.visit(item, counterparts.next(), context.inside("element"));
                }
            }
            Kind::Variant => stored.entries().for_each(|(name, payload)| {
                let rewritten = of_kind(&[Kind::Variant]).and_then(Node::payload);
                let step = Step::Variant(name.as_str().unwrap_or("?"));
                self.within(step, context, |this, context| this.visit(payload, rewritten, context));
            }),
            Kind::Struct | Kind::Map => {
                self.visit_struct(stored, of_kind(&[Kind::Struct, Kind::Map]), context);
            }
            _ => {}
        }
    }

    fn note_narrowing(&mut self, suspect: &Suspect<'_>) {
        if self.narrowed.is_none()
            && let Some(change) = suspect.narrowing(self.reading, &mut self.prober)
            && !self.removed.covers(&format!("{}~", self.path))
        {
            self.narrowed = Some(narrowed(self.path.trim_start_matches('.'), &change));
        }
    }

    /// Makes the variant that a `tag` names a part of the path. serde writes a tag first.
    fn visit_struct(
        &mut self,
        stored: Node<'_>,
        rewritten: Option<Node<'_>>,
        context: LossContext,
    ) {
        let is_tagged = stored.kind() == Kind::Struct && self.reading.is_buffered(stored);
        let first = stored.items().nth(1).and_then(Node::as_str);
        match first.filter(|text| is_tagged && self.forms.has_tag(text)) {
            Some(tag) => self.within(Step::Variant(tag), context, |this, context| {
                this.visit_entries(stored, rewritten, context);
            }),
            None => self.visit_entries(stored, rewritten, context),
        }
    }

    fn visit_entries(&mut self, stored: Node<'_>, rewritten: Option<Node<'_>>, outer: LossContext) {
        let context = LossContext {
            holder: mix(self.holder_hash(stored, rewritten), outer.last_steps),
            ..outer
        };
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
                self.visit(key, found.map(|(key, _)| key), outer.inside("key"));
                self.visit(value, counterpart, outer.inside("value"));
            } else if counterpart != Some(value) && self.unread.len() < MAX_NAMED {
                let name = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
                self.within(Step::Field(&name), context, |this, context| {
                    if !this.is_read(stored, [key, value], context.hash()) {
                        return this.note_unread(value);
                    }
                    let by_alias = || {
                        let lookup = lookup.as_ref()?;
                        let name = this.prober.new_name(stored, [key, value], context.hash())?;
                        lookup.field(name).map(|(_, value)| value)
                    };
                    let counterpart = counterpart.or_else(by_alias);
                    this.visit(value, counterpart, context);
                });
            }
        }
    }

    fn holder_hash(&self, stored: Node<'_>, rewritten: Option<Node<'_>>) -> u64 {
        let texts = stored.entries().filter_map(|(_, value)| value.as_str());
        let tags = texts.filter(|text| self.forms.has_tag(text)).map(name_hash);
        tags.fold(rewritten.map_or(0, hash_of_field_names), mix)
    }

    fn is_read(
        &mut self,
        holder: Node<'_>,
        entry @ [_, value]: [Node<'_>; 2],
        context: u64,
    ) -> bool {
        // A field that takes its default on an error looks unread when it gets nonsense. serde still refuses
        // that field if it stands twice, which `new_name` tries.
        !self.reading.is_unread(value)
            && (!self.reading.is_buffered(value)
                || self.prober.is_read(value, context)
                || self.prober.new_name(holder, entry, context).is_some())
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
        outer: LossContext,
        visit: impl FnOnce(&mut Self, LossContext),
    ) {
        let len = self.path.len();
        _ = write!(self.path, "{step}");
        if let Step::Field(name) = step {
            let name = name_hash(name);
            let added = if self.names.contains(&name) { 0 } else { name };
            self.names.push(name);
            visit(
                self,
                LossContext { names: outer.names.wrapping_add(added), last_steps: name, ..outer },
            );
            self.names.pop();
        } else {
            // Only the last variant counts, or a tree of tuple variants would have a context for each node.
            let last_field = self.names.last().copied().unwrap_or(0);
            let context = LossContext { last_steps: last_field, ..outer }.inside(&self.path[len..]);
            visit(self, context);
        }
        self.path.truncate(len);
    }
}

#[cold]
fn narrowed(path: &str, change: &str) -> CodecError {
    let message = format!(
        "{change}; keep the old type, convert the value in a `deserialize_with`, or to accept that loss, \
         add \"{path}~\" to `Simulation::REMOVED_FIELDS`"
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
        _ = write!(message, "; the same goes for {others:?}, where a `*` can stand for any names");
    }
    CodecError::invalid(message).within(Step::Event(path))
}
