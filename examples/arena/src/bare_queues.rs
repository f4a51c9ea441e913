//! Lets a test run one system, with no registry.

use event_core::prelude::*;

/// A queue in which these events are readable.
pub fn readable<E>(events: impl IntoIterator<Item = E>) -> EventQueue<E> {
    let mut queue = EventQueue::new();
    queue.send_batch(events);
    queue.swap_buffers();
    queue
}

/// The events that `system` sends to a bare queue.
pub fn sent_by<E>(system: impl FnOnce(&mut EventQueue<E>)) -> Vec<E> {
    let mut queue = EventQueue::new();
    system(&mut queue);
    queue.swap_buffers();
    queue.drain().collect()
}
