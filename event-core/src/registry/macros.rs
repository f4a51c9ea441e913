//! `events!`, and the methods and traits that it gives every registry.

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
/// The manual lists its [methods](crate::manual::macros#a-registrys-methods), the attributes of an entry,
/// and how to declare and include a [group](crate::manual::macros#groups).
#[macro_export]
macro_rules! events {
    ($($declaration:tt)*) => {
        $crate::__private::declare_registry! { $crate $($declaration)* }
    };
}

// Generates the methods and trait impls of the registry `$name`. `$empty` is an expression that builds an
// empty one. `$checked` is an alias of `$name`. If an entry is invalid, it becomes a type about which rustc
// reports no further errors: see `routing/checked.rs`.
//
// With an invalid entry, rustc cannot prove that the registry is `Sized`, and would report that for every
// method. The `for<'s> Self: Sized` bounds let rustc assume it instead.
#[doc(hidden)]
#[macro_export]
macro_rules! __registry {
    ($name:ident, $checked:ident, $empty:expr) => {
        // The unused parameter `__T` keeps this function generic, so that rustc's lints do not spend build
        // time evaluating the constant that is each queue's empty value.
        const fn __empty<__T>() -> $checked {
            $empty
        }

        impl $name where for<'s> Self: ::core::marker::Sized {
            /// Creates an empty registry, without allocating.
            #[must_use]
            pub const fn new() -> Self {
                __empty::<()>()
            }

            $crate::__located_methods!();

            /// Ends the frame for every queue: the events that were sent become readable, and replace
            /// those that were readable.
            #[inline]
            pub fn swap_buffers(&mut self) {
                $crate::Registry::swap_buffers(self);
            }

            /// Borrows the registry as an inbox and an outbox, so that you can read any type of event
            /// while sending any type.
            #[inline]
            pub fn split(&mut self) -> ($crate::Inbox<'_, Self>, $crate::Outbox<'_, Self>) {
                $crate::Registry::split(self)
            }

            /// Like `split`, for systems that change or consume events.
            #[inline]
            pub fn split_mut(&mut self) -> ($crate::InboxMut<'_, Self>, $crate::Outbox<'_, Self>) {
                $crate::Registry::split_mut(self)
            }

            /// Runs `systems` on this frame's events, then again on the events that they sent, and so on
            /// until a round sends nothing. Afterwards the events of all rounds are readable.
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

            /// Like `settle`, for systems that change or consume events.
            ///
            /// # Errors
            ///
            /// If round `max_rounds` still sends events, they stay pending and the error names their
            /// types.
            #[inline]
            pub fn settle_mut(
                &mut self,
                max_rounds: ::core::primitive::usize,
                systems: impl ::core::ops::FnMut(&mut $crate::InboxMut<'_, Self>, &mut $crate::Outbox<'_, Self>),
            ) -> ::core::result::Result<(), $crate::FeedbackLoop> {
                $crate::Registry::settle_mut(self, max_rounds, systems)
            }

            /// Drops every event and restarts the counters, so that the registry acts like a new one.
            /// Capacity is kept.
            #[inline]
            pub fn reset(&mut self) {
                $crate::Registry::reset(self);
            }

            /// Drops every event, pending or readable. Capacity is kept, and readers stay valid.
            #[inline]
            pub fn clear(&mut self) {
                $crate::Registry::clear(self);
            }

            /// Frees unused capacity, such as what is left after a burst of events.
            #[inline]
            pub fn shrink_to_fit(&mut self) {
                $crate::Registry::shrink_to_fit(self);
            }

            /// Returns a view of each queue's counts, which prints as a table.
            #[inline]
            #[must_use]
            pub fn stats(&self) -> $crate::Stats<'_, Self> {
                $crate::Registry::stats(self)
            }

            /// Makes this registry a copy of `source`, reusing the memory that it has already
            /// allocated. Every event must be `Clone`.
            #[inline]
            pub fn restore(&mut self, source: &Self)
            where
                // `for<'a>` makes rustc check this bound only where the method is called, so a registry
                // whose events are not all `Clone` still compiles.
                for<'a> Self: $crate::CloneRegistry,
            {
                $crate::CloneRegistry::restore(self, source);
            }

            $crate::__deferred_method!();

            // These functions exist so that serde's field attributes can name them through the registry.
            // Those attributes take a function's path as a string, which cannot contain `$crate`.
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

                #[doc(hidden)]
                pub fn __serialize_group<__S: $crate::__private::Serializer>(
                    group: &impl $crate::__private::SerializeGroup<Self>,
                    output: __S,
                ) -> ::core::result::Result<__S::Ok, __S::Error> {
                    $crate::__private::SerializeGroup::serialize_group(group, output)
                }

                #[doc(hidden)]
                pub fn __deserialize_group<'de, __G, __D>(input: __D) -> ::core::result::Result<__G, __D::Error>
                where
                    __G: $crate::__private::DeserializeGroup<'de, Self>,
                    __D: $crate::__private::Deserializer<'de>,
                {
                    __G::deserialize_group(input)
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

        impl $crate::ReadEvents for $name where for<'s> Self: ::core::marker::Sized {}
        impl $crate::EditEvents for $name where for<'s> Self: ::core::marker::Sized {}
        impl $crate::SendEvents for $name where for<'s> Self: ::core::marker::Sized {}

        impl<__E: $crate::EventOf<Self>> $crate::Reads<__E> for $name where for<'s> Self: ::core::marker::Sized {
            #[inline]
            fn __view(&self) -> $crate::__private::View<'_, __E> {
                $crate::__private::buffer::<Self, __E>(self).view()
            }
        }

        impl<__E> $crate::Edits<__E> for $name
        where
            __E: $crate::EventOf<Self, Queue: $crate::DrainableQueue>,
            for<'s> Self: ::core::marker::Sized,
        {
            #[inline]
            fn __read_mut(&mut self) -> &mut [__E] {
                $crate::__private::buffer_mut::<Self, __E>(self).editor().read_mut(0)
            }

            #[inline]
            fn __retain(&mut self, keep: impl ::core::ops::FnMut(&mut __E) -> ::core::primitive::bool) {
                $crate::__private::buffer_mut::<Self, __E>(self).editor().retain(0, keep);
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

/// Generates a registry's methods that send, read and edit events. With the feature `trace`, `$track` is
/// `track_caller`, so that the trace can record the line that called each method.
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

        /// Returns this frame's events of type `E`, oldest first.
        #[inline]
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
            $crate::__private::buffer_mut::<Self, E>(self).editor().drain(0)
        }

        /// Returns this frame's events of type `E` mutably, so that they can be changed before later
        /// systems read them.
        #[inline]
        $(#[$track])?
        pub fn read_mut<E: $crate::EventOf<Self, Queue: $crate::DrainableQueue>>(&mut self) -> &mut [E] {
            $crate::EditEvents::read_mut(self)
        }

        /// Removes each of this frame's events for which `keep` returns `false`.
        #[inline]
        $(#[$track])?
        pub fn retain<E: $crate::EventOf<Self, Queue: $crate::DrainableQueue>>(
            &mut self,
            keep: impl ::core::ops::FnMut(&mut E) -> ::core::primitive::bool,
        ) {
            $crate::EditEvents::retain(self, keep);
        }
    };
}
