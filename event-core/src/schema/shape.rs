//! The model of a schema. Its serde form is the schema file.

use core::fmt::{self, Display, Formatter};
use core::slice;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// How many levels of shapes are discovered, hashed and compared.
pub const MAX_DEPTH: usize = 128;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EventSchema {
    pub name: String,
    pub version: u32,
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub input: bool,
    pub shape: Shape,
    /// Newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub migrates_from: Vec<OldVersion>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OldVersion {
    pub version: u32,
    pub shape: Shape,
}

impl EventSchema {
    pub(crate) fn shape_at(&self, version: u32) -> Option<&Shape> {
        // Versions fall by one along `migrates_from`.
        match self.version.checked_sub(version)? {
            0 => Some(&self.shape),
            age => self.migrates_from.get(age as usize - 1).map(|old| &old.shape),
        }
    }
}

/// What the bytes of a value are, in postcard's encoding. It displays as a short description.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the scalars are Rust's")]
pub enum Shape {
    /// 0, or 1 and the value.
    Option(Box<Shape>),
    /// A length and the elements.
    Seq(Box<Shape>),
    /// A length, and each key with its value.
    Map(Box<[Shape; 2]>),
    /// The members of a tuple, a tuple struct or an array.
    Tuple(Vec<Shape>),
    /// The fields.
    Struct(Vec<Member>),
    /// The place of a variant, and its payload.
    Enum(Vec<Member>),
    /// A named type, which may be shared or recursive. It displays as its name.
    Type(Reference),
    Unit,
    Bool,
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
    Char,
    String,
    Bytes,
}

/// A use of a named type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Reference {
    /// A label for people, which means nothing more.
    name: String,
    /// Found once, so that following a reference does not cost the length of its name.
    #[serde(skip)]
    entry: Option<usize>,
}

/// A field, a variant, or a named type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Member {
    /// The name that it is serialized with.
    pub name: String,
    /// The other names that `Deserialize` accepts for a field or a variant, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// What it holds.
    pub shape: Shape,
}

impl Member {
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name == name || self.aliases.iter().any(|alias| alias == name)
    }
}

impl Shape {
    pub(super) fn named(name: String) -> Self {
        Self::Type(Reference { name, entry: None })
    }

    /// The word for this kind of shape, in the schema file and in the fingerprint.
    pub(crate) fn keyword(&self) -> &'static str {
        match self {
            Self::Option(_) => "option",
            Self::Seq(_) => "seq",
            Self::Map(_) => "map",
            Self::Tuple(_) => "tuple",
            Self::Struct(_) => "struct",
            Self::Enum(_) => "enum",
            Self::Type(_) => "type",
            Self::Unit => "unit",
            Self::Bool => "bool",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::U32 => "u32",
            Self::U64 => "u64",
            Self::U128 => "u128",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::I128 => "i128",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Char => "char",
            Self::String => "string",
            Self::Bytes => "bytes",
        }
    }

    /// The shapes directly inside this one, each with its name or "".
    pub(crate) fn children(&self) -> impl Iterator<Item = (&str, &Self)> {
        let (unnamed, named): (&[Self], &[Member]) = match self {
            Self::Option(inner) | Self::Seq(inner) => (slice::from_ref(inner), &[]),
            Self::Map(entry) => (&**entry, &[]),
            Self::Tuple(members) => (members, &[]),
            Self::Struct(members) | Self::Enum(members) => (&[], members),
            _ => (&[], &[]),
        };
        let named = named.iter().map(|member| (member.name.as_str(), &member.shape));
        unnamed.iter().map(|shape| ("", shape)).chain(named)
    }

    /// The fields or the variants.
    pub(crate) fn members(&self) -> &[Member] {
        match self {
            Self::Struct(members) | Self::Enum(members) => members,
            _ => &[],
        }
    }

    pub(crate) fn has_aliases(&self) -> bool {
        self.members().iter().any(|member| !member.aliases.is_empty())
            || self.children().any(|(_, child)| child.has_aliases())
    }

    /// Calls `change` on this shape and all that are inside it, without following names.
    pub(crate) fn change_all(&mut self, change: &impl Fn(&mut Self)) {
        change(self);
        let inside = |shape: &mut Self| shape.change_all(change);
        match self {
            Self::Option(inner) | Self::Seq(inner) => inside(inner),
            Self::Map(entry) => entry.iter_mut().for_each(inside),
            Self::Tuple(members) => members.iter_mut().for_each(inside),
            Self::Struct(members) | Self::Enum(members) => {
                members.iter_mut().map(|member| &mut member.shape).for_each(inside);
            }
            _ => {}
        }
    }

    fn link(&mut self, sorted_names: &[String]) {
        self.change_all(&|shape| {
            if let Self::Type(Reference { name, entry }) = shape {
                *entry = sorted_names.binary_search(name).ok();
            }
        });
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Option(inner) | Self::Seq(inner) => write!(f, "{}<{inner}>", self.keyword()),
            Self::Map(entry) => write!(f, "map<{}, {}>", entry[0], entry[1]),
            Self::Tuple(members) => write!(f, "tuple of {}", members.len()),
            Self::Type(reference) => f.write_str(&reference.name),
            _ => f.write_str(self.keyword()),
        }
    }
}

/// The named types, through which shapes are shared and can be recursive.
#[derive(Clone, Debug)]
pub struct Types(Vec<Member>);

impl Types {
    /// Sorts the types by name, and points the references in them and in `events` at their entries.
    pub fn link(mut types: Vec<Member>, events: &mut [EventSchema]) -> Self {
        types.sort_by(|a, b| a.name.cmp(&b.name));
        let names: Vec<_> = types.iter().map(|member| member.name.clone()).collect();
        types.iter_mut().for_each(|member| member.shape.link(&names));
        for event in events {
            event.shape.link(&names);
            event.migrates_from.iter_mut().for_each(|old| old.shape.link(&names));
        }
        Self(types)
    }

    pub(crate) fn entries(&self) -> &[Member] {
        &self.0
    }

    /// The entries that `shapes` lead to.
    pub fn used_by<'a>(&'a self, mut shapes: Vec<&'a Shape>) -> Vec<Member> {
        let mut used = BTreeSet::new();
        while let Some(shape) = shapes.pop() {
            match shape {
                &Shape::Type(Reference { entry: Some(entry), .. }) if used.insert(entry) => {
                    shapes.push(&self.0[entry].shape);
                }
                _ => shapes.extend(shape.children().map(|(_, child)| child)),
            }
        }
        used.into_iter().map(|entry| self.0[entry].clone()).collect()
    }

    /// The shape that a name stands for. It may be another name.
    pub fn entry(&self, reference: &Reference) -> Option<&Shape> {
        Some(&self.0.get(reference.entry?)?.shape)
    }

    /// Follows names to the entry that defines a shape, unless one is undefined or they only lead to
    /// each other.
    pub fn definition<'a>(&'a self, mut reference: &'a Reference) -> Option<usize> {
        for _ in 1..MAX_DEPTH {
            match self.entry(reference)? {
                Shape::Type(next) => reference = next,
                _ => return reference.entry,
            }
        }
        None
    }

    /// For a shape of a schema, all of whose names were checked when it was made.
    pub fn resolve<'a>(&'a self, shape: &'a Shape) -> &'a Shape {
        let Shape::Type(reference) = shape else { return shape };
        self.definition(reference).map_or(shape, |entry| &self.0[entry].shape)
    }
}
