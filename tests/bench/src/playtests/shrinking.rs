//! How many ticks it takes to shrink a long crash, and how many inputs are left.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use event_playtest::Playtest;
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

type Play<G> = Vec<Option<<G as Planted>::Input>>;
/// The inputs that are left, and the ticks that it took, with those of the first run.
type Shrunk = (usize, u64);

pub fn run() {
    println!(
        "\n| seeds at the minimum; inputs left; ticks | `shrink` | halving chunks of inputs | halving chunks of \
         frames | proptest |\n|---|---|---|---|---|"
    );
    row::<lock::Lock>();
    row::<pets::Pets>();
    row::<candle::Candle>();
    row::<menus::Menus>();
    row::<dice::Duel>();
    row::<shop::Shop>();
    row::<switches::Switches>();
}

fn row<G: Crashable>() {
    let plays = Vec::from_iter((0..SEEDS).map(|seed| long_crash::<G>(seed, FRAMES, INPUTS)));
    let shrinkers = [ours::<G>, halving_inputs::<G>, halving_frames::<G>, with_proptest::<G>];
    let results = shrinkers
        .map(|shrink| Vec::from_iter(plays.iter().map(|(seed, play)| shrink(*seed, play))));
    print!("| {} |", G::NAME);
    for (place, of_seeds) in results.iter().enumerate() {
        let least = plays
            .iter()
            .zip(of_seeds)
            .filter(|&(&(seed, _), &(left, _))| left == G::new(seed).minimum())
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

fn ours<G: Planted>(seed: u64, play: &Play<G>) -> Shrunk {
    let (report, playtest) =
        (report_of::<G>(seed, play), Playtest::new(|seed| Counted(G::new(seed))));
    let (failure, counts) = count(|| playtest.shrink(report.as_slice()).unwrap().unwrap());
    (failure.inputs(), counts.ticks)
}

/// Plays a game, and says whether it crashed as the first play did. It stops at a crash.
struct Judge {
    seed: u64,
    crash: Option<String>,
    ticks: u64,
}

impl Judge {
    fn of<G: Planted>(seed: u64, play: &Play<G>) -> Self {
        let mut judge = Self { seed, crash: None, ticks: 0 };
        assert!(judge.fails::<G>(play.iter().cloned()));
        judge
    }

    fn fails<G: Planted>(&mut self, play: impl Iterator<Item = Option<G::Input>>) -> bool {
        let (mut game, mut events) = (G::new(self.seed), G::Events::default());
        let run = panic::catch_unwind(AssertUnwindSafe(|| {
            for input in play {
                self.ticks += 1;
                planted::tick(&mut game, &mut events, input);
            }
        }));
        run.is_err_and(|payload| {
            *self.crash.get_or_insert(message(&*payload)) == message(&*payload)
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
fn halving_inputs<G: Planted>(seed: u64, play: &Play<G>) -> Shrunk {
    let mut judge = Judge::of::<G>(seed, play);
    let busy = Vec::from_iter((0..play.len()).filter(|&frame| play[frame].is_some()));
    let left = halve(busy, |busy| {
        let mut busy = busy.iter().peekable();
        judge.fails::<G>(
            (0..play.len()).map(|frame| busy.next_if_eq(&&frame).and(play[frame].clone())),
        )
    });
    (left.len(), judge.ticks)
}

fn halving_frames<G: Planted>(seed: u64, play: &Play<G>) -> Shrunk {
    let mut judge = Judge::of::<G>(seed, play);
    let left = halve(play.clone(), |frames| judge.fails::<G>(frames.iter().cloned()));
    (left.iter().flatten().count(), judge.ticks)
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

/// An element is an input with the idle frames after it. There is no limit on the steps.
fn with_proptest<G: Planted>(seed: u64, play: &Play<G>) -> Shrunk {
    let (mut judge, mut runner, next) =
        (Judge::of::<G>(seed, play), TestRunner::deterministic(), Cell::new(0));
    let start = play.iter().take_while(|input| input.is_none()).count();
    let elements = Vec::from_iter(play[start..].chunk_by(|_, next| next.is_none()));
    let strategy = proptest::collection::vec(Counting(&next), 0..=elements.len());
    let mut tree = loop {
        let tree = strategy.new_tree(&mut runner).unwrap();
        if next.take() == elements.len() {
            break tree;
        }
    };
    let (mut left, mut goes_on) = (elements.len(), tree.simplify());
    while goes_on {
        let kept = tree.current();
        goes_on = if judge.fails::<G>(kept.iter().flat_map(|&place| elements[place]).cloned()) {
            left = kept.len();
            tree.simplify()
        } else {
            tree.complicate()
        };
    }
    (left, judge.ticks)
}
