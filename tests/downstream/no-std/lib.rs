//! It has its own panic handler, so it fails to build if `std` leaks in.
#![no_std]

use event_core::prelude::*;

#[derive(Event)]
pub struct Damage;

#[derive(Event)]
#[event(history = 8)]
pub struct Message;

events!(pub struct GameEvents<Damage, Message>);

// Three `Vec`s and the counters. The trace and the runner add to that only where they are on.
const _: () = assert!(size_of::<EventQueue<Damage>>() == size_of::<([usize; 9], [u64; 4])>());

pub fn frame(events: &mut GameEvents, timers: &mut Timers<Damage>) {
    let mut deferred = events.deferred();
    timers.tick(&mut deferred);
    deferred.apply(events);
    events.swap_buffers();
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
