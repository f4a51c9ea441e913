//! How a store lends its read half, which is the held events and their frame.
//!
//! `split` loads nothing, but writes down addresses for every queue, so its time is their number.

#[cfg(feature = "alloc")]
use {super::frame::Frame, alloc::vec::Vec};

/// The addresses that lead to the held events, `H`, and their frame, `F`.
pub trait Lending {
    type Shared<'a, H: 'a, F: 'a>: Copy;
    type Unique<'a, H: 'a, F: 'a>;

    fn parts<'a, H, F>(half: Self::Shared<'a, H, F>) -> (&'a H, &'a F);
    fn parts_mut<'a, H, F>(half: Self::Unique<'a, H, F>) -> (&'a mut H, &'a mut F);
    fn into_shared<H, F>(half: Self::Unique<'_, H, F>) -> Self::Shared<'_, H, F>;
    fn share<'s, H, F>(half: &'s Self::Unique<'_, H, F>) -> Self::Shared<'s, H, F>;
    fn reborrow<'s, H, F>(half: &'s mut Self::Unique<'_, H, F>) -> Self::Unique<'s, H, F>;
}

/// One address, of a [`Framed`].
#[cfg(feature = "alloc")]
pub enum Together {}

#[cfg(feature = "alloc")]
pub struct Framed<H, F> {
    pub(super) held: H,
    pub(super) frame: F,
}

#[cfg(feature = "alloc")]
impl<H> Framed<H, Frame<Vec<u32>>> {
    pub(super) const fn first(held: H) -> Self {
        Self { held, frame: Frame::first() }
    }
}

#[cfg(feature = "alloc")]
impl Lending for Together {
    type Shared<'a, H: 'a, F: 'a> = &'a Framed<H, F>;
    type Unique<'a, H: 'a, F: 'a> = &'a mut Framed<H, F>;

    #[inline(always)]
    fn parts<'a, H, F>(half: Self::Shared<'a, H, F>) -> (&'a H, &'a F) {
        (&half.held, &half.frame)
    }

    #[inline(always)]
    fn parts_mut<'a, H, F>(half: Self::Unique<'a, H, F>) -> (&'a mut H, &'a mut F) {
        (&mut half.held, &mut half.frame)
    }

    #[inline(always)]
    fn into_shared<H, F>(half: Self::Unique<'_, H, F>) -> Self::Shared<'_, H, F> {
        half
    }

    #[inline(always)]
    fn share<'s, H, F>(half: &'s Self::Unique<'_, H, F>) -> Self::Shared<'s, H, F> {
        half
    }

    #[inline(always)]
    fn reborrow<'s, H, F>(half: &'s mut Self::Unique<'_, H, F>) -> Self::Unique<'s, H, F> {
        half
    }
}

/// Two addresses, for a ring: its events are in either of two inline buffers.
pub enum Apart {}

impl Lending for Apart {
    type Shared<'a, H: 'a, F: 'a> = (&'a H, &'a F);
    type Unique<'a, H: 'a, F: 'a> = (&'a mut H, &'a mut F);

    #[inline(always)]
    fn parts<'a, H, F>(half: Self::Shared<'a, H, F>) -> (&'a H, &'a F) {
        half
    }

    #[inline(always)]
    fn parts_mut<'a, H, F>(half: Self::Unique<'a, H, F>) -> (&'a mut H, &'a mut F) {
        half
    }

    #[inline(always)]
    fn into_shared<H, F>((held, frame): Self::Unique<'_, H, F>) -> Self::Shared<'_, H, F> {
        (held, frame)
    }

    #[inline(always)]
    fn share<'s, H, F>((held, frame): &'s Self::Unique<'_, H, F>) -> Self::Shared<'s, H, F> {
        (held, frame)
    }

    #[inline(always)]
    fn reborrow<'s, H, F>((held, frame): &'s mut Self::Unique<'_, H, F>) -> Self::Unique<'s, H, F> {
        (held, frame)
    }
}
