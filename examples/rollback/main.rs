//! Rollback under ggrs: a sync test, which rolls back seven frames on every frame and compares
//! checksums. Run it with `cargo run --example rollback`.

mod game;
#[cfg(test)]
mod network_test;

use std::error::Error;

use event_core::EffectGate;
use ggrs::{GgrsRequest, PredictRepeatLast, SessionBuilder};

use game::{Duel, Sound};

const CHECK_DISTANCE: u64 = 7;

struct Config;

impl ggrs::Config for Config {
    type Input = bool;
    type InputPredictor = PredictRepeatLast;
    type State = Duel;
    type Address = usize;
}

/// Does what ggrs asks, and calls `simulated` after each frame, resimulated ones too.
fn handle(
    duel: &mut Duel,
    requests: Vec<GgrsRequest<Config>>,
    restore: fn(&mut Duel, &Duel),
    mut simulated: impl FnMut(u64, &Duel),
) -> Result<(), Box<dyn Error>> {
    for request in requests {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                cell.save(frame, Some(duel.clone()), Some(duel.checksum()?.into()));
            }
            GgrsRequest::LoadGameState { cell, .. } => {
                restore(duel, &*cell.data().ok_or("ggrs asked for a frame that was not saved")?);
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                duel.send_inputs(inputs.into_iter().map(|(fires, _)| fires));
                duel.advance();
                simulated(duel.frame - 1, duel);
            }
        }
    }
    Ok(())
}

/// Returns the final state, and how many sounds were played.
fn sync_test(frames: u64, restore: fn(&mut Duel, &Duel)) -> Result<(Duel, usize), Box<dyn Error>> {
    let builder = SessionBuilder::<Config>::new().with_check_distance(CHECK_DISTANCE as usize);
    let mut session = builder.start_synctest_session()?;
    let (mut duel, mut rng) = (Duel::default(), fastrand::Rng::with_seed(1));
    // The gate is not part of the snapshot: it remembers what rollbacks make the game forget.
    let (mut gate, mut sounds) = (EffectGate::predicted(|&sound: &Sound| sound), 0);

    for frame in 0..frames {
        for player in 0..2 {
            session.add_local_input(player, rng.u8(..4) == 0)?;
        }
        handle(&mut duel, session.advance_frame()?, restore, |frame, duel| {
            gate.submit(frame, duel.events.read::<Sound>());
        })?;
        if let Some(settled) = frame.checked_sub(CHECK_DISTANCE) {
            gate.confirm(settled);
        }
        sounds += gate.drain().count();
    }
    Ok((duel, sounds))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (duel, sounds) = sync_test(10_000, Duel::restore)?;
    println!(
        "{} frames in sync; score {:?}; {sounds} sounds, each played once",
        duel.frame, duel.score
    );
    Ok(())
}

#[test]
fn ten_thousand_frames_stay_in_sync_and_equal_a_game_without_rollback() {
    let (duel, sounds) = sync_test(10_000, Duel::restore).unwrap();

    let (mut plain, mut rng, mut plain_sounds) = (Duel::default(), fastrand::Rng::with_seed(1), 0);
    for _ in 0..10_000 {
        plain.send_inputs([(); 2].map(|()| rng.u8(..4) == 0).into_iter());
        plain.advance();
        plain_sounds += plain.events.read::<Sound>().len();
    }
    assert_eq!((duel.checksum(), sounds), (plain.checksum(), plain_sounds));
    assert!(duel.score.iter().all(|&score| score > 2000));
}

#[test]
fn leaving_the_timers_out_of_the_snapshot_is_caught() {
    let error = sync_test(100, Duel::restore_without_timers).err().unwrap();
    assert!(
        matches!(error.downcast_ref(), Some(ggrs::GgrsError::MismatchedChecksum { .. })),
        "{error}"
    );
}
