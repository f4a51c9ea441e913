use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::mem;
use core::ops::Deref;

use super::double_buffer::DoubleBuffer;
use super::store::Store;
use super::writer::Writer;

/// The queue of `#[event(history = N)]`: it also keeps the last `N` events of earlier frames, for
/// [`EventReader`](crate::EventReader)s that do not run every frame.
///
/// `read` still gives this frame alone. There is no `drain`, since other readers may not have seen
/// the events yet.
///
/// ```
/// use event_core::{EventReader, HistoryQueue};
///
/// let mut jumps = HistoryQueue::<u32, 64>::new();
/// for frame in 0..3 {
///     jumps.send(frame);
///     jumps.swap_buffers();
/// }
/// assert_eq!(jumps.read(), [2]);
/// assert!(EventReader::new().read(&jumps).eq(&[0, 1, 2]));
/// ```
pub struct HistoryQueue<E, const N: usize>(DoubleBuffer<History<E, N>, Vec<u32>>);

queue_api!([E, const N: usize] HistoryQueue<E, N>, History<E, N>);
shrink_api!([E, const N: usize] HistoryQueue<E, N>);

pub struct History<E, const N: usize> {
    held: Contiguous<E>,
    /// At most how far the held events start from the start of its allocation.
    retired: usize,
    pending: Vec<E>,
}

/// A deque, which drops from its front in place. It never wraps, so that a reader gets one slice.
pub struct Contiguous<E>(VecDeque<E>);

impl<E> Deref for Contiguous<E> {
    type Target = [E];

    #[inline]
    fn deref(&self) -> &[E] {
        self.0.as_slices().0
    }
}

impl<E, const N: usize> History<E, N> {
    /// Makes room for `count` events at the end, so that the deque does not wrap. With room for twice
    /// its length, it moves no more events than were sent since it last moved.
    fn reserve(&mut self, count: usize) {
        if size_of::<E>() > 0 && self.retired + self.held.len() + count > self.held.0.capacity() {
            self.at_front(|held| held.reserve(held.len() + 2 * count));
        }
    }

    /// Lends the events out as a `Vec`, which moves them to the start of their allocation.
    fn at_front(&mut self, change: impl FnOnce(&mut Vec<E>)) {
        let mut held = Vec::from(mem::take(&mut self.held.0));
        change(&mut held);
        (self.held.0, self.retired) = (held.into(), 0);
    }
}

impl<E, const N: usize> Store for History<E, N> {
    type Event = E;
    type Held = Contiguous<E>;
    type Listed = Vec<u32>;
    #[cfg(feature = "serde")]
    type Buffer = Vec<E>;
    type Writer<'a>
        = &'a mut Vec<E>
    where
        E: 'a;

    const EMPTY: Self = Self { held: Contiguous(VecDeque::new()), retired: 0, pending: Vec::new() };
    const HISTORY: usize = N;

    #[inline]
    fn held(&self) -> &Contiguous<E> {
        &self.held
    }

    fn pending_runs(&self) -> [&[E]; 2] {
        [&self.pending, &[]]
    }

    #[inline]
    fn pending_len(&self) -> usize {
        self.pending.len()
    }

    #[inline]
    fn split(&mut self) -> (&mut Contiguous<E>, &mut Vec<E>) {
        (&mut self.held, &mut self.pending)
    }

    fn retire(&mut self, frame_len: usize) {
        let expired = (self.held.len() - frame_len).saturating_sub(N);
        self.retired = self.retired.saturating_add(expired);
        self.held.0.drain(..expired);
    }

    fn publish(&mut self) {
        // If dropping runs no user code, doing it first leaves less to move.
        if !mem::needs_drop::<E>() {
            self.retire(0);
        }
        self.reserve(self.pending.len());
        // As a deque, the buffer moves in one copy. Both conversions keep its allocation.
        let mut sent = VecDeque::from(mem::take(&mut self.pending));
        self.held.0.append(&mut sent);
        self.pending = sent.into();
        self.held.0.make_contiguous();
    }

    fn promote(&mut self, start: usize, count: usize) {
        self.reserve(count);
        self.held.0.extend(self.pending.drain(start..start + count));
        self.held.0.make_contiguous();
    }

    #[cfg(feature = "serde")]
    fn fill(&mut self, held: usize, mut events: impl Iterator<Item = E>) {
        self.at_front(|front| front.extend(events.by_ref().take(held)));
        self.pending.extend(events);
    }

    fn take_all(&mut self) -> impl Iterator<Item = E> {
        self.held.0.drain(..).chain(self.pending.drain(..))
    }

    fn clear(&mut self) {
        self.held.0.clear();
        self.pending.clear();
    }

    fn shrink_to_fit(&mut self) {
        self.at_front(Vec::shrink_to_fit);
        self.pending.shrink_to_fit();
    }

    fn bytes(&self) -> usize {
        self.held.0.capacity() * size_of::<E>() + self.pending.capacity() * size_of::<E>()
    }
}

impl<E: Clone, const N: usize> Clone for History<E, N> {
    fn clone(&self) -> Self {
        let held = Contiguous(self.held.to_vec().into());
        Self { held, retired: 0, pending: self.pending.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.held.0.clear();
        self.at_front(|held| held.extend_from_slice(source.held()));
        self.pending.clone_from(&source.pending);
    }
}
