//! Each contender behind one interface. A slot is what it keeps for one type of event.

use std::any::{Any, TypeId};
use std::mem;

use bevy_ecs::message::{Message, MessageCursor, MessageRegistry, Messages, message_update_system};
use bevy_ecs::system::{IntoSystem, System};
use bevy_ecs::world::World;
use event_core::{Reads, Registry, Sends};
use shrev::{EventChannel, ReaderId};

use super::payload::Payload;

pub trait Bus: Default + 'static {
    type Slot<E: Payload + Message>: 'static;

    fn swap(&mut self) {}
    fn swap_slot<E: Payload + Message>(_: &mut Self::Slot<E>) {}
}

pub trait Carries<E: Payload + Message>: Bus {
    fn attach(&mut self, readers: usize) -> Self::Slot<E>;
    fn send_each(&mut self, slot: &mut Self::Slot<E>, events: impl Iterator<Item = E>);
    fn send_batch(&mut self, slot: &mut Self::Slot<E>, events: impl ExactSizeIterator<Item = E>);
    fn sum(&self, slot: &mut Self::Slot<E>, reader: usize) -> u64;
}

fn total<'a, E: Payload>(events: impl IntoIterator<Item = &'a E>) -> u64 {
    let mut sum = 0;
    for event in events {
        sum += event.value();
    }
    sum
}

#[derive(Default)]
pub struct Ours<R, const SPLITS: bool>(R);
pub type Direct<R> = Ours<R, false>;
/// Splits the registry anew for each batch, which is the worst case.
pub type ThroughOutbox<R> = Ours<R, true>;

impl<R: Registry, const SPLITS: bool> Bus for Ours<R, SPLITS> {
    type Slot<E: Payload + Message> = ();

    fn swap(&mut self) {
        self.0.swap_buffers();
    }
}

impl<R, E, const SPLITS: bool> Carries<E> for Ours<R, SPLITS>
where
    R: Registry + Reads<E> + Sends<E>,
    E: Payload + Message + event_core::EventOf<R>,
{
    fn attach(&mut self, _: usize) {}

    fn send_each(&mut self, (): &mut (), events: impl Iterator<Item = E>) {
        if SPLITS {
            let (_, mut outbox) = self.0.split();
            events.for_each(|event| outbox.send(event));
        } else {
            events.for_each(|event| self.0.send(event));
        }
    }

    fn send_batch(&mut self, (): &mut (), events: impl ExactSizeIterator<Item = E>) {
        self.0.send_batch(events);
    }

    fn sum(&self, (): &mut (), _: usize) -> u64 {
        total(self.0.read::<E>())
    }
}

pub struct VecPair<E> {
    read: Vec<E>,
    write: Vec<E>,
}

impl<E> VecPair<E> {
    const EMPTY: Self = Self { read: Vec::new(), write: Vec::new() };

    fn swap(&mut self) {
        mem::swap(&mut self.read, &mut self.write);
        self.write.clear();
    }
}

#[derive(Default)]
pub struct Handwritten<const SKIPS_IDLE: bool>;

impl<const SKIPS_IDLE: bool> Bus for Handwritten<SKIPS_IDLE> {
    type Slot<E: Payload + Message> = VecPair<E>;

    #[inline(always)]
    fn swap_slot<E: Payload + Message>(pair: &mut VecPair<E>) {
        if !(SKIPS_IDLE && pair.read.is_empty() && pair.write.is_empty()) {
            pair.swap();
        }
    }
}

impl<E: Payload + Message, const SKIPS_IDLE: bool> Carries<E> for Handwritten<SKIPS_IDLE> {
    fn attach(&mut self, _: usize) -> VecPair<E> {
        VecPair::EMPTY
    }

    fn send_each(&mut self, pair: &mut VecPair<E>, events: impl Iterator<Item = E>) {
        events.for_each(|event| pair.write.push(event));
    }

    fn send_batch(&mut self, pair: &mut VecPair<E>, events: impl ExactSizeIterator<Item = E>) {
        pair.write.extend(events);
    }

    fn sum(&self, pair: &mut VecPair<E>, _: usize) -> u64 {
        total(&pair.read)
    }
}

