//! Changes that leave every byte as it was, and those that only seem to.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::fmt::Debug;

use event_core::prelude::*;
use event_core::{Changes, Limits, RecordingError, Registry, Replay, Schema, SerdeRegistry};

use super::notation::written;
use crate::support::{assert_contains, first_frame, record, wire_events};

wire_events! {
    struct Xy { x: u8, y: u8 }
    struct Xyz { x: u8, y: u8, z: u8 }
    struct Nested<T> { at: T, z: u8 }
    struct Marked { x: u8, marker: (), y: u8 }
    struct Health { hp: u8 }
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

/// Declares two builds, each an enum with one variant for each case. A registry is slow to compile,
/// so the cases share one.
macro_rules! builds {
    ($one:ident, $other:ident { $($case:ident: $was:ty => $is:ty,)* }) => {
        builds!($one { $($case($was),)* });
        builds!($other { $($case($is),)* });
    };
    ($build:ident $variants:tt) => {
        wire_events!(enum $build $variants);
        const _: () = {
            events! { struct Events { event: Holder<$build> } }
            impl Build for $build {
                type Events = Events;
            }
        };
    };
}

builds!(One, Other {
    Unnamed: Xy => (u8, u8),
    InStruct: Xyz => Nested<Xy>,
    InArray: Xyz => Nested<[u8; 2]>,
    Shifted: ((u8, u8), u8) => (u8, [u8; 2]),
    Marker: Xy => Marked,
    Single: u8 => Health,
    Empty: () => [u8; 0],
    Elements: (Vec<Xy>, u8) => Nested<Vec<[u8; 2]>>,
    Optional: Option<u8> => Target,
    Bytes: Vec<u8> => CString,
});

builds!(Earlier, Later {
    Text: char => String,
    Entries: BTreeMap<u8, u8> => Vec<Xy>,
    Steps: Vec<Small> => Vec<Large>,
    Chain: Bare => Wrapped,
});

fn recording<T: Build>(value: T) -> Vec<u8> {
    let mut events = T::Events::default();
    events.send(Holder(value));
    events.swap_buffers();
    record([&events])
}

/// Checks that the change to this variant is only a warning, and that an old recording keeps its meaning.
#[track_caller]
fn assert_opens<Old: Build, Next: Build>(was: Old, is: Next) {
    let (old, next) = (Schema::of::<Old::Events>().unwrap(), Schema::of::<Next::Events>().unwrap());
    assert_warns(&next.changes_from(&old), &format!("{was:?}"));
    assert_eq!(first_frame::<Next::Events>(&recording(was)).read::<Holder<Next>>(), [Holder(is)]);
}

#[track_caller]
fn assert_warns(changes: &Changes, value: &str) {
    let path = format!("Holder::{}", value.split_once('(').unwrap().0);
    let mut of_variant = changes.iter().filter(|change| change.path().starts_with(&path));
    assert!(of_variant.any(|change| change.breaks_peers()), "nothing at {path} in:\n{changes}");
    assert!(!changes.breaks_recordings(), "{changes}");
}

#[track_caller]
fn assert_both_ways(one: One, other: Other) {
    assert_opens(one.clone(), other.clone());
    assert_opens(other, one);
}

/// Each side is the shape of the only event, and then the types that it names.
fn changes(old: &str, next: &str) -> Changes {
    let schema = |shape| written(&["Holder"], &format!("Holder:{shape}"));
    schema(next).changes_from(&schema(old))
}

#[track_caller]
fn assert_breaks(old: &str, next: &str, says: &str) {
    let changes = changes(old, next);
    assert!(changes.breaks_recordings(), "{changes}");
    assert_contains(changes, says);
}

const XY: &str = "Xy Xy:struct(x:u8,y:u8)";
const XYZ: &str = "Xyz Xyz:struct(x:u8,y:u8,z:u8)";

#[test]
fn regrouped_members_keep_their_recordings() {
    let (xy, xyz) = (|| Xy { x: 1, y: 2 }, || Xyz { x: 1, y: 2, z: 3 });
    assert_both_ways(One::Unnamed(xy()), Other::Unnamed((1, 2)));
    assert_both_ways(One::InStruct(xyz()), Other::InStruct(Nested { at: xy(), z: 3 }));
    assert_both_ways(One::InArray(xyz()), Other::InArray(Nested { at: [1, 2], z: 3 }));
    assert_both_ways(One::Shifted(((1, 2), 3)), Other::Shifted((1, [2, 3])));
    assert_both_ways(One::Marker(xy()), Other::Marker(Marked { x: 1, marker: (), y: 2 }));
    assert_both_ways(One::Single(7), Other::Single(Health { hp: 7 }));
    assert_both_ways(One::Empty(()), Other::Empty([]));
    assert_both_ways(
        One::Elements((vec![xy()], 3)),
        Other::Elements(Nested { at: vec![[1, 2]], z: 3 }),
    );
}

#[test]
fn other_kinds_with_the_same_bytes_keep_their_recordings() {
    assert_both_ways(One::Optional(Some(4)), Other::Optional(Target::Unit(4)));
    assert_opens(Earlier::Text('é'), Later::Text("é".into()));
    assert_opens(Earlier::Entries([(1, 2)].into()), Later::Entries(vec![Xy { x: 1, y: 2 }]));
    assert_both_ways(One::Bytes(vec![1, 2]), Other::Bytes(c"\x01\x02".into()));
    assert_breaks("string", "char", "type changed");
    assert_breaks("seq(tuple(u8,u8))", "map(u8,u8)", "type changed");
}

#[test]
fn a_swap_is_a_break_however_it_is_grouped() {
    assert_breaks(
        XYZ,
        "Nested Nested:struct(at:Yx,z:u8) Yx:struct(y:u8,x:u8)",
        "field moved\n  --> Holder.at.y",
    );
    assert_breaks(XYZ, "Zxy Zxy:struct(z:u8,at:tuple(u8,u8))", "field moved\n  --> Holder.z");
    assert_breaks(
        "tuple(Xy,u8) Xy:struct(x:u8,y:u8)",
        "tuple(u8,Xy) Xy:struct(x:u8,y:u8)",
        "field moved",
    );
    assert_breaks(
        "tuple(Health,Mana) Health:struct(hp:u8) Mana:struct(mp:u8)",
        "tuple(Mana,Health) Health:struct(hp:u8) Mana:struct(mp:u8)",
        "field moved",
    );
    assert_breaks(
        "Split Split:struct(first:tuple(u8,u8),second:u8)",
        "Split Split:struct(first:u8,second:tuple(u8,u8))",
        "field moved",
    );
    assert_breaks(
        "tuple(seq(Xy),u8) Xy:struct(x:u8,y:u8)",
        "Nested Nested:struct(at:seq(Yx),z:u8) Yx:struct(y:u8,x:u8)",
        "field moved\n  --> Holder.at[].y",
    );
    assert_breaks(XY, "tuple(u8,i8)", "type changed");
    assert_breaks(XY, "tuple(u8,u8,u8)", "type changed");
}

#[test]
fn a_regrouping_reads_like_a_rename() {
    let report = "\
warning: changed from `struct` to `tuple of 2`, with the same bytes
  --> Holder
   = breaks: old peers; old recordings still open
   = help: check that the values keep their order and their meaning";
    assert_eq!(changes(XY, "tuple(u8,u8)").to_string(), report);
}

#[test]
fn a_limit_that_only_the_new_build_exceeds_names_the_cause() {
    fn feed<T: Build>(file: &[u8]) -> Result<bool, RecordingError> {
        let mut limits = Limits::default();
        limits.memory = 1000;
        Replay::new(file).unwrap().with_limits(limits).feed_all(&mut T::Events::default())
    }
    let steps = recording(Earlier::Steps(vec![Small::Step; 9]));
    assert!(feed::<Earlier>(&steps).unwrap());
    assert_contains(
        feed::<Later>(&steps).unwrap_err(),
        "large variant or field was added since the frame was written, box it",
    );

    let chain = (0..100).fold(Bare::End, |rest, _| Bare::Next(Box::new(rest)));
    let chain = recording(Earlier::Chain(chain));
    assert!(feed::<Earlier>(&chain).unwrap());
    assert_contains(
        feed::<Later>(&chain).unwrap_err(),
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
