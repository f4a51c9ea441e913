//! The limits on the size of a frame, and the budget that counts how much of them has been used.

use super::error::CodecError;

/// Limits on how much one frame may hold. Decoding refuses a frame that is over a limit, and encoding
/// refuses any frame that decoding would refuse.
///
/// Start from the default and set the fields that you want to change. The other fields keep the default
/// of the codec, the recorder or the runner that is given the limits.
///
/// ```
/// let mut limits = event_core::Limits::default();
/// limits.bytes = 1200;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Limits {
    /// The greatest encoded size of a frame, in bytes. The default is 16 MiB.
    pub bytes: usize,
    /// The greatest number of events in a frame, plus the elements of all their sequences and maps. The
    /// default is [`UNSET`](Self::UNSET), which means 65,536 for a [`Codec`](crate::Codec) and 4,194,304
    /// elsewhere.
    pub elements: usize,
    /// How deeply structs, tuples, variants, options and collections may nest. The default is 128. Each
    /// level uses stack space, so raise this limit with care.
    pub depth: usize,
    /// The greatest size of the decoded events and their elements, in bytes, as measured by `size_of`.
    /// `bytes` does not bound this, since one encoded byte can decode to a large `None`. The default is
    /// 64 MiB. A runner's state may take four times this limit.
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { elements: Self::UNSET, ..Self::FOR_RECORDINGS }
    }
}

impl Limits {
    /// The value of `elements` until you set it. It stands for the default of the codec, the recorder or the
    /// runner that is given the limits. `elements` is the only limit with two defaults: a packet may come
    /// from a stranger, so it gets a lower one than a recording. For no limit, set `usize::MAX`.
    pub const UNSET: usize = usize::MAX - 1;

    /// The defaults of recordings and saves.
    pub(crate) const FOR_RECORDINGS: Self =
        Self { bytes: 16 << 20, elements: 1 << 22, depth: 128, memory: 64 << 20 };

    /// The defaults of a `Codec`. `elements` is lower than for recordings, because an event with no
    /// fields takes no bytes, so `bytes` cannot bound how many of them a packet holds.
    pub(crate) const FOR_PACKETS: Self = Self { elements: 1 << 16, ..Self::FOR_RECORDINGS };

    /// Returns these limits, with `elements` taken from `defaults` if the user left it unset.
    pub(crate) fn or(self, defaults: Self) -> Self {
        let elements = if self.elements == Self::UNSET { defaults.elements } else { self.elements };
        Self { elements, ..self }
    }

    /// Returns the depth limit for code that walks shapes instead of Rust types. It is about twice
    /// `depth`, because an enum and its payload are two nested shapes where typed decoding counts one
    /// level.
    pub(crate) fn levels_of_shapes(&self) -> usize {
        self.depth.saturating_mul(2).saturating_add(2)
    }

    pub(crate) fn check_bytes(&self, bytes: usize) -> Result<(), CodecError> {
        if bytes > self.bytes { Err(CodecError::over_limit("bytes", self.bytes)) } else { Ok(()) }
    }
}

/// The size in bytes up to which an enum or an option is not counted separately against the `memory`
/// limit. Each takes at least one encoded byte, so the `bytes` limit already bounds the memory of the
/// small ones.
pub const SMALL_VALUE: usize = 64;

/// For a set of event types, the `size_of` of the largest element of a collection, and of the largest enum or
/// option, that decoding counts against the `memory` limit.
#[derive(Clone, Copy, Default)]
pub struct CountedSizes {
    pub element: usize,
    pub enum_or_option: usize,
}

impl CountedSizes {
    /// Returns an upper bound on the memory that decoding counts for nested values, in a frame of `bytes`
    /// encoded bytes whose collections hold `elements` elements in all.
    pub fn memory_bound(self, elements: usize, bytes: usize) -> usize {
        let keys_and_values = elements.saturating_mul(2 * self.element);
        keys_and_values.saturating_add(bytes.saturating_mul(self.enum_or_option))
    }
}

/// The limits of one frame, and how many elements and bytes of memory the frame has used so far.
#[derive(Clone, Copy)]
pub struct Budget {
    pub limits: Limits,
    pub elements: usize,
    pub memory: usize,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, elements: 0, memory: 0 }
    }

    #[inline]
    pub(crate) fn spend_elements(&mut self, count: usize) -> Result<(), CodecError> {
        spend(&mut self.elements, count, "elements", self.limits.elements)
    }

    #[inline]
    pub(crate) fn spend_memory(&mut self, bytes: usize) -> Result<(), CodecError> {
        spend(&mut self.memory, bytes, "memory", self.limits.memory)
    }

    /// Counts `count` events, each of which takes `size` bytes of memory.
    #[inline]
    pub(crate) fn spend_events(&mut self, count: usize, size: usize) -> Result<(), CodecError> {
        self.spend_elements(count)?;
        self.spend_memory(count.saturating_mul(size))
    }

    /// Returns how many levels of nesting are left after going one deeper, or an error if none was left.
    #[inline]
    pub(crate) fn descend(&self, levels: usize) -> Result<usize, CodecError> {
        levels.checked_sub(1).ok_or_else(|| CodecError::over_limit("depth", self.limits.depth))
    }
}

#[inline]
fn spend(
    used: &mut usize,
    more: usize,
    name: &'static str,
    limit: usize,
) -> Result<(), CodecError> {
    *used = used.saturating_add(more);
    if *used > limit { Err(CodecError::over_limit(name, limit)) } else { Ok(()) }
}
