//! Saves that no build wrote. The first form has no checksum, so it shows the checks behind that.

use serde_json::{Value, json};

use super::formats::{BINARY, BINARY_V2, JSON, JSON_V2};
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

#[test]
fn no_changed_bit_opens() {
    let reader = postcard::to_stdvec(&played().reader).unwrap();
    for at in 0..BINARY_V2.len() - reader.len() {
        for bit in [0, at % 7 + 1] {
            let mut bytes = BINARY_V2.to_vec();
            bytes[at] ^= 1 << bit;
            assert!(postcard::from_bytes::<Game>(&bytes).is_err(), "byte {at}, bit {bit}");
        }
    }
}

#[test]
fn an_edited_or_rearranged_save_is_refused() {
    let edits: [fn(&mut Vec<Value>); 4] = [
        |queues| queues.swap(1, 2),
        |queues| _ = queues.remove(1),
        |queues| queues[1]["events"] = queues[3]["events"].clone(),
        |queues| queues[1]["counters"]["total"] = json!(7),
    ];
    for edit in edits {
        let mut save: Value = serde_json::from_str(JSON_V2).unwrap();
        let queues = save.pointer_mut("/events/SaveV2/contents/Registry/queues").unwrap();
        edit(queues.as_array_mut().unwrap());
        assert_contains(serde_json::from_value::<Game>(save).err().unwrap(), "the save is damaged");
    }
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
        (format!("{queue}/name"), json!("D\u{1b}[2J"), "D\\u{1b}[2J"),
        (format!("{queue}/name"), json!("Zoom"), "repeated or out of order"),
        ("/events/SaveV1/schema".into(), json!("{"), "the save's schema: not a valid"),
        ("/events/SaveV1/schema".into(), json!(no_events), "`Damage`: the save's schema lacks"),
        ("/timers/SaveV1/schema".into(), json!(no_events), "must have one event"),
        ("/timers/SaveV1/contents/Timers/next_id".into(), json!(0), "impossible timers"),
        ("/timers".into(), json!({ "SaveV3": {} }), "unknown variant `SaveV3`"),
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
