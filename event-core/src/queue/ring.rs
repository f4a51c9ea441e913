//! The queue with a fixed capacity, which needs no allocator.

use core::marker::PhantomData;
use core::mem;

use heapless::Vec;

use super::double_buffer::DoubleBuffer;
use super::origin::Origin;
use super::store::Store;
use super::writer::{StoreWriter, Writer};

/// The queue of `#[event(capacity = N)]`: at most `N` events a frame, and it never allocates.
///
/// When it is full, a send drops the new event, or with [`DropOldest`] the oldest pending one.
/// [`dropped`](Self::dropped) counts the dropped events, and [`try_send`](Self::try_send) drops nothing.
///
/// Both buffers are stored inline, and so is a list of `N` 4-byte sequence numbers, which lets readers keep
/// their place when events are removed. So the queue takes `N * (2 * size_of::<E>() + 4)` bytes wherever it
/// lives. That includes the stack: `new`, `clone` and deserializing build the queue on the stack even if it
/// then moves into a `Box`, and a debug build makes several copies there. A `static` is the one place where a
/// very large ring never touches the stack.
///
/// ```
/// use event_core::{DropOldest, RingQueue};
///
/// let mut samples = RingQueue::<u8, 2, DropOldest>::new();
/// samples.send_batch([1, 2, 3]);
/// assert_eq!(samples.try_send(4), Err(4));
/// samples.swap_buffers();
/// assert_eq!(samples.read(), [2, 3]);
/// assert_eq!(samples.dropped(), 1);
/// ```
pub struct RingQueue<E, const N: usize, O = DropNewest>(DoubleBuffer<Ring<E, N, O>, Vec<u32, N>>);

queue_api!([E, const N: usize, O: Overflow] RingQueue<E, N, O>, Ring<E, N, O>);
edit_api!([E, const N: usize, O: Overflow] RingQueue<E, N, O>);

impl<E, const N: usize, O: Overflow> RingQueue<E, N, O> {
    /// Sends an event unless that would drop one.
    ///
    /// # Errors
    ///
    /// Hands the event back if `N` events are pending. That is not counted as a drop.
    #[inline]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn try_send(&mut self, event: E) -> Result<(), E> {
        self.0.writer().try_push(event, Origin::caller())
    }

    /// Returns how many events were dropped because the ring was full, since it was created or last
    /// reset.
    #[must_use]
    pub fn dropped(&self) -> u64 {
        self.0.store.dropped()
    }
}

/// What a full [`RingQueue`] drops: [`DropNewest`] or [`DropOldest`]. This trait is sealed.
pub trait Overflow: OverflowPolicy {}

/// The supertrait that seals [`Overflow`]: other crates cannot name it, so they cannot implement it.
pub trait OverflowPolicy: 'static {
    /// Whether a full ring drops its oldest pending event, instead of the event being sent.
    const EVICTS: bool;
}

/// A full ring drops the event being sent.
#[derive(Debug)]
pub enum DropNewest {}

/// A full ring drops its oldest pending event.
#[derive(Debug)]
pub enum DropOldest {}

impl Overflow for DropNewest {}
impl Overflow for DropOldest {}

impl OverflowPolicy for DropNewest {
    const EVICTS: bool = false;
}

impl OverflowPolicy for DropOldest {
    const EVICTS: bool = true;
}

/// The store of a [`RingQueue`]: two inline buffers, which take turns at holding the pending events.
pub struct Ring<E, const N: usize, O> {
    buffers: [Vec<E, N>; 2],
    /// Whether `buffers[1]` has the pending events. A swap flips this flag instead of exchanging the
    /// buffers, because moving an inline buffer copies its whole capacity.
    second_is_pending: bool,
    overflowed: Overflowed,
    policy: PhantomData<O>,
}

/// What a ring has to remember about the sends that found it full.
#[derive(Clone, Copy)]
struct Overflowed {
    /// The index of the oldest event in the pending buffer. It is 0 unless the buffer is full and new
    /// events have overwritten old ones.
    oldest: usize,
    dropped: u64,
}

pub struct RingWriter<'a, E, const N: usize, O> {
    events: &'a mut Vec<E, N>,
    overflowed: &'a mut Overflowed,
    policy: PhantomData<O>,
}

impl<E, const N: usize, O: Overflow> Writer<E> for RingWriter<'_, E, N, O> {
    #[inline]
    fn push(&mut self, event: E, _: Origin) {
        let Err(mut dropped) = self.events.push(event) else { return };
        self.overflowed.dropped = self.overflowed.dropped.saturating_add(1);
        if O::EVICTS {
            let oldest = self.overflowed.oldest;
            mem::swap(&mut self.events[oldest], &mut dropped);
            self.overflowed.oldest = if oldest + 1 == N { 0 } else { oldest + 1 };
        }
    }

    #[inline]
    fn try_push(&mut self, event: E, _: Origin) -> Result<(), E> {
        self.events.push(event)
    }
}

