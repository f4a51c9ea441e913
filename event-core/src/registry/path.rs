//! Paths through a registry's tree, as types. They take the place of generated accessors, whose
//! bodies rustc would have to check one by one.

use core::marker::PhantomData;

use super::slots::Family;
use super::tree::{BranchSlots, Node, with_children};

/// The way from the node `From` down to the node `To`.
#[doc(hidden)]
pub trait Path<From: Node, To: Node> {
    /// The place of `To` among the entries under `From`, and how many those could be.
    const PLACE: (usize, usize);

    fn get<'s, F: Family + 's>(slots: &'s From::Slots<F>) -> &'s To::Slots<F>;
    fn get_mut<'s, F: Family + 's>(slots: &'s mut From::Slots<F>) -> &'s mut To::Slots<F>;
}

#[doc(hidden)]
pub struct Here;

impl<N: Node> Path<N, N> for Here {
    const PLACE: (usize, usize) = (0, 1);

    #[inline(always)]
    fn get<'s, F: Family + 's>(slots: &'s N::Slots<F>) -> &'s N::Slots<F> {
        slots
    }

    #[inline(always)]
    fn get_mut<'s, F: Family + 's>(slots: &'s mut N::Slots<F>) -> &'s mut N::Slots<F> {
        slots
    }
}

macro_rules! steps {
    ($($index:tt $child:ident $step:ident)*) => {
        const ARITY: usize = [$($index),*].len();
        steps!(@each ($($child),*) $($index $child $step)*);
    };
    (@each $branch:tt $($index:tt $child:ident $step:ident)*) => {
        $(steps!(@one $branch $index $child $step);)*
    };
    (@one ($($sibling:ident),*) $index:tt $child:ident $step:ident) => {
        #[doc(hidden)]
        pub struct $step<Rest>(PhantomData<Rest>);

        impl<$($sibling: Node,)* To: Node, Rest: Path<$child, To>> Path<($($sibling),*), To>
            for $step<Rest>
        {
            const PLACE: (usize, usize) = step_down($index, Rest::PLACE);

            #[inline(always)]
            fn get<'s, F: Family + 's>(
                BranchSlots::Of(children): &'s BranchSlots<($($sibling),*), F>,
            ) -> &'s To::Slots<F> {
                Rest::get::<F>(&children.$index)
            }

            #[inline(always)]
            fn get_mut<'s, F: Family + 's>(
                BranchSlots::Of(children): &'s mut BranchSlots<($($sibling),*), F>,
            ) -> &'s mut To::Slots<F> {
                Rest::get_mut::<F>(&mut children.$index)
            }
        }
    };
}

const fn step_down(child: usize, (place, width): (usize, usize)) -> (usize, usize) {
    (child * width + place, ARITY * width)
}

with_children!(steps);
