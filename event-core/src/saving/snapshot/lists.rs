//! Serializes and deserializes lists of events, without needing an allocator.

use core::fmt::{self, Formatter};
use core::marker::PhantomData;
use core::ops::Deref;

use serde::de::{DeserializeSeed, Error, SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserializer, Serialize, Serializer};

use crate::migration::Migrate;

/// Serializes the items of an iterator as a sequence. The iterator's size hint must be exact, since formats
/// such as postcard write the length first.
pub struct Sequence<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Sequence<I> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        // `collect_seq` would compile several more functions for each iterator and each format.
        let mut sequence = output.serialize_seq(Some(self.0.size_hint().0))?;
        for item in self.0.clone() {
            sequence.serialize_element(&item)?;
        }
        sequence.end()
    }
}

/// Serializes the events of two slices as one sequence.
pub struct Joined<'a, E>(pub [&'a [E]; 2]);

impl<E: Serialize> Serialize for Joined<'_, E> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let [older, newer] = self.0;
        let mut sequence = output.serialize_seq(Some(older.len() + newer.len()))?;
        for event in older {
            sequence.serialize_element(&event)?;
        }
        for event in newer {
            sequence.serialize_element(&event)?;
        }
        sequence.end()
    }
}

/// Deserializes one event that was written at the given version, and migrates it if that version is older.
/// `None` stands for the current version.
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

/// Deserializes a sequence into a list of type `L`, with the seed `each` for every event. It fails if the
/// sequence has more events than `capacity`.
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
            if self.capacity == Some(list.len()) {
                return Err(over_capacity(list.len()));
            }
            list.extend(Some(event));
        }
        Ok(list)
    }
}

#[cold]
fn over_capacity<E: Error>(capacity: usize) -> E {
    E::custom(format_args!("a ring of {capacity} is over its capacity"))
}

/// Deserializes the next member of a tuple, and fails if the tuple has ended.
///
/// The current forms of a snapshot are tuples because a format may reorder the fields of a struct, and the
/// events' version must be read before the events.
pub fn member<'de, A: SeqAccess<'de>, S: DeserializeSeed<'de>>(
    tuple: &mut A,
    seed: S,
) -> Result<S::Value, A::Error> {
    match tuple.next_element_seed(seed)? {
        Some(member) => Ok(member),
        None => Err(Error::custom("the snapshot ends too soon")),
    }
}
