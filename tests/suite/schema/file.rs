use std::process::Command;
use std::{env, fs};

use event_core::prelude::*;
use event_core::{Schema, SchemaError};
use proptest::prelude::*;

use crate::support::{assert_contains, seeded, wire_events};

wire_events!(
    #[event(input)]
    struct Größe {
        value: Option<u32>,
        next: Vec<Größe>,
    }
);
events!(<Größe>);

fn json() -> String {
    Schema::of::<Events>().unwrap().to_json()
}

fn refusal(json: impl AsRef<[u8]>) -> String {
    Schema::from_json(json).unwrap_err().to_string()
}

#[test]
fn a_file_as_editors_save_it_reads_like_a_clean_one() {
    let with_bom = format!("\u{feff}{}", json().replace('\n', "\r\n"));
    let sorted_keys = serde_json::from_str::<serde_json::Value>(&json()).unwrap().to_string();
    assert!(sorted_keys.starts_with("{\"events\""));
    for file in [
        with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        with_bom.into_bytes(),
        json().replace("  ", "\t").into_bytes(),
        sorted_keys.into_bytes(),
    ] {
        assert_eq!(Schema::from_json(file).unwrap().to_json(), json());
    }
}

#[test]
fn a_bad_file_gets_an_error_that_says_where_or_why() {
    let conflict =
        json().replacen("  \"events\"", "<<<<<<< HEAD\n=======\n>>>>>>> main\n  \"events\"", 1);
    assert_contains(refusal(conflict), "at line 3");
    assert_contains(refusal(json().replace("u32", "u33")), "unknown variant `u33`");
    assert_contains(refusal(json().replace("u32", "\\u001b")), "`\\u{1b}`");
    assert_contains(
        refusal(json().replace("\"version\": 1", "\"version\": 0")),
        "versions of `Größe`",
    );
    assert_contains(
        refusal(json().replacen("\"type\": \"Gr", "\"type\": \"Kl", 1)),
        "`Klöße` does not lead",
    );
    assert_contains(refusal(&json()[..40]), "at line 5");
    assert_contains(refusal(b"{\"format\": \"\xff\"}"), "not UTF-8");
    assert_contains(refusal(vec![b' '; (16 << 20) + 1]), "over the limit");
    let newer = Schema::from_json(r#"{"format": 3, "anything": []}"#);
    assert!(matches!(newer, Err(SchemaError::NewerFormat { found: 3, .. })));

    let types =
        |types: &str| refusal(format!(r#"{{"format": 1, "events": [], "types": [{types}]}}"#));
    assert_contains(types(r#"{"name": "A", "shape": {"type": "A"}}"#), "`A` does not lead");
    assert_contains(
        types(r#"{"name": "A", "shape": "u8"}, {"name": "A", "shape": "u8"}"#),
        "twice",
    );
    assert_contains(
        types(&format!(r#"{{"name": "A", "shape": {}"#, "{\"seq\":".repeat(9999))),
        "line 1",
    );
}

const CHILD_PATH: &str = "SCHEMA_FILE_OF_CHILD";

/// The check reads the environment, so each case runs this same test in a process of its own.
#[test]
fn the_one_line_check_fails_with_the_report_and_rewrites_on_request() {
    if let Some(path) = env::var_os(CHILD_PATH) {
        return event_core::assert_schema_file::<Events>(path);
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("events.json");
    let check = |update: &str| {
        let mut child = Command::new(env::current_exe().unwrap());
        child.arg("the_one_line_check").env(CHILD_PATH, &path).env("UPDATE_EVENT_SCHEMA", update);
        let output = child.output().unwrap();
        if output.status.success() {
            Ok(())
        } else {
            Err(String::from_utf8(output.stdout).unwrap())
        }
    };

    assert_contains(check("").unwrap_err(), "UPDATE_EVENT_SCHEMA=1");
    fs::write(&path, json().replace("u32", "u16")).unwrap();
    assert_contains(check("0").unwrap_err(), "--> Größe.value");
    assert_eq!([check("1"), check("")], [Ok(()), Ok(())]);
    assert_eq!(fs::read_to_string(&path).unwrap(), json());
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_damaged_file_is_refused_or_compares_truly(at in 0..json().len(), byte in 0x20..0x7f_u8) {
        let (schema, mut file) = (Schema::of::<Events>()?, json().into_bytes());
        file[at] = byte;
        if let Ok(damaged) = Schema::from_json(file) {
            let differs = damaged.fingerprint() != schema.fingerprint();
            prop_assert_eq!(schema.changes_from(&damaged).breaks_peers(), differs);
        }
    }
}
