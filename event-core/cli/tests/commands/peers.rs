//! `diff` on the files and the reports of peers.

use event_core::prelude::*;
use event_core::{Rollback, Runner, Simulation};
use serde::{Deserialize, Serialize};

use crate::Shell;

#[derive(Event, Clone, Serialize, Deserialize)]
struct Walk(u32);
events!(<Walk>);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Walker {
    position: u32,
    #[serde(skip)]
    slips_at: u32,
}

impl Simulation for Walker {
    type Events = Events;

    fn tick(&mut self, events: &mut Events) {
        self.position += events.read::<Walk>().iter().map(|walk| walk.0).sum::<u32>();
        self.position += u32::from(self.position == self.slips_at);
    }
}

/// The report of 30 frames that were confirmed, with a checksum every ten, and then of one guess.
fn report(slips_at: u32, guess: u32) -> Vec<u8> {
    let mut game = Rollback::new(Runner::new(Walker { position: 0, slips_at }).unwrap());
    for frame in 0..=30 {
        if frame % 10 == 0 {
            game.confirmed_checksum().unwrap();
        }
        game.inputs().send(Walk(if frame < 30 { 1 } else { guess }));
        game.step().and_then(|()| game.confirm(29)).unwrap();
    }
    game.reporter().write_to(Vec::new(), &[]).unwrap()
}

#[test]
fn diff_names_the_field_of_a_desync_and_takes_no_guess_for_one() {
    let files =
        [("a", report(0, 1)), ("b", report(0, 2)), ("c", report(15, 1)), ("d", report(30, 1))];
    let shell = Shell::with(&files);
    assert_eq!(
        shell.run("diff a b", 0),
        "the events are the same in all 30 frames\n\
         note: a had confirmed only the frames before 30; no later one was compared\n"
    );
    assert_eq!(
        shell.run("diff a c", 1),
        "the state before frame 20 differs at position\n  a: 20\n  c: 21\n"
    );
    assert!(shell.run("diff a d", 1).starts_with("the state before frame 30 differs at position"));
}

#[test]
fn diff_finds_no_difference_between_a_host_and_a_player_who_joined() {
    let play = |runner: &mut Runner<Walker>| {
        for _ in 0..15 {
            runner.inputs().send(Walk(1));
            runner.step().unwrap();
        }
        runner.reporter().write_to(Vec::new(), &[]).unwrap()
    };
    let mut host = Runner::new(Walker::default()).unwrap().with_checkpoint_period(4);
    play(&mut host);
    let guest = Runner::from_save(Walker::default(), &host.save().unwrap()).unwrap();
    let shell =
        Shell::with(&[("a", play(&mut host)), ("b", play(&mut guest.with_checkpoint_period(4)))]);
    let verdict = shell.run("diff a b", 0);
    assert!(verdict.starts_with("the events are the same in all 15 frames"), "{verdict}");
    assert!(verdict.contains("the states were last compared before frame 28"), "{verdict}");
}

#[test]
fn diff_says_when_the_inputs_were_others() {
    let walk = |steps| {
        let mut runner = Runner::new(Walker::default()).unwrap();
        runner.inputs().send(Walk(steps));
        runner.step().unwrap();
        runner.reporter().write_to(Vec::new(), &[]).unwrap()
    };
    let verdict = Shell::with(&[("a", walk(1)), ("b", walk(2))]).run("diff a b", 1);
    assert!(verdict.contains("got other inputs in that frame"), "{verdict}");
}

#[test]
fn diff_does_not_pass_reports_that_share_only_guesses() {
    let mut game = Rollback::new(Runner::new(Walker::default()).unwrap());
    (0..9).try_for_each(|_| game.step()).and_then(|()| game.confirm(3)).unwrap();
    let mut later =
        Runner::from_save(Walker::default(), &game.fork().unwrap().save().unwrap()).unwrap();
    later.step().unwrap();
    let [a, b] =
        [game.reporter(), later.reporter()].map(|it| it.write_to(Vec::new(), &[]).unwrap());
    let verdict = Shell::with(&[("a", a), ("b", b)]).run("diff a b", 1);
    assert!(verdict.starts_with("no confirmed frame is in both"), "{verdict}");
    assert!(verdict.contains("a had confirmed only the frames before 4"), "{verdict}");
}
