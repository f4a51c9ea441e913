//! Bare queues stand in for an inbox or an outbox.

use super::traits::{ReadEvents, Reads, SendEvents, Sends};
#[cfg(feature = "alloc")]
use crate::queue::{Coalesce, CoalescingQueue, EventQueue, HistoryQueue};
use crate::queue::{Overflow, Queue, RingQueue, Store, View, Writer};

macro_rules! reads_and_sends {
    ([$($generics:tt)*] $queue:ty) => {
        impl<$($generics)*> ReadEvents for $queue {}
        impl<$($generics)*> SendEvents for $queue {}

        impl<$($generics)*> Reads<E> for $queue {
            #[inline(always)]
            fn __view(&self) -> View<'_, E> {
                self.__buffer().view()
            }
        }

        impl<$($generics)*> Sends<E> for $queue {
            #[inline(always)]
            fn __writer(&mut self) -> impl Writer<E> {
                self.__buffer_mut().store_mut().writer()
            }
        }
    };
}

reads_and_sends!([E, const N: usize, O: Overflow] RingQueue<E, N, O>);
#[cfg(feature = "alloc")]
reads_and_sends!([E] EventQueue<E>);
#[cfg(feature = "alloc")]
reads_and_sends!([E, const N: usize] HistoryQueue<E, N>);
#[cfg(feature = "alloc")]
reads_and_sends!([E: Coalesce] CoalescingQueue<E>);
