use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::mem;

use super::{DoubleBuffer, Store, Writer};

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
pub struct HistoryQueue<E, const N: usize>(DoubleBuffer<Log<E, N>>);

queue_api!([E, const N: usize] HistoryQueue<E, N>, Log<E, N>);
shrink_api!([E, const N: usize] HistoryQueue<E, N>);

pub struct Log<E, const N: usize> {
    /// Always contiguous, so that a reader gets one slice. A deque drops from its front in place.
    held: VecDeque<E>,
    write: Vec<E>,
}

impl<E, const N: usize> Log<E, N> {
    /// With room for twice its length, the deque wraps only after as many sends as it then moves,
    /// so staying contiguous costs a constant for each event.
    fn reserve(&mut self, count: usize) {
        if size_of::<E>() > 0 && count > 0 {
            self.held.reserve(self.held.len() + 2 * count);
        }
    }
}

impl<E, const N: usize> Store for Log<E, N> {
    type Event = E;
    type Writer<'a>
        = &'a mut Vec<E>
    where
        E: 'a;

    const EMPTY: Self = Self { held: VecDeque::new(), write: Vec::new() };
    const HISTORY: usize = N;

    #[inline]
    fn held(&self) -> &[E] {
        self.held.as_slices().0
    }

    fn pending(&self) -> impl Iterator<Item = &E> + Clone {
        self.write.iter()
    }

    #[inline(always)]
    fn pending_len(&self) -> usize {
        self.write.len()
    }

    #[inline]
    fn split(&mut self) -> (&[E], &mut Vec<E>) {
        (self.held.as_slices().0, &mut self.write)
    }

    #[inline(always)]
    fn writer(&mut self) -> &mut Vec<E> {
        &mut self.write
    }

    fn retire(&mut self, frame_len: usize) {
        self.held.drain(..(self.held.len() - frame_len).saturating_sub(N));
    }

    fn publish(&mut self) {
        // If dropping runs no user code, doing it first leaves less to move.
        if !mem::needs_drop::<E>() {
            self.retire(0);
        }
        self.reserve(self.write.len());
        // As a deque, the buffer moves in one copy. Both conversions keep its allocation.
        let mut sent = VecDeque::from(mem::take(&mut self.write));
        self.held.append(&mut sent);
        self.write = sent.into();
        self.held.make_contiguous();
    }

    fn promote(&mut self, start: usize, count: usize) {
        self.reserve(count);
        self.held.extend(self.write.drain(start..start + count));
        self.held.make_contiguous();
    }

    fn clear(&mut self) {
        self.held.clear();
        self.write.clear();
    }

    fn shrink_to_fit(&mut self) {
        self.held.shrink_to_fit();
        self.held.make_contiguous();
        self.write.shrink_to_fit();
    }

    fn bytes(&self) -> usize {
        self.held.capacity() * size_of::<E>() + self.write.capacity() * size_of::<E>()
    }
}

impl<E: Clone, const N: usize> Clone for Log<E, N> {
    fn clone(&self) -> Self {
        Self { held: self.held().to_vec().into(), write: self.write.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        // Both conversions keep the allocation, and a deque made from a `Vec` is contiguous.
        self.held.clear();
        let mut held = Vec::from(mem::take(&mut self.held));
        held.extend_from_slice(source.held());
        self.held = held.into();
        self.write.clone_from(&source.write);
    }
}

#[cfg(feature = "serde")]
impl<E, const N: usize> super::snapshot::Rebuild for Log<E, N> {
    type List = Vec<E>;

    fn rebuild(mut history: Vec<E>, readable: Vec<E>, write: Vec<E>, _dropped: u64) -> Self {
        history.extend(readable);
        Self { held: history.into(), write }
    }
}
