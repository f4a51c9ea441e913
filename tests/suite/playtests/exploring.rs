use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use event_core::inspect::{Entry, Reader};
use event_playtest::{Playtest, PlaytestError, Shrinking};
use planted::{Planted, candle, lock, pets, skirmish, switches, tricks};
use rayon::prelude::*;

use super::ruled::{
    Events, Key, Ruled, Said, Spark, assert_says, count, only, playtest, recording,
};

fn inputs_of_failures<G: Planted>(frames: u64) -> Vec<usize> {
    let report = Playtest::new(G::new).seed(1).frames(frames).explore().unwrap();
    let mut inputs = Vec::from_iter(report.failures().iter().map(|failure| failure.inputs()));
    inputs.sort();
    inputs
}

#[test]
fn it_opens_a_lock_names_ids_waits_and_sends_two_inputs_at_once() {
    assert_eq!(inputs_of_failures::<lock::Lock>(30_000), [8]);
    assert_eq!(inputs_of_failures::<pets::Pets>(4_000), [2, 4]);
    assert_eq!(inputs_of_failures::<candle::Candle>(30_000), [2]);
    assert_eq!(inputs_of_failures::<switches::Switches>(15_000), [3, 4]);
}

fn finds_its_bug_by_its_rule<G: Planted>(frames: u64) -> bool {
    let playtest = Playtest::new(G::new).allow(G::allows).inputs_per_frame(1).shrink_frames(0);
    playtest.frames(frames).explore().unwrap().failures().len() == G::BUGS
}

#[test]
fn the_rule_check_leads_through_a_battle_and_through_a_silent_deal() {
    assert!(finds_its_bug_by_its_rule::<skirmish::Skirmish>(3_000));
    assert!(finds_its_bug_by_its_rule::<tricks::Tricks>(4_000));
}

#[test]
fn a_short_playtest_sends_something() {
    let report = playtest(count).frames(10).explore().unwrap();
    assert!(report.inputs().iter().any(|kind| kind.sent > 0), "{report}");
}

#[test]
fn the_inputs_of_a_recording_are_not_counted() {
    let file = recording(count, [Some(Key::A); 40]);
    let report = playtest(count).start_from(file).frames(0).explore().unwrap();
    assert!(report.inputs().iter().all(|kind| kind.sent + kind.watched == 0), "{report}");
}

#[test]
fn a_job_that_panics_late_is_blamed_on_its_own_play() {
    let playtest = playtest(|_, key, _| {
        if key == Some(Key::B) {
            rayon::spawn(|| {
                std::thread::sleep(Duration::from_millis(2));
                panic!("late");
            });
        }
    });
    let report = playtest.frames(100).explore().unwrap();
    assert_eq!((only(&report).message(), only(&report).inputs()), ("late", 1));
}

#[test]
fn a_seed_gives_one_report_at_any_thread_count_and_spends_its_frames() {
    let report = |seed, threads| {
        Playtest::new(pets::Pets::new).seed(seed).frames(3_000).threads(threads).explore().unwrap()
    };
    let alone = report(5, 1);
    assert_eq!((alone.frames(), alone.failures().len()), (3_000, 2));
    assert_eq!([report(5, 2), report(5, 7)], [alone.clone(), alone.clone()]);
    assert_ne!(report(6, 1).failures(), alone.failures());
}

#[test]
fn looking_takes_no_more_ticks_than_it_was_given() {
    static TICKS: AtomicU64 = AtomicU64::new(0);
    for frames in [0, 1, 7, 900] {
        let playtest = playtest(count).invariant(|_, _| _ = TICKS.fetch_add(1, Relaxed));
        playtest.frames(frames).explore().unwrap().assert_passed();
        assert_eq!(TICKS.swap(0, Relaxed), frames);
    }
}

#[test]
fn each_place_is_one_failure_with_its_line() {
    let playtest =
        playtest(|_, key, _| assert!(!matches!(key, Some(Key::Number(..-9))), "got {key:?}"));
    let report = playtest.invariant(|game, _| assert!(game.frame < 5)).explore().unwrap();
    let places = BTreeSet::from_iter(report.failures().iter().map(|it| (it.message(), it.place())));
    let [(old, invariant), (low, tick)] = Vec::from_iter(places)[..] else { panic!("{report}") };
    assert_eq!((old, low), ("assertion failed: game.frame < 5", "got Some(Number(-10))"));
    assert!(invariant != tick && [invariant, tick].iter().all(|place| place.starts_with(file!())));
    assert!(std::panic::catch_unwind(|| report.assert_passed()).is_err());
}

