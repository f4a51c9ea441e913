//! How a writer keeps track of a shape.
//!
//! A call that the reader does not expect is no error, since its bytes may be right all the same.
//! The place is *lost* from there on, and the value gets a closer look when it is complete.

use super::layout::Wire;

/// The place in a shape that a writer has reached. `()` is that of a writer that checks nothing.
pub trait ShapePosition: Copy {
    #[inline]
    fn is_lost(self) -> bool {
        false
    }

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

    /// The start of the content of an option or a collection, and the place after it.
    #[inline]
    fn enter(self, _: Wire) -> (Self, Self) {
        (self, self)
    }

    /// The start of a variant's payload, and the place after it.
    #[inline]
    fn enter_variant(self, _index: u32, _name: &str) -> (Self, Self) {
        (self, self)
    }

    /// Goes on at `next`, if this is the end of a line.
    #[inline]
    fn leave(self, next: Self) -> Self {
        next
    }
}

impl ShapePosition for () {}
