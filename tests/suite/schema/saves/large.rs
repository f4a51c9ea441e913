//! Saves that come near a limit.

use std::sync::Mutex;

use event_core::Recorder;
use event_core::prelude::*;

use super::formats::{from_value, to_value};
use crate::support::wire_events;

#[test]
fn a_large_ring_is_saved_on_a_stack_that_could_not_hold_it() {
    wire_events!(
        #[event(capacity = 4096)]
        struct Sample([u64; 8]);
    );
    events!(<Sample>);
    static EVENTS: Mutex<Events> = Mutex::new(Events::new());

    let save = || {
        let mut events = EVENTS.lock().unwrap();
        events.send_batch((0..4096).map(|n| Sample([n; 8])));
        Recorder::new(Vec::new()).unwrap().record(&*events).unwrap();
        to_value(&*events).to_string()
    };
    let thread = std::thread::Builder::new().stack_size(size_of::<Events>() / 2).spawn(save);
    assert!(thread.unwrap().join().unwrap().contains("\"pending\":4096"));
}

#[test]
fn migrations_do_not_add_up_against_the_memory_limit() {
    type Wide = Option<[[u64; 32]; 32]>;
    wire_events! {
        #[event(name = "Grow")] struct V1(Wide);
        #[event(name = "Grow", version = 2, from = V1)] struct V2(Wide);
        #[event(name = "Grow", version = 3, from = V2)] struct V3(Wide);
    }
    impl From<V1> for V2 {
        fn from(old: V1) -> Self {
            Self(old.0)
        }
    }
    impl From<V2> for V3 {
        fn from(old: V2) -> Self {
            Self(old.0)
        }
    }
    events!(struct Before<V1>);
    events!(struct After<V3>);

    // Each version of them takes 25 MB, of the 64 MiB allowed.
    let mut saved = Before::new();
    saved.send_batch(vec![V1(None); 3000]);
    assert_eq!(from_value::<After>(to_value(&saved)).unwrap().v3.pending_len(), 3000);
}