#[test]
fn it_lists_what_was_never_sent() {
    assert_eq!(playtest(count).explore().unwrap().never_seen(), ["Spark", "Said::Secret"]);
    let report =
        playtest(|_, _, events| events.send(Spark)).allow(|_, key: &Key| *key != Key::B).explore();
    assert_eq!(report.unwrap().never_seen(), ["Said", "Key::B"]);
}

#[test]
fn rules_hold_for_the_search_for_bots_and_for_shrinking() {
    let report = playtest(|game, key, events| {
        assert!(key != Some(Key::B) && events.read::<Key>().len() < 2);
        assert!(!matches!(key, Some(Key::Number(1..))), "in frame {}", game.frame);
    })
    .allow(|game, key: &Key| matches!(key, Key::A | Key::Number(50..)) && game.frame >= 2)
    .bot(|_, _, inputs, _| inputs.send_batch([Key::B, Key::A, Key::A]))
    .inputs_per_frame(1)
    .explore();
    assert_says(only(&report.unwrap()), "1 input in 3 frames, from a new game with seed");
}

#[test]
fn a_bot_or_a_recording_leads_where_nothing_else_does() {
    const PASSWORD: Key = Key::Number(1_234_567);
    let playtest = playtest(|game, key, _| {
        game.count |= i64::from(key == Some(PASSWORD));
        assert!(game.count == 0 || key != Some(Key::B));
    });
    playtest.explore().unwrap().assert_passed();

    let with_bot = playtest.clone().bot(|_, _, inputs, _| inputs.send(PASSWORD)).explore().unwrap();
    let file = recording(count, (0..50).map(|frame| (frame == 20).then_some(PASSWORD)));
    let with_play = playtest.start_from(file).explore().unwrap();
    assert_eq!([only(&with_bot).inputs(), only(&with_play).inputs()], [2, 2]);
}

#[test]
fn a_bot_that_panics_is_an_error() {
    let error = playtest(count).bot(|_, _, _, _| panic!("lost")).explore().unwrap_err();
    assert!(matches!(error, PlaytestError::HelperPanicked { helper: "a bot", .. }));
    assert_says(error, &format!("a bot of the playtest panicked at {}", file!()));
}

#[test]
fn no_unsaved_field_outlives_its_run() {
    let playtest = playtest(|game, key, events| {
        count(game, key, events);
        game.unsaved += 1;
    });
    playtest
        .invariant(|game, _| assert!(game.unsaved as u64 <= game.frame))
        .inputs_per_frame(1)
        .explore()
        .unwrap()
        .assert_passed();
}

fn count_saved_and_unsaved(game: &mut Ruled, key: Option<Key>, _: &mut Events) {
    game.count += i64::from(key == Some(Key::A));
    game.unsaved += i64::from(key == Some(Key::A));
}

#[test]
fn a_field_that_restore_keeps_gives_one_report_on_any_threads() {
    let playtest = playtest(count_saved_and_unsaved);
    let playtest = playtest.invariant(|game, _| assert!(game.unsaved < 300)).shrink_frames(0);
    for seed in 0..3 {
        let playtest = playtest.clone().seed(seed).frames(8_000);
        let [one, four] = [1, 4].map(|it| playtest.clone().threads(it).explore().unwrap());
        assert_eq!(one, four);
    }
}

/// No run from a save is long enough to fail in a new game, but the whole play is.
#[test]
fn a_failure_in_a_field_that_restore_keeps_is_found() {
    let playtest = playtest(count_saved_and_unsaved);
    static HAS_FAILED: AtomicU64 = AtomicU64::new(0);
    let playtest = playtest.frames(3_000).shrink_frames(100).invariant(|game, _| {
        HAS_FAILED.fetch_max((game.unsaved >= 100 && game.count >= 100).into(), Relaxed);
        assert!(game.unsaved < 100);
    });
    let failures = Vec::from_iter((0..8).map(|seed| {
        let report = playtest.clone().seed(seed).explore().unwrap();
        assert_eq!(report.failures().len() as u64, HAS_FAILED.swap(0, Relaxed), "{report}");
        report.failures().len()
    }));
    assert!(failures.contains(&1));
}

#[test]
fn a_failure_that_needs_a_load_says_so() {
    let playtest = playtest(|game, key, events| {
        assert!(game.frame == 0 || game.unsaved > 0);
        game.unsaved = 1;
        count(game, key, events);
    });
    let report = playtest.explore().unwrap();
    assert_says(only(&report), "0 inputs in 1 frame, from a save; it needs that load");
}

#[test]
fn a_panic_in_making_a_game_is_a_failure_that_replays() {
    let playtest =
        Playtest::new(|seed| if seed % 4 == 3 { panic!("no room") } else { Ruled::new(count) });
    let report = playtest.clone().frames(3_000).explore().unwrap();
    let file = only(&report).write_to(Vec::new()).unwrap();
    let again = playtest.replay(file.as_slice()).unwrap().unwrap();
    assert_eq!((again.message(), again.frames()), ("no room", 0));
}

