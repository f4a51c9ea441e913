use core::marker::PhantomData;
use core::ops::Range;

use crate::queue::origin::Origin;

pub type Traced<'a, W> = W;

#[derive(Clone)]
pub struct SendTrace;

#[derive(Clone)]
pub struct ReadTrace;

#[derive(Clone, Copy)]
pub struct ReadNotes<'a>(PhantomData<&'a ()>);

pub struct Sieve;

impl SendTrace {
    pub const NEW: Self = Self;

    #[inline(always)]
    pub fn end_run<S>(&mut self, _store: &S) {}

    #[inline(always)]
    pub fn wrap<W>(&mut self, writer: W) -> W {
        writer
    }

    #[inline(always)]
    pub fn sieve(&mut self, _start: usize) -> Sieve {
        Sieve
    }

    #[inline(always)]
    pub fn restart(&mut self) {}

    #[inline(always)]
    pub fn shrink_to_fit(&mut self) {}
}

impl ReadTrace {
    pub const NEW: Self = Self;

    #[cfg(feature = "serde")]
    pub fn of_unknown(_held: usize) -> Self {
        Self
    }

    #[inline(always)]
    pub fn notes(&self) -> ReadNotes<'_> {
        ReadNotes::NONE
    }

    #[inline(always)]
    pub fn take_over(&mut self, _: &mut SendTrace, _taken: Range<usize>) {}

    #[inline(always)]
    pub fn keep_newest(&mut self, _count: usize) {}

    #[inline(always)]
    pub fn lose(&mut self, _count: usize) {}

    #[inline(always)]
    pub fn truncate(&mut self, _len: usize) {}

    #[inline(always)]
    pub fn sieve(&mut self, _start: usize) -> Sieve {
        Sieve
    }

    #[inline(always)]
    pub fn restart(&mut self) {}

    #[inline(always)]
    pub fn shrink_to_fit(&mut self) {}
}

impl ReadNotes<'_> {
    pub const NONE: Self = Self(PhantomData);

    #[inline(always)]
    pub fn note(self, _: Range<usize>, _: Origin) {}
}

impl Sieve {
    #[inline(always)]
    pub fn next(&mut self, is_kept: bool) -> bool {
        is_kept
    }
}
