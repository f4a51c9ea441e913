//! Finds a pending event by its key.
//!
//! The table is a sparse array of places, probed linearly. hashbrown's needs one more load to reach
//! a key that is kept in the event, and clearing it costs as much as its largest frame ever did.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;

/// So sparse that a key is nearly always in its first slot, and that jump is predicted.
const SLOTS_PER_KEY: usize = 16;
/// Beyond this many keys, cache misses cost more than jumps do, and the table fills by half.
const FEW_KEYS: usize = 1 << 13;
const VACANT: u32 = u32::MAX;

/// It holds no keys, so they need no bounds such as `Send`, and it catches up with the events
/// lazily, so restoring a snapshot runs no user code.
pub struct KeyIndex {
    /// Places among the events, in 32 bits so that more of them stay in the cache. Its length is 0
    /// or a power of two, and some slot is vacant.
    slots: Vec<u32>,
    /// The place of the first event that can be merged into.
    start: usize,
    /// The hash of each event from `start` on that the table has been told of, unless an earlier
    /// one has its key.
    hashes: Vec<Option<u32>>,
    /// Seeded at random, against keys chosen to collide. Order never depends on it.
    hasher: Option<RandomState>,
}

/// The low bits choose the slot, so they must depend on all of the key.
#[inline(always)]
fn hash_with(hasher: &RandomState, key: &impl Hash) -> u32 {
    hasher.hash_one(key).wrapping_mul(0x9e37_79b9_7f4a_7c15).swap_bytes() as u32
}

#[inline]
fn fewest_slots(keys: usize) -> usize {
    (keys.min(FEW_KEYS) * SLOTS_PER_KEY).max(2 * keys)
}

fn slots_for(keys: usize) -> usize {
    fewest_slots(keys).next_power_of_two()
}

impl KeyIndex {
    pub const EMPTY: Self = Self { slots: Vec::new(), start: 0, hashes: Vec::new(), hasher: None };

    /// Forgets every key, and the events before `start` for good.
    #[inline]
    pub fn restart_at(&mut self, start: usize) {
        self.start = start;
        if !self.hashes.is_empty() {
            // The next frame is likely to be like this one, and not like an earlier burst.
            self.slots.truncate(slots_for(self.hashes.len()));
            self.slots.fill(VACANT);
            self.hashes.clear();
        }
    }

    /// Where the event with this key nearly always is, if there is one. It may be past the end.
    #[inline(always)]
    pub fn guess(&self, key: &impl Hash) -> Option<usize> {
        let hash = hash_with(self.hasher.as_ref()?, key) as usize;
        Some(*self.slots.get(hash & self.slots.len().wrapping_sub(1))? as usize)
    }

    /// The place of the first event with this key, if the index has caught up with it, or else the
    /// key's hash.
    #[inline(always)]
    pub fn find<E, K: Eq + Hash>(
        &mut self,
        events: &[E],
        key: &K,
        key_of: impl Fn(&E) -> K,
    ) -> Result<usize, u32> {
        let hash = hash_with(self.hasher.get_or_insert_with(RandomState::default), key);
        let mut slot = hash as usize;
        loop {
            slot &= self.slots.len().wrapping_sub(1);
            let place = *self.slots.get(slot).ok_or(hash)? as usize;
            if key_of(events.get(place).ok_or(hash)?) == *key {
                return Ok(place);
            }
            slot += 1;
        }
    }

    #[inline]
    pub fn is_behind(&self, events: usize) -> bool {
        self.start + self.hashes.len() < events
    }

    /// Takes in the events that the table has not been told of.
    pub fn catch_up<E, K: Eq + Hash>(&mut self, events: &[E], key_of: impl Fn(&E) -> K) {
        while let Some(event) = events.get(self.start + self.hashes.len()) {
            let hash = self.find(events, &key_of(event), &key_of).err();
            self.add_next(hash);
        }
    }

    /// Tells the table of the next event.
    #[inline]
    pub fn add_next(&mut self, hash: Option<u32>) {
        self.hashes.push(hash);
        if self.slots.len() < fewest_slots(self.hashes.len()) {
            self.rebuild();
        } else {
            self.occupy(self.hashes.len() - 1);
        }
    }

    #[inline]
    fn occupy(&mut self, nth: usize) {
        let Some(hash) = self.hashes[nth] else { return };
        let mask = self.slots.len() - 1;
        let mut slot = hash as usize & mask;
        while self.slots[slot] != VACANT {
            slot = (slot + 1) & mask;
        }
        self.slots[slot] = u32::try_from(self.start + nth).expect("over 2^32 keys in one frame");
    }

    #[cold]
    fn rebuild(&mut self) {
        self.slots.clear();
        self.slots.resize(slots_for(self.hashes.len()), VACANT);
        (0..self.hashes.len()).for_each(|nth| self.occupy(nth));
    }

    /// Frees everything. The next send catches up.
    #[inline]
    pub fn shrink_to_fit(&mut self) {
        (self.slots, self.hashes) = (Vec::new(), Vec::new());
    }

    pub fn bytes(&self) -> usize {
        self.slots.capacity() * size_of::<u32>() + self.hashes.capacity() * size_of::<Option<u32>>()
    }
}