#[test]
fn what_a_runner_refuses_is_a_failure() {
    let swaps = playtest(|_, key, events| {
        if key == Some(Key::B) {
            events.swap_buffers();
        }
    })
    .explore()
    .unwrap();
    assert_says(only(&swaps), "remove the `swap_buffers`");
    let unsaveable = playtest(|game, key, _| {
        if key == Some(Key::B) {
            game.forgotten = 1;
        }
    });
    let report = unsaveable.explore().unwrap();
    assert_eq!((only(&report).place(), only(&report).inputs()), ("forgotten", 1));
}

#[test]
fn a_panic_on_a_thread_of_rayon_has_its_place() {
    let report = playtest(|_, key, _| {
        (0..8).into_par_iter().for_each(|nth| assert!(nth < 7 || key != Some(Key::B)));
    });
    assert!(only(&report.frames(200).explore().unwrap()).place().starts_with(file!()));
}

#[test]
fn a_tick_that_hangs_ends_the_run_with_its_recording() {
    static STUCK: Mutex<Vec<mpsc::Sender<()>>> = Mutex::new(Vec::new());
    let playtest = playtest(|game, key, _| {
        if game.frame > 1 && key == Some(Key::B) {
            let (sender, never) = mpsc::channel();
            STUCK.lock().unwrap().push(sender);
            _ = never.recv();
        }
    })
    .tick_limit(Duration::from_secs(1));
    let report = playtest.clone().threads(1).explore().unwrap();
    assert_eq!(playtest.clone().threads(3).explore().unwrap(), report);
    let hang = only(&report);
    assert_eq!(
        (hang.message(), hang.shrinking()),
        ("a tick did not return within 1s", Shrinking::Skipped)
    );

    let file = hang.write_to(Vec::new()).unwrap();
    let mut reader = Reader::new(file.as_slice()).unwrap();
    let last = std::iter::from_fn(|| reader.next_entry().unwrap()).last();
    assert!(
        matches!(last, Some(Entry::Frame { frame, is_unfinished: true, .. }) if frame + 1 == hang.frames())
    );
    assert_eq!(playtest.replay(file.as_slice()).unwrap().unwrap().frames(), hang.frames());
    STUCK.lock().unwrap().clear();
}

/// The crash comes in the job that hangs, or else in an earlier job that shared its game.
#[test]
fn a_hang_loses_no_failure_that_came_before_it() {
    for ticks_between in [30, 150] {
        let ticks = AtomicU64::new(0);
        let playtest = playtest(count).invariant(move |_, _| match ticks.fetch_add(1, Relaxed) {
            5_100 => panic!("crash"),
            tick if tick == 5_100 + ticks_between => std::thread::sleep(Duration::MAX),
            _ => {}
        });
        let playtest = playtest.frames(8_000).threads(1).tick_limit(Duration::from_secs(1));
        let report = playtest.explore().unwrap();
        let messages = Vec::from_iter(report.failures().iter().map(|it| it.message()));
        assert_eq!(messages, ["crash", "a tick did not return within 1s"]);
    }
}

/// The harness captures what its own threads print, so a child process looks.
#[test]
fn provoked_panics_print_nothing_and_others_still_do() {
    const NAME: &str = "playtests::exploring::provoked_panics_print_nothing_and_others_still_do";
    if std::env::var_os("PLAYTEST_CHILD").is_some() {
        let provoke =
            || _ = only(&playtest(|_, _, _| panic!("provoked")).frames(50).explore().unwrap());
        provoke();
        _ = std::panic::catch_unwind(|| panic!("the test's own"));
        std::panic::set_hook(Box::new(|panic| eprintln!("a later hook: {panic}")));
        provoke();
        _ = std::panic::catch_unwind(|| panic!("its second"));
        return;
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    let output = child
        .args(["--exact", NAME, "--nocapture"])
        .env("PLAYTEST_CHILD", "1")
        .env("RUST_BACKTRACE", "0")
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && !printed.contains("\nprovoked"), "{printed}");
    ["the test's own", "a later hook", "its second"]
        .iter()
        .for_each(|part| assert_says(&printed, part));
}

#[test]
fn a_game_that_sends_nothing_is_left_alone_too() {
    let playtest =
        playtest(|game, key, _| game.count = if key.is_some() { 0 } else { game.count + 1 });
    let report =
        playtest.invariant(|game, _| assert!(game.count < 300)).frames(5_000).explore().unwrap();
    assert_eq!((only(&report).inputs(), only(&report).frames()), (0, 300));
}

