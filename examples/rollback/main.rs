//! A duel under ggrs, for two terminals on one machine. Read `netcode.rs`, and then `play` below.
//!
//! Run `cargo run --example rollback -- 0` in one terminal, and the same with `1` in another.

mod game;
mod loopback;
mod netcode;
mod screen;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};
use std::{panic, thread};

use anyhow::{Context, Result};
use clap::Parser;
use event_core::{EffectGate, Reporter};
use ggrs::GgrsEvent;

use game::{Duel, Pad, Sound};
use loopback::Loopback;
use netcode::Peer;
use screen::Screen;

const TICK: Duration = Duration::from_micros(16_667);
/// The other peer may still need our last inputs, to confirm the end for itself.
const FRAMES_AFTER_THE_END: u32 = 30;

/// A duel for two terminals. Up and down move, space fires, q quits. With no terminal, a bot plays.
///
/// However the duel ends, it is written to duel-0.evlog or duel-1.evlog.
#[derive(Parser)]
struct Args {
    /// Which player you are
    #[arg(value_parser = clap::value_parser!(u16).range(0..=1))]
    player: u16,
    /// Plant a bug in this peer, which parts it from the other
    #[arg(long)]
    desync: bool,
    /// The UDP port of player 0, on 127.0.0.1. Player 1 has the next
    #[arg(long, default_value_t = 7500, value_parser = clap::value_parser!(u16).range(1..65535))]
    port: u16,
}

fn main() -> Result<()> {
    let Args { player, desync, port } = Args::parse();
    let (own_port, other) = (port + player, Loopback::address(port + 1 - player));
    let socket = Loopback::bind(own_port).with_context(|| format!("cannot use port {own_port}"))?;
    let mut peer = netcode::connect(Duel::new(desync), player.into(), socket, other)?;

    let (reporter, print) = (peer.game().reporter(), panic::take_hook());
    panic::set_hook(Box::new(move |panic| {
        print(panic);
        write_report(&reporter, player).unwrap_or_else(|error| eprintln!("{error:#}"));
    }));

    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let screen = has_terminal.then(Screen::open).transpose()?;
    let ending = play(&mut peer, player.into(), screen, TICK);
    write_report(&peer.game().reporter(), player)?;
    println!("{}; see duel-{player}.evlog", ending?);
    Ok(())
}

/// Returns how the duel ended.
fn play(peer: &mut Peer, me: usize, mut screen: Option<Screen>, tick: Duration) -> Result<String> {
    let mut sounds = screen
        .is_some()
        .then(|| peer.game().effects(EffectGate::predicted(|&sound: &Sound| sound)));
    let (mut next_tick, mut frames_left) = (Instant::now(), FRAMES_AFTER_THE_END);
    while frames_left > 0 {
        let pad = match &mut screen {
            Some(screen) => screen.pad()?,
            None => Some(bot(peer.game().frame(), me)),
        };
        let Some(pad) = pad else { return Ok("you left".into()) };
        // A guess may still be taken back, so only the confirmed game can end the duel.
        let is_over = peer.game().confirmed_state().is_over();
        frames_left -= u32::from(is_over);

        peer.session().add_local_input(me, pad)?;
        for news in peer.advance()? {
            match news {
                GgrsEvent::DesyncDetected { frame, .. } => {
                    return Ok(format!("a desync at frame {frame}"));
                }
                GgrsEvent::Disconnected { .. } if !is_over => {
                    return Ok("the other player left".into());
                }
                GgrsEvent::WaitRecommendation { skip_frames } => next_tick += tick * skip_frames,
                _ => {}
            }
        }

        if let (Some(screen), Some(sounds)) = (&mut screen, &mut sounds) {
            screen.play(sounds);
            screen.draw(peer.game().state(), me)?;
        }
        next_tick = (next_tick + tick).max(Instant::now());
        thread::sleep(next_tick.saturating_duration_since(Instant::now()));
    }
    let fighters = &peer.game().confirmed_state().fighters;
    Ok(format!("the duel ended {} to {}", fighters[me].health, fighters[1 - me].health))
}

fn bot(frame: u64, me: usize) -> Pad {
    let roll = fastrand::Rng::with_seed(2 * frame + me as u64).usize(..40);
    [Pad::Up, Pad::Down, Pad::Fire, Pad::Fire].get(roll).copied().unwrap_or_default()
}

fn write_report(reporter: &Reporter, player: u16) -> Result<()> {
    let path = format!("duel-{player}.evlog");
    let file = File::create(&path).with_context(|| format!("cannot write {path}"))?;
    reporter.write_to(file, &[])?;
    Ok(())
}
