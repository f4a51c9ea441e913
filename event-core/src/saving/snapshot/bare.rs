//! Snapshots of a queue outside a registry. Its events need not implement `Event`, so no name or version is
//! stored.

use core::marker::PhantomData;

use serde::de::{DeserializeSeed, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::queue::{ExpectedEvent, read, write};
#[cfg(feature = "alloc")]
use crate::queue::{Coalesce, CoalescingQueue, EventQueue, HistoryQueue};
use crate::queue::{Overflow, Queue, RingQueue};

macro_rules! snapshot {
    ([$($generics:tt)*] $queue:ty) => {
        impl<$($generics)*> Serialize for $queue where E: Serialize {
            fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                write(self.__buffer(), None::<()>, output)
            }
        }

        impl<'de, $($generics)*> Deserialize<'de> for $queue where E: Deserialize<'de> {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                read::<_, NoLabel, _>(input)
            }
        }
    };
}

snapshot!([E, const N: usize, O: Overflow] RingQueue<E, N, O>);
#[cfg(feature = "alloc")]
snapshot!([E] EventQueue<E>);
#[cfg(feature = "alloc")]
snapshot!([E, const N: usize] HistoryQueue<E, N>);
#[cfg(feature = "alloc")]
snapshot!([E: Coalesce] CoalescingQueue<E>);

/// The label (the event's name, field and version) of a queue outside a registry, which must have none.
/// Deserializing it always fails, so the snapshot of a registry's queue cannot be read as such a queue.
enum NoLabel {}

impl<'de> Deserialize<'de> for NoLabel {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(Error::custom(
            "this is a queue of a registry; read it as one, so that its name and version are checked",
        ))
    }
}

impl<'de, E: Deserialize<'de>> ExpectedEvent<'de, E> for NoLabel {
    type Label = Self;

    fn reader(_: Option<&Self>) -> impl DeserializeSeed<'de, Value = E> + Clone {
        PhantomData
    }
}
