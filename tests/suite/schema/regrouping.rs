//! Changes that leave every byte as it was, and those that only seem to.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::fmt::Debug;

use event_core::prelude::*;
use event_core::{Changes, Limits, RecordingError, Registry, Replay, Schema, SerdeRegistry};

use crate::support::{assert_contains, first_frame, record, wire_events};

wire_events! {
    struct Xy { x: u8, y: u8 }
    struct Yx { y: u8, x: u8 }
    struct Xyz { x: u8, y: u8, z: u8 }
    struct Nested<T> { at: T, z: u8 }
    struct Marked { x: u8, marker: (), y: u8 }
    struct Health { hp: u8 }
    struct Mana { mp: u8 }
    struct Zxy { z: u8, at: [u8; 2] }
    struct Split<A, B> { first: A, second: B }
    enum Target { Nobody, Unit(u8) }

    enum Small { Step }
    #[allow(clippy::large_enum_variant)]
    enum Large { Step, Map([[u64; 32]; 2]) }
    enum Bare { End, Next(Box<Bare>) }
    enum Wrapped { End, Next(Link) }
    struct Link(Box<Wrapped>);

    struct Holder<T>(T);
}

/// A type that stands for a build of the game, in which the only event is a `Holder` of that type.
trait Build: Clone + Debug + PartialEq + 'static {
    type Events: SerdeRegistry + Reads<Holder<Self>> + Sends<Holder<Self>>;
}

/// A registry is slow to compile, so each type gets one here, which all the cases share.
macro_rules! builds {
    ($($held:ty,)*) => {$(
        const _: () = {
            events! { struct Events { event: Holder<$held> } }
            impl Build for $held {
                type Events = Events;
            }
        };
    )*};
}

builds! {
    (), u8, char, String, CString, Option<u8>, [u8; 0], [u8; 3], BTreeMap<u8, u8>,
    (u8, u8), (u8, i8), ((u8, u8), u8), (u8, [u8; 2]), (Xy, u8), (u8, Xy), (Vec<Xy>, u8),
    (Health, Mana), (Mana, Health), Vec<u8>, Vec<(u8, u8)>, Vec<Xy>, Vec<Small>, Vec<Large>,
    Xy, Xyz, Zxy, Marked, Health, Target, Bare, Wrapped, Split<[u8; 2], u8>, Split<u8, [u8; 2]>,
    Nested<Xy>, Nested<Yx>, Nested<[u8; 2]>, Nested<Vec<Yx>>, Nested<Vec<[u8; 2]>>,
}

fn changes<Old: Build, Next: Build>() -> Changes {
    Schema::of::<Next::Events>().unwrap().changes_from(&Schema::of::<Old::Events>().unwrap())
}

fn recording<T: Build>(value: T) -> Vec<u8> {
    let mut events = T::Events::default();
    events.send(Holder(value));
    events.swap_buffers();
    record([&events])
}

/// Checks that the change is only a warning, and that an old recording keeps its meaning.
#[track_caller]
fn assert_opens<Old: Build, Next: Build>(was: Old, is: Next) {
    let changes = changes::<Old, Next>();
    assert!(changes.breaks_peers() && !changes.breaks_recordings(), "{changes}");
    assert_eq!(first_frame::<Next::Events>(&recording(was)).read::<Holder<Next>>(), [Holder(is)]);
}

#[track_caller]
fn assert_both_ways<A: Build, B: Build>(one: A, other: B) {
    assert_opens(one.clone(), other.clone());
    assert_opens(other, one);
}

#[track_caller]
fn assert_breaks<Old: Build, Next: Build>(says: &str) {
    let changes = changes::<Old, Next>();
    assert!(changes.breaks_recordings(), "{changes}");
    assert_contains(changes, says);
}

#[test]
fn regrouped_members_keep_their_recordings() {
    let (xy, xyz) = (|| Xy { x: 1, y: 2 }, || Xyz { x: 1, y: 2, z: 3 });
    assert_both_ways::<Xy, (u8, u8)>(xy(), (1, 2));
    assert_both_ways::<Xyz, Nested<Xy>>(xyz(), Nested { at: xy(), z: 3 });
    assert_both_ways::<Xyz, Nested<[u8; 2]>>(xyz(), Nested { at: [1, 2], z: 3 });
    assert_both_ways::<((u8, u8), u8), (u8, [u8; 2])>(((1, 2), 3), (1, [2, 3]));
    assert_both_ways::<Xy, Marked>(xy(), Marked { x: 1, marker: (), y: 2 });
    assert_both_ways::<u8, Health>(7, Health { hp: 7 });
    assert_both_ways::<(), [u8; 0]>((), []);
    assert_both_ways::<(Vec<Xy>, u8), Nested<Vec<[u8; 2]>>>(
        (vec![xy()], 3),
        Nested { at: vec![[1, 2]], z: 3 },
    );
}

