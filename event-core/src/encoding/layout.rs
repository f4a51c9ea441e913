//! The serializer calls that are expected for a type, in a flat form that the encoder can check quickly.
//! A layout is made from what the type's `Deserialize` reads.
//!
//! Structs, tuples and newtypes add no bytes of their own, so their members are flattened into one
//! *line*: a run of entries that ends with [`Wire::End`]. The content of an option, a collection or a
//! variant may be written any number of times, so it has a separate line, to which a *branch* entry
//! points. For example, `struct Hit { amount: u32, tags: Vec<String> }` has two lines:
//!
//! ```text
//! 0: Name("amount"), U32, Name("tags"), Collection(content: 5), End
//! 5: String, End
//! ```
//!
//! An `Enum` entry points to a table with one `Name` entry for each variant, and each of those points to
//! the line of that variant's payload.

/// The kind of an entry in a layout, which is the list of serializer calls expected for a type. Most are
/// kinds of values that take bytes; the first three are markers.
#[derive(Clone, Copy, PartialEq)]
pub enum Wire {
    /// The end of a line, which is the run of entries for one value, element or payload.
    End,
    /// The name of a field or a variant. A name takes no bytes.
    Name,
    /// A marker that no serializer call matches. It forces each value that reaches it to be checked by
    /// decoding it again.
    NeedsReadBack,
    Option,
    /// A sequence, or a map as a sequence of its entries.
    Collection,
    Enum,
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

/// One entry of a layout (the list of serializer calls expected for a type): one such call, or a marker.
#[derive(Clone, Copy)]
pub struct Expected {
    pub wire: Wire,
    /// For a `Name`, its [`name_hash`]. For an `End`, the hash of the line that it ends, that is, of the
    /// entries for one value, element or payload. Otherwise 0.
    pub hash: u64,
    /// Levels of nesting, as the decoder counts them from the start of this entry's line (the entries for one
    /// value, element or payload). For an option, a collection or an enum, it is the depth of the content.
    /// For an `End`, it is the deepest nesting anywhere in the line. A variant's entry instead has the levels
    /// that it adds to its enum's `depth`.
    pub depth: isize,
    /// For an option, a collection or a variant, the index in `Layout::lines` at which the entries for what
    /// it contains start. For an `Enum`, the index of its table of variants.
    pub content: usize,
    /// For an `Enum`, how many variants it has.
    pub variants: u32,
}

impl Expected {
    #[inline]
    pub fn new(wire: Wire) -> Self {
        Self { wire, hash: 0, depth: 0, content: 0, variants: 0 }
    }

    #[inline]
    pub fn named(name: &str) -> Self {
        Self { hash: name_hash(name), ..Self::new(Wire::Name) }
    }

    /// Returns the `End` entry that closes `line`, the entries for one value, element or payload. `depth` is
    /// the deepest nesting among those entries.
    pub fn end_of(line: &[Self], depth: isize) -> Self {
        let hash = Self::end_hash(line.iter().copied().fold(0, sign));
        Self { hash, depth, ..Self::new(Wire::End) }
    }

    /// Converts `signature`, the hash of the entries for one value, element or payload, to the hash that
    /// their `End` entry stores. The low two bits are always `10`, so the result never equals a name's hash,
    /// which is odd, or the 0 of any other entry.
    #[inline]
    pub fn end_hash(signature: u64) -> u64 {
        signature << 2 | 2
    }
}

/// The serializer calls that are expected for a set of types.
#[derive(Default)]
pub struct Layout {
    /// The entries of all lines, one line after another. A line is the entries for one value, element or
    /// payload, and is identified by the index of its first entry.
    pub lines: Vec<Expected>,
}

/// Mixes `word` into `hash`. The function is kept simple so that the compiler can evaluate it for
/// constants.
#[inline]
pub fn mix(hash: u64, word: u64) -> u64 {
    (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

/// Adds `entry` to `signature`, the running hash of the layout entries for one value, element or payload.
#[inline]
pub fn sign(signature: u64, entry: Expected) -> u64 {
    mix(signature, entry.hash ^ entry.wire as u64)
}

/// Hashes the name of a field or a variant. The result is always odd, so it never equals the hash of a
/// layout entry that is not a name.
#[inline]
pub fn name_hash(name: &str) -> u64 {
    let (mut hash, mut rest) = (mix(0, name.len() as u64), name.as_bytes());
    while let Some((word, later)) = rest.split_first_chunk() {
        (hash, rest) = (mix(hash, u64::from_le_bytes(*word)), later);
    }
    let mut last = [0; 8];
    last[..rest.len()].copy_from_slice(rest);
    mix(hash, u64::from_le_bytes(last)) | 1
}
