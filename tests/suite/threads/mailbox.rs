//! The mailbox on real threads. Its wake-ups are checked beside its source, in every order of threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;
use std::time::Duration;

use event_core::prelude::*;
use event_core::{Mailbox, MailboxSender, TrySendError, WaitStatus};

use crate::support::{frame, wire_events};

/// Only a broken mailbox waits this long.
const FOREVER: Duration = Duration::from_secs(60);
const A_MOMENT: Duration = Duration::from_millis(1);

wire_events! {
    struct Note(usize, u32);
    #[event(capacity = 3)]
    struct Sound(usize, u32);
    #[event(coalesce)]
    struct Bomb;
}

impl Coalesce for Bomb {
    type Key = ();
    fn key(&self) {}
    fn merge(&mut self, _: Self) {
        panic!("this merge panics");
    }
}

#[derive(Event)]
struct ReplyTo(#[allow(dead_code)] MailboxSender<Loops>);

events!(<Note, Sound, Bomb>);
events!(struct Loops<ReplyTo>);

fn stress(bound: usize, each: u32) {
    let (mut mailbox, mut events) = (Mailbox::<Events>::new(bound), Events::new());
    for id in 0..8 {
        let sender = mailbox.sender();
        thread::spawn(move || {
            for n in 0..each {
                sender.send(Note(id, n)).unwrap();
                sender.send(Sound(id, n)).unwrap();
            }
        });
    }
    let mut next = [[0; 8]; 2];
    while mailbox.wait(FOREVER) == WaitStatus::Ready {
        let count = mailbox.deliver(&mut events);
        events.swap_buffers();
        assert!(count <= bound && count == events.note.read_len() + events.sound.read_len());
        let notes = events.read::<Note>().iter().map(|note| (0, note.0, note.1));
        for (kind, id, n) in notes.chain(events.read::<Sound>().iter().map(|s| (1, s.0, s.1))) {
            assert_eq!(n, next[kind][id]);
            next[kind][id] += 1;
        }
    }
    assert_eq!((next, events.sound.dropped()), ([[each; 8]; 2], 0));
}

#[test]
fn eight_senders_lose_double_and_reorder_nothing() {
    stress(1, 500);
    stress(1000, 5000);
}

#[test]
fn try_send_hands_the_event_back() {
    let mailbox = Mailbox::<Events>::new(2);
    let sender = mailbox.sender();
    assert_eq!((sender.try_send(Note(0, 0)), sender.try_send(Sound(0, 0))), (Ok(()), Ok(())));
    assert_eq!(sender.try_send(Note(0, 1)), Err(TrySendError::Full(Note(0, 1))));
    drop(mailbox);
    assert_eq!(sender.try_send(Note(0, 2)), Err(TrySendError::Closed(Note(0, 2))));
}

#[test]
fn what_a_ring_cannot_take_stays_in_the_box() {
    let mut mailbox = Mailbox::<Events>::new(5);
    let sender = mailbox.sender();
    (0..5).for_each(|n| sender.send(Sound(0, n)).unwrap());
    let first = frame(|events| assert_eq!(mailbox.deliver(events), 3));
    assert_eq!((5..9).filter(|&n| sender.try_send(Sound(0, n)).is_ok()).count(), 3);
    let second = frame(|events| assert_eq!(mailbox.deliver(events), 3));
    assert!(first.sound.read().iter().chain(second.sound.read()).map(|sound| sound.1).eq(0..6));
}

#[test]
fn wait_tells_a_timeout_from_the_last_sender_going() {
    let mailbox = Mailbox::<Events>::new(1);
    let sender = mailbox.sender();
    assert_eq!([Duration::ZERO, A_MOMENT].map(|t| mailbox.wait(t)), [WaitStatus::TimedOut; 2]);
    drop(sender);
    assert_eq!(mailbox.wait(Duration::MAX), WaitStatus::Closed);
}

#[test]
fn panics_wedge_nobody() {
    let (mut mailbox, mut events) = (Mailbox::<Events>::new(2), Events::new());
    let (doomed, survivor) = (mailbox.sender(), mailbox.sender());
    let doomed = thread::spawn(move || {
        doomed.send(Bomb).and_then(|()| doomed.send(Bomb)).unwrap();
        panic!("this sender panics");
    });
    assert!(doomed.join().is_err());
    assert!(catch_unwind(AssertUnwindSafe(|| mailbox.deliver(&mut events))).is_err());
    (0..2).for_each(|n| survivor.try_send(Note(0, n)).unwrap());
    drop(survivor);
    assert_eq!((mailbox.deliver(&mut events), mailbox.wait(FOREVER)), (2, WaitStatus::Closed));
}

#[test]
fn an_undelivered_event_may_own_a_sender() {
    let mailbox = Mailbox::<Loops>::new(2);
    let sender = mailbox.sender();
    sender.send(ReplyTo(sender.clone())).unwrap();
    drop(mailbox);
    assert!(sender.send(ReplyTo(sender.clone())).is_err());
}

#[test]
fn a_backlog_reaches_a_ring_in_order_and_fills_it_while_more_arrives() {
    let mut mailbox = Mailbox::<Events>::new(1000);
    let (sender, mut rng) = (mailbox.sender(), fastrand::Rng::with_seed(1));
    let (mut sent, mut seen) = (0, 0);
    for _ in 0..300 {
        for _ in 0..[0, 0, 0, 1, 2, 11][rng.usize(..6)] {
            sender.send(Sound(0, sent)).unwrap();
            sent += 1;
        }
        let taken = rng.u32(..2);
        let events = frame(|events: &mut Events| {
            events.send_batch((0..taken).map(|_| Sound(1, 0)));
            mailbox.deliver(events);
        });
        let expected = seen..sent.min(seen + 3 - taken);
        seen = expected.end;
        assert!(events.sound.read()[taken as usize..].iter().map(|sound| sound.1).eq(expected));
    }
}

#[test]
fn clear_drops_the_backlog_and_what_came_after_it() {
    let mut mailbox = Mailbox::<Events>::new(8);
    let sender = mailbox.sender();
    (0..8).for_each(|n| sender.send(Sound(0, n)).unwrap());
    assert_eq!(mailbox.deliver(&mut Events::new()), 3);
    sender.send(Sound(0, 8)).unwrap();
    sender.send(Note(0, 0)).unwrap();
    mailbox.clear();
    assert_eq!(mailbox.wait(Duration::ZERO), WaitStatus::TimedOut);
    assert_eq!((0..20).filter(|&n| sender.try_send(Note(1, n)).is_ok()).count(), 8);
    assert_eq!(mailbox.deliver(&mut Events::new()), 8);
}

#[test]
fn a_cleared_event_may_own_a_sender() {
    let mut mailbox = Mailbox::<Loops>::new(2);
    mailbox.sender().send(ReplyTo(mailbox.sender())).unwrap();
    mailbox.clear();
    assert_eq!(mailbox.wait(FOREVER), WaitStatus::Closed);
}
