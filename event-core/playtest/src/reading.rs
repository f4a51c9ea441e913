//! Summarizes a game's state and events by path, so that the search can treat both in the same way.
//!
//! A *path* is a position in the state or in an event with the indices and keys left out, such as
//! `units[..].health`. For each path, a *reading* has the total of its numbers, a hash that reveals any
//! change, and the values themselves, which the search reuses in inputs.
//!
//! This file reads events from their bytes. The submodule `state` reads the state through serde.

mod state;

use event_core::tools::{Sent, Shape};
use foldhash::HashSet;
use foldhash::fast::FixedState;
use indexmap::IndexMap;
use smallvec::SmallVec;

use crate::shapes::{Number, Part, PartToken, Shapes, Site};

/// The sum of a path's values, `PathSummary::total`, is a fixed-point integer in units of 1 / `STEPS`. A
/// sum of floats would depend on the order of addition, and so on the iteration order of a hash map.
const STEPS: f64 = 16.0;
/// How many recent values are kept for each field of an event, for reuse in inputs. The list is trimmed to
/// this length whenever it has grown to more than twice that.
const RECENT_VALUES: usize = 16;
/// The most bytes that a string or a struct may have to be kept for reuse in inputs. Anything longer is
/// unlikely to be an id, a position or a name.
const LONGEST_VALUE: usize = 64;

/// What sort of value is found at a path, which is a field of the state or of an event.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    /// Something that is either present or absent: an event, a variant, a `Some` or a `true`.
    /// `PathSummary::total` then counts how many are present.
    Flag,
    /// The length of a collection.
    Length,
    Whole,
    Float,
    Char,
    Text,
    /// A whole struct or enum whose type also occurs in an input, so that it can be copied into that input.
    Named,
    /// A struct or a tuple of two or three small numbers, which is probably a position.
    Point,
}

/// A value that was read from the game, and that can be reused in an input.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GameValue {
    Whole(i128),
    FloatBits(u64),
    /// A character, a string or a whole struct or enum, in postcard's encoding.
    Encoded(SmallVec<[u8; 16]>),
}

/// Identifies a path: a field of the state or of an event, such as `units[..].health`. It also has hashes
/// of the field's name and type name, by which the search matches the path's values with the fields of
/// inputs.
#[derive(Clone, Copy, Default)]
pub struct PathLabel {
    /// A number that identifies the path, such as `units[..].health`. For a path in the state, it is a hash
    /// of the path's segments. For one in an event, it comes from the field's index in `Shapes::sites`, or
    /// from the index of the event's type.
    pub path: u64,
    /// The hash of the name of the path's last field, or 0 if there is none.
    pub member: u64,
    /// The hash of the name of the value's type, or 0 if there is none.
    pub type_name: u64,
    /// How many segments the path has.
    pub depth: u16,
    /// A hash of the list indices and map keys that lead to the value being read, such as the 3 in
    /// `units[3].health`. It goes into `PathSummary::digest`, so that swapping two elements counts as a
    /// change.
    pub element: u64,
    /// The hash that a child's segment, such as a field name, is mixed into to give the child's `path`. It
    /// equals `path` until the depth reaches `NAMED_DEPTH`, and then stays fixed, so that a recursive type
    /// has a limited number of paths.
    stem: u64,
}

/// What the latest reading (one pass over the state or the events) found at one path, such as
/// `units[..].health`.
pub struct PathSummary {
    pub label: PathLabel,
    /// Whether the path is in the state. Otherwise it is in an event.
    pub is_state: bool,
    pub sort: Sort,
    /// How many values the latest reading found at this path.
    pub count: u32,
    /// The sum of the values that the latest reading found at this path, in units of 1 / `STEPS`.
    pub total: i64,
    /// A hash of the values at this path with their indices and keys, which reveals any change. It does not
    /// depend on the order in which they were read.
    pub digest: u64,
    /// Values to reuse in inputs: the current ones for a path of the state, and the most recent ones for a
    /// path of an event.
    pub values: Vec<GameValue>,
}

