//! The macros that implement the routing traits, once for each registry. They expect the names of
//! `__private::names` to be in scope.

/// Makes the registry `$name` the root of a tree of event types, and declares `$slots`, a struct with one
/// value for each of those types. `$tree` is the type that lists the entries as nested tuples. `$fields` is
/// an expression that borrows each entry's field from `$events`, in tuples of the same shape.
#[doc(hidden)]
#[macro_export]
macro_rules! __routing {
    ($name:ident, $slots:ident, $tree:ident, $checked:ident, |$events:ident| $fields:expr) => {
        // The tree's slots (one value for each event type) are wrapped in a struct because their type may
        // mention a private event, which a public associated type is not allowed to name.
        #[doc(hidden)]
        pub struct $slots<__F: __Family>(<$tree as __Tree>::__Slots<__F>);

        impl __Tree for $name
        where
            for<'s> Self: ::core::marker::Sized,
        {
            type __Slots<__F: __Family> = $slots<__F>;
            type __Fields<'a> = &'a mut Self;
            const __LEN: ::core::primitive::usize = <$tree as __Tree>::__LEN;
            const __NEEDS_DROP: ::core::primitive::bool = <$tree as __Tree>::__NEEDS_DROP;

            #[inline]
            fn __fresh<__F: $crate::__private::Fresh>() -> $slots<__F> {
                $slots(<$tree as __Tree>::__fresh::<__F>())
            }

            #[inline(always)]
            fn __split<'a, __F: $crate::__private::FromEditor<'a>>(
                events: Self::__Fields<'a>,
            ) -> ($slots<__F>, $slots<$crate::__private::Writers<'a>>) {
                let $events: &mut $checked = events;
                $crate::__private::split_tree::<$tree, __F, _, _>($fields, $slots, $slots)
            }

            #[inline]
            fn __share<'a>(
                editors: &'a $slots<$crate::__private::Editors<'_>>,
            ) -> $slots<$crate::__private::ReadHalves<'a>> {
                $slots(<$tree as __Tree>::__share(&editors.0))
            }
        }

        impl<__P: __Path<$tree, __T>, __T: __Tree> __Path<$name, __T> for __Root<__P> {
            #[inline]
            fn get<'s, __F: __Family + 's>(slots: &'s $slots<__F>) -> &'s __T::__Slots<__F> {
                __P::get::<__F>(&slots.0)
            }

            #[inline(always)]
            fn get_mut<'s, __F: __Family + 's>(
                slots: &'s mut $slots<__F>,
            ) -> &'s mut __T::__Slots<__F> {
                __P::get_mut::<__F>(&mut slots.0)
            }
        }

        impl<__V, __R> $crate::__private::Walk<__V, __R> for $name
        where
            $tree: $crate::__private::Walk<__V, __R>,
        {
            #[inline]
            fn walk(visitor: &mut __V) {
                <$tree as $crate::__private::Walk<__V, __R>>::walk(visitor);
            }
        }

        impl $crate::__private::RegistryLayout for $name
        where
            for<'s> Self: ::core::marker::Sized,
        {
            type __List<__T> = $crate::__private::InlineVec<__T, { <$tree as __Tree>::__LEN }>;

            #[inline]
            fn __visit_all(visitor: impl $crate::__private::VisitAll<Self>) {
                <$tree as $crate::__private::Walk<_, Self>>::walk(&mut $crate::__private::All(
                    visitor,
                ));
            }
        }

        impl ::core::marker::Copy for $slots<$crate::__private::ReadHalves<'_>> {}

        impl ::core::clone::Clone for $slots<$crate::__private::ReadHalves<'_>> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }
    };
}

// Generates the additional items for a registry `$name` that is declared with `#[event(group)]`.
#[doc(hidden)]
#[macro_export]
macro_rules! __group {
    ($name:ident, $via:ident) => {
        impl __Group for $name {
            type __Itself = Self;
            const __EMPTY: Self = __empty::<()>();
        }

        // A group includes itself, so that its systems can be tested on the group alone, without a game.
        impl __Includes<Self> for $name {
            type __GroupPath = __Here;
            type __GroupListedAs = __Stored;
            const __GROUP_LISTING: __Listing = __Listing::NONE;

            #[inline(always)]
            fn __group(&self) -> &Self {
                self
            }

            #[inline(always)]
            fn __group_mut(&mut self) -> &mut Self {
                self
            }
        }

        // A `Path` that leads from any registry that includes this group down to the group, and then follows
        // `__P` within it. It is a struct of its own because an event's `__Path` is a public associated type,
        // which is not allowed to name a private group.
        #[doc(hidden)]
        pub struct $via<__P>(__P);

        impl<__R: __Includes<$name>, __P: __Path<$name, __T>, __T: __Tree> __Path<__R, __T>
            for $via<__P>
        {
            #[inline]
            fn get<'s, __F: __Family + 's>(slots: &'s __R::__Slots<__F>) -> &'s __T::__Slots<__F> {
                __P::get::<__F>(__R::__GroupPath::get::<__F>(slots))
            }

            #[inline(always)]
            fn get_mut<'s, __F: __Family + 's>(
                slots: &'s mut __R::__Slots<__F>,
            ) -> &'s mut __T::__Slots<__F> {
                __P::get_mut::<__F>(__R::__GroupPath::get_mut::<__F>(slots))
            }
        }
    };
}
