//! The serialized form, which is the same for every kind of queue. `docs/formats.md` specifies it.

use core::fmt::{self, Formatter};
use core::marker::PhantomData;
use core::ops::Deref;

use serde::de::{Error, SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::double_buffer::DoubleBuffer;
use super::frame::{Frame, Marks};
use super::store::Store;
use super::trace::{ReadTrace, SendTrace};

/// No real queue counts this far, and below it no counter can overflow.
const MAX_COUNT: u64 = 1 << 63;

/// Makes a store from lists that are known to be valid for it.
pub trait Rebuild: Store {
    type List: Default + Extend<Self::Event> + Deref<Target = [Self::Event]>;

    fn rebuild(
        history: Self::List,
        readable: Self::List,
        pending: Self::List,
        dropped: u64,
    ) -> Self;
}

/// An enum, so that a later form can be told apart in formats that do not describe themselves.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Queue", deny_unknown_fields)]
enum Saved<Held, Pending> {
    V1 {
        total: u64,
        drained: u64,
        dropped: u64,
        history: Held,
        readable: Held,
        pending: Pending,
    },
    /// A frame whose events were edited. Such a queue has no history.
    V2 {
        total: u64,
        removed: u64,
        dropped: u64,
        is_drained: bool,
        is_closed_up: bool,
        readable: Held,
        pending: Pending,
    },
}

struct Pending<'a, S>(&'a S);

impl<S: Store<Event: Serialize>> Serialize for Pending<'_, S> {
    fn serialize<O: Serializer>(&self, output: O) -> Result<O::Ok, O::Error> {
        let mut list = output.serialize_seq(Some(self.0.pending_len()))?;
        self.0.pending().try_for_each(|event| list.serialize_element(event))?;
        list.end()
    }
}

impl<S: Store<Event: Serialize>> Serialize for DoubleBuffer<S> {
    fn serialize<O: Serializer>(&self, output: O) -> Result<O::Ok, O::Error> {
        let (history, readable) = self.held_parts();
        let pending = Pending(&self.store);
        let Counters { total, removed, dropped, is_edited, is_closed_up, is_drained } =
            self.counters();
        let saved = if is_edited {
            Saved::V2 { total, removed, dropped, is_drained, is_closed_up, readable, pending }
        } else {
            Saved::V1 { total, drained: removed, dropped, history, readable, pending }
        };
        saved.serialize(output)
    }
}

/// A list that refuses more events than a frame of `S` holds.
struct List<S: Rebuild>(S::List);

impl<'de, S: Rebuild<Event: Deserialize<'de>>> Deserialize<'de> for List<S> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_seq(ListVisitor(PhantomData))
    }
}

struct ListVisitor<S>(PhantomData<S>);

impl<'de, S: Rebuild<Event: Deserialize<'de>>> Visitor<'de> for ListVisitor<S> {
    type Value = List<S>;

    fn expecting(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut events: A) -> Result<List<S>, A::Error> {
        let mut list = S::List::default();
        while let Some(event) = events.next_element()? {
            if let Some(capacity) = S::CAPACITY.filter(|&capacity| list.len() == capacity) {
                return Err(Error::custom(format_args!(
                    "a ring of {capacity} is over its capacity"
                )));
            }
            list.extend([event]);
        }
        Ok(List(list))
    }
}

impl<'de, S: Rebuild<Event: Deserialize<'de>>> Deserialize<'de> for DoubleBuffer<S> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let saved = Saved::<List<S>, List<S>>::deserialize(input)?;
        let rebuilt = match saved {
            Saved::V1 { total, drained: removed, dropped, history, readable, pending } => {
                let is_drained = removed > 0;
                let counters = Counters { total, removed, dropped, is_drained, ..Counters::NEW };
                Self::rebuild(counters, history.0, readable.0, pending.0)
            }
            Saved::V2 { total, removed, dropped, is_drained, is_closed_up, readable, pending } => {
                let counters =
                    Counters { total, removed, dropped, is_edited: true, is_closed_up, is_drained };
                Self::rebuild(counters, S::List::default(), readable.0, pending.0)
            }
        };
        rebuilt.map_err(|reason| Error::custom(format_args!("impossible queue: {reason}")))
    }
}