#[test]
fn other_kinds_with_the_same_bytes_keep_their_recordings() {
    assert_both_ways::<Option<u8>, Target>(Some(4), Target::Unit(4));
    assert_opens::<char, String>('é', "é".into());
    assert_opens::<BTreeMap<u8, u8>, Vec<Xy>>([(1, 2)].into(), vec![Xy { x: 1, y: 2 }]);
    assert_both_ways::<Vec<u8>, CString>(vec![1, 2], c"\x01\x02".into());
    assert_breaks::<String, char>("type changed");
    assert_breaks::<Vec<(u8, u8)>, BTreeMap<u8, u8>>("type changed");
}

#[test]
fn a_swap_is_a_break_however_it_is_grouped() {
    assert_breaks::<Xyz, Nested<Yx>>("field moved\n  --> Holder.at.y");
    assert_breaks::<Xyz, Zxy>("field moved\n  --> Holder.z");
    assert_breaks::<(Xy, u8), (u8, Xy)>("field moved");
    assert_breaks::<(Health, Mana), (Mana, Health)>("field moved");
    assert_breaks::<Split<[u8; 2], u8>, Split<u8, [u8; 2]>>("field moved");
    assert_breaks::<(Vec<Xy>, u8), Nested<Vec<Yx>>>("field moved\n  --> Holder.at[].y");
    assert_breaks::<Xy, (u8, i8)>("type changed");
    assert_breaks::<Xy, [u8; 3]>("type changed");
}

#[test]
fn a_regrouping_reads_like_a_rename() {
    let report = "\
warning: changed from `struct` to `tuple of 2`, with the same bytes
  --> Holder
   = breaks: old peers; old recordings still open
   = help: check that the values keep their order and their meaning";
    assert_eq!(changes::<Xy, (u8, u8)>().to_string(), report);
}

#[test]
fn a_limit_that_only_the_new_build_exceeds_names_the_cause() {
    fn feed<T: Build>(file: &[u8]) -> Result<bool, RecordingError> {
        let mut limits = Limits::default();
        limits.memory = 1000;
        Replay::new(file).unwrap().with_limits(limits).feed_all(&mut T::Events::default())
    }
    let steps = recording(vec![Small::Step; 9]);
    assert!(feed::<Vec<Small>>(&steps).unwrap());
    assert_contains(
        feed::<Vec<Large>>(&steps).unwrap_err(),
        "large variant or field was added since the frame was written, box it",
    );

    let chain = recording((0..100).fold(Bare::End, |rest, _| Bare::Next(Box::new(rest))));
    assert!(feed::<Bare>(&chain).unwrap());
    assert_contains(
        feed::<Wrapped>(&chain).unwrap_err(),
        "`#[serde(transparent)]`, or raise the limit",
    );
}

#[test]
fn a_crafted_regrouping_is_a_quick_break() {
    let schema = |leaf: &str| {
        let pair = |n| {
            format!(
                r#"{{"name": "{n}", "shape": {{"tuple": [{{"type": "{0}"}}, {{"type": "{0}"}}]}}}}"#,
                n + 1
            )
        };
        let types = (0..24).map(pair).collect::<Vec<_>>().join(",");
        let event = r#"{"name": "E", "version": 1, "shape": {"type": "0"}}"#;
        let last = format!(r#"{{"name": "24", "shape": {leaf}}}"#);
        Schema::from_json(format!(
            r#"{{"format": 1, "events": [{event}], "types": [{types}, {last}]}}"#
        ))
        .unwrap()
    };
    let endless = r#"{"tuple": [{"type": "0"}]}"#;
    assert!(schema(endless).changes_from(&schema(endless)).is_empty());
    assert!(schema(endless).changes_from(&schema(r#""u8""#)).breaks_recordings());
}

#[test]
fn a_change_is_found_however_deep_any_event_holds_it() {
    use serde_json::{Value, json};

    let field = |name: &str, shape: Value| json!({"struct": [{"name": name, "shape": shape}]});
    // The event `Deep` holds the type `0` inside `depth` structs, and the event `Shallow` is that type.
    let schema = |depth: usize, shared: &Value| {
        let named = |level: usize| json!({"type": level.to_string()});
        let types = (0..=depth).map(|level| {
            let shape = if level == 0 { shared.clone() } else { field("in", named(level - 1)) };
            json!({"name": level.to_string(), "shape": shape})
        });
        let events = [("Deep", depth), ("Shallow", 0)]
            .map(|(name, level)| json!({"name": name, "version": 1, "shape": named(level)}));
        let file = json!({"format": 1, "events": events, "types": Vec::from_iter(types)});
        Schema::from_json(file.to_string()).unwrap()
    };
    let pair =
        |left, right| json!({"tuple": [field(left, json!("u8")), field(right, json!("u8"))]});
    let retyped = ["u8", "u16"].map(|scalar| field("x", json!(scalar)));
    for [old, new] in [retyped, [pair("x", "y"), pair("y", "x")]] {
        let changes_in = |event, depth| {
            let changes = schema(depth, &new).changes_from(&schema(depth, &old));
            let of_event = changes.iter().filter(|change| change.path().starts_with(event));
            Vec::from_iter(of_event.cloned())
        };
        for depth in 125..131 {
            assert_eq!(changes_in("Shallow", depth), changes_in("Shallow", 0), "depth {depth}");
            assert!(!changes_in("Deep", depth).is_empty(), "depth {depth}");
        }
    }
}
