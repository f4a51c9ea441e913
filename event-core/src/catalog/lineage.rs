//! Lists the older versions that an event migrates from, and decodes events that were written at any of
//! them.

use serde::Serialize;

use crate::encoding::decoder::{DecodeMany, Decoder};
use crate::encoding::error::Result;
use crate::encoding::limits::Budget;
use crate::event::{Migrated, MigratesFrom, Original, WithPrevious};
use crate::migration::Migrate;
use crate::schema::discovery::RootType;

/// An event that implements serde's traits, and whose older versions (those it migrates from) all do too.
pub trait Versioned: Migrate + Serialize {
    /// Appends the number and the type of each version of this event to `versions`, oldest first.
    fn root_types(versions: &mut Vec<(u32, RootType)>);
}

impl<E: Migrate<__Lineage: Lineage<E>> + Serialize> Versioned for E {
    fn root_types(versions: &mut Vec<(u32, RootType)>) {
        E::__Lineage::older_root_types(versions);
        versions.push((E::VERSION, RootType::of::<E>(E::__samples())));
    }
}

/// Decodes exactly `count` events from `payload`, and appends them to `events`. They were written at
/// `version`, and are migrated if that is not the current version.
pub fn decode_block<E: Versioned>(
    count: usize,
    payload: &[u8],
    version: u32,
    budget: &mut Budget,
    events: &mut Vec<E>,
) -> Result {
    budget.spend_events(count, size_of::<E>())?;
    // `count` is not trusted, so reserve room for at most one event for each byte of the payload.
    events.reserve(count.min(payload.len()));
    let mut decoder = Decoder::new(payload, *budget);
    if version == E::VERSION {
        E::decode_many(&mut decoder, count, events)?;
    } else {
        // Migrate each event as soon as it is decoded, so that no list of the older versions is allocated.
        for _ in 0..count {
            events.push(E::read_other(version, decoder.next_value())?);
        }
    }
    *budget = decoder.finish()?;
    Ok(())
}

/// Lists the versions of `E` before the current one, oldest first. It is implemented for the two marker
/// types: `Original` for an event with no older version, and `Migrated` for an event that has one.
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
