//! `event-ggrs`, with each kind of session and each of its settings.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use event_core::{EffectGate, RecordingError, Runner};
use event_ggrs::{Peer, PeerError};
use ggrs::{DesyncDetection, GgrsError, GgrsEvent, PlayerType};

use super::game::{
    Events, FATAL, Fault, GONE, Keys, SWAPS, Skirmish, Sound, heard, keys, play, sounds_before,
};
use super::link::{Builder, Link, Player, builder, pad, peer};
use crate::runner::scripted::{Disk, open, outline, panics};
use crate::support::assert_contains;

const FRAMES: u64 = 240;

/// A game that is a few frames old, so that its frames are not the session's.
fn recorded_runner() -> (Runner<Skirmish>, Disk) {
    let mut runner = Skirmish::runner(Fault::None);
    play(&mut runner, 0..3);
    let disk = Disk::under(&mut runner);
    (runner, disk)
}

fn have_confirmed(players: &mut [Player], frames: u64) -> bool {
    players.iter_mut().all(|peer| peer.game().confirmed_frames() >= frames)
}

#[track_caller]
fn turn_in_sync(link: &Link, players: &mut [Player]) {
    let news = link.turn(players);
    assert!(!news.iter().any(|(_, event)| matches!(event, GgrsEvent::DesyncDetected { .. })));
}

/// Plays a match, and checks each peer against a plain runner. Returns how many sounds were cancelled.
fn check_match(count: usize, delay: u64, configure: fn(Builder) -> Builder) -> usize {
    let link = Link::new(count as u64 + delay);
    let (mut players, disks): (Vec<_>, Vec<_>) = ((0..count).map(|me| {
        let builder =
            configure(builder().with_num_players(count).unwrap().with_input_delay(delay as usize));
        let (runner, disk) = recorded_runner();
        (link.player(builder, (me, count), runner), disk)
    }))
    .unzip();
    let effects = Vec::from_iter(players.iter_mut().map(|peer| {
        let predicted = peer.game().effects(EffectGate::predicted(|&sound: &Sound| sound));
        (predicted, peer.game().effects(EffectGate::<Sound>::confirmed()))
    }));
    link.run_until(|| {
        turn_in_sync(&link, &mut players);
        have_confirmed(&mut players, FRAMES)
    });

    let mut cancelled = 0;
    for ((mut peer, disk), (mut predicted, mut confirmed)) in
        players.into_iter().zip(disks).zip(effects)
    {
        let ((mut plain, plain_disk), mut sounds) = (recorded_runner(), Vec::new());
        while plain.frame() < peer.game().confirmed_frames() {
            let pressed_in = (plain.frame() - 3).checked_sub(delay);
            let pads = (0..count).map(|player| Keys {
                player: player as u8,
                pad: pressed_in.map_or(0, |frame| pad(frame, player)),
            });
            plain.inputs().send_batch(pads);
            plain.step().unwrap();
            sounds.extend(sounds_before(plain.frame(), plain.events()));
        }
        peer.game().finish().and(plain.finish()).unwrap();
        assert!(disk.bytes() == plain_disk.bytes());

        sounds.sort_unstable();
        assert_eq!(heard(confirmed.drain()), (sounds.clone(), 0));
        let (mut played, undone) = heard(predicted.drain());
        played.retain(|&(frame, _)| frame < plain.frame());
        assert_eq!(played, sounds);
        cancelled += undone;
    }
    cancelled
}

#[test]
fn two_to_four_players_record_and_hear_what_a_plain_runner_does() {
    for (count, delay) in [(2, 0), (2, 2), (3, 1), (4, 0)] {
        assert!(check_match(count, delay, |it| it) > 10);
    }
    check_match(2, 9, |it| it.with_desync_detection_mode(DesyncDetection::On { interval: 1 }));
    check_match(2, 0, |it| it.with_max_prediction_window(2));
}

#[test]
fn so_do_those_who_save_sparsely() {
    for (count, delay) in [(2, 0), (4, 2)] {
        assert!(check_match(count, delay, |it| it.with_sparse_saving_mode(true)) > 10);
    }
    check_match(2, 9, |it| it.with_sparse_saving_mode(true));
}

