use std::sync::Barrier;
use std::thread;

use event_core::BufferedWriter;
use event_core::prelude::*;

use crate::support::{frame, wire_events};

wire_events!(
    struct Step(usize);
);
events!(<Step>);

#[test]
fn eight_threads_give_one_order_however_they_finish() {
    for seed in 0..20 {
        let mut events = frame(|events: &mut Events| events.send(Step(100)));
        let mut buffers: Vec<_> = (0..8).map(|_| events.deferred()).collect();
        let mut turns = Vec::from_iter(0..8);
        fastrand::Rng::with_seed(seed).shuffle(&mut turns);
        let barrier = Barrier::new(8);
        thread::scope(|scope| {
            for (index, buffer) in buffers.iter_mut().enumerate() {
                let (events, barrier, turns) = (&events, &barrier, &turns);
                scope.spawn(move || {
                    for &turn in turns {
                        if turn == index {
                            buffer.send(Step(events.read::<Step>()[0].0 + index));
                        }
                        barrier.wait();
                    }
                });
            }
        });
        buffers.apply(&mut events);
        buffers.apply(&mut events);
        events.swap_buffers();
        assert_eq!(events.read::<Step>(), Vec::from_iter((100..108).map(Step)));
    }
}

#[test]
fn mixed_buffers_apply_in_order() {
    let (mut first, mut second, mut third) =
        (BufferedWriter::new(), Deferred::new(), BufferedWriter::new());
    third.send(Step(3));
    second.send(Step(2));
    first.send_batch([Step(0), Step(1)]);
    let events = frame(|events: &mut Events| (&mut first, second, [third]).apply(events));
    assert_eq!(events.read::<Step>(), [0, 1, 2, 3].map(Step));
    assert_eq!(frame(|events: &mut Events| first.apply(events)).read::<Step>(), []);
}

#[test]
fn a_users_buffer_defers_changes_to_a_world() {
    struct Despawns(Vec<hecs::Entity>);

    impl SystemBuffer<hecs::World> for Despawns {
        fn apply(&mut self, world: &mut hecs::World) {
            self.0.drain(..).for_each(|entity| world.despawn(entity).unwrap());
        }
    }

    let mut world = hecs::World::new();
    world.spawn_batch([0, 5, -3].map(|health: i32| (health,))).count();
    let mut despawns = (Despawns(Vec::new()), Despawns(Vec::new()));
    for (entity, health) in world.query::<(hecs::Entity, &i32)>().iter() {
        match health {
            0 => despawns.0.0.push(entity),
            ..0 => despawns.1.0.push(entity),
            _ => {}
        }
    }
    assert_eq!(world.len(), 3);
    despawns.apply(&mut world);
    assert!(world.query::<&i32>().iter().eq([&5]));
}

#[test]
fn an_event_that_is_not_send_works_on_one_thread() {
    #[derive(Event)]
    struct Local(std::rc::Rc<u8>);
    events!(struct LocalEvents<Local>);

    let mut deferred = Deferred::new();
    deferred.send(Local(7.into()));
    let events = frame(|events: &mut LocalEvents| deferred.apply(events));
    assert_eq!(*events.read::<Local>()[0].0, 7);
}

#[test]
fn a_buffer_does_not_bring_back_the_memory_of_a_burst() {
    let (mut events, mut deferred) = (Events::new(), Deferred::new());
    deferred.send_batch((0..1_000_000).map(Step));
    deferred.apply(&mut events);
    events.clear();
    events.shrink_to_fit();
    deferred.send(Step(0));
    deferred.apply(&mut events);
    assert!(events.stats().iter().all(|queue| queue.pending == 1 && queue.bytes < 100));
}
