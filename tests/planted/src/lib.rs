//! Small games with planted bugs. Each bug is a panic with a message of its own.

#![expect(missing_docs, reason = "each file starts with the rules of its game")]

pub mod candle;
pub mod charge;
pub mod dice;
pub mod lock;
pub mod maze;
pub mod menus;
pub mod pets;
pub mod shop;
pub mod skirmish;
pub mod switches;
pub mod towers;
pub mod tricks;
pub mod well;

use std::panic::{self, AssertUnwindSafe};

use event_core::{EventOf, Registry, Runner, Simulation};
use fastrand::Rng;

pub trait Planted: Simulation + Clone + 'static {
    type Input: EventOf<Self::Events> + Clone + std::fmt::Debug;
    const NAME: &str;
    const BUGS: usize;
    /// How many frames a generator plays before it starts a new game.
    const EPISODE: u64 = 1000;
    /// Whether a playtest is given `allows` as its rule.
    const HAS_RULE: bool = false;

    fn new(seed: u64) -> Self;
    /// Any kind of input, with any value that the game's interface offers.
    fn even(rng: &mut Rng) -> Self::Input;
    /// The inputs of a frame, with weights that are chosen for this game.
    fn by_hand(&self, rng: &mut Rng) -> Vec<Self::Input>;

    /// The game's own check of its rules.
    fn allows(&self, _: &Self::Input) -> bool {
        true
    }

    /// Whether a generator should start a new game at once.
    fn is_over(&self) -> bool {
        false
    }
}

/// A game that can be played for long, and then crashed.
pub trait Crashable: Planted {
    /// The fewest inputs that crash it that way.
    const MINIMUM: usize;
    /// How many inputs `key` gives.
    const KEYS: usize = Self::MINIMUM;
    /// How many frames after the last input it crashes.
    const DELAY: usize = 0;

    /// The same for this new game, where its seed has a say.
    fn minimum(&self) -> usize {
        Self::MINIMUM
    }

    /// An input that leads no nearer to the crash.
    fn noise(&self, rng: &mut Rng) -> Self::Input;
    fn key(&self, nth: usize, rng: &mut Rng) -> Self::Input;
}

/// The bare frame, with no runner.
pub fn tick<G: Planted>(
    game: &mut G,
    events: &mut G::Events,
    inputs: impl IntoIterator<Item = G::Input>,
) {
    events.split().1.send_batch(inputs);
    events.swap_buffers();
    game.tick(events);
}

/// A game's seed, and each frame's input if it has one. The keys lie anywhere among the noise, and the last frame crashes.
pub fn long_crash<G: Crashable>(
    seed: u64,
    frames: usize,
    inputs: usize,
) -> (u64, Vec<Option<G::Input>>) {
    let (mut rng, last) = (Rng::with_seed(seed), frames - 1 - G::DELAY);
    loop {
        let (seed, mut busy) = (rng.u64(..), Vec::from_iter(0..last));
        rng.shuffle(&mut busy);
        let mut is_key = vec![None; frames];
        busy.iter()
            .take(inputs - 1)
            .enumerate()
            .for_each(|(nth, &it)| is_key[it] = Some(nth < G::KEYS - 1));
        is_key[last] = Some(true);

        let (mut game, mut events, mut play, mut keys) =
            (G::new(seed), G::Events::default(), Vec::new(), 0..);
        let crash = panic::catch_unwind(AssertUnwindSafe(|| {
            for is_key in is_key {
                play.push(is_key.map(|is_key| match is_key {
                    true => game.key(keys.next().unwrap_or_default(), &mut rng),
                    false => game.noise(&mut rng),
                }));
                tick(&mut game, &mut events, play[play.len() - 1].clone());
            }
        }));
        // Where luck has a part, it may come too soon or not at all.
        if crash.is_err() && play.len() == frames {
            return (seed, play);
        }
    }
}

/// The crash report of that play.
///
/// # Panics
///
/// If the play does not crash.
pub fn report_of<G: Planted>(seed: u64, play: &[Option<G::Input>]) -> Vec<u8> {
    let mut runner = Runner::new(G::new(seed)).unwrap();
    let crash = panic::catch_unwind(AssertUnwindSafe(|| {
        for input in play {
            runner.inputs().split().1.send_batch(input.clone());
            runner.step().unwrap();
        }
    }));
    assert!(crash.is_err());
    runner.reporter().write_to(Vec::new(), &[("seed", &seed.to_string())]).unwrap()
}

/// One of some choices, by their weights.
fn pick<T: Clone>(rng: &mut Rng, choices: &[(u32, T)]) -> T {
    let mut left = rng.u32(..choices.iter().map(|(weight, _)| weight).sum::<u32>());
    let is_drawn =
        |(weight, _): &&(u32, T)| left.checked_sub(*weight).map(|rest| left = rest).is_none();
    choices.iter().find(is_drawn).unwrap().1.clone()
}

/// A generator that is part of a game's state.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: u32) -> u32 {
        let mut rng = Rng::with_seed(self.0);
        let roll = rng.u32(..sides);
        self.0 = rng.get_seed();
        roll
    }
}