#[test]
fn in_lockstep_nothing_is_guessed_and_desync_detection_may_be_off() {
    let lockstep = |it: Builder| {
        it.with_max_prediction_window(0).with_desync_detection_mode(DesyncDetection::Off)
    };
    assert_eq!(check_match(3, 4, lockstep), 0);
}

#[test]
fn few_frames_wait_to_be_confirmed_under_sparse_saving() {
    let link = Link::new(1);
    let mut players = [0, 1].map(|me| {
        link.player(builder().with_sparse_saving_mode(true), (me, 2), Skirmish::runner(Fault::None))
    });
    link.run_until(|| {
        turn_in_sync(&link, &mut players);
        let game = players[0].game();
        assert!(game.frame() - game.confirmed_frames() <= 9);
        game.frame() > 980
    });
}

#[test]
fn the_others_and_a_spectator_play_on_alike_when_one_disconnects() {
    let modes: [fn(Builder) -> Builder; 3] = [
        |it| it,
        |it| it.with_sparse_saving_mode(true),
        |it| it.with_max_prediction_window(0).with_input_delay(4),
    ];
    for (count, configure) in [2, 4].into_iter().flat_map(|count| modes.map(|mode| (count, mode))) {
        let (link, mut disks) = (Link::new(7), Vec::new());
        let mut runner = || {
            let (runner, disk) = recorded_runner();
            disks.push(disk);
            runner
        };
        let of_all = || builder().with_num_players(count).unwrap();
        let builder = || configure(of_all());
        let session = of_all().start_spectator_session(0, link.socket(9));
        let mut spectator = peer(runner(), session);
        let mut players = Vec::from_iter((0..count).map(|me| {
            let host = || builder().add_player(PlayerType::Spectator(9), 9).unwrap();
            link.player(if me == 0 { host() } else { builder() }, (me, count), runner())
        }));
        let mut turn = |players: &mut [Player]| {
            turn_in_sync(&link, players);
            spectator.advance().unwrap();
            spectator.game().frame()
        };
        // A spectator whose handshake is lost would be left too far behind.
        link.allow_loss(false);
        link.run_until(|| turn(&mut players) > 10);
        link.allow_loss(true);
        link.run_until(|| turn(&mut players) > 60);

        // ggrs can only go on once all the others have the leaver's last input, and have told each other so. It
        // sends a lost message again after 200 ms, which is well within the wait for a timeout.
        let mut leaver = players.pop().unwrap();
        link.allow_loss(false);
        for _ in 0..if count > 2 { 3 } else { 1 } {
            thread::sleep(Duration::from_millis(210));
            let mut ticks = 0..40;
            link.run_until(|| {
                turn(&mut players);
                leaver.session().poll_remote_clients();
                ticks.next().is_none()
            });
        }
        link.allow_loss(true);
        players[0].session().disconnect_player(count - 1).unwrap();
        link.run_until(|| turn(&mut players) > 150 && have_confirmed(&mut players, 150));

        drop((players, spectator));
        let outlines = Vec::from_iter(disks[..count].iter().map(|disk| outline(&disk.bytes())));
        assert!(outlines.iter().all(|outline| outline[..140] == outlines[0][..140]));
        let mut playback = open(Skirmish::default(), &disks[0].bytes());
        playback.seek(140).unwrap();
        assert_eq!(playback.events().keys.read().last().unwrap().pad, GONE);
    }
}

fn sync_test(fault: Fault, distance: usize) -> (Result<(), PeerError>, Disk) {
    let mut runner = Skirmish::runner(fault);
    let disk = Disk::under(&mut runner);
    let session = Builder::new().with_check_distance(distance).start_synctest_session().unwrap();
    let mut peer = peer(runner, session);
    let result = (0..100).try_for_each(|frame| {
        (0..2).try_for_each(|player| peer.session().add_local_input(player, pad(frame, player)))?;
        peer.advance().map(drop)
    });
    (result, disk)
}

#[test]
fn a_sync_test_records_each_frame_once_and_names_the_field_that_a_rollback_changes() {
    let (_, without_rollbacks) = sync_test(Fault::None, 0);
    for distance in [1, 2, 7] {
        let (result, disk) = sync_test(Fault::None, distance);
        result.unwrap();
        assert_eq!(outline(&disk.bytes())[..90], outline(&without_rollbacks.bytes())[..90]);

        let error = sync_test(Fault::Shares(Arc::default()), distance).0.unwrap_err();
        assert_contains(
            error,
            "the state before frame 21 differs at `morale`: recorded 1, but got 0",
        );
    }
}

