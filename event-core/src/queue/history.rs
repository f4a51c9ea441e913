use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::mem;
use core::ops::Deref;

use super::double_buffer::DoubleBuffer;
use super::frame::Frame;
use super::half::{Framed, Together};
use super::store::{FrameOf, Store, UniqueHalf};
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
pub struct HistoryQueue<E, const N: usize>(DoubleBuffer<History<E, N>>);

queue_api!([E, const N: usize] HistoryQueue<E, N>, History<E, N>);
shrink_api!([E, const N: usize] HistoryQueue<E, N>);

pub struct History<E, const N: usize> {
    read: Framed<Contiguous<E>, Frame<Vec<u32>>>,
    /// At most how far the held events start from the start of its allocation.
    retired: usize,
    write: Vec<E>,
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
        if size_of::<E>() > 0
            && self.retired + self.read.held.len() + count > self.read.held.0.capacity()
        {
            self.at_front(|held| held.reserve(held.len() + 2 * count));
        }
    }

    /// Lends the events out as a `Vec`, which moves them to the start of their allocation.
    fn at_front(&mut self, change: impl FnOnce(&mut Vec<E>)) {
        let mut held = Vec::from(mem::take(&mut self.read.held.0));
        change(&mut held);
        (self.read.held.0, self.retired) = (held.into(), 0);
    }
}

impl<E, const N: usize> Store for History<E, N> {
    type Event = E;
    type Held = Contiguous<E>;
    type Listed = Vec<u32>;
    type Lending = Together;
    type Writer<'a>
        = &'a mut Vec<E>
    where
        E: 'a;

    const EMPTY: Self =
        Self { read: Framed::first(Contiguous(VecDeque::new())), retired: 0, write: Vec::new() };
    const HISTORY: usize = N;

    #[inline]
    fn held(&self) -> &Contiguous<E> {
        &self.read.held
    }

    #[inline(always)]
    fn frame(&self) -> &FrameOf<Self> {
        &self.read.frame
    }

    #[inline(always)]
    fn frame_mut(&mut self) -> &mut FrameOf<Self> {
        &mut self.read.frame
    }

    fn pending_runs(&self) -> [&[E]; 2] {
        [&self.write, &[]]
    }

    #[inline(always)]
    fn pending_len(&self) -> usize {
        self.write.len()
    }

    #[inline]
    fn split(&mut self) -> (UniqueHalf<'_, Self>, &mut Vec<E>) {
        (&mut self.read, &mut self.write)
    }

    #[inline(always)]
    fn writer(&mut self) -> &mut Vec<E> {
        &mut self.write
    }

    fn retire(&mut self, frame_len: usize) {
        let expired = (self.read.held.len() - frame_len).saturating_sub(N);
        self.retired = self.retired.saturating_add(expired);
        self.read.held.0.drain(..expired);
    }

    fn publish(&mut self) {
        // If dropping runs no user code, doing it first leaves less to move.
        if !mem::needs_drop::<E>() {
            self.retire(0);
        }
        self.reserve(self.write.len());
        // As a deque, the buffer moves in one copy. Both conversions keep its allocation.
        let mut sent = VecDeque::from(mem::take(&mut self.write));
        self.read.held.0.append(&mut sent);
        self.write = sent.into();
        self.read.held.0.make_contiguous();
    }

    fn promote(&mut self, start: usize, count: usize) {
        self.reserve(count);
        self.read.held.0.extend(self.write.drain(start..start + count));
        self.read.held.0.make_contiguous();
    }

    fn clear(&mut self) {
        self.read.held.0.clear();
        self.write.clear();
    }

    fn shrink_to_fit(&mut self) {
        self.at_front(Vec::shrink_to_fit);
        self.write.shrink_to_fit();
    }

    fn bytes(&self) -> usize {
        self.read.held.0.capacity() * size_of::<E>() + self.write.capacity() * size_of::<E>()
    }
}

impl<E: Clone, const N: usize> Clone for History<E, N> {
    fn clone(&self) -> Self {
        let read = Framed::first(Contiguous(self.read.held.to_vec().into()));
        Self { read, retired: 0, write: self.write.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.read.held.0.clear();
        self.at_front(|held| held.extend_from_slice(source.held()));
        self.write.clone_from(&source.write);
    }
}

#[cfg(feature = "serde")]
impl<E, const N: usize> super::Fill for History<E, N> {
    type List = Vec<E>;

    fn fill(
        &mut self,
        held: impl IntoIterator<Item = E>,
        pending: impl IntoIterator<Item = E>,
        _dropped: u64,
    ) {
        self.at_front(|front| front.extend(held));
        self.write.extend(pending);
    }
}
