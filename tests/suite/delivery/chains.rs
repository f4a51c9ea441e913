use event_core::prelude::*;

use crate::support::{frame, wire_events};

wire_events! {
    struct Hit;
    struct Death;
    struct Loot;
    struct Ping;
    struct Pong;
}
events!(<Hit, Death, Loot, Ping, Pong>);

fn rules(inbox: Inbox<'_, Events>, outbox: &mut Outbox<'_, Events>) {
    outbox.send_batch(inbox.read::<Hit>().iter().map(|_| Death));
    outbox.send_batch(inbox.read::<Death>().iter().map(|_| Loot));
    outbox.send_batch(inbox.read::<Ping>().iter().map(|_| Pong));
    outbox.send_batch(inbox.read::<Pong>().iter().map(|_| Ping));
}

#[test]
fn a_chain_settles_in_one_frame() {
    let mut events = frame(|events: &mut Events| events.send(Hit));
    events.send(Hit);
    events.settle(3, rules).unwrap();
    assert_eq!([events.hit.read_len(), events.death.read_len(), events.loot.read_len()], [1; 3]);
    assert_eq!(events.hit.pending_len(), 1);
}

#[test]
fn a_feedback_loop_is_an_error_that_names_the_pending_type() {
    let mut events = frame(|events: &mut Events| events.send(Ping));
    let error: Box<dyn std::error::Error + Send + Sync> =
        events.settle(5, rules).unwrap_err().into();
    assert_eq!(error.to_string(), "events did not settle; round 5 still sent `Pong`");
    assert_eq!(
        (events.ping.read_len(), events.pong.read_len(), events.pong.pending_len()),
        (3, 2, 1)
    );
}
