//! Timers and intervals against a list that counts down.

use event_core::TimerId;
use event_core::prelude::*;
use proptest::prelude::*;

use super::{Number, sent};
use crate::support::{reloaded, seeded};

struct Modelled {
    id: TimerId,
    left: u64,
    period: u64,
    event: Number,
}

/// Short delays, ones that go round a small wheel, and the longest.
fn delays() -> impl Strategy<Value = u64> {
    prop_oneof![4 => 0..6_u64, 4 => 0..150_u64, 1 => u64::MAX - 3..=u64::MAX]
}

macro_rules! follows_a_list {
    ($test:ident, $name:ident, $add:ident, repeats: $repeats:literal) => {
        proptest! {
            #![proptest_config(seeded(40))]

            #[test]
            fn $test(ops in proptest::collection::vec((0..100_u8, delays(), 0..999_usize), 0..300)) {
                let (mut timers, mut spare) = ($name::new(), $name::new());
                let (mut ids, mut model) = (Vec::new(), Vec::<Modelled>::new());
                for (op, delay, number) in ops {
                    match op {
                        0..35 => for _ in 0..=number % 3 {
                            let (event, period) = (Number(ids.len() as u64), delay.max(1));
                            let id = timers.$add(delay, event);
                            model.push(Modelled { id, left: period, period, event });
                            ids.push(id);
                        },
                        35..45 => if let Some(&id) = ids.get(number % (ids.len() + 1)) {
                            let running = model.iter_mut().find(|timer| timer.id == id);
                            prop_assert_eq!(timers.reschedule(id, delay), running.is_some());
                            running.into_iter().for_each(|timer| timer.left = delay.max(1));
                        },
                        45..60 => if let Some(&id) = ids.get(number % (ids.len() + 1)) {
                            let expected = model.extract_if(.., |timer| timer.id == id).next();
                            prop_assert_eq!(timers.cancel(id), expected.map(|timer| timer.event));
                            prop_assert_eq!(timers.remaining(id), None);
                        },
                        60..88 => for _ in 0..=number % 4 {
                            let mut due = Vec::new();
                            model.retain_mut(|timer| {
                                timer.left -= 1;
                                if timer.left == 0 {
                                    due.push(timer.event);
                                    timer.left = if $repeats { timer.period } else { 0 };
                                }
                                timer.left > 0
                            });
                            prop_assert_eq!(sent(|to| timers.tick(to)), due);
                        },
                        88..91 => {
                            timers.retain(|event| event.0 % 4 != number as u64 % 4);
                            model.retain(|timer| timer.event.0 % 4 != number as u64 % 4);
                        }
                        91..94 => {
                            spare.clone_from(&timers);
                            prop_assert_eq!(&spare, &timers);
                            std::mem::swap(&mut spare, &mut timers);
                        }
                        94..96 => timers = reloaded(&timers),
                        96..99 => timers.shrink_to_fit(),
                        _ => {
                            timers.clear();
                            model.clear();
                        }
                    }
                    prop_assert_eq!(timers.len(), model.len());
                    let listed = timers.iter().map(|(id, &event)| (id, timers.remaining(id), event));
                    prop_assert!(listed.eq(model.iter().map(|t| (t.id, Some(t.left), t.event))));
                }
            }
        }
    };
}

follows_a_list!(timers_count_down, Timers, after, repeats: false);
follows_a_list!(intervals_count_down, Intervals, every, repeats: true);
