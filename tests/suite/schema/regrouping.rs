//! Changes that leave every byte as it was, and those that only seem to.

use std::collections::BTreeMap;

use event_core::prelude::*;
use event_core::{Limits, Replay, Schema};

use crate::support::{assert_contains, first_frame, frame, record, wire_events};

wire_events! {
    struct Xy { x: u8, y: u8 }
    struct Yx { y: u8, x: u8 }
    struct Xyz { x: u8, y: u8, z: u8 }
    struct Nested<T> { at: T, z: u8 }
    struct Marked { x: u8, marker: (), y: u8 }
    struct Health { hp: u8 }
    struct Mana { mp: u8 }
    struct Holder<T>(T);
}

macro_rules! registries {
    ($old:ty, $new:ty) => {
        events! { struct Old { event: Holder<$old> } }
        events! { struct Next { event: Holder<$new> } }
    };
}

macro_rules! changes {
    ($old:ty => $new:ty) => {{
        registries!($old, $new);
        Schema::of::<Next>().unwrap().changes_from(&Schema::of::<Old>().unwrap())
    }};
}

/// The change is a warning, and an old recording gives the same meaning.
macro_rules! assert_opens {
    ($old:ty = $was:expr => $new:ty = $is:expr) => {{
        registries!($old, $new);
        let changes = changes!($old => $new);
        assert!(changes.breaks_peers() && !changes.breaks_recordings(), "{changes}");
        let file = record([&frame(|events: &mut Old| events.send(Holder::<$old>($was)))]);
        assert_eq!(first_frame::<Next>(&file).event.read(), [Holder::<$new>($is)]);
    }};
}

macro_rules! assert_both_ways {
    ($old:ty = $was:expr => $new:ty = $is:expr) => {
        assert_opens!($old = $was => $new = $is);
        assert_opens!($new = $is => $old = $was);
    };
}

macro_rules! assert_breaks {
    ($old:ty => $new:ty, $says:expr) => {{
        let changes = changes!($old => $new);
        assert!(changes.breaks_recordings(), "{changes}");
        assert_contains(changes, $says);
    }};
}

#[test]
fn regrouped_members_keep_their_recordings() {
    let (xy, xyz) = (|| Xy { x: 1, y: 2 }, || Xyz { x: 1, y: 2, z: 3 });
    assert_both_ways!(Xy = xy() => (u8, u8) = (1, 2));
    assert_both_ways!(Xyz = xyz() => Nested<Xy> = Nested { at: xy(), z: 3 });
    assert_both_ways!(Xyz = xyz() => Nested<[u8; 2]> = Nested { at: [1, 2], z: 3 });
    assert_both_ways!(((u8, u8), u8) = ((1, 2), 3) => (u8, [u8; 2]) = (1, [2, 3]));
    assert_both_ways!(Xy = xy() => Marked = Marked { x: 1, marker: (), y: 2 });
    assert_both_ways!(u8 = 7 => Health = Health { hp: 7 });
    assert_both_ways!(() = () => [u8; 0] = []);
    assert_both_ways!((Vec<Xy>, u8) = (vec![xy()], 3) => Nested<Vec<[u8; 2]>> = Nested { at: vec![[1, 2]], z: 3 });
}

#[test]
fn other_kinds_with_the_same_bytes_keep_their_recordings() {
    wire_events! { enum Target { Nobody, Unit(u8) } }
    assert_both_ways!(Option<u8> = Some(4) => Target = Target::Unit(4));
    assert_opens!(char = 'é' => String = "é".into());
    assert_opens!(BTreeMap<u8, u8> = [(1, 2)].into() => Vec<Xy> = vec![Xy { x: 1, y: 2 }]);
    assert_both_ways!(Vec<u8> = vec![1, 2] => std::ffi::CString = c"\x01\x02".into());
    assert_breaks!(String => char, "type changed");
    assert_breaks!(Vec<(u8, u8)> => BTreeMap<u8, u8>, "type changed");
}

#[test]
fn a_swap_is_a_break_however_it_is_grouped() {
    wire_events! {
        struct Zxy { z: u8, at: [u8; 2] }
        struct Split<A, B> { first: A, second: B }
    }
    assert_breaks!(Xyz => Nested<Yx>, "field moved\n  --> Holder.at.y");
    assert_breaks!(Xyz => Zxy, "field moved\n  --> Holder.z");
    assert_breaks!((Xy, u8) => (u8, Xy), "field moved");
    assert_breaks!((Health, Mana) => (Mana, Health), "field moved");
    assert_breaks!(Split<[u8; 2], u8> => Split<u8, [u8; 2]>, "field moved");
    assert_breaks!((Vec<Xy>, u8) => Nested<Vec<Yx>>, "field moved\n  --> Holder.at[].y");
    assert_breaks!(Xy => (u8, i8), "type changed");
    assert_breaks!(Xy => [u8; 3], "type changed");
}

#[test]
fn a_regrouping_reads_like_a_rename() {
    let report = "\
warning: changed from `struct` to `tuple of 2`, with the same bytes
  --> Holder
   = breaks: old peers; old recordings still open
   = help: check that the values keep their order and their meaning";
    assert_eq!(changes!(Xy => (u8, u8)).to_string(), report);
}

#[test]
fn a_limit_that_only_the_new_build_exceeds_names_the_cause() {
    wire_events! {
        enum Small { Step }
        #[allow(clippy::large_enum_variant)]
        enum Large { Step, Map([[u64; 32]; 2]) }
        enum Bare { End, Next(Box<Bare>) }
        enum Wrapped { End, Next(Link) }
        struct Link(Box<Wrapped>);
    }
    macro_rules! refusal {
        ($old:ty = $was:expr => $new:ty) => {{
            registries!($old, $new);
            let mut limits = Limits::default();
            limits.memory = 1000;
            let file = record([&frame(|events: &mut Old| events.send(Holder::<$old>($was)))]);
            let old =
                Replay::new(file.as_slice()).unwrap().with_limits(limits).feed_all(&mut Old::new());
            assert!(old.unwrap());
            Replay::new(file.as_slice())
                .unwrap()
                .with_limits(limits)
                .feed_all(&mut Next::new())
                .unwrap_err()
        }};
    }
    let large = refusal!(Vec<Small> = vec![Small::Step; 9] => Vec<Large>);
    assert_contains(large, "large variant or field was added since the frame was written, box it");
    let chain = (0..100).fold(Bare::End, |rest, _| Bare::Next(Box::new(rest)));
    assert_contains(
        refusal!(Bare = chain => Wrapped),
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
