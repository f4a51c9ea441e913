//! How many ticks it takes to shrink a long crash, and how many inputs are left.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use event_core::{Registry, prelude::*};
use event_playtest::Playtest;
use planted::towers::{self, Controls, Towers};
use planted::{
    Crashable, Planted, candle, dice, lock, long_crash, menus, pets, report_of, shop, switches,
};
use proptest::strategy::{Just, NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::SEEDS;
use super::counted::{Counted, count, message};
use crate::harness::median;

const FRAMES: usize = 10_000;
const INPUTS: usize = 2_000;

/// The inputs that are left, and the ticks that it took, with those of the first run.
type Shrunk = (usize, u64);

/// A play that crashes a game. `I` is an input of any of the game's types.
struct Crash<G: Planted, I> {
    game: G,
    /// The inputs of each frame.
    frames: Vec<Vec<I>>,
    send: fn(I, &mut Outbox<'_, G::Events>),
    report: Vec<u8>,
    minimum: usize,
}

pub fn run() {
    println!(
        "\n| seeds at the minimum; inputs left; ticks | `shrink` | halving chunks of inputs | halving chunks of \
         frames | proptest |\n|---|---|---|---|---|"
    );
    sparse_row::<lock::Lock>();
    sparse_row::<pets::Pets>();
    sparse_row::<candle::Candle>();
    sparse_row::<menus::Menus>();
    sparse_row::<dice::Duel>();
    sparse_row::<shop::Shop>();
    sparse_row::<switches::Switches>();
    for (controls, name) in Controls::ALL {
        // With an input in every frame, a peer takes minutes for each seed.
        row(&format!("towers: {name}"), 1, |seed| {
            let (frames, report) = towers::long_crash(controls, seed);
            let (game, minimum) = (Towers::with(controls), controls.minimum());
            Crash { game, frames, send: towers::Input::send, report, minimum }
        });
    }
}

/// Most frames of these plays have no input.
fn sparse_row<G: Crashable>() {
    row(G::NAME, SEEDS, |seed| {
        let (seed, play) = long_crash::<G>(seed, FRAMES, INPUTS);
        Crash {
            game: G::new(seed),
            report: report_of::<G>(seed, &play),
            frames: play.into_iter().map(Vec::from_iter).collect(),
            send: |input, outbox| outbox.send(input),
            minimum: G::new(seed).minimum(),
        }
    });
}

fn row<G: Planted, I: Clone>(
    name: &str,
    seeds_of_peers: u64,
    crash_of: impl Fn(u64) -> Crash<G, I>,
) {
    let crashes = Vec::from_iter((0..SEEDS).map(crash_of));
    let for_peers = &crashes[..seeds_of_peers as usize];
    let peers = [halving_inputs::<G, I>, halving_frames, with_proptest];
    let mut results = vec![Vec::from_iter(crashes.iter().map(ours))];
    results.extend(peers.map(|shrink| Vec::from_iter(for_peers.iter().map(shrink))));
    print!("| {name} |");
    for (place, of_seeds) in results.iter().enumerate() {
        let least = crashes
            .iter()
            .zip(of_seeds)
            .filter(|&(crash, &(left, _))| left == crash.minimum)
            .count();
        let left = median(of_seeds.iter().map(|&(left, _)| left as f64));
        let ticks = match place {
            0 => median(of_seeds.iter().map(|&(_, ticks)| ticks as f64)).to_string(),
            _ => format!(
                "{:.1}x",
                median(
                    of_seeds.iter().zip(&results[0]).map(|(it, ours)| it.1 as f64 / ours.1 as f64)
                )
            ),
        };
        print!(" {least}; {left}; {ticks} |");
    }
    println!();
}

fn ours<G: Planted, I>(crash: &Crash<G, I>) -> Shrunk {
    let playtest = Playtest::new(|seed| Counted(G::new(seed)));
    let (failure, counts) = count(|| playtest.shrink(crash.report.as_slice()).unwrap().unwrap());
    (failure.inputs(), counts.ticks)
}

/// Plays a game, and says whether it crashed as the first play did. It stops at a crash.
struct Judge<'a, G: Planted, I> {
    crash: &'a Crash<G, I>,
    message: Option<String>,
    ticks: u64,
}

impl<'a, G: Planted, I: Clone> Judge<'a, G, I> {
    fn of(crash: &'a Crash<G, I>) -> Self {
        let mut judge = Self { crash, message: None, ticks: 0 };
        assert!(judge.fails(&crash.frames));
        judge
    }

    fn fails(&mut self, frames: impl IntoIterator<Item: IntoIterator<Item = &'a I>>) -> bool {
        let (mut game, mut events) = (self.crash.game.clone(), G::Events::default());
        let run = panic::catch_unwind(AssertUnwindSafe(|| {
            for inputs in frames {
                self.ticks += 1;
                for input in inputs {
                    (self.crash.send)(input.clone(), &mut events.split().1);
                }
                planted::tick(&mut game, &mut events, None);
            }
        }));
        run.is_err_and(|payload| {
            *self.message.get_or_insert(message(&*payload)) == message(&*payload)
        })
    }
}

/// Deletes halves of a list, then quarters, and so on down to single items.
fn halve<T: Clone>(mut items: Vec<T>, mut fails: impl FnMut(&[T]) -> bool) -> Vec<T> {
    let mut len = items.len() / 2;
    while len > 0 {
        let mut start = 0;
        while start < items.len() {
            let fewer = [&items[..start], &items[items.len().min(start + len)..]].concat();
            if fails(&fewer) { items = fewer } else { start += len }
        }
        len /= 2;
    }
    items
}

/// Each input stays in its frame.
fn halving_inputs<G: Planted, I: Clone>(crash: &Crash<G, I>) -> Shrunk {
    let mut judge = Judge::of(crash);
    let frames = crash.frames.iter().enumerate();
    let inputs = frames.flat_map(|(frame, inputs)| inputs.iter().map(move |input| (frame, input)));
    let left = halve(inputs.collect(), |mut rest| {
        judge.fails((0..crash.frames.len()).map(|frame| {
            let now;
            (now, rest) = rest.split_at(rest.iter().take_while(|it| it.0 == frame).count());
            now.iter().map(|&(_, input)| input)
        }))
    });
    (left.len(), judge.ticks)
}

fn halving_frames<G: Planted, I: Clone>(crash: &Crash<G, I>) -> Shrunk {
    let mut judge = Judge::of(crash);
    let left = halve(crash.frames.iter().collect(), |frames| judge.fails(frames.iter().copied()));
    (left.into_iter().flatten().count(), judge.ticks)
}

/// Gives the numbers from 0 in turn, so that a `Vec` of it starts as the whole play.
#[derive(Debug)]
struct Counting<'a>(&'a Cell<usize>);

