//! Rollback under ggrs: a sync test, which rolls back seven frames on every frame and compares
//! checksums. Run it with `cargo run --example rollback`.

mod game;
#[cfg(test)]
mod network_test;
#[cfg(test)]
mod playtests;
mod snapshot;

use std::error::Error;

use event_core::EffectGate;
use ggrs::{GgrsRequest, PredictRepeatLast, SessionBuilder};

use game::Sound;
use snapshot::Match;

const CHECK_DISTANCE: u64 = 7;

struct Config;

impl ggrs::Config for Config {
    type Input = bool;
    type InputPredictor = PredictRepeatLast;
    type State = Match;
    type Address = usize;
}

/// Does what ggrs asks, and calls `simulated` after each frame, resimulated ones too.
fn handle(
    game: &mut Match,
    requests: Vec<GgrsRequest<Config>>,
    restore: fn(&mut Match, &Match),
    mut simulated: impl FnMut(u64, &Match),
) -> Result<(), Box<dyn Error>> {
    for request in requests {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                cell.save(frame, Some(game.clone()), Some(game.checksum()?.into()));
            }
            GgrsRequest::LoadGameState { cell, .. } => {
                restore(game, &*cell.data().ok_or("ggrs asked for a frame that was not saved")?);
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                game.advance(inputs.into_iter().map(|(fires, _)| fires));
                simulated(game.duel.frame - 1, game);
            }
        }
    }
    Ok(())
}

/// Returns the final state, and how many sounds were played.
fn sync_test(
    frames: u64,
    restore: fn(&mut Match, &Match),
) -> Result<(Match, usize), Box<dyn Error>> {
    let builder = SessionBuilder::<Config>::new().with_check_distance(CHECK_DISTANCE as usize);
    let mut session = builder.start_synctest_session()?;
    let (mut game, mut rng) = (Match::default(), fastrand::Rng::with_seed(1));
    // The gate is not part of the snapshot: it remembers what rollbacks make the game forget.
    let (mut gate, mut sounds) = (EffectGate::predicted(|&sound: &Sound| sound), 0);

    for frame in 0..frames {
        for player in 0..2 {
            session.add_local_input(player, rng.u8(..4) == 0)?;
        }
        handle(&mut game, session.advance_frame()?, restore, |frame, game| {
            gate.submit(frame, game.events.read::<Sound>());
        })?;
        if let Some(settled) = frame.checked_sub(CHECK_DISTANCE) {
            gate.confirm(settled);
        }
        sounds += gate.drain().count();
    }
    Ok((game, sounds))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (game, sounds) = sync_test(10_000, Match::restore)?;
    println!(
        "{} frames in sync; score {:?}; {sounds} sounds, each played once",
        game.duel.frame, game.duel.score
    );
    Ok(())
}

#[test]
fn ten_thousand_frames_stay_in_sync_and_equal_a_game_on_the_runner() {
    let (game, sounds) = sync_test(10_000, Match::restore).unwrap();

    let mut runner = event_core::Runner::new(game::Duel::default()).unwrap();
    let (mut rng, mut plain_sounds) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..10_000 {
        runner.inputs().send_batch(game::shots([(); 2].map(|()| rng.u8(..4) == 0)));
        runner.step().unwrap();
        plain_sounds += runner.events().read::<Sound>().len();
    }
    let plain = snapshot::checksum(runner.state(), runner.events());
    assert_eq!((game.checksum(), sounds), (plain, plain_sounds));
    assert!(game.duel.score.iter().all(|&score| score > 2000));
}

#[test]
fn leaving_the_timers_out_of_the_snapshot_is_caught() {
    let error = sync_test(100, Match::restore_without_timers).err().unwrap();
    assert!(
        matches!(error.downcast_ref(), Some(ggrs::GgrsError::MismatchedChecksum { .. })),
        "{error}"
    );
}
