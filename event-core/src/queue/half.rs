//! How a store lends its read half, which is the held events and their frame.
//!
//! `split` loads nothing, but writes down addresses for every queue, so its time is their number.

use super::frame::Frame;

/// The addresses that lead to the held events, `H`, and their frame.
pub trait Lending {
    type Shared<'a, H: 'a>: Copy;
    type Unique<'a, H: 'a>;

    fn parts<'a, H>(half: Self::Shared<'a, H>) -> (&'a H, &'a Frame);
    fn parts_mut<'a, H>(half: Self::Unique<'a, H>) -> (&'a mut H, &'a mut Frame);
    fn into_shared<H>(half: Self::Unique<'_, H>) -> Self::Shared<'_, H>;
    fn share<'s, H>(half: &'s Self::Unique<'_, H>) -> Self::Shared<'s, H>;
    fn reborrow<'s, H>(half: &'s mut Self::Unique<'_, H>) -> Self::Unique<'s, H>;
}

/// One address, of a [`Framed`].
#[cfg(feature = "alloc")]
pub enum Together {}

#[cfg(feature = "alloc")]
pub struct Framed<H> {
    pub(super) held: H,
    pub(super) frame: Frame,
}

#[cfg(feature = "alloc")]
impl<H> Framed<H> {
    pub(super) const fn first(held: H) -> Self {
        Self { held, frame: Frame::first() }
    }
}

#[cfg(feature = "alloc")]
impl Lending for Together {
    type Shared<'a, H: 'a> = &'a Framed<H>;
    type Unique<'a, H: 'a> = &'a mut Framed<H>;

    #[inline(always)]
    fn parts<'a, H>(half: Self::Shared<'a, H>) -> (&'a H, &'a Frame) {
        (&half.held, &half.frame)
    }

    #[inline(always)]
    fn parts_mut<'a, H>(half: Self::Unique<'a, H>) -> (&'a mut H, &'a mut Frame) {
        (&mut half.held, &mut half.frame)
    }

    #[inline(always)]
    fn into_shared<H>(half: Self::Unique<'_, H>) -> Self::Shared<'_, H> {
        half
    }

    #[inline(always)]
    fn share<'s, H>(half: &'s Self::Unique<'_, H>) -> Self::Shared<'s, H> {
        half
    }

    #[inline(always)]
    fn reborrow<'s, H>(half: &'s mut Self::Unique<'_, H>) -> Self::Unique<'s, H> {
        half
    }
}

/// Two addresses, for a ring: its events are in either of two inline buffers.
pub enum Apart {}

impl Lending for Apart {
    type Shared<'a, H: 'a> = (&'a H, &'a Frame);
    type Unique<'a, H: 'a> = (&'a mut H, &'a mut Frame);

    #[inline(always)]
    fn parts<'a, H>(half: Self::Shared<'a, H>) -> (&'a H, &'a Frame) {
        half
    }

    #[inline(always)]
    fn parts_mut<'a, H>(half: Self::Unique<'a, H>) -> (&'a mut H, &'a mut Frame) {
        half
    }

    #[inline(always)]
    fn into_shared<H>((held, frame): Self::Unique<'_, H>) -> Self::Shared<'_, H> {
        (held, frame)
    }

    #[inline(always)]
    fn share<'s, H>((held, frame): &'s Self::Unique<'_, H>) -> Self::Shared<'s, H> {
        (held, frame)
    }

    #[inline(always)]
    fn reborrow<'s, H>((held, frame): &'s mut Self::Unique<'_, H>) -> Self::Unique<'s, H> {
        (held, frame)
    }
}