pub struct Bevy {
    world: World,
    update: Box<dyn System<In = (), Out = ()>>,
}

impl Default for Bevy {
    fn default() -> Self {
        let (mut world, mut update) =
            (World::new(), IntoSystem::into_system(message_update_system));
        update.initialize(&mut world);
        Self { world, update: Box::new(update) }
    }
}

impl Bus for Bevy {
    type Slot<E: Payload + Message> = Vec<MessageCursor<E>>;

    fn swap(&mut self) {
        self.update.run((), &mut self.world).unwrap();
    }
}

impl<E: Payload + Message> Carries<E> for Bevy {
    fn attach(&mut self, readers: usize) -> Self::Slot<E> {
        MessageRegistry::register_message::<E>(&mut self.world);
        (0..readers).map(|_| MessageCursor::default()).collect()
    }

    fn send_each(&mut self, _: &mut Self::Slot<E>, events: impl Iterator<Item = E>) {
        let messages = self.world.resource_mut::<Messages<E>>().into_inner();
        events.for_each(|event| _ = messages.write(event));
    }

    fn send_batch(&mut self, _: &mut Self::Slot<E>, events: impl ExactSizeIterator<Item = E>) {
        self.world.resource_mut::<Messages<E>>().write_batch(events);
    }

    fn sum(&self, cursors: &mut Self::Slot<E>, reader: usize) -> u64 {
        total(cursors[reader].read(self.world.resource::<Messages<E>>()))
    }
}

/// Its channels are plain fields, with no lookup.
#[derive(Default)]
pub struct Shrev;

impl Bus for Shrev {
    type Slot<E: Payload + Message> = (EventChannel<E>, Vec<ReaderId<E>>);
}

impl<E: Payload + Message> Carries<E> for Shrev {
    fn attach(&mut self, readers: usize) -> Self::Slot<E> {
        let mut channel = EventChannel::new();
        let readers = (0..readers).map(|_| channel.register_reader()).collect();
        (channel, readers)
    }

    fn send_each(&mut self, (channel, _): &mut Self::Slot<E>, events: impl Iterator<Item = E>) {
        events.for_each(|event| channel.single_write(event));
    }

    fn send_batch(
        &mut self,
        (channel, _): &mut Self::Slot<E>,
        events: impl ExactSizeIterator<Item = E>,
    ) {
        channel.iter_write(events);
    }

    fn sum(&self, (channel, readers): &mut Self::Slot<E>, reader: usize) -> u64 {
        total(channel.read(&mut readers[reader]))
    }
}

trait AnyPair: Any {
    fn swap_any(&mut self);
}

impl<E: 'static> AnyPair for VecPair<E> {
    fn swap_any(&mut self) {
        self.swap();
    }
}

/// With a fast hasher, and one lookup for each batch.
#[derive(Default)]
pub struct TypeMap(foldhash::HashMap<TypeId, Box<dyn AnyPair>>);

impl TypeMap {
    fn write_buffer<E: 'static>(&mut self) -> &mut Vec<E> {
        let pair: &mut dyn Any = &mut **self.0.get_mut(&TypeId::of::<E>()).unwrap();
        &mut pair.downcast_mut::<VecPair<E>>().unwrap().write
    }
}

impl Bus for TypeMap {
    type Slot<E: Payload + Message> = ();

    fn swap(&mut self) {
        self.0.values_mut().for_each(|pair| pair.swap_any());
    }
}

impl<E: Payload + Message> Carries<E> for TypeMap {
    fn attach(&mut self, _: usize) {
        self.0.insert(TypeId::of::<E>(), Box::new(VecPair::<E>::EMPTY));
    }

    fn send_each(&mut self, (): &mut (), events: impl Iterator<Item = E>) {
        let buffer = self.write_buffer();
        events.for_each(|event| buffer.push(event));
    }

    fn send_batch(&mut self, (): &mut (), events: impl ExactSizeIterator<Item = E>) {
        self.write_buffer().extend(events);
    }

    fn sum(&self, (): &mut (), _: usize) -> u64 {
        let pair: &dyn Any = &*self.0[&TypeId::of::<E>()];
        total(&pair.downcast_ref::<VecPair<E>>().unwrap().read)
    }
}
