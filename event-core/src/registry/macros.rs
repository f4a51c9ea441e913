//! `events!`, and the part of its expansion that is the same for every registry.

/// Declares a registry: a struct with one queue for each type of event.
///
/// ```
/// use event_core::prelude::*;
///
/// #[derive(Event)]
/// struct Damage(u32);
/// #[derive(Event)]
/// struct Hit<T>(T);
///
/// // A struct named `Events`.
/// events!(<Damage>);
///
/// // Fields named after the types, in snake case.
/// events!(pub struct GameEvents<Damage, Hit<u8>>);
///
/// // Fields named by you.
/// events! {
///     pub struct NamedEvents {
///         /// Docs, `cfg` and other attributes pass through.
///         small_hits: Hit<u8>,
///         #[event(name = "BigHit")]
///         big_hits: Hit<u64>,
///     }
/// }
///
/// let mut events = GameEvents::new();
/// events.send(Damage(7));
/// events.swap_buffers();
/// assert_eq!(events.read::<Damage>().len(), 1);
/// assert_eq!(events.damage.read_len(), 1);
/// ```
///
/// The registry implements [`Registry`](crate::Registry), [`Reads`](crate::Reads),
/// [`Edits`](crate::Edits), [`Sends`](crate::Sends) and `Default`. Other derives work whenever the events allow them.
///
/// | inherent method | meaning |
/// |---|---|
/// | `new` | an empty registry; `const`, and it allocates nothing |
/// | `send`, `send_batch`, `try_send` | see [`SendEvents`](crate::SendEvents) |
/// | `read::<E>()` | this frame's events, as a slice |
/// | `drain::<E>()` | takes this frame's events by value, for a single consumer |
/// | `swap_buffers`, `split`, `settle`, `clear`, `shrink_to_fit`, `stats` | see [`Registry`](crate::Registry) |
/// | `deferred` | a new `Deferred` buffer (feature `alloc`) |
/// | `restore` | see [`CloneRegistry`](crate::CloneRegistry) |
///
/// An entry takes `#[event(name = "..")]`, `#[event(transient)]` and `#[event(input)]`, for events
/// from other crates.
///
/// # Groups
///
/// `#[event(group)]` before `struct` declares a group: a registry that others can include, by
/// writing `..Group` in place of a type. That entry takes `#[event(prefix = "..")]`, `transient` and
/// `input`, for all its events. [`Includes`](crate::Includes) has an example.
#[macro_export]
macro_rules! events {
    ($($declaration:tt)*) => {
        $crate::__private::declare_registry! { $crate $($declaration)* }
    };
}

