//! Finds the parts of an encoded value, such as its fields and elements. Each part is a range of bytes,
//! which can be replaced without changing the bytes around it.

use std::ops::Range;
use std::vec::IntoIter;

use event_core::tools::{self, Cursor, Scalar, Shape};

use super::layout::{Shapes, Site};
use super::number::Number::{self, Float, Whole};
use super::number::put;

/// One value in an encoded event, such as a field. `site` is the index in `Shapes::sites` of its position
/// in the event's type.
pub struct Part {
    pub site: usize,
    pub token: PartToken,
    /// Where the part is in the event's bytes, including any parts nested in it.
    pub bytes: Range<usize>,
}

/// What a `Part` (one value in an encoded event) holds itself, apart from the values nested in it.
#[derive(Clone, Copy, PartialEq)]
pub enum PartToken {
    Number(Number),
    Char,
    /// The index of an enum's variant. For a `bool` or an `Option`, it is 1 for `true` or `Some`, and
    /// otherwise 0.
    Choice(usize),
    /// The number of elements in a list or a map, or of bytes in a string or a byte string.
    Length(usize),
    /// A struct, a tuple or a unit, which holds nothing but its fields.
    Fields,
}

impl Shapes {
    /// Parses one encoded value, which begins at the offset `start` in `bytes` and has the type of
    /// `sites[site]`. It calls `each` for every field or element in it, inner ones first, and last for the
    /// value itself. Returns the offset where the value ends, or `None` if the bytes do not match the type.
    #[inline]
    pub fn walk(
        &self,
        site: usize,
        bytes: &[u8],
        start: usize,
        mut each: impl FnMut(Part),
    ) -> Option<usize> {
        let cursor = Cursor::new(&self.named, &bytes[start..]);
        self.walk_site(site, bytes.len(), &cursor, &mut each)?;
        Some(bytes.len() - cursor.rest().len())
    }

    /// Returns the parts of one encoded event of the type `index`: the event itself, and each field or
    /// element in it at any depth. Inner parts come before the part that contains them.
    pub fn parts(&self, index: usize, bytes: &[u8]) -> Vec<Part> {
        let mut parts = Vec::new();
        self.walk(self.roots[index], bytes, 0, |part| parts.push(part));
        parts
    }

    /// Splits a part that is a list, a map, a string or a byte string into the bytes of each element,
    /// entry, character or byte. `bytes` is the whole event.
    pub fn items<'a>(&self, part: &Part, bytes: &'a [u8]) -> Vec<&'a [u8]> {
        let Site { shape, inside, .. } = &self.sites[part.site];
        let (len, rest) = postcard::take_from_bytes(&bytes[part.bytes.clone()]).unwrap_or_default();
        let continues_a_character = |byte: &u8| *shape == Shape::String && byte.leading_ones() == 1;
        match inside[..] {
            [element] => self.values(element, len, rest),
            _ => rest.chunk_by(|_, next| continues_a_character(next)).collect(),
        }
    }

    /// Appends the simplest value of a site, made of zeros, the letter `a`, empty lists, `None`s and the
    /// least nested variants. Appends nothing if the site has no possible value.
    pub fn put_simplest(&self, site: usize, bytes: &mut Vec<u8>) {
        let site @ Site { inside, .. } = &self.sites[site];
        match site.shape {
            _ if site.height == u32::MAX => {}
            _ if site.bounds().is_some() => site.put_number(Whole(0), bytes),
            Shape::Char => put('a', bytes),
            Shape::Unit | Shape::Struct(_) | Shape::Tuple(_) => {
                inside.iter().for_each(|&field| self.put_simplest(field, bytes));
            }
            Shape::Enum(_) => {
                let lowest = (0..inside.len()).min_by_key(|&nth| self.sites[inside[nth]].height);
                put(lowest.unwrap_or_default(), bytes);
                self.put_simplest(inside[lowest.unwrap_or_default()], bytes);
            }
            _ => bytes.push(0),
        }
    }

    /// If `part` (a value in an encoded event) is an enum, returns the index in `sites` of its variant's
    /// payload.
    pub fn variant_of(&self, part: &Part) -> Option<usize> {
        let PartToken::Choice(nth) = part.token else { return None };
        self.sites[part.site].variants().get(nth).copied()
    }

    /// Returns the index in `kinds` of the kind of one encoded event of the type `index`.
    pub fn kind_of(&self, index: usize, bytes: &[u8]) -> usize {
        let mut kind = None;
        self.walk(self.roots[index], bytes, 0, |part| kind = self.sites[part.site].kind.or(kind));
        kind.unwrap_or_default()
    }

    /// Splits the concatenated bytes of `count` events of the type `index` into one slice for each event.
    pub fn split<'a>(&self, index: usize, count: usize, bytes: &'a [u8]) -> IntoIter<&'a [u8]> {
        self.values(self.roots[index], count, bytes).into_iter()
    }

    fn values<'a>(&self, site: usize, count: usize, mut bytes: &'a [u8]) -> Vec<&'a [u8]> {
        (0..count).map_while(|_| bytes.split_off(..self.walk(site, bytes, 0, drop)?)).collect()
    }

    /// The recursive part of `walk`. `total` is the length of the whole buffer, which turns the cursor's
    /// remaining bytes into an offset.
    fn walk_site<'a>(
        &'a self,
        site: usize,
        total: usize,
        cursor: &Cursor<'a>,
        each: &mut impl FnMut(Part),
    ) -> Option<()> {
        use tools::Token as Read;
        let start = total - cursor.rest().len();
        let Site { shape, inside, .. } = &self.sites[site];
        let number = |number| (PartToken::Number(number), 0);
        let (token, times) = match cursor.token(shape).ok()? {
            Read::Scalar(Scalar::Bool(is_true)) => (PartToken::Choice(is_true.into()), 0),
            Read::Scalar(Scalar::Unsigned(it)) => number(Whole(it.try_into().unwrap_or(i128::MAX))),
            Read::Scalar(Scalar::Signed(whole)) => number(Whole(whole)),
            Read::Scalar(Scalar::F32(bits)) => number(Float(f32::from_bits(bits).into())),
            Read::Scalar(Scalar::F64(bits)) => number(Float(f64::from_bits(bits))),
            Read::Scalar(Scalar::Char(_)) => (PartToken::Char, 0),
            Read::Scalar(Scalar::String(text)) => (PartToken::Length(text.len()), 0),
            Read::Bytes(bytes) => (PartToken::Length(bytes.len()), 0),
            Read::Option(it) => (PartToken::Choice(it.is_some().into()), it.is_some().into()),
            Read::Seq(len, _) | Read::Map(len, _) => (PartToken::Length(len), len),
            Read::Unit | Read::Tuple(_) | Read::Struct(_) => (PartToken::Fields, 1),
            Read::Variant(nth, _) => {
                self.walk_site(inside[nth], total, cursor, each)?;
                (PartToken::Choice(nth), 0)
            }
        };
        for _ in 0..times {
            inside.iter().try_for_each(|&inner| self.walk_site(inner, total, cursor, each))?;
        }
        each(Part { site, token, bytes: start..total - cursor.rest().len() });
        Some(())
    }
}
