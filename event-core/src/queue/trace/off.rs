//! Empty stand-ins for the trace's types, for a build without the feature `trace`. `sends.rs` and
//! `reads.rs` document the real methods.

use core::convert::identity;
use core::marker::PhantomData;
use core::ops::Range;
use core::panic::Location;

use crate::queue::origin::Origin;

pub type TracedWriter<'a, W> = W;

#[derive(Clone)]
pub struct SendTrace;

#[derive(Clone)]
pub struct ReadTrace;

#[derive(Clone, Copy)]
pub struct ReadNotes<'a>(PhantomData<&'a ()>);

impl SendTrace {
    pub const NEW: Self = Self;

    #[inline(always)]
    pub fn wrap<W>(&mut self, writer: W) -> W {
        writer
    }

    pub fn sieve(&mut self, _start: usize) -> impl FnMut(bool) -> bool {
        identity
    }

    pub fn end_run<S>(&mut self, _store: &S) {}
    pub fn restart(&mut self) {}
    pub fn shrink_to_fit(&mut self) {}
}

impl ReadTrace {
    pub const NEW: Self = Self;

    #[cfg(feature = "serde")]
    pub fn of_unknown(_held: usize) -> Self {
        Self
    }

    #[inline]
    pub fn notes(&self) -> ReadNotes<'_> {
        ReadNotes::NONE
    }

    pub fn sieve(&mut self, _start: usize, _: Origin) -> impl FnMut(bool) -> bool {
        identity
    }

    pub fn newest_senders(
        &self,
        count: usize,
    ) -> impl Iterator<Item = Option<&'static Location<'static>>> {
        core::iter::repeat_n(None, count)
    }

    #[inline]
    pub fn take_over(&mut self, _: &mut SendTrace, _taken: Range<usize>) {}
    #[inline]
    pub fn keep_newest(&mut self, _count: usize) {}
    pub fn lose(&mut self, _count: usize) {}
    pub fn truncate(&mut self, _len: usize) {}
    pub fn restart(&mut self) {}
    pub fn shrink_to_fit(&mut self) {}
}

impl ReadNotes<'_> {
    pub const NONE: Self = Self(PhantomData);

    #[inline]
    pub fn note(self, _: Range<usize>, _: Origin) {}
}
