//! The test helper that compares a registry's schema with a committed schema file.

use std::path::Path;
use std::{env, fs};

use crate::schema::Schema;

use super::serde_registry::SerdeRegistry;

const UPDATE: &str = "UPDATE_EVENT_SCHEMA";

/// Checks in a test that the registry `R` still matches a committed schema file.
///
/// With `UPDATE_EVENT_SCHEMA=1` in the environment, it writes the file instead. Cargo runs tests in
/// the package's folder, so a relative path starts there.
///
/// ```no_run
/// # event_core::events!(struct GameEvents<>);
/// event_core::assert_schema_file::<GameEvents>("events.schema.json");
/// ```
///
/// # Panics
///
/// If the schema differs from the file; the message is the report of [`Schema::changes_from`]. Also if the
/// schema cannot be discovered, or the file cannot be read, parsed or written; the message then gives the
/// cause.
#[track_caller]
pub fn assert_schema_file<R: SerdeRegistry>(path: impl AsRef<Path>) {
    let path = path.as_ref();
    let checked = Schema::of::<R>().map_err(|e| e.to_string()).and_then(|new| check(&new, path));
    if let Err(message) = checked {
        panic!("{}: {message}", path.display());
    }
}

fn check(schema: &Schema, path: &Path) -> Result<(), String> {
    if env::var_os(UPDATE).is_some_and(|value| !value.is_empty() && value != "0") {
        let json = schema.to_json();
        Schema::from_json(&json).map_err(|error| format!("it could not be read back: {error}"))?;
        return fs::write(path, json).map_err(|error| error.to_string());
    }
    let hint = format!("To write the file from the code, run this test with {UPDATE}=1.");
    let json = fs::read(path).map_err(|error| format!("{error}\n\n{hint}"))?;
    let committed = Schema::from_json(json).map_err(|error| format!("{error}\n\n{hint}"))?;
    let changes = schema.changes_from(&committed);
    if changes.is_empty() {
        Ok(())
    } else {
        Err(format!("the events changed\n\n{changes}\n\n{hint}"))
    }
}
