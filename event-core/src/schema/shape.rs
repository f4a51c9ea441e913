//! The parts of a schema: events, shapes and named types. Their serde form is what the schema file holds.
//!
//! A `Shape` is a tree. To share a type or to make it recursive, a shape refers to it by name, and
//! `Types` holds the definition of each name.

use core::fmt::{self, Display, Formatter};
use core::slice;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// How many levels of nested shapes are discovered and hashed, and unfolded to find a regrouping.
pub const MAX_DEPTH: usize = 128;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EventSchema {
    pub name: String,
    pub version: u32,
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub input: bool,
    pub shape: Shape,
    /// The older versions that this event can be migrated from, newest first.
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
    /// Returns the event's shape at `version`, if that is the current version or one that it migrates
    /// from.
    pub(crate) fn shape_at(&self, version: u32) -> Option<&Shape> {
        // `migrates_from` has no gaps: its first entry is one version old, its second is two, and so on.
        match self.version.checked_sub(version)? {
            0 => Some(&self.shape),
            age => self.migrates_from.get(age as usize - 1).map(|old| &old.shape),
        }
    }
}

/// The structure of a type as serde sees it, which determines its bytes in postcard's encoding. It
/// displays as a short description, such as `seq<u32>`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the scalars are Rust's")]
pub enum Shape {
    /// An option, encoded as the byte 0, or as the byte 1 and then the value.
    Option(Box<Shape>),
    /// A sequence, encoded as its length and then its elements.
    Seq(Box<Shape>),
    /// A map, with the shapes of its keys and of its values. It is encoded as its length, and then each
    /// key followed by its value.
    Map(Box<[Shape; 2]>),
    /// A tuple, a tuple struct or an array, encoded as its members in order.
    Tuple(Vec<Shape>),
    /// A struct, encoded as its fields in order, without their names.
    Struct(Vec<Member>),
    /// An enum, encoded as the index of a variant and then that variant's payload.
    Enum(Vec<Member>),
    /// A reference to a named type, which may be shared or recursive. It displays as the type's name.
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

/// A reference from a shape to a named type of the same schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Reference {
    /// The name under which the schema lists the type. It is a label for people, and affects neither the
    /// fingerprint nor which changes are found.
    name: String,
    /// The type's index in `Types`, or `None` if the name is undefined or not yet linked. It is cached so
    /// that following a reference needs no comparison of strings.
    #[serde(skip)]
    entry: Option<usize>,
}

/// A field, a variant, or a named type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Member {
    /// The name that the field or the variant is serialized with, or the label of the named type.
    pub name: String,
    /// The other names that `Deserialize` accepts for a field or a variant, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The shape of the field, of the variant's payload, or of the named type.
    pub shape: Shape,
}

impl Member {
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name == name || self.aliases.iter().any(|alias| alias == name)
    }

    /// Returns whether the two members have the same name, or one has the other's name as an alias.
    #[cfg(feature = "record")]
    pub(crate) fn shares_a_name(&self, other: &Self) -> bool {
        self.is_called(&other.name) || other.is_called(&self.name)
    }
}

impl Shape {
    pub(super) fn named(name: String) -> Self {
        Self::Type(Reference { name, entry: None })
    }

    /// Returns the word for this kind of shape, as the schema file and the fingerprint use it.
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

    /// Returns the shapes directly inside this one. Each comes with the name of its field or variant, or
    /// with `""` if it has none.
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

    /// Returns the fields of a struct or the variants of an enum. Any other shape has none.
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

    /// Calls `change` on this shape and on every shape inside it. References to named types are not
    /// followed.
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

/// The definitions of a schema's named types, sorted by name. Shapes refer to these, which lets a type be
/// shared or recursive.
#[derive(Clone, Debug)]
pub struct Types(Vec<Member>);

impl Types {
    /// Sorts `types` by name, and stores in each reference, both in `types` and in `events`, the index of
    /// the type that it names.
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

    /// Returns copies of the named types that `shapes` refer to, directly or through other named types.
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

    /// Returns the shape of the type that `reference` names. That shape may itself be a reference.
    pub fn entry(&self, reference: &Reference) -> Option<&Shape> {
        Some(&self.0.get(reference.entry?)?.shape)
    }

    /// Follows a chain of references, and returns the index of the first named type whose shape is not a
    /// reference. Returns `None` if a name is undefined, or if the chain is circular or too long.
    pub fn definition<'a>(&'a self, mut reference: &'a Reference) -> Option<usize> {
        for _ in 1..MAX_DEPTH {
            match self.entry(reference)? {
                Shape::Type(next) => reference = next,
                _ => return reference.entry,
            }
        }
        None
    }

    /// Returns the shape that `shape` refers to, or `shape` itself if it is not a reference. All
    /// references of a schema are checked when the schema is made, so for its shapes the result is never
    /// a reference.
    pub fn resolve<'a>(&'a self, shape: &'a Shape) -> &'a Shape {
        let Shape::Type(reference) = shape else { return shape };
        self.definition(reference).map_or(shape, |entry| &self.0[entry].shape)
    }
}
