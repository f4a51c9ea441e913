//! Finds the index of an item in a list by the item's key, for coalescing queues and for `EventIndex`.
//!
//! The table stores only indices, and the keys stay in the caller's list. Used like that, hashbrown's
//! `HashTable` takes 1.2 to 2 times as long as a map that holds its keys. So a plain array of *slots* comes first.
//! A key's hash picks a slot, and the first key to pick a slot claims it. Only a key that finds its slot claimed
//! by another key *spills* into the `HashTable`, and few do.
//!
//! The functions that are not generic are `#[inline]`, so that only a game that uses keys compiles them.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash, Hasher};

use foldhash::SharedSeed;
use foldhash::fast::{FoldHasher, RandomState};
use hashbrown::hash_table::{Entry, HashTable};

/// How many slots the table has for each key. With this many, so few keys find their slot taken by another
/// that the processor predicts the branch which tests for that.
const SLOTS_PER_KEY: usize = 16;
/// The most slots that a table has. More would make collisions rarer, but the added cache misses would cost
/// more than the branches that collisions cause the processor to mispredict.
const MAX_SLOTS: usize = 1 << 18;
/// The value of a slot that no key has claimed.
const VACANT: u32 = u32::MAX;
/// If the overflow table (for keys whose slot was taken) has this many times more capacity than entries,
/// removing each entry is cheaper than clearing the whole table.
const SPARSE: usize = 64;

/// A map from keys to the indices of their items in a list that the caller owns. The keys stay in that list
/// too, so they need no bounds such as `Send`.
pub struct KeyTable {
    /// A key's hash picks a slot, which has the index of an item in the caller's list, or `VACANT`. The
    /// length is 0 or a power of two, and `clear` chooses it by the number of keys that it removes.
    slots: Vec<u32>,
    /// How many slots are not vacant.
    claimed: usize,
    spilled: Spilled,
    /// The seeds of the hash function are random, as a defence against keys that are chosen to collide. No
    /// order of events depends on them.
    seeds: Option<Seeds>,
}

/// The overflow table: it stores an item's index if the slot that its key hashes to was already claimed by
/// another key.
struct Spilled {
    /// Each index is stored with its key's hash, so that growing the table runs no user code.
    table: HashTable<(u64, u32)>,
    /// The hashes in `table`, as a list. They let `clear` remove the entries one by one, in time that depends
    /// on their number and not on the capacity that the largest burst of events left behind.
    hashes: Vec<u64>,
}

/// The seeds of the hash function. Keys are not hashed with foldhash's `RandomState`, because it shares one
/// of its seeds with the whole process. These are the table's own, so the table can replace them if they hash
/// its keys badly.
struct Seeds(u64, SharedSeed);

/// A `KeyTable` that is borrowed for adding keys. A loop can keep this struct's fields in registers, whereas
/// it would have to load the fields of the table itself from memory for each key.
pub struct KeyAdder<'a> {
    seeds: &'a Seeds,
    slots: &'a mut [u32],
    claimed: &'a mut usize,
    spilled: &'a mut Spilled,
}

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
        spilled: Spilled { table: HashTable::new(), hashes: Vec::new() },
        seeds: None,
    };

    /// Returns the index of the item with this key. `has_key` says whether the item at an index has the key.
    #[inline]
    pub fn find(&self, key: impl Hash, has_key: impl Fn(usize) -> bool) -> Option<usize> {
        let hash = self.seeds.as_ref()?.hash(key);
        match self.slots.get(slot_of(hash, &self.slots)) {
            Some(&VACANT) => None,
            Some(&index) if has_key(index as usize) => Some(index as usize),
            _ => self.spilled.find(spread(hash), has_key),
        }
    }

    #[inline]
    pub fn adder(&mut self) -> KeyAdder<'_> {
        let Self { slots, claimed, spilled, seeds } = self;
        KeyAdder { seeds: seeds.get_or_insert_with(Seeds::random), slots, claimed, spilled }
    }

    /// Reserves enough slots for the present number of keys, and room for all those keys in the overflow
    /// table (for keys whose slot is taken). So no later frame with as many keys allocates, however its keys
    /// collide.
    #[inline]
    pub fn reserve(&mut self) {
        self.slots.reserve_exact(self.slots_wanted().saturating_sub(self.slots.len()));
        self.spilled.table.reserve(self.claimed, |&(hash, _)| hash);
        self.spilled.hashes.reserve(self.claimed);
    }

    fn slots_wanted(&self) -> usize {
        let keys = self.claimed + self.spilled.table.len();
        keys.saturating_mul(SLOTS_PER_KEY).min(MAX_SLOTS).next_power_of_two()
    }

    /// Removes all keys, and sizes the slots for as many keys as there were.
    #[inline]
    pub fn clear(&mut self) {
        if self.claimed == 0 && self.spilled.table.is_empty() {
            return;
        }
        // Under some seeds, the hashes of nearby numbers cluster. If over twice as many keys found their slot
        // taken as chance would explain, discard the seeds, so that new ones are chosen.
        if self.spilled.table.len() > self.claimed / SLOTS_PER_KEY {
            self.seeds = None;
        }
        self.reserve();
        self.slots.clear();
        self.slots.resize(self.slots_wanted(), VACANT);
        self.claimed = 0;
        self.spilled.clear();
    }

    /// The heap memory that the table takes.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.slots.capacity() * size_of::<u32>()
            + self.spilled.table.allocation_size()
            + self.spilled.hashes.capacity() * size_of::<u64>()
    }
}

