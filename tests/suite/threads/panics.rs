//! After a panic in user code, a mailbox and workers deliver nothing twice, and go on working.

use event_core::prelude::*;
use event_core::{Mailbox, Workers};

use crate::injection::{Touchy, at_every_call, user_code};
use crate::support::frame;

#[derive(Event)]
#[event(capacity = 2)]
struct Ringed(Touchy);
#[derive(Event)]
struct Job(Touchy);
events!(<Touchy, Ringed, Job>);

/// Swaps, and returns the numbers of all the readable events.
fn next_frame(events: &mut Events) -> Vec<u32> {
    events.swap_buffers();
    let ringed = events.read::<Ringed>().iter().map(|ringed| &ringed.0);
    let jobs = events.read::<Job>().iter().map(|job| &job.0);
    events.read::<Touchy>().iter().chain(ringed).chain(jobs).map(|event| event.0).collect()
}

#[test]
fn a_mailbox_survives_a_panic_anywhere() {
    type State = (Mailbox<Events>, Events);
    const BOUND: usize = 8;
    let filled = || {
        let mailbox = Mailbox::<Events>::new(BOUND);
        let sender = mailbox.sender();
        [1, 101, 2].into_iter().for_each(|n| sender.send(Touchy(n)).unwrap());
        (3..6).for_each(|n| sender.send(Ringed(Touchy(n))).unwrap());
        (6..8).for_each(|n| sender.send(Job(Touchy(n))).unwrap());
        (mailbox, Events::new())
    };
    let operations: [fn(&mut State); 3] = [
        |(mailbox, events)| _ = mailbox.deliver(events),
        |(mailbox, _)| mailbox.clear(),
        |(mailbox, _)| *mailbox = Mailbox::new(BOUND),
    ];
    for operation in operations {
        at_every_call(filled, operation, |(mut mailbox, mut events)| {
            let mut seen = Vec::new();
            for _ in 0..3 {
                mailbox.deliver(&mut events);
                seen.extend(next_frame(&mut events));
            }
            seen.sort_unstable();
            assert!(seen.is_sorted_by(|a, b| a < b), "{seen:?}");
            let sender = mailbox.sender();
            assert_eq!((0..20).filter(|&n| sender.try_send(Touchy(n)).is_ok()).count(), BOUND);
            assert_eq!(mailbox.deliver(&mut events), BOUND);
        });
    }
}

#[test]
fn workers_survive_a_panic_anywhere() {
    type State = (Workers<Events>, Events, EventReader<Job>);
    fn system(job: &Job, _: &Inbox<'_, Events>, out: &mut Deferred<Events>) {
        user_code();
        out.send(job.0.clone());
        out.send(Ringed(Touchy(job.0.0 + 10)));
    }
    let new = || {
        let jobs = [1, 101, 2].map(|n| Job(Touchy(n)));
        (Workers::new(), frame(|events: &mut Events| events.send_batch(jobs)), EventReader::new())
    };
    let check = |(mut workers, mut events, _): State| {
        let mut sent = next_frame(&mut events);
        sent.sort_unstable();
        assert!(sent.is_sorted_by(|a, b| a < b), "{sent:?}");
        events.send(Job(Touchy(7)));
        events.swap_buffers();
        workers.drain(&mut events, |job: Job, inbox, out| system(&job, inbox, out));
        assert_eq!(next_frame(&mut events), [7, 17]);
    };
    at_every_call(new, |(workers, events, _)| workers.for_each(events, system), check);
    at_every_call(
        new,
        |(workers, events, _)| {
            workers.drain(events, |job: Job, inbox, out| system(&job, inbox, out));
        },
        check,
    );
    at_every_call(
        new,
        |(workers, events, reader)| workers.for_each_unread(events, reader, system),
        |mut state| {
            assert_eq!(state.2.read(&state.1).len(), 0);
            check(state);
        },
    );
}
