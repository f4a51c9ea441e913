//! A step against a loop with a `FlightRecorder`, which records each frame once, after its tick.

use event_core::{FlightRecorder, Runner, Simulation};

use super::game::{Events, Game, Style};
use crate::harness::{Contender, header, row};

fn with_runner(game: Game) -> Contender<'static> {
    let mut runner = Runner::new(game).unwrap().with_checkpoint_period(u64::MAX);
    Box::new(move || {
        let inputs = runner.state().inputs();
        runner.inputs().send_batch(inputs);
        runner.step().unwrap();
        runner.state().sum
    })
}

fn by_hand(mut game: Game) -> Contender<'static> {
    let (mut events, mut flight) = (Events::new(), FlightRecorder::new(16 << 20).unwrap());
    Box::new(move || {
        events.send_batch(game.inputs());
        events.swap_buffers();
        game.tick(&mut events);
        flight.record(&events).unwrap();
        game.sum
    })
}

pub fn run() {
    header("a step", &["a loop with a `FlightRecorder`"]);
    for (name, style) in [
        ("events", Style::Plain),
        ("events, a third from a chain", Style::Chained),
        ("events, a third edited", Style::Edited),
        ("inputs", Style::AllInputs),
    ] {
        for size in [2000, 20] {
            let game = Game { style, size, sum: 0 };
            row(&format!("{size} {name}"), [with_runner(game), by_hand(game)]);
        }
    }
}
