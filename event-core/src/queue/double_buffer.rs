//! The frame logic that every kind of queue shares.

use core::fmt::{self, Debug, Formatter};
use core::hash::{Hash, Hasher};

use super::editor::Editor;
use super::frame::Frame;
use super::positions::PositionList;
use super::store::Store;
use super::trace::{SendTrace, TracedWriter};
use super::view::View;

/// The inside of every queue: a [`Store`] with the events, the counters of the current frame, and the trace
/// of who sent and read the events.
///
/// `Listed` is always `S::Listed`. It is a type parameter because a field whose type named `S::Listed`
/// would make a queue invariant in its event type, where it should be covariant.
// `repr(C)` keeps the fields in this order, so that the two words that `is_idle` reads share a cache
// line.
#[repr(C)]
pub struct DoubleBuffer<S, Listed = <S as Store>::Listed> {
    pub(crate) store: S,
    pub(crate) frame: Frame<Listed>,
    pub(crate) sends: SendTrace,
}

/// The write half of a queue whose store is `S`. With the feature `trace`, it also records who sends.
pub type QueueWriter<'a, S> = TracedWriter<'a, <S as Store>::Writer<'a>>;

impl<S: Store> DoubleBuffer<S> {
    pub(crate) const fn new() -> Self {
        Self { store: S::EMPTY, frame: Frame::first(), sends: SendTrace::NEW }
    }

    #[inline]
    pub fn view(&self) -> View<'_, S::Event> {
        View::of::<S>(self.store.held(), &self.frame)
    }

    #[inline(always)]
    pub(crate) fn split(&mut self) -> (Editor<'_, S>, QueueWriter<'_, S>) {
        let (held, writer) = self.store.split();
        (Editor { held, frame: &mut self.frame }, self.sends.wrap(writer))
    }

    #[inline(always)]
    pub(crate) fn writer(&mut self) -> QueueWriter<'_, S> {
        self.sends.wrap(self.store.split().1)
    }

    #[inline]
    pub fn editor(&mut self) -> Editor<'_, S> {
        self.split().0
    }

    /// Returns whether a swap would have nothing to do: no event is pending, none became readable in this
    /// frame, and the frame has no marks (flags such as `CLEARED`) to remove.
    #[inline(always)]
    pub(crate) fn is_idle(&self) -> bool {
        self.frame.is_idle(self.store.pending_len())
    }

    /// Ends the frame and makes the pending events readable. The old events are dropped last, so that the
    /// queue is already in its new frame if an event's `Drop` panics.
    #[inline]
    pub(crate) fn swap(&mut self) {
        let sent = self.store.pending_len();
        // `expired` is how many of the history and readable events this swap drops. A queue without history
        // drops them all, and the constant `usize::MAX` lets the compiler see that.
        let expired = match S::HISTORY {
            0 => usize::MAX,
            kept => self.store.held().len().saturating_sub(kept),
        };
        self.sends.end_run(&self.store);
        self.store.publish();
        self.frame.restart(expired);
        self.frame.extend(sent);
        self.frame.trace.keep_newest(S::HISTORY);
        self.frame.trace.take_over(&mut self.sends, 0..sent);
        self.store.retire(sent);
    }

    /// Makes `count` pending events, starting at index `start`, readable in the current frame. `settle`
    /// does this after each round.
    pub(crate) fn promote(&mut self, start: usize, count: usize) {
        self.sends.end_run(&self.store);
        self.frame.trace.take_over(&mut self.sends, start..start + count);
        self.store.promote(start, count);
        self.frame.extend_by_chain(count);
    }

    /// In a coalescing queue, merges each pending event from index `start` on into an earlier pending event
    /// with the same key. `settle` had prevented that, to keep its rounds separate. In other queues, no event
    /// changes.
    pub(crate) fn merge_pending(&mut self, start: usize) {
        self.sends.end_run(&self.store);
        self.store.merge_pending(start, self.sends.sieve(start));
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.sends.end_run(&self.store);
        self.store.shrink_to_fit();
        self.frame.listed.shrink_to_fit();
        self.frame.trace.shrink_to_fit();
        self.sends.shrink_to_fit();
    }

    pub(crate) fn bytes(&self) -> usize {
        self.store.bytes() + self.frame.listed.heap_bytes()
    }

    /// Returns how many more events can be sent before the queue is full and drops one.
    #[cfg(feature = "std")]
    pub(crate) fn room(&self) -> usize {
        S::CAPACITY.map_or(usize::MAX, |capacity| capacity - self.store.pending_len())
    }

    pub(crate) fn clear(&mut self) {
        self.sends.end_run(&self.store);
        self.frame.clear();
        self.frame.trace.keep_newest(0);
        self.frame.trace.lose(self.store.pending_len());
        self.store.clear();
    }

    pub(crate) fn reset(&mut self) {
        self.clear();
        self.store.set_dropped(0);
        self.frame.reset();
        self.sends.restart();
    }

    /// Returns the held events as two slices: the history, and the readable events.
    pub(crate) fn held_parts(&self) -> (&[S::Event], &[S::Event]) {
        let view = self.view();
        view.held.split_at(view.start)
    }

    pub(super) fn debug(&self, name: &str, formatter: &mut Formatter<'_>) -> fmt::Result
    where
        S::Event: Debug,
    {
        struct List<I>(I);
        impl<I: Iterator<Item: Debug> + Clone> Debug for List<I> {
            fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
                formatter.debug_list().entries(self.0.clone()).finish()
            }
        }

        let (history, readable) = self.held_parts();
        let mut fields = formatter.debug_struct(name);
        if S::HISTORY > 0 {
            fields.field("history", &history);
        }
        fields.field("readable", &readable).field("pending", &List(self.store.pending())).finish()
    }
}

impl<S: Store + Clone> Clone for DoubleBuffer<S> {
    fn clone(&self) -> Self {
        let mut frame = Frame::first();
        frame.copy_from(&self.frame);
        Self { store: self.store.clone(), frame, sends: self.sends.clone() }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        /// Clears the queue if `clone_from` panics partway. The queue would otherwise have a mix of its
        /// old events and the source's, with counters that match neither.
        struct ClearOnPanic<'a, S: Store>(&'a mut DoubleBuffer<S>);

        impl<S: Store> Drop for ClearOnPanic<'_, S> {
            fn drop(&mut self) {
                self.0.clear();
            }
        }

        let guard = ClearOnPanic(self);
        guard.0.store.clone_from(&source.store);
        guard.0.frame.copy_from(&source.frame);
        guard.0.sends.clone_from(&source.sends);
        core::mem::forget(guard);
    }
}

impl<S: Store<Event: PartialEq>> PartialEq for DoubleBuffer<S> {
    fn eq(&self, other: &Self) -> bool {
        self.held_parts() == other.held_parts() && self.store.pending().eq(other.store.pending())
    }
}

impl<S: Store<Event: Hash>> Hash for DoubleBuffer<S> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.held_parts(), self.store.pending_len()).hash(state);
        self.store.pending().for_each(|event| event.hash(state));
    }
}
