//! Looks into a stored state without its Rust types, and without building a tree.
//!
//! A `Document` is the validated bytes of one value, and a `Node` is the byte range of a value inside it. The
//! values directly inside a node are its *items*: the elements of a list, or the keys and values of a struct
//! or a map, in turn. Nodes are parsed on demand, so even a large state takes little memory beyond its bytes.

use alloc::borrow::Cow;
use core::iter;
use core::ops::Range;

use super::token::{FIELD_NAME, IN_ORDER, Kind, MAX_DEPTH, malformed, skip, take_token, too_deep};
use crate::dynamic::cursor::Scalar;
use crate::encoding::error::Result;

/// A document keeps the end offset of each collection with at least this many bytes. The end of a smaller
/// value is found by parsing the value.
const LARGE_VALUE: usize = 256;

/// The bytes of one stored value, which are known to be well formed and within the limit on depth. There must
/// be less than 4 GiB of them, since offsets are `u32`s.
#[derive(Clone)]
pub struct Document<'a> {
    bytes: Cow<'a, [u8]>,
    /// The byte ranges of the large values that contain other values, sorted by their starts. Without this
    /// index, a walk down to a deeply nested value would parse that value again for each level above it.
    large_values: Vec<Range<u32>>,
}

/// One value in a `Document`: either the whole document, or a part at any depth.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document<'a>,
    start: u32,
    end: u32,
}

impl<'a> Document<'a> {
    /// Validates the first value of `bytes`, which need not be trusted, and advances `bytes` past it.
    pub fn take(bytes: &mut &'a [u8]) -> Result<Self> {
        let (all, mut large_values) = (*bytes, Vec::new());
        check_and_index(bytes, all.len(), MAX_DEPTH, &mut large_values)?;
        Ok(Self { bytes: Cow::Borrowed(&all[..all.len() - bytes.len()]), large_values })
    }

    /// Validates the first value of `bytes` and keeps it. Any bytes after that value are dropped.
    pub fn of(mut bytes: Vec<u8>) -> Result<Self> {
        let Document { bytes: value, large_values } = Document::take(&mut bytes.as_slice())?;
        bytes.truncate(value.len());
        Ok(Self { bytes: Cow::Owned(bytes), large_values })
    }

    pub fn root(&self) -> Node<'_> {
        Node { document: self, start: 0, end: self.bytes.len() as u32 }
    }

    fn node_at(&self, start: u32) -> Node<'_> {
        let end = match self.large_values.binary_search_by_key(&start, |value| value.start) {
            Ok(found) => self.large_values[found].end,
            Err(_) => {
                let mut rest = &self.bytes[start as usize..];
                skip(&mut rest, MAX_DEPTH).expect("a document is well formed");
                (self.bytes.len() - rest.len()) as u32
            }
        };
        Node { document: self, start, end }
    }
}

/// Validates one value, advances `bytes` past it, and adds the ranges of the large values in it to
/// `large_values`. `total` is the length that `bytes` had at the start of the document, from which offsets
/// are computed.
fn check_and_index(
    bytes: &mut &[u8],
    total: usize,
    levels: usize,
    large_values: &mut Vec<Range<u32>>,
) -> Result {
    let (start, place) = (total - bytes.len(), large_values.len());
    let (_, items @ 1..) = take_token(bytes).ok_or_else(malformed)? else { return Ok(()) };
    let levels = levels.checked_sub(1).ok_or_else(too_deep)?;
    large_values.push(start as u32..start as u32);
    (0..items).try_for_each(|_| check_and_index(bytes, total, levels, large_values))?;
    match total - bytes.len() {
        end if end - start >= LARGE_VALUE => large_values[place].end = end as u32,
        _ => large_values.truncate(place),
    }
    Ok(())
}

