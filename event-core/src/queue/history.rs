//! The queue that keeps events of earlier frames for slow readers.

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
/// `read` still returns only this frame's events. There is no `drain`, since other readers may not have
/// seen the events yet.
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

/// The store of a [`HistoryQueue`]. A swap appends the pending events to `held`, and drops all but the newest
/// `N` events of earlier frames.
pub struct History<E, const N: usize> {
    held: Contiguous<E>,
    /// An upper bound on the offset of the first held event within the deque's allocation. The offset
    /// grows as old events are dropped from the front, and `VecDeque` does not expose it.
    retired: usize,
    pending: Vec<E>,
}

/// A deque that is never left wrapped around, so that a reader can get its events as one slice. It is a
/// deque because old events can then be dropped from the front without moving the others.
pub struct Contiguous<E>(VecDeque<E>);

impl<E> Deref for Contiguous<E> {
    type Target = [E];

    #[inline]
    fn deref(&self) -> &[E] {
        self.0.as_slices().0
    }
}

impl<E, const N: usize> History<E, N> {
    /// Makes room for `count` more events at the end of the deque `held`, so that appending does not wrap the
    /// deque around.
    ///
    /// When there is no room, it moves the events to the start of an allocation with space for twice the new
    /// length. This amortizes the cost: a move handles at most twice as many events as were sent since the
    /// previous move.
    fn reserve(&mut self, count: usize) {
        if size_of::<E>() > 0 && self.retired + self.held.len() + count > self.held.0.capacity() {
            self.edit_as_vec(|held| held.reserve(held.len() + 2 * count));
        }
    }

    /// Moves the events of the deque `held` to the start of their allocation, and lets `change` work on them
    /// as a `Vec`.
    fn edit_as_vec(&mut self, change: impl FnOnce(&mut Vec<E>)) {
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
        // `publish` must run no user code. If the events have no `Drop`, those that no longer fit in the
        // history can be dropped already, which leaves fewer for `reserve` to move.
        if !mem::needs_drop::<E>() {
            self.retire(0);
        }
        self.reserve(self.pending.len());
        // The pending `Vec` is converted to a deque so that `append` can move its events in one bulk
        // copy. The conversions there and back both keep its allocation.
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
        self.edit_as_vec(|vec| vec.extend(events.by_ref().take(held)));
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
        self.edit_as_vec(Vec::shrink_to_fit);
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
        self.edit_as_vec(|held| held.extend_from_slice(source.held()));
        self.pending.clone_from(&source.pending);
    }
}
