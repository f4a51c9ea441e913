use alloc::collections::BTreeMap;
use core::task::Waker;

/// The async sends that wait for room, first come, first woken.
///
/// Dropping a waker runs user code, so each method hands it back, to be dropped outside the lock.
#[derive(Default)]
pub struct WaitingTasks {
    wakers: BTreeMap<Ticket, Waker>,
    issued: u64,
}

/// A place in the line. A task that was woken in vain goes back to the same place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

// `inline` leaves the code of the map to the builds that use it.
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

    /// `None` if the task was woken.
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
