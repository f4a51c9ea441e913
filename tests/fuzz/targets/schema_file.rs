//! Any bytes give an error, or a schema that can be written, hashed and compared.
#![no_main]

use std::sync::LazyLock;

use event_core::Schema;

static OWN: LazyLock<Schema> = LazyLock::new(|| Schema::of::<event_fuzz::Fuzzed>().unwrap());

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    let Ok(schema) = Schema::from_json(json) else { return };
    let (again, fingerprint) = (Schema::from_json(schema.to_json()).unwrap(), schema.fingerprint());
    assert_eq!(again.fingerprint(), fingerprint);
    assert!(again.changes_from(&schema).is_empty());
    for changes in [OWN.changes_from(&schema), schema.changes_from(&OWN)] {
        assert!(changes.breaks_peers() || fingerprint == OWN.fingerprint(), "{changes}");
    }
});
