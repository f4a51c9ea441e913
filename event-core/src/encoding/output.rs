//! The trait for what the encoder writes to, and its implementation for a plain buffer.

use postcard::ser_flavors::Flavor;

use super::error::Step;
use super::unordered::sort_items;

/// A destination for encoded bytes: a buffer, a hash or a `Transcript`.
///
/// The encoder also reports what the bytes do not show, such as the names of fields. Only a `Transcript`
/// records those reports, so by default they do nothing.
pub trait Output {
    /// Whether the bytes are only hashed for a checksum, and never decoded. If so, the encoder departs
    /// from postcard's format to give equal values equal bytes. For example, it writes all NaNs alike.
    const IS_CHECKSUM: bool = false;
    /// Whether the encoder should call `lost_within`, to report where a value's serializer calls first
    /// differed from those that its `Deserialize` expects.
    const WANTS_PATH_TO_LOSS: bool = false;

    /// The state that the output keeps while it receives a collection, such as a hash map, whose order of
    /// items must not affect the result.
    type Unordered: Default;

    fn put(&mut self, bytes: &[u8]);

    #[inline]
    fn put_byte(&mut self, byte: u8) {
        self.put(&[byte]);
    }

    /// Called before the first item of a collection whose order must not affect the result.
    fn begin_unordered(&mut self) -> Self::Unordered {
        Self::Unordered::default()
    }

    /// Called after each item of a collection that `begin_unordered` began.
    fn end_item(&mut self, _: &mut Self::Unordered) {}

    /// Called after the last item of a collection that `begin_unordered` began.
    fn end_unordered(&mut self, _: Self::Unordered) {}

    /// Called with the name of each field and variant, before its bytes are written.
    #[inline]
    fn name(&mut self, _name: &'static str, _is_variant: bool) {}

    /// Called after the bytes of each named field. `start` is what [`mark`](Self::mark) returned before
    /// those bytes. `types` gives the Rust type names of the field and of the struct that holds it.
    #[inline]
    fn end_field(&mut self, _name: &'static str, _start: usize, _types: [fn() -> &'static str; 2]) {
    }

    /// Called before each nonzero signed integer of 16 bits or more. postcard zigzag-encodes those, so
    /// the same bytes would be a different number if they were read as unsigned.
    #[inline]
    fn zigzag(&mut self) {}

    /// Returns the current offset in the output, to pass to [`abandon`](Self::abandon) or `end_field`
    /// later. An output that ignores those calls returns 0.
    #[inline]
    fn mark(&self) -> usize {
        0
    }

    /// Called when a field or an element failed to serialize, with what `mark` returned before it. The
    /// enclosing `Serialize` may ignore the error and go on, which leaves a partial value in the output.
    #[inline]
    fn abandon(&mut self, _part: usize) {}

    /// Called with each step of the path to where the value's serializer calls first differed from the
    /// expected ones, innermost first.
    fn lost_within(&mut self, _: Step<'static>) {}
}

impl Output for Vec<u8> {
    /// The offset at which each item starts, followed by the offset at which the next item would start.
    type Unordered = Vec<usize>;

    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        // Most integers take one or two bytes, and copying a constant length needs no call to `memcpy`.
        match *bytes {
            [byte] => self.push(byte),
            [low, high] => self.extend_from_slice(&[low, high]),
            _ => self.extend_from_slice(bytes),
        }
    }

    #[inline]
    fn put_byte(&mut self, byte: u8) {
        self.push(byte);
    }

    fn begin_unordered(&mut self) -> Vec<usize> {
        vec![self.len()]
    }

    fn end_item(&mut self, starts: &mut Vec<usize>) {
        starts.push(self.len());
    }

    fn end_unordered(&mut self, starts: Vec<usize>) {
        sort_items(self, &starts[..starts.len() - 1]);
    }
}

/// Adapts an `Output` to postcard's own output trait, so that postcard can write scalars to it.
pub struct AsFlavor<'a, O>(pub &'a mut O);

impl<O: Output> Flavor for AsFlavor<'_, O> {
    type Output = ();

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.put(bytes);
        Ok(())
    }

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.put_byte(byte);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
