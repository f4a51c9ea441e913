//! A loader thread, fed through a mailbox into a ring. Run it with `cargo run --example sound_loader`.

use std::thread;
use std::time::Duration;

use event_core::prelude::*;
use event_core::{Mailbox, SendError, WaitStatus};

/// The loader takes two at a time. The rest wait in the mailbox, so none is dropped.
#[derive(Event)]
#[event(capacity = 2)]
struct LoadSound(&'static str);

events!(struct LoaderEvents<LoadSound>);

fn run_loader(mut mailbox: Mailbox<LoaderEvents>) {
    let mut events = LoaderEvents::new();
    while mailbox.wait(Duration::from_secs(1)) != WaitStatus::Closed {
        mailbox.deliver(&mut events);
        events.swap_buffers();
        for LoadSound(path) in events.drain() {
            println!("loading {path}");
        }
    }
    println!("dropped: {}", events.load_sound.dropped());
}

fn main() -> Result<(), SendError<LoadSound>> {
    let mailbox = Mailbox::new(4);
    let requests = mailbox.sender();
    thread::scope(move |scope| {
        scope.spawn(|| run_loader(mailbox));
        // This blocks while the box is full. Dropping `requests` then ends the loader.
        ["jump.ogg", "shot.ogg", "boom.ogg", "coin.ogg", "win.ogg"]
            .into_iter()
            .try_for_each(move |path| requests.send(LoadSound(path)))
    })
}
