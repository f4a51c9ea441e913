//! Failures that a test could miss: those that a patch only delays, and those outside of the tick's thread.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use event_core::{Runner, Simulation};
use event_playtest::{Playtest, PlaytestError, Shrinking};
use serde::{Deserialize, Serialize};

use super::ruled::{
    Events, Key, Rule, Ruled, assert_says, count, file_of, only, play, playtest, recording,
};

fn file_of_failure(playtest: &Playtest<Ruled>, keys: &[Key]) -> Vec<u8> {
    let file = recording(count, keys.iter().copied().map(Some).chain([None; 20]));
    playtest.shrink(file.as_slice()).unwrap().unwrap().write_to(Vec::new()).unwrap()
}

fn file_of_search(playtest: &Playtest<impl Simulation + 'static>) -> Vec<u8> {
    only(&playtest.explore().unwrap()).write_to(Vec::new()).unwrap()
}

fn with_limit(rule: Rule, limit: i64) -> Playtest<Ruled> {
    playtest(rule).invariant(move |game, _| assert!(game.count < limit, "{limit} is too many"))
}

#[test]
fn a_replay_waits_for_a_failure_that_a_patch_has_put_off() {
    let fuse: Rule = |game, key, _| game.count += i64::from(game.count > 0 || key == Some(Key::B));
    let file = file_of_failure(&with_limit(fuse, 5), &[Key::B]);
    let delayed = with_limit(fuse, 500).replay(file.as_slice()).unwrap().unwrap();
    assert_eq!((delayed.inputs(), delayed.frames()), (1, 500));
    assert_eq!(playtest(fuse).replay(file.as_slice()).unwrap(), None);

    let never_failed = recording(fuse, [Some(Key::B)]);
    assert_eq!(with_limit(fuse, 500).replay(never_failed.as_slice()).unwrap(), None);
}

#[test]
fn a_replay_repeats_its_inputs_for_the_old_failure_and_within_the_rules() {
    let file = file_of_failure(&with_limit(count, 3), &[Key::A; 3]);
    let replay = |playtest: Playtest<Ruled>| playtest.replay(file.as_slice()).unwrap();
    assert_eq!(replay(with_limit(count, 40)).unwrap().inputs(), 40);
    assert_eq!(replay(with_limit(count, 40).allow(|game, _: &Key| game.count < 10)), None);
    assert_eq!(replay(playtest(count).invariant(|game, _| assert!(game.count < 40))), None);
}

#[test]
fn a_replay_repeats_a_frame_that_has_two_inputs_with_a_rule() {
    let ruled = |limit| with_limit(count, limit).allow(|_, _: &Key| true);
    let mut runner = Runner::new(Ruled::new(count)).unwrap();
    runner.inputs().send_batch([Key::A; 2]);
    runner.step().unwrap();
    let failure = ruled(2).shrink_frames(0).shrink(file_of(&runner).as_slice()).unwrap().unwrap();
    let file = failure.write_to(Vec::new()).unwrap();
    for limit in [101, 102] {
        assert!(ruled(limit).replay(file.as_slice()).unwrap().is_some(), "{limit}");
    }
}

#[test]
fn a_seed_that_does_not_parse_is_an_error() {
    let mut runner = Runner::new(Ruled::new(count)).unwrap();
    play(&mut runner, [Some(Key::A)]);
    let file = |seed| runner.reporter().write_to(Vec::new(), &[("seed", seed)]).unwrap();
    let playtest = playtest(count);
    assert_eq!(playtest.replay(file("42").as_slice()).unwrap(), None);
    for seed in ["0x2a", "-1", "", "18446744073709551616"] {
        let errors = [
            playtest.replay(file(seed).as_slice()).unwrap_err(),
            playtest.shrink(file(seed).as_slice()).unwrap_err(),
            playtest.clone().start_from(file(seed)).explore().unwrap_err(),
        ];
        for error in errors {
            assert!(matches!(&error, PlaytestError::BadSeed(text) if text == seed), "{error}");
        }
    }
}

