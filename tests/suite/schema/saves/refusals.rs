//! Changes that a save does not survive, and states that cannot be saved.

use event_core::prelude::*;
use event_core::save::Saveable;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::formats::{Out, assert_refused, from_value, to_value};
use super::patches::{Combat, Damage, Heal, Released, released};
use crate::support::{assert_contains, frame, wire_events};

#[test]
fn a_changed_shape_with_no_migration() {
    wire_events! {
        #[event(name = "Damage")] struct Signed { amount: i32 }
        #[event(name = "Damage", version = 2)] struct Raised { amount: u32 }
    }
    events!(struct Retyped<Signed>);
    events!(struct Newer<Raised>);
    let retyped = ["`Damage.amount`", "from `u32` to `i32`", "raise `version`"];
    assert_refused::<Retyped>(&released(), &retyped);
    assert_refused::<Newer>(&released(), &["`Damage`", "no migration", "#[event(from = ..)]"]);
    let newer = frame(|events: &mut Newer| events.send(Raised { amount: 1 }));
    assert_refused::<Released>(&newer, &["`Damage`", "lowered", "use the newer build"]);

    let (mut timers, mut intervals) = (Timers::new(), Intervals::new());
    timers.after(1, Damage { amount: 1 });
    intervals.every(1, Damage { amount: 1 });
    assert_refused::<Timers<Signed>>(&timers, &retyped);
    assert_refused::<Intervals<Signed>>(&intervals, &retyped);
}

#[test]
fn a_variant_that_was_replaced() {
    wire_events! {
        #[event(name = "Order")] enum Old { Wait, Buy(u32) }
        enum Order { Wait, Sell(u32) }
    }
    events!(struct Before<Old>);
    events!(struct After<Order>);
    let saved = frame(|events: &mut Before| events.send(Old::Buy(7)));
    assert_refused::<After>(&saved, &["`Order::Sell`", "#[serde(alias = \"Buy\")]"]);
}

#[test]
fn a_removed_event_that_the_save_holds() {
    events!(struct Without<Heal>);
    events!(struct Prefixed<#[event(prefix = "combat.")] ..Combat>);
    assert_refused::<Without>(&released(), &["`Damage`", "name = ", "transient"]);
    assert_refused::<Prefixed>(&released(), &["`Damage`", "`prefix`"]);
}

#[test]
fn one_thing_is_never_read_as_another() {
    let mut timers = Timers::new();
    timers.after(1, Damage { amount: 1 });
    let advice = "`#[event(name = \"Damage\")]` on its type";
    assert_refused::<Timers<Heal>>(&timers, &["`Heal`", "timers of `Damage`", advice]);
    assert_refused::<Intervals<Damage>>(&timers, &["holds `Timers` here, not `Intervals`"]);
    assert_refused::<Released>(&timers, &["holds `Timers` here, not a registry"]);
    assert_refused::<Timers<Damage>>(&released(), &["holds a registry here, not `Timers`"]);
}

#[track_caller]
fn assert_unwritten(saved: &impl Saveable, part: &str) {
    assert_contains(serde_json::to_string(&Out(saved)).unwrap_err(), part);
}

#[test]
fn what_could_not_be_read_back_is_not_written() {
    #[derive(Serialize, Deserialize)]
    #[serde(try_from = "u8")]
    struct Percent(u8);
    impl TryFrom<u8> for Percent {
        type Error = &'static str;
        fn try_from(value: u8) -> Result<Self, Self::Error> {
            if value <= 100 { Ok(Self(value)) } else { Err("it is over 100") }
        }
    }
    #[derive(Event, Serialize, Deserialize)]
    struct Volume(Percent);
    wire_events! {
        struct Sparse { #[serde(skip_serializing_if = "is_seven")] count: u8 }
        #[event(name = "Damage")] struct Namesake;
    }
    fn is_seven(count: &u8) -> bool {
        *count == 7
    }
    events!(struct Odd<Volume, Sparse>);
    events!(struct Clash<Damage, Namesake>);

    assert_unwritten(&frame(|events: &mut Odd| events.send(Volume(Percent(101)))), "over 100");
    assert_unwritten(&frame(|events: &mut Odd| events.send(Sparse { count: 7 })), "`Sparse");
    assert_unwritten(&Clash::new(), "both hold an event named `Damage`");
    let mut timers = Timers::new();
    to_value(&timers);
    timers.after(1, Sparse { count: 7 });
    assert_unwritten(&timers, "`Sparse");
}

#[test]
fn the_limits_hold_in_both_directions() {
    wire_events! {
        struct Text(String);
        struct Chain(Option<Box<Chain>>);
        struct Wide(Vec<Option<[[u64; 32]; 32]>>);
    }
    events!(struct Large<Text, Chain, Wide>);
    let chain = |len| (0..len).fold(Chain(None), |inner, _| Chain(Some(Box::new(inner))));
    let text = Text("a".repeat(16 << 20));
    assert_unwritten(&frame(|events: &mut Large| events.send(text)), "save is over the `bytes`");
    assert_unwritten(&frame(|events: &mut Large| events.send(chain(200))), "the `depth` limit");

    // The first form has no checksum to forge.
    let with_payload = |events: Large, index: usize, payload: String| {
        let save = to_value(&events)["SaveV2"].take();
        let queue = &save["contents"]["Registry"]["queues"][index];
        let counters = json!({
            "total": 1, "removed": 0, "dropped": 0,
            "is_edited": false, "is_closed_up": false, "is_drained": false,
        });
        let events = json!({ "lengths": queue["events"]["lengths"], "payload": payload });
        let queue =
            json!({ "name": queue["name"], "field": "", "counters": counters, "events": events });
        let contents = json!({ "Registry": { "queues": [queue] } });
        let save = json!({ "SaveV1": { "schema": save["schema"], "contents": contents } });
        from_value::<Large>(save).err().unwrap()
    };
    let deep = frame(|events: &mut Large| events.send(chain(1)));
    assert_contains(with_payload(deep, 0, "01".repeat(100_000)), "save is over the `depth`");
    let wide = frame(|events: &mut Large| events.send(Wide(Vec::new())));
    let nones = format!("808001{}", "00".repeat(1 << 14));
    assert_contains(with_payload(wide, 2, nones), "save is over the `memory`");
}
