//! Guesses why a frame differs, from what it does when it is run many times from one save.

use event_core::Mismatch;
use event_core::tools::RestorePoint;

pub const HASH_ORDER: &str =
    "the order of a hash map or a hash set; use `BTreeMap` or `BTreeSet`, or sort";
pub const OUTSIDE: &str = "a clock or a global; keep it in the state, or send it as an input";
const EITHER: &str = "the order of a hash map or a hash set, or else a clock or a global, such as \
                      a random generator";
pub const NOT_SAVED: &str = "state that is not saved; look for a `serde(skip)` field, a transient event that \
                             a tick reads, or a table whose order a load changes";
pub const KEPT: &str = "a field that `restore` keeps though it depends on the state, or a global that only \
                        a new game resets; drop or rebuild it in `restore`";

#[derive(Default)]
pub struct Repeat {
    /// The state before the frame, with its hash maps in their own order. Each load gives them another.
    pub order: Vec<u8>,
    /// The game after the frame, unless that failed.
    pub outcome: Option<RestorePoint>,
    pub mismatch: Option<Mismatch>,
}

/// It is `None` if the frame does the same each time.
pub fn likely_cause(repeats: &[Repeat]) -> Option<&'static str> {
    let pairs = || (0..repeats.len()).flat_map(|a| (0..a).map(move |b| (&repeats[b], &repeats[a])));
    if pairs().all(|(a, b)| a.outcome == b.outcome) {
        return None;
    }
    let mismatches = || repeats.iter().filter_map(|repeat| repeat.mismatch.as_ref());
    let numbers = Vec::from_iter(mismatches().filter_map(|it| it.actual.parse::<f64>().ok()));
    let is_monotonic = numbers.is_sorted() || numbers.iter().rev().is_sorted();
    let drifts = is_monotonic && numbers.first() != numbers.last();
    let follows_order = pairs().all(|(a, b)| a.order != b.order || a.outcome == b.outcome);
    // A new game that reads a clock has another state each time, with no hash map in it.
    let has_orders = pairs().any(|(a, b)| a.order != b.order && tally(&a.order) == tally(&b.order));
    // If no order came twice, any outcomes would seem to follow the order.
    let order_recurs = pairs().any(|(a, b)| a.order == b.order);
    Some(match () {
        () if mismatches().any(|mismatch| mismatch.is_reordered) => HASH_ORDER,
        () if drifts && numbers.len() == repeats.len() => OUTSIDE,
        () if has_orders && follows_order && order_recurs => HASH_ORDER,
        () => EITHER,
    })
}

/// How often each byte occurs, which the order of a hash map does not change.
fn tally(bytes: &[u8]) -> [usize; 256] {
    let mut counts = [0; 256];
    bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    counts
}
