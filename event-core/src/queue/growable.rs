//! The default queue, whose buffers grow as needed.

use alloc::vec::Vec;
use core::mem;

use super::double_buffer::DoubleBuffer;
use super::store::Store;
use super::writer::Writer;

/// The default queue: two `Vec`s, one read while the other is written.
///
/// It can also be used without a registry, and then `E` need not derive `Event`.
///
/// ```
/// use event_core::EventQueue;
///
/// let mut clicks = EventQueue::new();
/// clicks.send((3, 4));
/// assert!(clicks.read().is_empty());
///
/// clicks.swap_buffers();
/// assert_eq!(clicks.read(), [(3, 4)]);
///
/// clicks.swap_buffers();
/// assert!(clicks.read().is_empty());
/// ```
pub struct EventQueue<E>(DoubleBuffer<VecPair<E>, Vec<u32>>);

queue_api!([E] EventQueue<E>, VecPair<E>);
edit_api!([E] EventQueue<E>);
shrink_api!([E] EventQueue<E>);

impl<E> EventQueue<E> {
    /// Returns the same events as [`read`](Self::read), as the `Vec` that holds them.
    #[must_use]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn read_buffer(&self) -> &Vec<E> {
        // This call only records the read in the trace.
        self.0.view().read();
        &self.0.store.held
    }
}

/// The store of an [`EventQueue`]. A swap exchanges the two `Vec`s, and then clears the one with the old
/// events.
pub struct VecPair<E> {
    held: Vec<E>,
    pub(super) pending: Vec<E>,
}

impl<E> Store for VecPair<E> {
    type Event = E;
    type Held = Vec<E>;
    type Listed = Vec<u32>;
    #[cfg(feature = "serde")]
    type Buffer = Vec<E>;
    type Writer<'a>
        = &'a mut Vec<E>
    where
        E: 'a;

    const EMPTY: Self = Self { held: Vec::new(), pending: Vec::new() };

    #[inline]
    fn held(&self) -> &Vec<E> {
        &self.held
    }

    fn pending_runs(&self) -> [&[E]; 2] {
        [&self.pending, &[]]
    }

    #[inline(always)]
    fn pending_len(&self) -> usize {
        self.pending.len()
    }

    #[inline(always)]
    fn split(&mut self) -> (&mut Vec<E>, &mut Vec<E>) {
        (&mut self.held, &mut self.pending)
    }

    #[inline]
    fn retire(&mut self, _: usize) {
        self.pending.clear();
    }

    #[inline]
    fn publish(&mut self) {
        mem::swap(&mut self.held, &mut self.pending);
    }

    fn promote(&mut self, start: usize, count: usize) {
        self.held.extend(self.pending.drain(start..start + count));
    }

    #[cfg(feature = "serde")]
    fn fill(&mut self, held: usize, mut events: impl Iterator<Item = E>) {
        self.held = events.by_ref().take(held).collect();
        // If `events` comes from a `Vec`, `collect` can reuse that allocation.
        self.pending = events.collect();
    }

    #[inline]
    fn take_all(&mut self) -> impl Iterator<Item = E> {
        // Only a runner's queues of inputs are emptied this way, and they have readable events only if the
        // user swapped them by mistake. In that rare case those events are moved in front of the pending
        // ones, because returning a chain of two drains would slow down every step of a fork (a copy of a
        // running game).
        if !self.held.is_empty() {
            self.held.append(&mut self.pending);
            self.publish();
        }
        self.pending.drain(..)
    }

    fn clear(&mut self) {
        self.held.clear();
        self.pending.clear();
    }

    fn shrink_to_fit(&mut self) {
        self.held.shrink_to_fit();
        self.pending.shrink_to_fit();
    }

    fn bytes(&self) -> usize {
        self.held.capacity() * size_of::<E>() + self.pending.capacity() * size_of::<E>()
    }
}

impl<E: Clone> Clone for VecPair<E> {
    fn clone(&self) -> Self {
        Self { held: self.held.clone(), pending: self.pending.clone() }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.held.clone_from(&source.held);
        self.pending.clone_from(&source.pending);
    }
}
