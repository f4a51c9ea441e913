use alloc::vec::Vec;
use core::mem;

use super::double_buffer::DoubleBuffer;
use super::store::Store;
use super::writer::Writer;

/// The default queue: two `Vec`s, one read while the other is written.
///
/// It stands alone for any `E`, derived or not.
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
    /// The `Vec` behind [`read`](Self::read).
    #[must_use]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn read_buffer(&self) -> &Vec<E> {
        self.0.view().read();
        &self.0.store.held
    }
}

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
        // A `Vec`'s iterator is collected in place.
        self.pending = events.collect();
    }

    #[inline]
    fn take_all(&mut self) -> impl Iterator<Item = E> {
        // This is a queue of inputs, which holds events only if the user swapped it by mistake. Those are put
        // in front of the pending ones here, since chaining two drains would slow every fork's step.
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
