//! Guesses why a frame is not deterministic, from the results of running it many times from the same
//! restore point.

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

/// The result of running a frame once more, from the same starting state.
#[derive(Default)]
pub struct Repeat {
    /// The state before the frame, serialized with its hash maps in iteration order. Each load can give the
    /// maps a different order.
    pub order: Vec<u8>,
    /// The game after the frame, or `None` if the frame failed.
    pub outcome: Option<RestorePoint>,
    /// How the game after this repetition of the frame differs from the game that first played it, if it
    /// does.
    pub mismatch: Option<Mismatch>,
}

/// Returns a description of the likely reason why the `repeats` of one frame differ, or `None` if they all
/// had the same outcome.
pub fn likely_cause(repeats: &[Repeat]) -> Option<&'static str> {
    let pairs = || (0..repeats.len()).flat_map(|a| (0..a).map(move |b| (&repeats[b], &repeats[a])));
    if pairs().all(|(a, b)| a.outcome == b.outcome) {
        return None;
    }
    let mismatches = || repeats.iter().filter_map(|repeat| repeat.mismatch.as_ref());
    let numbers = Vec::from_iter(mismatches().filter_map(|it| it.actual.parse::<f64>().ok()));
    // A number that only rises or only falls from one repeat to the next suggests a clock or a global
    // counter.
    let is_monotonic = numbers.is_sorted() || numbers.iter().rev().is_sorted();
    let drifts = is_monotonic && numbers.first() != numbers.last();
    let follows_order = pairs().all(|(a, b)| a.order != b.order || a.outcome == b.outcome);
    // Look for two states with the same bytes in a different order. That the states merely differ is no
    // proof of a hash map, since a new game that reads a clock also differs each time.
    let has_orders = pairs().any(|(a, b)| a.order != b.order && tally(&a.order) == tally(&b.order));
    // `follows_order` is trivially true if every repeat had a different order. So it is evidence only if
    // some order occurred twice.
    let order_recurs = pairs().any(|(a, b)| a.order == b.order);
    Some(match () {
        () if mismatches().any(|mismatch| mismatch.is_reordered) => HASH_ORDER,
        () if drifts && numbers.len() == repeats.len() => OUTSIDE,
        () if has_orders && follows_order && order_recurs => HASH_ORDER,
        () => EITHER,
    })
}

/// Counts how often each byte value occurs. Reordering the entries of a hash map does not change these
/// counts.
fn tally(bytes: &[u8]) -> [usize; 256] {
    let mut counts = [0; 256];
    bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    counts
}
