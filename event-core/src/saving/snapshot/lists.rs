//! Writes and reads lists of events, with no allocator.

use core::fmt::{self, Formatter};
use core::marker::PhantomData;
use core::ops::Deref;

use serde::de::{DeserializeSeed, Error, SeqAccess, Visitor};
use serde::{Deserializer, Serialize, Serializer};

use crate::migration::Migrate;

/// Writes an iterator whose size hint is exact as a sequence.
pub struct Sequence<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Sequence<I> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(self.0.clone())
    }
}

/// Reads one event that was written at this version. With `None`, that is the current one.
pub struct AtVersion<E>(Option<u32>, PhantomData<E>);

impl<E> AtVersion<E> {
    pub fn new(version: Option<u32>) -> Self {
        Self(version, PhantomData)
    }
}

impl<E> Clone for AtVersion<E> {
    fn clone(&self) -> Self {
        Self::new(self.0)
    }
}

impl<'de, E: Migrate> DeserializeSeed<'de> for AtVersion<E> {
    type Value = E;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<E, D::Error> {
        E::read_version(self.0.unwrap_or(E::VERSION), input)
    }
}

/// Reads a sequence into an `L`, with `each` for its events.
pub struct ListSeed<Each, L> {
    each: Each,
    capacity: Option<usize>,
    list: PhantomData<L>,
}

impl<Each, L> ListSeed<Each, L> {
    pub fn new(each: Each, capacity: Option<usize>) -> Self {
        Self { each, capacity, list: PhantomData }
    }
}

impl<'de, Each: DeserializeSeed<'de> + Clone, L> DeserializeSeed<'de> for ListSeed<Each, L>
where
    L: Default + Extend<Each::Value> + Deref<Target = [Each::Value]>,
{
    type Value = L;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<L, D::Error> {
        input.deserialize_seq(self)
    }
}

impl<'de, Each: DeserializeSeed<'de> + Clone, L> Visitor<'de> for ListSeed<Each, L>
where
    L: Default + Extend<Each::Value> + Deref<Target = [Each::Value]>,
{
    type Value = L;

    fn expecting(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut events: A) -> Result<L, A::Error> {
        let mut list = L::default();
        while let Some(event) = events.next_element_seed(self.each.clone())? {
            if let Some(capacity) = self.capacity.filter(|&capacity| list.len() == capacity) {
                return Err(Error::custom(format_args!(
                    "a ring of {capacity} is over its capacity"
                )));
            }
            list.extend([event]);
        }
        Ok(list)
    }
}

/// The next member of a tuple. A form is a tuple so that its version always precedes its events.
pub fn member<'de, A: SeqAccess<'de>, S: DeserializeSeed<'de>>(
    tuple: &mut A,
    seed: S,
) -> Result<S::Value, A::Error> {
    tuple.next_element_seed(seed)?.ok_or_else(|| Error::custom("the snapshot ends too soon"))
}
