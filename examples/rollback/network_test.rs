//! Two peers in one process, over a link with delay and loss, so that rollbacks really happen.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use event_core::{Effect, EffectGate, Playback, Recorder};
use ggrs::{
    GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType, SessionBuilder, SessionState,
};

use crate::game::{Duel, DuelEvents, Sound};
use crate::snapshot::{Match, checksum};
use crate::{Config, handle};

const FRAMES: u64 = 600;

struct Link {
    now: u64,
    rng: fastrand::Rng,
    /// Each message with its time of arrival and its receiver.
    in_flight: Vec<(u64, usize, Message)>,
}

struct Socket(usize, Rc<RefCell<Link>>);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let link = &mut *self.1.borrow_mut();
        if link.rng.u8(..10) > 0 {
            link.in_flight.push((link.now + link.rng.u64(1..6), *to, message.clone()));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let link = &mut *self.1.borrow_mut();
        let arrived =
            link.in_flight.extract_if(.., |&mut (at, to, _)| at <= link.now && to == self.0);
        arrived.map(|(_, _, message)| (1 - self.0, message)).collect()
    }
}

struct Peer {
    player: usize,
    session: P2PSession<Config>,
    game: Match,
    rollbacks: usize,
    confirmed: EffectGate<Sound>,
    predicted: EffectGate<Sound, Sound>,
    /// The latest simulation of each frame, kept until it is confirmed and recorded.
    unrecorded: BTreeMap<u64, Match>,
    recorder: Recorder<DuelEvents, Vec<u8>>,
    recorded_checksum: u64,
}

impl Peer {
    fn new(player: usize, link: &Rc<RefCell<Link>>) -> Self {
        let session = (SessionBuilder::new().with_disconnect_timeout(Duration::from_secs(600)))
            .add_player(PlayerType::Local, player)
            .and_then(|builder| builder.add_player(PlayerType::Remote(1 - player), 1 - player))
            .and_then(|builder| builder.start_p2p_session(Socket(player, Rc::clone(link))));
        Self {
            player,
            session: session.unwrap(),
            game: Match::default(),
            rollbacks: 0,
            confirmed: EffectGate::confirmed(),
            predicted: EffectGate::predicted(|&sound| sound),
            unrecorded: BTreeMap::new(),
            recorder: Recorder::seekable(Vec::new(), &[]).unwrap(),
            recorded_checksum: 0,
        }
    }

    fn tick(&mut self) {
        self.session.poll_remote_clients();
        if self.session.current_state() != SessionState::Running {
            return;
        }
        let fires =
            fastrand::Rng::with_seed(self.game.duel.frame * 2 + self.player as u64).u8(..4) == 0;
        self.session.add_local_input(self.player, fires).unwrap();
        let requests = self.session.advance_frame().unwrap();
        self.rollbacks +=
            requests.iter().filter(|r| matches!(r, GgrsRequest::LoadGameState { .. })).count();
        let simulated = |frame, game: &Match| {
            if frame < FRAMES {
                self.confirmed.submit(frame, game.events.read::<Sound>());
                self.predicted.submit(frame, game.events.read::<Sound>());
                self.unrecorded.insert(frame, game.clone());
            }
        };
        handle(&mut self.game, requests, Match::restore, simulated).unwrap();

        let Ok(confirmed) = u64::try_from(self.session.confirmed_frame()) else { return };
        self.confirmed.confirm(confirmed);
        self.predicted.confirm(confirmed);
        while self.recorder.frames() <= confirmed
            && let Some(game) = self.unrecorded.remove(&self.recorder.frames())
        {
            self.recorder.record(&game.events).unwrap();
            self.recorded_checksum = game.checksum().unwrap();
        }
    }
}

/// What was played and not cancelled, and how many were cancelled.
fn heard(effects: impl Iterator<Item = Effect<Sound>>) -> (Vec<(u64, Sound)>, usize) {
    let (mut sounds, mut cancelled) = (Vec::new(), 0);
    for effect in effects {
        match effect {
            Effect::Play { frame, event } => sounds.push((frame, event)),
            Effect::Cancel { frame, event } => {
                sounds.remove(sounds.iter().position(|&sound| sound == (frame, event)).unwrap());
                cancelled += 1;
            }
        }
    }
    sounds.sort_unstable();
    (sounds, cancelled)
}

#[test]
fn two_peers_agree_on_the_state_the_sounds_and_the_recording() {
    let link = Rc::new(RefCell::new(Link {
        now: 0,
        rng: fastrand::Rng::with_seed(3),
        in_flight: Vec::new(),
    }));
    let mut peers = [0, 1].map(|player| Peer::new(player, &link));
    // ggrs resends by the wall clock, so a lost handshake takes real time.
    let deadline = Instant::now() + Duration::from_secs(120);
    while peers.iter().any(|peer| peer.recorder.frames() < FRAMES) {
        assert!(Instant::now() < deadline, "the peers are stuck");
        link.borrow_mut().now += 1;
        peers.iter_mut().for_each(Peer::tick);
    }

    let [first, second] = peers.map(|mut peer| {
        let recording = peer.recorder.finish().unwrap();
        let mut playback = Playback::new(Duel::default(), recording.as_slice()).unwrap();
        let mut sounds = Vec::new();
        while playback.step().unwrap() {
            let heard = playback.events().read::<Sound>().iter();
            sounds.extend(heard.map(|&sound| (playback.frame() - 1, sound)));
        }
        sounds.sort_unstable();
        assert_eq!(checksum(playback.state(), playback.events()), Ok(peer.recorded_checksum));

        assert_eq!(heard(peer.confirmed.drain()), (sounds.clone(), 0));
        let (predicted, cancelled) = heard(peer.predicted.drain());
        assert_eq!(predicted, sounds);
        assert!(peer.rollbacks > 50 && cancelled > 10, "{} {cancelled}", peer.rollbacks);
        (peer.recorded_checksum, sounds)
    });
    assert_eq!(first, second);
}
