//! Two peers under ggrs, which record their match. Their packets take eight frames to arrive.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Sink};
use std::rc::Rc;
use std::time::Duration;

use event_core::{Checksum, Recorder, Runner, Simulation};
use event_ggrs::Peer;
use ggrs::{
    DesyncDetection, GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType,
    SessionBuilder, SessionState,
};

use super::game::{Events, Game, Pressed};
use crate::harness::{Contender, header, row};

const LAG: u64 = 8;
const CHECKSUM_INTERVAL: u32 = 60;
/// A runner takes one checkpoint in this many frames, which a median of single frames would leave out.
const FRAMES: u64 = 600;

struct Config;

impl ggrs::Config for Config {
    type Input = u8;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = (Game, Events);
    type Address = usize;
}

type Session = P2PSession<Config>;

#[derive(Default)]
struct Link {
    now: u64,
    /// For each receiver, its messages with their times of arrival.
    in_flight: [VecDeque<(u64, Message)>; 2],
}

struct Socket(usize, Rc<RefCell<Link>>);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, &to: &usize) {
        let link = &mut *self.1.borrow_mut();
        link.in_flight[to].push_back((link.now + LAG, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let Link { now, in_flight } = &mut *self.1.borrow_mut();
        let arrived = in_flight[self.0].partition_point(|(at, _)| at <= now);
        in_flight[self.0].drain(..arrived).map(|(_, message)| (1 - self.0, message)).collect()
    }
}

/// Runs one frame with this input of the local player, and returns the game's sum.
type Player = Box<dyn FnMut(usize, u8) -> u64>;

fn pressed(player: usize, amount: u8) -> Pressed {
    Pressed { unit: player as u32, amount }
}

fn with_peer(game: Game, session: Session) -> Player {
    let mut runner = Runner::new(game).unwrap();
    runner.record_to(io::sink(), &[]).unwrap();
    let send = |inputs: &mut Events, player, pad, _| inputs.send(pressed(player, pad));
    let mut peer = Peer::new(runner, session, send).unwrap();
    Box::new(move |me, pad| {
        peer.session().add_local_input(me, pad).unwrap();
        peer.advance().unwrap();
        peer.game().state().sum
    })
}

/// A loop of the game's own, with a checksum in each frame that is a multiple of `PERIOD`.
fn by_hand<const PERIOD: u32>(mut game: Game, mut session: Session) -> Player {
    let (mut events, mut unrecorded, mut next) = (Events::new(), BTreeMap::new(), 0);
    let mut recorder = Recorder::<Events, Sink>::new(io::sink()).unwrap();
    Box::new(move |me, pad| {
        session.add_local_input(me, pad).unwrap();
        for request in session.advance_frame().unwrap() {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let checksum = (frame as u32).is_multiple_of(PERIOD).then(|| {
                        Checksum::new()
                            .events(&events)
                            .unwrap()
                            .value(&game)
                            .unwrap()
                            .finish()
                            .into()
                    });
                    cell.save(frame, Some((game.clone(), events.clone())), checksum);
                }
                GgrsRequest::LoadGameState { cell, frame } => {
                    let saved = cell.data().unwrap();
                    game.clone_from(&saved.0);
                    events.restore(&saved.1);
                    next = frame as u64;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    events.send_batch(
                        inputs.iter().enumerate().map(|(player, it)| pressed(player, it.0)),
                    );
                    events.swap_buffers();
                    game.tick(&mut events);
                    unrecorded.insert(next, events.clone());
                    next += 1;
                }
            }
        }
        while recorder.frames() as i32 <= session.confirmed_frame()
            && let Some(events) = unrecorded.remove(&recorder.frames())
        {
            recorder.record(&events).unwrap();
        }
        session.events().for_each(drop);
        game.sum
    })
}

/// A pad that changes in every frame makes every guess wrong, so each frame goes back by `LAG`.
fn a_match(
    units: u32,
    is_changing: bool,
    player: fn(Game, Session) -> Player,
) -> Contender<'static> {
    let link = Rc::new(RefCell::new(Link::default()));
    let mut sessions = [0, 1].map(|me| {
        (SessionBuilder::new().with_max_prediction_window(LAG as usize + 2))
            .with_desync_detection_mode(DesyncDetection::On { interval: CHECKSUM_INTERVAL })
            .with_disconnect_timeout(Duration::from_secs(600))
            .with_disconnect_notify_delay(Duration::from_secs(500))
            .add_player(PlayerType::Local, me)
            .and_then(|builder| builder.add_player(PlayerType::Remote(1 - me), 1 - me))
            .and_then(|builder| builder.start_p2p_session(Socket(me, Rc::clone(&link))))
            .unwrap()
    });
    while sessions.iter().any(|session| session.current_state() != SessionState::Running) {
        link.borrow_mut().now += 1;
        sessions.iter_mut().for_each(Session::poll_remote_clients);
    }
    let (mut players, mut pad) = (sessions.map(|session| player(Game::new(units), session)), 0_u8);
    Box::new(move || {
        let frames = (0..FRAMES).map(|_| {
            link.borrow_mut().now += 1;
            pad = pad.wrapping_add(is_changing.into());
            players[0](0, pad) + players[1](1, pad)
        });
        frames.sum()
    })
}

pub fn run() {
    header(
        "600 frames of two peers",
        &["a loop with a `Recorder`", "the same, with only the checksums that are compared"],
    );
    for (name, is_changing) in [("each goes back by 8", true), ("none goes back", false)] {
        for units in [8, 10_000] {
            let players = [with_peer, by_hand::<1>, by_hand::<CHECKSUM_INTERVAL>];
            row(
                &format!("{units} units, {name}"),
                players.map(|it| a_match(units, is_changing, it)),
            );
        }
    }
}
