//! Buffers that take sends now and apply them later.

use alloc::vec::Vec;
use core::fmt::{self, Debug, Formatter};

use crate::queue::Writer;
use crate::registry::slots::Buffers;
use crate::registry::walk::VisitAll;
use crate::registry::writer;
use crate::{EventOf, Registry, SendEvents, Sends};

/// Changes that a system collects while `Target` is shared, to apply once it is not.
///
/// Tuples, slices, arrays and `Vec`s of buffers apply in order.
///
/// ```
/// use event_core::SystemBuffer;
///
/// struct World { names: Vec<&'static str> }
/// struct Spawns(Vec<&'static str>);
///
/// impl SystemBuffer<World> for Spawns {
///     fn apply(&mut self, world: &mut World) {
///         world.names.append(&mut self.0);
///     }
/// }
///
/// let mut world = World { names: Vec::new() };
/// (Spawns(vec!["orc"]), Spawns(vec!["elf"])).apply(&mut world);
/// assert_eq!(world.names, ["orc", "elf"]);
/// ```
pub trait SystemBuffer<Target: ?Sized> {
    /// Makes the changes, and leaves this buffer empty for reuse.
    fn apply(&mut self, target: &mut Target);
}

/// An owned, reusable buffer that takes every event of the registry `R`.
///
/// With one each, systems run side by side on a shared `&events`. The order of the
/// [`apply`](Self::apply) calls alone decides the order of the events. A buffer keeps every send;
/// only `apply` merges or drops.
///
/// ```
/// use event_core::prelude::*;
///
/// #[derive(Event, Debug, PartialEq)]
/// struct Step(u32);
/// events!(<Step>);
///
/// let mut events = Events::new();
/// let (mut left, mut right) = (events.deferred(), events.deferred());
/// std::thread::scope(|scope| {
///     scope.spawn(|| right.send(Step(2)));
///     scope.spawn(|| left.send(Step(1)));
/// });
/// left.apply(&mut events);
/// right.apply(&mut events);
/// events.swap_buffers();
/// assert_eq!(events.read::<Step>(), [Step(1), Step(2)]);
/// ```
pub struct Deferred<R: Registry> {
    buffers: R::__Slots<Buffers>,
}

impl<R: Registry> Deferred<R> {
    /// An empty buffer. It allocates nothing.
    #[must_use]
    pub fn new() -> Self {
        Self { buffers: R::__slots() }
    }

    /// Keeps an event until [`apply`](Self::apply).
    #[inline(always)]
    pub fn send<E: EventOf<R>>(&mut self, event: E) {
        self.buffer().push(event);
    }

    /// Keeps the events, in order, until [`apply`](Self::apply).
    #[inline]
    pub fn send_batch<E: EventOf<R>>(&mut self, events: impl IntoIterator<Item = E>) {
        self.buffer().extend(events);
    }

    /// Sends the kept events to the registry, and leaves this buffer empty. Capacity is kept.
    pub fn apply(&mut self, events: &mut R) {
        R::__visit_all(&mut Apply { deferred: self, events });
    }

    /// Drops the kept events. Capacity is kept.
    pub fn clear(&mut self) {
        R::__visit_all(&mut Clear(self));
    }

    #[inline(always)]
    pub(crate) fn buffer<E: EventOf<R>>(&mut self) -> &mut Vec<E> {
        E::__slot_mut(&mut self.buffers)
    }
}

struct Apply<'a, R: Registry> {
    deferred: &'a mut Deferred<R>,
    events: &'a mut R,
}

impl<R: Registry> VisitAll<R> for Apply<'_, R> {
    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        let buffer = self.deferred.buffer::<E>();
        if !buffer.is_empty() {
            writer::<R, E>(self.events).append(buffer);
        }
    }
}

struct Clear<'a, R: Registry>(&'a mut Deferred<R>);

impl<R: Registry> VisitAll<R> for Clear<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        self.0.buffer::<E>().clear();
    }
}

impl<R: Registry> SendEvents for Deferred<R> {}

impl<R: Registry, E: EventOf<R>> Sends<E> for Deferred<R> {
    #[inline(always)]
    fn __writer(&mut self) -> impl Writer<E> {
        self.buffer()
    }
}

impl<R: Registry> SystemBuffer<R> for Deferred<R> {
    fn apply(&mut self, events: &mut R) {
        Self::apply(self, events);
    }
}

impl<R: Registry> Default for Deferred<R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R: Registry> Debug for Deferred<R> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Deferred").finish_non_exhaustive()
    }
}

/// A [`Deferred`] for one type of event. It applies to anything that implements `Sends<E>`.
///
/// ```
/// use event_core::{BufferedWriter, EventQueue};
///
/// let mut writer = BufferedWriter::new();
/// writer.send("late");
/// let mut queue = EventQueue::new();
/// writer.apply(&mut queue);
/// assert_eq!(queue.len(), 1);
/// ```
#[derive(Clone, Debug)]
pub struct BufferedWriter<E> {
    events: Vec<E>,
}

impl<E> BufferedWriter<E> {
    /// An empty buffer. It allocates nothing.
    #[must_use]
    pub const fn new() -> Self {
        Self { events: Vec::new() }
    }

    /// Keeps an event until [`apply`](Self::apply).
    #[inline]
    pub fn send(&mut self, event: E) {
        self.events.push(event);
    }

    /// Keeps the events, in order, until [`apply`](Self::apply).
    pub fn send_batch(&mut self, events: impl IntoIterator<Item = E>) {
        self.events.extend(events);
    }

    /// Sends the kept events to `target`, and leaves this buffer empty. Capacity is kept.
    pub fn apply(&mut self, target: &mut impl Sends<E>) {
        target.__writer().append(&mut self.events);
    }

    /// Drops the kept events. Capacity is kept.
    pub fn clear(&mut self) {
        self.events.clear();
    }
}

impl<E> SendEvents for BufferedWriter<E> {}

impl<E> Sends<E> for BufferedWriter<E> {
    #[inline(always)]
    fn __writer(&mut self) -> impl Writer<E> {
        &mut self.events
    }
}

impl<E, Target: Sends<E>> SystemBuffer<Target> for BufferedWriter<E> {
    fn apply(&mut self, target: &mut Target) {
        Self::apply(self, target);
    }
}

impl<E> Default for BufferedWriter<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Target: ?Sized, B: SystemBuffer<Target> + ?Sized> SystemBuffer<Target> for &mut B {
    fn apply(&mut self, target: &mut Target) {
        B::apply(self, target);
    }
}

impl<Target: ?Sized, B: SystemBuffer<Target>> SystemBuffer<Target> for [B] {
    fn apply(&mut self, target: &mut Target) {
        self.iter_mut().for_each(|buffer| buffer.apply(target));
    }
}

impl<Target: ?Sized, B: SystemBuffer<Target>, const N: usize> SystemBuffer<Target> for [B; N] {
    fn apply(&mut self, target: &mut Target) {
        self.as_mut_slice().apply(target);
    }
}

impl<Target: ?Sized, B: SystemBuffer<Target>> SystemBuffer<Target> for Vec<B> {
    fn apply(&mut self, target: &mut Target) {
        self.as_mut_slice().apply(target);
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<Target: ?Sized, $first: SystemBuffer<Target>, $($rest: SystemBuffer<Target>),*>
            SystemBuffer<Target> for ($first, $($rest,)*)
        {
            #[allow(non_snake_case)]
            fn apply(&mut self, target: &mut Target) {
                let ($first, $($rest,)*) = self;
                $first.apply(target);
                $($rest.apply(target);)*
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);