impl<E, const N: usize, O: Overflow> StoreWriter<E> for RingWriter<'_, E, N, O> {
    #[inline]
    fn pending_len(&self) -> usize {
        self.events.len()
    }

    #[inline]
    fn evicted(&self) -> u64 {
        if O::EVICTS { self.overflowed.dropped } else { 0 }
    }
}

impl<E, const N: usize, O: Overflow> Ring<E, N, O> {
    /// Borrows the readable buffer, the pending buffer and the overflow state, in that order.
    #[inline]
    fn parts(&mut self) -> (&mut Vec<E, N>, &mut Vec<E, N>, &mut Overflowed) {
        let (read, writer) = self.split();
        (read, writer.events, writer.overflowed)
    }

    /// Rotates the pending buffer, if it has wrapped around, so that its oldest event is at index 0.
    #[inline]
    fn put_pending_in_order(&mut self) {
        let (_, write, overflowed) = self.parts();
        if overflowed.oldest > 0 {
            write.rotate_left(mem::take(&mut overflowed.oldest));
        }
    }
}

impl<E, const N: usize, O: Overflow> Store for Ring<E, N, O> {
    type Event = E;
    type Held = Vec<E, N>;
    type Listed = Vec<u32, N>;
    #[cfg(feature = "serde")]
    type Buffer = Vec<E, N>;
    type Writer<'a>
        = RingWriter<'a, E, N, O>
    where
        E: 'a;

    const EMPTY: Self = {
        assert!(N > 0, "a ring's capacity must be at least 1");
        let overflowed = Overflowed { oldest: 0, dropped: 0 };
        let buffers = [Vec::new(), Vec::new()];
        Self { buffers, second_is_pending: false, overflowed, policy: PhantomData }
    };
    const CAPACITY: Option<usize> = Some(N);

    #[inline]
    fn held(&self) -> &Vec<E, N> {
        &self.buffers[usize::from(!self.second_is_pending)]
    }

    fn pending_runs(&self) -> [&[E]; 2] {
        let write = &self.buffers[usize::from(self.second_is_pending)];
        let (newer, older) = write.split_at(self.overflowed.oldest);
        [older, newer]
    }

    #[inline]
    fn pending_len(&self) -> usize {
        self.buffers[usize::from(self.second_is_pending)].len()
    }

    #[inline]
    fn split(&mut self) -> (&mut Vec<E, N>, RingWriter<'_, E, N, O>) {
        let Self { buffers: [first, second], overflowed, .. } = self;
        let (read, events) = if self.second_is_pending { (first, second) } else { (second, first) };
        (read, RingWriter { events, overflowed, policy: PhantomData })
    }

    #[inline]
    fn retire(&mut self, _: usize) {
        self.parts().1.clear();
    }

    #[inline]
    fn publish(&mut self) {
        self.put_pending_in_order();
        self.second_is_pending = !self.second_is_pending;
    }

    fn promote(&mut self, start: usize, count: usize) {
        self.put_pending_in_order();
        let (read, write, _) = self.parts();
        read.extend(write.drain(start..start + count));
    }

    #[cfg(feature = "serde")]
    fn fill(&mut self, held: usize, mut events: impl Iterator<Item = E>) {
        let (read, write, _) = self.parts();
        read.extend(events.by_ref().take(held));
        write.extend(events);
    }

    fn take_all(&mut self) -> impl Iterator<Item = E> {
        self.put_pending_in_order();
        let (read, write, _) = self.parts();
        read.drain(..).chain(write.drain(..))
    }

    fn clear(&mut self) {
        let (read, write, overflowed) = self.parts();
        read.clear();
        overflowed.oldest = 0;
        write.clear();
    }

    fn set_dropped(&mut self, count: u64) {
        self.overflowed.dropped = count;
    }

    fn bytes(&self) -> usize {
        2 * size_of::<[E; N]>()
    }

    fn dropped(&self) -> u64 {
        self.overflowed.dropped
    }

    fn evicted(&self) -> u64 {
        if O::EVICTS { self.overflowed.dropped } else { 0 }
    }
}

impl<E: Clone, const N: usize, O: Overflow> Clone for Ring<E, N, O> {
    fn clone(&self) -> Self {
        let mut ring = Self::EMPTY;
        ring.clone_from(self);
        ring
    }

    fn clone_from(&mut self, source: &Self) {
        self.clear();
        let (read, write, overflowed) = self.parts();
        read.extend(source.held().iter().cloned());
        write.extend(source.pending().cloned());
        overflowed.dropped = source.overflowed.dropped;
    }
}