impl KeyAdder<'_> {
    /// Returns the index of the item with this key, as [`KeyTable::find`] does. If there is no such item, it
    /// returns `None` and maps the key to `new`, the index at which the caller must now add the item.
    ///
    /// `has_key` must return false for an index that is out of range, such as `VACANT`. That bounds check
    /// then also serves as the test for a vacant slot, which saves a branch for each key that is found.
    #[inline]
    pub fn find_or_add(
        &mut self,
        key: impl Hash,
        new: usize,
        has_key: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let hash = self.seeds.hash(key);
        match self.slots.get_mut(slot_of(hash, self.slots)) {
            Some(&mut index) if has_key(index as usize) => Some(index as usize),
            Some(slot @ &mut VACANT) => {
                *slot = narrow(new);
                *self.claimed += 1;
                None
            }
            _ => self.spilled.find_or_add(spread(hash), new, has_key),
        }
    }
}

impl Spilled {
    #[inline]
    fn find(&self, hash: u64, has_key: impl Fn(usize) -> bool) -> Option<usize> {
        self.table.find(hash, matching(hash, has_key)).map(|&(_, index)| index as usize)
    }

    #[cold]
    fn find_or_add(
        &mut self,
        hash: u64,
        new: usize,
        has_key: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        match self.table.entry(hash, matching(hash, has_key), |&(hash, _)| hash) {
            Entry::Occupied(entry) => Some(entry.get().1 as usize),
            Entry::Vacant(entry) => {
                entry.insert((hash, narrow(new)));
                self.hashes.push(hash);
                None
            }
        }
    }

    #[inline]
    fn clear(&mut self) {
        if self.table.len() >= self.table.capacity() / SPARSE {
            self.table.clear();
            self.hashes.clear();
        }
        for hash in self.hashes.drain(..) {
            _ = self.table.find_entry(hash, |other| other.0 == hash).map(|entry| entry.remove());
        }
    }
}

/// The index of the slot that a hash picks. It is out of range if there are no slots.
#[inline]
fn slot_of(hash: u64, slots: &[u32]) -> usize {
    (hash >> 32) as usize & slots.len().wrapping_sub(1)
}

/// Returns a test of whether a `(hash, index)` entry of the overflow table is the one for the key being
/// looked up. The test compares the whole hash first, so that the user's `eq` runs only on keys that are
/// likely to be equal.
#[inline]
fn matching(hash: u64, has_key: impl Fn(usize) -> bool) -> impl Fn(&(u64, u32)) -> bool {
    move |&(other, index)| other == hash && has_key(index as usize)
}

/// Mixes a hash once more, for use in the overflow table (for keys whose slot is taken). Bad seeds make
/// hashes cluster in the slots, and are replaced only between frames. Until then, this keeps those hashes
/// from clustering in the overflow table too.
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
