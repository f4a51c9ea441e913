//! The versions that an event migrates from.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::encoding::decoder::{DecodeMany, Decoder};
use crate::encoding::error::Result;
use crate::encoding::limits::Budget;
use crate::event::{Migrated, MigratesFrom, Original, WithPrevious};
use crate::schema::trace::Subject;
use crate::{CodecError, Event};

/// An event with serde's traits, as are all the versions that it migrates from.
pub trait Versioned: Event + Serialize + DeserializeOwned {
    /// Adds each version with its number, oldest first.
    fn subjects(versions: &mut Vec<(u32, Subject)>);
    fn decode(
        version: u32,
        count: usize,
        decoder: &mut Decoder<'_>,
        events: &mut Vec<Self>,
    ) -> Result;
}

impl<E: Event<__Lineage: Lineage<E>> + Serialize + DeserializeOwned> Versioned for E {
    fn subjects(versions: &mut Vec<(u32, Subject)>) {
        if let Some(previous) = E::__Lineage::previous() {
            (previous.subjects)(versions);
        }
        versions.push((E::VERSION, Subject::of::<E>(E::__samples())));
    }

    fn decode(
        version: u32,
        count: usize,
        decoder: &mut Decoder<'_>,
        events: &mut Vec<Self>,
    ) -> Result {
        match E::__Lineage::previous() {
            _ if version == E::VERSION => E::decode_many(decoder, count, events),
            Some(previous) => (previous.decode)(version, count, decoder, events),
            None => Err(CodecError::invalid(format_args!("version {version} has no migration"))),
        }
    }
}

/// Decodes exactly `count` events, which were written at `version`.
pub fn decode_block<E: Versioned>(
    count: usize,
    payload: &[u8],
    version: u32,
    budget: &mut Budget,
    events: &mut Vec<E>,
) -> Result {
    budget.spend_events::<E>(count)?;
    let mut decoder = Decoder::new(payload, *budget);
    E::decode(version, count, &mut decoder, events)?;
    *budget = decoder.finish()?;
    Ok(())
}

/// The version before `E`, with its type erased.
pub struct Previous<E> {
    subjects: fn(&mut Vec<(u32, Subject)>),
    decode: fn(u32, usize, &mut Decoder<'_>, &mut Vec<E>) -> Result,
}

pub trait Lineage<E> {
    fn previous() -> Option<Previous<E>>;
}

impl<E> Lineage<E> for Original {
    fn previous() -> Option<Previous<E>> {
        None
    }
}

impl<E: MigratesFrom<FindPrevious<E>>> Lineage<E> for Migrated {
    fn previous() -> Option<Previous<E>> {
        let mut found = FindPrevious(None);
        E::with_previous(&mut found);
        found.0
    }
}

pub struct FindPrevious<E>(Option<Previous<E>>);

impl<E: From<Old>, Old: Versioned> WithPrevious<E, Old> for FindPrevious<E> {
    fn found(&mut self) {
        self.0 = Some(Previous {
            subjects: Old::subjects,
            decode: |version, count, decoder, events| {
                decoder.budget.spend_memory(count.saturating_mul(size_of::<Old>()))?;
                let mut old = Vec::new();
                Old::decode(version, count, decoder, &mut old)?;
                events.extend(old.into_iter().map(E::from));
                Ok(())
            },
        });
    }
}