#[test]
fn a_recording_is_played_whole_whatever_the_budget() {
    let playtest = playtest(count).invariant(|game, _| assert!(game.count < 40));
    let report =
        playtest.start_from(recording(count, [Some(Key::A); 40])).frames(0).explore().unwrap();
    assert_eq!(only(&report).inputs(), 40);
}

#[test]
fn ids_from_a_counter_are_mended_after_random_play() {
    let playtest = playtest(|game, key, events| match key {
        Some(Key::A) => {
            game.count += 1;
            events.send(Said::Count(500 + 13 * game.count));
        }
        Some(Key::Number(id @ 513..2000))
            if id % 13 == 6 && i64::from(id) <= 500 + 13 * game.count =>
        {
            assert_eq!(game.map.insert((id / 13) as u8, 0), None, "it was used up");
        }
        _ => {}
    });
    for seed in 0..4 {
        assert_eq!(only(&playtest.clone().seed(seed).explore().unwrap()).inputs(), 3);
    }
}

/// Returns whether `unsaved`, a cache of the frame's number that `restore` keeps, was out of date.
fn refresh_cache(game: &mut Ruled) -> bool {
    let now = game.frame as i64;
    std::mem::replace(&mut game.unsaved, now + 1) > now
}

#[test]
fn a_crash_on_a_cache_that_restore_keeps_is_a_failure() {
    let in_the_tick = playtest(|game, _, _| assert!(!refresh_cache(game), "stale"));
    let in_a_job = playtest(|game, _, _| {
        if refresh_cache(game) {
            rayon::spawn(|| panic!("stale"));
        }
    });
    let in_a_save = playtest(|game, _, _| game.forgotten |= u8::from(refresh_cache(game)));
    for playtest in [in_the_tick, in_a_job, in_a_save] {
        let report = playtest.inputs_per_frame(1).frames(600).explore().unwrap();
        assert_says(only(&report), "a field that `restore` keeps");
        assert_says(only(&report), "`check_determinism`");
    }
}

#[test]
fn an_invariant_that_fails_only_in_a_reused_game_is_named_and_passes() {
    // The game keeps the furthest frame that it has ever reached, on purpose.
    let playtest = playtest(|game, _, _| game.unsaved = game.unsaved.max(game.frame as i64 + 1))
        .invariant(|game, _| assert!(game.unsaved as u64 <= game.frame, "from another run"))
        .inputs_per_frame(1)
        .frames(600);
    let [one, three] = [1, 3].map(|it| playtest.clone().threads(it).explore().unwrap());
    one.assert_passed();
    assert_eq!(one.to_string().matches("from another run").count(), 1, "{one}");
    assert_says(&one, "`check_determinism`");
    assert_eq!(one, three);
}

#[test]
fn a_rule_for_an_event_that_is_no_input_is_an_error_unless_something_may_send_it() {
    let playtest = playtest(count).allow(|_, _: &Said| false).frames(100);
    for result in [playtest.explore(), playtest.check_determinism()] {
        assert_says(result.unwrap_err(), "`Said` has a rule of `allow`, but is not marked");
    }
    assert_eq!(playtest.shrink(recording(count, [Some(Key::A)]).as_slice()).unwrap(), None);

    let playtest = playtest.invariant(|_, events| {
        assert!(!events.read::<Said>().iter().any(|said| matches!(said, Said::Secret)));
    });
    let report = playtest.bot(|_, _, inputs, _| inputs.send(Said::Secret)).explore().unwrap();
    report.assert_passed();
    assert_says(report, "`Said` has a rule of `allow`, but is not marked");
}

#[test]
fn a_frame_has_one_input_with_a_rule_unless_the_limit_is_set() {
    // A second key in a frame is illegal, which the rule cannot see.
    let playtest = playtest(|_, _, events| assert!(events.read::<Key>().len() < 2))
        .allow(|_, _: &Key| true)
        .frames(600);
    assert_eq!(
        playtest.explore().unwrap(),
        playtest.clone().inputs_per_frame(1).explore().unwrap()
    );
    assert_eq!(only(&playtest.clone().inputs_per_frame(2).explore().unwrap()).inputs(), 2);

    let playtest = playtest.bot(|_, _, inputs, _| inputs.send_batch([Key::A, Key::B]));
    let report = playtest.explore().unwrap();
    report.assert_passed();
    assert_says(report, "only the first was sent");
}

#[test]
fn an_input_without_a_rule_still_shares_a_frame() {
    let playtest =
        playtest(|_, key, events| assert!(key.is_none() || events.read::<Said>().is_empty()))
            .allow(|_, _: &Key| true)
            .bot(|_, _, inputs, _| {
                inputs.send(Key::A);
                inputs.send(Said::Secret);
            });
    assert_says(only(&playtest.frames(300).explore().unwrap()), "2 inputs in 1 frame");
}
