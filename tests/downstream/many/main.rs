//! Uses a registry of 500 events, which the test that builds this crate writes.

use event_core::prelude::*;

include!(concat!(env!("SCRATCH"), "/many_events.rs"));

fn main() {
    let mut events = Many::new();
    events.restore(&events.clone());
    event_core::Checksum::new().events(&events).unwrap();
    println!("{}", events.settle(1, |_, outbox| outbox.send(E499)).unwrap_err());
}
