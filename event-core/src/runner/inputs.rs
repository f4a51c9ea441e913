//! The inputs that wait for the next frame.

use std::sync::Arc;

use crate::catalog::StoredEvent;
use crate::encoding::error::{CodecError, CodecErrorKind, Step};
use crate::frames::FrameCodec;
use crate::queue::Store;
use crate::registry::routing::event_of::{buffer, buffer_mut, slot, slot_mut};
use crate::registry::routing::slots::Each;
use crate::registry::routing::walk::VisitAll;
use crate::registry::{CloneRegistry, EventOf, Registry};
use crate::saving::save::registry::DecodedQueues;

pub struct Inputs<R: Registry> {
    registry: Box<R>,
    /// Whether the registry may hold events. While this is `false`, running a frame or copying the inputs
    /// skips the registry.
    is_in_use: bool,
    /// The type of event on whose queue `lend` sets a flag, to mark this registry as holding a runner's
    /// inputs. A `Codec` that sees the flag encodes the pending events and not the readable ones, since
    /// inputs never become readable here.
    marked: Option<&'static dyn StoredEvent<R>>,
    /// For each type of event, whether it is transient, and so cannot be an input.
    are_transient: Arc<R::__Slots<Each<bool>>>,
}

impl<R: Registry> Inputs<R> {
    pub fn new(codec: &FrameCodec<R>) -> Self {
        let mut are_transient = R::__fresh::<Each<bool>>();
        R::__visit_all(FindTransient { codec, are_transient: &mut are_transient });
        Self {
            registry: Box::default(),
            is_in_use: false,
            marked: codec.table.first().copied(),
            are_transient: Arc::new(are_transient),
        }
    }

    /// Creates an empty set of inputs for the same type of registry.
    pub fn empty_like(&self) -> Self {
        let are_transient = Arc::clone(&self.are_transient);
        Self { registry: Box::default(), is_in_use: false, marked: self.marked, are_transient }
    }

    /// Returns the registry, so that the user can send inputs to it.
    #[inline]
    pub fn lend(&mut self) -> &mut R {
        self.is_in_use = true;
        if let Some(event) = self.marked {
            event.mark_as_inputs(&mut self.registry);
        }
        &mut self.registry
    }

    /// Returns the registry, or `None` if no input waits in it.
    #[inline]
    pub fn waiting(&self) -> Option<&R> {
        let mut any = AnyWaits { inputs: &*self.registry, is_found: false };
        if self.is_in_use {
            R::__visit_all(&mut any);
        }
        any.is_found.then_some(&self.registry)
    }

    #[inline]
    pub fn clear(&mut self) {
        if self.is_in_use {
            self.registry.reset();
            self.is_in_use = false;
        }
    }

    /// Replaces the inputs with the ones that were waiting when a save was made.
    pub fn restore(&mut self, saved: Option<DecodedQueues<R>>) {
        self.clear();
        if let Some(saved) = saved {
            saved.put_into(self.lend());
        }
    }

    /// Moves the inputs into `events`. It calls `fail` for each type that lost inputs, because it is
    /// transient or its queue was full, and once more if the user swapped the registry of inputs.
    #[inline]
    pub fn hand_over(&mut self, events: &mut R, mut fail: impl FnMut(CodecError)) {
        if self.is_in_use {
            let mut swapped = None;
            R::__visit_all(HandOver {
                inputs: self,
                events,
                swapped: &mut swapped,
                fail: &mut fail,
            });
            if let Some(name) = swapped {
                fail(inputs_were_swapped(name));
            }
            self.is_in_use = false;
        }
    }
}

impl<R: CloneRegistry> Clone for Inputs<R> {
    fn clone(&self) -> Self {
        let mut copy = self.empty_like();
        copy.clone_from(self);
        copy
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        if source.is_in_use {
            self.lend().restore(&source.registry);
        } else {
            self.clear();
        }
    }
}

/// Whether any events of type `E` wait in `inputs`. They are normally pending, but are readable if the user
/// swapped that registry.
#[inline]
pub fn has_waiting<R: Registry, E: EventOf<R>>(inputs: &R) -> bool {
    let queue = buffer::<R, E>(inputs);
    (queue.store.pending_len() > 0) | queue.has_published()
}

struct FindTransient<'a, R: Registry> {
    codec: &'a FrameCodec<R>,
    are_transient: &'a mut R::__Slots<Each<bool>>,
}

impl<R: Registry> VisitAll<R> for FindTransient<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        *slot_mut::<R, E, Each<bool>>(self.are_transient) =
            self.codec.position(E::__LISTING).is_none();
    }
}

struct AnyWaits<'a, R> {
    inputs: &'a R,
    is_found: bool,
}

impl<R: Registry> VisitAll<R> for &mut AnyWaits<'_, R> {
    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        self.is_found |= has_waiting::<R, E>(self.inputs);
    }
}

struct HandOver<'a, R: Registry> {
    inputs: &'a mut Inputs<R>,
    events: &'a mut R,
    /// The name of the first event whose queue in the registry of inputs turned out to have been swapped.
    swapped: &'a mut Option<&'static str>,
    fail: &'a mut dyn FnMut(CodecError),
}

impl<R: Registry> VisitAll<R> for HandOver<'_, R> {
    const IS_SELECTIVE: bool = true;

    #[inline]
    fn wants<E: EventOf<R>>(&self) -> bool {
        has_waiting::<R, E>(&self.inputs.registry)
    }

    #[inline]
    fn visit<E: EventOf<R>>(&mut self) {
        let (queue, name) = (buffer_mut::<R, E>(&mut self.inputs.registry), E::__LISTING.name);
        if *slot::<R, E, Each<bool>>(&self.inputs.are_transient) {
            (self.fail)(transient_input(name));
            return queue.reset();
        }
        if queue.has_published() {
            self.swapped.get_or_insert(name);
        }
        if let count @ 1.. = queue.hand_over(buffer_mut::<R, E>(self.events)) {
            (self.fail)(ring_is_full(name, count));
        }
    }
}

#[cold]
fn inputs_were_swapped(name: &str) -> CodecError {
    let message = "`inputs()` was swapped; only send to it, and leave the swap to `step`";
    CodecError::new(CodecErrorKind::Swapped, message).within(Step::Event(name))
}

#[cold]
fn transient_input(name: &str) -> CodecError {
    let message = "a transient event cannot be an input, since no replay could repeat it, so it was \
                   dropped; remove `transient`, or keep it in a registry of its own";
    CodecError::new(CodecErrorKind::NotAnInput, message).within(Step::Event(name))
}

#[cold]
fn ring_is_full(name: &str, count: u64) -> CodecError {
    let message = format!(
        "its ring dropped {count} of the inputs, since the game's own events had taken their room; \
         raise `capacity`, or give the inputs a type of their own"
    );
    CodecError::new(CodecErrorKind::OverLimit, message).within(Step::Event(name))
}
