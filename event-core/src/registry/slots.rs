//! The macro generates one generic struct with a slot for each event. A [`Family`] says what the
//! slots hold, so inboxes, outboxes and buffers need no generated code of their own.

use core::marker::PhantomData;

use super::StoreOf;
use crate::queue::{Store, View};
use crate::{Event, Queue};

#[doc(hidden)]
pub trait Family {
    type Of<E: Event>;
}

/// A family whose slots can be made from nothing.
#[doc(hidden)]
pub trait Fill: Family {
    fn empty<E: Event>() -> Self::Of<E>;
}

#[doc(hidden)]
pub struct Views<'a>(PhantomData<&'a ()>);

impl<'a> Family for Views<'a> {
    type Of<E: Event> = View<'a, E>;
}

#[doc(hidden)]
pub struct Writers<'a>(PhantomData<&'a ()>);

impl<'a> Family for Writers<'a> {
    type Of<E: Event> = <StoreOf<E> as Store>::Writer<'a>;
}

#[inline(always)]
#[doc(hidden)]
pub fn split<E: Event>(queue: &mut E::Queue) -> (View<'_, E>, <StoreOf<E> as Store>::Writer<'_>) {
    queue.__buffer_mut().split()
}

#[cfg(feature = "alloc")]
pub struct Buffers;

#[cfg(feature = "alloc")]
impl Family for Buffers {
    type Of<E: Event> = alloc::vec::Vec<E>;
}

#[cfg(feature = "alloc")]
impl Fill for Buffers {
    fn empty<E: Event>() -> Self::Of<E> {
        alloc::vec::Vec::new()
    }
}
