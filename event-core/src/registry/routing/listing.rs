//! The names that a registry gives its events.

use core::fmt::{self, Debug, Formatter};
use core::marker::PhantomData;

use crate::event::Event;

/// The most bytes in the name of a group's event with its prefix, or in its field with the group's.
const MAX_JOINED: usize = 256;

/// What a registry says about one of its events, or about a group. A group's name is its prefix.
#[derive(Debug, PartialEq, Eq)]
pub struct Listing {
    pub name: &'static str,
    pub field: &'static str,
    pub input: bool,
}

impl Listing {
    pub const NONE: Self = Self { name: "", field: "", input: false };
}

/// An event's entry as it was written, with nothing from its type or its group.
pub struct Written<E> {
    pub field: &'static str,
    /// Empty if none was given.
    pub name: &'static str,
    pub input: bool,
    pub debug: Option<DebugFn<E>>,
}

impl<E: Event> Written<E> {
    pub(super) const fn name(self) -> &'static str {
        if self.name.is_empty() { E::NAME } else { self.name }
    }
}

pub type DebugFn<E> = fn(&E, &mut Formatter<'_>) -> fmt::Result;

/// `DebugOf::<E>::FMT` is `Some` if `E` is known to be `Debug`, since an inherent constant goes before
/// a trait's. That needs a concrete `E`, as generated code has.
pub struct DebugOf<E>(PhantomData<E>);

impl<E: Debug> DebugOf<E> {
    pub const FMT: Option<DebugFn<E>> = Some(E::fmt);
}

pub trait LacksDebug<E> {
    const FMT: Option<DebugFn<E>> = None;
}

impl<E> LacksDebug<E> for DebugOf<E> {}

/// `outer`, a separator and `inner` as one constant. Its length depends on generic parameters, as
/// that of an array cannot, so it has a fixed room.
#[expect(clippy::large_enum_variant, reason = "it exists only as a constant")]
pub(super) enum Joined {
    InnerAlone(&'static str),
    Both([u8; MAX_JOINED], usize),
}

impl Joined {
    pub(super) const fn new(outer: &str, separator: &str, inner: &'static str) -> Self {
        if outer.is_empty() {
            return Self::InnerAlone(inner);
        }
        let len = outer.len() + separator.len() + inner.len();
        assert!(len <= MAX_JOINED, "a name with its group's prefix or field is over 256 bytes");
        let mut bytes = [0; MAX_JOINED];
        let rest = put(put(&mut bytes, outer), separator);
        put(rest, inner);
        Self::Both(bytes, len)
    }

    pub(super) const fn as_str(&'static self) -> &'static str {
        match self {
            Self::InnerAlone(text) => text,
            Self::Both(bytes, len) => match str::from_utf8(bytes.split_at(*len).0) {
                Ok(text) => text,
                Err(_) => unreachable!(),
            },
        }
    }
}

const fn put<'a>(room: &'a mut [u8], text: &str) -> &'a mut [u8] {
    let (start, rest) = room.split_at_mut(text.len());
    start.copy_from_slice(text.as_bytes());
    rest
}
