//! Replays the input as a file, as the frames of a file, and as a file's header and frames, in the
//! first and the last format. Then it seeks in it.
#![no_main]

use std::io::Cursor;
use std::sync::LazyLock;

use event_core::Replay;
use event_core::inspect::Reader;
use event_fuzz::{Fuzzed, limits, sealed, sealed_with_kinds};

static HEADER: LazyLock<Vec<u8>> = LazyLock::new(event_fuzz::header);
static SEEKABLE_HEADER: LazyLock<Vec<u8>> = LazyLock::new(event_fuzz::seekable_header);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((mode, input)) = input.split_first() else { return };
    let (preamble, header) = (&HEADER[..16], &HEADER[26..]);
    let bodies = input.split(|&byte| byte == 0xfe);
    let file = match mode % 8 {
        0 => input.to_vec(),
        1 => [&HEADER, input].concat(),
        2 => sealed(preamble, [header].into_iter().chain(bodies)),
        3 => sealed(preamble, bodies),
        4 => [&SEEKABLE_HEADER, input].concat(),
        5 => sealed_with_kinds(&SEEKABLE_HEADER[..16], bodies),
        _ => sealed_with_kinds(&SEEKABLE_HEADER, bodies),
    };
    let targets = [u64::from(mode / 8), u64::MAX, 0];
    if let Ok(mut reader) = Reader::new(Cursor::new(&file)) {
        for frame in targets {
            let _ = reader.seek_frame(frame).and_then(|()| reader.next_entry());
            let _ = (reader.blocks(), reader.inputs());
        }
    }

    let Ok(replay) = Replay::<Fuzzed, _>::skipping_unknown(Cursor::new(&file)) else { return };
    let mut replay = replay.with_limits(limits());
    play(&mut replay);
    for frame in targets {
        if let Ok(Some(checkpoint)) = replay.seek(frame) {
            assert_eq!(checkpoint.frame, replay.frames());
            assert!(checkpoint.frame <= frame);
            play(&mut replay);
        }
    }
});

fn play(replay: &mut Replay<Fuzzed, Cursor<&Vec<u8>>>) {
    let mut events = Fuzzed::new();
    while let Ok(true) = replay.checkpoint().and_then(|_| replay.feed_all(&mut events)) {
        events.swap_buffers();
        let _ = replay.verify(&Fuzzed::new()).map_err(|error| error.to_string());
        let _ = replay.verify(&events).map_err(|error| error.to_string());
    }
}