#[test]
fn a_sync_test_names_what_a_faulty_clone_loses_however_late_it_is_read() {
    #[derive(Default, serde::Serialize, serde::Deserialize)]
    struct Forgetful {
        frame: u64,
        shield: u8,
        #[serde(skip)]
        cache: u8,
        #[serde(skip)]
        sets_shield: bool,
    }
    impl Clone for Forgetful {
        fn clone(&self) -> Self {
            Self { shield: 0, cache: 0, ..*self }
        }
    }
    impl event_core::Simulation for Forgetful {
        type Events = Events;
        fn tick(&mut self, events: &mut Events) {
            match self.frame {
                20 if self.sets_shield => self.shield = 5,
                20 => self.cache = 5,
                40 => events.send(Sound(self.cache)),
                _ => {}
            }
            self.frame += 1;
        }
    }

    for (sets_shield, expected) in
        [(true, "before frame 21 differs at `shield`"), (false, "frame 41 differs at `Sound[0]")]
    {
        for distance in [1, 7] {
            let builder = Builder::new().with_num_players(1).unwrap().with_check_distance(distance);
            let runner = Runner::new(Forgetful { sets_shield, ..Forgetful::default() }).unwrap();
            let ignore = |_: &mut Events, _, _, _| {};
            let mut peer =
                Peer::new(runner, builder.start_synctest_session().unwrap(), ignore).unwrap();
            let error = (0..60).find_map(|_| {
                peer.session().add_local_input(0, 0).unwrap();
                peer.advance().err()
            });
            assert_contains(error.unwrap(), expected);
        }
    }
}

#[test]
fn a_session_that_would_hide_a_desync_or_has_begun_is_refused() {
    let (runner, ignore) = (|| Skirmish::runner(Fault::None), |_: &mut Events, _, _, _| {});
    let alone =
        Builder::new().with_num_players(1).unwrap().add_player(PlayerType::Local, 0).unwrap();
    let session = alone.start_p2p_session(Link::new(0).socket(0)).unwrap();
    assert_contains(
        Peer::new(runner(), session, ignore).unwrap_err(),
        "with_desync_detection_mode",
    );

    let mut session = Builder::new().with_num_players(1).unwrap().start_synctest_session().unwrap();
    session.add_local_input(0, 0).and_then(|()| session.advance_frame()).unwrap();
    assert_contains(Peer::new(runner(), session, ignore).unwrap_err(), "already advanced");
}

#[test]
fn what_goes_past_ggrs_is_an_error() {
    let session = Builder::new().with_num_players(1).unwrap().start_synctest_session().unwrap();
    let mut peer = peer(Skirmish::runner(Fault::None), session);
    assert!(matches!(peer.advance(), Err(PeerError::Ggrs(GgrsError::InvalidRequest { .. }))));
    peer.session().add_local_input(0, 1).unwrap();
    peer.game().inputs().send(keys(1));
    assert_contains(peer.advance().unwrap_err(), "a `Keys` waits");
    peer.game().inputs().clear();
    peer.advance().unwrap();
    peer.game().step().unwrap();
    assert!(matches!(peer.advance(), Err(PeerError::OutOfStep)));
}

#[test]
fn a_frame_that_cannot_run_has_an_error_of_its_own() {
    let start =
        |runner| Link::new(0).player(builder().with_num_players(1).unwrap(), (0, 1), runner);
    let mut peer = start(Skirmish::runner(Fault::None));
    peer.session().add_local_input(0, SWAPS).unwrap();
    assert!(matches!(peer.advance(), Err(PeerError::Recording(_))));
    peer.session().add_local_input(0, 0).unwrap();
    peer.advance().unwrap();

    let mut runner = Skirmish::runner(Fault::None);
    assert!(panics(|| play(&mut runner, [FATAL])));
    let mut peer = start(runner);
    peer.session().add_local_input(0, 0).unwrap();
    assert!(matches!(peer.advance(), Err(PeerError::CannotRun(RecordingError::Panicked))));
}
