//! What a panic, a hang and a desync leave behind, between two peers on a link with delay and loss.

use std::io::Cursor;
use std::sync::{Arc, Barrier};
use std::thread;

use event_core::inspect::{Reader, State};
use event_core::{RecordingError, Reporter, Rollback};
use ggrs::{DesyncDetection, GgrsEvent};

use super::game::{FATAL, Fault, SWAPS, Skirmish};
use super::guesses::guess;
use super::link::{Builder, Link, Player, builder};
use crate::runner::scripted::{Disk, open, outline, panics, play_out, replayed};
use crate::support::assert_contains;

fn written(reporter: &Reporter) -> Vec<u8> {
    reporter.write_to(Vec::new(), &[]).unwrap()
}

/// The fault is the first player's, as are the reporter and the file.
fn pair(
    link: &Link,
    fault: Fault,
    configure: impl Fn(Builder) -> Builder,
) -> ([Player; 2], Reporter, Disk) {
    let [mut first, second] = [fault, Fault::None].map(Skirmish::runner);
    let (reporter, disk) = (first.reporter(), Disk::under(&mut first));
    let players = [(0, first), (1, second)]
        .map(|(me, runner)| link.player(configure(builder()), (me, 2), runner));
    (players, reporter, disk)
}

fn play_to(link: &Link, players: &mut [Player], frame: u64) {
    link.run_until(|| {
        link.turn(players);
        players[0].game().frame() >= frame
    });
}

/// The first player holds this pad until its game is past `frame`. The second stops short of that frame, so
/// that it is a guess.
fn guess_past(link: &Link, [first, second]: &mut [Player; 2], frame: u64, pad: u8) {
    link.run_until(|| {
        second.session().poll_remote_clients();
        if second.game().frame() < frame - 3 {
            second.session().add_local_input(1, 0).unwrap();
            second.advance().unwrap();
        }
        first.session().add_local_input(0, pad).unwrap();
        first.advance().unwrap();
        first.game().frame() > frame
    });
}

#[track_caller]
fn frame_of_panic(file: &[u8], fault: Fault) -> u64 {
    let mut playback = open(Skirmish::with(fault), file);
    assert!(panics(|| play_out(&mut playback)));
    playback.frame() - 1
}

#[test]
fn the_report_of_a_panic_in_a_guess_replays_to_it_and_the_file_does_not_end_cleanly() {
    let (link, fault) = (Link::new(1), Fault::PanicsIn(180));
    let (mut players, reporter, disk) = pair(&link, fault.clone(), |it| it);
    play_to(&link, &mut players, 160);
    assert!(panics(|| guess_past(&link, &mut { players }, 180, 0)));

    let report = written(&reporter);
    let first_guess = Reader::new(report.as_slice()).unwrap().first_guess().unwrap();
    assert!((170..180).contains(&first_guess));
    assert_eq!(frame_of_panic(&report, fault.clone()), 180);

    let error = play_out(&mut open(Skirmish::default(), &disk.bytes())).unwrap_err();
    assert!(matches!(error, RecordingError::Refused { frame, .. } if frame == first_guess));
    assert_contains(error, "the game panicked in frame 180");
}

#[test]
fn a_panic_in_a_frame_that_was_no_guess_is_in_the_file_too() {
    let (link, fault) = (Link::new(1), Fault::PanicsIn(60));
    let (players, reporter, disk) =
        pair(&link, fault.clone(), |it| it.with_max_prediction_window(0).with_input_delay(6));
    assert!(panics(|| play_to(&link, &mut { players }, 999)));
    assert_eq!(
        [written(&reporter), disk.bytes()].map(|file| frame_of_panic(&file, fault.clone())),
        [60; 2]
    );
}

#[test]
fn another_thread_reports_the_guess_that_hangs() {
    let (link, barrier) = (Link::new(2), Arc::new(Barrier::new(2)));
    let (mut players, reporter, _) = pair(&link, Fault::Hangs(Arc::clone(&barrier)), |it| it);
    play_to(&link, &mut players, 70);
    let watchdog = thread::spawn(move || {
        barrier.wait();
        (written(&reporter), barrier.wait()).0
    });
    guess_past(&link, &mut players, 70, FATAL);
    let report = watchdog.join().unwrap();
    assert_contains(outline(&report).last().unwrap(), "70 unfinished");
    assert_eq!(frame_of_panic(&report, Fault::None), 70);
}

#[test]
fn a_report_that_is_written_while_frames_are_confirmed_has_each_once() {
    let mut game = Rollback::new(Skirmish::runner(Fault::None).with_memory(0));
    let reporter = game.reporter();
    let watchdog = thread::spawn(move || Vec::from_iter((0..60).map(|_| written(&reporter))));
    while !watchdog.is_finished() {
        guess(&mut game, 0..4);
        game.confirm(game.frame() - 2).unwrap();
    }
    for report in watchdog.join().unwrap() {
        let playback = replayed(Skirmish::default(), &report);
        assert_eq!(playback.frame(), playback.state().frame);
    }
}

