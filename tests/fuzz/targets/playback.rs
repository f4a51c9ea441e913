//! Plays the input as a runner's file, or as the records of one, and seeks in it.
#![no_main]

#[path = "../../suite/runner/sample.rs"]
mod sample;

use std::io::Cursor;
use std::sync::LazyLock;

use event_core::{Playback, Recorder, RecordingError};
use event_fuzz::{limits, sealed_with_kinds};
use sample::{Camp, CampEvents};

static HEADER: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut bytes = Vec::new();
    Recorder::<CampEvents, _>::new(&mut bytes).unwrap();
    bytes
});
static SAVE: &[u8] = include_bytes!("../../data/v2.evsave");

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((mode, input)) = input.split_first() else { return };
    // A checkpoint with no body gets one that opens.
    let records = Vec::from_iter(input.split(|&byte| byte == 0xfe).map(|record| match record {
        [9 | 10] => [record, SAVE].concat(),
        _ => record.to_vec(),
    }));
    let file = match mode % 2 {
        0 => input.to_vec(),
        _ => sealed_with_kinds(&HEADER, records.iter().map(Vec::as_slice)),
    };
    let Ok(playback) = Playback::new(Camp::default(), Cursor::new(file)) else { return };
    let mut playback = playback.with_limits(limits());
    for frame in [u64::from(mode / 2), u64::MAX, 0] {
        while !matches!(playback.step(), Ok(false) | Err(RecordingError::Stopped)) {}
        if playback.seek(frame).is_ok() {
            assert_eq!(playback.frame(), frame);
        }
    }
});
