//! Writes a schema as JSON, and reads and validates such a schema file.

use core::fmt::Display;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::error::SchemaError;
use super::model::{FORMAT, Schema};
use super::shape::{EventSchema, Member, Shape, Types};

pub const MAX_SCHEMA_BYTES: usize = 16 << 20;

/// The contents of a schema file. Everything that has an order is stored as a list, so the order of the
/// keys in a JSON object never matters.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SchemaFile {
    format: u64,
    events: Vec<EventSchema>,
    types: Vec<Member>,
}

impl SchemaFile {
    fn has_aliases(&self) -> bool {
        let old_versions = self.events.iter().flat_map(|event| &event.migrates_from);
        (self.events.iter().map(|event| &event.shape))
            .chain(old_versions.map(|old| &old.shape))
            .chain(self.types.iter().map(|entry| &entry.shape))
            .any(Shape::has_aliases)
    }
}

/// The part of a schema file that all format versions share. It is parsed first, so that a newer file is
/// reported as newer and not as malformed.
#[derive(Deserialize)]
#[serde(expecting = "an object with `format`, `events` and `types`")]
struct Preamble {
    format: u64,
}

impl Schema {
    /// Returns the text of a schema file. The text is stable and sorted, so that it can be committed and
    /// diffed.
    #[must_use]
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&self.file()).expect("a schema is plain data") + "\n"
    }

    pub(crate) fn to_compact_json(&self) -> String {
        serde_json::to_string(&self.file()).expect("a schema is plain data")
    }

    fn file(&self) -> SchemaFile {
        let (events, types) = (self.events.clone(), self.types.entries().to_vec());
        let file = SchemaFile { format: 1, events, types };
        SchemaFile { format: if file.has_aliases() { FORMAT } else { 1 }, ..file }
    }

    /// Reads the contents of a schema file, in UTF-8 or, with a byte order mark, in UTF-16.
    ///
    /// # Errors
    ///
    /// If it is not a valid schema file, is over 16 MiB, or has a newer format.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, SchemaError> {
        if json.as_ref().len() > MAX_SCHEMA_BYTES {
            return Err(invalid(format_args!("it is over the limit of {MAX_SCHEMA_BYTES} bytes")));
        }
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(json.as_ref());
        if is_malformed {
            return Err(invalid(format_args!("it is not {} text", encoding.name())));
        }
        match serde_json::from_str::<Preamble>(&text).map_err(invalid)?.format {
            0 => Err(invalid("the first format is 1, not 0")),
            1..=FORMAT => validate(serde_json::from_str(&text).map_err(invalid)?),
            found => Err(SchemaError::NewerFormat { found }),
        }
    }
}

fn invalid(reason: impl Display) -> SchemaError {
    SchemaError::InvalidFile { reason: reason.to_string() }
}

fn validate(file: SchemaFile) -> Result<Schema, SchemaError> {
    if file.format == 1 && file.has_aliases() {
        return Err(invalid("`aliases` need format 2"));
    }
    let SchemaFile { mut events, types, .. } = file;
    if let Some(entry) = types.iter().find(|entry| !entry.aliases.is_empty()) {
        let name = &entry.name;
        return Err(invalid(format_args!("the type `{name}` has `aliases`, as only members do")));
    }
    check_unique("event", events.iter().map(|event| event.name.as_str()))?;
    check_unique("type", types.iter().map(|member| member.name.as_str()))?;
    events.sort_by(|a, b| a.name.cmp(&b.name));
    let types = Types::link(types, &mut events);

    for event in &events {
        let old_versions = event.migrates_from.iter().map(|old| old.version);
        let expected = (1..event.version).rev().take(event.migrates_from.len());
        if event.version == 0 || !old_versions.eq(expected) {
            let name = &event.name;
            return Err(invalid(format_args!(
                "the versions of `{name}` must fall by one, to no less than 1"
            )));
        }
        check_names(&event.shape, &types)?;
        event.migrates_from.iter().try_for_each(|old| check_names(&old.shape, &types))?;
    }
    types.entries().iter().try_for_each(|entry| check_names(&entry.shape, &types))?;
    Ok(Schema { events, types })
}

fn check_unique<'a>(
    what: &str,
    mut names: impl Iterator<Item = &'a str>,
) -> Result<(), SchemaError> {
    let mut seen = HashSet::new();
    match names.find(|&name| !seen.insert(name)) {
        Some(name) => Err(invalid(format_args!("the {what} `{name}` is listed twice"))),
        None => Ok(()),
    }
}

/// Checks that every reference in `shape` leads to a definition. The recursion needs no depth limit,
/// since `serde_json` applied one when it parsed the shape.
fn check_names(shape: &Shape, types: &Types) -> Result<(), SchemaError> {
    if matches!(shape, Shape::Type(reference) if types.definition(reference).is_none()) {
        return Err(invalid(format_args!("the type `{shape}` does not lead to a definition")));
    }
    shape.children().try_for_each(|(_, child)| check_names(child, types))
}
