//! The shapes of a frame, each of which runs on any contender.

use std::hint::black_box;

use bevy_ecs::message::Message;
use event_core::prelude::*;
use seq_macro::seq;

use super::buses::{Bevy, Bus, Carries, Direct, Handwritten, Shrev, ThroughOutbox, TypeMap};
use super::payload::{Numbered, Payload};
use crate::harness::{Contender, numbers, row};

/// Systems are not inlined into the frame, as they would not be in a game.
#[inline(never)]
fn send<B: Carries<E>, E: Payload + Message>(
    bus: &mut B,
    slot: &mut B::Slot<E>,
    count: u32,
    as_batch: bool,
) {
    let events = numbers(count).map(E::new);
    if as_batch { bus.send_batch(slot, events) } else { bus.send_each(slot, events) }
}

#[inline(never)]
fn read<B: Carries<E>, E: Payload + Message>(bus: &B, slot: &mut B::Slot<E>, reader: usize) -> u64 {
    bus.sum(slot, reader)
}

/// A module whose `compare` prints one row. Only the first `$active` of `$types` have events.
macro_rules! scenario {
    ($module:ident: $types:literal of $payload:ty, $active:literal active, $count:literal each, $readers:literal readers) => {
        pub mod $module {
            use super::*;

            seq!(N in 0..$active {
                fn send_all<B: Bus #(+ Carries<E~N>)*>(bus: &mut B, slots: &mut Slots<B>, as_batch: bool) {
                    #(send::<B, E~N>(bus, &mut slots.slot~N, $count, as_batch);)*
                }

                fn read_all<B: Bus #(+ Carries<E~N>)*>(bus: &B, slots: &mut Slots<B>, reader: usize) -> u64 {
                    [#(read::<B, E~N>(bus, &mut slots.slot~N, reader),)*].iter().sum()
                }
            });

            seq!(N in 0..$types {
                #(type E~N = Numbered<N, $payload>;)*
                events!(pub struct Registry<#(E~N,)*>);

                struct Slots<B: Bus> { #(slot~N: B::Slot<E~N>,)* }

                pub fn frames<B: Bus #(+ Carries<E~N>)*>(as_batch: bool) -> Contender<'static> {
                    let mut bus = Box::new(B::default());
                    let mut slots = Box::new(Slots::<B> { #(slot~N: Carries::<E~N>::attach(&mut *bus, $readers),)* });
                    Box::new(move || {
                        let (bus, slots) = (black_box(&mut *bus), black_box(&mut *slots));
                        send_all(bus, slots, as_batch);
                        bus.swap();
                        #(B::swap_slot::<E~N>(&mut slots.slot~N);)*
                        (0..$readers).map(|reader| read_all(bus, slots, reader)).sum()
                    })
                }

                pub fn compare(name: &str, as_batch: bool, through_outbox: bool) {
                    let ours = if through_outbox { frames::<ThroughOutbox<Registry>> } else { frames::<Direct<Registry>> };
                    let peers = [frames::<Handwritten<false>>, frames::<Handwritten<true>>, frames::<Bevy>, frames::<Shrev>, frames::<TypeMap>];
                    row(name, [ours].into_iter().chain(peers).map(|frames| frames(as_batch)));
                }
            });
        }
    };
}

scenario!(bulk: 1 of [u32; 2], 1 active, 10_000 each, 1 readers);
scenario!(game: 32 of [u32; 2], 32 active, 64 each, 3 readers);
scenario!(sparse: 256 of [u32; 2], 4 active, 4 each, 1 readers);
scenario!(large: 1 of [u64; 8], 1 active, 10_000 each, 1 readers);
scenario!(strings: 1 of String, 1 active, 10_000 each, 1 readers);
