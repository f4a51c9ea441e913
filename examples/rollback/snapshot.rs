//! The game under a loop of its own, which a rollback needs.

use event_core::{Checksum, CodecError, Simulation};

use crate::game::{Duel, DuelEvents, shots};

/// All that a rollback must restore. A clone of it is a snapshot.
#[derive(Clone, Default)]
pub struct Match {
    pub duel: Duel,
    pub events: DuelEvents,
}

impl Match {
    pub fn advance(&mut self, fires: impl IntoIterator<Item = bool>) {
        self.events.send_batch(shots(fires));
        self.events.swap_buffers();
        self.duel.tick(&mut self.events);
    }

    pub fn restore(&mut self, snapshot: &Self) {
        self.events.restore(&snapshot.events);
        self.duel.clone_from(&snapshot.duel);
    }

    /// The mistake that the sync test must catch.
    #[cfg(test)]
    pub fn restore_without_timers(&mut self, snapshot: &Self) {
        let bullets = self.duel.bullets.clone();
        self.restore(snapshot);
        self.duel.bullets = bullets;
    }

    pub fn checksum(&self) -> Result<u64, CodecError> {
        checksum(&self.duel, &self.events)
    }
}

pub fn checksum(duel: &Duel, events: &DuelEvents) -> Result<u64, CodecError> {
    Ok(Checksum::new().events(events)?.value(duel)?.finish())
}
