use alloc::vec::Vec;
use core::borrow::Borrow;
use core::fmt::{self, Debug, Formatter};
use core::hash::{BuildHasher, Hash};
use core::iter;

// The low bits choose the slot, and under some seeds those of `foldhash::fast` cluster.
use foldhash::quality::RandomState;

/// No event. It is above every index.
const NONE: u32 = u32::MAX;
/// A collision costs a mispredicted branch, and a slot only four bytes.
const SLOTS_PER_EVENT: usize = 4;

/// Finds the events for one key, such as an entity, without a scan of them all.
///
/// Keep the index between frames, and it stops allocating. A loop over the events that looks up
/// each one's target is simpler and faster, so use this only where the loop must go over entities.
///
/// # Example: each unit reads its own damage
///
/// ```
/// use event_core::EventIndex;
///
/// struct Damage { target: u32, amount: u32 }
///
/// let hits = [(7, 10), (8, 1), (7, 5)].map(|(target, amount)| Damage { target, amount });
/// let mut index = EventIndex::new();
/// let by_target = index.group(&hits, |damage| damage.target);
/// assert!(by_target.get(&7).map(|damage| damage.amount).eq([10, 5]));
/// assert_eq!(by_target.get(&9).count(), 0);
/// ```
// The table is not hashbrown's: that one branches on whether a key is new, which is a coin toss
// here, and after a burst it is cleared at its full capacity.
pub struct EventIndex<K> {
    /// Each key's first event, by linear probing. The length is a power of two.
    slots: Vec<u32>,
    /// For each event: its key, the next event with that key, and whether an earlier one has it.
    keys: Vec<K>,
    next: Vec<u32>,
    is_repeat: Vec<bool>,
    /// Seeded at random, against keys chosen to collide. Order never depends on it.
    hasher: Option<RandomState>,
}

/// Events by key, from [`EventIndex::group`]. It borrows the events, so it cannot go stale.
pub struct Grouped<'a, K, E> {
    index: &'a EventIndex<K>,
    events: &'a [E],
}

impl<K> EventIndex<K> {
    /// An empty index. It allocates nothing.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            slots: Vec::new(),
            keys: Vec::new(),
            next: Vec::new(),
            is_repeat: Vec::new(),
            hasher: None,
        }
    }

    /// Frees the capacity that a burst of events left behind.
    pub fn shrink_to_fit(&mut self) {
        *self = Self::new();
    }
}

impl<K: Eq + Hash> EventIndex<K> {
    /// Groups `events` by `key`, which is called once for each, in order. It takes linear time.
    ///
    /// # Panics
    ///
    /// If there are more than `u32::MAX` events.
    pub fn group<'a, E>(
        &'a mut self,
        events: &'a [E],
        key: impl FnMut(&'a E) -> K,
    ) -> Grouped<'a, K, E> {
        let count = u32::try_from(events.len()).expect("an index takes at most `u32::MAX` events");
        self.keys.clear();
        self.keys.extend(events.iter().map(key));
        let slot_count = events.len().saturating_mul(SLOTS_PER_EVENT).next_power_of_two();
        let slots = refill(&mut self.slots, slot_count, NONE);
        let next = refill(&mut self.next, events.len(), NONE);
        let is_repeat = refill(&mut self.is_repeat, events.len(), false);
        let (keys, hasher) = (&self.keys[..], &*self.hasher.get_or_insert_default());

        // Going backwards, each event becomes the first of its key.
        for event in (0..count).rev() {
            let key = &keys[event as usize];
            let mut slot = hasher.hash_one(key) as usize;
            loop {
                slot &= slots.len() - 1;
                let first = slots[slot];
                // In a free slot the event meets itself, so one branch serves old keys and new.
                let met = core::hint::select_unpredictable(first == NONE, event, first);
                if keys[met as usize] == *key || met == event {
                    (slots[slot], next[event as usize]) = (event, first);
                    is_repeat[met as usize] = met != event;
                    break;
                }
                slot += 1;
            }
        }
        Grouped { index: self, events }
    }
}

fn refill<T: Copy>(items: &mut Vec<T>, len: usize, value: T) -> &mut [T] {
    items.clear();
    items.resize(len, value);
    items
}

impl<'a, K, E> Grouped<'a, K, E> {
    /// The events with this key, in the order sent. An unknown key has none.
    #[inline]
    pub fn get<Q>(&self, key: &Q) -> impl Iterator<Item = &'a E> + Clone + use<'a, K, E, Q>
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ?Sized,
    {
        let EventIndex { slots, keys, hasher, .. } = self.index;
        let mut slot = hasher.as_ref().map_or(0, |hasher| hasher.hash_one(key)) as usize;
        loop {
            let first = slots[slot & (slots.len() - 1)];
            if keys.get(first as usize).is_none_or(|found| found.borrow() == key) {
                return self.starting_at(first as usize);
            }
            slot = slot.wrapping_add(1);
        }
    }

    /// Each key with its events. The keys come in the order of their first events.
    ///
    /// # Example: one damage number for each target
    ///
    /// ```
    /// let mut index = event_core::EventIndex::new();
    /// let by_target = index.group(&[("orc", 3), ("elf", 1), ("orc", 4)], |hit| hit.0);
    /// let totals = by_target.iter().map(|(target, hits)| (*target, hits.map(|hit| hit.1).sum()));
    /// assert!(totals.eq([("orc", 7), ("elf", 1)]));
    /// ```
    pub fn iter(
        &self,
    ) -> impl Iterator<Item = (&'a K, impl Iterator<Item = &'a E> + Clone + use<'a, K, E>)>
    + Clone
    + use<'a, K, E> {
        let grouped = *self;
        (self.index.keys.iter().zip(&self.index.is_repeat).enumerate())
            .filter(|(_, (_, is_repeat))| !**is_repeat)
            .map(move |(first, (key, _))| (key, grouped.starting_at(first)))
    }

    #[inline]
    fn starting_at(self, mut place: usize) -> impl Iterator<Item = &'a E> + Clone {
        let (events, next) = (self.events, &self.index.next[..self.events.len()]);
        iter::from_fn(move || {
            let event = events.get(place)?;
            place = next[place] as usize;
            Some(event)
        })
    }
}

impl<K> Default for EventIndex<K> {
    fn default() -> Self {
        Self::new()
    }
}

/// A new index, since it holds nothing that outlasts a [`Grouped`].
impl<K> Clone for EventIndex<K> {
    fn clone(&self) -> Self {
        Self::new()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<K> Debug for EventIndex<K> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("EventIndex").finish_non_exhaustive()
    }
}

impl<K, E> Clone for Grouped<'_, K, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, E> Copy for Grouped<'_, K, E> {}

impl<K: Debug, E: Debug> Debug for Grouped<'_, K, E> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let groups = self.iter().map(|(key, events)| (key, Vec::from_iter(events)));
        formatter.debug_map().entries(groups).finish()
    }
}
