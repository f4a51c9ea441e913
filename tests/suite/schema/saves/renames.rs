//! A saved reader goes on when its event, of which the save holds none, gets another name.

use event_core::prelude::*;

use super::formats::reopen;
use super::transient::go_on;
use crate::support::{frame, wire_events};

wire_events! {
    struct Shot;
    struct Step;
    struct Unused;
    struct Fired;
    struct Walked;
}

events!(struct Released<Shot, Step, Unused>);
events!(#[event(group)] struct Guns<Shot, Step>);

/// Its queues are empty, at the positions 3, 5 and 0.
fn released() -> Released {
    let mut events = frame(|events: &mut Released| {
        events.send_batch((0..3).map(|_| Shot));
        events.send_batch((0..5).map(|_| Step));
    });
    events.swap_buffers();
    events
}

#[test]
fn an_event_is_renamed_in_its_field() {
    events! { struct Patched { shot: Fired, step: Walked, unused: Unused } }
    assert_eq!(go_on(&mut reopen::<Patched>(&released()), 3, Fired), (1, 0));
    assert_eq!(go_on(&mut reopen::<Patched>(&released()), 5, Walked), (1, 0));
}

#[test]
fn a_stub_has_the_old_name() {
    #[derive(Event)]
    #[event(transient, name = "Shot")]
    struct Stub;
    events! { struct Patched { shot: Fired, stub: Stub, step: Step } }
    assert_eq!(go_on(&mut reopen::<Patched>(&released()), 3, Fired), (1, 0));
}

#[test]
fn a_group_gets_a_prefix() {
    events!(struct Before<..Guns>);
    events!(struct After<#[event(prefix = "guns.")] ..Guns>);
    let mut saved = frame(|events: &mut Before| events.send_batch([Shot, Shot]));
    saved.swap_buffers();
    assert_eq!(go_on(&mut reopen::<After>(&saved), 2, Shot), (1, 0));
    assert_eq!(go_on(&mut reopen::<After>(&saved), 0, Step), (1, 0));
}

#[test]
fn a_renamed_type_loses_no_event() {
    events!(struct OneRenamed<Fired, Step, Unused>);
    events!(struct BothRenamed<Fired, Walked, Unused>);
    assert_eq!(go_on(&mut reopen::<OneRenamed>(&released()), 3, Fired), (1, 0));
    assert_eq!(go_on(&mut reopen::<BothRenamed>(&released()), 3, Fired), (1, 0));
    assert_eq!(go_on(&mut reopen::<BothRenamed>(&released()), 5, Walked), (1, 0));
}

#[test]
fn a_transient_event_is_renamed_away_from_its_namesake() {
    #[derive(Event)]
    #[event(transient, name = "Shot")]
    struct Bang;
    events!(struct Before<Shot, Bang>);
    events!(struct After<Shot, Fired>);
    let saved = frame(|events: &mut Before| events.send_batch([Bang, Bang]));
    assert_eq!(go_on(&mut reopen::<After>(&saved), 2, Fired), (1, 0));
}

#[test]
fn an_unused_queue_is_not_taken_for_a_renamed_one() {
    events!(struct Patched<Shot, Unused>);
    assert_eq!(go_on(&mut reopen::<Patched>(&released()), 0, Unused), (1, 0));
}
