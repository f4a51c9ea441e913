use alloc::vec::Vec;
use core::mem;

use super::double_buffer::DoubleBuffer;
use super::frame::Frame;
use super::half::{Framed, Together};
use super::store::{FrameOf, Store, UniqueHalf};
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
pub struct EventQueue<E>(DoubleBuffer<VecPair<E>>);

queue_api!([E] EventQueue<E>, VecPair<E>);
edit_api!([E] EventQueue<E>);
shrink_api!([E] EventQueue<E>);

impl<E> EventQueue<E> {
    /// The `Vec` behind [`read`](Self::read).
    #[must_use]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn read_buffer(&self) -> &Vec<E> {
        self.0.view().read();
        &self.0.store.read.held
    }
}

pub struct VecPair<E> {
    pub(super) read: Framed<Vec<E>, Frame<Vec<u32>>>,
    pub(super) write: Vec<E>,
}

impl<E> Store for VecPair<E> {
    type Event = E;
    type Held = Vec<E>;
    type Listed = Vec<u32>;
    type Lending = Together;
    type Writer<'a>
        = &'a mut Vec<E>
    where
        E: 'a;

    const EMPTY: Self = Self { read: Framed::first(Vec::new()), write: Vec::new() };

    #[inline(always)]
    fn held(&self) -> &Vec<E> {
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

    #[inline(always)]
    fn split(&mut self) -> (UniqueHalf<'_, Self>, &mut Vec<E>) {
        (&mut self.read, &mut self.write)
    }

    #[inline(always)]
    fn writer(&mut self) -> &mut Vec<E> {
        &mut self.write
    }

    #[inline(always)]
    fn retire(&mut self, _: usize) {
        self.write.clear();
    }

    #[inline(always)]
    fn publish(&mut self) {
        mem::swap(&mut self.read.held, &mut self.write);
    }

    fn promote(&mut self, start: usize, count: usize) {
        self.read.held.extend(self.write.drain(start..start + count));
    }

    fn clear(&mut self) {
        self.read.held.clear();
        self.write.clear();
    }

    fn shrink_to_fit(&mut self) {
        self.read.held.shrink_to_fit();
        self.read.frame.listed.shrink_to_fit();
        self.write.shrink_to_fit();
    }

    fn bytes(&self) -> usize {
        self.read.held.capacity() * size_of::<E>()
            + self.write.capacity() * size_of::<E>()
            + self.read.frame.listed.capacity() * size_of::<u32>()
    }
}

impl<E: Clone> Clone for VecPair<E> {
    fn clone(&self) -> Self {
        Self { read: Framed::first(self.read.held.clone()), write: self.write.clone() }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.read.held.clone_from(&source.read.held);
        self.write.clone_from(&source.write);
    }
}

#[cfg(feature = "serde")]
impl<E> super::Fill for VecPair<E> {
    type List = Vec<E>;

    fn fill(
        &mut self,
        held: impl IntoIterator<Item = E>,
        pending: impl IntoIterator<Item = E>,
        _dropped: u64,
    ) {
        self.read.held.extend(held);
        self.write.extend(pending);
    }
}
