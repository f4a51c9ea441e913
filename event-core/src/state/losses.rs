//! Loads a state, and refuses it if this build would drop or change a part of it.
//!
//! serde silently skips a stored field that the type does not have. So if a game renamed `mana` to `energy`
//! and gave the new field a default, old saves would load with their mana lost. This file makes that an
//! error, unless `Simulation::REMOVED_FIELDS` lists the field.
//!
//! The decoder sees which fields are skipped, except under `flatten`, `tag` and `untagged`, where serde reads
//! from its own buffer. So the check has these stages:
//!
//! - If the decoder skipped nothing, buffered nothing and built no set or map, nothing can be lost.
//! - Otherwise the loaded state is serialized again, which gives the *rewritten* state. If that has the same
//!   bytes as the stored state, nothing was lost.
//! - Otherwise an `Audit` walks both states side by side. A buffered field that is missing or different in
//!   the rewritten state may still have been read, through an alias or a migration. A [probe](super::probe)
//!   finds that out.
//!
//! The walk also asks `narrowing` whether each value that differs has lost data in its new type.

use core::fmt::Write;
use core::iter;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decoder::StateDecoder;
use super::encoder::{AnyState, Sorting};
use super::narrowing::{Suspect, narrowed_elements};
use super::node::{Document, Lookup, Node};
use super::notes::FormCounts;
use super::pairing::{Counterparts, Places, by_position, counterparts};
use super::probe::{Prober, hash_of_field_names};
use super::reading::Reading;
use super::removed::RemovedFields;
use super::token::Kind;
use crate::encoding::error::{CodecError, Result, Step};
use crate::encoding::layout::{mix, name_hash};

/// When a load fails because this build does not read some stored fields, the error lists at most this many
/// of them.
const MAX_NAMED: usize = 16;
/// Tuples and lists are stored alike. A stored list with at most this many elements is treated as a possible
/// tuple, whose elements may each have a different type.
const MAX_TUPLE_LEN: usize = 16;

/// What a load of a state may drop, and how much memory it may use.
#[derive(Clone, Copy)]
pub struct Rules {
    /// The game's `Simulation::REMOVED_FIELDS`.
    pub removed_fields: &'static [&'static str],
    /// How many bytes the state may take once it is decoded.
    pub memory: usize,
}

/// Decodes a stored state, and fails if that loses anything that `rules` does not allow. Returns the state,
/// and the offsets in ascending order of the stored values that were dropped because their fields are listed
/// as removed.
pub fn load<T: Serialize + DeserializeOwned>(
    stored: Node<'_>,
    rules: Rules,
) -> Result<(Box<T>, Vec<u32>)> {
    let mut decoder = StateDecoder::new(stored, rules.memory);
    let state = decoder.run::<Box<T>>().map_err(with_advice_on_patches)?;
    let dropped = check_for_losses(stored, &*state, Prober::new::<T>, &decoder.reading, rules)?;
    Ok((state, dropped))
}

