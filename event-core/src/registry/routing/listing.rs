//! What a registry knows about each of its events at compile time: its name, its field, whether it is an
//! input, and how to print it.

use core::fmt::{self, Debug, Formatter};
use core::marker::PhantomData;

use crate::event::Event;

/// The maximum length in bytes of an event's name together with its group's prefix, and of a field path
/// such as `physics.collision`.
const MAX_JOINED: usize = 256;

/// The name, the field and the `input` flag under which a registry lists one of its events or groups. For a
/// group, `name` is the prefix that goes before the names of the group's events.
#[derive(Debug, PartialEq, Eq)]
pub struct Listing {
    pub name: &'static str,
    pub field: &'static str,
    pub input: bool,
}

impl Listing {
    pub const NONE: Self = Self { name: "", field: "", input: false };
}

/// An event's entry in `events!` as the user wrote it, before it is combined with the attributes of the
/// event's type and group.
pub struct Written<E> {
    pub field: &'static str,
    /// The name given by `#[event(name = "..")]` on the entry, or an empty string if there is none.
    pub name: &'static str,
    pub input: bool,
    /// The event's `Debug::fmt`, if it implements `Debug`.
    pub debug: Option<DebugFn<E>>,
}

impl<E: Event> Written<E> {
    pub(super) const fn name(self) -> &'static str {
        if self.name.is_empty() { E::NAME } else { self.name }
    }
}

pub type DebugFn<E> = fn(&E, &mut Formatter<'_>) -> fmt::Result;

/// Detects whether `E` implements `Debug`. If it does, `DebugOf::<E>::FMT` is the inherent constant,
/// which is `Some`. Otherwise the name falls back to the constant of [`LacksDebug`], which is `None`.
/// This works only where `E` is a concrete type, as it is in generated code.
pub struct DebugOf<E>(PhantomData<E>);

impl<E: Debug> DebugOf<E> {
    pub const FMT: Option<DebugFn<E>> = Some(E::fmt);
}

/// Supplies the fallback `DebugOf::<E>::FMT` for an `E` that does not implement `Debug`.
pub trait LacksDebug<E> {
    const FMT: Option<DebugFn<E>> = None;
}

impl<E> LacksDebug<E> for DebugOf<E> {}

/// The concatenation of `outer`, a separator and `inner`, computed at compile time. The buffer has a fixed
/// size, because the real length depends on generic parameters, and Rust does not let the length of an array
/// be computed from those.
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

/// Copies `text` to the start of `room`, and returns the rest of `room`.
const fn put<'a>(room: &'a mut [u8], text: &str) -> &'a mut [u8] {
    let (start, rest) = room.split_at_mut(text.len());
    start.copy_from_slice(text.as_bytes());
    rest
}
