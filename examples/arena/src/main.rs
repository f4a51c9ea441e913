//! A small game on event-core, made of plugins that own their events and never see the game.
//!
//! Read `events.rs` first, then `game.rs`, then a plugin in `crates/`. The library runs the
//! frames, records them and replays them.

mod announcing;
mod autopilot;
#[cfg(test)]
mod bare_queues;
mod controls;
mod events;
#[cfg(all(test, feature = "trace"))]
mod flow_graph;
mod game;
#[cfg(test)]
mod playtests;
#[cfg(test)]
mod replays;
mod session;
mod spawning;
mod terminal;
mod ui;
mod undo;

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;

use game::Rules;
use session::Session;

/// How long the autopilot plays if nobody says.
const DEFAULT_FRAMES: u64 = 2000;

/// Shoot the hunters, and mind the barrels. Arrows or WASD move, space fires, u undoes, p pauses, q quits.
///
/// With --frames, --headless or no terminal, the game runs at full speed and prints a summary. An
/// autopilot plays, unless it is a replay.
#[derive(Parser)]
struct Args {
    /// The same seed and the same keys give the same game
    #[arg(long, default_value_t = 1, conflicts_with = "replay")]
    seed: u64,
    /// Run this many frames without a display
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Run without a display
    #[arg(long)]
    headless: bool,
    /// Record the game to this file
    #[arg(long, value_name = "FILE", conflicts_with = "replay")]
    record: Option<PathBuf>,
    /// Replay and verify this recording: p pauses, left and right step, up and down jump, t takes over
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Start the replay at this frame, by way of the last checkpoint before it
    #[arg(long, value_name = "FRAME", requires = "replay", conflicts_with_all = ["seed", "record"])]
    from: Option<u64>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut session = match &args.replay {
        Some(path) => (File::open(path).map_err(anyhow::Error::from))
            .and_then(|file| Session::replay(file, Rules::default()))
            .with_context(|| format!("cannot replay {path:?}"))?,
        None => Session::play(args.seed)?,
    };
    if let (Session::Playing(runner, _), Some(path)) = (&mut session, &args.record) {
        (File::create(path).map_err(Into::into))
            .and_then(|file| runner.record_to(file, &[("seed", &args.seed.to_string())]))
            .with_context(|| format!("cannot record to {path:?}"))?;
    }
    if let (Session::Replaying(playback), Some(frame)) = (&mut session, args.from) {
        playback.seek(frame).with_context(|| format!("cannot start from frame {frame}"))?;
    }

    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let played = if has_terminal && !args.headless && args.frames.is_none() {
        terminal::run(&mut session)
    } else {
        let default = if args.replay.is_some() { u64::MAX } else { DEFAULT_FRAMES };
        autopilot::run(&mut session, args.frames.unwrap_or(default))
    };

    // The summary is worth having after an error too: it shows how far a replay got.
    let (game, events) = session.view();
    writeln!(io::stdout(), "{}", game.summary(events)?)?;
    played?;
    if let Session::Playing(mut runner, trouble) = session {
        trouble.map_or_else(|| runner.finish(), Err).context("the game was not recorded whole")?;
    }
    Ok(())
}
