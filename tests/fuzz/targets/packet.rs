//! Any bytes after the tag give events that encode again, or an error and no events.
#![no_main]

use std::cell::RefCell;

use event_core::Codec;
use event_fuzz::{Fuzzed, limits};

const TAG_BYTES: usize = 5;

thread_local! {
    static CODEC: RefCell<Codec<Fuzzed>> =
        RefCell::new(Codec::new().unwrap().with_all_events().with_limits(limits()));
}

libfuzzer_sys::fuzz_target!(|frame: &[u8]| CODEC.with_borrow_mut(|codec| {
    let (mut events, mut empty) = (Fuzzed::new(), Vec::new());
    codec.encode(&events, &mut empty).unwrap();
    let packet = [&empty[..TAG_BYTES], frame].concat();
    if codec.decode(&packet, &mut events).is_err() {
        return assert!(events.stats().iter().all(|queue| queue.pending == 0));
    }
    let (mut once, mut twice) = (Vec::new(), Vec::new());
    events.swap_buffers();
    codec.encode(&events, &mut once).unwrap();
    codec.decode(&once, &mut events).unwrap();
    events.swap_buffers();
    codec.encode(&events, &mut twice).unwrap();
    assert_eq!(once, twice);
}));
