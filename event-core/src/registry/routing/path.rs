//! Types that describe the path from the root of a tree's slots to one slot, such as
//! `Root<Child1<Here>>`. Generating an accessor function for each event would build more slowly, since
//! rustc would have to check each function's body.

use core::marker::PhantomData;

use super::slots::Family;
use super::tree::{BranchSlots, Tree, with_children};

/// A path from the tree of event types `From` down to its subtree `To`. Given the slots (one value for each
/// event type) of `From`, it finds the part that belongs to `To`.
pub trait Path<From: Tree, To: Tree> {
    fn get<'s, F: Family + 's>(slots: &'s From::__Slots<F>) -> &'s To::__Slots<F>;
    fn get_mut<'s, F: Family + 's>(slots: &'s mut From::__Slots<F>) -> &'s mut To::__Slots<F>;
}

/// The path from a tree of event types to that same tree. It ends every longer path, as in
/// `Root<Child1<Here>>`.
pub struct Here;
/// A path that goes from a registry into its tree of entries, and then follows `Rest`. `events!`
/// implements `Path` for it.
pub struct Root<Rest>(PhantomData<Rest>);

impl<T: Tree> Path<T, T> for Here {
    #[inline]
    fn get<'s, F: Family + 's>(slots: &'s T::__Slots<F>) -> &'s T::__Slots<F> {
        slots
    }

    #[inline(always)]
    fn get_mut<'s, F: Family + 's>(slots: &'s mut T::__Slots<F>) -> &'s mut T::__Slots<F> {
        slots
    }
}

macro_rules! steps {
    ($($index:tt $child:ident $step:ident)*) => {
        steps!(@each ($($child),*) $($index $child $step)*);
    };
    (@each $branch:tt $($index:tt $child:ident $step:ident)*) => {
        $(steps!(@one $branch $index $child $step);)*
    };
    (@one ($($sibling:ident),*) $index:tt $child:ident $step:ident) => {
        /// A path through a tree of event types that goes from a branch to one of its eight children
        /// (`Child3` to the child at index 3), and then follows `Rest`.
        pub struct $step<Rest>(PhantomData<Rest>);

        impl<$($sibling: Tree,)* To: Tree, Rest: Path<$child, To>> Path<($($sibling),*), To>
            for $step<Rest>
        {
            #[inline]
            fn get<'s, F: Family + 's>(
                slots: &'s BranchSlots<($($sibling),*), F>,
            ) -> &'s To::__Slots<F> {
                Rest::get::<F>(&slots.0.$index)
            }

            #[inline(always)]
            fn get_mut<'s, F: Family + 's>(
                slots: &'s mut BranchSlots<($($sibling),*), F>,
            ) -> &'s mut To::__Slots<F> {
                Rest::get_mut::<F>(&mut slots.0.$index)
            }
        }
    };
}

with_children!(steps);
