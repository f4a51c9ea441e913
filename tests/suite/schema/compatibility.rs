//! Each row of the compatibility table. Where old recordings are fine, real old bytes are read.

use event_core::prelude::*;
use event_core::{Changes, RecordingError, Replay, Schema, SerdeRegistry};

use super::notation::written;
use crate::support::{assert_contains, decode, encode, first_frame, frame, record, wire_events};

wire_events! {
    struct Damage { amount: u32, source: Source }
    struct Source { id: u8, kind: Kind }
    enum Kind { Fire, Ice }
    struct Heal(u8);
}
events!(struct Old<Damage, Heal>);

fn old_frame() -> Old {
    frame(|events: &mut Old| {
        events.send(Damage { amount: 300, source: Source { id: 4, kind: Kind::Ice } });
        events.send(Heal(9));
    })
}

fn changes<Next: SerdeRegistry, Old: SerdeRegistry>() -> Changes {
    let (new, old) = (Schema::of::<Next>().unwrap(), Schema::of::<Old>().unwrap());
    new.changes_from(&Schema::from_json(old.to_json()).unwrap())
}

/// Checks the report and the fingerprint of a later build against those of `Old`.
#[track_caller]
fn assert_reported(next: &Schema, paths: &[&str], says: &str, breaks_recordings: bool) {
    let old = Schema::of::<Old>().unwrap();
    let changes = next.changes_from(&Schema::from_json(old.to_json()).unwrap());
    assert_eq!(changes.iter().map(|change| change.path()).collect::<Vec<_>>(), paths, "{changes}");
    assert_contains(&changes, says);
    assert_eq!((changes.breaks_recordings(), changes.breaks_peers()), (breaks_recordings, true));
    assert_ne!(next.fingerprint(), old.fingerprint());
}

/// Checks that the build of this registry breaks peers, and that it refuses an old recording.
#[track_caller]
fn assert_breaks_both<Next: SerdeRegistry>(_: Next, paths: &[&str], says: &str) {
    assert_reported(&Schema::of::<Next>().unwrap(), paths, says, true);
    match Replay::<Next, _>::new(record([&old_frame()]).as_slice()).err() {
        Some(RecordingError::Incompatible(refusal)) => assert_contains(refusal, says),
        other => panic!("{other:?}"),
    }
}

/// Checks that the build of this registry breaks only peers, and returns the old frame as it reads it.
#[track_caller]
fn replayed_in<Next: SerdeRegistry>(mut events: Next, paths: &[&str], says: &str) -> Next {
    assert_reported(&Schema::of::<Next>().unwrap(), paths, says, false);
    let recording = record([&old_frame()]);
    let mut replay = Replay::new(recording.as_slice()).unwrap();
    assert!(replay.feed_all(&mut events).unwrap());
    events.swap_buffers();
    replay.verify(&events).unwrap();
    events
}

const DAMAGE: &str = "amount:u32,source:Source";
const KIND: &str = "enum(Fire:unit,Ice:unit)";

/// The schema of a build in which `Damage` has these fields and `Kind` has this shape.
fn schema_with(fields: &str, kind: &str) -> Schema {
    let types =
        format!("Damage:struct({fields}) Heal:u8 Kind:{kind} Source:struct(id:u8,kind:Kind)");
    written(&["Damage", "Heal"], &types)
}

/// Checks that a build in which `Damage` has these fields breaks recordings and peers.
#[track_caller]
fn assert_fields_break(fields: &str, paths: &[&str], says: &str) {
    assert_reported(&schema_with(fields, KIND), paths, says, true);
}

/// Checks that a build in which `Kind` has these variants breaks recordings and peers.
#[track_caller]
fn assert_kinds_break(variants: &str, paths: &[&str], says: &str) {
    assert_reported(&schema_with(DAMAGE, &format!("enum({variants})")), paths, says, true);
}

/// The empty registry of a build in which the given types replace those of the same name.
macro_rules! build_with {
    ($($types:item)*) => {{
        wire_events!($($types)*);
        events!(struct Next<Damage, Heal>);
        Next::new()
    }};
}

/// The empty registry of a build in which `Kind` has these variants.
macro_rules! build_with_kinds {
    ($($variants:tt)*) => {
        build_with! {
            struct Damage { amount: u32, source: Source }
            struct Source { id: u8, kind: Kind }
            enum Kind { $($variants)* }
        }
    };
}

#[test]
fn the_written_schema_is_the_discovered_one() {
    assert_eq!(schema_with(DAMAGE, KIND).to_json(), Schema::of::<Old>().unwrap().to_json());
}

