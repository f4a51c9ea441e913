//! How many ticks it takes to find a game's bugs.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{self, AssertUnwindSafe};

use event_playtest::{Failure, Playtest};
use fastrand::Rng;
use planted::{
    Planted, candle, charge, dice, lock, maze, menus, pets, shop, skirmish, switches, tricks, well,
};

use super::SEEDS;
use super::counted::{Counted, count, message};
use crate::harness::median;

const TICKS: u64 = 100_000;
/// The generators go on, to show how much longer they take.
const PATIENCE: u64 = 10_000_000;

pub fn run() {
    println!(
        "\n| bugs found in {TICKS} ticks; ticks to the last | `explore` | weighted by hand | even draws |"
    );
    println!("|---|---|---|---|");
    row::<lock::Lock>();
    row::<pets::Pets>();
    row::<candle::Candle>();
    row::<menus::Menus>();
    row::<dice::Duel>();
    row::<shop::Shop>();
    row::<charge::Charge>();
    row::<maze::Maze>();
    row::<switches::Switches>();
    row::<skirmish::Skirmish>();
    row::<tricks::Tricks>();
    row::<well::Well>();
}

fn row<G: Planted>() {
    let by_hand = |seed| generate::<G>(seed, G::by_hand);
    // No input is one more choice.
    let even = |seed| {
        generate::<G>(seed, |_, rng| Vec::from_iter((rng.u8(..6) > 0).then(|| G::even(rng))))
    };
    let cells =
        [cell::<G>(TICKS, explore::<G>), cell::<G>(PATIENCE, by_hand), cell::<G>(PATIENCE, even)];
    println!("| {} | {} |", G::NAME, cells.join(" | "));
}

/// The bugs over all seeds, and the median of the ticks until a seed has all of them.
fn cell<G: Planted>(limit: u64, find: impl Fn(u64) -> Vec<u64>) -> String {
    let seeds = Vec::from_iter((0..SEEDS).map(find));
    let found = seeds.iter().flatten().filter(|&&tick| tick <= TICKS).count();
    let last = |ticks: &Vec<u64>| {
        ticks.iter().max().filter(|_| ticks.len() == G::BUGS).map(|&it| it as f64)
    };
    let ticks = median(seeds.iter().map(|ticks| last(ticks).unwrap_or(f64::INFINITY)));
    let ticks = if ticks.is_finite() { format!("{ticks}") } else { format!("over {limit}") };
    format!("{found} of {}; {ticks}", G::BUGS * seeds.len())
}

fn explore<G: Planted>(seed: u64) -> Vec<u64> {
    let mut playtest = Playtest::new(|seed| Counted(G::new(seed))).seed(seed).frames(TICKS);
    if G::HAS_RULE {
        playtest = playtest.allow(|game, input| game.0.allows(input)).inputs_per_frame(1);
    }
    let (report, mut counts) = count(|| playtest.threads(1).explore().unwrap());
    // Shrinking may come across another bug, which is not reported.
    counts.bugs.retain(|&tick| tick <= TICKS);
    let messages = BTreeSet::from_iter(report.failures().iter().map(Failure::message));
    assert_eq!(messages.len(), counts.bugs.len());
    counts.bugs
}

/// Plays game after game. A crash or the end of a game starts the next at once.
fn generate<G: Planted>(seed: u64, inputs: impl Fn(&G, &mut Rng) -> Vec<G::Input>) -> Vec<u64> {
    let (mut rng, mut ticks, mut bugs) = (Rng::with_seed(seed), 0, BTreeMap::new());
    while ticks < PATIENCE && bugs.len() < G::BUGS {
        let (mut game, mut events, end) =
            (G::new(rng.u64(..)), G::Events::default(), ticks + G::EPISODE);
        let episode = panic::catch_unwind(AssertUnwindSafe(|| {
            while ticks < end && !game.is_over() {
                ticks += 1;
                let inputs = inputs(&game, &mut rng);
                planted::tick(&mut game, &mut events, inputs);
            }
        }));
        if let Err(payload) = episode {
            bugs.entry(message(&*payload)).or_insert(ticks);
        }
    }
    bugs.into_values().collect()
}
