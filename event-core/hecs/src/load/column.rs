//! Reads the values of one component, and holds them until their archetypes are built.

use std::fmt::{self, Formatter};
use std::marker::PhantomData;
use std::vec;

use hecs::ColumnBatchBuilder;
use serde::Deserializer;
use serde::de::{DeserializeOwned, DeserializeSeed, Error, SeqAccess, Visitor};

use crate::batch;
use crate::list::{Component, ComponentList, TypeVisitor};

/// The most memory to allocate in advance for a component's values, since the stored length may be
/// corrupt.
const MAX_RESERVED_BYTES: usize = 1 << 20;

/// All the loaded values of one component, for every archetype that has it.
pub struct LoadedColumn {
    /// The name that the data uses for this component, which is its current name or one of its aliases.
    pub stored_name: String,
    pub component: &'static Component,
    pub values: Box<dyn ColumnValues>,
}

/// A type-erased queue of the loaded values of one component, for all archetypes together. Each archetype
/// in turn takes one value from it for each of its entities.
pub trait ColumnValues {
    fn remaining(&self) -> usize;
    fn move_to_batch(&mut self, count: usize, batch: &ColumnBatchBuilder);
}

impl<T: hecs::Component> ColumnValues for vec::IntoIter<T> {
    fn remaining(&self) -> usize {
        self.len()
    }

    fn move_to_batch(&mut self, count: usize, batch: &ColumnBatchBuilder) {
        batch::fill(batch, self.take(count));
    }
}

pub struct ColumnSeed<L> {
    stored_name: String,
    component: &'static Component,
    max_len: usize,
    list: PhantomData<L>,
}

impl<L> ColumnSeed<L> {
    /// Creates a seed that reads at most `max_len` values of `component`. The limit is needed because
    /// in postcard a value may take no bytes, so a column with a corrupt length would never run out of
    /// input.
    pub fn new(stored_name: String, component: &'static Component, max_len: usize) -> Self {
        Self { stored_name, component, max_len, list: PhantomData }
    }
}

impl<'de, L: ComponentList> DeserializeSeed<'de> for ColumnSeed<L> {
    type Value = LoadedColumn;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<LoadedColumn, D::Error> {
        let Self { stored_name, component, max_len, .. } = self;
        let read = ReadValues { deserializer, max_len, input: PhantomData };
        Ok(LoadedColumn { stored_name, component, values: L::visit_type(component.name, read)? })
    }
}

struct ReadValues<'de, D> {
    deserializer: D,
    max_len: usize,
    input: PhantomData<&'de ()>,
}

impl<'de, D: Deserializer<'de>> TypeVisitor for ReadValues<'de, D> {
    type Output = Result<Box<dyn ColumnValues>, D::Error>;

    fn visit<T: hecs::Component + DeserializeOwned>(self) -> Self::Output {
        let visitor = ValuesVisitor::<T> { max_len: self.max_len, value: PhantomData };
        Ok(Box::new(self.deserializer.deserialize_seq(visitor)?.into_iter()))
    }
}

struct ValuesVisitor<T> {
    max_len: usize,
    value: PhantomData<T>,
}

impl<'de, T: DeserializeOwned> Visitor<'de> for ValuesVisitor<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("a list of a component's values")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut stored: A) -> Result<Vec<T>, A::Error> {
        let max_reserved = MAX_RESERVED_BYTES / size_of::<T>().max(1);
        let mut values = Vec::with_capacity(stored.size_hint().unwrap_or(0).min(max_reserved));
        while let Some(value) = stored.next_element()? {
            if values.len() == self.max_len {
                return Err(A::Error::custom("a component has more values than entities"));
            }
            values.push(value);
        }
        Ok(values)
    }
}
