//! What a frame holds, and the memory that it takes.

use event_core::prelude::*;
use event_core::{DropOldest, RingQueue};

use crate::support::{frame, wire_events};

wire_events! {
    struct Damage(u32);
    #[event(history = 8)]
    struct Press(u32);
    #[event(coalesce)]
    struct Redraw;
}

impl Coalesce for Redraw {
    type Key = ();
    fn key(&self) {}
    fn merge(&mut self, _: Self) {}
}

events!(<Damage, Press, Redraw>);

#[test]
fn an_event_sent_while_its_type_is_read_arrives_next_frame() {
    let mut events: Events = frame(|events: &mut Events| events.send(Damage(8)));
    let (inbox, mut outbox) = events.split();
    for damage in inbox.read::<Damage>() {
        outbox.send(Damage(damage.0 / 2));
    }
    assert_eq!(events.damage.read_buffer(), &vec![Damage(8)]);
    events.swap_buffers();
    assert_eq!(events.read::<Damage>(), [Damage(4)]);
}

#[test]
fn shrinking_frees_a_burst() {
    let mut events = frame(|events: &mut Events| {
        events.send_batch((0..1_000_000).map(Damage));
        events.send_batch((0..1_000_000).map(Press));
    });
    let bytes = |events: &Events| events.stats().iter().map(|queue| queue.bytes).sum::<usize>();
    events.swap_buffers();
    assert!(bytes(&events) >= 8_000_000);
    events.shrink_to_fit();
    assert_eq!(bytes(&events), 8 * size_of::<Press>());
}

#[test]
fn zero_sized_events_coalesce() {
    let events = frame(|events: &mut Events| events.send_batch(vec![Redraw; 9]));
    assert_eq!(events.read::<Redraw>(), [Redraw]);
}

#[test]
fn pending_lists_what_was_sent_oldest_first() {
    let mut events = frame(|events: &mut Events| events.send(Damage(1)));
    events.send_batch([Damage(2), Damage(3)]);
    assert!(events.damage.pending().eq(&[Damage(2), Damage(3)]));

    let mut wrapped = RingQueue::<u8, 3, DropOldest>::new();
    wrapped.send_batch(0..5);
    assert!(wrapped.pending().len() == 3 && wrapped.pending().rev().eq(&[4, 3, 2]));
}

#[test]
fn a_queue_of_references_can_stand_for_one_of_shorter_references() {
    let mut queue: EventQueue<&'static str> = EventQueue::new();
    queue.send("static");
    let local = String::from("local");
    let mut queue: EventQueue<&str> = queue;
    queue.send(&local);
    assert!(queue.pending().eq(&["static", "local"]));
}

#[test]
#[expect(deprecated)]
fn len_and_is_empty_count_the_pending_events() {
    let mut events: Events = frame(|events: &mut Events| events.send(Damage(8)));
    assert_eq!((events.damage.len(), events.damage.is_empty()), (0, true));
    events.send(Damage(4));
    assert_eq!((events.damage.len(), events.damage.is_empty()), (1, false));
}

#[test]
#[should_panic(expected = "`Coalesce::merge` changed the key of a `")]
fn a_merge_that_changes_the_key_panics_in_a_debug_build() {
    struct Sum(u32);
    impl Coalesce for Sum {
        type Key = u32;
        fn key(&self) -> u32 {
            self.0
        }
        fn merge(&mut self, later: Self) {
            self.0 += later.0;
        }
    }
    event_core::CoalescingQueue::new().send_batch([Sum(1), Sum(1)]);
}
