//! Parses `#[event(..)]`.

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Lit, LitInt, LitStr, Meta, Path, Result, Token, Type, UnOp};

use crate::errors::Errors;

/// Where an attribute stands, which decides the keys that it may have.
#[derive(Clone, Copy)]
pub enum Place {
    Event,
    Entry,
    Registry,
}

/// Each key with how it is written.
const KEYS: &[(&str, &str)] = &[
    ("name", "`name = \"Damage\"`"),
    ("transient", "`transient`, with no value"),
    ("input", "`input`, with no value"),
    ("capacity", "`capacity = 16`, with a positive integer or a constant"),
    ("overflow", "`overflow = \"drop_newest\"` or `overflow = \"drop_oldest\"`"),
    ("history", "`history = 1024`, with a positive integer or a constant"),
    ("coalesce", "`coalesce`, with no value"),
    ("version", "`version = 2`; the first version is 1"),
    ("from", "`from = DamageV1`, with the type of the version before"),
    ("samples", "`samples = my_samples`, with the path of a function"),
    ("crate", "`crate = my_engine::events`, with the path of event-core"),
];

impl Place {
    fn keys(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Event => KEYS,
            Self::Entry => &KEYS[..3],
            Self::Registry => &KEYS[KEYS.len() - 1..],
        }
    }

    fn allowed(self) -> String {
        let keys: Vec<_> = self.keys().iter().map(|(key, _)| format!("`{key}`")).collect();
        let keys = keys.join(", ");
        match self {
            Self::Event => format!("`#[event(..)]` takes {keys}"),
            Self::Entry => format!("an entry takes {keys}; other keys go on the event's type"),
            Self::Registry => "`#[event(..)]` goes on an entry or on the event's type".to_owned(),
        }
    }
}

/// A value with the key that introduced it, for errors to point at.
pub struct Keyed<T> {
    pub key: Ident,
    pub value: T,
}

pub enum QueueKind {
    Ring(Expr),
    History(Expr),
    Coalescing,
}

#[derive(Default)]
pub struct Attrs {
    pub name: Option<LitStr>,
    pub transient: bool,
    pub input: bool,
    pub queues: Vec<Keyed<QueueKind>>,
    /// The name of the marker type.
    pub overflow: Option<Keyed<Ident>>,
    pub version: Option<u32>,
    pub from: Option<Keyed<Type>>,
    pub samples: Option<Path>,
    pub krate: Option<Path>,
}

pub fn is_event(attr: &Attribute) -> bool {
    attr.path().is_ident("event")
}

impl Attrs {
    pub fn parse(attrs: &[Attribute], place: Place, errors: &mut Errors) -> Self {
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

    fn key(&mut self, meta: &ParseNestedMeta, place: Place, seen: &mut Vec<&str>) -> Result<()> {
        let written = meta.path.to_token_stream().to_string();
        let at_key = |message: String| Error::new_spanned(&meta.path, message);
        let Some(&(key, usage)) = place.keys().iter().find(|(key, _)| *key == written) else {
            return Err(at_key(format!("unexpected key `{written}`; {}", place.allowed())));
        };
        if seen.contains(&key) {
            return Err(at_key(format!("`{key}` is given twice; keep one")));
        }
        seen.push(key);
        if (key == "input" && self.transient) || (key == "transient" && self.input) {
            let message = "a `transient` event is not recorded, so no replay could feed it as an \
                           `input`; keep one";
            return Err(at_key(message.to_owned()));
        }

        let key = Ident::new(key, meta.path.span());
        let value_span = meta.input.fork().parse::<Token![=]>().and(second_span(meta.input));
        let accepted = self.value(key.clone(), meta).is_some()
            && (meta.input.is_empty() || meta.input.peek(Token![,]));
        if accepted {
            return Ok(());
        }
        let span = value_span.unwrap_or(key.span());
        Err(Error::new(span, format!("invalid `{key}`; write {usage}")))
    }

    /// Stores the value of `key`, or returns `None` if it is not what the key takes.
    fn value(&mut self, key: Ident, meta: &ParseNestedMeta) -> Option<()> {
        let mut queue = |value| self.queues.push(Keyed { key: key.clone(), value });
        match key.to_string().as_str() {
            "capacity" => queue(QueueKind::Ring(value_of(meta).filter(is_size)?)),
            "history" => queue(QueueKind::History(value_of(meta).filter(is_size)?)),
            "coalesce" => queue(QueueKind::Coalescing),
            "overflow" => {
                let policy: LitStr = value_of(meta)?;
                let marker = match policy.value().as_str() {
                    "drop_newest" => "DropNewest",
                    "drop_oldest" => "DropOldest",
                    _ => return None,
                };
                let value = Ident::new(marker, Span::call_site());
                self.overflow = Some(Keyed { key, value });
            }
            "name" => self.name = Some(value_of(meta).filter(|n: &LitStr| !n.value().is_empty())?),
            "transient" => self.transient = true,
            "input" => self.input = true,
            "version" => {
                let version = value_of::<LitInt>(meta)?.base10_parse().ok();
                self.version = Some(version.filter(|&version| version > 0)?);
            }
            "from" => self.from = Some(Keyed { key, value: value_of(meta)? }),
            "samples" => self.samples = Some(value_of(meta)?),
            _ => self.krate = Some(value_of(meta)?),
        }
        Some(())
    }
}

fn value_of<T: Parse>(meta: &ParseNestedMeta) -> Option<T> {
    meta.value().and_then(|value| value.parse()).ok()
}

fn second_span(input: ParseStream) -> Result<Span> {
    let ahead = input.fork();
    ahead.parse::<proc_macro2::TokenTree>()?;
    Ok(ahead.parse::<proc_macro2::TokenTree>()?.span())
}

/// Literals are checked here. Other expressions are left to constant evaluation.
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
