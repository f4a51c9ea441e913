//! Runs each test in the orders that its threads can take. One that sleeps for ever fails it.

#![expect(dead_code, reason = "in its own crate, `events!` is linted like any other code")]

use core::task::{Context, Waker};
use core::time::Duration;

use event_derive::Event;
use loom::future::block_on;
use loom::thread;

use super::receiver::{Mailbox, WaitStatus};
use crate::events;

/// The most times, in one run of a test, that loom may switch away from a thread that could have continued.
const PREEMPTIONS: usize = 2;

#[derive(Event, Debug)]
#[event(crate = crate)]
struct Note(u8);
events!(<Note>);

fn in_every_order(test: fn()) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(PREEMPTIONS);
    model.check(test);
}

fn full_box() -> Mailbox<Events> {
    let mailbox = Mailbox::new(1);
    mailbox.sender().try_send(Note(0)).unwrap();
    mailbox
}

/// Receives from `mailbox` until its last sender is dropped, and returns the numbers of the notes, sorted.
fn receive(mut mailbox: Mailbox<Events>) -> Vec<u8> {
    let mut events = Events::new();
    while mailbox.wait(Duration::MAX) == WaitStatus::Ready {
        assert_eq!(mailbox.deliver(&mut events), 1);
    }
    let mut notes = Vec::from_iter(events.note.pending().map(|note| note.0));
    notes.sort_unstable();
    notes
}

#[test]
fn a_send_wakes_the_receiver() {
    in_every_order(|| {
        let mailbox = Mailbox::<Events>::new(1);
        let (sender, _stays) = (mailbox.sender(), mailbox.sender());
        thread::spawn(move || sender.send(Note(1)).unwrap());
        assert_eq!(mailbox.wait(Duration::MAX), WaitStatus::Ready);
    });
}

#[test]
fn the_last_sender_to_go_wakes_the_receiver() {
    in_every_order(|| {
        let mailbox = Mailbox::<Events>::new(1);
        for sender in [mailbox.sender(), mailbox.sender()] {
            thread::spawn(move || drop(sender));
        }
        assert_eq!(mailbox.wait(Duration::MAX), WaitStatus::Closed);
    });
}

#[test]
fn room_wakes_blocked_threads() {
    in_every_order(|| {
        let mailbox = full_box();
        for (note, sender) in [1, 2].map(|note| (note, mailbox.sender())) {
            thread::spawn(move || sender.send(Note(note)).unwrap());
        }
        assert_eq!(receive(mailbox), [0, 1, 2]);
    });
}

#[test]
fn a_thread_and_a_task_share_the_room() {
    in_every_order(|| {
        let mailbox = full_box();
        let (blocking, waiting) = (mailbox.sender(), mailbox.sender());
        thread::spawn(move || blocking.send(Note(1)).unwrap());
        thread::spawn(move || block_on(waiting.send_async(Note(2))).unwrap());
        assert_eq!(receive(mailbox), [0, 1, 2]);
    });
}

#[test]
fn a_task_that_gives_up_passes_its_wake_up_on() {
    in_every_order(|| {
        let mut mailbox = full_box();
        let (quitter, waiting) = (mailbox.sender(), mailbox.sender());
        let mut given_up = Box::pin(async move { quitter.send_async(Note(1)).await });
        assert!(given_up.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        thread::spawn(move || drop(given_up));
        let task = thread::spawn(move || block_on(waiting.send_async(Note(2))));
        mailbox.clear();
        task.join().unwrap().unwrap();
        assert_eq!(receive(mailbox), [2]);
    });
}

#[test]
fn dropping_the_mailbox_wakes_threads_and_tasks() {
    in_every_order(|| {
        let mailbox = full_box();
        let (blocking, waiting) = (mailbox.sender(), mailbox.sender());
        let senders = [
            thread::spawn(move || blocking.send(Note(1))),
            thread::spawn(move || block_on(waiting.send_async(Note(2)))),
        ];
        drop(mailbox);
        assert_eq!(senders.map(|it| it.join().unwrap().unwrap_err().into_inner().0), [1, 2]);
    });
}
