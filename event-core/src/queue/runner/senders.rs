//! Tells a runner which line of code sent each pending event. Without the feature `trace`, every sender
//! is unknown.

use core::iter;
use core::panic::Location;

use crate::queue::origin::Origin;
use crate::queue::store::Store;
use crate::queue::trace::SendTrace;

#[cfg(feature = "trace")]
impl SendTrace {
    /// Removes the record of which line sent each pending event, for a caller that is emptying the queue with
    /// `Store::take_all`. Call the returned function once for each event taken, to get the line that sent it.
    /// `take_all` first yields the history and the readable events, `held` in all. A `SendTrace` covers only
    /// pending events, so the first `held` calls return `Origin::UNKNOWN`.
    pub fn take(&mut self, held: usize) -> impl FnMut() -> Origin {
        let mut senders = iter::repeat_n(Origin::UNKNOWN, held).chain(self.senders.drain(..));
        move || senders.next().unwrap_or(Origin::UNKNOWN)
    }

    /// Returns the line that sent each pending event, oldest first.
    pub fn pending(
        &self,
        store: &impl Store,
    ) -> impl Iterator<Item = Option<&'static Location<'static>>> {
        let mut caught_up = self.clone();
        caught_up.end_run(store);
        caught_up.senders.into_iter().map(|origin| origin.location)
    }
}

#[cfg(not(feature = "trace"))]
impl SendTrace {
    pub fn take(&mut self, _held: usize) -> impl FnMut() -> Origin {
        || Origin::UNKNOWN
    }

    pub fn pending(
        &self,
        store: &impl Store,
    ) -> impl Iterator<Item = Option<&'static Location<'static>>> {
        iter::repeat_n(None, store.pending_len())
    }
}
