//! The game and sparse frames again, with their events in groups of eight.

use event_core::prelude::*;
use seq_macro::seq;

use super::buses::{Direct, ThroughOutbox};
use super::payload::Numbered;
use super::scenarios::{game, sparse};
use crate::harness::{header, row};

macro_rules! group {
    ($name:ident, $number:literal) => {
        seq!(N in 0..8 {
            events! {
                #[event(group)]
                struct $name { #(event~N: Numbered<{ type_number($number, N) }, [u32; 2]>,)* }
            }
        });
    };
}

const fn type_number(group: usize, member: usize) -> usize {
    8 * group + member
}

seq!(N in 0..32 { #(group!(Group~N, N);)* });
seq!(N in 0..4 { events!(struct Game<#(..Group~N,)*>); });
seq!(N in 0..32 { events!(struct Sparse<#(..Group~N,)*>); });

pub fn run() {
    header("frame, through groups", &["flat registry"]);
    for (name, frames) in [
        ("game", [game::frames::<Direct<Game>>, game::frames::<Direct<game::Registry>>]),
        ("sparse", [sparse::frames::<Direct<Sparse>>, sparse::frames::<Direct<sparse::Registry>>]),
        (
            "game, outbox",
            [game::frames::<ThroughOutbox<Game>>, game::frames::<ThroughOutbox<game::Registry>>],
        ),
    ] {
        row(name, frames.map(|frames| frames(false)));
    }
}
