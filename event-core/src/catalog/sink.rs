//! Passes the decoded events of a packet to a user's `EventSink`.

use super::staged::Staged;
use crate::access::EventSink;
use crate::event::{Stored, Transient};
use crate::registry::routing::walk::{Visit, Walk};
use crate::registry::{EventOf, Registry};

/// A type that is an [`EventSink`] for each event of `R` that is not transient, as
/// [`Codec::decode_into`](crate::Codec::decode_into) needs.
///
/// Every such type implements this trait automatically. Use it as a bound in generic code.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not take every event of `{R}`",
    note = "implement `EventSink` for each event that is not transient",
    note = "a registry or an outbox becomes a sink as `&mut Adapter(&mut events)`"
)]
pub trait PacketSink<R: Registry> {
    /// Offers every event in `staged` to this sink, and leaves `staged` empty. Returns how many events the
    /// sink refused.
    #[doc(hidden)]
    #[cfg_attr(feature = "trace", track_caller)]
    fn __take(&mut self, staged: &mut Staged<R>) -> usize;
}

impl<R, S: ?Sized> PacketSink<R> for S
where
    R: Registry + for<'a> Walk<Handover<'a, R, S>>,
{
    fn __take(&mut self, staged: &mut Staged<R>) -> usize {
        let mut handover = Handover { staged, sink: self, handed_back: 0 };
        R::walk(&mut handover);
        handover.handed_back
    }
}

/// A visitor that offers each type's decoded events from `staged` to `sink`, and counts the events that the
/// sink refuses.
pub struct Handover<'a, R: Registry, S: ?Sized> {
    staged: &'a mut Staged<R>,
    sink: &'a mut S,
    handed_back: usize,
}

impl<R: Registry, E, S: ?Sized> Visit<R, E> for Handover<'_, R, S>
where
    E: EventOf<R, __ListedAs: Offer<E, S>>,
{
    fn visit(&mut self) {
        self.handed_back += E::__ListedAs::offer(self.staged.buffer::<E>(), self.sink);
    }
}

/// Offers events of type `E` to a sink `S`, and returns how many the sink refused. It is implemented for
/// the markers that say whether `E` is stored or transient, so that `S` need not be an `EventSink` of
/// transient events.
pub trait Offer<E, S: ?Sized> {
    #[cfg_attr(feature = "trace", track_caller)]
    fn offer(_: &mut Vec<E>, _: &mut S) -> usize {
        0
    }
}

impl<E, S: EventSink<E> + ?Sized> Offer<E, S> for Stored {
    fn offer(events: &mut Vec<E>, sink: &mut S) -> usize {
        let mut handed_back = 0;
        // This is a `for` loop because `track_caller` does not reach into a closure: the trace would name
        // the closure as the sender of the events, and not the user's call.
        for event in events.drain(..) {
            handed_back += usize::from(sink.try_put(event).is_err());
        }
        handed_back
    }
}

impl<E, S: ?Sized, Own: Offer<E, S>> Offer<E, S> for (Stored, Own) {
    fn offer(events: &mut Vec<E>, sink: &mut S) -> usize {
        Own::offer(events, sink)
    }
}

impl<E, S: ?Sized> Offer<E, S> for Transient {}
impl<E, S: ?Sized, Own> Offer<E, S> for (Transient, Own) {}
