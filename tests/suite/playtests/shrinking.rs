use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use event_core::{Playback, Runner};
use event_playtest::{Failure, Playtest, Shrinking};
use planted::towers::{self, Controls, Towers};
use planted::{
    Crashable, Planted, candle, dice, lock, long_crash, menus, pets, report_of, shop, switches,
};

use super::ruled::{
    Events, Key, Rule, Ruled, Said, assert_says, count, file_of, only, play, playtest, recording,
};

fn shrinks_to_its_minimum<G: Crashable>() -> String {
    let (seed, play) = long_crash::<G>(1, 1_500, 300);
    let failure =
        Playtest::new(G::new).shrink(report_of::<G>(seed, &play).as_slice()).unwrap().unwrap();
    assert_eq!(
        (failure.inputs(), failure.shrinking()),
        (G::new(seed).minimum(), Shrinking::Finished),
        "{failure}"
    );
    assert_eq!(failure.frames() as usize, failure.inputs() + G::DELAY);
    failure.to_string()
}

#[test]
fn time_pairs_ids_and_luck_all_go() {
    shrinks_to_its_minimum::<lock::Lock>();
    shrinks_to_its_minimum::<pets::Pets>();
    shrinks_to_its_minimum::<candle::Candle>();
    shrinks_to_its_minimum::<dice::Duel>();
    shrinks_to_its_minimum::<switches::Switches>();
    assert_says(shrinks_to_its_minimum::<shop::Shop>(), "frame 1: Command(Borrow(820))");
    assert_says(shrinks_to_its_minimum::<menus::Menus>(), "frames 0 to 11: Key(East)");
}

#[test]
fn an_id_is_mended_though_most_inputs_of_its_kind_named_no_id() {
    use pets::Command::{Merge, Summon, Tame};
    // With this seed, the first two monsters get these ids.
    let (seed, first, second) = (3_813_482_364_196_506_598, 3_327_505_716, 1_864_734_197);
    let misses = (1..9).map(|id| Merge(id, id));
    let play = misses.chain([Summon, Tame(first), Summon, Merge(second, second)]).map(Some);
    let report = report_of::<pets::Pets>(seed, &Vec::from_iter(play));
    let failure = Playtest::new(pets::Pets::new).shrink(report.as_slice()).unwrap().unwrap();
    assert_eq!(failure.inputs(), 2, "{failure}");
}

fn shrunk_towers(controls: Controls) -> Failure {
    let (_, report) = towers::long_crash(controls, 1);
    let failure = Playtest::new(|_| Towers::default()).shrink(report.as_slice()).unwrap().unwrap();
    assert_eq!(failure.shrinking(), Shrinking::Finished, "{controls:?}");
    failure
}

#[test]
fn a_cursor_a_frames_time_and_a_pad_shrink_to_the_minimum() {
    for controls in [Controls::Cursor, Controls::BothAsVariants, Controls::TimedPad] {
        let failure = shrunk_towers(controls);
        assert_eq!(failure.inputs(), controls.minimum(), "{failure}");
    }
}

#[test]
fn a_frames_time_that_is_clamped_fills_the_fewest_frames() {
    let failure = shrunk_towers(Controls::ClampedFrameTime);
    assert_eq!(failure.inputs(), Controls::ClampedFrameTime.minimum(), "{failure}");
    assert!(failure.to_string().contains("Elapsed(50)"), "{failure}");
}

/// An `A` lights a fuse, which `count` follows.
fn fuse(game: &mut Ruled, key: Option<Key>, _: &mut Events) {
    game.count += i64::from(game.count > 0 || key == Some(Key::A));
}

#[test]
fn inputs_that_only_pass_the_time_go() {
    for idle_frame in [Some(300), None] {
        let mouse = (1..600).map(|frame| (Some(frame) != idle_frame).then_some(Key::Number(frame)));
        let file = recording(fuse, [Some(Key::A)].into_iter().chain(mouse));
        let playtest = playtest(fuse).invariant(|game, _| assert!(game.count < 600));
        let failure = playtest.shrink(file.as_slice()).unwrap().unwrap();
        assert_eq!((failure.inputs(), failure.frames()), (1, 600));
    }
}

#[test]
fn a_wait_between_two_inputs_becomes_as_short_as_it_can() {
    let keys = [vec![Some(Key::A)], vec![None; 200], vec![Some(Key::B)]].concat();
    let playtest = playtest(fuse).invariant(|game, events| {
        assert!(game.count < 50 || events.read::<Key>() != [Key::B]);
    });
    let failure = playtest.shrink(recording(fuse, keys).as_slice()).unwrap().unwrap();
    assert_eq!((failure.inputs(), failure.frames()), (2, 50));
}

