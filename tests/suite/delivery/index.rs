use std::hash::{Hash, Hasher};

use event_core::EventIndex;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::injection::{Touchy, at_every_call};
use crate::support::seeded;

/// A key whose hashes collide.
#[derive(Debug, PartialEq, Eq)]
struct Crowded(u8);

impl Hash for Crowded {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0 % 3).hash(state);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_index_equals_a_filter_for_each_key(frames in vec(vec(0..30_u8, 0..60), 1..5)) {
        let mut index = EventIndex::new();
        for targets in frames {
            let events = Vec::from_iter(targets.iter().copied().zip(0..));
            let filtered = |key| events.iter().filter(move |event| event.0 == key);
            let grouped = index.group(&events, |event| Crowded(event.0));
            prop_assert!((0..31).all(|key| grouped.get(&Crowded(key)).eq(filtered(key))));

            let firsts = events.iter().filter(|event| !targets[..event.1].contains(&event.0));
            prop_assert!(grouped.iter().map(|(key, _)| key.0).eq(firsts.map(|event| event.0)));
            prop_assert!(grouped.iter().all(|(key, group)| group.eq(filtered(key.0))));
        }
    }
}

#[test]
fn keys_may_be_borrowed_or_looked_up_by_a_borrowed_form() {
    let events = ["orc", "elf", "orc"].map(String::from);
    assert_eq!(EventIndex::new().group(&events, String::clone).get("orc").count(), 2);
    assert_eq!(
        format!("{:?}", EventIndex::new().group(&events, |name| &name[..1])),
        r#"{"o": ["orc", "orc"], "e": ["elf"]}"#
    );
}

#[test]
fn a_warm_index_allocates_nothing_and_gives_a_burst_back() {
    let (mut index, events) = (EventIndex::new(), Vec::from_iter(0..5000_u32));
    let memory = allocation_counter::measure(|| {
        index.group(&events, |event| event % 2000);
        index.group(&events, |event| *event);
        let warm = allocation_counter::measure(|| {
            for keys in [1, 70, 5000] {
                assert_eq!(
                    index.group(&events, |event| event % keys).iter().count(),
                    keys as usize
                );
            }
        });
        assert_eq!(warm.count_total, 0);
        index.shrink_to_fit();
    });
    assert!(memory.bytes_max > 5000 && memory.bytes_current == 0, "{memory:?}");
}

#[test]
fn no_key_outlasts_its_frame_whatever_the_sizes_and_the_hashes() {
    /// Four keys share each hash.
    #[derive(PartialEq, Eq)]
    struct Alike(u32);
    impl Hash for Alike {
        fn hash<H: Hasher>(&self, state: &mut H) {
            state.write_u32(self.0 / 4);
        }
    }

    let mut index = EventIndex::new();
    for keys in [20_000, 9, 0, 5, 3000, 1, 12, 20_000] {
        let events = Vec::from_iter((0..2 * keys).rev());
        let grouped = index.group(&events, |event| Alike(event % keys));
        assert_eq!(grouped.iter().count(), keys as usize);
        assert!((0..keys).all(|key| grouped.get(&Alike(key)).eq(&[keys + key, key])));
        assert!((keys..keys + 20).all(|key| grouped.get(&Alike(key)).next().is_none()));
    }
}

#[test]
fn the_index_survives_a_panic_anywhere() {
    let count = |index: &mut EventIndex<Touchy>, events: &[u32]| {
        let grouped = index.group(events, |&event| Touchy(event));
        (grouped.get(&Touchy(1)).count(), grouped.iter().count())
    };
    at_every_call(
        || {
            let mut index = EventIndex::new();
            count(&mut index, &[5, 1, 6]);
            index
        },
        |index| {
            assert_eq!(count(index, &[1, 2, 1, 3]), (2, 3));
            index.shrink_to_fit();
        },
        |mut index| assert_eq!(count(&mut index, &[2, 1]), (1, 2)),
    );
}
