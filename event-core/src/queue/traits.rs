//! The public traits that generic code uses to name a kind of queue.

use super::double_buffer::DoubleBuffer;
use super::editor::Removable;
use super::store::Store;

/// A kind of queue. Only this crate implements it; an event's `#[event(..)]` attributes choose its kind.
pub trait Queue: Sized {
    /// What the queue holds.
    type Event;

    #[doc(hidden)]
    type __Store: Store<Event = Self::Event>;
    #[doc(hidden)]
    const __EMPTY: Self;
    #[doc(hidden)]
    fn __buffer(&self) -> &DoubleBuffer<Self::__Store>;
    #[doc(hidden)]
    fn __buffer_mut(&mut self) -> &mut DoubleBuffer<Self::__Store>;
}

/// A kind of queue whose events can be changed, or taken by value: every kind but `HistoryQueue`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be drained or edited",
    label = "an event with `history` stays in its queue for other readers",
    note = "use `read` or an `EventReader`, or remove `history` from the event"
)]
pub trait DrainableQueue: Queue<__Store: Store<Held: Removable<Self::Event>>> {}
