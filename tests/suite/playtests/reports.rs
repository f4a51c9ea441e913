//! What a report says, and where the ticks and the new games go.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use event_core::{Simulation, prelude::*};
use event_playtest::{Playtest, PlaytestError};
use serde::{Deserialize, Serialize, Serializer};

use super::ruled::{Events, Key, Ruled, assert_says, only, playtest};
use super::tools::Tally;

/// It has the default `restore`.
#[derive(Default, Serialize, Deserialize)]
struct Herd {
    born: i32,
    alive: HashSet<i32>,
    meals: HashMap<i32, u8>,
    is_branding: bool,
    #[serde(serialize_with = "through_an_iterator")]
    brands: HashSet<i32>,
}

fn through_an_iterator<S: Serializer>(set: &HashSet<i32>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(set.iter().filter(|_| true))
}

impl Simulation for Herd {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        for key in events.read::<Key>() {
            match *key {
                Key::A if self.alive.len() < 12 => {
                    self.born += 1;
                    self.alive.insert(7_000 + 13 * self.born);
                    self.brands.extend(self.is_branding.then_some(300 + 7 * self.born));
                }
                Key::Number(id) if self.alive.remove(&id) => {
                    *self.meals.entry(id % 8).or_default() |= 1;
                }
                _ => {}
            }
        }
    }
}

#[test]
fn each_kind_of_input_is_counted() {
    static SEEN: [AtomicU64; 3] = [const { AtomicU64::new(0) }; 3];
    let playtest = playtest(|game, key, _| {
        game.count += i64::from(key == Some(Key::A));
        match key {
            Some(Key::A) => _ = SEEN[0].fetch_add(1, Relaxed),
            Some(Key::B) => _ = SEEN[1].fetch_add(1, Relaxed),
            _ => {}
        }
    })
    .allow(|_, key: &Key| {
        SEEN[2].fetch_add(matches!(key, Key::Number(_)).into(), Relaxed);
        !matches!(key, Key::Number(_))
    });
    let report = playtest.explore().unwrap();
    let [a, b, number] = report.inputs() else { panic!("{report}") };
    assert_eq!([&a.kind, &b.kind, &number.kind], ["Key::A", "Key::B", "Key::Number"]);
    assert_eq!([a.sent, b.sent, number.refused], SEEN.each_ref().map(|seen| seen.load(Relaxed)));
    assert_eq!([a.refused, b.refused, number.sent, number.watched], [0; 4]);
    assert!(
        number.refused > 0 && [a, b].iter().all(|it| (1..=it.sent).contains(&it.watched)),
        "{report}"
    );
    assert_eq!((a.had_an_effect, b.had_an_effect), (a.watched, 0), "{report}");
    assert_says(&report, &format!("{:>9}  0 of {}\n", 0, b.watched));
}

#[test]
fn a_playtest_that_could_send_nothing_is_an_error_unless_it_found_a_failure() {
    let playtest = Playtest::new(|_| Herd::default()).allow(|_, _: &Key| false).frames(100);
    let error = playtest.explore().unwrap_err();
    assert!(matches!(error, PlaytestError::NothingSent { refused: 1.., .. }), "{error}");
    let report = playtest.invariant(|_, _| panic!()).explore().unwrap();
    assert_eq!(only(&report).inputs(), 0);
}

#[test]
fn a_bot_gets_most_of_the_ticks_only_if_it_does_well() {
    // The search cannot guess the answer, which is nowhere in the state.
    fn answer(game: &Ruled) -> Key {
        Key::Number(1_234_567 + 7_919 * game.count as i32)
    }
    let ticks_of_bot = |is_right: bool| {
        let calls = Arc::new(AtomicU64::new(0));
        let own = Arc::clone(&calls);
        let playtest = playtest(|game, key, _| game.count += i64::from(key == Some(answer(game))));
        let playtest = playtest.frames(4_000).bot(move |game, _, inputs, _| {
            own.fetch_add(1, Relaxed);
            inputs.send(if is_right { answer(game) } else { Key::B });
        });
        playtest.explore().unwrap().assert_passed();
        calls.load(Relaxed)
    };
    let (good, bad) = (ticks_of_bot(true), ticks_of_bot(false));
    assert!(good > 2_000 && good > bad, "{good} and {bad} of 4000");
}

#[test]
fn few_games_are_made_if_restore_is_the_default() {
    static MADE: AtomicU64 = AtomicU64::new(0);
    let playtest = Playtest::new(|_| {
        MADE.fetch_add(1, Relaxed);
        Herd::default()
    });
    playtest.frames(4_000).threads(2).explore().unwrap().assert_passed();
    assert!(MADE.load(Relaxed) < 60, "{MADE:?}");
}

#[test]
fn a_seed_gives_one_report_though_the_state_has_hash_maps_and_sets() {
    let reports = |is_branding| {
        let playtest = Playtest::new(move |_| Herd { is_branding, ..Herd::default() })
            .invariant(|herd, _| assert!(herd.meals.len() < 2))
            .frames(2_000)
            .shrink_frames(500);
        [1, 3].map(|it| playtest.clone().threads(it).explore().unwrap())
    };
    let [first, second] = reports(false);
    only(&first);
    assert_eq!(first, second);

    // An iterator over a set is stored unsorted, so the failure's file may differ. The search must not.
    let [first, second] = reports(true);
    assert_eq!(first.to_string(), second.to_string());
}

#[test]
fn a_change_in_a_list_of_sets_a_high_bit_or_a_sign_is_an_effect() {
    #[derive(Serialize, Deserialize)]
    struct Board {
        hands: Vec<HashSet<u8>>,
        cells: u128,
        side: i32,
    }
    impl Simulation for Board {
        type Events = Events;
        fn tick(&mut self, events: &mut Events) {
            for key in events.read::<Key>() {
                match key {
                    Key::A => self.hands.swap(0, 1),
                    Key::B => self.cells ^= 1 << 70,
                    Key::Number(_) => self.side = -1 - self.side,
                }
            }
        }
    }
    let playtest =
        Playtest::new(|_| Board { hands: vec![[1].into(), [2, 3].into()], cells: 0, side: 0 });
    let report = playtest.frames(300).explore().unwrap();
    for kind in report.inputs() {
        assert!(kind.watched > 0 && kind.had_an_effect == kind.watched, "{report}");
    }
}

#[test]
fn a_story_shows_an_event_in_its_own_order_though_a_comparison_sorts_it() {
    events!(struct Tallies<Key, Tally>);
    #[derive(Serialize, Deserialize)]
    struct Game;
    impl Simulation for Game {
        type Events = Tallies;
        fn tick(&mut self, events: &mut Tallies) {
            assert!(events.read::<Tally>().is_empty());
            events.send(Tally(vec![3, 1, 2]));
        }
    }
    assert_says(only(&Playtest::new(|_| Game).frames(10).explore().unwrap()), "[3, 1, 2]");
}
