//! Schemas that are written as text. They need no Rust types and no registry, which are slow to compile.

use event_core::Schema;
use serde_json::{Value, json};

/// The schema with these events and types. Each event is at version 1, and is the type of its name.
///
/// The types are written as `tracing::summary` prints them, such as `Hit:struct(at:Xy) Xy:tuple(u8,u8)`.
/// One alias may follow the name of a field or a variant, as in `Frost|Ice:unit`.
pub fn written(events: &[&str], types: &str) -> Schema {
    let event = |name| json!({"name": name, "version": 1, "shape": {"type": name}});
    let file = json!({
        "format": if types.contains('|') { 2 } else { 1 },
        "events": Vec::from_iter(events.iter().map(event)),
        "types": Vec::from_iter(types.split_whitespace().map(|mut text| item(&mut text))),
    });
    Schema::from_json(file.to_string()).unwrap()
}

/// Takes one shape, or one `name:shape`, from the start of the text.
fn item(text: &mut &str) -> Value {
    let word;
    (word, *text) = text.split_at(text.find([':', '(', ',', ')']).unwrap_or(text.len()));
    if skip(text, ':') {
        return match word.split_once('|') {
            Some((name, alias)) => json!({"name": name, "aliases": [alias], "shape": item(text)}),
            None => json!({"name": word, "shape": item(text)}),
        };
    }
    if !skip(text, '(') {
        return if word.starts_with(char::is_uppercase) {
            json!({"type": word})
        } else {
            json!(word)
        };
    }
    let mut inner = Vec::new();
    while !skip(text, ')') {
        assert!(!text.is_empty(), "`{word}(` is not closed");
        inner.push(item(text));
        skip(text, ',');
    }
    if matches!(word, "seq" | "option") { json!({word: inner[0]}) } else { json!({word: inner}) }
}

fn skip(text: &mut &str, mark: char) -> bool {
    text.strip_prefix(mark).map(|rest| *text = rest).is_some()
}
