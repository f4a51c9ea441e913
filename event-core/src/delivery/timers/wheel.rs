//! A hashed timing wheel whose size follows the number of timers.
//!
//! A turn of the wheel looks at each timer once, and takes about as many ticks as there are timers.
//! So one level is enough for a constant cost a tick, amortized, whatever the delays.
//!
//! It is our own because snapshots fix the ids and the order of ties, and must stay cheap for ten
//! timers. `hierarchical_hash_wheel_timer` needs `std`, has no serde, and keeps 256 slots a level;
//! `timing-wheel` is a heap of `Instant`s. Any crate would also add to the packages of every build.

use alloc::vec::Vec;
use core::mem;

/// No timer. Indices have 32 bits, so that more links stay in the cache.
const END: u32 = u32::MAX;
/// The most timers for each slot, on average, before the wheel must grow.
const MAX_LOAD: usize = 4;

/// Lists of timers by their due tick. A timer is known by its index: 0 for the first one added.
pub struct Wheel {
    /// The first timer of each slot. The length is 0 or a power of two.
    slots: Vec<u32>,
    /// For each timer, its neighbours in its slot.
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

    #[inline]
    pub fn is_full(&self) -> bool {
        self.links.len() >= self.slots.len() * MAX_LOAD
    }

    /// Makes a place for one more timer, which is in no slot yet, and returns its index.
    #[inline]
    pub fn add(&mut self) -> usize {
        assert!(self.links.len() < END as usize, "over 2^32 timers");
        self.links.push(Link { previous: END, next: END });
        self.links.len() - 1
    }

    /// Puts a timer that is in no slot into that of `tick`.
    #[inline]
    pub fn link(&mut self, index: usize, tick: u64) {
        let slot = self.slot(tick);
        let next = mem::replace(&mut self.slots[slot], index as u32);
        self.links[index] = Link { previous: END, next };
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = index as u32;
        }
    }

    /// Takes a timer out of the slot of `tick`, which it is in.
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

    /// Takes the timers for which `leaves` holds out of the slot of `tick`. The slot also holds
    /// timers of later turns.
    #[inline]
    pub fn unlink_if(&mut self, tick: u64, mut leaves: impl FnMut(usize) -> bool) {
        let mut index = self.slots.get(self.slot(tick)).copied().unwrap_or(END) as usize;
        while let Some(&Link { next, .. }) = self.links.get(index) {
            if leaves(index) {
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
