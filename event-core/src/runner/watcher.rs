//! What looks at a game's events before and after each tick.

use crate::encoding::error::{CodecError, CodecErrorKind, Result, Step};
use crate::registry::routing::event_of::buffer_mut;
use crate::registry::routing::walk::VisitAll;
use crate::registry::{EventOf, Registry};

pub trait Watcher<R> {
    /// Comes after the swap, and before the tick.
    fn begin(&mut self, events: &mut R);
    /// Comes after the tick, and fails if the tick swapped.
    fn end(&mut self, events: &mut R) -> Result;
}

/// Notices a `swap_buffers` inside a tick, by a mark that only a swap removes. It marks one queue,
/// since marking all would keep `settle` from passing over the idle ones.
pub struct SwapWatcher<R> {
    /// Sets the mark, and returns whether it was set already.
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

/// The error for a tick that swapped the queue of `event`, which is empty if it is not known.
#[cold]
pub fn swapped(event: &str) -> CodecError {
    let message = "the game swapped or replaced its events, which passes over those of a frame; \
                   remove the `swap_buffers`, since each `step` swaps";
    CodecError::new(CodecErrorKind::Swapped, message).within(Step::Event(event))
}
