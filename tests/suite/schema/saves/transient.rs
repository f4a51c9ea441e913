//! Queues whose events are not saved, but whose readers may be.

use event_core::prelude::*;

use super::formats::{assert_refused, reopen};
use super::patches::{Combat, Damage, Released, released};
use crate::support::{frame, wire_events};

/// It has none of serde's traits.
#[derive(Event)]
#[event(transient, name = "Click", history = 8)]
struct Click<const BUTTON: u8>;

events! { struct OnlyClick { a: Click<0> } }

/// How many events a reader that was saved at `position` gets from the next frame, which has one,
/// and how many it misses.
pub fn go_on<E, R>(events: &mut R, position: u64, event: E) -> (usize, u64)
where
    R: event_core::Registry + Reads<E> + Sends<E>,
{
    let saved = serde_json::json!({ "V1": { "next": position, "missed": 0 } });
    let mut reader: EventReader<E> = serde_json::from_value(saved).unwrap();
    events.send(event);
    events.swap_buffers();
    (reader.read(events).count(), reader.missed())
}

#[test]
fn the_events_are_left_out_and_the_position_stays() {
    let mut saved = frame(|events: &mut OnlyClick| events.send_batch([Click, Click, Click]));
    saved.send(Click);
    assert_eq!(go_on(&mut reopen::<OnlyClick>(&saved), 3, Click), (1, 0));
    assert_eq!(go_on(&mut reopen::<OnlyClick>(&saved), 1, Click), (1, 2));
}

#[test]
fn namesakes_are_told_apart_by_their_fields() {
    events! { struct Before { left: Click<0>, right: Click<1> } }
    events! { struct After { middle: Click<2>, right: Click<1>, left: Click<0> } }
    events! { struct OneRenamed { first: Click<0>, right: Click<1> } }
    events! { struct BothRenamed { first: Click<0>, second: Click<1> } }
    let saved = frame(|events: &mut Before| {
        events.send(Click::<0>);
        events.send_batch([Click::<1>, Click, Click]);
    });
    assert_eq!(go_on(&mut reopen::<After>(&saved), 1, Click::<0>), (1, 0));
    assert_eq!(go_on(&mut reopen::<After>(&saved), 3, Click::<1>), (1, 0));
    assert_eq!(go_on(&mut reopen::<After>(&saved), 0, Click::<2>), (1, 0));
    assert_eq!(go_on(&mut reopen::<OneRenamed>(&saved), 1, Click::<0>), (1, 0));
    assert_eq!(go_on(&mut reopen::<BothRenamed>(&saved), 1, Click::<0>), (1, 0));
    assert_eq!(go_on(&mut reopen::<BothRenamed>(&saved), 3, Click::<1>), (1, 0));
}

#[test]
fn an_event_becomes_transient_and_stops_being_so() {
    events!(struct Muted<#[event(transient)] ..Combat>);
    let mut muted: Muted = reopen(&released());
    assert!(muted.read::<Damage>().is_empty());
    assert_eq!(go_on(&mut muted, 1, Damage { amount: 1 }), (1, 0));
    assert_eq!(go_on(&mut reopen::<Released>(&muted), 2, Damage { amount: 1 }), (1, 0));
}

#[test]
fn a_transient_namesake_neither_takes_nor_hides_saved_events() {
    wire_events!(
        #[event(name = "Click")]
        struct Stored(u8);
    );
    events! { struct Before { a: Click<0>, b: Stored } }
    events! { struct Swapped { a: Stored, b: Click<0> } }
    events! { struct Stubbed { a: Click<0>, stub: Click<1> } }
    let saved = frame(|events: &mut Before| {
        events.send(Stored(9));
        events.send_batch([Click, Click]);
    });
    let mut events: Swapped = reopen(&saved);
    assert_eq!(events.read::<Stored>(), [Stored(9)]);
    assert_eq!(go_on(&mut events, 2, Click), (1, 0));
    assert_refused::<OnlyClick>(&saved, &["`Click`", "with `#[event(transient, name ="]);
    assert_eq!(go_on(&mut reopen::<Stubbed>(&saved), 2, Click::<0>), (1, 0));
}

#[test]
fn a_namesake_in_a_new_field_is_a_stub_only_if_it_was_given_that_name() {
    wire_events!(
        struct Hit<T>(T);
    );
    events! { struct Before { hits: Hit<u32>, #[event(transient)] sparks: Hit<u8> } }
    events! { struct Moved { #[event(transient)] effects: Hit<u8> } }
    events! { struct Stubbed { #[event(transient, name = "Hit")] old_hits: Hit<u8> } }
    let saved = frame(|events: &mut Before| events.send(Hit(50_u32)));
    assert_refused::<Moved>(&saved, &["`Hit`: the save holds this event"]);
    assert_eq!(reopen::<Stubbed>(&saved).old_hits.read_len(), 0);
}
