//! The versions that an event migrates from.

use serde::Serialize;

use crate::encoding::decoder::{DecodeMany, Decoder};
use crate::encoding::error::Result;
use crate::encoding::limits::Budget;
use crate::event::{Migrated, MigratesFrom, Original, WithPrevious};
use crate::migration::Migrate;
use crate::schema::discovery::RootType;

/// An event with serde's traits, as are all the versions that it migrates from.
pub trait Versioned: Migrate + Serialize {
    /// Adds each version with its number, oldest first.
    fn root_types(versions: &mut Vec<(u32, RootType)>);
}

impl<E: Migrate<__Lineage: Lineage<E>> + Serialize> Versioned for E {
    fn root_types(versions: &mut Vec<(u32, RootType)>) {
        E::__Lineage::older_root_types(versions);
        versions.push((E::VERSION, RootType::of::<E>(E::__samples())));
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
    // Only as many as there are bytes to bear out.
    events.reserve(count.min(payload.len()));
    let mut decoder = Decoder::new(payload, *budget);
    if version == E::VERSION {
        E::decode_many(&mut decoder, count, events)?;
    } else {
        // One at a time, so that the versions on the way take no memory.
        for _ in 0..count {
            events.push(E::read_other(version, decoder.next_value())?);
        }
    }
    *budget = decoder.finish()?;
    Ok(())
}

pub trait Lineage<E> {
    fn older_root_types(versions: &mut Vec<(u32, RootType)>);
}

impl<E> Lineage<E> for Original {
    fn older_root_types(_: &mut Vec<(u32, RootType)>) {}
}

impl<E: MigratesFrom<Vec<(u32, RootType)>>> Lineage<E> for Migrated {
    fn older_root_types(versions: &mut Vec<(u32, RootType)>) {
        E::with_previous(versions);
    }
}

impl<E, Old: Versioned> WithPrevious<E, Old> for Vec<(u32, RootType)> {
    fn found(&mut self) {
        Old::root_types(self);
    }
}
