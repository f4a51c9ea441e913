//! All that makes the duel a network game.

use std::net::SocketAddr;

use anyhow::Result;
use event_core::Runner;
use ggrs::{DesyncDetection, P2PSession, PlayerType, SessionBuilder};

use crate::game::{Duel, DuelEvents, Pad, Pressed};
use crate::loopback::Loopback;

pub struct Config;

impl ggrs::Config for Config {
    type Input = Pad;
    // A terminal gives presses and no held keys, so the best guess is that the other player does nothing.
    type InputPredictor = ggrs::PredictDefault;
    type State = ();
    type Address = SocketAddr;
}

pub type Peer = event_ggrs::Peer<Duel, P2PSession<Config>>;

pub fn connect(duel: Duel, me: usize, socket: Loopback, other: SocketAddr) -> Result<Peer> {
    let session = SessionBuilder::new()
        .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
        .add_player(PlayerType::Local, me)?
        .add_player(PlayerType::Remote(other), 1 - me)?
        .start_p2p_session(socket)?;
    Ok(Peer::new(Runner::new(duel)?, session, send_pad)?)
}

pub fn send_pad(inputs: &mut DuelEvents, player: usize, pad: Pad, _is_connected: bool) {
    if pad != Pad::Idle {
        inputs.send(Pressed { player, pad });
    }
}
