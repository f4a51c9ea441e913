//! Saves that no build wrote.

use serde_json::{Value, json};

use super::formats::{BINARY, JSON};
use super::sample::{Game, play_on, played};
use crate::support::assert_contains;

#[test]
fn no_cut_opens_and_no_changed_byte_panics() {
    let mut opened = 0;
    for at in 0..BINARY.len() {
        assert!(postcard::from_bytes::<Game>(&BINARY[..at]).is_err());
        let mut bytes = BINARY.to_vec();
        bytes[at] ^= [1, 0x80, 0xff][at % 3];
        opened += postcard::from_bytes(&bytes).map(play_on).iter().count();
    }
    assert!(opened > 0, "no damaged state was played");
}

fn numbers(value: &Value, path: String) -> Vec<String> {
    let inside = |(key, value): (String, _)| numbers(value, format!("{path}/{key}"));
    match value {
        Value::Number(_) => vec![path],
        Value::Array(list) => (0..).map(|at| at.to_string()).zip(list).flat_map(inside).collect(),
        Value::Object(map) => map.keys().cloned().zip(map.values()).flat_map(inside).collect(),
        _ => Vec::new(),
    }
}

fn with(path: &str, value: Value) -> serde_json::Result<Game> {
    let mut save: Value = serde_json::from_str(JSON).unwrap();
    *save.pointer_mut(path).unwrap() = value;
    serde_json::from_value(save)
}

#[test]
fn no_extreme_number_panics() {
    let paths = numbers(&serde_json::from_str(JSON).unwrap(), String::new());
    assert!(paths.len() > 20);
    for path in paths {
        for number in [0, 1 << 61, u64::MAX] {
            with(&path, json!(number)).into_iter().for_each(play_on);
        }
    }
}

#[test]
fn damage_is_named() {
    let queue = "/events/SaveV1/contents/Registry/queues/1";
    let no_events = r#"{"format":1,"events":[],"types":[]}"#;
    let none = json!({ "history": 0, "readable": 0, "pending": 0 });
    for (path, value, message) in [
        (format!("{queue}/events/payload"), json!("0"), "hexadecimal"),
        (format!("{queue}/events/payload"), json!("é"), "hexadecimal"),
        (format!("{queue}/events/payload"), json!("01"), "`Damage.amount`: the bytes end too soon"),
        (format!("{queue}/events/lengths/pending"), json!(0), "`Damage`: 1 bytes are left over"),
        (format!("{queue}/events/lengths"), none, "counts no events"),
        (format!("{queue}/events/lengths/pending"), json!(1 << 30), "save is over the `elements`"),
        (format!("{queue}/counters/total"), json!(1), "`Damage`: impossible queue"),
        (format!("{queue}/name"), json!("\u{1b}[2J"), "\\u{1b}[2J"),
        ("/events/SaveV1/schema".into(), json!("{"), "the save's schema: not a valid"),
        ("/events/SaveV1/schema".into(), json!(no_events), "`Damage`: the save's schema lacks"),
        ("/timers/SaveV1/schema".into(), json!(no_events), "must have one event"),
        ("/timers/SaveV1/contents/Timers/next_id".into(), json!(0), "impossible timers"),
        ("/timers".into(), json!({ "SaveV2": {} }), "unknown variant `SaveV2`"),
    ] {
        assert_contains(with(&path, value).err().expect(message), message);
    }
}

#[test]
fn a_plain_snapshot_is_not_taken_for_a_save() {
    let game = played();
    let plain = (&game.events, &game.timers, &game.intervals, game.reader);
    assert!(postcard::from_bytes::<Game>(&postcard::to_stdvec(&plain).unwrap()).is_err());
    assert!(serde_json::from_str::<Game>(&serde_json::to_string(&plain).unwrap()).is_err());
}