impl Strategy for Counting<'_> {
    type Tree = Just<usize>;
    type Value = usize;

    fn new_tree(&self, _: &mut TestRunner) -> NewTree<Self> {
        Ok(Just(self.0.replace(self.0.get() + 1)))
    }
}

/// An element is a frame's inputs with the idle frames after them. There is no limit on the steps.
fn with_proptest<G: Planted, I: Clone>(crash: &Crash<G, I>) -> Shrunk {
    let (mut judge, mut runner, next) =
        (Judge::of(crash), TestRunner::deterministic(), Cell::new(0));
    let start = crash.frames.iter().take_while(|inputs| inputs.is_empty()).count();
    let elements = Vec::from_iter(crash.frames[start..].chunk_by(|_, next| next.is_empty()));
    let strategy = proptest::collection::vec(Counting(&next), 0..=elements.len());
    let mut tree = loop {
        let tree = strategy.new_tree(&mut runner).unwrap();
        if next.take() == elements.len() {
            break tree;
        }
    };
    let (mut left, mut goes_on) = (crash.frames.iter().flatten().count(), tree.simplify());
    while goes_on {
        let kept = tree.current();
        goes_on = if judge.fails(kept.iter().flat_map(|&place| elements[place])) {
            left = kept.iter().map(|&place| elements[place][0].len()).sum();
            tree.simplify()
        } else {
            tree.complicate()
        };
    }
    (left, judge.ticks)
}
