//! The macro writes a registry's entries as one type: a tree of tuples, eight wide. All that is done
//! for each entry is generic code over that tree, which rustc checks once, here.

use core::marker::PhantomData;
use core::mem::ManuallyDrop;

use super::slots::{Family, Halves, Wraps, Writers};
use crate::Event;

#[doc(hidden)]
pub trait Node: 'static {
    type Slots<F: Family>;
    /// A mutable reference to each field of the registry that is under this node.
    type Fields<'a>;
    /// How many events are under this node.
    const LEN: usize;
    /// Whether dropping any of those runs code, which may panic.
    const NEEDS_DROP: bool;
    /// What an entry takes from its type, unless it says otherwise.
    const NAME: &'static str = "";
    const IS_INPUT: bool = false;

    fn split<'a, H: Halves<'a>>(
        fields: Self::Fields<'a>,
    ) -> (Self::Slots<H>, Self::Slots<Writers<'a>>);
}

#[doc(hidden)]
pub struct Leaf<E>(PhantomData<E>);

impl<E: Event> Node for Leaf<E> {
    type Slots<F: Family> = F::Of<E::Queue>;
    type Fields<'a> = &'a mut E::Queue;
    const LEN: usize = 1;
    const NEEDS_DROP: bool = core::mem::needs_drop::<E>();
    const NAME: &'static str = E::NAME;
    const IS_INPUT: bool = E::__INPUT;

    #[inline(always)]
    fn split<'a, H: Halves<'a>>(
        queue: Self::Fields<'a>,
    ) -> (Self::Slots<H>, Self::Slots<Writers<'a>>) {
        H::split(queue)
    }
}

impl Node for () {
    type Slots<F: Family> = ();
    type Fields<'a> = ();
    const LEN: usize = 0;
    const NEEDS_DROP: bool = false;

    #[inline(always)]
    fn split<'a, H: Halves<'a>>((): Self::Fields<'a>) -> ((), ()) {
        ((), ())
    }
}

// Generated code calls these, because rustc's lints would evaluate the constants at once.

#[doc(hidden)]
pub const fn len_of<N: Node>() -> usize {
    N::LEN
}

#[doc(hidden)]
pub const fn needs_drop_in<N: Node>() -> bool {
    N::NEEDS_DROP
}

/// Splits, and wraps each half. In generated code, holding a half would cost build time.
#[doc(hidden)]
#[inline(always)]
pub fn split_tree<'a, N: Node, H: Halves<'a>, Read, Write>(
    fields: N::Fields<'a>,
    wrap_read: impl FnOnce(H::All<N::Slots<H>>) -> Read,
    wrap_write: impl FnOnce(ManuallyDrop<N::Slots<Writers<'a>>>) -> Write,
) -> (Read, Write) {
    let (read, write) = N::split::<H>(fields);
    (wrap_read(Wraps::wrap(read)), wrap_write(Wraps::wrap(write)))
}

/// The slots of a branch. As a type of its own, it spares rustc from working out the type of every
/// slot wherever it meets the root's. As a non-exhaustive enum, it is known to be inhabited too.
#[doc(hidden)]
#[non_exhaustive]
pub enum BranchSlots<B: Branch, F: Family> {
    Of(B::Children<F>),
}

#[doc(hidden)]
pub trait Branch {
    type Children<F: Family>;
}

impl<B: Branch<Children<F>: Copy>, F: Family> Copy for BranchSlots<B, F> {}

impl<B: Branch<Children<F>: Copy>, F: Family> Clone for BranchSlots<B, F> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Calls a macro with the index, a type parameter and the step of a path for each child of a branch.
macro_rules! with_children {
    ($macro:ident) => {
        $macro!(0 N0 Child0 1 N1 Child1 2 N2 Child2 3 N3 Child3 4 N4 Child4 5 N5 Child5 6 N6 Child6 7 N7 Child7);
    };
}
pub(super) use with_children;

macro_rules! branch {
    ($($index:tt $child:ident $step:ident)*) => {
        impl<$($child: Node),*> Branch for ($($child),*) {
            type Children<F: Family> = ($($child::Slots<F>),*);
        }

        impl<$($child: Node),*> Node for ($($child),*) {
            type Slots<F: Family> = BranchSlots<Self, F>;
            type Fields<'a> = ($($child::Fields<'a>),*);
            const LEN: usize = 0 $(+ $child::LEN)*;
            const NEEDS_DROP: bool = $($child::NEEDS_DROP)|*;

            #[inline(always)]
            fn split<'a, H: Halves<'a>>(
                fields: Self::Fields<'a>,
            ) -> (Self::Slots<H>, Self::Slots<Writers<'a>>) {
                let halves = ($($child::split::<H>(fields.$index)),*);
                (BranchSlots::Of(($(halves.$index.0),*)), BranchSlots::Of(($(halves.$index.1),*)))
            }
        }
    };
}

with_children!(branch);
