//! `events!` writes a registry's entries as one type: a tree of nested tuples, each with eight members.
//! Whatever has to be done for each entry is generic code over that tree. rustc checks that code once, in
//! this crate, and not again for each entry.

use core::marker::PhantomData;

use super::slots::{Editors, Family, Fresh, FromEditor, ReadHalves, Writers};
use crate::event::Event;
use crate::queue::Queue;

/// A set of event types, arranged as a tree. It is either a [`Leaf`] with one event, a branch (a tuple of
/// eight trees), or a whole registry or group.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a registry of events",
    label = "expected a struct declared with `events!`"
)]
pub trait Tree: 'static {
    /// A collection with one value for each event type of the tree. For an event whose queue is `Q`, the
    /// value has the type `F::Of<Q>`.
    #[doc(hidden)]
    type __Slots<F: Family>;
    /// Mutable borrows of the queues of this tree's events.
    #[doc(hidden)]
    type __Fields<'a>;
    /// The number of event types in the tree.
    #[doc(hidden)]
    const __LEN: usize;
    /// Whether any event type in the tree runs code when it is dropped. Such code may panic.
    #[doc(hidden)]
    const __NEEDS_DROP: bool;

    #[doc(hidden)]
    fn __fresh<F: Fresh>() -> Self::__Slots<F>;
    /// Splits each queue in two, and returns two collections with one value for each event type: the halves
    /// that read, and the halves that send.
    #[doc(hidden)]
    fn __split<'a, F: FromEditor<'a>>(
        fields: Self::__Fields<'a>,
    ) -> (Self::__Slots<F>, Self::__Slots<Writers<'a>>);
    /// Reborrows an `InboxMut`'s mutable access to each queue as the read-only access that an `Inbox` has.
    #[doc(hidden)]
    fn __share<'a>(editors: &'a Self::__Slots<Editors<'_>>) -> Self::__Slots<ReadHalves<'a>>;
}

/// The tree that has only the event `E`.
pub struct Leaf<E>(PhantomData<E>);

impl<E: Event> Tree for Leaf<E> {
    type __Slots<F: Family> = F::Of<E::Queue>;
    type __Fields<'a> = &'a mut E::Queue;
    const __LEN: usize = 1;
    const __NEEDS_DROP: bool = core::mem::needs_drop::<E>();

    #[inline]
    fn __fresh<F: Fresh>() -> Self::__Slots<F> {
        F::fresh::<E::Queue>()
    }

    #[inline(always)]
    fn __split<'a, F: FromEditor<'a>>(
        queue: Self::__Fields<'a>,
    ) -> (Self::__Slots<F>, Self::__Slots<Writers<'a>>) {
        let (editor, writer) = queue.__buffer_mut().split();
        (F::from_editor::<E::Queue>(editor), writer)
    }

    #[inline]
    fn __share<'a>(editor: &'a Self::__Slots<Editors<'_>>) -> Self::__Slots<ReadHalves<'a>> {
        editor.read_half()
    }
}

/// The empty tree, which fills the unused places of a branch with fewer than eight children.
impl Tree for () {
    type __Slots<F: Family> = ();
    type __Fields<'a> = ();
    const __LEN: usize = 0;
    const __NEEDS_DROP: bool = false;

    fn __fresh<F: Fresh>() {}

    fn __split<'a, F: FromEditor<'a>>((): Self::__Fields<'a>) -> ((), ()) {
        ((), ())
    }

    fn __share<'a>((): &'a Self::__Slots<Editors<'_>>) -> Self::__Slots<ReadHalves<'a>> {}
}

/// Calls `$macro` with three tokens for each of a branch's eight children: its index in the tuple, a name
/// for its type parameter, and the name of the path type that leads to it.
macro_rules! with_children {
    ($macro:ident) => {
        $macro!(0 T0 Child0 1 T1 Child1 2 T2 Child2 3 T3 Child3 4 T4 Child4 5 T5 Child5 6 T6 Child6 7 T7 Child7);
    };
}
pub(super) use with_children;

/// The slots (one value for each event type) of a branch of the tree, as a tuple of its eight children's
/// slots. Wrapping the tuple in a struct saves build time: rustc would otherwise work out the type of every
/// slot wherever the slots of the whole registry are mentioned.
pub struct BranchSlots<B: Branch, F: Family>(pub B::Children<F>);

pub trait Branch {
    type Children<F: Family>;
}

impl<B: Branch<Children<F>: Copy>, F: Family> Copy for BranchSlots<B, F> {}

impl<B: Branch<Children<F>: Copy>, F: Family> Clone for BranchSlots<B, F> {
    fn clone(&self) -> Self {
        *self
    }
}

macro_rules! branch {
    ($($index:tt $child:ident $step:ident)*) => {
        impl<$($child: Tree),*> Branch for ($($child),*) {
            type Children<F: Family> = ($($child::__Slots<F>),*);
        }

        impl<$($child: Tree),*> Tree for ($($child),*) {
            type __Slots<F: Family> = BranchSlots<Self, F>;
            type __Fields<'a> = ($($child::__Fields<'a>),*);
            const __LEN: usize = 0 $(+ $child::__LEN)*;
            const __NEEDS_DROP: bool = $($child::__NEEDS_DROP)|*;

            #[inline]
            fn __fresh<F: Fresh>() -> Self::__Slots<F> {
                BranchSlots(($($child::__fresh::<F>()),*))
            }

            #[inline(always)]
            fn __split<'a, F: FromEditor<'a>>(
                fields: Self::__Fields<'a>,
            ) -> (Self::__Slots<F>, Self::__Slots<Writers<'a>>) {
                let halves = ($($child::__split::<F>(fields.$index)),*);
                (BranchSlots(($(halves.$index.0),*)), BranchSlots(($(halves.$index.1),*)))
            }

            #[inline]
            fn __share<'a>(editors: &'a Self::__Slots<Editors<'_>>) -> Self::__Slots<ReadHalves<'a>> {
                BranchSlots(($($child::__share(&editors.0.$index)),*))
            }
        }
    };
}

with_children!(branch);

/// Splits the queues of the tree `T` into read and write halves, and passes the read halves to `wrap_read`
/// and the write halves to `wrap_write`. Generated code calls this helper to save build time: rustc would
/// take longer to check that code if it kept the halves in local variables.
#[inline(always)]
pub fn split_tree<'a, T: Tree, F: FromEditor<'a>, Read, Write>(
    fields: T::__Fields<'a>,
    wrap_read: impl FnOnce(T::__Slots<F>) -> Read,
    wrap_write: impl FnOnce(T::__Slots<Writers<'a>>) -> Write,
) -> (Read, Write) {
    let (read, write) = T::__split::<F>(fields);
    (wrap_read(read), wrap_write(write))
}
