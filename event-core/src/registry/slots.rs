//! A registry's *slots* are one value for each of its events. A [`Family`] says what they hold, so
//! inboxes, outboxes and buffers need no generated code of their own.

use core::marker::PhantomData;
use core::mem::ManuallyDrop;

use crate::queue::{Editor, Front, Queue, QueueWriter};

#[doc(hidden)]
pub trait Family {
    type Of<Q: Queue + 'static>;
    /// All slots of a registry: `T`, or `ManuallyDrop<T>` if they own nothing. That, and not knowing
    /// which in generic code, spares rustc from looking for a destructor in each.
    type All<T>: Wraps<T>;
}

#[doc(hidden)]
pub trait Wraps<T> {
    fn wrap(slots: T) -> Self;
    fn get(this: &Self) -> &T;
    fn get_mut(this: &mut Self) -> &mut T;
}

impl<T> Wraps<T> for T {
    #[inline(always)]
    fn wrap(slots: T) -> T {
        slots
    }

    #[inline(always)]
    fn get(this: &T) -> &T {
        this
    }

    #[inline(always)]
    fn get_mut(this: &mut T) -> &mut T {
        this
    }
}

impl<T> Wraps<T> for ManuallyDrop<T> {
    #[inline(always)]
    fn wrap(slots: T) -> Self {
        Self::new(slots)
    }

    #[inline(always)]
    fn get(this: &Self) -> &T {
        this
    }

    #[inline(always)]
    fn get_mut(this: &mut Self) -> &mut T {
        this
    }
}

/// A way to borrow the two halves of every queue apart. `Self` is the family of the read halves.
#[doc(hidden)]
pub trait Halves<'a>: Family {
    fn split<Q: Queue + 'static>(queue: &'a mut Q) -> (Self::Of<Q>, WriterOf<'a, Q>);
}

pub type WriterOf<'a, Q> = QueueWriter<'a, <Q as Queue>::__Store>;

#[doc(hidden)]
pub struct Fronts<'a>(PhantomData<&'a ()>);

impl<'a> Family for Fronts<'a> {
    type Of<Q: Queue + 'static> = Front<'a, Q::__Store>;
    type All<T> = ManuallyDrop<T>;
}

impl<'a> Halves<'a> for Fronts<'a> {
    #[inline(always)]
    fn split<Q: Queue + 'static>(queue: &'a mut Q) -> (Self::Of<Q>, WriterOf<'a, Q>) {
        let (editor, writer) = queue.__buffer_mut().split();
        (editor.into_front(), writer)
    }
}

pub struct Editors<'a>(PhantomData<&'a ()>);

impl<'a> Family for Editors<'a> {
    type Of<Q: Queue + 'static> = Editor<'a, Q::__Store>;
    type All<T> = ManuallyDrop<T>;
}

impl<'a> Halves<'a> for Editors<'a> {
    #[inline(always)]
    fn split<Q: Queue + 'static>(queue: &'a mut Q) -> (Self::Of<Q>, WriterOf<'a, Q>) {
        queue.__buffer_mut().split()
    }
}

#[doc(hidden)]
pub struct Writers<'a>(PhantomData<&'a ()>);

impl<'a> Family for Writers<'a> {
    type Of<Q: Queue + 'static> = WriterOf<'a, Q>;
    type All<T> = ManuallyDrop<T>;
}
