//! `Workers`, which runs a system over a queue's events in parallel, with a deterministic result.

use alloc::vec::Vec;
use core::fmt::{self, Debug, Formatter};
use core::mem;

use super::deferred::Deferred;
use super::helpers::Helpers;
use crate::access::Reads;
use crate::delivery::EventReader;
use crate::queue::{DrainableQueue, unstamp};
use crate::registry::routing::event_of::{buffer, buffer_mut};
use crate::registry::{EventOf, Inbox, Registry};

/// The default for the fewest events in a batch. Waking a thread takes some microseconds, which is more
/// than it would save on a smaller batch of cheap events.
const DEFAULT_MIN_BATCH: usize = 32;
/// The most batches for each thread. With more batches than threads, a thread that finishes early can take
/// batches that would otherwise wait for a slower thread.
const BATCHES_PER_THREAD: usize = 32;

/// Runs a system over one type of event on rayon's threads, with the same result as a serial loop.
///
/// The events are split into consecutive batches. Each batch sends to a buffer of its own, and the buffers
/// are applied in order, so the result never depends on the number of threads. Keep a `Workers` between
/// frames to reuse the buffers. Once they have grown, a call allocates only what rayon needs to hand a job
/// to each other thread.
///
/// The work runs on the calling thread and on the current rayon pool: the global pool, or the one in whose
/// `install` the call is made. While the pool is busy with other work, the calling thread does the work
/// itself. It may wait once, for about 2 ms, to find out that the pool is busy.
///
/// Every event of the registry must be `Send + Sync`. If the system panics, the panic reaches the caller
/// and none of the call's sends are applied. A batch's buffer accepts every send, so `try_send` always
/// succeeds inside the system. If the event's queue is a full ring, an event is dropped later, when the
/// buffer is applied.
///
/// ```
/// use event_core::{Workers, prelude::*};
///
/// #[derive(Event)]
/// struct Request(u32);
/// #[derive(Event)]
/// struct Answer(u32);
/// events!(<Request, Answer>);
///
/// let mut events = Events::new();
/// events.send_batch((0..1000).map(Request));
/// events.swap_buffers();
///
/// let mut workers = Workers::new();
/// workers.for_each(&mut events, |request: &Request, _inbox, out| out.send(Answer(request.0 * 2)));
/// events.swap_buffers();
/// assert!(events.read::<Answer>().iter().map(|answer| answer.0).eq((0..2000).step_by(2)));
/// ```
pub struct Workers<R: Registry> {
    lanes: Vec<Lane<R>>,
    min_batch: usize,
    helpers: Helpers,
}

/// The buffers of one batch, aligned so that two threads never write to one cache line.
#[repr(align(128))]
struct Lane<R: Registry> {
    /// The events that `Workers::drain` has moved out of the queue for this batch. The other methods of
    /// `Workers` leave it empty.
    input: Deferred<R>,
    /// The events that the system has sent during this batch.
    output: Deferred<R>,
}

impl<R: Registry> Workers<R> {
    /// Creates workers that split the events into batches of at least 32; the last batch may be shorter.
    /// Nothing is allocated until they run.
    #[must_use]
    pub const fn new() -> Self {
        Self::with_min_batch(DEFAULT_MIN_BATCH)
    }

    /// Creates workers that split the events into batches of at least `events` (0 counts as 1); the last
    /// batch may be shorter. If a call has fewer than twice that many events, the calling thread does all
    /// the work. So pass 1 if the events are few and each takes long to handle.
    #[must_use]
    pub const fn with_min_batch(events: usize) -> Self {
        Self {
            lanes: Vec::new(),
            min_batch: if events == 0 { 1 } else { events },
            helpers: Helpers::NEW,
        }
    }

    /// Calls `system` once for each readable event of type `E`. Then sends to `events` all that those calls
    /// sent to their buffers.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn for_each<E: EventOf<R> + Sync>(
        &mut self,
        events: &mut R,
        system: impl Fn(&E, &Inbox<'_, R>, &mut Deferred<R>) + Sync,
    ) where
        Deferred<R>: Send,
        for<'a> Inbox<'a, R>: Sync,
    {
        let count = buffer::<R, E>(events).view().read().len();
        self.for_newest(count, events, system);
    }

