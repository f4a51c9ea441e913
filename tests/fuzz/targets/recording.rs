//! Replays the input as a file, as the frames of a file, and as a file's header and frames.
#![no_main]

use std::sync::LazyLock;

use event_core::Replay;
use event_fuzz::{Fuzzed, limits, sealed};

static HEADER: LazyLock<Vec<u8>> = LazyLock::new(event_fuzz::header);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((mode, input)) = input.split_first() else { return };
    let (preamble, header) = (&HEADER[..16], &HEADER[26..]);
    let bodies = input.split(|&byte| byte == 0xfe);
    let file = match mode % 4 {
        0 => input.to_vec(),
        1 => [&HEADER, input].concat(),
        2 => sealed(preamble, [header].into_iter().chain(bodies)),
        _ => sealed(preamble, bodies),
    };
    let Ok(replay) = Replay::<Fuzzed, _>::skipping_unknown(file.as_slice()) else { return };
    let (mut replay, mut events) = (replay.with_limits(limits()), Fuzzed::new());
    while let Ok(true) = replay.feed_all(&mut events) {
        events.swap_buffers();
        let _ = replay.verify(&events).map_err(|error| error.to_string());
        let _ = replay.verify(&Fuzzed::new()).map_err(|error| error.to_string());
    }
});
