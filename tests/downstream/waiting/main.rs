//! Waits on a mailbox. On wasm32-unknown-unknown, std has no clock to wait by.

use std::time::Duration;

use event_core::prelude::*;
use event_core::{Mailbox, WaitStatus};

#[derive(Event)]
struct Loaded;
events!(<Loaded>);

fn main() {
    let mut mailbox = Mailbox::<Events>::new(4);
    let sender = mailbox.sender();
    let timeouts = [Duration::ZERO, Duration::from_millis(1)];
    assert_eq!(timeouts.map(|timeout| mailbox.wait(timeout)), [WaitStatus::TimedOut; 2]);
    assert!(sender.send(Loaded).is_ok());
    assert_eq!(timeouts.map(|timeout| mailbox.wait(timeout)), [WaitStatus::Ready; 2]);
    mailbox.deliver(&mut Events::new());
    drop(sender);
    assert_eq!(timeouts.map(|timeout| mailbox.wait(timeout)), [WaitStatus::Closed; 2]);
}
