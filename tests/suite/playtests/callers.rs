//! Panics in one line are told apart by their callers.

use std::hint::black_box;
use std::time::Duration;

use event_playtest::{Failure, Report};

use super::ruled::{Key, Rule, Ruled, count, playtest, recording};

#[inline(never)]
fn spend(gold: i64) {
    assert!(black_box(gold) > 0, "no gold");
}

/// It needs three `A`s before its `B`. With fewer, the `B` meets the other bug.
const TWO_PURCHASES: Rule = |game, key, events| match key {
    Some(Key::B) if game.count >= 3 => {
        spend(0);
        game.count -= 3;
    }
    Some(Key::B) => {
        spend(-1);
        game.count = 0;
    }
    Some(Key::A) => count(game, key, events),
    _ => {}
};

fn purchase_after(presses: usize) -> Vec<u8> {
    recording(count, std::iter::repeat_n(Key::A, presses).chain([Key::B]).map(Some))
}

/// The lines that name its callers. With no debug info they have a function in place of a file.
fn callers(failure: &Failure) -> Vec<String> {
    let story = failure.to_string();
    story.lines().filter(|line| line.starts_with("  called from ")).map(str::to_owned).collect()
}

#[track_caller]
fn both(report: &Report) -> [&Failure; 2] {
    let [one, other] = report.failures() else { panic!("{report}") };
    assert_eq!(one.message(), other.message());
    assert_ne!((one.place(), callers(one)), (other.place(), callers(other)));
    for failure in [one, other] {
        assert!(callers(failure).iter().any(|line| line.contains("playtests")), "{failure}");
    }
    [one, other]
}

#[test]
fn two_bugs_in_one_line_of_std_are_two_failures() {
    let playtest = playtest(|game, key, _| match key {
        Some(Key::A) => game.count = (Duration::ZERO - black_box(Duration::MAX)).as_secs() as i64,
        Some(Key::B) => game.frame = (Duration::ZERO - black_box(Duration::MAX)).as_secs(),
        _ => {}
    });
    let report = playtest.explore().unwrap();
    let mut has_a = both(&report).map(|failure| failure.to_string().contains("frame 0: Key(A)"));
    has_a.sort();
    assert_eq!(has_a, [false, true], "{report}");
}

#[test]
fn two_bugs_in_one_helper_are_two_failures() {
    let [early, late] = [1, 9].map(purchase_after);
    let report =
        playtest(TWO_PURCHASES).start_from(early).start_from(late).frames(0).explore().unwrap();
    let [one, other] = both(&report);
    assert!(one.place() == other.place() && one.place().starts_with(file!()), "{report}");
    assert_eq!((one.inputs().min(other.inputs()), one.inputs().max(other.inputs())), (1, 4));
}

#[test]
fn shrinking_does_not_slide_to_another_caller() {
    let file = purchase_after(9);
    let playtest = playtest(TWO_PURCHASES);
    let whole = playtest.replay(file.as_slice()).unwrap().unwrap();
    let shrunk = playtest.shrink(file.as_slice()).unwrap().unwrap();
    assert_eq!((shrunk.inputs(), callers(&shrunk)), (4, callers(&whole)));
}

#[test]
fn two_bugs_behind_a_helper_with_a_closure_are_two_failures() {
    #[inline(never)]
    fn unit(game: &Ruled, id: u8) -> u8 {
        game.map.get(&id).copied().unwrap_or_else(|| panic!("no unit"))
    }
    let playtest = playtest(|game, key, _| match key {
        Some(Key::A) => game.count = unit(game, 1).into(),
        Some(Key::B) => game.frame = unit(game, 2).into(),
        _ => {}
    });
    both(&playtest.explore().unwrap());
}

#[test]
#[cfg(target_os = "linux")]
fn two_bugs_on_scoped_threads_are_two_failures() {
    let playtest = playtest(|_, key, _| {
        std::thread::scope(|scope| {
            scope.spawn(|| assert!(key != Some(Key::A), "physics"));
            scope.spawn(|| assert!(key != Some(Key::B), "sound"));
        });
    });
    let [a, b] = [Key::A, Key::B].map(|key| recording(count, [Some(key)]));
    let report = playtest.start_from(a).start_from(b).frames(0).explore().unwrap();
    assert_eq!(
        Vec::from_iter(report.failures().iter().map(Failure::message)),
        ["physics", "sound"]
    );
}
