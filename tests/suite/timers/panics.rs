//! After a panic, every timer that is left fires when it says, and a snapshot does the same.

use event_core::CoalescingQueue;
use event_core::prelude::*;

use super::sent;
use crate::injection::{Touchy, at_every_call, user_code};
use crate::support::reloaded;

/// The first three are due together, and two of them merge.
const TIMERS: [(u64, u32); 5] = [(1, 1), (1, 2), (1, 101), (2, 3), (9, 4)];
const TICKS: u64 = 20;

macro_rules! survives_panics {
    ($test:ident, $name:ident, $add:ident, repeats: $repeats:literal) => {
        #[test]
        fn $test() {
            let new = || {
                let mut timers = $name::new();
                _ = TIMERS.map(|(ticks, event)| timers.$add(ticks, Touchy(event)));
                timers
            };
            let check = |timers: $name<Touchy>| {
                let mut expected = Vec::new();
                for (id, event) in timers.iter() {
                    let period = TIMERS.iter().find(|timer| timer.1 == event.0).unwrap().0;
                    let due = (timers.remaining(id).unwrap()..=TICKS).step_by(period as usize);
                    let turns = if $repeats { usize::MAX } else { 1 };
                    expected.extend(due.take(turns).map(|tick| (tick, id, event.0)));
                }
                expected.sort_unstable();
                let expected =
                    Vec::from_iter(expected.iter().map(|&(tick, _, e)| (tick.max(1), e)));
                for mut timers in [reloaded(&timers), timers.clone(), timers] {
                    let mut seen = Vec::new();
                    for tick in 1..=TICKS {
                        seen.extend(sent(|to| timers.tick(to)).iter().map(|event| (tick, event.0)));
                    }
                    assert_eq!(seen, expected);
                }
            };
            let source = new();
            let operations: [&dyn Fn(&mut $name<Touchy>); 7] = [
                &|timers| timers.clear(),
                &|timers| timers.reset(),
                &|timers| timers.clone_from(&source),
                &|timers| drop(timers.cancel(source.iter().next().unwrap().0)),
                &|timers| assert!(timers.clone() == source && postcard::to_stdvec(timers).is_ok()),
                &|timers| {
                    _ = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), timers)
                },
                &|timers| {
                    timers.retain(|event| {
                        user_code();
                        event.0 == 3
                    });
                },
            ];
            operations.into_iter().for_each(|operation| at_every_call(new, operation, check));

            at_every_call(
                || (new(), CoalescingQueue::new()),
                |(timers, queue)| timers.tick(queue),
                |(timers, mut queue)| {
                    queue.swap_buffers();
                    let late = || timers.iter().filter(|&(id, _)| timers.remaining(id) == Some(0));
                    assert!(late().all(|(_, event)| !queue.read().contains(event)), "sent twice");
                    assert!(queue.read().len() + late().count() >= 2, "more than one is lost");
                    let mut postponed = timers.clone();
                    late().for_each(|(id, _)| assert!(postponed.reschedule(id, 5)));
                    check(postponed);
                    check(timers);
                },
            );
        }
    };
}

survives_panics!(timers_survive_a_panic_anywhere, Timers, after, repeats: false);
survives_panics!(intervals_survive_a_panic_anywhere, Intervals, every, repeats: true);
