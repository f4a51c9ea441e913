//! The methods and trait impls that every kind of queue has.

/// `$queue` is a tuple struct around a `DoubleBuffer<$store>`, and its event type is named `E`.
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
                /// An empty queue. It allocates nothing.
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

                /// Ends the frame: what was sent becomes readable, in place of what was readable.
                /// Capacity is kept.
                #[inline]
                pub fn swap_buffers(&mut self) {
                    if !self.0.is_idle() {
                        self.0.swap();
                    }
                }

                /// This frame's events, oldest first, for any number of readers.
                #[inline]
                #[must_use]
                #[cfg_attr(feature = "trace", track_caller)]
                pub fn read(&self) -> &[E] {
                    self.0.view().read()
                }

                /// The events sent since the last swap, oldest first. It is for tests: a system that
                /// looks here depends on the order of systems.
                pub fn pending(
                    &self,
                ) -> impl ExactSizeIterator<Item = &E> + DoubleEndedIterator + Clone {
                    let [older, newer] = self.0.store.pending_runs();
                    (0..older.len() + newer.len())
                        .map(|index| older.get(index).unwrap_or_else(|| &newer[index - older.len()]))
                }

                /// How many events were sent, and become readable at the next swap.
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

                /// Starts over, as a new queue would, but keeps the capacity. Readers start over too.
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
            /// Takes this frame's events by value, for a single consumer. Those that the iterator
            /// has not yielded when it is dropped are dropped with it; to take only some, use
            /// [`retain`](Self::retain).
            #[cfg_attr(feature = "trace", track_caller)]
            pub fn drain(&mut self) -> impl ExactSizeIterator<Item = E> + DoubleEndedIterator {
                self.0.editor().drain(0)
            }

            /// This frame's events, to change before later systems read them.
            #[inline]
            #[cfg_attr(feature = "trace", track_caller)]
            pub fn read_mut(&mut self) -> &mut [E] {
                self.0.editor().read_mut(0)
            }

            /// Consumes those of this frame's events for which `keep` returns `false`.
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
            /// Frees the capacity that a burst of events left behind.
            pub fn shrink_to_fit(&mut self) {
                self.0.shrink_to_fit();
            }
        }
    };
}
