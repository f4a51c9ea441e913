//! Rollback needs rules that repeat, whatever a peer sends.

use std::thread;
use std::time::Duration;

use event_core::inspect::{Reader, State};
use event_core::{Playback, Runner};
use event_playtest::Playtest;

use crate::game::Duel;
use crate::loopback::Loopback;
use crate::netcode::{Config, connect, send_pad};
use crate::{bot, play};

/// Two bots play over UDP. Returns each one's ending and report.
fn duel(has_desync: bool) -> [(String, Vec<u8>); 2] {
    let [first, second] = [(); 2].map(|()| Loopback::bind(0).unwrap());
    let others = [&second, &first].map(|socket| socket.0.local_addr().unwrap());
    let threads = [(0, first), (1, second)].map(|(me, socket)| {
        thread::spawn(move || {
            let mut peer =
                connect(Duel::new(has_desync && me == 1), me, socket, others[me]).unwrap();
            let ending = play(&mut peer, me, None, Duration::from_micros(200)).unwrap();
            (ending, peer.game().reporter().write_to(Vec::new(), &[]).unwrap())
        })
    });
    threads.map(|thread| thread.join().unwrap())
}

#[test]
fn two_peers_play_to_one_end_and_their_reports_replay() {
    let healths = duel(false).map(|(ending, report)| {
        assert!(ending.starts_with("the duel ended"), "{ending}");
        let mut playback = Playback::new(Duel::new(false), report.as_slice()).unwrap();
        while playback.step().unwrap() {}
        playback.state().fighters.each_ref().map(|fighter| fighter.health)
    });
    assert!(healths[0] == healths[1] && healths[0].contains(&0), "{healths:?}");
}

#[test]
fn the_reports_of_a_planted_desync_name_its_field() {
    let endings = duel(true);
    assert!(endings.iter().any(|(ending, _)| ending == "a desync at frame 110"));
    let [first, second] = endings.map(|(_, report)| {
        let mut reader = Reader::new(std::io::Cursor::new(report)).unwrap();
        State::of(&reader.seek_checkpoint(110).unwrap().unwrap()).unwrap()
    });
    assert_eq!(first.first_difference(&second).unwrap().path, "fighters[1].ammo");
}

#[test]
fn a_rollback_changes_nothing() {
    let builder = ggrs::SessionBuilder::<Config>::new().with_check_distance(7);
    let (runner, session) =
        (Runner::new(Duel::new(false)).unwrap(), builder.start_synctest_session().unwrap());
    let mut peer = event_ggrs::Peer::new(runner, session, send_pad).unwrap();
    for frame in 0..600 {
        (0..2)
            .for_each(|player| peer.session().add_local_input(player, bot(frame, player)).unwrap());
        peer.advance().unwrap();
    }
    assert!(peer.game().state().fighters.iter().any(|fighter| fighter.health < 9));
}

#[test]
fn no_input_breaks_the_duel() {
    let report = Playtest::new(|_| Duel::new(false)).frames(5_000).explore().unwrap();
    report.assert_passed();
    assert_eq!(report.never_seen(), [""; 0]);
}

#[test]
fn the_same_inputs_give_the_same_duel() {
    Playtest::new(|_| Duel::new(false)).frames(3_000).check_determinism().unwrap().assert_passed();
}
