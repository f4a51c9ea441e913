mod model;
mod panics;
mod snapshots;

use event_core::prelude::*;
use proptest::prelude::*;

use crate::support::{seeded, wire_events};

wire_events! {
    #[derive(Copy, Hash)]
    struct Number(u64);
}

fn sent<E>(send: impl FnOnce(&mut EventQueue<E>)) -> Vec<E> {
    let mut queue = EventQueue::new();
    send(&mut queue);
    queue.swap_buffers();
    queue.drain().collect()
}

fn tick<E>(timers: &mut Timers<E>) -> Vec<E> {
    sent(|queue| timers.tick(queue))
}

#[test]
fn ties_keep_their_order_and_a_cancelled_timer_is_silent() {
    let mut timers = Timers::new();
    let [.., d] = [(3, 'A'), (1, 'B'), (3, 'C'), (2, 'D')].map(|(ticks, e)| timers.after(ticks, e));
    assert_eq!((timers.cancel(d), timers.cancel(d)), (Some('D'), None));
    assert_eq!([(); 3].map(|()| tick(&mut timers)), [vec!['B'], vec![], vec!['A', 'C']]);
}

#[test]
fn cancelled_timers_do_not_pile_up() {
    let mut timers = Timers::new();
    timers.after(u64::MAX, ());
    let memory = allocation_counter::measure(|| {
        for _ in 0..100_000 {
            let id = timers.after(1_000_000, ());
            assert_eq!(timers.cancel(id), Some(()));
        }
    });
    assert!(memory.bytes_max < 1000, "{memory:?}");
}

#[test]
fn ten_timers_are_small_after_a_burst_too() {
    let after_a_burst = || {
        let mut timers = Timers::new();
        (0..10).for_each(|event| _ = timers.after(u64::MAX >> event, event));
        (0..20_000).for_each(|event| _ = timers.after(1, event));
        assert_eq!(tick(&mut timers).len(), 20_000);
        timers
    };
    let mut timers = Timers::new();
    let shrunk = allocation_counter::measure(|| {
        timers = after_a_burst();
        timers.shrink_to_fit();
    });
    let worn = after_a_burst();
    let copy = allocation_counter::measure(|| assert_eq!(worn.clone(), timers));
    assert!(shrunk.bytes_current < 600 && copy.bytes_max < 600, "{shrunk:?} {copy:?}");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn timers_follow_a_list(ops in proptest::collection::vec((0..20_u8, 0..6_u64), 0..200)) {
        let (mut timers, mut ids, mut model) = (Timers::new(), Vec::new(), Vec::new());
        for (op, number) in ops {
            match op {
                0..8 => {
                    let event = Number(ids.len() as u64);
                    model.push((number.max(1), event));
                    ids.push(timers.after(number, event));
                }
                8..12 => if let Some(event) = ids.len().checked_sub(1 + number as usize) {
                    let expected = model.extract_if(.., |timer| timer.1.0 == event as u64).next();
                    prop_assert_eq!(timers.cancel(ids[event]), expected.map(|timer| timer.1));
                },
                12..17 => {
                    model.iter_mut().for_each(|timer| timer.0 -= 1);
                    let due: Vec<_> = model.extract_if(.., |timer| timer.0 == 0).map(|timer| timer.1).collect();
                    prop_assert_eq!(tick(&mut timers), due);
                }
                17 => timers = timers.clone(),
                18 => timers = postcard::from_bytes(&postcard::to_stdvec(&timers)?)?,
                _ => {
                    timers.clear();
                    model.clear();
                }
            }
            prop_assert_eq!(timers.len(), model.len());
        }
    }
}

#[test]
fn a_paused_interval_goes_on_where_it_stopped() {
    let (mut intervals, mut left, mut fired) = (Intervals::new(), 0, Vec::new());
    let id = intervals.every(10, ());
    for now in 1..=45 {
        fired.extend(sent(|queue| intervals.tick(queue)).iter().map(|()| now));
        match now {
            14 => {
                left = intervals.remaining(id).unwrap();
                assert!(intervals.reschedule(id, u64::MAX));
            }
            19 => assert!(intervals.reschedule(id, left)),
            _ => {}
        }
    }
    assert_eq!(fired, [10, 25, 35, 45]);
}