impl<S: Store> DoubleBuffer<S> {
    pub(crate) fn counters(&self) -> Counters {
        let Marks { is_edited, is_closed_up, is_drained } = self.store.frame().marks();
        let (total, removed) = (self.store.frame().end(), self.removed() as u64);
        let dropped = self.store.dropped();
        Counters { total, removed, dropped, is_edited, is_closed_up, is_drained }
    }
}

impl<S: Rebuild> DoubleBuffer<S> {
    /// The queue in this state, or why there is none.
    fn rebuild(
        counters: Counters,
        history: S::List,
        readable: S::List,
        pending: S::List,
    ) -> Result<Self, &'static str> {
        let mut frame = counters.frame(history.len(), readable.len(), S::HISTORY, S::CAPACITY)?;
        let mut store = S::rebuild(history, readable, pending, counters.dropped);
        frame.trace = ReadTrace::of_unknown(store.held().len());
        *store.frame_mut() = frame;
        Ok(Self { store, sends: SendTrace::NEW })
    }

    /// Takes over the state of a queue of any kind. `events` are its `history`, then its `readable`
    /// events, then its pending ones. A ring must have room for each of the last two.
    #[cfg(feature = "schema")]
    pub(crate) fn adopt(
        counters: Counters,
        history: usize,
        readable: usize,
        events: Vec<S::Event>,
    ) -> Result<Self, &'static str> {
        let kept = history.min(S::HISTORY);
        let mut events = events.into_iter().skip(history - kept);
        let mut list = |len| {
            let mut list = S::List::default();
            list.extend(events.by_ref().take(len));
            list
        };
        let counters = counters.fitted(readable, S::HISTORY, S::CAPACITY);
        Self::rebuild(counters, list(kept), list(readable), list(usize::MAX))
    }
}

/// All of a queue's state but its events. Its serde form is a part of a save.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Counters {
    pub total: u64,
    pub removed: u64,
    pub dropped: u64,
    pub is_edited: bool,
    pub is_closed_up: bool,
    pub is_drained: bool,
}

impl Counters {
    pub const NEW: Self = Self {
        total: 0,
        removed: 0,
        dropped: 0,
        is_edited: false,
        is_closed_up: false,
        is_drained: false,
    };

    /// What is left once the frame and its events are forgotten.
    #[cfg(feature = "schema")]
    pub fn position(self) -> Self {
        Self { total: self.total, dropped: self.dropped, ..Self::NEW }
    }

    /// The nearest counters that a queue with this `history_limit` and `capacity` can have.
    #[cfg(feature = "schema")]
    fn fitted(mut self, readable: usize, history_limit: usize, capacity: Option<usize>) -> Self {
        let room = match capacity {
            Some(capacity) => capacity.saturating_sub(readable) as u64,
            None if history_limit > 0 => 0,
            None => u64::MAX,
        };
        let forgotten = self.removed.saturating_sub(room);
        self.removed -= forgotten;
        if self.is_closed_up {
            // The events must keep their positions, or a reader would see them again.
            self.total = self.total.saturating_sub(forgotten);
        }
        if capacity.is_none() {
            self.dropped = 0;
        }
        if history_limit > 0 { self.position() } else { self }
    }

    fn frame(
        self,
        history: usize,
        readable: usize,
        history_limit: usize,
        capacity: Option<usize>,
    ) -> Result<Frame, &'static str> {
        let Self { total, removed, dropped, is_edited, is_closed_up, is_drained } = self;
        let frame_len = removed.saturating_add(readable as u64);
        if total > MAX_COUNT || dropped > MAX_COUNT {
            return Err("a counter is out of range");
        }
        if total < frame_len.saturating_add(history as u64) {
            return Err("`total` is less than the events that it counts");
        }
        if history > history_limit {
            return Err("its history is longer than the queue keeps");
        }
        if (removed > 0 || is_edited) && history_limit > 0 {
            return Err("a queue with history cannot be drained or edited");
        }
        if dropped > 0 && capacity.is_none() {
            return Err("only a ring drops events");
        }
        let frame = Frame::new(frame_len, total, Marks { is_edited, is_closed_up, is_drained })
            .ok_or("`drained` is out of range")?;
        if capacity.is_some_and(|capacity| frame.len() > capacity) {
            return Err("the drained and the readable events are more than a frame holds");
        }
        Ok(frame)
    }
}
