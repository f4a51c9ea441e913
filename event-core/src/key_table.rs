//! Finds an item of a list by its key.
//!
//! The keys stay in the list, so `HashTable` alone takes 1.2 to 2 times as long as a map that holds them.
//! An array stands before it, in which the first key to come claims each slot. Most keys get no further.
//!
//! What is not generic is `#[inline]`, so that only a game that has keys compiles the table.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash, Hasher};

use foldhash::SharedSeed;
use foldhash::fast::{FoldHasher, RandomState};
use hashbrown::hash_table::{Entry, HashTable};

/// So sparse that few keys find their slot taken, and that jump is predicted.
const SLOTS_PER_KEY: usize = 16;
/// With more, cache misses cost more than jumps do.
const MAX_SLOTS: usize = 1 << 18;
const VACANT: u32 = u32::MAX;
/// With this much more capacity than keys, removing each is cheaper than clearing the table.
const SPARSE: usize = 64;

/// It holds indices and no keys, so those need no bounds such as `Send`.
pub struct KeyTable {
    /// Its length is 0 or a power of two, and suits the keys that the last `clear` found.
    slots: Vec<u32>,
    claimed: usize,
    /// The other indices with their hashes, so that growing runs no user code.
    others: HashTable<(u64, u32)>,
    /// Those hashes again, so that clearing need not take as long as the largest burst did.
    other_hashes: Vec<u64>,
    /// Random, against keys chosen to collide. Order never depends on them.
    seeds: Option<Seeds>,
}

/// Unlike a `RandomState`, it shares no seed with the process, so a poor one can be replaced.
struct Seeds(u64, SharedSeed);

impl Seeds {
    #[cold]
    #[inline]
    fn random() -> Self {
        let [own, shared] = [0, 1].map(|which| RandomState::default().hash_one(which));
        Self(own, SharedSeed::from_u64(shared))
    }

    #[inline]
    fn hash(&self, key: impl Hash) -> u64 {
        let mut hasher = FoldHasher::with_seed(self.0, &self.1);
        key.hash(&mut hasher);
        hasher.finish()
    }
}

impl KeyTable {
    pub const EMPTY: Self = Self {
        slots: Vec::new(),
        claimed: 0,
        others: HashTable::new(),
        other_hashes: Vec::new(),
        seeds: None,
    };

    /// The index for which `has_key` holds.
    #[inline]
    pub fn find(&self, key: impl Hash, has_key: impl Fn(usize) -> bool) -> Option<usize> {
        let hash = self.seeds.as_ref()?.hash(key);
        match self.slots.get(self.slot(hash)) {
            Some(&VACANT) => None,
            Some(&index) if has_key(index as usize) => Some(index as usize),
            _ => {
                let hash = spread(hash);
                self.others.find(hash, matching(hash, has_key)).map(|&(_, index)| index as usize)
            }
        }
    }

    /// Like `find`. If no item has the key, the one at `new` has it from now on.
    #[inline]
    pub fn find_or_add(
        &mut self,
        key: impl Hash,
        new: usize,
        has_key: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let hash = self.seeds.get_or_insert_with(Seeds::random).hash(key);
        let slot = self.slot(hash);
        match self.slots.get_mut(slot) {
            Some(slot @ &mut VACANT) => {
                (*slot, self.claimed) = (narrow(new), self.claimed + 1);
                None
            }
            Some(&mut index) if has_key(index as usize) => Some(index as usize),
            _ => self.find_or_add_other(spread(hash), new, has_key),
        }
    }

    #[cold]
    fn find_or_add_other(
        &mut self,
        hash: u64,
        new: usize,
        has_key: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        match self.others.entry(hash, matching(hash, has_key), |&(hash, _)| hash) {
            Entry::Occupied(entry) => Some(entry.get().1 as usize),
            Entry::Vacant(entry) => {
                entry.insert((hash, narrow(new)));
                self.other_hashes.push(hash);
                None
            }
        }
    }

    /// Makes room for these keys on either side, so that no later frame of this size allocates.
    #[inline]
    pub fn reserve(&mut self) {
        self.slots.reserve_exact(self.slots_wanted().saturating_sub(self.slots.len()));
        self.others.reserve(self.claimed, |&(hash, _)| hash);
        self.other_hashes.reserve(self.claimed);
    }

    #[inline]
    fn slot(&self, hash: u64) -> usize {
        (hash >> 32) as usize & self.slots.len().wrapping_sub(1)
    }

    fn slots_wanted(&self) -> usize {
        let keys = self.claimed + self.others.len();
        keys.saturating_mul(SLOTS_PER_KEY).min(MAX_SLOTS).next_power_of_two()
    }

    #[inline]
    pub fn clear(&mut self) {
        if self.claimed == 0 && self.others.is_empty() {
            return;
        }
        // Under some seeds the hashes of nearby numbers cluster. Chance would spill half as many.
        if self.others.len() > self.claimed / SLOTS_PER_KEY {
            self.seeds = None;
        }
        self.reserve();
        self.slots.clear();
        self.slots.resize(self.slots_wanted(), VACANT);
        self.claimed = 0;
        if self.others.len() >= self.others.capacity() / SPARSE {
            self.others.clear();
            self.other_hashes.clear();
        }
        for hash in self.other_hashes.drain(..) {
            _ = self.others.find_entry(hash, |other| other.0 == hash).map(|entry| entry.remove());
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.slots.capacity() * size_of::<u32>()
            + self.others.allocation_size()
            + self.other_hashes.capacity() * size_of::<u64>()
    }
}

/// Compares the whole hash first, so that user code sees only keys that are likely equal.
#[inline]
fn matching(hash: u64, has_key: impl Fn(usize) -> bool) -> impl Fn(&(u64, u32)) -> bool {
    move |&(other, index)| other == hash && has_key(index as usize)
}

/// Seeds are replaced only between frames, so hashes that cluster must not do so in the table too.
#[inline]
fn spread(hash: u64) -> u64 {
    let mixed = (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ mixed >> 32
}

#[inline]
fn narrow(index: usize) -> u32 {
    assert!(index < VACANT as usize, "over 2^32 keys in one frame");
    index as u32
}
