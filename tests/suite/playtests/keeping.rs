//! What the folder of `keep_in` carries from one run to the next.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use event_core::{Recorder, prelude::*};
use event_playtest::{Playtest, PlaytestError, Report};
use tempfile::tempdir;

use super::ruled::{Events, Key, Ruled, assert_says, count, only, playtest, recording};

/// The files whose names start in this way.
pub fn files(folder: impl AsRef<Path>, start: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let entries = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(start));
    let mut paths = Vec::from_iter(entries.map(|entry| entry.path()));
    paths.sort();
    paths
}

/// It searches no further than its folder, and shrinks briefly.
fn fails_on(bad: Key) -> Playtest<Ruled> {
    playtest(count)
        .invariant(move |_, events| assert!(!events.read::<Key>().contains(&bad)))
        .frames(0)
        .shrink_frames(100)
}

/// Leads the playtest to a failure on `A` or on `B`.
fn find(playtest: &Playtest<Ruled>) -> Report {
    let file = recording(count, [Key::Number(5), Key::A, Key::B].map(Some));
    playtest.clone().start_from(file).explore().unwrap()
}

#[test]
fn a_failure_is_written_shrunk_and_once_and_is_replayed_before_the_search() {
    let parent = tempdir().unwrap();
    let folder = parent.path().join("not/there/yet");
    let playtest = fails_on(Key::B).keep_in(&folder);
    let first = find(&playtest);
    let kept = files(&folder, "failure-");
    let [file] = &kept[..] else { panic!("{kept:?}") };
    assert_eq!(fs::read(file).unwrap(), only(&first).write_to(Vec::new()).unwrap());
    assert_eq!(playtest.replay(File::open(file).unwrap()).unwrap().unwrap().frames(), 1);

    files(&folder, "play-").iter().for_each(|play| fs::remove_file(play).unwrap());
    for frames in [0, 100] {
        let again = playtest.clone().seed(9).frames(frames).explore().unwrap();
        assert_eq!((only(&again).place(), only(&again).inputs()), (only(&first).place(), 1));
        assert_eq!(files(&folder, "failure-"), kept);
    }
    assert!(files(&folder, "running-").is_empty());
}

#[test]
fn a_failure_that_the_game_or_a_rule_has_mended_passes_and_stays() {
    let folder = tempdir().unwrap();
    let broken = fails_on(Key::B).frames(1_500).keep_in(&folder);
    only(&broken.explore().unwrap());
    files(&folder, "play-").iter().for_each(|play| fs::remove_file(play).unwrap());
    playtest(count).frames(0).keep_in(&folder).explore().unwrap().assert_passed();
    broken.clone().allow(|_, key: &Key| *key != Key::B).explore().unwrap().assert_passed();
    assert_eq!(files(&folder, "failure-").len(), 1);
    only(&broken.frames(0).explore().unwrap());
}

#[test]
fn a_recording_that_is_added_or_shrunk_is_replayed_too() {
    let [added, shrunk] = [(); 2].map(|()| tempdir().unwrap());
    let file = recording(count, [Key::A, Key::B, Key::A].map(Some));
    let playtest = fails_on(Key::B);
    fs::write(added.path().join("crash.evlog"), &file).unwrap();
    playtest.clone().keep_in(&shrunk).shrink(file.as_slice()).unwrap().unwrap();
    for folder in [&added, &shrunk] {
        assert_eq!(only(&playtest.clone().keep_in(folder).explore().unwrap()).inputs(), 1);
        assert_eq!(files(folder, "failure-").len(), 1);
    }
    assert_eq!(fs::read(added.path().join("crash.evlog")).unwrap(), file);
}

#[test]
fn a_failure_that_cannot_be_read_is_an_error_but_such_a_play_is_passed_over() {
    let folder = tempdir().unwrap();
    let playtest = playtest(count).frames(0).keep_in(&folder);
    fs::write(folder.path().join("play-0123456789abcdef.evlog"), "damaged").unwrap();
    fs::write(folder.path().join("README.md"), "no recording").unwrap();
    playtest.explore().unwrap().assert_passed();

    fs::write(folder.path().join("crash.evlog"), "damaged").unwrap();
    let error = playtest.explore().unwrap_err();
    assert!(matches!(error, PlaytestError::Folder { .. }));
    assert_says(error, "crash.evlog");
}

#[test]
fn the_next_run_goes_on_from_the_furthest_plays() {
    const PASSWORD: Key = Key::Number(1_234_567);
    let folder = tempdir().unwrap();
    let door = playtest(|game, key, _| game.count |= i64::from(key == Some(PASSWORD))).frames(500);
    let guided = door.clone().start_from(recording(count, [Some(PASSWORD)]));
    guided.keep_in(&folder).explore().unwrap().assert_passed();

    let trapped = door.invariant(|game, events| {
        assert!(game.count == 0 || !events.read::<Key>().contains(&Key::B));
    });
    trapped.explore().unwrap().assert_passed();
    let report = trapped.frames(1_500).shrink_frames(200).keep_in(&folder).explore().unwrap();
    assert_says(only(&report), "Key(Number(1234567))");
}