// `$checked` is `$name`, unless an entry is wrong: see `checked.rs`. rustc then cannot tell that the
// registry is `Sized`, and would say so for every method. The `for<'s>` bounds let it assume that.
#[doc(hidden)]
#[macro_export]
macro_rules! __registry {
    ($name:ident, $slots:ident, $tree:ident, $checked:ident, $empty:expr, $listings:expr, |$events:ident| $fields:expr) => {
        #[doc(hidden)]
        pub struct $slots<__F: $crate::__private::Family>(
            __F::All<<$tree as $crate::__private::Node>::Slots<__F>>,
        );

        // While it is generic, rustc's lints do not evaluate every queue's constant.
        const fn __empty<__T>() -> $checked {
            $empty
        }

        impl $name where for<'s> Self: ::core::marker::Sized {
            /// An empty registry. It allocates nothing.
            #[must_use]
            pub const fn new() -> Self {
                __empty::<()>()
            }

            $crate::__located_methods!();

            /// Ends the frame for every queue: what was sent becomes readable, and what was
            /// readable goes.
            #[inline]
            pub fn swap_buffers(&mut self) {
                $crate::Registry::swap_buffers(self);
            }

            /// Borrows the readable and the pending events apart, to read any type while sending
            /// any type.
            #[inline]
            pub fn split(&mut self) -> ($crate::Inbox<'_, Self>, $crate::Outbox<'_, Self>) {
                $crate::Registry::split(self)
            }

            /// Runs `systems` on this frame's events, then on what they sent, until they send
            /// nothing. Afterwards all those events are readable.
            ///
            /// # Errors
            ///
            /// If round `max_rounds` still sends events, they stay pending and the error names
            /// their types.
            #[inline]
            pub fn settle(
                &mut self,
                max_rounds: ::core::primitive::usize,
                systems: impl ::core::ops::FnMut($crate::Inbox<'_, Self>, &mut $crate::Outbox<'_, Self>),
            ) -> ::core::result::Result<(), $crate::FeedbackLoop> {
                $crate::Registry::settle(self, max_rounds, systems)
            }

            /// Drops every event, pending or readable. Capacity is kept, and readers stay valid.
            #[inline]
            pub fn clear(&mut self) {
                $crate::Registry::clear(self);
            }

            /// Frees the capacity that a burst of events left behind.
            #[inline]
            pub fn shrink_to_fit(&mut self) {
                $crate::Registry::shrink_to_fit(self);
            }

            /// A view of each queue's counts, which prints as a table.
            #[inline]
            #[must_use]
            pub fn stats(&self) -> $crate::Stats<'_, Self> {
                $crate::Registry::stats(self)
            }

            /// Makes this registry a copy of `snapshot`, in the memory that it already has. Every
            /// event must be `Clone`.
            #[inline]
            pub fn restore(&mut self, snapshot: &Self)
            where
                // The binder puts the check off until a call.
                for<'a> Self: $crate::CloneRegistry,
            {
                $crate::CloneRegistry::restore(self, snapshot);
            }

            $crate::__deferred_method!();

            // serde takes the path of a function as a string, in which `$crate` cannot stand.
            $crate::__if_serde! {
                #[doc(hidden)]
                pub fn __serialize_queue<__S: $crate::__private::Serializer>(
                    queue: &impl $crate::__private::SerializeIn<Self>,
                    output: __S,
                ) -> ::core::result::Result<__S::Ok, __S::Error> {
                    $crate::__private::SerializeIn::serialize_in(queue, output)
                }

                #[doc(hidden)]
                pub fn __deserialize_queue<'de, __Q, __D>(input: __D) -> ::core::result::Result<__Q, __D::Error>
                where
                    __Q: $crate::__private::DeserializeIn<Self>,
                    __D: $crate::__private::Deserializer<'de>,
                {
                    __Q::deserialize_in(input)
                }
            }
        }

        impl ::core::default::Default for $name where for<'s> Self: ::core::marker::Sized {
            #[inline]
            fn default() -> Self {
                __empty::<()>()
            }
        }

        impl $crate::Registry for $name where for<'s> Self: ::core::marker::Sized {}

        impl $crate::__private::RegistryLayout for $name where for<'s> Self: ::core::marker::Sized {
            type __Slots<__F: $crate::__private::Family> = $slots<__F>;
            type __Fronts<'a> = $slots<$crate::__private::Fronts<'a>>;
            const __LISTINGS: &'static [$crate::__private::Listing] = $listings;
            const __LEN: ::core::primitive::usize = $crate::__private::len_of::<$tree>();
            const __NEEDS_DROP: ::core::primitive::bool = $crate::__private::needs_drop_in::<$tree>();

            #[inline(always)]
            fn __split<'a, __H: $crate::__private::Halves<'a>>(
                &'a mut self,
            ) -> ($slots<__H>, $slots<$crate::__private::Writers<'a>>) {
                let $events: &mut $checked = self;
                $crate::__private::split_tree::<$tree, __H, _, _>($fields, $slots, $slots)
            }

            #[inline]
            fn __slots<__F: $crate::__private::MakeSlot<Self>>(maker: &__F) -> $slots<__F::Family> {
                $crate::__private::make_slots::<Self, $tree, __F, _>(maker, $slots)
            }

            #[inline]
            fn __visit_all(visitor: &mut impl $crate::__private::VisitAll<Self>) {
                <$tree as $crate::__private::NodeOf<Self>>::visit_all(visitor);
            }

            fn __visit_nth(
                index: ::core::primitive::usize,
                visitor: &mut impl $crate::__private::VisitAll<Self>,
            ) {
                <$tree as $crate::__private::NodeOf<Self>>::visit_nth(index, visitor);
            }
        }

        impl<__P, __To> $crate::__private::Follow<__P, __To> for $name
        where
            __P: $crate::__private::Path<$tree, __To>,
            __To: $crate::__private::Node,
        {
            const __INDEX: ::core::primitive::usize = __P::PLACE.0;

            #[inline(always)]
            fn __get<'s, __F: $crate::__private::Family + 's>(
                slots: &'s $slots<__F>,
            ) -> &'s __To::Slots<__F> {
                __P::get::<__F>($crate::__private::Wraps::get(&slots.0))
            }

            #[inline(always)]
            fn __get_mut<'s, __F: $crate::__private::Family + 's>(
                slots: &'s mut $slots<__F>,
            ) -> &'s mut __To::Slots<__F> {
                __P::get_mut::<__F>($crate::__private::Wraps::get_mut(&mut slots.0))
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

        impl ::core::marker::Copy for $slots<$crate::__private::Fronts<'_>> {}

        impl ::core::clone::Clone for $slots<$crate::__private::Fronts<'_>> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl $crate::ReadEvents for $name where for<'s> Self: ::core::marker::Sized {}
        impl $crate::EditEvents for $name where for<'s> Self: ::core::marker::Sized {}
        impl $crate::SendEvents for $name where for<'s> Self: ::core::marker::Sized {}

        impl<__E: $crate::EventOf<Self>> $crate::Reads<__E> for $name where for<'s> Self: ::core::marker::Sized {
            #[inline(always)]
            fn __view(&self) -> $crate::__private::View<'_, __E> {
                $crate::__private::view(self)
            }
        }

        impl<__E> $crate::Edits<__E> for $name
        where
            __E: $crate::EventOf<Self, Queue: $crate::DrainableQueue>,
            for<'s> Self: ::core::marker::Sized,
        {
            #[inline]
            fn __read_mut(&mut self) -> &mut [__E] {
                $crate::__private::read_mut(self)
            }

            #[inline]
            fn __retain(&mut self, keep: impl ::core::ops::FnMut(&mut __E) -> ::core::primitive::bool) {
                $crate::__private::retain(self, keep);
            }
        }

        impl<__E: $crate::EventOf<Self>> $crate::Sends<__E> for $name where for<'s> Self: ::core::marker::Sized {
            #[inline(always)]
            fn __writer(&mut self) -> impl $crate::__private::Writer<__E> {
                $crate::__private::writer::<Self, __E>(self)
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __group {
    ($name:ident, $slots:ident, $tree:ident) => {
        impl $crate::__private::Group for $name {
            type __Itself = Self;
            const __EMPTY: Self = __empty::<()>();

            #[inline]
            fn __slots_in<__R: $crate::Includes<Self>, __F: $crate::__private::MakeSlot<__R>>(
                maker: &__F,
            ) -> $slots<__F::Family> {
                $crate::__private::make_slots::<__R, $tree, __F, _>(maker, $slots)
            }

            #[inline]
            fn __visit_all_in<__R: $crate::Includes<Self>>(
                visitor: &mut impl $crate::__private::VisitAll<__R>,
            ) {
                <$tree as $crate::__private::NodeOf<__R>>::visit_all(visitor);
            }

            fn __visit_nth_in<__R: $crate::Includes<Self>>(
                index: ::core::primitive::usize,
                visitor: &mut impl $crate::__private::VisitAll<__R>,
            ) {
                <$tree as $crate::__private::NodeOf<__R>>::visit_nth(index, visitor);
            }
        }

        impl $crate::Includes<Self> for $name {
            type __Mount = $crate::__private::Mounted<Self, $crate::__private::Itself, false>;

            #[inline(always)]
            fn __group(&self) -> &Self {
                self
            }

            #[inline(always)]
            fn __group_mut(&mut self) -> &mut Self {
                self
            }
        }
    };
}

/// The methods whose caller's line the feature `trace` notes.
#[doc(hidden)]
#[macro_export]
macro_rules! __send_and_read_methods {
    ($($track:ident)?) => {
        /// Sends an event, which becomes readable at the next swap.
        #[inline(always)]
        $(#[$track])?
        pub fn send<E: $crate::EventOf<Self>>(&mut self, event: E) {
            let origin = $crate::__private::Origin::caller();
            $crate::__private::Writer::push(&mut $crate::__private::writer::<Self, E>(self), event, origin);
        }

        /// Sends the events in order.
        #[inline]
        $(#[$track])?
        pub fn send_batch<E: $crate::EventOf<Self>>(
            &mut self,
            events: impl ::core::iter::IntoIterator<Item = E>,
        ) {
            $crate::SendEvents::send_batch(self, events);
        }

        /// Sends an event unless that would drop one.
        ///
        /// # Errors
        ///
        /// Hands the event back if its queue is a ring that is full.
        #[inline]
        $(#[$track])?
        pub fn try_send<E: $crate::EventOf<Self>>(
            &mut self,
            event: E,
        ) -> ::core::result::Result<(), E> {
            $crate::SendEvents::try_send(self, event)
        }

        /// This frame's events of type `E`, oldest first.
        #[inline(always)]
        #[must_use]
        $(#[$track])?
        pub fn read<E: $crate::EventOf<Self>>(&self) -> &[E] {
            $crate::ReadEvents::read(self)
        }

        /// Takes this frame's events of type `E` by value, for a single consumer.
        #[inline]
        $(#[$track])?
        pub fn drain<E: $crate::EventOf<Self, Queue: $crate::DrainableQueue>>(
            &mut self,
        ) -> impl ::core::iter::ExactSizeIterator<Item = E> + ::core::iter::DoubleEndedIterator {
            $crate::DrainableQueue::__drain(E::__queue_mut(self))
        }
    };
}

// Generated code cannot test this crate's features, so these macros are defined once for each case.

#[cfg(feature = "trace")]
#[doc(hidden)]
#[macro_export]
macro_rules! __located_methods {
    () => {
        $crate::__send_and_read_methods!(track_caller);
    };
}

#[cfg(not(feature = "trace"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __located_methods {
    () => {
        $crate::__send_and_read_methods!();
    };
}

#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ($($items:tt)*) => { $($items)* };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ($($items:tt)*) => {};
}

#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __deferred_method {
    () => {
        /// A new, empty buffer that takes sends while this registry is shared, to apply them later.
        #[inline]
        #[must_use]
        pub fn deferred(&self) -> $crate::Deferred<Self> {
            $crate::Deferred::new()
        }
    };
}

#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __deferred_method {
    () => {};
}

#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __growable {
    ($($queue:tt)*) => { $crate::$($queue)* };
}

#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __growable {
    ($($queue:tt)*) => {
        ::core::compile_error!(
            "this event's queue needs an allocator; make it a ring with `#[event(capacity = 16)]`, \
             or turn on the `alloc` feature of event-core"
        )
    };
}
