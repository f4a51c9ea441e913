//! What a reader expects, in a form that a writer can follow at full speed.
//!
//! Structs, tuples and newtypes do not show in the bytes, so a shape is flattened into a *line*
//! of expectations that ends with [`Wire::End`]. An option, a collection or a variant has a line of
//! its own for its content.

/// A kind of value that takes bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Wire {
    End,
    /// The name of a field or a variant, which takes none.
    Name,
    /// No call matches it, so a value that gets here must be read back to be trusted.
    Doubt,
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

#[derive(Clone, Copy)]
pub struct Expected {
    pub wire: Wire,
    /// The [`name_hash`] of a name, or at the end of a line the hash of its entries.
    pub hash: u64,
    /// How many levels below the line's start the reader is in the content. At the end of a line,
    /// the most that it was anywhere in the line.
    pub depth: isize,
    /// Where the line of the content starts, or for an enum the list of its variants.
    pub content: usize,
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

    pub fn end_of(line: &[Self], depth: isize) -> Self {
        let hash = Self::end_hash(line.iter().copied().fold(0, sign));
        Self { hash, depth, ..Self::new(Wire::End) }
    }

    /// Its last two bits keep it apart from the hash of any other entry.
    #[inline]
    pub fn end_hash(signature: u64) -> u64 {
        signature << 2 | 2
    }
}

#[derive(Default)]
pub struct Layout {
    pub lines: Vec<Expected>,
}

/// It is this simple so that the compiler computes it for constants.
#[inline]
pub fn mix(hash: u64, word: u64) -> u64 {
    (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

/// Adds an entry to the hash of a line.
#[inline]
pub fn sign(signature: u64, entry: Expected) -> u64 {
    mix(signature, entry.hash ^ entry.wire as u64)
}

/// Always odd.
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
