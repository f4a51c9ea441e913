//! Macros that generate the public methods and trait impls that the kinds of queue share.

/// Generates the methods and trait impls that every kind of queue has. The queue must be a tuple struct
/// around a `DoubleBuffer<$store>`, and its type parameter for the event must be named `E`.
macro_rules! queue_api {
    ([$($generics:tt)*] $name:ident<$($argument:ident),*>, $store:ty) => {
        queue_api!(@impls [$($generics)*] $name<$($argument),*>, $store, stringify!($name));
    };
    (@impls [$($generics:tt)*] $queue:ty, $store:ty, $name:expr) => {
        const _: () = {
            use core::fmt::{self, Debug, Formatter};
            use core::hash::{Hash, Hasher};

            use $crate::queue::traits::Queue;
            use $crate::queue::origin::Origin;

            impl<$($generics)*> $queue {
                /// Creates an empty queue, without allocating.
                #[must_use]
                pub const fn new() -> Self {
                    Self(DoubleBuffer::new())
                }

                /// Sends an event, which becomes readable at the next swap.
                #[inline(always)]
                #[cfg_attr(feature = "trace", track_caller)]
                pub fn send(&mut self, event: E) {
                    Writer::push(&mut self.0.writer(), event, Origin::caller());
                }

                /// Sends the events in order.
                #[inline]
                #[cfg_attr(feature = "trace", track_caller)]
                pub fn send_batch(&mut self, events: impl IntoIterator<Item = E>) {
                    self.0.writer().push_all(events, Origin::caller());
                }

                /// Ends the frame: the events that were sent become readable, and replace those that were
                /// readable. Capacity is kept.
                #[inline]
                pub fn swap_buffers(&mut self) {
                    if !self.0.is_idle() {
                        self.0.swap();
                    }
                }

                /// Returns this frame's events, oldest first. Reading does not remove them, so any number
                /// of systems can read them.
                #[inline]
                #[must_use]
                #[cfg_attr(feature = "trace", track_caller)]
                pub fn read(&self) -> &[E] {
                    self.0.view().read()
                }

                /// Returns the events sent since the last swap, oldest first. This is meant for tests:
                /// what a system would see here depends on which systems ran before it.
                pub fn pending(
                    &self,
                ) -> impl ExactSizeIterator<Item = &E> + DoubleEndedIterator + Clone {
                    let [older, newer] = self.0.store.pending_runs();
                    (0..older.len() + newer.len())
                        .map(|index| older.get(index).unwrap_or_else(|| &newer[index - older.len()]))
                }

                /// Returns how many events have been sent and will become readable at the next swap.
                #[must_use]
                pub fn pending_len(&self) -> usize {
                    self.0.store.pending_len()
                }

                /// Whether any event was sent since the last swap.
                #[must_use]
                pub fn has_pending(&self) -> bool {
                    self.pending_len() > 0
                }

                /// The same as [`pending_len`](Self::pending_len).
                #[deprecated(note = "it counts the pending events; write `pending_len` or `read_len`")]
                #[must_use]
                pub fn len(&self) -> usize {
                    self.pending_len()
                }

                /// The opposite of [`has_pending`](Self::has_pending).
                #[deprecated(
                    note = "it is true even if events are readable; write `read().is_empty()` or `!has_pending()`"
                )]
                #[must_use]
                pub fn is_empty(&self) -> bool {
                    !self.has_pending()
                }

                /// How many events are readable.
                #[must_use]
                pub fn read_len(&self) -> usize {
                    self.0.view().readable().len()
                }

                /// Drops every event, pending or readable. Capacity is kept, and readers stay valid.
                pub fn clear(&mut self) {
                    self.0.clear();
                }

                /// Drops every event and restarts the counters, so that the queue acts like a new one.
                /// Capacity is kept. Each reader starts over at its next read.
                pub fn reset(&mut self) {
                    self.0.reset();
                }
            }

            impl<$($generics)*> Queue for $queue {
                type Event = E;
                type __Store = $store;
                const __EMPTY: Self = Self::new();

                #[inline(always)]
                fn __buffer(&self) -> &DoubleBuffer<$store> {
                    &self.0
                }

                #[inline(always)]
                fn __buffer_mut(&mut self) -> &mut DoubleBuffer<$store> {
                    &mut self.0
                }
            }

            impl<$($generics)*> Extend<E> for $queue {
                #[cfg_attr(feature = "trace", track_caller)]
                fn extend<I: IntoIterator<Item = E>>(&mut self, events: I) {
                    self.send_batch(events);
                }
            }

            impl<$($generics)*> Default for $queue {
                fn default() -> Self {
                    Self::new()
                }
            }

            impl<$($generics)*> Clone for $queue where E: Clone {
                fn clone(&self) -> Self {
                    Self(self.0.clone())
                }

                #[inline]
                fn clone_from(&mut self, source: &Self) {
                    self.0.clone_from(&source.0);
                }
            }

            impl<$($generics)*> Debug for $queue where E: Debug {
                fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
                    self.0.debug($name, formatter)
                }
            }

            /// Compares the events alone, not capacity or counters.
            impl<$($generics)*> PartialEq for $queue where E: PartialEq {
                fn eq(&self, other: &Self) -> bool {
                    self.0 == other.0
                }
            }

            impl<$($generics)*> Eq for $queue where E: Eq {}

            impl<$($generics)*> Hash for $queue where E: Hash {
                fn hash<H: Hasher>(&self, state: &mut H) {
                    self.0.hash(state);
                }
            }
        };
    };
}

/// Adds the methods of a queue whose readable events can be changed.
macro_rules! edit_api {
    ([$($generics:tt)*] $queue:ty) => {
        impl<$($generics)*> $queue {
            /// Takes this frame's events by value, for a single consumer. Dropping the iterator also
            /// drops the events that it has not yielded. To remove only some events, use
            /// [`retain`](Self::retain).
            #[cfg_attr(feature = "trace", track_caller)]
            pub fn drain(&mut self) -> impl ExactSizeIterator<Item = E> + DoubleEndedIterator {
                self.0.editor().drain(0)
            }

            /// Returns this frame's events mutably, so that they can be changed before later systems read
            /// them.
            #[inline]
            #[cfg_attr(feature = "trace", track_caller)]
            pub fn read_mut(&mut self) -> &mut [E] {
                self.0.editor().read_mut(0)
            }

            /// Removes each of this frame's events for which `keep` returns `false`.
            #[inline]
            #[cfg_attr(feature = "trace", track_caller)]
            pub fn retain(&mut self, keep: impl FnMut(&mut E) -> bool) {
                self.0.editor().retain(0, keep);
            }
        }

        impl<$($generics)*> $crate::queue::traits::DrainableQueue for $queue {}
    };
}

/// Adds `shrink_to_fit` to a queue that allocates.
#[cfg(feature = "alloc")]
macro_rules! shrink_api {
    ([$($generics:tt)*] $queue:ty) => {
        impl<$($generics)*> $queue {
            /// Frees unused capacity, such as what is left after a burst of events.
            pub fn shrink_to_fit(&mut self) {
                self.0.shrink_to_fit();
            }
        }
    };
}