/// Fails if decoding `stored` as `state` has lost anything that `rules` does not allow. `reading` is what the
/// decoder noted on the way. Returns the offsets of the stored values that were dropped because their fields
/// are listed as removed. `new_prober` must be `Prober::new` for the type of `state`.
pub fn check_for_losses(
    stored: Node<'_>,
    state: &dyn AnyState,
    new_prober: fn(usize) -> Prober,
    reading: &Reading,
    rules: Rules,
) -> Result<Vec<u32>> {
    if reading.unread.is_empty() && reading.buffered.is_empty() && reading.keyed.is_empty() {
        return Ok(Vec::new());
    }
    let mut rewritten = Vec::new();
    state.encode(&mut rewritten)?;
    if rewritten == stored.bytes() {
        return Ok(Vec::new());
    }
    let mut forms = FormCounts::default();
    if !reading.buffered.is_empty() {
        state.encode_to_check(Sorting::Nothing, Some(&mut forms))?;
    }
    let mut audit = Audit {
        reading,
        forms,
        removed: RemovedFields::new(rules.removed_fields),
        prober: new_prober(rules.memory),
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

/// A walk that looks for lost data, by comparing a stored state with the *rewritten* one: the state that was
/// loaded from it, serialized again.
struct Audit<'a> {
    reading: &'a Reading,
    /// The Rust types and variants in the loaded state. They tell which stored strings are enum tags, the
    /// variant names that `#[serde(tag = "..")]` writes. It is empty unless serde buffered a value, as it
    /// does for every such enum.
    forms: FormCounts,
    removed: RemovedFields,
    prober: Prober,
    /// The fields and the variants that lead to the current value, written as in an entry of
    /// `REMOVED_FIELDS`, but with a leading dot.
    path: String,
    /// The hash of each field's name in `path`.
    names: Vec<u64>,
    /// The offsets of the stored values that this build does not read, and whose fields are listed in
    /// `REMOVED_FIELDS`.
    dropped: Vec<u32>,
    /// The paths of the stored fields that this build does not read, and that are not listed in
    /// `REMOVED_FIELDS`.
    unread: Vec<String>,
    /// The error for the first value that lost data in its new type. It is returned only if there is no
    /// unread field, since an unread field may be the real cause of the change.
    narrowed: Option<CodecError>,
}

/// A description of where a value lies in the state, as a substitute for its Rust type, which serde does not
/// reveal. Values with equal contexts are assumed to have the same type, so the slow trial decodings (probes)
/// that find out how a value is loaded run only for the first of them.
#[derive(Clone, Copy, Default)]
struct LossContext {
    /// The sum of the hashes of the field names on the value's path. A repeated name counts once, so that the
    /// nodes of a recursive type share a context at any depth.
    names: u64,
    /// A hash of the end of the value's path: the last field, the last enum variant inside that field, and a
    /// step for each list or map that was entered after those.
    last_steps: u64,
    /// A hash that describes the innermost struct that holds the value. It covers the struct's field names,
    /// any variant name that `#[serde(tag = "..")]` stored in it, and the struct's own `last_steps`.
    holder: u64,
    /// The value's position, counted from 1, in the innermost list around it that is short enough to be a
    /// tuple. It is a part of the context because a tuple's elements may differ in type.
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
    /// Looks for losses in `stored` and everything inside it. `rewritten` is the value at the same place
    /// after the state was loaded and serialized again, if there is one.
    fn visit(&mut self, stored: Node<'_>, rewritten: Option<Node<'_>>, context: LossContext) {
        if self.unread.len() == MAX_NAMED || rewritten == Some(stored) {
            return;
        }
        self.note_narrowing(&Suspect { stored, rewritten, context: context.hash() });
        let of_kind = |kinds: &[Kind<'_>]| rewritten.filter(|it| kinds.contains(&it.kind()));
        match stored.kind() {
            Kind::List => {
                let mut counterparts = self.rewritten_items(stored, rewritten);
                let may_be_tuple = stored.len() <= MAX_TUPLE_LEN;
                for (item, place) in stored.items().zip(1..) {
                    let context =
                        if may_be_tuple { LossContext { place, ..context } } else { context };
                    self.visit(item, counterparts.next().flatten(), context.inside("element"));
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

    /// Gives what each element of the list `stored` has become in `rewritten`.
    fn rewritten_items<'n>(
        &self,
        stored: Node<'n>,
        rewritten: Option<Node<'n>>,
    ) -> Counterparts<'n> {
        match rewritten.map(|it| (it.kind(), it)) {
            Some((Kind::List, list))
                if self.reading.is_buffered(stored) && !stored.items().any(Node::has_items) =>
            {
                narrowed_elements(stored, list)
            }
            // Pairing by content takes time, and only the search for narrowing needs it.
            Some((Kind::List, list)) if self.reading.may_narrow(stored) => {
                counterparts(stored, list, Places::LikelySame)
            }
            Some((Kind::List, list)) => by_position(list),
            // A stored list may have been loaded as a struct, whose fields then take the elements in order.
            Some((Kind::Struct, fields)) => {
                Box::new(fields.entries().map(|(_, value)| Some(value)))
            }
            _ => Box::new(iter::empty()),
        }
    }

    /// Sets `self.narrowed` to an error if `suspect` has lost data in its new type, unless `REMOVED_FIELDS`
    /// allows that with an entry that ends in `~`.
    fn note_narrowing(&mut self, suspect: &Suspect<'_>) {
        if self.narrowed.is_none()
            && let Some(change) = suspect.narrowing(self.reading, &mut self.prober)
            && !self.removed.covers(&format!("{}~", self.path))
        {
            self.narrowed = Some(narrowed(self.path.trim_start_matches('.'), &change));
        }
    }

    /// Visits a stored struct or map. If it is a variant of an enum with `#[serde(tag = "..")]`, the
    /// variant's name is added to the path. serde writes such a tag as the first field.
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

    /// Visits each entry of a stored struct or map, and notes the fields that this build does not read.
    fn visit_entries(&mut self, stored: Node<'_>, rewritten: Option<Node<'_>>, outer: LossContext) {
        let context = LossContext {
            holder: mix(self.holder_hash(stored, rewritten), outer.last_steps),
            ..outer
        };
        let lookup = rewritten.map(Lookup::of);
        // serde writes a struct with `flatten` as a map, and a save of format 1 does not mark which keys of
        // such a map are fields. `rewritten`, which this build has just serialized, does mark them, so it is
        // consulted too.
        let is_rewritten_as_struct = rewritten
            .is_some_and(|map| map.kind() == Kind::Struct || map.fields().next().is_some());

        for (key, value) in stored.entries() {
            let found = lookup.as_ref().and_then(|lookup| lookup.entry(key));
            let is_field = stored.kind() == Kind::Struct
                || key.is_field_name()
                || found.map_or(is_rewritten_as_struct, |(key, _)| key.is_field_name())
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

    /// Returns a hash that stands for the Rust type of a stored struct. It covers the field names that the
    /// struct has in this build, and any variant name that `#[serde(tag = "..")]` stored among its values.
    fn holder_hash(&self, stored: Node<'_>, rewritten: Option<Node<'_>>) -> u64 {
        let texts = stored.entries().filter_map(|(_, value)| value.as_str());
        let tags = texts.filter(|text| self.forms.has_tag(text)).map(name_hash);
        tags.fold(rewritten.map_or(0, hash_of_field_names), mix)
    }

    /// Returns whether this build reads `entry`, which is a key and a value of the stored struct `holder`.
    fn is_read(
        &mut self,
        holder: Node<'_>,
        entry @ [_, value]: [Node<'_>; 2],
        context: u64,
    ) -> bool {
        // `Prober::is_read` puts nonsense in place of the value, and looks for an effect. That can miss a
        // field that falls back to its default on an error. But serde still refuses such a field if it occurs
        // twice, which is what `new_name` tries.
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

    /// Calls `visit` with `step`, a field or a variant, added to the current path and to the context `outer`.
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
            // This variant replaces any earlier variant since the last field in the context. Otherwise each
            // node of a recursive enum of tuple variants would have a different context, and so need its own
            // trial decodings.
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

/// Adds the cure to an error that a changed type causes, where serde's own message names none.
#[cold]
fn with_advice_on_patches(error: CodecError) -> CodecError {
    let message = error.message();
    let advice = if message.starts_with("duplicate field") {
        "two stored fields are read as this one; keep the name of a removed field free, and store the \
         field that took it under another name with `#[serde(rename = \"..\")]`"
    } else if message.starts_with("invalid type") || message.contains("items are stored here") {
        "if a patch has changed this type, read its old form too, in a `deserialize_with` or through \
         `#[serde(from = \"..\")]` on an `untagged` enum of both forms"
    } else {
        return error;
    };
    let message = format!("{message}; {advice}");
    error.with_message(message)
}
