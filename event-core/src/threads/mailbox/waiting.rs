//! The line of async sends that wait for room in a full mailbox.

use alloc::collections::BTreeMap;
use core::task::Waker;

/// The wakers of the async sends that wait for room in a mailbox. The send that began to wait first is
/// woken first.
///
/// Dropping a waker runs user code, which must not happen under the mailbox's lock. So each method returns
/// the waker that it removes or replaces, for the caller to drop after unlocking.
#[derive(Default)]
pub struct WaitingTasks {
    wakers: BTreeMap<Ticket, Waker>,
    issued: u64,
}

/// A task's place in the line of waiting sends; the lowest ticket is woken first. A task that is woken and
/// finds the mailbox full again keeps its ticket, and so its place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

// The methods that change the map are `#[inline]`, so that the map's code is compiled only in programs that
// use a mailbox.
impl WaitingTasks {
    pub fn len(&self) -> usize {
        self.wakers.len()
    }

    pub fn new_ticket(&mut self) -> Ticket {
        self.issued += 1;
        Ticket(self.issued)
    }

    #[inline]
    #[must_use]
    pub fn insert(&mut self, ticket: Ticket, waker: Waker) -> Option<Waker> {
        self.wakers.insert(ticket, waker)
    }

    /// Removes and returns the waker for `ticket`. Returns `None` if the task has been woken, which removes
    /// its waker.
    #[inline]
    #[must_use]
    pub fn remove(&mut self, ticket: Ticket) -> Option<Waker> {
        self.wakers.remove(&ticket)
    }

    #[inline]
    #[must_use]
    pub fn pop_first(&mut self) -> Option<Waker> {
        self.wakers.pop_first().map(|(_, waker)| waker)
    }
}
