//! A server on the runner, and two clients of different builds, over loopback sockets.
//!
//! One client has not been updated. The other cheats: it gives orders in the first one's name, and
//! sends an event that only the server may. At the end the server's recording is replayed.
//!
//! `cargo run --example peers`, and then `eventlog view peers.evlog`.

mod client;
mod game;
mod link;
mod release_1;
mod server;

use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::thread;

use event_core::{Codec, Playback};

use client::Client;
use game::{DropWeapon, Game, GameEvents, Move, Scored};
use link::{Link, Result};

/// It is player 1. Its `Move` is an older version, and the server's build has no `Taunt`.
fn old_client(link: Link) -> Result<Vec<String>> {
    use release_1::{GameEvents, Move, Taunt};
    let mut client = Client::<GameEvents>::join(link, Codec::new()?)?;
    Ok(vec![
        client.turn(|orders| orders.send(Move { player: 1, right: 3 }))?,
        client.turn(|orders| {
            orders.send(Taunt);
            orders.send(Move { player: 1, right: 2 });
        })?,
        client.turn(|_| {})?,
    ])
}

/// It is player 2, and its codec encodes what an honest one refuses.
fn cheating_client(link: Link) -> Result<Vec<String>> {
    let mut client = Client::<GameEvents>::join(link, Codec::new()?.with_all_events())?;
    Ok(vec![
        client.turn(|orders| orders.send(DropWeapon { player: 1 }))?,
        client.turn(|orders| orders.send(Scored { player: 2, points: 1000 }))?,
        client.turn(|orders| orders.send_batch([Move { player: 2, by: (0, 1) }; 50]))?,
    ])
}

/// Returns the game as the server left it, and what the server told each client.
fn play(recording: &Path) -> Result<(Game, [Vec<String>; 2])> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let links = [Link::connect(listener.local_addr()?)?, Link::connect(listener.local_addr()?)?];
    let [first, second] = links;
    let clients = [thread::spawn(|| old_client(first)), thread::spawn(|| cheating_client(second))];

    let game = server::run(&listener, 3, File::create(recording)?)?;
    let [first, second] = clients.map(|client| client.join().expect("a client panicked"));
    Ok((game, [first?, second?]))
}

fn replay(recording: &Path) -> Result<Game> {
    let mut playback = Playback::new(Game::default(), File::open(recording)?)?;
    while playback.step()? {}
    Ok(playback.state().clone())
}

fn main() -> Result<()> {
    let recording = Path::new("peers.evlog");
    let (game, answers) = play(recording)?;
    for (player, answers) in (1..).zip(answers) {
        answers.iter().for_each(|answer| println!("player {player} is told: {answer}"));
    }
    game.players.iter().for_each(|(id, player)| println!("player {id} ends as {player:?}"));
    assert_eq!(replay(recording)?, game);
    println!("{} replays to the same game", recording.display());
    Ok(())
}

#[cfg(test)]
mod tests {
    use event_core::prelude::*;

    use super::*;
    use crate::game::Player;

    #[test]
    fn the_old_client_is_understood_and_the_cheat_harms_only_itself() {
        let recording = tempfile::NamedTempFile::new().unwrap();
        let (game, [old, cheat]) = play(recording.path()).unwrap();
        assert_eq!(game.players[&1], Player { at: (5, 0), is_unarmed: false, points: 1 });
        assert_eq!(game.players[&2], Player { at: (0, 4), is_unarmed: true, points: 0 });
        assert_eq!(old, ["ok", "1 unknown, 0 over the quota", "ok"]);
        assert!(cheat[1].starts_with("refused: `Scored`: the registry marks its inputs"));
        assert_eq!(cheat[2], "0 unknown, 46 over the quota");
        assert_eq!(replay(recording.path()).unwrap(), game);
    }

    #[test]
    fn a_client_from_the_future_learns_what_differs() {
        #[derive(Event, serde::Serialize, serde::Deserialize)]
        #[event(input)]
        struct DropWeapon(u64);
        events!(struct Beta<DropWeapon>);

        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let link = Link::connect(listener.local_addr().unwrap()).unwrap();
        let client = thread::spawn(|| Client::<Beta>::join(link, Codec::new()?).map(drop));
        assert!(server::greet(Link::accept(&listener).unwrap()).is_err());
        let refusal = client.join().unwrap().unwrap_err().to_string();
        assert!(refusal.contains("--> DropWeapon"), "{refusal}");
    }
}