#[track_caller]
fn path_at(frame: u64, reports: [Vec<u8>; 2]) -> String {
    let [first, second] = reports.map(|report| {
        let checkpoint =
            Reader::new(Cursor::new(report)).unwrap().seek_checkpoint(frame).unwrap().unwrap();
        assert_eq!(checkpoint.frame, frame);
        State::of(&checkpoint).unwrap()
    });
    first.first_difference(&second).unwrap().path
}

/// Plays until either peer reports a desync. Returns that peer, and the frame.
fn play_to_desync(link: &Link, players: &mut [Player]) -> (usize, u64) {
    let mut found = None;
    link.run_until(|| {
        found = link.turn(players).into_iter().find_map(|(me, event)| match event {
            GgrsEvent::DesyncDetected { frame, .. } => Some((me, frame as u64)),
            _ => None,
        });
        assert!(players[0].game().frame() < 700, "no desync was reported");
        found.is_some()
    });
    found.unwrap()
}

#[test]
fn both_reports_hold_the_state_at_a_desync_even_if_the_match_ends_there() {
    for (seed, interval, is_sparse) in
        [(1, 1, false), (2, 7, false), (3, 10, false), (4, 120, false), (5, 1, true)]
    {
        let link = Link::new(seed);
        let configure = |it: Builder| {
            it.with_desync_detection_mode(DesyncDetection::On { interval })
                .with_sparse_saving_mode(is_sparse)
        };
        let (mut players, ..) = pair(&link, Fault::Drifts(103), configure);
        let reporters = players.each_mut().map(|peer| peer.game().reporter());
        let (finder, frame) = play_to_desync(&link, &mut players);
        assert!(frame > 103);

        // The other peer has seen nothing yet, so it has the state only once it is asked for a report.
        let reports =
            [written(&reporters[finder]), written(&players[1 - finder].game().reporter())];
        assert_eq!(path_at(frame, reports), "morale");
    }
}

#[test]
fn the_states_of_the_first_desync_stay_while_the_match_goes_on() {
    let link = Link::new(3);
    let (mut players, ..) = pair(&link, Fault::Drifts(103), |it| it);
    let (_, frame) = play_to_desync(&link, &mut players);
    play_to(&link, &mut players, 900);
    let reports = players.map(|mut peer| written(&peer.game().reporter()));
    replayed(Skirmish::default(), &reports[1]);
    assert_eq!(path_at(frame, reports), "morale");
}

#[test]
fn peers_that_save_sparsely_compare_the_multiples_of_their_interval() {
    for seed in 0..6 {
        let link = Link::new(seed);
        let configure = |it: Builder| {
            it.with_desync_detection_mode(DesyncDetection::On { interval: 5 })
                .with_sparse_saving_mode(true)
        };
        let (mut players, ..) = pair(&link, Fault::Drifts(103), configure);
        let (_, frame) = play_to_desync(&link, &mut players);
        assert!(frame.is_multiple_of(5), "{frame}");
    }
}

#[test]
fn reports_share_recent_states_in_lockstep_where_ggrs_compares_nothing() {
    let link = Link::new(1);
    let lockstep = |it: Builder| it.with_max_prediction_window(0).with_input_delay(6);
    let (mut players, ..) = pair(&link, Fault::Drifts(103), lockstep);
    play_to(&link, &mut players, 150);
    assert_eq!(path_at(120, players.map(|mut peer| written(&peer.game().reporter()))), "morale");
}

#[test]
fn a_desync_is_in_the_report_though_the_user_takes_the_events_after_an_error() {
    let link = Link::new(1);
    let (mut players, reporter, _) = pair(&link, Fault::Drifts(103), |it| it);
    play_to(&link, &mut players, 95);
    link.run_until(|| {
        for (me, peer) in players.iter_mut().enumerate() {
            // Each frame with this pad is an error after which the match goes on.
            peer.session().add_local_input(me, SWAPS).unwrap();
            drop(peer.advance());
            peer.session().events().for_each(drop);
        }
        players[0].game().frame() > 145
    });
    let reports = [written(&reporter), written(&players[1].game().reporter())];
    assert_eq!(path_at(110, reports), "morale");
}

#[test]
fn the_report_has_the_recent_states_once_a_player_is_gone_though_no_event_said_so() {
    let link = Link::new(1);
    let (mut players, reporter, _) = pair(&link, Fault::None, |it| it);
    play_to(&link, &mut players, 45);
    // The second player stops, and the first runs on as far as it may guess.
    let mut turns = 0..20;
    link.run_until(|| {
        link.turn(&mut players[..1]);
        turns.next().is_none()
    });
    players[0].session().disconnect_player(1).unwrap();
    players[0].session().events().for_each(drop);
    play_to(&link, &mut players[..1], 70);
    let mut report = Reader::new(Cursor::new(written(&reporter))).unwrap();
    assert_eq!(report.seek_checkpoint(30).unwrap().unwrap().frame, 30);
}
