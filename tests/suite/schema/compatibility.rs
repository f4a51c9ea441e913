//! Each row of the compatibility table. Where old recordings are fine, real old bytes are read.

use event_core::prelude::*;
use event_core::{Changes, RecordingError, Replay, Schema, SerdeRegistry};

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

/// Checks the report, the fingerprints, and whether an old recording opens.
#[track_caller]
fn check<Next: SerdeRegistry>(paths: &[&str], says: &str, breaks_recordings: bool) -> Option<Next> {
    let changes = changes::<Next, Old>();
    assert_eq!(changes.iter().map(|change| change.path()).collect::<Vec<_>>(), paths, "{changes}");
    assert_contains(&changes, says);
    assert_eq!((changes.breaks_recordings(), changes.breaks_peers()), (breaks_recordings, true));
    assert_ne!(
        Schema::of::<Next>().unwrap().fingerprint(),
        Schema::of::<Old>().unwrap().fingerprint()
    );

    let recording = record([&old_frame()]);
    match Replay::<Next, _>::new(recording.as_slice()) {
        Err(RecordingError::Incompatible(refusal)) if breaks_recordings => {
            assert_contains(refusal, says);
            None
        }
        opened => {
            assert!(opened.is_ok() && !breaks_recordings, "{opened:?}");
            let (mut replay, mut events) = (opened.unwrap(), Next::default());
            assert!(replay.feed_all(&mut events).unwrap());
            events.swap_buffers();
            replay.verify(&events).unwrap();
            Some(events)
        }
    }
}

/// Checks a build in which the given types replace `Damage` and others, and returns its `Damage`.
macro_rules! check_damage {
    ({ $($types:item)* }, $paths:expr, $says:expr, $breaks:expr) => {{
        wire_events!($($types)*);
        events!(struct Next<Damage, Heal>);
        check::<Next>(&$paths, $says, $breaks).map(|events| format!("{:?}", events.read::<Damage>()[0]))
    }};
}

macro_rules! check_kind {
    ($variants:tt, $($rest:tt)*) => {
        check_damage!({
            struct Damage { amount: u32, source: Source }
            struct Source { id: u8, kind: Kind }
            enum Kind $variants
        }, $($rest)*)
    };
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
    let events = check::<Next>(&["Aim"], "event added", false).unwrap();
    assert_eq!((events.damage, events.heal), (old_frame().damage, old_frame().heal));
}

#[test]
fn an_appended_variant_breaks_only_peers() {
    let read =
        check_kind!({ Fire, Ice, Acid }, ["Damage.source.kind::Acid"], "variant appended", false);
    assert_contains(read.unwrap(), "kind: Ice");
}

#[test]
fn a_new_name_breaks_both() {
    check_kind!({ Fire, Frost }, ["Damage.source.kind::Frost"], "#[serde(alias = \"Ice\")]", true);
    check_damage!(
        {
            struct Damage {
                points: u32,
                source: Source,
            }
        },
        ["Damage.points"],
        "#[serde(alias = \"amount\")]",
        true
    );
}

#[test]
fn a_new_name_with_an_alias_breaks_only_peers() {
    let read = check_kind!(
        { Fire, #[serde(alias = "Ice")] Frost },
        ["Damage.source.kind::Frost"],
        "renamed from `Ice`",
        false
    );
    assert_contains(read.unwrap(), "kind: Frost");
    let read = check_damage!(
        {
            struct Damage {
                #[serde(alias = "amount")]
                points: u32,
                source: Source,
            }
        },
        ["Damage.points"],
        "from `amount`",
        false
    );
    assert_contains(read.unwrap(), "points: 300");
}

#[test]
fn an_alias_vouches_only_for_the_place_of_its_own_member() {
    let path = "Damage.source.kind::";
    check_kind!(
        { #[serde(alias = "Ice")] Fire, Frost },
        [&format!("{path}Fire")[..], &format!("{path}Frost"), &format!("{path}Ice")],
        "variant removed",
        true
    );
    check_kind!(
        { #[serde(alias = "Ice")] Frost, #[serde(alias = "Fire")] Flame },
        [&format!("{path}Frost")[..], &format!("{path}Flame")],
        "variant moved",
        true
    );
}

#[test]
fn changed_fields_break_both() {
    check_damage!(
        {
            struct Damage {
                source: Source,
                amount: u32,
            }
        },
        ["Damage.source", "Damage.amount"],
        "field moved",
        true
    );
    check_damage!(
        {
            struct Damage {
                amount: u32,
                source: Source,
                crit: bool,
            }
        },
        ["Damage.crit"],
        "field added",
        true
    );
    check_damage!(
        {
            struct Damage {
                crit: bool,
                amount: u32,
                source: Source,
            }
        },
        ["Damage.crit"],
        "field added",
        true
    );
    check_damage!(
        {
            struct Damage {
                source: Source,
            }
        },
        ["Damage.amount"],
        "field removed",
        true
    );
    check_damage!(
        {
            struct Damage {
                amount: u64,
                source: Source,
            }
        },
        ["Damage.amount"],
        "`u32` to `u64`",
        true
    );
}

#[test]
fn changed_variants_break_both() {
    check_kind!({ Fire, Acid, Ice }, ["Damage.source.kind::Acid"], "variant inserted", true);
    check_kind!({ Fire }, ["Damage.source.kind::Ice"], "variant removed", true);
    check_kind!({ Ice, Fire }, ["Damage.source.kind::Ice", "Damage.source.kind::Fire"], "variant moved", true);
    check_kind!({ Fire, Ice(u8) }, ["Damage.source.kind::Ice"], "`unit` to `u8`", true);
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
    let second = check::<Second>(&["Damage"], "from 1 to 2, with a migration", false).unwrap();
    assert_eq!(second.read::<DamageV2>(), [DamageV2(300)]);
    let third = check::<Third>(&["Damage"], "from 1 to 3, with a migration", false).unwrap();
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
    check::<Fewer>(&["Heal"], "event removed", true);
    check_damage!(
        {
            #[event(version = 2)]
            struct Damage(u64);
        },
        ["Damage"],
        "with no migration",
        true
    );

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

    check::<Next>(&["Damage", "Damage.amount"], "Damage.amount (version 1)", true);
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
    wire_events! {
        struct Damage { amount: u32, source: Source }
        struct Source { id: u8, kind: String }
    }
    events!(struct Next<Damage, Heal>);
    let report = "\
error: type changed from `enum` to `string`
  --> Damage.source.kind
   = breaks: old recordings and old peers
   = help: undo this, or keep the old type, raise `version`, and migrate with `#[event(version = .., from = ..)]`";
    assert_eq!(changes::<Next, Old>().to_string(), report);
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
