//! The plain derives store each event's name and version.

use event_core::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::support::{assert_contains, frame, wire_events};

wire_events! {
    #[event(name = "Burn")]
    struct OldBurn(u32);
    #[event(version = 2, from = OldBurn)]
    struct Burn(i32);
    struct Heal(u32);
}

impl From<OldBurn> for Burn {
    fn from(old: OldBurn) -> Self {
        Self(old.0 as i32)
    }
}

events!(
    #[derive(Serialize, Deserialize)]
    struct Old {
        burn: OldBurn,
        heal: Heal,
    }
);

events!(
    #[event(group)]
    #[derive(Serialize)]
    struct OldFire {
        burn: OldBurn,
    }
);
events!(#[event(group)] #[derive(Serialize, Deserialize)] struct Fire<Burn>);

/// What a later build reads, from postcard and from JSON alike.
fn later<T: Serialize + DeserializeOwned>(old: &impl Serialize) -> Result<T, String> {
    let binary = postcard::from_bytes::<T>(&postcard::to_stdvec(old).unwrap()).ok();
    let text = serde_json::from_value::<T>(serde_json::to_value(old).unwrap());
    assert_eq!(serde_json::json!(binary), serde_json::json!(text.as_ref().ok()));
    text.map_err(|error| error.to_string())
}

/// Why a later build refuses the JSON. It must refuse postcard too.
fn refusal<T: DeserializeOwned>(old: &impl Serialize) -> String {
    assert!(postcard::from_bytes::<T>(&postcard::to_stdvec(old).unwrap()).is_err());
    serde_json::from_value::<T>(serde_json::to_value(old).unwrap()).err().unwrap().to_string()
}

fn old() -> Old {
    let mut events = frame(|events: &mut Old| events.send(OldBurn(51)));
    events.send(OldBurn(52));
    events
}

#[test]
fn a_registry_migrates_in_groups_too_and_refuses_a_newer_version() {
    events!(#[derive(Serialize, Deserialize)] struct Patched<Burn, Heal>);
    let mut events: Patched = later(&old()).unwrap();
    assert_contains(refusal::<Old>(&events), "`Burn` was written at version 2");
    assert_eq!(events.read::<Burn>(), [Burn(51)]);
    events.swap_buffers();
    assert_eq!(events.read::<Burn>(), [Burn(52)]);

    events! { #[derive(Serialize)] struct Before { fire: ..OldFire } }
    events! { #[derive(Serialize, Deserialize)] struct After { fire: ..Fire } }
    let events: After = later(&frame(|events: &mut Before| events.send(OldBurn(51)))).unwrap();
    assert_eq!(events.read::<Burn>(), [Burn(51)]);
}

#[test]
fn a_queue_is_never_read_as_anothers() {
    events! { #[derive(Deserialize)] struct Swapped { burn: Heal, heal: OldBurn } }
    let error = refusal::<Swapped>(&old());
    assert_contains(error, "the queue of `Burn` where this registry has `Heal`");
    let part = serde_json::from_value::<EventQueue<Burn>>(serde_json::json!(old())["burn"].take());
    assert_contains(part.unwrap_err(), "a queue of a registry");
}

#[test]
fn events_that_share_a_name_keep_their_places() {
    #[derive(Event, Serialize, Deserialize)]
    struct Hit<const SIDE: u8>(u8);
    events!(
        #[derive(Serialize)]
        struct Before {
            left: Hit<0>,
            right: Hit<1>,
        }
    );
    events!(
        #[derive(Deserialize)]
        struct After {
            right: Hit<1>,
            left: Hit<0>,
        }
    );
    events!(
        #[derive(Deserialize)]
        struct Renamed {
            port: Hit<0>,
            starboard: Hit<1>,
        }
    );
    let bytes =
        postcard::to_stdvec(&frame(|events: &mut Before| events.send(Hit::<0>(1)))).unwrap();
    assert!(postcard::from_bytes::<After>(&bytes).is_err());
    assert_eq!(postcard::from_bytes::<Renamed>(&bytes).unwrap().port.read_len(), 1);
}

#[test]
fn timers_and_intervals_migrate_and_are_never_read_as_others() {
    let (mut timers, mut intervals) = (Timers::new(), Intervals::new());
    assert!(later::<Timers<Heal>>(&timers).unwrap().is_empty());
    let (once, each) = (timers.after(1, OldBurn(51)), intervals.every(1, OldBurn(51)));
    assert_eq!(later::<Timers<Burn>>(&timers).unwrap().cancel(once), Some(Burn(51)));
    assert_eq!(later::<Intervals<Burn>>(&intervals).unwrap().cancel(each), Some(Burn(51)));

    assert_contains(later::<Timers<Heal>>(&timers).unwrap_err(), "timers of `Burn`, not of `Heal`");
    assert_contains(later::<Intervals<Burn>>(&timers).unwrap_err(), "has `Timers` here");
    assert_contains(later::<Timers<Burn>>(&intervals).unwrap_err(), "has `Intervals` here");
}

#[test]
fn groups_with_prefixes_keep_their_places() {
    macro_rules! plugin {
        ($name:ident) => {
            mod $name {
                crate::support::wire_events!(
                    pub struct Error(pub u32);
                );
                event_core::events! {
                    #[event(group)]
                    #[derive(serde::Serialize, serde::Deserialize)]
                    pub struct Events<Error>
                }
            }
        };
    }
    plugin!(net);
    plugin!(disk);
    events! {
        #[derive(Serialize, Deserialize)]
        struct Before { #[event(prefix = "net.")] net: ..net::Events, disk: ..disk::Events }
    }
    events! {
        #[derive(Deserialize)]
        struct Traded { disk: ..disk::Events, #[event(prefix = "net.")] net: ..net::Events }
    }
    // The sample has the form that was first written with a prefix. Never regenerate it.
    let sample = include_bytes!("../../data/v3.groups.bin");
    let events = frame(|events: &mut Before| events.send(net::Error(404)));
    assert_eq!(postcard::to_stdvec(&events).unwrap(), sample);
    assert!(postcard::from_bytes::<Traded>(sample).is_err());

    // A release that stored no prefix wrote the groups just as they are written alone.
    let released = postcard::to_stdvec(&(&events.net, &events.disk)).unwrap();
    for bytes in [&sample[..], &released] {
        assert_eq!(postcard::from_bytes::<Before>(bytes).unwrap().read::<net::Error>()[0].0, 404);
    }
}
