//! What went wrong in other games' loops.

use event_core::Runner;
use event_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::scripted::{
    Disk, Scripted, differences, open, outline, panics, recorded, replayed, report, run,
};
use crate::support::wire_events;

wire_events! {
    #[event(input)]
    struct Buy(u32);
    struct Paid(u32);
    struct Blast { radius: u32 }
}
events!(<Buy, Paid, Blast>);

#[test]
fn a_crash_inside_a_chain_happens_again_in_its_frame() {
    let game = || {
        Scripted::new(0, |sum: &mut u32, events: &mut Events| {
            let settled = events.settle(4, |inbox, outbox| {
                outbox.send_batch(inbox.read::<Buy>().iter().map(|buy| Paid(buy.0)));
                *sum += inbox.read::<Paid>().iter().map(|paid| 100 / paid.0).sum::<u32>();
            });
            settled.unwrap();
        })
    };
    let mut runner = Runner::new(game()).unwrap();
    for input in [2, 5, 0] {
        runner.inputs().send(Buy(input));
        assert_eq!(panics(|| runner.step().unwrap()), input == 0);
    }
    let file = report(&runner);
    assert_eq!(
        outline(&file),
        ["Jump before 0", "0: Buy(2) Paid(2)", "1: Buy(5) Paid(5)", "2 unfinished: Buy(0)"]
    );

    let mut playback = open(game(), &file);
    assert!(playback.step().unwrap() && playback.step().unwrap());
    assert_eq!((playback.frame(), playback.state().state), (2, 70));
    assert!(panics(|| playback.step()));
}

fn shop() -> Scripted<u32, Events> {
    Scripted::new(100, |gold, events| {
        *gold -= events.read::<Buy>().iter().map(|it| it.0).sum::<u32>();
    })
}

#[test]
fn a_click_in_a_pause_is_spent_once_through_a_save_a_load_and_a_recording() {
    let mut paused = Runner::new(shop()).unwrap();
    paused.inputs().send(Buy(10));
    let save = paused.save().unwrap();

    for mut runner in [paused, Runner::new(shop()).unwrap()] {
        runner.load(&save).unwrap();
        let disk = Disk::under(&mut runner);
        run(&mut runner, 3);
        runner.finish().unwrap();
        assert_eq!(runner.state().state, 90);
        for file in [disk.bytes(), report(&runner)] {
            assert_eq!(replayed(shop(), &file).state().state, 90);
        }
    }
}

#[test]
fn an_input_that_is_vetoed_inside_a_chain_records_and_replays() {
    let server = || {
        Scripted::new(0, |spent: &mut u32, events: &mut Events| {
            let settled = events.settle_mut(4, |inbox, outbox| {
                inbox.retain(|buy: &mut Buy| buy.0 < 50);
                outbox.send_batch(inbox.read::<Buy>().iter().map(|buy| Paid(buy.0)));
                *spent += inbox.read::<Paid>().iter().map(|paid| paid.0).sum::<u32>();
            });
            settled.unwrap();
        })
    };
    let file = recorded(server(), |runner| {
        runner.inputs().send_batch([7, 99, 8].map(Buy));
        runner.step().unwrap();
    });
    assert_eq!(outline(&file)[1], "0: Buy(7) Buy(8) Paid(7) Paid(8)");
    assert_eq!(replayed(server(), &file).state().state, 15);
}

#[derive(Default, Serialize, Deserialize)]
struct Plain {
    fuses: Timers<Blast>,
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    #[serde(with = "event_core::save")]
    fuses: Timers<Blast>,
}

#[test]
fn a_difference_in_one_waiting_timer_has_the_path_of_its_field() {
    macro_rules! check {
        ($state:ident) => {
            fn peer<const RADIUS: u32>() -> Scripted<$state, Events> {
                Scripted::new($state::default(), |state, _| {
                    state.fuses.after(50, Blast { radius: 1 });
                    state.fuses.after(50, Blast { radius: RADIUS });
                })
            }
            let file = recorded(peer::<3>(), |runner| run(runner, 1));
            assert_eq!(differences(peer::<3>(), &file), []);
            assert_eq!(
                differences(peer::<4>(), &file)[0].to_string(),
                "the state before frame 1 differs at `fuses::V2[1][1].radius`: recorded 3, but got 4"
            );
        };
    }
    {
        check!(Plain);
    }
    {
        check!(Saved);
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Level {
    world: World,
}

#[derive(Default, Serialize, Deserialize)]
struct World {
    bodies: [Body; 5],
}

#[derive(Default, Serialize, Deserialize)]
struct Body {
    x: f32,
    health: i32,
}

#[test]
fn a_rule_that_changes_the_world_but_no_event_is_found() {
    let game = |rule| Scripted::<Level, Events>::new(Level::default(), rule);
    let file = recorded(game(|level, _| level.world.bodies[3].x += 0.5), |runner| run(runner, 4));
    let [found] = &differences(game(|level, _| level.world.bodies[3].x += 0.25), &file)[..] else {
        panic!()
    };
    assert_eq!((found.frame, found.event.as_deref(), &*found.path), (4, None, "world.bodies[3].x"));
    assert_eq!((&*found.recorded, &*found.actual), ("2.0", "1.0"));
}

#[test]
fn checkpoints_do_not_hide_a_doubled_poison() {
    let game = |rule| Scripted::<Body, Events>::new(Body::default(), rule);
    let mut runner =
        Runner::new(game(|body, _| body.health -= 1)).unwrap().with_checkpoint_period(10);
    run(&mut runner, 35);
    let found = differences(game(|body, _| body.health -= 2), &report(&runner));
    let found = Vec::from_iter(found.iter().map(|it| (it.frame, &*it.recorded, &*it.actual)));
    assert_eq!(found, [(10, "-10", "-20"), (20, "-20", "-40"), (30, "-30", "-60")]);
}
