//! Decodes a packet by a schema alone. The input is the schema file, a zero byte, and the packet.
#![no_main]

use std::sync::LazyLock;

use event_core::inspect::{FrameReader, ValueReader, blocks, first_difference};
use event_fuzz::{header_body, limits, sealed};

static HEADER: LazyLock<Vec<u8>> = LazyLock::new(event_fuzz::header);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(split) = input.iter().position(|&byte| byte == 0) else { return };
    let (header, packet) = (header_body(&input[..split]), &input[split + 1..]);
    let file = sealed(&HEADER[..16], [header.as_slice()].into_iter());
    let Ok(file) = FrameReader::open(file.as_slice()) else { return };
    let [mut shown, mut left, mut right] =
        [(); 3].map(|()| ValueReader::new(&file.schema, limits()));
    for block in blocks(packet, file.events().len()).unwrap_or_default() {
        shown.events(block).flatten().for_each(|event| drop(event.to_string()));
        let difference = first_difference("", left.events(block), right.events(block));
        assert!(!matches!(difference, Ok(Some(_))));
    }
});