/// The labels of the events' paths, and the types that inputs contain. Both follow from the schema, so they
/// are computed once for the whole playtest.
pub struct Labels {
    /// The label of each site (an event, or a field or a variant in it), in the order of `Shapes::sites`.
    pub of_sites: Vec<PathLabel>,
    /// The hashes of the names of the types that occur in inputs. When the game has a value of such a type,
    /// that value is kept in one piece, so that it can be copied into an input.
    input_types: HashSet<u64>,
}

/// A summary of a game's state and of the events that its last tick sent. It has one entry for each path,
/// which is a field with the indices and keys left out, such as `units[..].health`.
pub struct GameReading<'a> {
    /// The summary of each path, by a hash of the path and its sort. Paths are never removed, so their
    /// indices stay valid.
    pub paths: IndexMap<u64, PathSummary, FixedState>,
    /// Roughly how many values the latest reading of the state visited, as a measure of how long a reading
    /// takes.
    pub cost: u64,
    /// A measure of how full the state's nested lists are, such as the rows of a board. The search prefers
    /// states with less clutter.
    ///
    /// Each inner list adds the square root of its number of filled elements. So a few full rows are less
    /// clutter than many rows with gaps.
    pub clutter: u64,
    labels: &'a Labels,
    /// Whether the state is being read at the moment, and not the events.
    is_in_state: bool,
}

impl Labels {
    pub fn of(shapes: &Shapes) -> Self {
        // The schema adds a number to types that share a name, as in `Id#2`. Remove it, to match the plain
        // name that serde gives in the state.
        let label = |(path, site): (u64, &Site)| PathLabel {
            path,
            member: hash(&site.member),
            type_name: hash(site.type_name.split('#').next().unwrap_or_default()),
            ..PathLabel::default()
        };
        let of_sites = Vec::from_iter((0..).zip(&shapes.sites).map(label));
        // Do not keep whole values of types that contain a list or a map. It might be a hash set, whose
        // random order would make the search differ from run to run.
        let is_list = |site: &Site| matches!(site.shape, Shape::Seq(_) | Shape::Map(_));
        let nested = |site: usize| shapes.sites[site].extent.clone();
        let is_wanted = |&site: &usize| !shapes.sites[nested(site)].iter().any(is_list);
        let roots = shapes.types.iter().zip(&shapes.roots).filter(|(event, _)| event.is_input);
        let sites = roots.flat_map(|(_, &root)| nested(root)).filter(is_wanted);
        let names = sites.map(|site| of_sites[site].type_name);
        Self { input_types: names.filter(|&name| name != 0).collect(), of_sites }
    }
}

impl<'a> GameReading<'a> {
    pub fn new(labels: &'a Labels) -> Self {
        Self { paths: IndexMap::default(), cost: 0, clutter: 0, labels, is_in_state: true }
    }

    /// Clears the totals of the state's paths if `is_state` is true, or else those of the events' paths,
    /// ready for a new reading of them.
    pub fn restart(&mut self, is_state: bool) {
        self.is_in_state = is_state;
        for path in self.paths.values_mut().filter(|path| path.is_state == is_state) {
            (path.count, path.total, path.digest) = (0, 0, 0);
            if is_state {
                path.values.clear();
            } else if path.values.len() > 2 * RECENT_VALUES {
                path.values.drain(..path.values.len() - RECENT_VALUES);
            }
        }
    }

    /// Adds the events of one type to the summary. Also marks that type, and each enum variant in the
    /// events, as having occurred, by inserting their indices in `Shapes::sites` into `seen`.
    pub fn add_events(&mut self, shapes: &Shapes, sent: Sent<'_>, seen: &mut HashSet<usize>) {
        let Sent { index, count, bytes, .. } = sent;
        let mut start = 0;
        seen.insert(shapes.roots[index]);
        // Events that have no bytes are all identical, so only one of them is added.
        let count = if bytes.is_empty() { 1 } else { count };
        for _ in 0..count {
            self.add_flag(PathLabel { path: !(index as u64), ..PathLabel::default() });
            let end = shapes.walk(shapes.roots[index], bytes, start, |part| {
                self.add_part(&shapes.sites[part.site], &part, &bytes[part.bytes.clone()]);
                seen.extend(shapes.variant_of(&part));
            });
            start = end.unwrap_or(bytes.len());
        }
    }

