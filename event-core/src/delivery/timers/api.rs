//! The methods and traits that `Timers` and `Intervals` have in common.

/// Implements the shared methods and traits for `$name`, which is a newtype around a `Schedule`.
///
/// `$add` is the name of its method that adds a timer, for use in the doc examples. `$row` is the struct as
/// which `Debug` shows each timer.
macro_rules! schedule_api {
    ($name:ident, $add:ident, $row:ident) => {
        schedule_api!(
            $name,
            $row,
            concat!(
                "```\n",
                "let mut timers = event_core::",
                stringify!($name),
                "::new();\n",
                "let burn = timers.",
                stringify!($add),
                "(30, \"burn\");\n",
                "let heal = timers.",
                stringify!($add),
                "(10, \"heal\");",
            )
        );
    };
    ($name:ident, $row:ident, $example:expr) => {
        impl<E> $name<E> {
            /// Creates an empty set of timers, without allocating.
            #[must_use]
            pub const fn new() -> Self {
                Self(Schedule::new())
            }

            /// Stops a timer and returns its event, or returns `None` if the timer is no longer waiting.
            pub fn cancel(&mut self, id: TimerId) -> Option<E> {
                self.0.cancel(id)
            }

            /// Returns how many calls of [`tick`](Self::tick) it takes until the timer sends its event, or
            /// `None` if the timer is no longer waiting. The result is 0 only if the timer was due, and a
            /// panic ended that tick before its event was sent.
            ///
            /// # Example: show a countdown
            ///
            #[doc = $example]
            /// timers.tick(&mut event_core::EventQueue::new());
            /// assert_eq!(timers.remaining(burn), Some(29));
            /// ```
            #[must_use]
            pub fn remaining(&self, id: TimerId) -> Option<u64> {
                self.0.remaining(id)
            }

            /// Reschedules a timer, so that the `ticks`-th call of [`tick`](Self::tick) from now sends its
            /// event. A `ticks` of 0 counts as 1. The timer keeps its id, and an interval keeps its period
            /// for the sends after that one. Returns `false` if the timer is no longer waiting.
            ///
            /// # Example: make it last longer
            ///
            #[doc = $example]
            /// assert!(timers.reschedule(burn, 45));
            /// assert_eq!(timers.remaining(burn), Some(45));
            /// ```
            pub fn reschedule(&mut self, id: TimerId, ticks: u64) -> bool {
                self.0.reschedule(id, at_least_one(ticks))
            }

            /// Cancels each timer for whose event `keep` returns false. `keep` sees the events in the order
            /// they were added, and may change them.
            ///
            /// # Example: cancel without the ids
            ///
            #[doc = $example]
            /// timers.retain(|event| *event != "burn");
            /// assert_eq!((timers.remaining(burn), timers.remaining(heal)), (None, Some(10)));
            /// ```
            pub fn retain(&mut self, keep: impl FnMut(&mut E) -> bool) {
                self.0.retain(keep);
            }

            /// Returns the id and the event of each waiting timer, in the order they were added.
            ///
            /// # Example: list the active effects
            ///
            #[doc = $example]
            /// assert!(timers.iter().eq([(burn, &"burn"), (heal, &"heal")]));
            /// ```
            pub fn iter(&self) -> impl ExactSizeIterator<Item = (TimerId, &E)> + Clone {
                self.0.rows().map(|row| (row.id, row.event))
            }

            /// Cancels every timer, and keeps the capacity. The ids of the cancelled timers are not reused.
            pub fn clear(&mut self) {
                self.0.clear();
            }

            /// Makes this value equal to a [`new`](Self::new) one, but keeps the capacity. Ids start again
            /// too, so discard any that you have kept: an old id may identify a new timer.
            ///
            /// # Example: start a new match
            ///
            #[doc = $example]
            /// timers.reset();
            /// assert_eq!(timers, Default::default());
            /// ```
            pub fn reset(&mut self) {
                self.0.reset();
            }

            /// Frees the capacity that a burst of timers left behind.
            pub fn shrink_to_fit(&mut self) {
                self.0.shrink_to_fit();
            }

            /// Returns how many timers are waiting.
            #[must_use]
            pub fn len(&self) -> usize {
                self.0.len()
            }

            /// Returns whether no timers are waiting.
            #[must_use]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }
        }

        impl<E> Default for $name<E> {
            fn default() -> Self {
                Self::new()
            }
        }

        impl<E: Clone> Clone for $name<E> {
            fn clone(&self) -> Self {
                let mut timers = Self::new();
                timers.clone_from(self);
                timers
            }

            /// Copies `source` into this value, and reuses this value's allocations.
            fn clone_from(&mut self, source: &Self) {
                self.0.copy_from(&source.0);
            }
        }

        /// Compares the waiting timers (ids, remaining ticks, periods and events), and the id that the next
        /// new timer would get.
        impl<E: PartialEq> PartialEq for $name<E> {
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<E: Eq> Eq for $name<E> {}

        impl<E: core::hash::Hash> core::hash::Hash for $name<E> {
            fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
                self.0.hash(state);
            }
        }

        impl<E: core::fmt::Debug> core::fmt::Debug for $name<E> {
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                let rows = alloc::vec::Vec::from_iter(self.0.rows().map($row::from));
                formatter.debug_tuple(stringify!($name)).field(&rows).finish()
            }
        }
    };
}

pub(super) use schedule_api;
