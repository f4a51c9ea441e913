//! The macro writes a registry's entries as one type: a tree of tuples, eight wide. All that is done
//! for each entry is generic code over that tree, which rustc checks once, here.

use core::marker::PhantomData;

use super::slots::{Editors, Family, Fresh, FromEditor, ReadHalves, Writers};
use crate::event::Event;
use crate::queue::Queue;

/// Some events: those of a [`Leaf`], of a branch of eight trees, or of a registry or a group.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a registry of events",
    label = "expected a struct declared with `events!`"
)]
pub trait Tree: 'static {
    #[doc(hidden)]
    type __Slots<F: Family>;
    /// The queues of these events, borrowed.
    #[doc(hidden)]
    type __Fields<'a>;
    #[doc(hidden)]
    const __LEN: usize;
    /// Whether dropping any of the events runs code, which may panic.
    #[doc(hidden)]
    const __NEEDS_DROP: bool;

    #[doc(hidden)]
    fn __fresh<F: Fresh>() -> Self::__Slots<F>;
    #[doc(hidden)]
    fn __split<'a, F: FromEditor<'a>>(
        fields: Self::__Fields<'a>,
    ) -> (Self::__Slots<F>, Self::__Slots<Writers<'a>>);
    #[doc(hidden)]
    fn __share<'a>(editors: &'a Self::__Slots<Editors<'_>>) -> Self::__Slots<ReadHalves<'a>>;
}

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

/// Pads a branch.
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

/// Calls a macro with the index, a type parameter and the step of a path for each child of a branch.
macro_rules! with_children {
    ($macro:ident) => {
        $macro!(0 T0 Child0 1 T1 Child1 2 T2 Child2 3 T3 Child3 4 T4 Child4 5 T5 Child5 6 T6 Child6 7 T7 Child7);
    };
}
pub(super) use with_children;

/// The slots of a branch. As a type of its own, it spares rustc from working out the type of every slot
/// wherever it meets the root's.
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

/// Splits, and wraps each half. Generated code that held a half would take longer to check.
#[inline(always)]
pub fn split_tree<'a, T: Tree, F: FromEditor<'a>, Read, Write>(
    fields: T::__Fields<'a>,
    wrap_read: impl FnOnce(T::__Slots<F>) -> Read,
    wrap_write: impl FnOnce(T::__Slots<Writers<'a>>) -> Write,
) -> (Read, Write) {
    let (read, write) = T::__split::<F>(fields);
    (wrap_read(read), wrap_write(write))
}
