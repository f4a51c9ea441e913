use core::fmt::{self, Debug, Formatter};
use core::hash::{Hash, Hasher};
use core::iter::FusedIterator;
use core::marker::PhantomData;
use core::{mem, slice};

use crate::access::Reads;
use crate::queue::{JumpId, Origin, Positions, ReadNotes, View};

/// A position in one queue, for a system that must see each event once on a clock of its own.
///
/// It works with every kind of queue, but only `#[event(history = ..)]` keeps events for a reader
/// that skips frames. The queue knows nothing of its readers, so a stalled one costs no memory.
/// Use a reader with one queue only.
///
/// ```
/// use event_core::prelude::*;
///
/// #[derive(Event)]
/// #[event(history = 2)]
/// struct Jump(u32);
/// events!(<Jump>);
///
/// let mut events = Events::new();
/// let mut reader = EventReader::<Jump>::at_end(&events);
/// for frame in 0..5 {
///     events.send(Jump(frame));
///     events.swap_buffers();
/// }
/// assert!(reader.read(&events).map(|jump| jump.0).eq([2, 3, 4]));
/// assert_eq!(reader.missed(), 2);
/// assert_eq!(reader.read(&events).len(), 0);
/// ```
pub struct EventReader<E> {
    pub(crate) progress: ReaderPosition,
    event: PhantomData<fn() -> E>,
}

#[derive(Clone, Copy)]
pub(crate) struct ReaderPosition {
    /// How often the queue had been reset at the last read. Like a checksum, `==` ignores it.
    pub resets: u32,
    jump: JumpId,
    /// The position of the next event.
    pub next: u64,
    pub missed: u64,
}

impl ReaderPosition {
    pub const fn new(resets: u32, next: u64, missed: u64) -> Self {
        Self { resets, jump: JumpId::NONE, next, missed }
    }

    /// Moves to the first held event that the reader has not seen, and returns its index.
    #[inline]
    fn catch_up(&mut self, positions: Positions<'_>) -> usize {
        let seen = mem::replace(&mut self.jump, positions.jump.id);
        match positions.resets.wrapping_sub(self.resets).cast_signed() {
            0 => {}
            1.. => (self.resets, self.next, self.missed) = (positions.resets, 0, 0),
            ..0 => (self.resets, self.next) = (positions.resets, positions.end),
        }
        if let Some(position) = positions.jump.position_after(seen) {
            self.next = position;
        }
        let first = positions.first_from(self.next);
        self.move_to(positions.of(first), 0);
        first
    }

    /// The events on the way count as missed, less `seen`.
    #[inline]
    fn move_to(&mut self, position: u64, seen: usize) {
        let passed = position.saturating_sub(self.next);
        self.missed = self.missed.saturating_add(passed).saturating_sub(seen as u64);
        self.next = position;
    }
}

impl<E> EventReader<E> {
    /// A reader at the start of its queue. What the queue no longer holds counts as missed.
    #[must_use]
    pub const fn new() -> Self {
        Self::at(ReaderPosition::new(0, 0, 0))
    }

    /// A reader that sees only the events that become readable from now on.
    #[must_use]
    pub fn at_end(events: &impl Reads<E>) -> Self {
        let Positions { resets, jump, end, .. } = events.__view().positions;
        Self::at(ReaderPosition { resets, jump: jump.id, next: end, missed: 0 })
    }

    pub(crate) const fn at(progress: ReaderPosition) -> Self {
        Self { progress, event: PhantomData }
    }

    /// The events that this reader has not seen, oldest first. It advances only past those taken.
    ///
    /// It sees each event that survives a `retain` or a `drain` once, wherever it had stopped. If
    /// `read_mut` reorders the events, it goes on from the same place among them.
    ///
    /// After its queue's `reset`, it starts over like a new reader. If it is ahead of its queue, as
    /// after a rollback, even one that undid a reset, it moves to the end. A reader outside the state of
    /// a `Runner` or a `Playback` goes on with the first event after a load, a restart or a seek.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn read<'r, 'e>(&'r mut self, events: &'e impl Reads<E>) -> Unread<'r, 'e, E> {
        let (View { held, positions, notes, .. }, progress) = (events.__view(), &mut self.progress);
        let first = progress.catch_up(positions);
        let origin = Origin::caller();
        // So that the trace knows of a reader that finds nothing.
        notes.note(first..first, origin);
        let is_plain = positions.listed.is_empty();
        Unread { events: held[first..].iter(), first, is_plain, progress, positions, notes, origin }
    }

    /// Passes over the unread events. Those that the queue still holds do not count as missed.
    pub fn skip_to_end(&mut self, events: &impl Reads<E>) {
        let View { positions, .. } = events.__view();
        let held = positions.held - self.progress.catch_up(positions);
        self.progress.move_to(positions.end, held);
    }

    /// How many events went away before this reader saw them, consumed ones included, as of its
    /// last read or skip.
    #[must_use]
    pub fn missed(&self) -> u64 {
        self.progress.missed
    }

    fn compared(&self) -> (u64, u64) {
        (self.progress.next, self.progress.missed)
    }
}

/// The iterator of [`EventReader::read`]. The reader moves past each event as it is yielded.
///
/// Taking one from the back moves the reader to the end. Those that are never yielded then count as
/// missed.
#[must_use = "a reader advances only past the events taken; `skip_to_end` passes over them"]
pub struct Unread<'r, 'e, E> {
    events: slice::Iter<'e, E>,
    /// The index of the first of them among the held events.
    first: usize,
    /// Whether each event leads the reader to the next, and past no other.
    is_plain: bool,
    progress: &'r mut ReaderPosition,
    positions: Positions<'e>,
    notes: ReadNotes<'e>,
    origin: Origin,
}

impl<E: Debug> Debug for Unread<'_, '_, E> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Unread").field(&self.events.as_slice()).finish()
    }
}

impl<'e, E> Iterator for Unread<'_, 'e, E> {
    type Item = &'e E;

    #[inline]
    fn next(&mut self) -> Option<&'e E> {
        let event = self.events.next()?;
        self.notes.note(self.first..self.first + 1, self.origin);
        self.first += 1;
        if self.is_plain {
            // A store with no load lets the caller's loop be vectorized.
            self.progress.next = self.positions.counted_back(self.first);
        } else {
            self.progress.move_to(self.positions.of(self.first).max(self.progress.next), 1);
        }
        Some(event)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.events.size_hint()
    }
}

impl<E> DoubleEndedIterator for Unread<'_, '_, E> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let event = self.events.next_back()?;
        let index = self.first + self.events.len();
        self.notes.note(index..index + 1, self.origin);
        self.progress.move_to(self.positions.end, 1);
        self.is_plain = false;
        Some(event)
    }
}

impl<E> ExactSizeIterator for Unread<'_, '_, E> {}
impl<E> FusedIterator for Unread<'_, '_, E> {}

impl<E> Default for EventReader<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E> Clone for EventReader<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for EventReader<E> {}

impl<E> PartialEq for EventReader<E> {
    fn eq(&self, other: &Self) -> bool {
        self.compared() == other.compared()
    }
}

impl<E> Eq for EventReader<E> {}

impl<E> Hash for EventReader<E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.compared().hash(state);
    }
}

impl<E> Debug for EventReader<E> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventReader")
            .field("next", &self.progress.next)
            .field("missed", &self.progress.missed)
            .finish()
    }
}
