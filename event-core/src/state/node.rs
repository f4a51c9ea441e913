//! Looks into a stored state without its type, and without building a tree.

use alloc::borrow::Cow;
use core::iter;
use core::ops::Range;

use super::token::{FIELD_NAME, IN_ORDER, Kind, MAX_DEPTH, malformed, skip, take_token, too_deep};
use crate::dynamic::cursor::Scalar;
use crate::encoding::error::Result;

/// The end of a value with at least this many bytes is looked up. That of a smaller one is found by
/// reading it.
const LARGE_VALUE: usize = 256;

/// One stored value, which is well formed and within the limit on depth. It has less than 4 GiB.
#[derive(Clone)]
pub struct Document<'a> {
    bytes: Cow<'a, [u8]>,
    /// The large values that have items, by their starts. Without these, a walk down to a deep value
    /// would read it once for each level above it.
    large_values: Vec<Range<u32>>,
}

/// A document, or any value inside it.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document<'a>,
    start: u32,
    end: u32,
}

impl<'a> Document<'a> {
    /// Takes the first value off `bytes`, which are not trusted.
    pub fn take(bytes: &mut &'a [u8]) -> Result<Self> {
        let (all, mut large_values) = (*bytes, Vec::new());
        check_and_index(bytes, all.len(), MAX_DEPTH, &mut large_values)?;
        Ok(Self { bytes: Cow::Borrowed(&all[..all.len() - bytes.len()]), large_values })
    }

    /// The first value of `bytes`.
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

/// Passes over one value. `total` is how many bytes there were at the start of the document.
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

    /// Where it starts in its document.
    pub fn offset(self) -> u32 {
        self.start
    }

    /// The bytes of its document that come before it, and those after it.
    pub fn surroundings(self) -> (&'a [u8], &'a [u8]) {
        let all = &self.document.bytes;
        (&all[..self.start as usize], &all[self.end as usize..])
    }

    /// Whether it is `part`, or has that at any depth.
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

    /// Whether this key of a map is the name of a field, as under `flatten`.
    pub fn is_field_name(self) -> bool {
        self.bytes().starts_with(&FIELD_NAME)
    }

    /// Whether this is a map whose order is a part of its value.
    pub fn keeps_order(self) -> bool {
        self.bytes().starts_with(&IN_ORDER)
    }

    /// How many items it has.
    pub fn len(self) -> usize {
        take_token(&mut self.bytes()).map_or(0, |(_, items)| items as usize)
    }

    pub fn has_items(self) -> bool {
        self.len() > 0
    }

    /// The elements of a list, or keys and values in turn.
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

    /// The payload of a variant.
    pub fn payload(self) -> Option<Self> {
        self.items().nth(1)
    }

    /// The entries that are known to be fields: all of a struct, or those that `flatten` put in a map.
    pub fn fields(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let kind = self.kind();
        (self.entries().take_while(move |_| matches!(kind, Kind::Struct | Kind::Map)))
            .filter(move |(key, _)| kind == Kind::Struct || key.is_field_name())
    }

    /// The variants at any depth that have one of these names, but for those inside another.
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

    /// What two keys share if they are the same. A text is the same however its length was written.
    pub fn as_key(self) -> (Option<&'a str>, &'a [u8]) {
        self.as_str().map_or((None, self.bytes()), |text| (Some(text), &[]))
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

/// Finds the entries of a struct or a map by their keys. It takes four bytes for each.
pub struct Lookup<'a> {
    document: &'a Document<'a>,
    /// Where the keys start, sorted by the keys.
    keys: Vec<u32>,
}

impl<'a> Lookup<'a> {
    pub fn of(map: Node<'a>) -> Self {
        let document = map.document;
        let mut keys = Vec::from_iter(map.entries().map(|(key, _)| key.start));
        keys.sort_unstable_by_key(|&start| document.node_at(start).as_key());
        Self { document, keys }
    }

    /// The key as this map has it, and its value.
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
