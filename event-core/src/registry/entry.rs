//! The names that a registry gives its events.

/// The most bytes in the name of a group's event with its prefix, or in its field with the group's.
const MAX_JOINED: usize = 256;

/// What a registry says about one of its events, or about a group. A group's name is its prefix.
#[derive(Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Entry {
    pub name: &'static str,
    pub field: &'static str,
    pub input: bool,
}

/// An entry as it was written: its field, the name given to it or `""`, and its `input` mark.
#[doc(hidden)]
pub type Listing = (&'static str, &'static str, bool);

impl Entry {
    /// Takes from the listed type what the listing leaves open.
    pub(super) const fn of(listing: Listing, own_name: &'static str, is_input: bool) -> Self {
        let (field, name, input) = listing;
        let name = if name.is_empty() { own_name } else { name };
        Self { name, field, input: input || is_input }
    }
}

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
