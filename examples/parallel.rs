//! Systems on several threads, with the same result on every run.
//! Run it with `cargo run --example parallel`.

use std::thread;

use event_core::Workers;
use event_core::prelude::*;

#[derive(Event)]
struct Ray(u32);

#[derive(Event)]
struct Report(String);

events!(struct GameEvents<Ray, Report>);

fn count_rays(inbox: &impl Reads<Ray>, outbox: &mut impl Sends<Report>) {
    outbox.send(Report(format!("{} rays", inbox.read::<Ray>().len())));
}

fn find_longest(inbox: &impl Reads<Ray>, outbox: &mut impl Sends<Report>) {
    let longest = inbox.read::<Ray>().iter().map(|ray| ray.0).max();
    outbox.send_batch(longest.map(|length| Report(format!("the longest is {length}"))));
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
        scope.spawn(|| find_longest(&events, &mut buffers.1));
    });
    buffers.apply(&mut events);

    // One system over many events. It sends what a serial loop would.
    let mut workers = Workers::new();
    workers.for_each(&mut events, |ray: &Ray, _inbox, out| cast_ray(ray, out));

    events.swap_buffers();
    for Report(text) in events.read() {
        println!("{text}");
    }
}
