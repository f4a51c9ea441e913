//! The rules. A system names the events that it reads and sends and never sees the registry, so its
//! tests need only bare queues.

pub mod combat;
pub mod hunting;
pub mod movement;
pub mod spawning;

/// A queue in which these events are readable.
#[cfg(test)]
fn readable<E>(events: impl IntoIterator<Item = E>) -> event_core::EventQueue<E> {
    let mut queue = event_core::EventQueue::new();
    queue.send_batch(events);
    queue.swap_buffers();
    queue
}

/// The events that `system` sends to a bare queue.
#[cfg(test)]
fn sent_by<E>(system: impl FnOnce(&mut event_core::EventQueue<E>)) -> Vec<E> {
    let mut queue = event_core::EventQueue::new();
    system(&mut queue);
    queue.swap_buffers();
    queue.drain().collect()
}
