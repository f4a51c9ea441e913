//! The macro generates one generic struct with a slot for each event. A [`Family`] says what the
//! slots hold, so inboxes, outboxes and buffers need no generated code of their own.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::Queue;
use crate::queue::{Store, View};

#[doc(hidden)]
pub trait Family {
    type Of<Q: Queue + 'static>;
}

/// A family whose slots can be made from nothing.
#[doc(hidden)]
pub trait Fill: Family {
    fn empty<Q: Queue + 'static>() -> Self::Of<Q>;
}

#[doc(hidden)]
pub struct Views<'a>(PhantomData<&'a ()>);

impl<'a> Family for Views<'a> {
    type Of<Q: Queue + 'static> = View<'a, Q::Event>;
}

#[doc(hidden)]
pub struct Writers<'a>(PhantomData<&'a ()>);

impl<'a> Family for Writers<'a> {
    type Of<Q: Queue + 'static> = <Q::__Store as Store>::Writer<'a>;
}

#[inline(always)]
#[doc(hidden)]
pub fn split<Q: Queue + 'static>(
    queue: &mut Q,
) -> (View<'_, Q::Event>, <Q::__Store as Store>::Writer<'_>) {
    queue.__buffer_mut().split()
}

#[cfg(feature = "alloc")]
pub struct Buffers;

#[cfg(feature = "alloc")]
impl Family for Buffers {
    type Of<Q: Queue + 'static> = Vec<Q::Event>;
}

#[cfg(feature = "alloc")]
impl Fill for Buffers {
    fn empty<Q: Queue + 'static>() -> Self::Of<Q> {
        Vec::new()
    }
}
