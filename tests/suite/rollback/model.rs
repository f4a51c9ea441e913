//! Random steps, rewinds and confirms, against a plain runner that gets only the final inputs.

use event_core::{EffectGate, Rollback, Runner};
use fastrand::Rng;

use super::game::{Fault, Keys, Skirmish, Sound, checksum, heard, play, sounds_before};
use crate::runner::scripted::{Disk, replayed, report};

/// Some runners have so little memory that checkpoints come early, and some are in mid-game.
fn runner(seed: u64) -> (Runner<Skirmish>, Disk) {
    let mut runner =
        Skirmish::runner(Fault::None).with_checkpoint_period([1, 7, 600][seed as usize % 3]);
    if seed % 4 == 1 {
        runner = runner.with_memory(0);
    }
    play(&mut runner, 0..seed as u8 % 5);
    let disk = Disk::under(&mut runner);
    (runner, disk)
}

fn random_keys(rng: &mut Rng) -> Vec<Keys> {
    Vec::from_iter((0..rng.u8(..4)).map(|player| Keys { player, pad: rng.u8(..100) }))
}

#[test]
fn the_state_the_effects_and_the_file_are_those_of_a_plain_runner() {
    let mut cancelled = 0;
    for seed in 0..24 {
        let ((mut plain, plain_disk), (runner, disk)) = (runner(seed), runner(seed));
        let (mut game, mut rng) = (Rollback::new(runner), Rng::with_seed(seed));
        let mut predicted = game.effects(EffectGate::predicted(|&sound: &Sound| sound));
        let mut confirmed = game.effects(EffectGate::<Sound>::confirmed());
        let (mut guesses, mut sounds) = (Vec::<Vec<Keys>>::new(), Vec::new());

        for round in (0..250).rev() {
            match if round < 2 { 9 * (1 - round) } else { rng.u8(..10) } {
                0..6 => {
                    guesses.push(random_keys(&mut rng));
                    game.inputs().send_batch(guesses.last().unwrap().clone());
                    game.step().unwrap();
                }
                6..8 => {
                    guesses.truncate(rng.usize(..=guesses.len()));
                    game.inputs().send_batch(random_keys(&mut rng));
                    game.rewind(plain.frame() + guesses.len() as u64).unwrap();
                }
                _ => {
                    let count = if round == 0 { guesses.len() + 9 } else { rng.usize(1..6) };
                    game.confirm(plain.frame() + count as u64 - 1).unwrap();
                    for keys in guesses.drain(..count.min(guesses.len())) {
                        plain.inputs().send_batch(keys);
                        plain.step().unwrap();
                        sounds.extend(sounds_before(plain.frame(), plain.events()));
                    }
                    assert_eq!(
                        game.confirmed_checksum().ok(),
                        Some(checksum(plain.state(), plain.events()))
                    );
                    assert!(disk.bytes() == plain_disk.bytes(), "seed {seed}");
                }
            }
            let mut expected = plain.fork().unwrap();
            for keys in &guesses {
                expected.inputs().send_batch(keys.clone());
                expected.step().unwrap();
            }
            assert_eq!((game.confirmed_frames(), game.frame()), (plain.frame(), expected.frame()));
            assert_eq!(game.checksum().unwrap(), checksum(expected.state(), expected.events()));
            if round % 83 == 1 {
                let report = game.reporter().write_to(Vec::new(), &[]).unwrap();
                let playback = replayed(Skirmish::default(), &report);
                assert_eq!(
                    (playback.frame(), playback.state().hash),
                    (game.frame(), game.state().hash)
                );
            }
        }

        assert!(game.save().unwrap() == plain.save().unwrap());
        game.finish().and(plain.finish()).unwrap();
        assert!(disk.bytes() == plain_disk.bytes(), "seed {seed}");
        assert_eq!(replayed(Skirmish::default(), &report(&plain)).state().hash, game.state().hash);

        sounds.sort_unstable();
        assert_eq!(heard(confirmed.drain()), (sounds.clone(), 0));
        let (played, undone) = heard(predicted.drain());
        assert_eq!(played, sounds);
        cancelled += undone;
    }
    assert!(cancelled > 100, "{cancelled}");
}
