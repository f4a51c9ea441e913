//! Tells a runner which line of code sent each pending event. Only the feature `trace` knows that.

use core::iter;
use core::panic::Location;

use crate::queue::origin::Origin;
use crate::queue::store::Store;
use crate::queue::trace::SendTrace;

#[cfg(feature = "trace")]
impl SendTrace {
    /// Returns a function that gives the sender of each event in turn, and forgets it. The first `held`
    /// events are no longer pending, so their senders are not known here.
    pub fn take(&mut self, held: usize) -> impl FnMut() -> Origin {
        let mut senders = iter::repeat_n(Origin::UNKNOWN, held).chain(self.senders.drain(..));
        move || senders.next().unwrap_or(Origin::UNKNOWN)
    }

    /// The sender of each pending event.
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
