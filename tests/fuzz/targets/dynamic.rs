//! Decodes two packets by a schema alone, and compares them. The input is the schema file, a zero
//! byte, and the packets with `0xfe` between them.
#![no_main]

use std::io;
use std::sync::LazyLock;

use event_core::inspect::Reader;
use event_fuzz::{header_body, limits, sealed};

static HEADER: LazyLock<Vec<u8>> = LazyLock::new(event_fuzz::header);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(split) = input.iter().position(|&byte| byte == 0) else { return };
    let header = header_body(&input[..split]);
    let open = |packet| {
        let file = sealed(&HEADER[..16], [header.as_slice(), packet].into_iter());
        let mut reader = Reader::new(io::Cursor::new(file)).ok()?.with_limits(limits());
        reader.next_entry().ok().map(|_| reader)
    };
    let mut readers = input[split + 1..].splitn(2, |&byte| byte == 0xfe).filter_map(open);
    let Some(left) = readers.next() else { return };
    for event in left.blocks().unwrap_or_default().iter().flat_map(|it| it.events()).flatten() {
        assert!(!event.to_string().contains(char::is_control));
        serde_json::to_writer(io::sink(), &event).unwrap();
    }
    let Some(right) = readers.next() else { return };
    let [there, back] = [left.first_difference(&right), right.first_difference(&left)];
    if let (Ok(there), Ok(back)) = (there, back) {
        assert_eq!(there.is_some(), back.is_some());
        assert!(there.is_none_or(|mismatch| mismatch.recorded != mismatch.actual));
    }
});
