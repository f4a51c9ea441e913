//! Implements `Reads`, `Sends` and `Edits` for the queues themselves, so that a system can be given a
//! single queue in place of an inbox or an outbox.

use super::edits::{EditEvents, Edits};
use super::traits::{ReadEvents, Reads, SendEvents, Sends};
#[cfg(feature = "alloc")]
use crate::queue::{Coalesce, CoalescingQueue, EventQueue, HistoryQueue};
use crate::queue::{Overflow, Queue, RingQueue, View, Writer};

macro_rules! reads_and_sends {
    ([$($generics:tt)*] $queue:ty) => {
        impl<$($generics)*> ReadEvents for $queue {}
        impl<$($generics)*> SendEvents for $queue {}

        impl<$($generics)*> Reads<E> for $queue {
            #[inline]
            fn __view(&self) -> View<'_, E> {
                self.__buffer().view()
            }
        }

        impl<$($generics)*> Sends<E> for $queue {
            #[inline]
            fn __writer(&mut self) -> impl Writer<E> {
                self.__buffer_mut().writer()
            }
        }
    };
}

macro_rules! edits {
    ([$($generics:tt)*] $queue:ty) => {
        reads_and_sends!([$($generics)*] $queue);

        impl<$($generics)*> EditEvents for $queue {}

        impl<$($generics)*> Edits<E> for $queue {
            #[inline]
            fn __read_mut(&mut self) -> &mut [E] {
                Self::read_mut(self)
            }

            #[inline]
            fn __retain(&mut self, keep: impl FnMut(&mut E) -> bool) {
                Self::retain(self, keep);
            }
        }
    };
}

edits!([E, const N: usize, O: Overflow] RingQueue<E, N, O>);
#[cfg(feature = "alloc")]
edits!([E] EventQueue<E>);
#[cfg(feature = "alloc")]
reads_and_sends!([E, const N: usize] HistoryQueue<E, N>);
#[cfg(feature = "alloc")]
edits!([E: Coalesce] CoalescingQueue<E>);
