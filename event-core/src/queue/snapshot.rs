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
        let (total, removed) = (self.frame.end(), self.removed() as u64);
        let (dropped, pending) = (self.store.dropped(), Pending(&self.store));
        let Marks { is_edited, is_closed_up, is_drained } = self.frame.marks();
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
        let (total, removed, dropped, marks, [history, readable, pending]) = match Saved::<
            List<S>,
            List<S>,
        >::deserialize(
            input
        )? {
            Saved::V1 { total, drained, dropped, history, readable, pending } => {
                let marks =
                    Marks { is_edited: false, is_closed_up: false, is_drained: drained > 0 };
                (total, drained, dropped, marks, [history, readable, pending])
            }
            Saved::V2 { total, removed, dropped, is_drained, is_closed_up, readable, pending } => {
                let marks = Marks { is_edited: true, is_closed_up, is_drained };
                (total, removed, dropped, marks, [List(S::List::default()), readable, pending])
            }
        };
        let refuse = |reason| Err(Error::custom(format_args!("impossible queue: {reason}")));

        let frame_len = removed.saturating_add(readable.0.len() as u64);
        if total > MAX_COUNT || dropped > MAX_COUNT {
            return refuse("a counter is out of range");
        }
        if total < frame_len.saturating_add(history.0.len() as u64) {
            return refuse("`total` is less than the events that it counts");
        }
        if history.0.len() > S::HISTORY {
            return refuse("its history is longer than the queue keeps");
        }
        if (removed > 0 || marks.is_edited) && S::HISTORY > 0 {
            return refuse("a queue with history cannot be drained or edited");
        }
        if dropped > 0 && S::CAPACITY.is_none() {
            return refuse("only a ring drops events");
        }
        let Some(mut frame) = Frame::new(frame_len, total, marks) else {
            return refuse("`drained` is out of range");
        };
        if S::CAPACITY.is_some_and(|capacity| frame.len() > capacity) {
            return refuse("the drained and the readable events are more than a frame holds");
        }
        let store = S::rebuild(history.0, readable.0, pending.0, dropped);
        frame.trace = ReadTrace::of_unknown(store.held().len());
        Ok(Self { store, frame, sends: SendTrace::NEW })
    }
}
