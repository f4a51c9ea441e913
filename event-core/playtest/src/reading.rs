//! Sums a game's state and events up by path, so that the search can treat both alike.
//!
//! A *path* is a place such as `units[..].health`, whatever the index or the key. A *reading* has for each
//! path the total of its numbers, a hash that shows any change, and the values themselves, for use in inputs.

mod state;

use event_core::tools::{Sent, Shape};
use foldhash::HashSet;
use foldhash::fast::FixedState;
use indexmap::IndexMap;
use smallvec::SmallVec;

use crate::shapes::{Number, Part, Shapes, Site, Token};

/// Totals count in steps of one over this, since a sum of floats would depend on the order of a hash map.
const STEPS: f64 = 16.0;
/// A path of an event keeps between this many and twice as many of its latest values.
const RECENT_VALUES: usize = 16;
/// A longer text or value is no id, place or name.
const LONGEST_VALUE: usize = 64;

/// What a path holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    /// Something that is there or not: an event, a variant, a `Some` or a `true`. Its total is a count.
    Flag,
    Length,
    Whole,
    Float,
    Char,
    Text,
    /// A whole struct or enum, of a type that some input has too.
    Named,
    /// A struct or a tuple of two or three small numbers, as most positions are.
    Point,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Whole(i128),
    FloatBits(u64),
    /// In postcard's encoding.
    Encoded(SmallVec<[u8; 16]>),
}

/// The hashes of a path, of the name of its last field, and of the name of its type. No name is 0.
#[derive(Clone, Copy, Default)]
pub struct Label {
    pub path: u64,
    pub member: u64,
    pub type_name: u64,
    /// How many steps the path has.
    pub depth: u16,
    /// A hash of all the indices and keys, so that a swap of two elements shows as a change.
    pub element: u64,
    /// The path that the next name is added to.
    stem: u64,
}

pub struct Path {
    pub label: Label,
    /// If not, it is a path of an event.
    pub is_state: bool,
    pub sort: Sort,
    /// How many values the last reading had here.
    pub count: u32,
    pub total: i64,
    pub digest: u64,
    pub values: Vec<Value>,
}

/// The label of each site, and the names of the types that inputs hold.
pub struct Labels {
    pub of_sites: Vec<Label>,
    input_types: HashSet<u64>,
}

pub struct Reading<'a> {
    /// Paths are never removed, so each keeps its place.
    pub paths: IndexMap<u64, Path, FixedState>,
    /// About how many values the last reading of the state went through.
    pub cost: u64,
    /// How full the state's lists of lists are, such as the rows of a board. Each counts by the root of its
    /// filled elements, so a few full rows are less clutter than many with gaps.
    pub clutter: u64,
    labels: &'a Labels,
    is_in_state: bool,
}

impl Labels {
    pub fn of(shapes: &Shapes) -> Self {
        // The schema numbers the types that share a name, as in `Id#2`.
        let label = |(path, site): (u64, &Site)| Label {
            path,
            member: hash(&site.member),
            type_name: hash(site.type_name.split('#').next().unwrap_or_default()),
            ..Label::default()
        };
        let of_sites = Vec::from_iter((0..).zip(&shapes.sites).map(label));
        // A list inside a value may come from a hash set, whose order would change the search.
        let is_list = |site: &Site| matches!(site.shape, Shape::Seq(_) | Shape::Map(_));
        let nested = |site: usize| shapes.sites[site].extent.clone();
        let is_wanted = |&site: &usize| !shapes.sites[nested(site)].iter().any(is_list);
        let roots = shapes.types.iter().zip(&shapes.roots).filter(|(event, _)| event.is_input);
        let sites = roots.flat_map(|(_, &root)| nested(root)).filter(is_wanted);
        let names = sites.map(|site| of_sites[site].type_name);
        Self { input_types: names.filter(|&name| name != 0).collect(), of_sites }
    }
}

impl<'a> Reading<'a> {
    pub fn new(labels: &'a Labels) -> Self {
        Self { paths: IndexMap::default(), cost: 0, clutter: 0, labels, is_in_state: true }
    }

    /// Starts a new reading of the state, or else of the events.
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

    /// Adds the events of one type, and notes the sites of that type and of their variants in `seen`.
    pub fn add_events(&mut self, shapes: &Shapes, sent: Sent<'_>, seen: &mut HashSet<usize>) {
        let (Sent { index, count, bytes, .. }, mut start) = (sent, 0);
        seen.insert(shapes.roots[index]);
        // Events with no bytes are all alike, however many there are.
        for _ in 0..if bytes.is_empty() { 1 } else { count } {
            self.add_flag(Label { path: !(index as u64), ..Label::default() });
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
            (Token::Number(number), _) => return self.add_number(label, number),
            (Token::Char, _) => return self.add_encoded(label, Sort::Char, bytes),
            _ if site.shape == Shape::String => return self.add_encoded(label, Sort::Text, bytes),
            (Token::Length(len), _) => _ = self.add(label, Sort::Length, len as f64, 0),
            (Token::Choice(0), []) | (Token::Fields, _) => {}
            (Token::Choice(_), []) => self.add_flag(label),
            (Token::Choice(nth), payloads) => self.add_flag(self.labels.of_sites[payloads[nth]]),
        }
        if self.labels.input_types.contains(&label.type_name) {
            self.add_encoded(label, Sort::Named, bytes);
        }
    }

    #[inline]
    fn add_flag(&mut self, label: Label) {
        self.add(label, Sort::Flag, 1.0, 0);
    }

    #[inline]
    fn add_number(&mut self, label: Label, number: Number) {
        let (sort, value, bits) = match number {
            Number::Whole(it) => (Sort::Whole, Value::Whole(it), it),
            Number::Float(it) => (Sort::Float, Value::FloatBits(it.to_bits()), it.to_bits().into()),
        };
        let (amount, hash) = (number.as_float(), mix(bits as u64, 0) ^ (bits >> 64) as u64);
        self.add(label, sort, amount, hash).values.extend(amount.is_finite().then_some(value));
    }

    fn add_encoded(&mut self, label: Label, sort: Sort, bytes: &[u8]) {
        if bytes.len() <= LONGEST_VALUE {
            self.path(label, sort).values.push(Value::Encoded(SmallVec::from_slice(bytes)));
        }
    }

    #[inline]
    fn add(&mut self, label: Label, sort: Sort, amount: f64, hash: u64) -> &mut Path {
        let path = self.path(label, sort);
        path.count += 1;
        path.total = path.total.wrapping_add((amount * STEPS) as i64);
        path.digest = path.digest.wrapping_add(mix(mix(label.element, hash), 1));
        path
    }

    #[inline]
    fn path(&mut self, label: Label, sort: Sort) -> &mut Path {
        let is_state = self.is_in_state;
        let key = mix(label.path, (sort as u64) << 8 | u64::from(!is_state));
        let new = || Path { label, is_state, sort, count: 0, total: 0, digest: 0, values: vec![] };
        let place = self.paths.get_index_of(&key);
        let place = place.unwrap_or_else(|| self.paths.insert_full(key, new()).0);
        &mut self.paths[place]
    }
}

/// A seed must give one report on any machine, so no hasher is used whose results may differ between them.
#[inline]
pub fn mix(one: u64, other: u64) -> u64 {
    let product = (one.rotate_left(23) ^ other ^ 0x2545_f491).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

#[inline]
fn hash(name: &str) -> u64 {
    if name.is_empty() { 0 } else { xxhash_rust::xxh3::xxh3_64(name.as_bytes()) }
}
