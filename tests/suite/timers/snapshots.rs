use std::hash::{BuildHasher, RandomState};

use event_core::prelude::*;
use serde_json::json;

use super::{Number, sent, tick};
use crate::support::{assert_contains, reloaded, wire_events};

wire_events! {
    #[derive(Hash)]
    struct Poison(String);
}

fn poisons() -> Intervals<Poison> {
    let mut intervals = Intervals::new();
    let [_, cured, ..] = [(3, "venom"), (1, "cured"), (2, "burn"), (u64::MAX, "age")]
        .map(|(ticks, name)| intervals.every(ticks, Poison(name.to_owned())));
    intervals.cancel(cured);
    (0..4).for_each(|_| intervals.tick(&mut EventQueue::new()));
    intervals
}

/// Never regenerate the files. Those of V1 were written as `Intervals<String>`, which is no event.
#[test]
fn committed_intervals_open_and_run_on() {
    let binary = include_bytes!("../../data/v2.intervals.bin");
    let text = include_str!("../../data/v2.intervals.json").trim_end();
    assert_eq!(postcard::to_stdvec(&poisons()).unwrap(), binary);
    assert_eq!(serde_json::to_string(&poisons()).unwrap(), text);
    let copies: [Intervals<Poison>; 5] = [
        postcard::from_bytes(include_bytes!("../../data/v1.intervals.bin")).unwrap(),
        serde_json::from_str(include_str!("../../data/v1.intervals.json")).unwrap(),
        postcard::from_bytes(binary).unwrap(),
        serde_json::from_str(text).unwrap(),
        ron::from_str(&ron::to_string(&poisons()).unwrap()).unwrap(),
    ];
    let hasher = RandomState::new();
    for mut copy in copies {
        assert_eq!((&copy, hasher.hash_one(&copy)), (&poisons(), hasher.hash_one(poisons())));
        let names = |due: Vec<Poison>| Vec::from_iter(due.into_iter().map(|it| it.0)).join(" ");
        let ticks = [(); 4].map(|()| names(sent(|to| copy.tick(to))));
        assert_eq!(ticks, ["", "venom burn", "", "burn"]);
    }
}

#[test]
fn the_period_counts_in_comparisons_and_is_printed() {
    let (mut slow, mut fast) = (Intervals::new(), Intervals::new());
    let id = slow.every(3, 'x');
    slow.tick(&mut EventQueue::new());
    fast.every(2, 'x');
    assert!(slow.remaining(id) == fast.remaining(id) && slow != fast);
    assert_eq!(
        format!("{slow:?}"),
        "Intervals([Interval { id: TimerId(0), ticks: 2, period: 3, event: 'x' }])"
    );
}

#[test]
fn impossible_intervals_are_errors() {
    let refusal = |rows: &[(u64, u64)]| {
        let row = |&(id, period)| json!({"id": id, "ticks": 1, "period": period, "event": 0});
        let saved =
            json!({"V1": {"next_id": 3, "intervals": Vec::from_iter(rows.iter().map(row))}});
        serde_json::from_value::<Intervals<Number>>(saved).unwrap_err()
    };
    assert_contains(refusal(&[(0, 0)]), "nonzero");
    assert_contains(refusal(&[(3, 1), (0, 1)]), "not below `next_id`");
    assert_contains(refusal(&[(1, 1), (0, 1), (1, 1)]), "same id");
}

#[test]
fn the_longest_delays_mean_the_same_in_a_snapshot() {
    let mut host = Timers::new();
    (0..3).for_each(|_| _ = tick(&mut host));
    let mut guest = reloaded(&host);
    for delay in [u64::MAX, u64::MAX - 1] {
        let (id, _) = (host.after(delay, Number(1)), guest.after(delay, Number(1)));
        assert_eq!((&host, host.remaining(id)), (&guest, Some(delay)));
    }
}

#[test]
fn a_snapshot_may_list_timers_in_any_order_with_ids_far_apart() {
    let ids = [1 << 62, 7, (1 << 62) + 1, 1 << 40, 0];
    let rows = ids.map(|id: u64| json!({"id": id, "ticks": 1, "event": id}));
    let saved = json!({"V1": {"next_id": 1_u64 << 63, "timers": rows}});
    let mut timers: Timers<Number> = serde_json::from_value(saved).unwrap();
    assert!(timers.iter().all(|(id, _)| timers.remaining(id) == Some(1)));
    assert_eq!(tick(&mut timers), [0, 7, 1 << 40, 1 << 62, (1 << 62) + 1].map(Number));
}

#[test]
fn reset_equals_new_and_clear_keeps_counting() {
    let bytes = |timers: &Timers<Number>| postcard::to_stdvec(timers).unwrap();
    let mut timers = Timers::new();
    let first = timers.after(5, Number(1));
    tick(&mut timers);
    timers.clear();
    assert_ne!(timers.after(5, Number(1)), first);
    timers.reset();
    assert_eq!(bytes(&timers), bytes(&Timers::new()));
    let memory = allocation_counter::measure(|| assert_eq!(timers.after(5, Number(1)), first));
    assert_eq!((memory.count_total, timers.remaining(first)), (0, Some(5)));
}