#[test]
fn a_panic_in_a_rule_is_a_failure_with_its_input() {
    let playtest = playtest(count).allow(|game, key: &Key| {
        assert!(game.count == 0 || *key != Key::B, "no such move");
        !matches!(key, Key::Number(_))
    });
    let report = playtest.explore().unwrap();
    let failure = only(&report);
    assert_eq!((failure.message(), failure.inputs(), report.frames()), ("no such move", 2, 1_500));
    assert_says(failure, "in a rule of `allow`, for the last input");
    assert_says(failure, "frame 0: Key(A)\n  frame 1: Key(B)");

    let file = failure.write_to(Vec::new()).unwrap();
    assert_eq!(playtest.replay(file.as_slice()).unwrap().unwrap().place(), failure.place());
}

/// The panic may come after the last tick, for which a replay waits.
#[track_caller]
fn assert_fails_on_another_thread(rule: Rule) {
    let file = recording(count, [Key::A, Key::B].map(Some));
    let failure = playtest(rule).replay(file.as_slice()).unwrap().unwrap();
    assert!(
        failure.message() == "out of sight" && failure.place().starts_with(file!()),
        "{failure}"
    );
    assert_says(failure, "on a thread or in a job that a tick started");
}

#[test]
fn a_panic_in_a_job_of_rayon_is_a_failure() {
    assert_fails_on_another_thread(|_, key, _| {
        rayon::spawn(move || assert!(key != Some(Key::B), "out of sight"));
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_panic_on_a_thread_that_a_tick_starts_is_a_failure() {
    assert_fails_on_another_thread(|_, key, _| {
        std::thread::spawn(move || assert!(key != Some(Key::B), "out of sight"));
    });
    let joined = playtest(|_, key, _| {
        if key == Some(Key::B) {
            _ = std::thread::spawn(|| panic!("out of sight")).join();
        }
    });
    assert_eq!(
        only(
            &joined
                .shrink_frames(20)
                .start_from(recording(count, [Some(Key::B)]))
                .frames(0)
                .explore()
                .unwrap()
        )
        .inputs(),
        1
    );
}

#[test]
fn a_failure_from_a_new_game_is_replayed_with_the_constructor_of_this_build() {
    let with_gold = |gold| {
        let new_game = move |_| {
            let mut game =
                Ruled::new(|game, key, _| assert!(key != Some(Key::B) || game.count > 0));
            game.count = gold;
            game
        };
        Playtest::new(new_game).frames(1_500)
    };
    let file = file_of_search(&with_gold(0));
    assert!(with_gold(0).replay(file.as_slice()).unwrap().is_some());
    assert_eq!(with_gold(5).replay(file.as_slice()).unwrap(), None);

    // The file's state does not load into this game, and a load would lose its trap.
    #[derive(Serialize, Deserialize)]
    struct Newer {
        mana: u32,
        #[serde(skip)]
        has_trap: bool,
    }
    impl Simulation for Newer {
        type Events = Events;
        fn tick(&mut self, _: &mut Events) {
            assert!(!self.has_trap);
        }
    }
    let newer = Playtest::new(|_| Newer { mana: 0, has_trap: true });
    assert!(newer.replay(file.as_slice()).unwrap().is_some());
}

#[test]
fn a_failure_that_needs_its_stored_state_is_replayed_from_there() {
    static GAMES: AtomicU64 = AtomicU64::new(0);
    let playtest = Playtest::new(|_| {
        let mut game = Ruled::new(|game, _, _| assert!(game.count > 0));
        game.count = GAMES.fetch_add(1, Relaxed) as i64;
        game
    });
    let file = file_of_search(&playtest.clone().frames(50).threads(1));
    assert!(playtest.replay(file.as_slice()).unwrap().is_some());
}

#[test]
fn a_play_of_the_search_obeys_the_rules_of_this_build() {
    let game = playtest(|_, key, _| assert!(key != Some(Key::B)));
    let in_a_rule = game.clone().allow(|_, key: &Key| *key != Key::B || panic!());
    let after_a_player = playtest(|game, key, events| {
        count(game, key, events);
        assert!(game.map.is_empty() || key != Some(Key::B));
        game.map.extend((key == Some(Key::Number(1_234_567))).then_some((0, 0)));
    })
    .start_from(recording(count, [Some(Key::Number(1_234_567))]));
    for (broken, mended) in
        [(&game, &game), (&in_a_rule, &game), (&after_a_player, &after_a_player)]
    {
        let mended = mended.clone().allow(|_, key: &Key| *key != Key::B);
        assert_eq!(mended.replay(file_of_search(broken).as_slice()).unwrap(), None);
    }
}

#[test]
fn a_failure_that_does_not_repeat_is_not_passed_by_luck() {
    static GAMES: AtomicU64 = AtomicU64::new(0);
    let playtest = playtest(|game, _, _| {
        assert!(game.frame > 0 || !GAMES.fetch_add(1, Relaxed).is_multiple_of(9));
    });
    let failure = playtest.shrink(recording(count, [None]).as_slice()).unwrap().unwrap();
    assert_eq!(failure.shrinking(), Shrinking::DoesNotRepeat);
    let file = failure.write_to(Vec::new()).unwrap();
    assert!((0..3).all(|_| playtest.replay(file.as_slice()).unwrap().is_some()));
}

#[test]
fn a_replay_waits_for_a_state_that_cannot_be_saved() {
    let early = playtest(|game, _, _| game.forgotten = u8::from(game.frame >= 5));
    let late = playtest(|game, _, _| game.forgotten = u8::from(game.frame >= 50));
    let failure = late.replay(file_of_failure(&early, &[]).as_slice()).unwrap().unwrap();
    assert_eq!(failure.place(), "forgotten");
}

/// The file is as a playtest wrote it. Never regenerate it.
#[test]
fn a_kept_failure_of_an_earlier_build_still_replays() {
    let file = include_bytes!("../../data/v4.failure.evlog").as_slice();
    let playtest = with_limit(count, 3);
    assert_eq!(playtest.replay(file).unwrap().unwrap().inputs(), 1);
    // The file says that the search made it, so a rule may mend it.
    assert_eq!(playtest.allow(|_, key: &Key| *key == Key::B).replay(file).unwrap(), None);
}

#[test]
fn a_failure_with_the_metadata_of_release_0_2_starts_from_its_stored_state() {
    let mut game = Ruled::new(count);
    game.count = 2;
    let mut runner = Runner::new(game).unwrap();
    play(&mut runner, [Some(Key::A)]);
    let metadata = [("seed", "0"), ("failure", "too many"), ("start", "new game")];
    let file = runner.reporter().write_to(Vec::new(), &metadata).unwrap();
    assert_eq!(with_limit(count, 3).replay(file.as_slice()).unwrap().unwrap().frames(), 1);
}

#[test]
fn shrinking_and_searching_do_not_pass_a_flaky_file_by_luck() {
    static GAMES: AtomicU64 = AtomicU64::new(0);
    let playtest = playtest(|game, _, _| {
        assert!(game.frame > 0 || !GAMES.fetch_add(1, Relaxed).is_multiple_of(9));
    });
    let file = file_of_failure(&playtest, &[]);
    GAMES.store(1, Relaxed);
    let failure = playtest.shrink(file.as_slice()).unwrap().unwrap();
    assert_eq!(failure.shrinking(), Shrinking::DoesNotRepeat);
    GAMES.store(1, Relaxed);
    only(&playtest.start_from(file).frames(0).explore().unwrap());
}

#[test]
fn a_stored_failure_loses_an_input_only_to_a_limit_that_the_user_set() {
    let playtest = playtest(|_, _, events| assert!(events.read::<Key>().len() < 2))
        .allow(|_, _: &Key| true)
        .frames(300);
    let file = file_of_search(&playtest.clone().inputs_per_frame(2));
    assert_eq!(playtest.replay(file.as_slice()).unwrap().unwrap().inputs(), 2);
    assert_eq!(playtest.inputs_per_frame(1).replay(file.as_slice()).unwrap(), None);
}