    /// Calls `system` once for each event that `reader` has not seen. Then sends to `events` all that those
    /// calls sent to their buffers.
    ///
    /// The reader moves past the events before `system` runs. So if the system panics, the next call does
    /// not see those events again.
    ///
    /// # Example: a fixed step that runs twice in a frame
    ///
    /// ```
    /// use event_core::{Workers, prelude::*};
    ///
    /// #[derive(Event)]
    /// #[event(history = 64)]
    /// struct Push(u32);
    /// #[derive(Event)]
    /// struct Moved(u32);
    /// events!(<Push, Moved>);
    ///
    /// let (mut events, mut workers, mut reader) = (Events::new(), Workers::new(), EventReader::new());
    /// events.send(Push(1));
    /// events.swap_buffers();
    /// for _step in 0..2 {
    ///     workers.for_each_unread(&mut events, &mut reader, |push: &Push, _, out| out.send(Moved(push.0)));
    /// }
    /// events.swap_buffers();
    /// assert_eq!(events.read::<Moved>().len(), 1);
    /// ```
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn for_each_unread<E: EventOf<R> + Sync>(
        &mut self,
        events: &mut R,
        reader: &mut EventReader<E>,
        system: impl Fn(&E, &Inbox<'_, R>, &mut Deferred<R>) + Sync,
    ) where
        Deferred<R>: Send,
        for<'a> Inbox<'a, R>: Sync,
    {
        let count = reader.read(&events.split().0).count();
        self.for_newest(count, events, system);
    }

    /// Runs `system` on the newest `count` of the history and readable events of type `E`.
    fn for_newest<E: EventOf<R> + Sync>(
        &mut self,
        count: usize,
        events: &mut R,
        system: impl Fn(&E, &Inbox<'_, R>, &mut Deferred<R>) + Sync,
    ) where
        Deferred<R>: Send,
        for<'a> Inbox<'a, R>: Sync,
    {
        let (lanes, batch_len) = self.take_lanes(count);
        self.run(lanes, count.div_ceil(batch_len), events, |batch, inbox, lane| {
            let held = Reads::<E>::__view(inbox).held;
            for event in held[held.len() - count + batch * batch_len..].iter().take(batch_len) {
                system(event, inbox, &mut lane.output);
            }
        });
    }

    /// Uses the queue of `E` as a work queue: removes its readable events, and passes each by value to
    /// exactly one call of `system`. In the inbox that `system` is given, `E` reads as empty. If a call
    /// panics, the removed events are not put back.
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn drain<E: EventOf<R, Queue: DrainableQueue>>(
        &mut self,
        events: &mut R,
        system: impl Fn(E, &Inbox<'_, R>, &mut Deferred<R>) + Sync,
    ) where
        Deferred<R>: Send,
        for<'a> Inbox<'a, R>: Sync,
    {
        let mut drained = buffer_mut::<R, E>(events).editor().drain(0);
        let (mut lanes, batch_len) = self.take_lanes(drained.len());
        let batches = drained.len().div_ceil(batch_len);
        for lane in &mut lanes[..batches] {
            lane.input.send_batch(drained.by_ref().take(batch_len));
        }
        drop(drained);
        self.run(lanes, batches, events, |_, inbox, lane| {
            for event in lane.input.buffer::<E>().drain(..) {
                system(unstamp(event).0, inbox, &mut lane.output);
            }
        });
    }

    /// Frees the buffers that a burst of events left behind.
    pub fn shrink_to_fit(&mut self) {
        self.lanes = Vec::new();
    }

    /// Takes the lanes (the buffers of each batch) out of `self`, with enough of them for `count` events.
    /// Returns them with the number of events in a batch. `run` puts the lanes back only after it has
    /// emptied them, so a panic drops their events and does not leave them for the next call.
    fn take_lanes(&mut self, count: usize) -> (Vec<Lane<R>>, usize) {
        let mut batches = (count / self.min_batch).max(1);
        if batches > 1 {
            let threads = rayon::current_num_threads();
            batches = if threads == 1 { 1 } else { batches.min(threads * BATCHES_PER_THREAD) };
        }
        let mut lanes = mem::take(&mut self.lanes);
        if lanes.len() < batches {
            lanes.resize_with(batches, || Lane { input: Deferred::new(), output: Deferred::new() });
        }
        (lanes, count.div_ceil(batches).max(1))
    }

    /// Calls `work` for each of the first `batches` lanes (a lane is the buffers of one batch), in parallel
    /// if there are several. Then sends to `events` what was sent to each lane, in order, and keeps the lanes
    /// for reuse.
    fn run(
        &mut self,
        mut lanes: Vec<Lane<R>>,
        batches: usize,
        events: &mut R,
        work: impl Fn(usize, &Inbox<'_, R>, &mut Lane<R>) + Sync,
    ) where
        Deferred<R>: Send,
        for<'a> Inbox<'a, R>: Sync,
    {
        let (inbox, _) = events.split();
        match &mut lanes[..batches] {
            [] => {}
            [lane] => work(0, &inbox, lane),
            lanes => self.helpers.share(lanes, |batch, lane| work(batch, &inbox, lane)),
        }
        for lane in &mut lanes[..batches] {
            lane.output.apply(events);
        }
        self.lanes = lanes;
    }
}

impl<R: Registry> Default for Workers<R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R: Registry> Debug for Workers<R> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workers").field("min_batch", &self.min_batch).finish_non_exhaustive()
    }
}
