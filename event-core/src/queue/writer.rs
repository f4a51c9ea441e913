#[cfg(feature = "alloc")]
use alloc::vec::Vec;

/// The write half of a queue, borrowed apart from the read half.
#[doc(hidden)]
pub trait Writer<E>: Sized {
    fn push(&mut self, event: E);

    #[inline]
    fn try_push(&mut self, event: E) -> Result<(), E> {
        self.push(event);
        Ok(())
    }

    #[inline]
    fn push_all(&mut self, events: impl IntoIterator<Item = E>) {
        events.into_iter().for_each(|event| self.push(event));
    }

    /// Moves a buffer's events in, and leaves it empty.
    #[cfg(feature = "alloc")]
    #[inline]
    fn append(&mut self, events: &mut Vec<E>) {
        self.push_all(events.drain(..));
    }

    /// Like `append`, for events that were a finished frame once, and so never merge with each other.
    #[cfg(feature = "alloc")]
    #[inline]
    fn append_frame(&mut self, events: &mut Vec<E>) {
        self.append(events);
    }
}

/// Lets an outbox lend out a writer that it keeps.
pub struct Reborrowed<'a, W>(pub &'a mut W);

impl<E, W: Writer<E>> Writer<E> for Reborrowed<'_, W> {
    #[inline(always)]
    fn push(&mut self, event: E) {
        self.0.push(event);
    }

    #[inline]
    fn try_push(&mut self, event: E) -> Result<(), E> {
        self.0.try_push(event)
    }

    #[inline]
    fn push_all(&mut self, events: impl IntoIterator<Item = E>) {
        self.0.push_all(events);
    }
}

#[cfg(feature = "alloc")]
impl<E> Writer<E> for &mut Vec<E> {
    #[inline(always)]
    fn push(&mut self, event: E) {
        Vec::push(self, event);
    }

    #[inline]
    fn push_all(&mut self, events: impl IntoIterator<Item = E>) {
        self.extend(events);
    }

    #[inline]
    fn append(&mut self, events: &mut Vec<E>) {
        // Between equal capacities a swap changes no one's allocations, and it saves the copy. So
        // grow to the buffer's capacity, unless that is left over from a burst.
        let is_well_used = events.len() >= events.capacity() / 2;
        if self.is_empty() && self.capacity() < events.len() && is_well_used {
            self.reserve_exact(events.capacity());
        }
        if self.is_empty() && self.capacity() == events.capacity() {
            core::mem::swap(*self, events);
        } else {
            Vec::append(self, events);
        }
    }
}