impl<'a> Node<'a> {
    pub fn bytes(self) -> &'a [u8] {
        &self.document.bytes[self.start as usize..self.end as usize]
    }

    /// The byte offset at which this value starts in its document.
    pub fn offset(self) -> u32 {
        self.start
    }

    /// Returns the bytes of the document that come before this value, and the bytes that come after it.
    pub fn surroundings(self) -> (&'a [u8], &'a [u8]) {
        let all = &self.document.bytes;
        (&all[..self.start as usize], &all[self.end as usize..])
    }

    /// Returns whether this value has the same bytes as `part`, or contains such a value at any depth.
    pub fn holds(self, part: Node<'_>) -> bool {
        self == part
            || self.bytes().len() > part.bytes().len() && self.items().any(|it| it.holds(part))
    }

    pub fn kind(self) -> Kind<'a> {
        take_token(&mut self.bytes()).map_or(Kind::Nil, |(kind, _)| kind)
    }

    pub fn as_str(self) -> Option<&'a str> {
        match self.kind() {
            Kind::Scalar(Scalar::String(text)) => Some(text),
            _ => None,
        }
    }

    /// Returns whether this key of a map is really the name of a struct's field. serde writes a struct with
    /// `flatten` as a map, so the encoder marks such keys to tell them from those of a true map.
    pub fn is_field_name(self) -> bool {
        self.bytes().starts_with(&FIELD_NAME)
    }

    /// Returns whether this is a map whose order is a part of its value, such as an `IndexMap`.
    pub fn keeps_order(self) -> bool {
        self.bytes().starts_with(&IN_ORDER)
    }

    /// The number of values directly inside this one. A key and its value count as two.
    pub fn len(self) -> usize {
        take_token(&mut self.bytes()).map_or(0, |(_, items)| items as usize)
    }

    pub fn has_items(self) -> bool {
        self.len() > 0
    }

    /// Iterates over the values directly inside this one: the elements of a list, or else keys and values in
    /// turn.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        let mut rest = self.bytes();
        take_token(&mut rest);
        let mut next = self.end - rest.len() as u32;
        iter::from_fn(move || {
            let item = (next < self.end).then(|| self.document.node_at(next))?;
            next = item.end;
            Some(item)
        })
    }

    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let mut items = self.items();
        iter::from_fn(move || items.next().zip(items.next()))
    }

    /// Returns the payload of this value, which must be a variant.
    pub fn payload(self) -> Option<Self> {
        self.items().nth(1)
    }

    /// Iterates over the entries that are known to be fields: all entries of a struct, or the entries of a
    /// map that came from a struct with `flatten`.
    pub fn fields(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let kind = self.kind();
        (self.entries().take_while(move |_| matches!(kind, Kind::Struct | Kind::Map)))
            .filter(move |(key, _)| kind == Kind::Struct || key.is_field_name())
    }

    /// Iterates over the scalars in this value, at any depth.
    pub fn scalars(self) -> impl Iterator<Item = Scalar<'a>> {
        let mut rest = self.bytes();
        iter::from_fn(move || take_token(&mut rest)).filter_map(|(kind, _)| match kind {
            Kind::Scalar(scalar) => Some(scalar),
            _ => None,
        })
    }

    /// Iterates over the variants, at any depth, that have a payload and one of these names. It does not
    /// search inside a variant that it has returned.
    pub fn variants_named(self, names: &[&str]) -> impl Iterator<Item = Self> {
        let mut rest = self.bytes();
        iter::from_fn(move || {
            loop {
                let start = self.end - rest.len() as u32;
                if take_token(&mut rest)?.0 == Kind::Variant
                    && let Some((Kind::Scalar(Scalar::String(name)), _)) = take_token(&mut { rest })
                    && names.contains(&name)
                {
                    let variant = self.document.node_at(start);
                    rest = &self.bytes()[(variant.end - self.start) as usize..];
                    return Some(variant);
                }
            }
        })
    }

    /// Returns a value by which keys can be compared, sorted and hashed. A string is compared by its text,
    /// since its length can be written in several ways. Any other key is compared by its bytes.
    pub fn as_key(self) -> (Option<&'a str>, &'a [u8]) {
        self.as_str().map_or((None, self.bytes()), |text| (Some(text), &[]))
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

/// An index that finds the entries of a stored struct or map by their keys. It takes four bytes for each
/// entry.
pub struct Lookup<'a> {
    document: &'a Document<'a>,
    /// The offsets of the keys in the document, sorted by `Node::as_key` for a binary search.
    keys: Vec<u32>,
}

impl<'a> Lookup<'a> {
    pub fn of(map: Node<'a>) -> Self {
        let document = map.document;
        let mut keys = Vec::from_iter(map.entries().map(|(key, _)| key.start));
        keys.sort_unstable_by_key(|&start| document.node_at(start).as_key());
        Self { document, keys }
    }

    /// Finds the entry whose key equals `key`, and returns this map's own key and its value. The two keys may
    /// differ in whether they are marked as a field's name.
    pub fn entry(&self, key: Node<'_>) -> Option<(Node<'a>, Node<'a>)> {
        self.find(key.as_key())
    }

    fn find(&self, wanted: (Option<&str>, &[u8])) -> Option<(Node<'a>, Node<'a>)> {
        let document = self.document;
        let found = self.keys.binary_search_by(|&at| document.node_at(at).as_key().cmp(&wanted));
        let key = document.node_at(self.keys[found.ok()?]);
        Some((key, document.node_at(key.end)))
    }

    pub fn get(&self, key: Node<'_>) -> Option<Node<'a>> {
        self.entry(key).map(|(_, value)| value)
    }

    pub fn field(&self, name: &str) -> Option<(Node<'a>, Node<'a>)> {
        self.find((Some(name), &[]))
    }

    pub fn has(&self, key: Node<'_>) -> bool {
        self.entry(key).is_some()
    }
}
