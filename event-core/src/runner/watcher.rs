//! Hooks that look at a game's events before and after each tick.

use crate::encoding::error::{CodecError, CodecErrorKind, Result, Step};
use crate::registry::routing::event_of::buffer_mut;
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};

/// A pair of hooks that `Game::run_frame` calls around the tick.
pub trait Watcher<R> {
    /// Called after the frame's swap, and before the tick.
    fn begin(&mut self, events: &mut R);
    /// Called after the tick. Fails if the tick swapped the buffers.
    fn end(&mut self, events: &mut R) -> Result;
}

/// Detects a call of `swap_buffers` inside a tick. Before the tick it sets a flag on a queue, which only a
/// swap clears. It flags just one queue, since `settle` saves time by skipping the idle queues, and could not
/// skip a flagged one.
pub struct SwapWatcher<R> {
    /// Sets the flag on the watched queue, and returns whether the flag was already set.
    mark: fn(&mut R) -> bool,
}

impl<R: Registry> SwapWatcher<R> {
    pub fn new() -> Self {
        let mut watcher = Self { mark: |_| true };
        R::__visit_all(&mut watcher);
        watcher
    }
}

impl<R: Registry> VisitAll<R> for &mut SwapWatcher<R> {
    fn visit<E: EventOf<R>>(&mut self) {
        self.mark = |events| buffer_mut::<R, E>(events).watch();
    }
}

impl<R> Watcher<R> for SwapWatcher<R> {
    #[inline]
    fn begin(&mut self, events: &mut R) {
        (self.mark)(events);
    }

    #[inline]
    fn end(&mut self, events: &mut R) -> Result {
        if (self.mark)(events) { Ok(()) } else { Err(swapped("")) }
    }
}

/// Returns the error for a tick that swapped the queue of the event named `event`. The name is empty if it is
/// not known which queue was swapped.
#[cold]
pub fn swapped(event: &str) -> CodecError {
    let message = "the game swapped or replaced its events, which passes over those of a frame; \
                   remove the `swap_buffers`, since each `step` swaps";
    CodecError::new(CodecErrorKind::Swapped, message).within(Step::Event(event))
}
