//! Times contenders in alternation, so that a change in the machine's speed meets all of them.

use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 61;
const SAMPLE: Duration = Duration::from_millis(4);
/// Slow rows stop at this many rounds once they have taken `PATIENCE`.
const MIN_ROUNDS: usize = 11;
const PATIENCE: Duration = Duration::from_secs(5);
const WARM_UP_CALLS: usize = 5;

/// Does one unit of work, and returns a checksum of what it saw.
pub type Contender<'a> = Box<dyn FnMut() -> u64 + 'a>;

pub fn header(first: &str, peers: &[&str]) {
    println!("\n| {first} | event-core | {} |", peers.join(" | "));
    println!("|---|---|{}", "---|".repeat(peers.len()));
}

/// Prints event-core's time, and each peer's time as a multiple of it. event-core comes first.
pub fn row<'a>(name: &str, contenders: impl IntoIterator<Item = Contender<'a>>) {
    let mut contenders = Vec::from_iter(contenders);
    for _ in 0..WARM_UP_CALLS {
        let sums: Vec<_> = contenders.iter_mut().map(|contender| contender()).collect();
        assert!(sums.iter().all(|&sum| sum == sums[0] && sum != 0), "{name}: checksums {sums:?}");
    }
    let calls: Vec<_> = contenders.iter_mut().map(calls_per_sample).collect();
    let start = Instant::now();
    let rounds: Vec<Vec<f64>> = (0..ROUNDS)
        .take_while(|&round| round < MIN_ROUNDS || start.elapsed() < PATIENCE)
        .map(|_| {
            contenders
                .iter_mut()
                .zip(&calls)
                .map(|(contender, &calls)| time(contender, calls))
                .collect()
        })
        .collect();

    print!("| {name} | {} |", duration(median(rounds.iter().map(|round| round[0]))));
    for peer in 1..contenders.len() {
        print!(" {:.2}x |", median(rounds.iter().map(|round| round[peer] / round[0])));
    }
    println!();
}

/// Seconds a call.
fn time(contender: &mut Contender<'_>, calls: u32) -> f64 {
    let start = Instant::now();
    (0..calls).for_each(|_| _ = black_box(contender()));
    start.elapsed().as_secs_f64() / f64::from(calls)
}

fn calls_per_sample(contender: &mut Contender<'_>) -> u32 {
    let mut calls = 1;
    while time(contender, calls) * f64::from(calls) < SAMPLE.as_secs_f64() {
        calls *= 2;
    }
    calls
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.0} ns", seconds * 1e9),
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

/// The numbers below `count`, which the optimizer cannot see.
pub fn numbers(count: u32) -> std::ops::Range<u32> {
    black_box(0..count)
}

/// Runs Cargo from the root of the workspace.
pub fn cargo() -> std::process::Command {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).arg("--quiet");
    cargo
}