    #[inline]
    fn add_part(&mut self, site: &Site, part: &Part, bytes: &[u8]) {
        let label = self.labels.of_sites[part.site];
        match (part.token, site.variants()) {
            (PartToken::Number(number), _) => return self.add_number(label, number),
            (PartToken::Char, _) => return self.add_encoded(label, Sort::Char, bytes),
            _ if site.shape == Shape::String => return self.add_encoded(label, Sort::Text, bytes),
            (PartToken::Length(len), _) => _ = self.add(label, Sort::Length, len as f64, 0),
            (PartToken::Choice(0), []) | (PartToken::Fields, _) => {}
            (PartToken::Choice(_), []) => self.add_flag(label),
            (PartToken::Choice(nth), payloads) => {
                self.add_flag(self.labels.of_sites[payloads[nth]]);
            }
        }
        if self.labels.input_types.contains(&label.type_name) {
            self.add_encoded(label, Sort::Named, bytes);
        }
    }

    #[inline]
    fn add_flag(&mut self, label: PathLabel) {
        self.add(label, Sort::Flag, 1.0, 0);
    }

    #[inline]
    fn add_number(&mut self, label: PathLabel, number: Number) {
        let (sort, value, bits) = match number {
            Number::Whole(it) => (Sort::Whole, GameValue::Whole(it), it),
            Number::Float(it) => {
                (Sort::Float, GameValue::FloatBits(it.to_bits()), it.to_bits().into())
            }
        };
        let amount = number.as_float();
        let hash = mix(bits as u64, 0) ^ (bits >> 64) as u64;
        self.add(label, sort, amount, hash).values.extend(amount.is_finite().then_some(value));
    }

    /// Keeps an encoded value for reuse in inputs, unless it is too long. This does not change the path's
    /// count, total or digest.
    fn add_encoded(&mut self, label: PathLabel, sort: Sort, bytes: &[u8]) {
        if bytes.len() <= LONGEST_VALUE {
            self.path(label, sort).values.push(GameValue::Encoded(SmallVec::from_slice(bytes)));
        }
    }

    /// Counts one value that was found at a path, such as `units[..].health`. It adds `amount` to the sum
    /// of the path's values, and `hash` to their digest (the hash that reveals any change).
    #[inline]
    fn add(&mut self, label: PathLabel, sort: Sort, amount: f64, hash: u64) -> &mut PathSummary {
        let path = self.path(label, sort);
        path.count += 1;
        path.total = path.total.wrapping_add((amount * STEPS) as i64);
        path.digest = path.digest.wrapping_add(mix(mix(label.element, hash), 1));
        path
    }

    #[inline]
    fn path(&mut self, label: PathLabel, sort: Sort) -> &mut PathSummary {
        let is_state = self.is_in_state;
        let key = mix(label.path, (sort as u64) << 8 | u64::from(!is_state));
        let new =
            || PathSummary { label, is_state, sort, count: 0, total: 0, digest: 0, values: vec![] };
        let place = self.paths.get_index_of(&key);
        let place = place.unwrap_or_else(|| self.paths.insert_full(key, new()).0);
        &mut self.paths[place]
    }
}

/// Combines two numbers into a hash. This crate has its own function for that, because a seed must give the
/// same report on every machine, and general-purpose hashers do not promise the same results everywhere.
#[inline]
pub fn mix(one: u64, other: u64) -> u64 {
    let product = (one.rotate_left(23) ^ other ^ 0x2545_f491).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

/// Hashes a name. The empty name gives 0, which stands for "no name".
#[inline]
fn hash(name: &str) -> u64 {
    if name.is_empty() { 0 } else { xxhash_rust::xxh3::xxh3_64(name.as_bytes()) }
}
