//! A game with a large state, for a library without debug assertions, which reads few checkpoints back.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use event_core::{Playback, RecordingError, Runner, Simulation};
use serde::{Deserialize, Serialize};

static READS: AtomicU32 = AtomicU32::new(0);

event_core::events!(<>);

#[derive(Serialize, Deserialize)]
struct Game {
    terrain: String,
    age: Age,
    items: Vec<Item>,
    odd: Odd,
    /// What `odd` becomes at the age of 15.
    #[serde(skip)]
    later_odd: u8,
    /// Changes the items in each tick, given the age.
    #[serde(skip)]
    rule: Option<fn(u32) -> Vec<Item>>,
}

/// It counts how often it is read, and refuses one value, which nothing in its form gives away.
#[derive(Serialize, Deserialize)]
#[serde(try_from = "u32")]
struct Age(u32);

impl TryFrom<u32> for Age {
    type Error = &'static str;

    fn try_from(age: u32) -> Result<Self, Self::Error> {
        READS.fetch_add(1, Relaxed);
        if age == 130 { Err("that age is unlucky") } else { Ok(Self(age)) }
    }
}

/// It refuses to read 2, and reads 4 as 5.
#[derive(Serialize, Deserialize)]
#[serde(try_from = "u8")]
struct Odd(u8);

impl TryFrom<u8> for Odd {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        if number == 2 { Err("that number is even") } else { Ok(Self(number | 1)) }
    }
}

#[derive(Serialize, Deserialize)]
enum Item {
    Bag {
        #[serde(skip_serializing_if = "Option::is_none")]
        #[serde(deserialize_with = "Option::deserialize")]
        gold: Option<u8>,
    },
    #[serde(skip_deserializing)]
    Ghost,
    #[serde(untagged)]
    Small(u8),
    #[serde(untagged)]
    Large(u32),
}

impl Simulation for Game {
    type Events = Events;

    fn tick(&mut self, _: &mut Events) {
        self.age.0 += 1;
        if self.age.0 == 15 {
            self.odd = Odd(self.later_odd);
        }
        self.items = self.rule.map_or(Vec::new(), |rule| rule(self.age.0));
    }

    fn restore(&mut self, saved: Self) {
        *self = Self { rule: self.rule, later_odd: self.later_odd, ..saved };
        self.odd = Odd(self.later_odd);
    }
}

fn game(rule: Option<fn(u32) -> Vec<Item>>) -> Game {
    Game {
        terrain: "~".repeat(100_000),
        age: Age(0),
        items: Vec::new(),
        odd: Odd(1),
        later_odd: 1,
        rule,
    }
}

fn runner(rule: Option<fn(u32) -> Vec<Item>>) -> Runner<Game> {
    Runner::new(game(rule)).unwrap().with_checkpoint_period(10)
}

fn a_checkpoint_with_a_new_form_is_read_back() {
    const FULL: Item = Item::Bag { gold: Some(1) };
    let rules: [fn(u32) -> Vec<Item>; 3] = [
        |age| vec![if age < 35 { FULL } else { Item::Bag { gold: None } }],
        |age| vec![if age < 35 { FULL } else { Item::Ghost }],
        |age| vec![if age < 35 { Item::Small(1) } else { Item::Large(1) }],
    ];
    for rule in rules {
        let mut runner = runner(Some(rule));
        let error = (0..50).find_map(|_| runner.step().err());
        assert!(matches!(error, Some(RecordingError::Checkpoint { frame: 40, .. })), "{error:?}");
    }
}

fn of_the_others_one_in_32_is_read_in_a_step_that_takes_none_and_so_is_the_last_of_a_file() {
    let mut runner = runner(None).with_checkpoint_period(3);
    runner.record_to(std::io::sink(), &[]).unwrap();
    let reads = READS.load(Relaxed);
    // The 31st checkpoint comes before frame 93.
    for (steps, new_reads) in [(94, 0), (1, 1), (35, 1)] {
        (0..steps).for_each(|_| runner.step().unwrap());
        assert_eq!(READS.load(Relaxed) - reads, new_reads);
    }
    assert!(matches!(runner.finish(), Err(RecordingError::Checkpoint { frame: 130, .. })));
}

/// The frame of the first checkpoint that `step` reports as one that does not open.
fn first_bad_checkpoint(mut runner: Runner<Game>) -> Option<u64> {
    match (0..400).find_map(|_| runner.step().err()) {
        Some(RecordingError::Checkpoint { frame, .. }) => Some(frame),
        _ => None,
    }
}

fn a_loss_that_only_a_value_causes_is_found_within_32_checkpoints() {
    let with_odd = |later_odd, period| {
        Runner::new(Game { later_odd, ..game(None) }).unwrap().with_checkpoint_period(period)
    };
    assert_eq!(first_bad_checkpoint(with_odd(3, 10)), None);
    assert_eq!(first_bad_checkpoint(with_odd(2, 10)), Some(310));
    assert_eq!(first_bad_checkpoint(with_odd(4, 10)), Some(320));
    let another_variant = |age| vec![Item::Large(if age < 15 { 1000 } else { 1 })];
    assert_eq!(first_bad_checkpoint(runner(Some(another_variant))), Some(330));
    // With a checkpoint in every step, no step is free for a spot check.
    assert_eq!(first_bad_checkpoint(with_odd(2, 1)), Some(32));
}

fn what_the_games_own_restore_makes_of_a_save_is_read_back() {
    let mut runner = Runner::new(Game { later_odd: 2, ..game(None) }).unwrap();
    runner.load(&runner.save().unwrap()).unwrap();
    assert!(matches!(runner.step(), Err(RecordingError::Checkpoint { frame: 0, .. })));
}

fn a_report_whose_first_checkpoint_does_not_open_says_so_and_plays_from_the_next() {
    // The memory holds three checkpoints.
    let mut runner = runner(None).with_memory(350_000);
    (0..155).for_each(|_| runner.step().unwrap());
    let report = runner.reporter().write_to(Vec::new(), &[]).unwrap();
    let mut playback = Playback::new(game(None), report.as_slice()).unwrap();
    let first = playback.step();
    assert!(matches!(first, Err(RecordingError::Checkpoint { frame: 130, .. })), "{first:?}");
    while playback.step().unwrap() {}
    assert_eq!(playback.state().age.0, 155);
}

fn main() {
    a_checkpoint_with_a_new_form_is_read_back();
    of_the_others_one_in_32_is_read_in_a_step_that_takes_none_and_so_is_the_last_of_a_file();
    a_loss_that_only_a_value_causes_is_found_within_32_checkpoints();
    what_the_games_own_restore_makes_of_a_save_is_read_back();
    a_report_whose_first_checkpoint_does_not_open_says_so_and_plays_from_the_next();
}
