use core::fmt::{self, Debug, Formatter};
use core::hash::{Hash, Hasher};
use core::iter::FusedIterator;
use core::marker::PhantomData;
use core::ops::Range;
use core::slice;

use crate::Reads;
use crate::queue::{Origin, ReadNotes, View};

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
    /// The position of the next event, once the reader is bound.
    next: Option<u64>,
    missed: u64,
    event: PhantomData<fn() -> E>,
}

impl<E> EventReader<E> {
    /// A reader that binds at its first read, to the oldest event that the queue still holds.
    #[must_use]
    pub const fn new() -> Self {
        Self { next: None, missed: 0, event: PhantomData }
    }

    /// A reader that sees only the events that become readable from now on.
    #[must_use]
    pub fn at_end(events: &impl Reads<E>) -> Self {
        Self { next: Some(events.__view().end), ..Self::new() }
    }

    /// The events that this reader has not seen, oldest first. It advances only past those taken.
    ///
    /// A reader that is ahead of its queue, as after a rollback, moves to the end.
    ///
    /// A reader sees no event twice, and sees none that was consumed. If it has taken some of a
    /// frame's events when `retain` removes any, it goes on after *as many* as it took. So for each
    /// consumed event that it had seen, it passes over a later one of that frame. From the next
    /// frame on, [`missed`](Self::missed) counts all that it did not see.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn read<'r, 'e>(&'r mut self, events: &'e impl Reads<E>) -> Unread<'r, 'e, E> {
        let View { held, oldest, end, notes, .. } = events.__view();
        let next = self.next.get_or_insert(oldest);
        self.missed = self.missed.saturating_add(oldest.saturating_sub(*next));
        *next = (*next).clamp(oldest, end);
        // The difference is at most the length of a frame, so it fits.
        let unread = held.get((*next - oldest) as usize..).unwrap_or_default();
        let (offered, origin) = (held.len() - unread.len()..held.len(), Origin::caller());
        let note = Note { notes, offered, origin };
        Unread { events: unread.iter(), end: *next + unread.len() as u64, next, note }
    }

    /// Passes over the unread events. Those that the queue still holds do not count as missed.
    pub fn skip_to_end(&mut self, events: &impl Reads<E>) {
        let mut unread = self.read(events);
        (unread.events, unread.note.notes) = ([].iter(), ReadNotes::NONE);
    }

    /// How many events became readable after this reader was bound and went away unseen, as of its
    /// last read or skip.
    #[must_use]
    pub fn missed(&self) -> u64 {
        self.missed
    }
}

/// The iterator of [`EventReader::read`]. When it is dropped, the reader moves past what it yielded.
#[must_use = "a reader advances only past the events taken; `skip_to_end` passes over them"]
pub struct Unread<'r, 'e, E> {
    events: slice::Iter<'e, E>,
    next: &'r mut u64,
    end: u64,
    note: Note<'e>,
}

/// What the trace hears once it is known how many events were taken.
struct Note<'e> {
    notes: ReadNotes<'e>,
    /// The places of the unread events among the held ones.
    offered: Range<usize>,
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
        self.events.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.events.size_hint()
    }
}

impl<E> ExactSizeIterator for Unread<'_, '_, E> {}
impl<E> FusedIterator for Unread<'_, '_, E> {}

// Storing the position once, not for each event, lets the caller's loop be vectorized.
impl<E> Drop for Unread<'_, '_, E> {
    #[inline]
    fn drop(&mut self) {
        *self.next = self.end.saturating_sub(self.events.len() as u64);
        let Note { notes, offered, origin } = &self.note;
        notes.note(offered.start..offered.end - self.events.len(), *origin);
    }
}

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
        (self.next, self.missed) == (other.next, other.missed)
    }
}

impl<E> Eq for EventReader<E> {}

impl<E> Hash for EventReader<E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.next, self.missed).hash(state);
    }
}

impl<E> Debug for EventReader<E> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventReader")
            .field("next", &self.next)
            .field("missed", &self.missed)
            .finish()
    }
}

#[cfg(feature = "serde")]
mod snapshot {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::EventReader;

    #[derive(Serialize, Deserialize)]
    #[serde(rename = "EventReader", deny_unknown_fields)]
    enum Saved {
        V1 { next: Option<u64>, missed: u64 },
    }

    impl<E> Serialize for EventReader<E> {
        fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
            Saved::V1 { next: self.next, missed: self.missed }.serialize(output)
        }
    }

    impl<'de, E> Deserialize<'de> for EventReader<E> {
        fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            let Saved::V1 { next, missed } = Saved::deserialize(input)?;
            if next.is_none() && missed > 0 {
                return Err(Error::custom(
                    "impossible reader: it missed events before it was bound",
                ));
            }
            Ok(Self { next, missed, ..Self::new() })
        }
    }
}