#[test]
fn each_click_keeps_only_the_last_position_of_the_cursor() {
    let click: Rule = |game, key, _| match key {
        Some(Key::Number(position)) => game.count = position.into(),
        Some(Key::A) if game.count % 50 == 48 => _ = game.map.insert((game.count / 50) as u8, 0),
        _ => {}
    };
    let keys = (0..1_000).map(|frame| if frame % 50 == 49 { Key::A } else { Key::Number(frame) });
    let playtest = playtest(click).invariant(|game, _| assert!(game.map.len() < 20));
    let file = recording(click, keys.map(Some));
    let failure = playtest.shrink_frames(10_000).shrink(file.as_slice()).unwrap().unwrap();
    assert_eq!(failure.inputs(), 40);
}

#[test]
fn a_failure_that_depends_on_the_order_of_a_hash_set_does_not_repeat() {
    // It fails unless one key of six comes first, so it often fails several times in a row.
    let playtest = playtest(|_, key, _| {
        let first = HashSet::<u8>::from_iter(0..6).into_iter().next();
        assert!(key != Some(Key::A) || first == Some(0));
    });
    let file = recording(count, [Some(Key::A); 30]);
    for _ in 0..20 {
        let failure = playtest.shrink(file.as_slice()).unwrap().unwrap();
        assert_eq!(failure.shrinking(), Shrinking::DoesNotRepeat);
    }
}

fn up_to_three() -> Playtest<Ruled> {
    playtest(count).invariant(|game, _| assert!(game.count < 3))
}

#[test]
fn it_keeps_the_same_failure_where_a_shorter_play_has_another() {
    let playtest = up_to_three().invariant(|game, events| {
        assert!(game.count > 0 || events.read::<Key>() != [Key::A; 0] || game.frame > 1);
    });
    let file = recording(count, [Key::B, Key::B, Key::A, Key::A, Key::B, Key::A].map(Some));
    let failure = playtest.shrink(file.as_slice()).unwrap().unwrap();
    assert_eq!((failure.message(), failure.inputs()), ("assertion failed: game.count < 3", 3));
}

#[test]
fn the_story_has_the_inputs_and_what_the_last_frames_sent() {
    let file = recording(
        count,
        (0..40)
            .map(|frame| [None, Some(Key::B), Some(Key::Number(frame * 10))][frame as usize % 3]),
    );
    let playtest = playtest(count).invariant(|_, events| {
        assert!(!matches!(events.read::<Said>(), [Said::Count(6..)]), "too\n\x1b[2Jmany");
    });
    let failure = playtest.shrink(file.as_slice()).unwrap().unwrap();
    // Its callers depend on the build's debug info.
    let story = failure.to_string();
    let story =
        Vec::from_iter(story.lines().filter(|it| !it.starts_with("  called from"))).join("\n");
    let (story, sender) = story.split_once(", at ").unwrap_or((&story, ""));
    let expected = "too\n\\u{1b}[2Jmany\n1 input in 2 frames, from the start of the recording:\n  frame 0: Key(Number(6))\n\
                    the last frames sent:\n  frame 0: Said(Count(6))";
    assert_eq!(story, format!("panicked at {}: {expected}", failure.place()));
    assert_eq!(sender.contains("ruled.rs"), cfg!(feature = "trace"));

    let file = failure.write_to(Vec::new()).unwrap();
    let mut playback = Playback::new(Ruled::new(count), file.as_slice()).unwrap();
    while playback.step().unwrap() {}
    assert_eq!((playback.frame(), playback.state().count), (2, 6));
}

#[test]
fn it_says_when_the_budget_runs_out() {
    let file = recording(count, [Key::B, Key::A, Key::B, Key::A, Key::B, Key::A].map(Some));
    let failure = up_to_three().shrink_frames(3).shrink(file.as_slice()).unwrap().unwrap();
    assert_eq!((failure.shrinking(), failure.inputs()), (Shrinking::OutOfFrames, 6));
    assert_says(failure, "the budget for shrinking ran out");
}

#[test]
fn it_says_when_the_failure_does_not_repeat() {
    static TICKS: AtomicU64 = AtomicU64::new(0);
    let playtest = playtest(|_, _, _| assert!(TICKS.fetch_add(1, Relaxed) != 4));
    let failure = playtest.shrink(recording(count, [Some(Key::A); 9]).as_slice()).unwrap().unwrap();
    assert_eq!(failure.shrinking(), Shrinking::DoesNotRepeat);
    assert_says(failure, "does not repeat");
}

