//! Aliases in a schema and its file. The compatibility tests show what they allow.

use event_core::Schema;
use event_core::prelude::*;

use crate::support::{assert_contains, wire_events};

/// The first schema file in format 2. Never regenerate it.
const FILE: &str = include_str!("../../data/v2.schema.json");

macro_rules! schema {
    ($($types:item)*) => {{
        wire_events!($($types)*);
        events!(<Order>);
        Schema::of::<Events>().unwrap()
    }};
}

fn renamed() -> Schema {
    schema! {
        enum Order {
            #[serde(alias = "Idle", alias = "Zzz")]
            Wait,
            #[serde(alias = "Buy")]
            Purchase { item: u8, #[serde(alias = "count", alias = "a")] amount: u32 },
        }
    }
}

fn unaliased() -> Schema {
    schema!(
        enum Order {
            Wait,
            Purchase { item: u8, amount: u32 },
        }
    )
}

#[test]
fn only_a_schema_with_aliases_needs_format_2() {
    assert_eq!((Schema::from_json(FILE).unwrap(), renamed().to_json()), (renamed(), FILE.into()));
    assert_contains(FILE, "\"format\": 2");
    assert_contains(unaliased().to_json(), "\"format\": 1");
    let relabelled = Schema::from_json(FILE.replace("\"format\": 2", "\"format\": 1"));
    assert_contains(relabelled.unwrap_err(), "`aliases` need format 2");
}

#[test]
fn a_file_vouches_for_a_new_name_as_the_types_do() {
    let old = schema!(
        enum Order {
            Idle,
            Buy { item: u8, count: u32 },
        }
    );
    assert!(!Schema::from_json(FILE).unwrap().changes_from(&old).breaks_recordings());
    assert!(unaliased().changes_from(&old).breaks_recordings());
}

#[test]
fn aliases_are_nothing_to_peers() {
    assert_eq!(renamed().fingerprint(), unaliased().fingerprint());
    let (added, removed) =
        (renamed().changes_from(&unaliased()), unaliased().changes_from(&renamed()));
    assert_eq!([added.breaks_recordings(), added.breaks_peers()], [false, false]);
    assert_eq!([removed.breaks_recordings(), removed.breaks_peers()], [true, false]);
    assert_contains(removed, "alias `Buy` removed");
}

#[test]
fn regrouping_does_not_hide_a_new_name() {
    let old = schema!(
        struct Order {
            gold: u32,
            x: u8,
            y: u8,
        }
    );
    let replaced = schema!(
        struct Order {
            debt: u32,
            at: At,
        }
        struct At {
            x: u8,
            y: u8,
        }
    );
    let vouched = schema! {
        struct Order { #[serde(alias = "gold")] coins: u32, at: At }
        struct At { x: u8, y: u8 }
    };
    assert!(replaced.changes_from(&old).breaks_recordings());
    assert!(!vouched.changes_from(&old).breaks_recordings());
}
