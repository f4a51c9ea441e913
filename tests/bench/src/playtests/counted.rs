//! Counts every tick of a game, whoever runs it, and notes when each bug first shows.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use event_core::Simulation;
use planted::Planted;
use serde::{Deserialize, Serialize};

static TICKS: AtomicU64 = AtomicU64::new(0);
static BUGS: Mutex<BTreeMap<String, u64>> = Mutex::new(BTreeMap::new());

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Counted<G>(pub G);

impl<G: Planted> Simulation for Counted<G> {
    type Events = G::Events;

    fn tick(&mut self, events: &mut G::Events) {
        let ticks = TICKS.fetch_add(1, Relaxed) + 1;
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| self.0.tick(events))) {
            BUGS.lock().unwrap().entry(message(&*payload)).or_insert(ticks);
            panic::resume_unwind(payload);
        }
    }
}

pub fn message(payload: &dyn std::any::Any) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap().to_owned()
}

pub struct Counts {
    pub ticks: u64,
    /// The tick in which each bug first showed.
    pub bugs: Vec<u64>,
}

pub fn count<T>(work: impl FnOnce() -> T) -> (T, Counts) {
    TICKS.store(0, Relaxed);
    let result = work();
    let bugs = std::mem::take(&mut *BUGS.lock().unwrap()).into_values().collect();
    (result, Counts { ticks: TICKS.load(Relaxed), bugs })
}
