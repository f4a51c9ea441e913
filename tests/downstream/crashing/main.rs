//! Panics or hangs in frame 700, and leaves `game.evlog` in the way that its argument names.

#[path = "../../suite/runner/sample.rs"]
mod sample;

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;
use std::sync::Barrier;
use std::{env, panic, process, thread};

use event_core::Runner;

use sample::{Camp, Order};

/// Stands in for a watchdog's clock.
static HANGS: Barrier = Barrier::new(2);

fn fail(order: &Order) {
    assert!(*order == Order::Hang, "as ordered");
    HANGS.wait();
    loop {
        thread::park();
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mode = env::args().nth(1).ok_or("no mode")?;
    let mut runner = Runner::new(Camp { fail: Some(fail), ..Camp::default() })?;
    let (reporter, file) = (runner.reporter(), File::create("game.evlog")?);
    match mode.as_str() {
        "hook" => panic::set_hook(Box::new(move |panic| {
            reporter.write_to(&file, &[("panic", &panic.to_string())]).unwrap();
        })),
        "watchdog" => drop(thread::spawn(move || {
            HANGS.wait();
            reporter.write_to(file, &[]).unwrap();
            process::exit(1);
        })),
        _ => {
            runner.record_to(BufWriter::new(file), &[])?;
            thread::spawn(|| {
                HANGS.wait();
                println!("it hangs");
            });
        }
    }
    while runner.frame() < 700 {
        runner.inputs().send(Order::Pay { gold: 1 });
        runner.step()?;
    }
    let panics = ["hook", "aborted"].contains(&mode.as_str());
    runner.inputs().send(if panics { Order::Panic } else { Order::Hang });
    Ok(runner.step()?)
}
