//! Systems on several threads, with the same result on every run.
//! Run it with `cargo run --example parallel`.

use std::thread;

use event_core::Workers;
use event_core::prelude::*;

#[derive(Event)]
struct Ray(u32);

#[derive(Event, Debug)]
struct Report(#[allow(dead_code)] String);

events!(struct GameEvents<Ray, Report>);

fn count_rays(inbox: &impl Reads<Ray>, outbox: &mut impl Sends<Report>) {
    outbox.send(Report(format!("{} rays", inbox.read::<Ray>().len())));
}

fn cast_ray(ray: &Ray, outbox: &mut impl Sends<Report>) {
    if ray.0.is_multiple_of(4000) {
        outbox.send(Report(format!("ray {} hit", ray.0)));
    }
}

fn main() {
    let mut events = GameEvents::new();
    events.send_batch((0..10_000).map(Ray));
    events.swap_buffers();

    // Different systems side by side. The order of the buffers decides the order of the events.
    let mut buffers = (events.deferred(), events.deferred());
    thread::scope(|scope| {
        scope.spawn(|| count_rays(&events, &mut buffers.0));
        scope.spawn(|| cast_ray(&events.read::<Ray>()[0], &mut buffers.1));
    });
    buffers.apply(&mut events);

    // One system over many events. It sends what a serial loop would.
    let mut workers = Workers::new();
    workers.for_each(&mut events, |ray: &Ray, _inbox, out| cast_ray(ray, out));

    events.swap_buffers();
    println!("{:#?}", events.read::<Report>());
}
