//! Changes that a save survives.

use event_core::prelude::*;

use super::formats::{reopen, to_value};
use crate::support::{frame, wire_events};

wire_events! {
    pub struct Heal { pub amount: u32 }
    pub struct Damage { pub amount: u32 }
    #[event(name = "Damage", version = 2, from = Damage)]
    struct DamageV2(u64);
    #[event(name = "Damage", version = 3, from = DamageV2, history = 4)]
    struct DamageV3(String);
}

impl From<Damage> for DamageV2 {
    fn from(old: Damage) -> Self {
        Self(u64::from(old.amount) * 10)
    }
}

impl From<DamageV2> for DamageV3 {
    fn from(old: DamageV2) -> Self {
        Self(old.0.to_string())
    }
}

events!(pub struct Released<Damage, Heal>);
events!(#[event(group)] pub struct Combat<Damage>);

pub fn released() -> Released {
    let mut events: Released = frame(|events: &mut Released| events.send(Damage { amount: 50 }));
    events.send(Damage { amount: 7 });
    events
}

#[test]
fn events_are_reordered_added_and_grouped() {
    wire_events!(
        struct Added(u32);
    );
    events!(struct Patched<Added, Heal, ..Combat>);
    let mut events: Patched = reopen(&released());
    assert_eq!(events.read::<Damage>(), [Damage { amount: 50 }]);
    assert!(events.read::<Heal>().is_empty() && events.read::<Added>().is_empty());
    events.swap_buffers();
    assert_eq!(events.read::<Damage>(), [Damage { amount: 7 }]);
}

#[test]
fn a_prefix_keeps_namesakes_apart() {
    wire_events!(
        #[event(name = "Damage")]
        struct Remote {
            amount: u32,
        }
    );
    events!(#[event(group)] struct Net<Remote>);
    events!(struct Before<Damage, #[event(prefix = "net.")] ..Net>);
    events!(struct After<#[event(prefix = "net.")] ..Net, Damage>);
    let events: After = reopen(&frame(|events: &mut Before| events.send(Remote { amount: 1 })));
    assert_eq!((events.read::<Remote>().len(), events.read::<Damage>().len()), (1, 0));
}

#[test]
fn history_and_pending_events_migrate_through_two_versions() {
    wire_events!(
        #[event(name = "Damage", history = 4)]
        struct Logged {
            amount: u32,
        }
    );
    events!(struct Before<Logged>);
    events!(struct After<DamageV3>);
    let mut saved = Before::new();
    for amount in 1..=3 {
        saved.swap_buffers();
        saved.send(Logged { amount });
    }
    let mut events: After = reopen(&saved);
    events.swap_buffers();
    let mut reader = EventReader::<DamageV3>::new();
    assert!(reader.read(&events).map(|damage| &damage.0).eq(["10", "20", "30"]));
}

#[test]
fn timers_and_intervals_migrate_and_keep_their_ids() {
    let (mut timers, mut intervals) = (Timers::new(), Intervals::new());
    let ids = [3, 1, 3].map(|ticks| timers.after(ticks, Damage { amount: ticks as u32 }));
    let poison = intervals.every(2, Damage { amount: 9 });
    timers.tick(&mut EventQueue::new());
    intervals.tick(&mut EventQueue::new());

    let (mut timers, mut intervals): (Timers<DamageV3>, Intervals<DamageV3>) =
        (reopen(&timers), reopen(&intervals));
    assert_eq!(ids.map(|id| timers.remaining(id)), [Some(2), None, Some(2)]);
    assert_eq!(intervals.remaining(poison), Some(1));
    assert!(timers.after(2, DamageV3("new".into())) > ids[2]);
    let mut queue = EventQueue::new();
    for _ in 0..3 {
        timers.tick(&mut queue);
        intervals.tick(&mut queue);
    }
    queue.swap_buffers();
    assert!(queue.read().iter().map(|damage| &damage.0).eq(["90", "30", "30", "new", "90"]));
}

#[test]
fn what_keeps_the_bytes_needs_no_migration() {
    wire_events! {
        struct Points(u32);
        #[event(name = "Damage")] struct Renamed { #[serde(alias = "amount")] points: Points }
        #[event(name = "Damage")] struct Regrouped((u32,));
        #[event(name = "Turn")] enum Turn { Left }
        #[event(name = "Turn")] enum Appended { Left, Right }
    }
    events!(struct First<Renamed>);
    events!(struct Second<Regrouped>);
    assert_eq!(reopen::<First>(&released()).read::<Renamed>()[0].points, Points(50));
    assert_eq!(reopen::<Second>(&released()).read::<Regrouped>(), [Regrouped((50,))]);

    let mut timers = Timers::new();
    let id = timers.after(1, Turn::Left);
    assert_eq!(reopen::<Timers<Appended>>(&timers).cancel(id), Some(Appended::Left));
}

#[test]
fn an_event_that_the_save_does_not_hold_may_change_or_go() {
    wire_events!(
        #[event(name = "Heal")]
        struct Changed(String);
    );
    events!(struct Without<Damage>);
    events!(struct With<Damage, Changed>);
    let mut saved = frame(|events: &mut Released| events.send(Heal { amount: 1 }));
    saved.send(Damage { amount: 2 });
    saved.swap_buffers();
    assert_eq!(reopen::<Without>(&saved).read::<Damage>().len(), 1);
    assert_eq!(reopen::<With>(&saved).read::<Damage>().len(), 1);
    assert!(!to_value(&saved)["SaveV2"]["schema"].as_str().unwrap().contains("Heal"));
    assert!(reopen::<Timers<Changed>>(&Timers::<Heal>::new()).is_empty());
}

#[cfg(feature = "trace")]
#[test]
fn loaded_events_have_no_sender() {
    let (mut timers, mut events) = (Timers::new(), reopen::<Released>(&released()));
    let known = |events: &Released| {
        Vec::from_iter(event_core::Trace::of(events).senders::<Damage>().map(|at| at.is_some()))
    };
    assert_eq!(known(&events), [false]);
    timers.after(1, Damage { amount: 1 });
    reopen::<Timers<Damage>>(&timers).tick(&mut events);
    events.send(Damage { amount: 2 });
    events.swap_buffers();
    assert_eq!(known(&events), [false, false, true]);
}
