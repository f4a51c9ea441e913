//! Where encoded bytes go.

use postcard::ser_flavors::Flavor;

use super::error::Step;
use super::unordered::sort_items;

pub trait Output {
    /// Whether equal values must give equal bytes, though those then cannot be read back.
    const IS_CHECKSUM: bool = false;
    const WANTS_PATH_TO_LOSS: bool = false;

    /// What it keeps while it takes a collection whose order must not show.
    type Unordered: Default;

    fn put(&mut self, bytes: &[u8]);

    #[inline]
    fn put_byte(&mut self, byte: u8) {
        self.put(&[byte]);
    }

    /// Comes before the first item of a collection whose order must not show.
    fn begin_unordered(&mut self) -> Self::Unordered {
        Self::Unordered::default()
    }

    /// Comes after each item of that collection.
    fn end_item(&mut self, _: &mut Self::Unordered) {}

    /// Comes after its last item.
    fn end_unordered(&mut self, _: Self::Unordered) {}

    /// Hears the name of each field and variant, before its bytes.
    #[inline]
    fn name(&mut self, _name: &'static str, _is_variant: bool) {}

    /// Hears of each field after its bytes, with the [`mark`](Self::mark) from before them, and the Rust
    /// types of the field and of its struct.
    #[inline]
    fn end_field(&mut self, _name: &'static str, _start: usize, _types: [fn() -> &'static str; 2]) {
    }

    /// Hears of each integer whose bytes would be another number if it had no sign.
    #[inline]
    fn zigzag(&mut self) {}

    /// A mark to give to [`abandon`](Self::abandon).
    #[inline]
    fn mark(&self) -> usize {
        0
    }

    /// Hears that a part of a value failed, which the `Serialize` around it may keep quiet.
    #[inline]
    fn abandon(&mut self, _part: usize) {}

    /// Hears each step of the path to where a cursor was lost, innermost first.
    fn lost_within(&mut self, _: Step<'static>) {}
}

impl Output for Vec<u8> {
    /// Where each item starts, and where the next one will.
    type Unordered = Vec<usize>;

    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        // Most integers are this short, and a copy of a known length needs no call.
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
