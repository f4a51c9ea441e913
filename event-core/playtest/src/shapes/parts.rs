//! Finds the parts of a value in its bytes. Each part can be replaced without touching the others.

use std::ops::Range;

use super::layout::{Form, Shapes};
use super::number::{Number, put, take};

/// A value at one site.
#[derive(Clone)]
pub struct Part {
    pub site: usize,
    pub token: Token,
    pub bytes: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    Number(Number),
    Char(char),
    /// The place of a variant, or 1 for `true` and for `Some`.
    Choice(usize),
    Length(usize),
    Fields,
}

impl Shapes {
    /// Shows `each` the parts of the event of type `index` that starts at `start`, the inner ones first.
    /// Returns where it ends. The bytes are ones that the type wrote or accepted.
    #[inline]
    pub fn walk(
        &self,
        index: usize,
        bytes: &[u8],
        start: usize,
        mut each: impl FnMut(Part),
    ) -> usize {
        let mut rest = &bytes[start..];
        self.walk_site(self.roots[index], bytes.len(), &mut rest, &mut each);
        bytes.len() - rest.len()
    }

    pub fn parts(&self, index: usize, bytes: &[u8]) -> Vec<Part> {
        let mut parts = Vec::new();
        self.walk(index, bytes, 0, |part| parts.push(part));
        parts
    }

    pub fn outer_parts_first(&self, index: usize, bytes: &[u8]) -> Vec<Part> {
        let mut parts = self.parts(index, bytes);
        parts.reverse();
        parts.sort_by_key(|part| part.bytes.start);
        parts
    }

    /// Where the elements of a list are in `bytes`, or the characters of a text.
    pub fn items(&self, part: &Part, bytes: &[u8]) -> Vec<Range<usize>> {
        let (end, mut rest) = (part.bytes.end, &bytes[part.bytes.clone()]);
        let len = take::<usize>(&mut rest).unwrap_or_default();
        let next = || {
            let start = end - rest.len();
            match self.sites[part.site].form {
                Form::List(element) => self.walk_site(element, end, &mut rest, &mut drop)?,
                Form::Text => rest = rest.get((rest.first()?.leading_ones() as usize).max(1)..)?,
                _ => rest = rest.get(1..)?,
            }
            Some(start..end - rest.len())
        };
        std::iter::from_fn(next).take(len).collect()
    }

    /// Appends zeros, empty lists and first variants. A site that has no value gets no bytes.
    pub fn put_simplest(&self, site: usize, bytes: &mut Vec<u8>) {
        match &self.sites[site].form {
            _ if self.sites[site].height == u32::MAX => {}
            Form::Number(number) => number.put(Number::Whole(0), bytes),
            Form::Char => put('a', bytes),
            Form::Bool | Form::Text | Form::Bytes | Form::Option(_) | Form::List(_) => {
                bytes.push(0);
            }
            Form::Fields(fields) => {
                fields.iter().for_each(|&field| self.put_simplest(field, bytes));
            }
            Form::Enum(payloads) => {
                let lowest =
                    payloads.iter().enumerate().min_by_key(|&(_, &it)| self.sites[it].height);
                if let Some((variant, &payload)) = lowest {
                    put(variant, bytes);
                    self.put_simplest(payload, bytes);
                }
            }
            Form::Same(other) => self.put_simplest(*other, bytes),
        }
    }

    pub fn kind_of(&self, index: usize, bytes: &[u8]) -> usize {
        let mut kind = None;
        self.walk(index, bytes, 0, |part| kind = self.sites[part.site].kind.or(kind));
        kind.unwrap_or_default()
    }

    /// The values of `count` events that stand end to end.
    pub fn split<'a>(
        &self,
        index: usize,
        count: usize,
        bytes: &'a [u8],
    ) -> impl Iterator<Item = &'a [u8]> {
        let mut end = 0;
        (0..count).map(move |_| {
            let start = end;
            end = self.walk(index, bytes, start, drop);
            &bytes[start..end]
        })
    }

    fn walk_site(
        &self,
        site: usize,
        total: usize,
        rest: &mut &[u8],
        each: &mut impl FnMut(Part),
    ) -> Option<()> {
        let start = total - rest.len();
        let token = match &self.sites[site].form {
            Form::Number(number) => Token::Number(number.take(rest)?),
            Form::Bool => Token::Choice(take::<bool>(rest)?.into()),
            Form::Char => Token::Char(take(rest)?),
            Form::Text | Form::Bytes => Token::Length(take::<&[u8]>(rest)?.len()),
            Form::Option(inner) => {
                let is_some = take::<bool>(rest)?;
                if is_some {
                    self.walk_site(*inner, total, rest, each)?;
                }
                Token::Choice(is_some.into())
            }
            Form::List(element) => {
                let len = take(rest)?;
                (0..len).try_for_each(|_| self.walk_site(*element, total, rest, each))?;
                Token::Length(len)
            }
            Form::Fields(fields) => {
                for &site in fields {
                    // Most fields are numbers, and a call for each would cost as much as reading it.
                    let Form::Number(number) = self.sites[site].form else {
                        self.walk_site(site, total, rest, each)?;
                        continue;
                    };
                    let (start, token) = (total - rest.len(), Token::Number(number.take(rest)?));
                    each(Part { site, token, bytes: start..total - rest.len() });
                }
                Token::Fields
            }
            Form::Enum(payloads) => {
                let variant = take::<usize>(rest)?;
                self.walk_site(*payloads.get(variant)?, total, rest, each)?;
                Token::Choice(variant)
            }
            Form::Same(other) => {
                self.walk_site(*other, total, rest, each)?;
                Token::Fields
            }
        };
        each(Part { site, token, bytes: start..total - rest.len() });
        Some(())
    }
}
