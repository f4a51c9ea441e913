//! Stored data that contradicts itself is an error.

use serde_json::{Value, json};

use crate::common::*;

const fn entity(id: u32) -> u64 {
    1 << 32 | id as u64
}

fn archetype(names: &[&str], ids: &[u32]) -> Value {
    let entities = Vec::from_iter(ids.iter().copied().map(entity));
    json!([{ "components": names, "entities": entities }])
}

#[test]
fn each_contradiction_is_named() {
    let cases = [
        ("archetypes", archetype(&["name"], &[0, 0]), "id 0 stands twice"),
        ("free", json!([entity(1) + (1 << 32)]), "id 1 stands twice"),
        ("free", json!([entity(2), entity(2)]), "id 2 stands twice"),
        ("free", json!([entity(u32::MAX)]), "id 4294967295 is too high for a world of 3"),
        ("archetypes", archetype(&["name"], &[0, 4_000_000_000]), "id 4000000000 is too high"),
        ("free", json!([2]), "valid `Entity`"),
        ("name", json!(["a"]), r#""name" has 1 values for 2 entities"#),
        ("name", json!(["a", "b", "c"]), r#""name" has 3 values for 2 entities"#),
        ("frozen", json!([null]), r#""frozen" has 1 values for 0 entities"#),
        ("archetypes", archetype(&["name", "frozen"], &[0, 1]), r#""frozen" has no stored values"#),
        ("archetypes", archetype(&["name", "mana"], &[0, 1]), r#""mana" has no stored values"#),
        ("archetypes", archetype(&["name", "name"], &[0, 1]), r#"the component "name" twice"#),
        ("mana", json!([]), r#"does not list the stored component "mana""#),
    ];
    let sound =
        json!({ "archetypes": archetype(&["name"], &[0, 1]), "free": [], "name": ["a", "b"] });
    let read = |fields: Value| serde_json::from_value::<World>(json!({ "V1": fields }));
    assert_eq!(read(sound.clone()).unwrap().len(), 2);
    for (field, value, expected) in cases {
        let mut damaged = sound.clone();
        damaged[field] = value;
        assert_says(read(damaged).unwrap_err(), expected);
    }
}

#[test]
fn a_missing_or_repeated_field_is_named() {
    for (fields, expected) in [
        (r#""free": []"#, "missing field `archetypes`"),
        (r#""archetypes": []"#, "missing field `free`"),
        (r#""free": [], "free": []"#, "duplicate field `free`"),
        (r#""name": [], "name": []"#, "duplicate field `name`"),
    ] {
        let text = format!(r#"{{"V1": {{{fields}}}}}"#);
        assert_says(serde_json::from_str::<World>(&text).unwrap_err(), expected);
    }
}

#[test]
fn a_huge_length_of_values_that_take_no_bytes_ends_at_once() {
    let with_length = |length: u64| {
        let archetypes = vec![(vec!["frozen"], vec![entity(0)])];
        let bytes = postcard::to_stdvec(&(0_u8, archetypes, Vec::<u64>::new(), length)).unwrap();
        postcard::from_bytes::<World>(&bytes)
    };
    assert!(with_length(1).is_ok());
    assert!(with_length(u64::MAX).is_err());
}

#[test]
fn bytes_that_are_cut_or_changed_give_an_error_or_a_sound_world() {
    let bytes = postcard::to_stdvec(&crate::form::sample()).unwrap();
    for place in 0..bytes.len() {
        assert!(postcard::from_bytes::<World>(&bytes[..place]).is_err());
        for byte in [0, 1, 2, 3, 0x7f, 0x80, 0xff] {
            let mut damaged = bytes.clone();
            damaged[place] = byte;
            if let Ok(world) = postcard::from_bytes::<World>(&damaged) {
                assert_eq!(rows(&world.clone()), rows(&world));
            }
        }
    }
}
