use super::error::CodecError;

/// How much one frame may hold. Decoding refuses more, and encoding refuses what decoding would.
///
/// Start from the default and set the fields that you want to change. The others keep the default of
/// the codec, the recorder or the runner that is given the limits.
///
/// ```
/// let mut limits = event_core::Limits::default();
/// limits.bytes = 1200;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Limits {
    /// The encoded size. The default is 16 MiB.
    pub bytes: usize,
    /// The events, plus the elements of all their sequences and maps. It starts as
    /// [`UNSET`](Self::UNSET), which is 65,536 for a [`Codec`](crate::Codec) and 4,194,304 elsewhere.
    pub elements: usize,
    /// How deep structs, tuples, variants, options and collections nest. The default is 128.
    /// Each level takes stack, so raise it with care.
    pub depth: usize,
    /// The decoded size of the events and their elements, by `size_of`, since one byte can stand
    /// for a large `None`. The default is 64 MiB. A runner's state may take four times as much.
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { elements: Self::UNSET, ..Self::FOR_RECORDINGS }
    }
}

impl Limits {
    /// The value of `elements` until you set it. That limit alone has no single default, since a packet
    /// may come from a stranger and a recording does not. For no limit, set `usize::MAX`.
    pub const UNSET: usize = usize::MAX - 1;

    /// The defaults of recordings and saves.
    pub(crate) const FOR_RECORDINGS: Self =
        Self { bytes: 16 << 20, elements: 1 << 22, depth: 128, memory: 64 << 20 };

    /// The defaults of a `Codec`. Events with no fields take no bytes, so `bytes` cannot bound them.
    pub(crate) const FOR_PACKETS: Self = Self { elements: 1 << 16, ..Self::FOR_RECORDINGS };

    /// The user's limits, with what was left unset taken from `defaults`.
    pub(crate) fn or(self, defaults: Self) -> Self {
        let elements = if self.elements == Self::UNSET { defaults.elements } else { self.elements };
        Self { elements, ..self }
    }

    /// A variant and its payload are two shapes, where typed decoding counts one level.
    pub(crate) fn levels_of_shapes(&self) -> usize {
        self.depth.saturating_mul(2).saturating_add(2)
    }

    pub(crate) fn check_bytes(&self, bytes: usize) -> Result<(), CodecError> {
        if bytes > self.bytes { Err(CodecError::over_limit("bytes", self.bytes)) } else { Ok(()) }
    }
}

/// Enums and options up to this size are not counted as memory, beyond what holds them. They take
/// a byte each, so `bytes` bounds them.
pub const SMALL_VALUE: usize = 64;

/// The sizes of the largest values that decoding counts as memory.
#[derive(Clone, Copy, Default)]
pub struct CountedSizes {
    pub element: usize,
    pub enum_or_option: usize,
}

impl CountedSizes {
    /// The most memory that this many elements, in this many bytes, can count as.
    pub fn memory_bound(self, elements: usize, bytes: usize) -> usize {
        let keys_and_values = elements.saturating_mul(2 * self.element);
        keys_and_values.saturating_add(bytes.saturating_mul(self.enum_or_option))
    }
}

/// What one frame has used of its limits.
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

    pub(crate) fn spend_events<E>(&mut self, count: usize) -> Result<(), CodecError> {
        self.spend_elements(count)?;
        self.spend_memory(count.saturating_mul(size_of::<E>()))
    }

    /// The levels that are left after going one deeper.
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
