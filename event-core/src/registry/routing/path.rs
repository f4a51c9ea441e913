//! Paths through a tree's slots, as types. They take the place of generated accessors, whose bodies
//! rustc would have to check one by one.

use core::marker::PhantomData;

use super::slots::Family;
use super::tree::{BranchSlots, Tree, with_children};

/// The way from the slots of the tree `From` down to those of `To`, which is a part of it.
pub trait Path<From: Tree, To: Tree> {
    fn get<'s, F: Family + 's>(slots: &'s From::__Slots<F>) -> &'s To::__Slots<F>;
    fn get_mut<'s, F: Family + 's>(slots: &'s mut From::__Slots<F>) -> &'s mut To::__Slots<F>;
}

/// Ends a path.
pub struct Here;
/// Steps from a registry to its tree, and goes on along `Rest`. `events!` implements it.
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
        /// Steps from a branch to this child, and goes on along `Rest`.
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
