use std::cell::Cell;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};

use event_playtest::Playtest;

use super::ruled::{Key, Rule, Ruled, Said, Spark, assert_says, count, only, playtest, recording};

#[track_caller]
fn assert_differs(rule: Rule, parts: &[&str]) {
    let report = playtest(rule).check_determinism().unwrap();
    parts.iter().for_each(|part| assert_says(only(&report), part));
}

fn fill(game: &mut Ruled) {
    game.map.extend((0..6).map(|key| (key, key)));
}

#[test]
fn a_hash_map_whose_order_never_matters_passes() {
    let report = playtest(|game, key, events| {
        count(game, key, events);
        game.map.insert(game.count as u8 % 16, 1);
        events.send(Said::Count(game.map.keys().map(|&key| i64::from(key)).sum()));
        events.send(Spark);
    });
    let report = report.check_determinism().unwrap();
    report.assert_passed();
    assert!((1_400..=1_500).contains(&report.frames()), "{report}");
}

#[test]
fn events_in_the_order_of_a_hash_map() {
    let rule: Rule = |game, key, events| {
        if key == Some(Key::B) {
            fill(game);
            events.send_batch(game.map.keys().map(|&key| Said::Count(key.into())));
        }
    };
    assert_differs(
        rule,
        &["frame 0 differs at `Said[", "the order of a hash map", "1 input in 1 frame"],
    );
}

#[test]
fn a_choice_by_the_order_of_a_hash_map() {
    let rule: Rule = |game, _, _| {
        game.count = game.map.keys().next().map_or(0, |&key| key.into());
        fill(game);
    };
    assert_differs(rule, &["differs at `count`", "is the order of a hash map"]);
}

#[test]
fn a_field_that_is_not_saved() {
    let rule: Rule = |game, key, _| match key {
        Some(Key::A) => game.unsaved = 5,
        Some(Key::B) => game.count = game.unsaved,
        _ => {}
    };
    assert_differs(
        rule,
        &[
            "frame 1 differs at `count`: 5 in one run, but 0 after a save and a load",
            "not saved",
            "2 inputs in 2 frames",
        ],
    );
}

#[test]
fn a_recording_is_checked_whatever_the_budget() {
    let rule: Rule = |game, _, _| (game.count, game.unsaved) = (game.unsaved, 1);
    let report =
        playtest(rule).start_from(recording(rule, [None; 2])).frames(0).check_determinism();
    assert_says(only(&report.unwrap()), "frame 1 differs at `count`");
}

#[test]
fn a_transient_event_that_a_tick_reads() {
    let rule: Rule = |game, _, events| {
        game.count += events.read::<Spark>().len() as i64;
        events.send(Spark);
    };
    assert_differs(rule, &["frame 1 differs at `count`", "not saved"]);
}

#[test]
fn a_global() {
    static NEXT: AtomicI64 = AtomicI64::new(0);
    let rule: Rule = |game, _, _| {
        fill(game);
        game.count = if game.frame == 7 { NEXT.fetch_add(1, Relaxed) } else { 0 };
    };
    assert_differs(rule, &["frame 7 differs at `count`", "is a clock or a global;"]);
}

#[test]
fn a_hash_set_that_lives_for_one_tick() {
    let rule: Rule = |game, _, _| {
        let digits = std::collections::HashSet::<i64>::from_iter(0..16);
        game.count = digits.into_iter().take(15).fold(0, |all, digit| all * 16 + digit);
    };
    assert_differs(rule, &["the likely cause is the order of a hash map or a hash set"]);
}

#[test]
fn a_clock_of_whole_seconds_in_a_new_game() {
    let playtest = Playtest::new(|_| {
        let mut game = Ruled::new(count);
        game.count = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() as i64;
        game
    });
    let report = playtest.frames(400).check_determinism().unwrap();
    ["a new game differs at `count`", "a clock or a global"]
        .iter()
        .for_each(|part| assert_says(only(&report), part));
}

#[track_caller]
fn assert_differs_on_a_then_b(rule: Rule, parts: &[&str]) {
    let file = recording(count, [Key::A, Key::B].map(Some));
    let report = playtest(rule).start_from(file).frames(0).check_determinism().unwrap();
    parts.iter().for_each(|part| assert_says(only(&report), part));
}

/// The same events in another order look like the work of a hash map.
#[test]
fn a_free_list_that_a_load_rebuilds_in_another_order() {
    let rule: Rule = |game, key, events| match key {
        // Slot 1 is freed last, so it is handed out first. After a load, the lowest is.
        Some(Key::A) => game.unsaved = 1,
        Some(Key::B) => events.send_batch([game.unsaved, 1 - game.unsaved].map(Said::Count)),
        _ => {}
    };
    assert_differs_on_a_then_b(
        rule,
        &["after a save and a load", "the likely cause is state that is not saved"],
    );
}

#[test]
fn a_cache_that_restore_keeps() {
    let rule: Rule = |game, key, events| {
        if game.unsaved == 0 {
            game.unsaved = game.count + 1;
        }
        events.send(Said::Count(game.unsaved));
        game.count += i64::from(key == Some(Key::A));
        game.unsaved = game.count + 1;
    };
    assert_differs_on_a_then_b(
        rule,
        &["after a load into a game that had run on", "a field that `restore` keeps"],
    );
}

#[test]
fn a_global_is_named_though_the_state_has_a_hash_map() {
    static NEXT: AtomicI64 = AtomicI64::new(0);
    let playtest = Playtest::new(|_| {
        let mut game = Ruled::new(|game, _, _| game.count = NEXT.fetch_add(37, Relaxed) % 101);
        game.map.extend((0..12).map(|key| (key, key)));
        game
    });
    assert_says(only(&playtest.frames(60).check_determinism().unwrap()), "a clock or a global");
}

#[test]
fn a_global_that_a_new_game_resets() {
    thread_local!(static NEXT: Cell<i64> = const { Cell::new(0) });
    let playtest = Playtest::new(|_| {
        NEXT.set(0);
        Ruled::new(|game, key, _| game.count += NEXT.replace(i64::from(key == Some(Key::B))))
    });
    let file = recording(count, [Key::A, Key::B].map(Some));
    let report = playtest.start_from(file).frames(0).check_determinism().unwrap();
    assert_says(only(&report), "a global that only a new game resets");
}

/// A field with two names takes the encoder's slowest path, which must sort a hash map like the others.
#[test]
fn a_hash_map_in_an_unusual_event_is_no_difference() {
    use event_core::{Simulation, prelude::*};
    use serde::{Deserialize, Serialize};

    #[derive(Event, Serialize, Deserialize)]
    struct Odds {
        odds: std::collections::HashMap<u8, u8>,
        #[serde(rename(serialize = "by", deserialize = "who"))]
        by: u8,
    }
    events!(<Key, Odds>);
    #[derive(Serialize, Deserialize)]
    struct Game;
    impl Simulation for Game {
        type Events = Events;
        fn tick(&mut self, events: &mut Events) {
            events.send(Odds { odds: (0..9).map(|it| (it, it)).collect(), by: 1 });
        }
    }
    Playtest::new(|_| Game).frames(200).check_determinism().unwrap().assert_passed();
}
