//! Work that must not grow faster than the events do. It is counted, not timed.

use std::cell::Cell;

use event_core::EventIndex;
use event_core::prelude::*;

thread_local!(static CALLS: Cell<u64> = const { Cell::new(0) });

#[derive(Event)]
#[event(coalesce)]
struct Dirty(u32);

impl Coalesce for Dirty {
    type Key = u32;
    fn key(&self) -> u32 {
        CALLS.set(CALLS.get() + 1);
        self.0
    }
    fn merge(&mut self, _: Self) {}
}

events!(<Dirty>);

#[test]
fn settle_keeps_the_keys_of_pending_events() {
    for is_chained in [false, true] {
        let mut events = Events::new();
        for unit in 0..1000 {
            events.send(Dirty(unit));
            let mut reaction = is_chained.then_some(Dirty(unit));
            events.settle(8, |_, outbox| outbox.send_batch(reaction.take())).unwrap();
        }
        let calls = CALLS.take();
        assert!(events.dirty.pending_len() == 1000 && calls < 10_000, "{calls} calls of `key`");
    }
}

#[derive(Eq)]
struct Entity(u64);

impl PartialEq for Entity {
    fn eq(&self, other: &Self) -> bool {
        CALLS.set(CALLS.get() + 1);
        self.0 == other.0
    }
}

impl std::hash::Hash for Entity {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// Each index draws seeds of its own. A weak hash clusters with about one in 300.
#[test]
fn the_index_does_not_cluster_under_any_seed() {
    let ids = Vec::from_iter(0..2000_u64);
    for shift in [0, 32].repeat(300) {
        let mut index = EventIndex::new();
        for _frame in 0..2 {
            index.group(&ids, |id| Entity(id << shift));
            assert!(CALLS.take() <= 2000);
        }
    }
}