#[test]
fn it_starts_from_the_latest_checkpoint_where_the_first_state_does_not_fail() {
    let file =
        recording(count, (0..35).map(|frame| Some(if frame < 34 { Key::A } else { Key::B })));
    // This build no longer counts, so only a state of the old one is high enough.
    let changed = playtest(|game, key, _| assert!(game.count < 15 || key != Some(Key::B)));
    assert_eq!(changed.replay(file.as_slice()).unwrap(), None);
    let failure = changed.shrink(file.as_slice()).unwrap().unwrap();
    assert_says(&failure, "1 input in 1 frame, from the recording's state before frame 30");
    assert!(changed.replay(failure.write_to(Vec::new()).unwrap().as_slice()).unwrap().is_some());

    let mended = playtest(|_, _, _| {}).invariant(|game, _| assert!(game.count < 15));
    assert_eq!(mended.shrink(file.as_slice()).unwrap(), None);
}

#[test]
fn it_goes_back_over_a_load_only_if_that_does_not_matter() {
    let story = |loaded: i64| {
        let mut runner = Runner::new(Ruled::new(count)).unwrap();
        play(&mut runner, [Some(Key::A)]);
        let mut other = Ruled::new(count);
        other.count = loaded;
        runner.load(&Runner::new(other).unwrap().save().unwrap()).unwrap();
        play(&mut runner, vec![Some(Key::A); 3 - loaded as usize]);
        up_to_three().shrink(file_of(&runner).as_slice()).unwrap().unwrap()
    };
    assert_says(story(1), "3 inputs in 3 frames, from the start of the recording");
    assert_says(story(2), "1 input in 1 frame, from the recording's state before frame 1");
}

#[test]
fn amounts_that_add_up_become_one() {
    let add_up: Rule = |game, key, _| {
        if let Some(Key::Number(amount)) = key {
            game.count += i64::from(amount);
        }
    };
    let file = recording(add_up, (0..300).map(|frame| Some(Key::Number(1 + frame % 3))));
    let playtest = playtest(add_up).invariant(|game, _| assert!(game.count < 500));
    let failure = playtest.shrink(file.as_slice()).unwrap().unwrap();
    assert_says(failure.to_string(), "1 input in 1 frame");
    assert_says(failure.to_string(), "Key(Number(500))");
}

#[test]
fn an_input_that_broke_a_rule_stays_as_it_was_or_else_obeys() {
    let hits = (0..30).map(|frame| Some(Key::Number(if frame == 0 { 11 } else { 5 })));
    let file = recording(count, hits);
    let playtest = playtest(count)
        .allow(|_, key: &Key| matches!(key, Key::Number(..=10)))
        .invariant(|game, _| assert!(game.count < 100));
    let shrunk = playtest.shrink(file.as_slice()).unwrap().unwrap();
    let followed = playtest.start_from(file).frames(0).explore().unwrap();
    for failure in [&shrunk, only(&followed)] {
        assert!((10..20).contains(&failure.inputs()), "{failure}");
    }
}

#[test]
fn one_input_that_broke_a_rule_frees_no_other() {
    let file = recording(count, [Key::Number(0), Key::A, Key::B].map(Some));
    let playtest = playtest(|game, key, events| {
        assert!(key != Some(Key::B));
        count(game, key, events);
    });
    let playtest = playtest.allow(|game, key: &Key| *key == Key::A || game.count > 0);
    let report = playtest.start_from(file).frames(0).explore().unwrap();
    assert_says(only(&report), "frame 0: Key(A)\n  frame 1: Key(B)");
}

#[test]
fn negative_amounts_that_are_clamped_fill_the_fewest_frames() {
    let add_up: Rule = |game, key, _| {
        if let Some(Key::Number(amount)) = key {
            game.count += i64::from(amount.max(-20));
        }
    };
    let file = recording(add_up, [Some(Key::Number(-5)); 400]);
    let playtest = playtest(add_up).invariant(|game, _| assert!(game.count > -2_000));
    let failure = playtest.shrink(file.as_slice()).unwrap().unwrap();
    assert!((100..=110).contains(&failure.inputs()), "{failure}");
}

#[test]
fn one_input_of_a_frame_does_not_come_to_make_the_next_illegal() {
    // An `A` earns a coin and a `B` spends one. The bug is that the fourth `B` costs 50.
    let shop: Rule = |game, key, events| {
        count(game, key, events);
        if key == Some(Key::B) {
            let bought = game.map.entry(0).or_default();
            *bought += 1;
            game.count -= if *bought == 4 { 50 } else { 1 };
        }
    };
    let mut runner = Runner::new(Ruled::new(shop)).unwrap();
    play(&mut runner, [Some(Key::A); 6]);
    for _ in 0..2 {
        runner.inputs().send(Key::B);
        play(&mut runner, [Some(Key::B)]);
    }
    let playtest = playtest(shop)
        .allow(|game, key: &Key| *key == Key::A || *key == Key::B && game.count > 0)
        .invariant(|game, _| assert!(game.count >= 0));
    let failure = playtest.shrink(file_of(&runner).as_slice()).unwrap().unwrap();
    assert_eq!(failure.inputs(), 8, "{failure}");
}
