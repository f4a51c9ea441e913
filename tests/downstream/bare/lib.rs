//! A final artifact with no allocator: it fails to link if `alloc` or `std` leaks in.
#![no_std]

use event_core::prelude::*;

#[derive(Event, Clone)]
#[event(capacity = 4)]
struct Button(u8);

#[derive(Event, Clone)]
#[event(capacity = 8, overflow = "drop_oldest")]
struct Beep;

#[cfg(feature = "growable")]
#[derive(Event)]
struct NeedsAnAllocator;

events!(#[event(group)] struct Sounds<Beep>);
events!(<Button, #[event(prefix = "sound.")] ..Sounds>);

#[unsafe(no_mangle)]
pub extern "C" fn beeps(button: u8) -> usize {
    let (mut events, mut snapshot) = (Events::new(), Events::new());
    events.send(Button(button));
    events.swap_buffers();
    let settled = events.settle(4, |inbox, outbox| {
        outbox
            .send_batch(inbox.read::<Button>().iter().filter(|button| button.0 > 0).map(|_| Beep));
    });
    snapshot.restore(&events);
    settled.map_or(0, |()| EventReader::<Beep>::new().read(&snapshot).count())
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
