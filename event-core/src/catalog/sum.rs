//! Hashes a registry's events for a checksum.

use serde::Serialize;

use super::lineage::Versioned;
use super::persistence::VisitStored;
use crate::encoding::digest::digest;
use crate::encoding::error::{Result, Step};
use crate::queue::{DoubleBuffer, Store};
use crate::registry::routing::event_of::buffer;
use crate::registry::{EventOf, Registry};

/// A visitor that hashes each queue that is not transient. It combines the hashes by addition, so that the
/// result does not depend on the order of the registry's entries.
pub struct EventSums<'a, R> {
    pub events: &'a R,
    pub sum: Result<u64>,
}

impl<R: Registry> VisitStored<R> for EventSums<'_, R> {
    fn visit<E: EventOf<R> + Versioned>(&mut self) {
        if let Ok(sum) = self.sum {
            let name = E::__LISTING.name;
            self.sum = match hash_queue(name, buffer::<R, E>(self.events)) {
                Ok(hash) => Ok(sum.wrapping_add(hash)),
                Err(error) => Err(error.within(Step::Event(name))),
            };
        }
    }
}

/// Hashes an event's name with its readable and pending events. A queue with no such events hashes to 0, so
/// it does not change the sum.
fn hash_queue<S: Store<Event: Serialize>>(name: &str, buffer: &DoubleBuffer<S>) -> Result<u64> {
    let (readable, store) = (buffer.view().readable(), &buffer.store);
    if readable.is_empty() && store.pending_len() == 0 {
        return Ok(0);
    }
    let mut digest = digest();
    digest.value(&(name, readable.len(), store.pending_len()))?;
    let [older, newer] = store.pending_runs();
    digest.values(readable)?;
    digest.values(older)?;
    digest.values(newer)?;
    Ok(digest.hash())
}
