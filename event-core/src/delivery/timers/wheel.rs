//! A hashed timing wheel, whose number of slots grows and shrinks with the number of timers.
//!
//! A timer is in the slot `due tick % number of slots`, and each tick examines one slot. A full turn of the
//! wheel therefore examines each timer once, and takes about as many ticks as there are timers. So the
//! amortized cost of a tick is constant whatever the delays, with no need for a hierarchy of wheels.
//!
//! We do not use a crate for this, because copies and snapshots must preserve the timers' ids and the order
//! of timers that are due together, and must stay cheap for as few as ten timers.
//! `hierarchical_hash_wheel_timer` needs `std`, has no serde, and keeps 256 slots a level; `timing-wheel`
//! is a heap of `Instant`s. Any crate would also add to the packages of every build.

use alloc::vec::Vec;
use core::mem;

/// The index that means "no timer", and so ends a slot's list. Indices have only 32 bits, so that more
/// links fit in the CPU's cache.
const END: u32 = u32::MAX;
/// The most timers for each slot, on average, before the wheel must grow.
const MAX_LOAD: usize = 4;

/// A timing wheel: each slot has a doubly linked list of the timers whose due tick maps to that slot. The
/// wheel knows a timer only by its index, which is 0 for the first timer added, 1 for the next, and so on.
pub struct Wheel {
    /// For each slot, the index of the first timer in its list, or `END`. The length is 0 or a power of
    /// two.
    slots: Vec<u32>,
    /// For each timer, the indices of the previous and the next timer in its slot's list.
    links: Vec<Link>,
}

#[derive(Clone, Copy)]
struct Link {
    previous: u32,
    next: u32,
}

impl Wheel {
    pub const fn new() -> Self {
        Self { slots: Vec::new(), links: Vec::new() }
    }

    /// Empties the wheel, and sizes it for `count` timers.
    #[inline]
    pub fn restart(&mut self, count: usize) {
        self.links.clear();
        self.links.reserve(count);
        self.slots.clear();
        if count > 0 {
            self.slots.resize(count.next_power_of_two(), END);
        }
    }

    /// Returns whether the wheel has so many timers for each slot that it must be rebuilt with `restart`
    /// before another timer is added.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.links.len() >= self.slots.len() * MAX_LOAD
    }

    /// Adds a timer without putting it in a slot, and returns its index.
    #[inline]
    pub fn add(&mut self) -> usize {
        assert!(self.links.len() < END as usize, "over 2^32 timers");
        self.links.push(Link { previous: END, next: END });
        self.links.len() - 1
    }

    /// Puts the timer at `index` into the slot for `tick`. The timer must not be in a slot already.
    #[inline]
    pub fn link(&mut self, index: usize, tick: u64) {
        let slot = self.slot(tick);
        let next = mem::replace(&mut self.slots[slot], index as u32);
        self.links[index] = Link { previous: END, next };
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = index as u32;
        }
    }

    /// Removes the timer at `index` from its slot. `tick` must be the tick with which it was linked.
    #[inline]
    pub fn unlink(&mut self, index: usize, tick: u64) {
        let (Link { previous, next }, slot) = (self.links[index], self.slot(tick));
        match self.links.get_mut(previous as usize) {
            Some(link) => link.next = next,
            None => self.slots[slot] = next,
        }
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = previous;
        }
    }

    /// Calls `should_unlink` with the index of each timer in the slot for `tick`, and removes the timer if
    /// that returns true. The test is needed because the slot also holds timers that are due in later turns
    /// of the wheel.
    #[inline]
    pub fn unlink_if(&mut self, tick: u64, mut should_unlink: impl FnMut(usize) -> bool) {
        let mut index = self.slots.get(self.slot(tick)).copied().unwrap_or(END) as usize;
        while let Some(&Link { next, .. }) = self.links.get(index) {
            if should_unlink(index) {
                self.unlink(index, tick);
            }
            index = next as usize;
        }
    }

    #[inline]
    pub fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
        self.links.shrink_to_fit();
    }

    #[inline]
    fn slot(&self, tick: u64) -> usize {
        tick as usize & self.slots.len().wrapping_sub(1)
    }
}
