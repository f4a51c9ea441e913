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
/// [`Sends`](crate::Sends) and `Default`. Other derives work whenever the events allow them.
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
#[macro_export]
macro_rules! events {
    ($($declaration:tt)*) => {
        $crate::__private::declare_registry! { $crate $($declaration)* }
    };
}

// If a listed type lacks the derive, rustc cannot tell that the registry is `Sized`, and would say so
// for every method. The `for<'s>` bounds let it assume that.
#[doc(hidden)]
#[macro_export]
macro_rules! __registry {
    ($name:ident, $slots:ident, $tree:ident, $($index:tt $field:ident: $event:ty, $queue:ty,)*) => {
        impl $name where for<'s> Self: ::core::marker::Sized {
            /// An empty registry. It allocates nothing.
            #[must_use]
            pub const fn new() -> Self {
                Self { $($field: $crate::Queue::__EMPTY,)* }
            }

            /// Sends an event, which becomes readable at the next swap.
            #[inline(always)]
            pub fn send<E: $crate::EventOf<Self>>(&mut self, event: E) {
                $crate::__private::Writer::push(&mut $crate::__private::writer::<Self, E>(self), event);
            }

            /// Sends the events in order.
            #[inline]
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
            pub fn try_send<E: $crate::EventOf<Self>>(
                &mut self,
                event: E,
            ) -> ::core::result::Result<(), E> {
                $crate::SendEvents::try_send(self, event)
            }

            /// This frame's events of type `E`, oldest first.
            #[inline(always)]
            #[must_use]
            pub fn read<E: $crate::EventOf<Self>>(&self) -> &[E] {
                $crate::ReadEvents::read(self)
            }

            /// Takes this frame's events of type `E` by value, for a single consumer.
            #[inline]
            pub fn drain<E: $crate::EventOf<Self, Queue: $crate::DrainableQueue>>(
                &mut self,
            ) -> impl ::core::iter::ExactSizeIterator<Item = E> + ::core::iter::DoubleEndedIterator {
                $crate::DrainableQueue::__drain(E::__queue_mut(self))
            }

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
        }

        impl ::core::default::Default for $name where for<'s> Self: ::core::marker::Sized {
            #[inline]
            fn default() -> Self {
                Self::new()
            }
        }

        impl $crate::Registry for $name where for<'s> Self: ::core::marker::Sized, {
            type __Slots<__F: $crate::__private::Family> = $slots<__F>;
            type __Views<'a> = $slots<$crate::__private::Views<'a>>;

            const __STATS: &'static [fn(&Self) -> $crate::QueueStats] =
                &[$($crate::__private::stats_of::<Self, $event>,)*];

            fn __slots<__F: $crate::__private::Fill>() -> $slots<__F> {
                $slots($(__F::empty::<$queue>(),)* ::core::marker::PhantomData)
            }

            #[inline]
            fn __split(&mut self) -> (Self::__Views<'_>, $slots<$crate::__private::Writers<'_>>) {
                let _halves = ($($crate::__private::split(&mut self.$field),)*);
                (
                    $slots($(_halves.$index.0,)* ::core::marker::PhantomData),
                    $slots($(_halves.$index.1,)* ::core::marker::PhantomData),
                )
            }

            #[inline]
            fn __visit_all(visitor: &mut impl $crate::__private::VisitAll<Self>) {
                <$tree as $crate::__private::Tree<Self, _>>::walk(
                    &mut $crate::__private::Unbounded(visitor),
                );
            }
        }

        impl<__V> $crate::__private::Walk<__V> for $name
        where
            for<'s> Self: ::core::marker::Sized,
            $tree: $crate::__private::Tree<Self, __V>,
        {
            #[inline]
            fn walk(visitor: &mut __V) {
                <$tree as $crate::__private::Tree<Self, __V>>::walk(visitor);
            }
        }

        impl ::core::marker::Copy for $slots<$crate::__private::Views<'_>> {}

        impl ::core::clone::Clone for $slots<$crate::__private::Views<'_>> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl $crate::ReadEvents for $name where for<'s> Self: ::core::marker::Sized {}
        impl $crate::SendEvents for $name where for<'s> Self: ::core::marker::Sized {}

        impl<__E: $crate::EventOf<Self>> $crate::Reads<__E> for $name where for<'s> Self: ::core::marker::Sized {
            #[inline(always)]
            fn __view(&self) -> $crate::__private::View<'_, __E> {
                $crate::__private::view(self)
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

// Generated code cannot test this crate's features, so these macros are defined once for each case.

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
