//! The trait by which the encoder tracks its *place*: how far a value has got through its layout, which
//! is the list of serializer calls that the type's `Deserialize` expects.
//!
//! An unexpected call is not an error, since the bytes that it writes may still be right. Instead the
//! place is *lost* from that call on, and `checked` applies a slower check once the value is complete.

use super::layout::Wire;

/// The place that the encoder has reached in a layout, which is the list of expected serializer calls.
/// The encoder reports each call to a method here, and gets back the place after that call. The
/// implementation for `()` checks nothing.
pub trait ShapePosition: Copy {
    /// Returns whether the serializer calls so far are known to differ from the expected ones.
    #[inline]
    fn is_lost(self) -> bool {
        false
    }

    /// Returns this place, marked to say that a serializer call was not the expected one.
    #[inline]
    fn lost(self) -> Self {
        self
    }

    #[inline]
    fn scalar(self, _: Wire) -> Self {
        self
    }

    #[inline]
    fn field(self, _name: &str) -> Self {
        self
    }

    /// Reports the start of an option or a collection. Returns two places in the list of expected calls:
    /// where its content starts, and after the whole option or collection.
    #[inline]
    fn enter(self, _: Wire) -> (Self, Self) {
        (self, self)
    }

    /// Reports the start of an enum's variant. Returns two places in the list of expected calls: where its
    /// payload starts, and after the enum.
    #[inline]
    fn enter_variant(self, _index: u32, _name: &str) -> (Self, Self) {
        (self, self)
    }

    /// Reports the end of a value, an element or a payload. Returns `next` if all the serializer calls
    /// expected for it were made and it is within the depth limit. Otherwise it returns a place for which
    /// `is_lost` is true.
    #[inline]
    fn leave(self, next: Self) -> Self {
        next
    }
}

impl ShapePosition for () {}
