//! Parses `#[event(..)]`. `key` lists the keys, and where each is allowed. This file parses their
//! values.

mod key;

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Lit, LitInt, LitStr, Meta, Path, Result, Token, Type, UnOp};

use crate::errors::Errors;
pub use key::AttributeTarget;
use key::Key;

/// A value from `#[event(..)]` together with its key, so that an error can point at the key.
pub struct Keyed<T> {
    pub key: Ident,
    pub value: T,
}

pub enum QueueKind {
    Ring(Expr),
    History(Expr),
    Coalescing,
}

/// The parsed contents of all the `#[event(..)]` attributes on one item.
#[derive(Default)]
pub struct Attrs {
    /// The value of the key `name` for an event, or of the key `prefix` for a group.
    pub name: Option<LitStr>,
    pub transient: bool,
    pub input: bool,
    pub queues: Vec<Keyed<QueueKind>>,
    /// The overflow policy of a ring queue, as the name of its marker type: `DropNewest` or
    /// `DropOldest`.
    pub overflow: Option<Keyed<Ident>>,
    pub version: Option<u32>,
    pub from: Option<Keyed<Type>>,
    pub samples: Option<Path>,
    pub krate: Option<Path>,
    pub is_group: bool,
}

pub fn is_event(attr: &Attribute) -> bool {
    attr.path().is_ident("event")
}

impl Attrs {
    pub fn parse(attrs: &[Attribute], place: AttributeTarget, errors: &mut Errors) -> Self {
        let mut parsed = Self::default();
        let mut seen = Vec::new();
        for attr in attrs.iter().filter(|attr| is_event(attr)) {
            if let Meta::List(_) = attr.meta {
                errors.check(attr.parse_nested_meta(|meta| parsed.key(&meta, place, &mut seen)));
            } else {
                errors.at(attr, format!("expected keys in parentheses; {}", place.allowed()));
            }
        }
        parsed
    }

    fn key(
        &mut self,
        meta: &ParseNestedMeta,
        place: AttributeTarget,
        seen: &mut Vec<Key>,
    ) -> Result<()> {
        let written = meta.path.to_token_stream().to_string();
        let at_key = |message: String| Error::new_spanned(&meta.path, message);
        let Some(&key) = place.keys().iter().find(|key| key.spelling().0 == written) else {
            return Err(at_key(format!("unexpected key `{written}`; {}", place.allowed())));
        };
        if seen.contains(&key) {
            return Err(at_key(format!("`{written}` is given twice; keep one")));
        }
        seen.push(key);
        if (key == Key::Input && self.transient) || (key == Key::Transient && self.input) {
            let message = "a `transient` event is not recorded, so no replay could feed it as an \
                           `input`; keep one";
            return Err(at_key(message.to_owned()));
        }

        let (word, usage) = key.spelling();
        let word = Ident::new(word, meta.path.span());
        let value_span = meta.input.fork().parse::<Token![=]>().and(second_span(meta.input));
        let accepted = self.value(key, word, meta).is_some()
            && (meta.input.is_empty() || meta.input.peek(Token![,]));
        if accepted {
            return Ok(());
        }
        let span = value_span.unwrap_or(meta.path.span());
        Err(Error::new(span, format!("invalid `{written}`; write {usage}")))
    }

    /// Parses and stores the value of `key`. Returns `None` if the value is not valid for that key.
    fn value(&mut self, key: Key, word: Ident, meta: &ParseNestedMeta) -> Option<()> {
        let mut queue = |value| self.queues.push(Keyed { key: word.clone(), value });
        match key {
            Key::Capacity => queue(QueueKind::Ring(value_of(meta).filter(is_size)?)),
            Key::History => queue(QueueKind::History(value_of(meta).filter(is_size)?)),
            Key::Coalesce => queue(QueueKind::Coalescing),
            Key::Overflow => {
                let policy: LitStr = value_of(meta)?;
                let marker = match policy.value().as_str() {
                    "drop_newest" => "DropNewest",
                    "drop_oldest" => "DropOldest",
                    _ => return None,
                };
                let value = Ident::new(marker, Span::call_site());
                self.overflow = Some(Keyed { key: word, value });
            }
            Key::Name | Key::Prefix => {
                self.name = Some(value_of(meta).filter(|n: &LitStr| !n.value().is_empty())?);
            }
            Key::Transient => self.transient = true,
            Key::Input => self.input = true,
            Key::Version => {
                let version = value_of::<LitInt>(meta)?.base10_parse().ok();
                self.version = Some(version.filter(|&version| version > 0)?);
            }
            Key::From => self.from = Some(Keyed { key: word, value: value_of(meta)? }),
            Key::Samples => self.samples = Some(value_of(meta)?),
            Key::Group => self.is_group = true,
            Key::Crate => self.krate = Some(value_of(meta)?),
        }
        Some(())
    }
}

fn value_of<T: Parse>(meta: &ParseNestedMeta) -> Option<T> {
    meta.value().and_then(|value| value.parse()).ok()
}

/// Returns the span of the second token in `input`, without consuming any. In `= 16`, that is the
/// value.
fn second_span(input: ParseStream) -> Result<Span> {
    let ahead = input.fork();
    ahead.parse::<proc_macro2::TokenTree>()?;
    Ok(ahead.parse::<proc_macro2::TokenTree>()?.span())
}

/// Returns whether `expr` can be the size of a queue. A literal must be a positive integer, and a
/// negation is rejected. Any other expression is accepted here, and checked when rustc evaluates it as
/// a constant.
fn is_size(expr: &Expr) -> bool {
    match expr {
        Expr::Group(group) => is_size(&group.expr),
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(int) => int.base10_parse::<usize>().is_ok_and(|size| size > 0),
            _ => false,
        },
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Neg(_)),
        _ => true,
    }
}
