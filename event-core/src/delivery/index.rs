//! Groups a list of events by a key, with a counting sort.

use alloc::vec::Vec;
use core::borrow::Borrow;
use core::fmt::{self, Debug, Formatter};
use core::hash::Hash;

use crate::key_table::KeyTable;

/// Finds the events for one key, such as an entity, without a scan of them all.
///
/// Keep the index between frames, and it stops allocating. It is simpler and faster to loop over the events and
/// look up the target of each, so use an index only where your loop must go over the entities.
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
pub struct EventIndex<K> {
    /// Each key once, in the order in which the keys first appear among the events.
    keys: Vec<K>,
    table: KeyTable,
    /// For each event, the index of its key in `keys`. The events with one key are a *group*.
    groups: Vec<u32>,
    /// The indices of the events, sorted so that those with the same key are together, in the order of
    /// `keys`.
    sorted: Vec<u32>,
    /// For each key, where the indices of its events start in `sorted`. One more item, at the end, is the
    /// length of `sorted`.
    starts: Vec<u32>,
}

/// Events grouped by key, as [`EventIndex::group`] returns them. It borrows the events, so they cannot change
/// while it is in use.
pub struct Grouped<'a, K, E> {
    index: &'a EventIndex<K>,
    events: &'a [E],
}

impl<K> EventIndex<K> {
    /// An empty index. It allocates nothing.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            keys: Vec::new(),
            table: KeyTable::EMPTY,
            groups: Vec::new(),
            sorted: Vec::new(),
            starts: Vec::new(),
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
        mut key: impl FnMut(&'a E) -> K,
    ) -> Grouped<'a, K, E> {
        assert!(u32::try_from(events.len()).is_ok(), "an index takes at most `u32::MAX` events");
        let Self { keys, table, groups, sorted, starts } = self;
        table.clear();
        keys.clear();
        groups.resize(events.len(), 0);
        let mut adder = table.adder();
        for (group, event) in groups.iter_mut().zip(events) {
            let (key, new) = (key(event), keys.len());
            *group = adder
                .find_or_add(&key, new, |known| keys.get(known) == Some(&key))
                .unwrap_or_else(|| {
                    keys.push(key);
                    new
                }) as u32;
        }
        table.reserve();
        starts.clear();
        starts.resize(keys.len() + 1, 0);
        sorted.resize(events.len(), 0);
        sort_by_counting(groups, starts, sorted);
        Grouped { index: self, events }
    }
}

/// A counting sort. `groups` has the number of each event's group (the events with one key). Fills `sorted`
/// with the indices of the events, group by group, and `starts` with where each group begins there. `starts`
/// must come filled with zeros, one more than there are groups.
#[inline]
fn sort_by_counting(groups: &[u32], starts: &mut [u32], sorted: &mut [u32]) {
    groups.iter().for_each(|&group| starts[group as usize] += 1);
    let mut end = 0;
    for start in &mut *starts {
        end += *start;
        *start = end;
    }
    // `starts` now holds the end of each group. Filling a group from its back moves that number down to its start.
    for (event, &group) in groups.iter().enumerate().rev() {
        let start = &mut starts[group as usize];
        *start -= 1;
        sorted[*start as usize] = event as u32;
    }
}

impl<'a, K, E> Grouped<'a, K, E> {
    /// The events with this key, in the order sent. An unknown key has none.
    #[inline]
    pub fn get<Q>(&self, key: &Q) -> impl Iterator<Item = &'a E> + Clone + use<'a, K, E, Q>
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ?Sized,
    {
        let EventIndex { keys, table, .. } = self.index;
        self.events_of(table.find(key, |known| keys[known].borrow() == key))
    }

    /// Each key with its events. The keys come in the order in which they first appear among the events.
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
        (self.index.keys.iter().enumerate())
            .map(move |(group, key)| (key, grouped.events_of(Some(group))))
    }

    #[inline]
    fn events_of(self, group: Option<usize>) -> impl Iterator<Item = &'a E> + Clone {
        let EventIndex { sorted, starts, .. } = self.index;
        let places = group.map_or(0..0, |group| starts[group] as usize..starts[group + 1] as usize);
        sorted[places].iter().map(move |&event| &self.events[event as usize])
    }
}

impl<K> Default for EventIndex<K> {
    fn default() -> Self {
        Self::new()
    }
}

/// A clone is an empty index. An index holds only scratch memory, which each call of `group` fills anew.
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
