//! Deferred buffers, workers and mailboxes.

use std::hint::black_box;
use std::ops::Range;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use bevy_ecs::message::{Message, MessageReader, Messages};
use bevy_ecs::system::{Commands, IntoSystem, ParallelCommands, System};
use bevy_ecs::world::{CommandQueue, World};
use event_core::prelude::*;
use event_core::{Mailbox, WaitStatus, Workers};

use crate::harness::{Contender, header, numbers, row};

#[derive(Event, Message)]
struct Job(u64);
#[derive(Event, Message)]
struct Done(u64);

events!(<Job, Done>);

fn sum_done(events: &mut Events) -> u64 {
    events.swap_buffers();
    events.read::<Done>().iter().fold(0, |sum, done| sum.wrapping_add(done.0))
}

fn bevy_world() -> World {
    let mut world = World::new();
    world.init_resource::<Messages<Job>>();
    world.init_resource::<Messages<Done>>();
    world
}

fn sum_done_in(world: &mut World) -> u64 {
    let mut messages = world.resource_mut::<Messages<Done>>();
    let sum =
        messages.iter_current_update_messages().fold(0_u64, |sum, done| sum.wrapping_add(done.0));
    messages.update();
    sum
}

fn deferred(count: u32) {
    #[inline(never)]
    fn system(outbox: &mut impl Sends<Done>, count: u32) {
        numbers(count).for_each(|number| outbox.send(Done(number.into())));
    }
    // Only the last event is read, so that reading does not water the ratio down.
    fn last(events: &mut Events) -> u64 {
        events.swap_buffers();
        black_box(events).read::<Done>()[..].last().map_or(0, |done| done.0)
    }

    let (mut events, mut buffer, mut direct) = (Events::new(), Deferred::new(), Events::new());
    let (mut world, mut queue) = (bevy_world(), CommandQueue::default());
    let contenders: [Contender<'_>; 3] = [
        Box::new(|| {
            system(&mut buffer, count);
            buffer.apply(&mut events);
            last(&mut events)
        }),
        Box::new(|| {
            system(&mut direct, count);
            last(&mut direct)
        }),
        Box::new(|| {
            let mut commands = Commands::new(&mut queue, &world);
            numbers(count).for_each(|number| _ = commands.write_message(Done(number.into())));
            queue.apply(&mut world);
            let mut messages = world.resource_mut::<Messages<Done>>();
            let last = messages
                .iter_current_update_messages()
                .nth(count as usize - 1)
                .map_or(0, |done| done.0);
            messages.update();
            last
        }),
    ];
    row(&format!("{count} sends and `apply`"), contenders);
}

/// About 200 ns of work that cannot be shortened.
#[inline(never)]
fn work(job: &Job) -> Done {
    Done(
        numbers(125).fold(job.0 + 1, |state, _| {
            (state ^ (state >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
        }),
    )
}

fn workers(count: u64) {
    let ready = move |events: &mut Events| {
        events.send_batch((0..count).map(Job));
        events.swap_buffers();
    };
    let (mut events, mut workers, mut serial) = (Events::new(), Workers::new(), Events::new());
    let mut world = bevy_world();
    let mut system = IntoSystem::into_system(
        |mut jobs: MessageReader<'_, '_, Job>, commands: ParallelCommands<'_, '_>| {
            jobs.par_read().for_each(|job| {
                commands.command_scope(|mut commands| _ = commands.write_message(work(job)));
            });
        },
    );
    system.initialize(&mut world);

    let contenders: [Contender<'_>; 4] = [
        Box::new(|| {
            ready(&mut events);
            workers.for_each(&mut events, |job: &Job, _, out| out.send(work(job)));
            sum_done(&mut events)
        }),
        Box::new(|| {
            ready(&mut serial);
            let (inbox, mut outbox) = serial.split();
            inbox.read::<Job>().iter().for_each(|job| outbox.send(work(job)));
            sum_done(&mut serial)
        }),
        Box::new(|| {
            let mut jobs = world.resource_mut::<Messages<Job>>();
            jobs.update();
            jobs.write_batch((0..count).map(Job));
            let _: () = system.run((), &mut world).unwrap();
            sum_done_in(&mut world)
        }),
        // What the machine can do: it sends no events, and only adds up the results.
        Box::new(|| {
            let half =
                |jobs: Range<u64>| jobs.fold(0_u64, |sum, job| sum.wrapping_add(work(&Job(job)).0));
            thread::scope(|scope| {
                let first = scope.spawn(move || half(0..count / 2));
                half(count / 2..count).wrapping_add(first.join().unwrap())
            })
        }),
    ];
    row(&format!("{count} events"), contenders);
}

const BOUND: usize = 1000;
const MESSAGES: u64 = 100_000;

enum Either {
    Job(Job),
    Done(Done),
}

/// Sends both types from `senders` threads, while this one receives.
fn exchange<S: Clone + Send>(
    senders: u64,
    sender: S,
    send: impl Fn(&S, Either) + Sync,
    receive: impl FnOnce() -> u64,
) -> u64 {
    thread::scope(|scope| {
        for sender in vec![sender; senders as usize] {
            let send = &send;
            scope.spawn(move || {
                for number in 0..MESSAGES / senders / 2 {
                    send(&sender, Either::Job(Job(number)));
                    send(&sender, Either::Done(Done(number)));
                }
            });
        }
        receive()
    })
}

fn mailbox(senders: u64) {
    let value = |(Either::Job(Job(value)) | Either::Done(Done(value)))| value;
    let contenders: [Contender<'_>; 3] = [
        Box::new(|| {
            let (mut mailbox, mut events) = (Mailbox::<Events>::new(BOUND), Events::new());
            let send = |sender: &event_core::MailboxSender<Events>, either| match either {
                Either::Job(job) => sender.send(job).unwrap(),
                Either::Done(done) => sender.send(done).unwrap(),
            };
            exchange(senders, mailbox.sender(), send, || {
                let mut sum = 0;
                while mailbox.wait(Duration::MAX) == WaitStatus::Ready {
                    mailbox.deliver(&mut events);
                    sum += sum_done(&mut events)
                        + events.read::<Job>().iter().map(|job| job.0).sum::<u64>();
                }
                sum
            })
        }),
        Box::new(|| {
            let (sender, receiver) = mpsc::sync_channel(BOUND);
            exchange(
                senders,
                sender,
                |sender, e| sender.send(e).unwrap(),
                || receiver.iter().map(value).sum(),
            )
        }),
        Box::new(|| {
            let (sender, receiver) = crossbeam_channel::bounded(BOUND);
            exchange(
                senders,
                sender,
                |sender, e| sender.send(e).unwrap(),
                || receiver.iter().map(value).sum(),
            )
        }),
    ];
    row(&format!("{MESSAGES} events, senders: {senders}"), contenders);
}

pub fn run() {
    bevy_tasks::ComputeTaskPool::get_or_init(bevy_tasks::TaskPool::default);
    header("deferred buffer", &["direct sends", "bevy_ecs `Commands`"]);
    deferred(10_000);
    header("workers", &["serial loop", "bevy_ecs `par_read`", "two bare threads"]);
    workers(100_000);
    workers(10);
    header("mailbox", &["`sync_channel`", "crossbeam-channel"]);
    mailbox(1);
    mailbox(4);
}