#[test]
fn order_modules_and_type_names_do_not_matter() {
    mod elsewhere {
        crate::support::wire_events! {
            /// With docs.
            #[event(name = "Damage")]
            pub struct Hurt { pub amount: Points, pub source: Origin }
            pub struct Points(pub u32);
            pub struct Origin { pub id: u8, pub kind: Element }
            pub enum Element { Fire, Ice }
        }
    }
    events!(struct Next<Heal, elsewhere::Hurt>);

    assert_eq!(changes::<Next, Old>().to_string(), "no changes");
    assert_eq!(
        Schema::of::<Next>().unwrap().fingerprint(),
        Schema::of::<Old>().unwrap().fingerprint()
    );
    let new = decode::<Next>(&encode(&old_frame()));
    assert_eq!(new.hurt.read()[0].amount.0, 300);
    assert_eq!(decode::<Old>(&encode(&new)).damage, old_frame().damage);
    assert_eq!(first_frame::<Next>(&record([&old_frame()])).hurt, new.hurt);
}

#[test]
fn an_added_event_breaks_only_peers() {
    wire_events!(
        struct Aim;
    );
    events!(struct Next<Aim, Damage, Heal>);
    let events = replayed_in(Next::new(), &["Aim"], "event added");
    assert_eq!((events.damage, events.heal), (old_frame().damage, old_frame().heal));
}

#[test]
fn an_appended_variant_breaks_only_peers() {
    let next = build_with_kinds! { Fire, Ice, Acid };
    let events = replayed_in(next, &["Damage.source.kind::Acid"], "variant appended");
    assert_eq!(format!("{:?}", events.damage.read()[0].source.kind), "Ice");
}

#[test]
fn a_new_name_breaks_both() {
    let next = build_with_kinds! { Fire, Frost };
    assert_breaks_both(next, &["Damage.source.kind::Frost"], "#[serde(alias = \"Ice\")]");
    assert_fields_break(
        "points:u32,source:Source",
        &["Damage.points"],
        "#[serde(alias = \"amount\")]",
    );
}

