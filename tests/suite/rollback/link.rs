//! Peers in one process, over a link with delay and loss, so that rollbacks really happen.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use event_core::Runner;
use event_ggrs::{Peer, Session};
use ggrs::{
    DesyncDetection, GgrsEvent, Message, NonBlockingSocket, P2PSession, PlayerType, SessionBuilder,
    SessionState,
};

use super::game::{Events, GONE, Keys, Skirmish};

#[derive(Debug)]
pub struct Config;

impl ggrs::Config for Config {
    type Input = u8;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = ();
    type Address = usize;
}

pub type Player = Peer<Skirmish, P2PSession<Config>>;
pub type Builder = SessionBuilder<Config>;

struct Wire {
    now: u64,
    rng: fastrand::Rng,
    /// Whether a tenth of the messages are lost.
    is_lossy: bool,
    /// Whether `is_lossy` is set once all players run.
    may_lose: bool,
    /// Each message with its time of arrival, its sender and its receiver.
    in_flight: Vec<(u64, usize, usize, Message)>,
}

#[derive(Clone)]
pub struct Link(Rc<RefCell<Wire>>);

pub struct Socket(usize, Link);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let wire = &mut *self.1.0.borrow_mut();
        if !wire.is_lossy || wire.rng.u8(..10) > 0 {
            wire.in_flight.push((wire.now + wire.rng.u64(1..6), self.0, *to, message.clone()));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let wire = &mut *self.1.0.borrow_mut();
        let arrived =
            wire.in_flight.extract_if(.., |&mut (at, _, to, _)| at <= wire.now && to == self.0);
        arrived.map(|(_, from, _, message)| (from, message)).collect()
    }
}

pub fn builder() -> Builder {
    (Builder::new().with_desync_detection_mode(DesyncDetection::On { interval: 10 }))
        .with_disconnect_timeout(Duration::from_secs(600))
        .with_disconnect_notify_delay(Duration::from_secs(500))
}

pub fn peer<N: Session<Config = Config>>(
    runner: Runner<Skirmish>,
    session: N,
) -> Peer<Skirmish, N> {
    let send = |inputs: &mut Events, player, pad, is_connected| {
        inputs.send(Keys { player: player as u8, pad: if is_connected { pad } else { GONE } });
    };
    Peer::new(runner, session, send).unwrap()
}

/// It changes every few frames, so that some guesses are right.
pub fn pad(frame: u64, player: usize) -> u8 {
    fastrand::Rng::with_seed(frame / 3 * 4 + player as u64).u8(..100)
}

impl Link {
    /// It loses nothing until all peers run, since ggrs repeats a handshake by the wall clock.
    pub fn new(seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        Self(Rc::new(RefCell::new(Wire {
            now: 0,
            rng,
            is_lossy: false,
            may_lose: true,
            in_flight: Vec::new(),
        })))
    }

    pub fn allow_loss(&self, may_lose: bool) {
        self.0.borrow_mut().may_lose = may_lose;
    }

    pub fn socket(&self, address: usize) -> Socket {
        Socket(address, self.clone())
    }

    pub fn player(
        &self,
        builder: Builder,
        (me, players): (usize, usize),
        runner: Runner<Skirmish>,
    ) -> Player {
        let kind =
            |player| if player == me { PlayerType::Local } else { PlayerType::Remote(player) };
        let builder =
            (0..players).fold(builder, |it, player| it.add_player(kind(player), player).unwrap());
        peer(runner, builder.start_p2p_session(self.socket(me)).unwrap())
    }

    /// Calls `turn` once for each tick of the link's clock, until it returns `true`.
    #[track_caller]
    pub fn run_until(&self, mut turn: impl FnMut() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !turn() {
            assert!(Instant::now() < deadline, "the peers are stuck");
            self.0.borrow_mut().now += 1;
        }
    }

    /// Has each player take a turn. Returns their events, each with its player.
    pub fn turn(&self, players: &mut [Player]) -> Vec<(usize, GgrsEvent<Config>)> {
        if players.iter_mut().all(|peer| peer.session().current_state() == SessionState::Running) {
            let wire = &mut *self.0.borrow_mut();
            wire.is_lossy = wire.may_lose;
        }
        let mut news = Vec::new();
        for (me, peer) in players.iter_mut().enumerate() {
            let pad = pad(peer.session().current_frame() as u64, me);
            peer.session().add_local_input(me, pad).unwrap();
            news.extend(peer.advance().unwrap().into_iter().map(|event| (me, event)));
        }
        news
    }
}
