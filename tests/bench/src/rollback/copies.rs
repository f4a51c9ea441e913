//! Saving and restoring 2,000 events of 32 types.

use std::hint::black_box;

use event_core::prelude::*;
use seq_macro::seq;

use crate::harness::{Contender, header, row};

#[derive(Event, Clone, Copy)]
struct Numbered<const TYPE: usize>(u64);

/// Of 2,000 events, those for one of the 64 buffers.
fn share<const TYPE: usize>(buffer: u64) -> impl Iterator<Item = Numbered<TYPE>> {
    (2 * TYPE as u64 + buffer..2000).step_by(64).map(Numbered)
}

seq!(N in 0..32 {
    events! { struct Registry { #(queue~N: Numbered<N>,)* } }

    #[derive(Default)]
    struct Handwritten { #(pair~N: [Vec<Numbered<N>>; 2],)* }

    impl Handwritten {
        fn restore(&mut self, copy: &Self) {
            #(self.pair~N[0].clone_from(&copy.pair~N[0]); self.pair~N[1].clone_from(&copy.pair~N[1]);)*
        }
    }

    fn filled() -> (Registry, Handwritten) {
        let mut events = Registry::new();
        #(events.send_batch(share::<N>(0));)*
        events.swap_buffers();
        #(events.send_batch(share::<N>(1));)*
        (events, Handwritten { #(pair~N: [0, 1].map(|buffer| share(buffer).collect()),)* })
    }
});

pub fn run() {
    let (mut events, mut vecs) = filled();
    let (mut copy, mut saved_vecs) = (Registry::new(), Handwritten::default());
    let ours: Contender<'_> = Box::new(|| {
        black_box(&mut copy).restore(&events);
        black_box(&mut events).restore(&copy);
        copy.queue31.read()[9].0
    });
    let by_hand = || {
        black_box(&mut saved_vecs).restore(&vecs);
        black_box(&mut vecs).restore(&saved_vecs);
        saved_vecs.pair31[0][9].0
    };
    header("32 types, 2,000 events", &["`clone_from` on `Vec`s"]);
    row("save and restore", [ours, Box::new(by_hand)]);
}