#[test]
fn a_new_name_with_an_alias_breaks_only_peers() {
    let next = build_with_kinds! { Fire, #[serde(alias = "Ice")] Frost };
    let events = replayed_in(next, &["Damage.source.kind::Frost"], "renamed from `Ice`");
    assert_eq!(format!("{:?}", events.damage.read()[0].source.kind), "Frost");

    let next = build_with! {
        struct Damage { #[serde(alias = "amount")] points: u32, source: Source }
    };
    let events = replayed_in(next, &["Damage.points"], "from `amount`");
    assert_eq!(events.damage.read()[0].points, 300);
}

#[test]
fn an_alias_vouches_only_for_the_place_of_its_own_member() {
    assert_breaks_both(
        build_with_kinds! { #[serde(alias = "Ice")] Fire, Frost },
        &["Damage.source.kind::Fire", "Damage.source.kind::Frost", "Damage.source.kind::Ice"],
        "variant removed",
    );
    assert_kinds_break(
        "Frost|Ice:unit,Flame|Fire:unit",
        &["Damage.source.kind::Frost", "Damage.source.kind::Flame"],
        "variant moved",
    );
}

#[test]
fn changed_fields_break_both() {
    let next = build_with! { struct Damage { source: Source, amount: u32 } };
    assert_breaks_both(next, &["Damage.source", "Damage.amount"], "field moved");
    assert_fields_break("amount:u32,source:Source,crit:bool", &["Damage.crit"], "field added");
    assert_fields_break("crit:bool,amount:u32,source:Source", &["Damage.crit"], "field added");
    assert_fields_break("source:Source", &["Damage.amount"], "field removed");
    assert_fields_break("amount:u64,source:Source", &["Damage.amount"], "`u32` to `u64`");
}

#[test]
fn changed_variants_break_both() {
    assert_kinds_break(
        "Fire:unit,Acid:unit,Ice:unit",
        &["Damage.source.kind::Acid"],
        "variant inserted",
    );
    assert_kinds_break("Fire:unit", &["Damage.source.kind::Ice"], "variant removed");
    assert_kinds_break(
        "Ice:unit,Fire:unit",
        &["Damage.source.kind::Ice", "Damage.source.kind::Fire"],
        "variant moved",
    );
    assert_kinds_break("Fire:unit,Ice:u8", &["Damage.source.kind::Ice"], "`unit` to `u8`");
}

wire_events! {
    #[event(name = "Damage", version = 2, from = Damage)]
    struct DamageV2(u64);
    #[event(name = "Damage", version = 3, from = DamageV2)]
    pub struct DamageV3(String);
}

impl From<Damage> for DamageV2 {
    fn from(old: Damage) -> Self {
        Self(old.amount.into())
    }
}

impl From<DamageV2> for DamageV3 {
    fn from(old: DamageV2) -> Self {
        Self(old.0.to_string())
    }
}

events!(struct Second<DamageV2, Heal>);
events!(struct Third<DamageV3, Heal>);

#[test]
fn migrations_run_in_chains() {
    let second = replayed_in(Second::new(), &["Damage"], "from 1 to 2, with a migration");
    assert_eq!(second.read::<DamageV2>(), [DamageV2(300)]);
    let third = replayed_in(Third::new(), &["Damage"], "from 1 to 3, with a migration");
    assert_eq!(third.read::<DamageV3>(), [DamageV3("300".into())]);
    assert_eq!(first_frame::<Third>(&record([&second])).damage_v3, third.damage_v3);
}

#[test]
fn verify_migrates_what_it_compares() {
    let recording = record([&old_frame()]);
    let mut replay = Replay::<Third, _>::new(recording.as_slice()).unwrap();
    let mut events = frame(|events| assert!(replay.feed_all(events).unwrap()));
    replay.verify(&events).unwrap();
    events.send(DamageV3("301".into()));
    events.swap_buffers();
    assert_contains(replay.verify(&events).unwrap_err(), r#"recorded "300", but got "301""#);
}

#[test]
fn lost_events_and_versions_break_both() {
    events!(struct Fewer<Damage>);
    assert_breaks_both(Fewer::new(), &["Heal"], "event removed");
    let next = build_with! { #[event(version = 2)] struct Damage(u64); };
    assert_breaks_both(next, &["Damage"], "with no migration");

    let lowered = changes::<Old, Second>();
    assert_contains(&lowered, "version lowered from 2 to 1");
    assert!(lowered.breaks_recordings() && lowered.breaks_peers());
}

#[test]
fn a_changed_old_version_breaks_both() {
    wire_events! {
        struct Damage { amount: u16, source: Source }
        #[event(name = "Damage", version = 2, from = Damage)]
        struct Newer(u64);
    }
    impl From<Damage> for Newer {
        fn from(old: Damage) -> Self {
            Self(old.amount.into())
        }
    }
    events!(struct Next<Newer, Heal>);

    assert_breaks_both(Next::new(), &["Damage", "Damage.amount"], "Damage.amount (version 1)");
    let changes = changes::<Next, Second>();
    assert!(changes.breaks_recordings() && changes.breaks_peers());
    // A recording made at version 2 holds nothing of version 1.
    let recording = record([&frame(|events: &mut Second| events.send(DamageV2(5)))]);
    assert_eq!(first_frame::<Next>(&recording).read::<Newer>(), [Newer(5)]);
}

#[test]
fn a_dropped_migration_breaks_only_recordings() {
    wire_events!(
        #[event(version = 2)]
        struct Damage(u64);
    );
    events!(struct Next<Damage, Heal>);
    let (dropped, added) = (changes::<Next, Second>(), changes::<Second, Next>());
    assert_eq!((dropped.breaks_recordings(), dropped.breaks_peers()), (true, false));
    assert_contains(added, "note: migration from version 1 added");
}

#[test]
fn the_report_reads_like_a_compiler_message() {
    let next = written(
        &["Damage", "Heal"],
        "Damage:struct(amount:u32,source:Source) Heal:u8 Source:struct(id:u8,kind:string)",
    );
    let report = "\
error: type changed from `enum` to `string`
  --> Damage.source.kind
   = breaks: old recordings and old peers
   = help: undo this, or keep the old type, raise `version`, and migrate with `#[event(version = .., from = ..)]`";
    assert_eq!(next.changes_from(&Schema::of::<Old>().unwrap()).to_string(), report);
}

#[test]
fn a_report_that_would_take_gigabytes_is_one_break() {
    let schema = |fields: usize| {
        let field = |n| format!(r#"{{"name": "{n}", "shape": "u8"}}"#);
        let fields = (0..fields).map(field).collect::<Vec<_>>().join(",");
        let name = "E".repeat(1 << 20);
        let event =
            format!(r#"{{"name": "{name}", "version": 1, "shape": {{"struct": [{fields}]}}}}"#);
        Schema::from_json(format!(r#"{{"format": 1, "events": [{event}], "types": []}}"#)).unwrap()
    };
    assert_eq!(schema(0).changes_from(&schema(3)).iter().count(), 3);
    let changes = schema(0).changes_from(&schema(10_000));
    assert!(changes.iter().count() == 1 && changes.breaks_recordings());
    assert_contains(changes, "differ too much to compare");
}
