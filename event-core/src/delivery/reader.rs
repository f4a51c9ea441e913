//! `EventReader`, which remembers how far a system has read in one queue, and its iterator `Unread`.

use core::fmt::{self, Debug, Formatter};
use core::hash::{Hash, Hasher};
use core::iter::FusedIterator;
use core::marker::PhantomData;
use core::{mem, slice};

use crate::access::Reads;
use crate::queue::{JumpId, Origin, Positions, ReadNotes, View};

/// A cursor that remembers how far it has read in one queue, for a system that must see each event once but
/// does not run exactly once a frame.
///
/// A reader works with every kind of queue, but only a queue with `#[event(history = ..)]` keeps events for
/// a reader that skips frames. The queue knows nothing of its readers, so a reader that stops reading costs
/// no memory. Use each reader with one queue only.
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

/// The state of an `EventReader`, without the type of its events.
#[derive(Clone, Copy)]
pub(crate) struct ReaderPosition {
    /// How many times the queue had been reset when this reader last read it. Both checksums and the
    /// reader's `==` ignore this field.
    pub resets: u32,
    /// The id of the queue's latest jump (a runner's load, restart or seek) when this reader last read it.
    /// It is never serialized, so a reader that was just loaded has `JumpId::NONE`.
    jump: JumpId,
    /// The position of the next event to read: its number among all that the queue has made readable.
    pub next: u64,
    /// How many events left the queue before this reader saw them.
    pub missed: u64,
}

impl ReaderPosition {
    pub const fn new(resets: u32, next: u64, missed: u64) -> Self {
        Self { resets, jump: JumpId::NONE, next, missed }
    }

    /// Moves the reader to the first unseen event that the queue still holds, and returns that event's index
    /// among the held (history and readable) events. It first accounts for any reset, rollback, load, restart
    /// or seek of the queue since the last read.
    #[inline]
    fn catch_up(&mut self, positions: Positions<'_>) -> usize {
        let seen = mem::replace(&mut self.jump, positions.jump.id);
        match positions.resets.wrapping_sub(self.resets).cast_signed() {
            0 => {}
            // The queue was reset since the last read, so the reader starts over.
            1.. => (self.resets, self.next, self.missed) = (positions.resets, 0, 0),
            // A rollback undid a reset, so the reader's position means nothing in this queue.
            ..0 => (self.resets, self.next) = (positions.resets, positions.end),
        }
        if let Some(position) = positions.jump.position_after(seen) {
            self.next = position;
        }
        let first = positions.first_from(self.next);
        self.move_to(positions.of(first), 0);
        first
    }

    /// Moves the reader to the event whose sequence number is `position`. The events that it moves past count
    /// as missed, except for `seen` of them, which the caller has yielded or skips on purpose.
    #[inline]
    fn move_to(&mut self, position: u64, seen: usize) {
        let passed = position.saturating_sub(self.next);
        self.missed = self.missed.saturating_add(passed).saturating_sub(seen as u64);
        self.next = position;
    }
}

impl<E> EventReader<E> {
    /// Creates a reader at the start of its queue. Events that the queue no longer holds at the first read
    /// count as missed.
    #[must_use]
    pub const fn new() -> Self {
        Self::at(ReaderPosition::new(0, 0, 0))
    }

    /// Creates a reader that sees only the events that become readable from now on.
    #[must_use]
    pub fn at_end(events: &impl Reads<E>) -> Self {
        let Positions { resets, jump, end, .. } = events.__view().positions;
        Self::at(ReaderPosition { resets, jump: jump.id, next: end, missed: 0 })
    }

    pub(crate) const fn at(progress: ReaderPosition) -> Self {
        Self { progress, event: PhantomData }
    }

    /// Returns the events that this reader has not seen, oldest first. The reader advances only past the
    /// events that you take from the iterator.
    ///
    /// If a `retain` or a `drain` removes some events, the reader still sees each remaining event once,
    /// wherever it had stopped. If `read_mut` reorders the events, the reader continues from the same index
    /// among them.
    ///
    /// After its queue's `reset`, the reader starts over like a new one. If the reader is ahead of its
    /// queue, as after a rollback (even one that undid a reset), it moves to the end of the queue. When a
    /// `Runner` or a `Playback` loads, restarts or seeks, a reader that is kept outside the game's state
    /// continues with the first event that becomes readable afterwards.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn read<'r, 'e>(&'r mut self, events: &'e impl Reads<E>) -> Unread<'r, 'e, E> {
        let (View { held, positions, notes, .. }, progress) = (events.__view(), &mut self.progress);
        let first = progress.catch_up(positions);
        let origin = Origin::caller();
        // Record a read of no events, so that the trace records this reader even if it finds no events.
        notes.note(first..first, origin);
        let is_consecutive = positions.listed.is_empty();
        Unread {
            events: held[first..].iter(),
            first,
            is_consecutive,
            progress,
            positions,
            notes,
            origin,
        }
    }

    /// Skips all unread events. Skipped events that the queue still holds do not count as missed.
    pub fn skip_to_end(&mut self, events: &impl Reads<E>) {
        let View { positions, .. } = events.__view();
        let held = positions.held - self.progress.catch_up(positions);
        self.progress.move_to(positions.end, held);
    }

    /// Returns how many events left the queue before this reader saw them, including events that `retain` or
    /// `drain` removed. The count is updated only when the reader reads or skips.
    #[must_use]
    pub fn missed(&self) -> u64 {
        self.progress.missed
    }

    /// Returns the fields that `==` and `Hash` use.
    fn compared(&self) -> (u64, u64) {
        (self.progress.next, self.progress.missed)
    }
}

/// The iterator of [`EventReader::read`]. The reader moves past each event as it is yielded.
///
/// Taking an event from the back moves the reader to the end of the queue. Any events that the iterator
/// never yields then count as missed.
#[must_use = "a reader advances only past the events taken; `skip_to_end` passes over them"]
pub struct Unread<'r, 'e, E> {
    events: slice::Iter<'e, E>,
    /// The index of the first element of `events` among all the events that the queue holds.
    first: usize,
    /// Whether the fast path applies, in which the events' sequence numbers are consecutive, so each yielded
    /// event advances the reader by exactly one. It is false if removed events may have left gaps in those
    /// numbers, or after `next_back`.
    is_consecutive: bool,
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
        if self.is_consecutive {
            // Writing `progress.next` without reading it first lets the compiler vectorize the caller's
            // loop.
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
        self.is_consecutive = false;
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
