//! Runs the game in lockstep with its clients, and trusts none of them.

use std::fs::File;
use std::net::TcpListener;

use event_core::{Codec, EventOf, EventSink, Runner, Schema};

use crate::game::{DropWeapon, Game, GameEvents, Move, Scored};
use crate::link::{Link, Result};

const PLAYERS: usize = 2;
const ORDERS_PER_FRAME: u32 = 4;

/// An event that names a player. A new event does not compile until it says which field that is.
trait ByPlayer {
    fn player(&mut self) -> &mut u8;
}

macro_rules! by_player {
    ($($event:ty),*) => {$(
        impl ByPlayer for $event {
            fn player(&mut self) -> &mut u8 {
                &mut self.player
            }
        }
    )*};
}

by_player!(Move, DropWeapon, Scored);

/// Takes one client's orders for one frame, in that client's name whatever they say.
struct Orders<'a> {
    sender: u8,
    left: u32,
    inputs: &'a mut GameEvents,
}

impl<E: ByPlayer + EventOf<GameEvents>> EventSink<E> for Orders<'_> {
    fn put(&mut self, order: E) {
        _ = self.try_put(order);
    }

    fn try_put(&mut self, mut order: E) -> std::result::Result<(), E> {
        let Some(left) = self.left.checked_sub(1) else { return Err(order) };
        (self.left, *order.player()) = (left, self.sender);
        self.inputs.try_send(order)
    }
}

/// With a codec for each connection, a stranger's schema is gone when the stranger is.
pub struct Connection {
    link: Link,
    codec: Codec<GameEvents>,
}

/// Takes a client whose build this one can read, and tells any other why not.
pub fn greet(mut link: Link) -> Result<Connection> {
    let mut codec = Codec::new()?.skipping_unknown();
    let accepted = Schema::from_json(link.receive()?).and_then(|schema| codec.accept(&schema));
    link.send(accepted.as_ref().map_or_else(ToString::to_string, |()| String::new()))?;
    accepted?;
    Ok(Connection { link, codec })
}

impl Connection {
    fn take_orders(&mut self, sender: u8, inputs: &mut GameEvents) -> Result<()> {
        let (packet, skipped) = (self.link.receive()?, self.codec.skipped());
        let mut orders = Orders { sender, left: ORDERS_PER_FRAME, inputs };
        let decoded = self.codec.decode_into(&packet, &mut orders);
        self.link.send(match (decoded, self.codec.skipped() - skipped) {
            (Ok(0), 0) => "ok".to_owned(),
            (Ok(surplus), unknown) => format!("{unknown} unknown, {surplus} over the quota"),
            (Err(error), _) => format!("refused: {error}"),
        })
    }
}

pub fn run(listener: &TcpListener, frames: u32, recording: File) -> Result<Game> {
    let mut connections = Vec::new();
    while connections.len() < PLAYERS {
        match greet(Link::accept(listener)?) {
            Ok(connection) => connections.push(connection),
            Err(error) => eprintln!("a client was turned away: {error}"),
        }
    }
    let mut runner = Runner::new(Game::default())?;
    runner.record_to(recording, &[])?;
    for _ in 0..frames {
        for (sender, connection) in (1..).zip(&mut connections) {
            connection.take_orders(sender, runner.inputs())?;
        }
        // A full disk ends the recording, and not the match.
        if let Err(error) = runner.step() {
            eprintln!("{error}");
        }
    }
    let game = runner.state().clone();
    runner.finish()?;
    Ok(game)
}