#[test]
fn the_plays_are_replaced_and_do_not_pile_up() {
    let folder = tempdir().unwrap();
    for frames in 1..=60 {
        let path = folder.path().join(format!("play-{frames:016x}.evlog"));
        fs::write(path, recording(count, [Some(Key::Number(frames))])).unwrap();
    }
    let before = files(&folder, "play-");
    for _ in 0..2 {
        playtest(count).frames(50).keep_in(&folder).explore().unwrap().assert_passed();
        let after = files(&folder, "");
        assert!((1..=32).contains(&after.len()) && after != before, "{after:?}");
    }
}

#[test]
fn two_folders_are_merged_by_copying() {
    let [one, other] = [Key::A, Key::B].map(|bad| {
        let folder = tempdir().unwrap();
        only(&find(&fails_on(bad).keep_in(&folder)));
        folder
    });
    for file in files(&other, "") {
        fs::copy(&file, one.path().join(file.file_name().unwrap())).unwrap();
    }
    files(&one, "play-").iter().for_each(|play| fs::remove_file(play).unwrap());
    let both = playtest(|_, key, _| {
        assert!(key != Some(Key::A));
        assert!(key != Some(Key::B));
    });
    assert_eq!(
        both.frames(0).shrink_frames(100).keep_in(&one).explore().unwrap().failures().len(),
        2
    );
    assert_eq!(files(&one, "failure-").len(), 2);
}

#[test]
fn an_added_recording_is_replayed_and_stays_whatever_its_name() {
    for name in ["play-session-3.evlog", "running-into-wall.evlog", "crash.EVLOG", "crash.bin"] {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join(name), recording(count, [Some(Key::B)])).unwrap();
        only(&fails_on(Key::B).keep_in(&folder).explore().unwrap());
        playtest(count).frames(50).keep_in(&folder).explore().unwrap().assert_passed();
        assert!(folder.path().join(name).exists(), "{name}");
    }
}

#[test]
fn an_added_recording_of_a_hand_written_loop_is_played_whatever_the_rules_say() {
    let (mut events, mut recorder) = (Events::new(), Recorder::seekable(Vec::new(), &[]).unwrap());
    events.send(Key::B);
    events.swap_buffers();
    recorder.record(&events).unwrap();
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("crash.evlog"), recorder.finish().unwrap()).unwrap();
    let playtest = fails_on(Key::B).allow(|_, key: &Key| *key != Key::B).keep_in(&folder);
    only(&playtest.explore().unwrap());
    fs::remove_file(folder.path().join("crash.evlog")).unwrap();
    only(&playtest.explore().unwrap());
}

#[test]
fn a_hang_that_a_rule_now_refuses_passes() {
    let folder = tempdir().unwrap();
    let playtest = playtest(|_, key, _| {
        if key == Some(Key::B) {
            loop {
                thread::park();
            }
        }
    });
    let playtest = playtest.tick_limit(Duration::from_secs(1)).threads(1).keep_in(&folder);
    only(&playtest.explore().unwrap());
    playtest.allow(|_, key: &Key| *key != Key::B).frames(300).explore().unwrap().assert_passed();
}

#[test]
fn a_failure_that_needs_two_inputs_in_a_frame_suggests_a_limit_which_mends_it() {
    let folder = tempdir().unwrap();
    let playtest = playtest(|_, _, events| assert!(events.read::<Key>().len() < 2))
        .allow(|_, _: &Key| true)
        .inputs_per_frame(2)
        .bot(|_, _, inputs, _| inputs.send_batch([Key::A, Key::B]))
        .keep_in(&folder);
    assert_says(only(&playtest.explore().unwrap()), "set `inputs_per_frame(1)`");
    playtest.inputs_per_frame(1).explore().unwrap().assert_passed();
}

#[test]
fn the_plays_survive_a_run_that_could_send_nothing() {
    let folder = tempdir().unwrap();
    let playtest = playtest(count).keep_in(&folder);
    playtest.explore().unwrap().assert_passed();
    let plays = files(&folder, "play-");
    playtest.allow(|_, _: &Key| false).explore().unwrap_err();
    assert_eq!(files(&folder, "play-"), plays);
}

#[test]
fn a_difference_is_kept_once_though_its_values_change() {
    static CLOCK: AtomicI64 = AtomicI64::new(0);
    let folder = tempdir().unwrap();
    let playtest = playtest(|game, _, _| game.count = CLOCK.fetch_add(1, Relaxed)).frames(60);
    for _ in 0..2 {
        only(&playtest.clone().keep_in(&folder).check_determinism().unwrap());
    }
    assert_eq!(files(&folder, "failure-").len(), 1);
}
