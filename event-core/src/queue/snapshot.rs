//! The serialized form, which is the same for every kind of queue. `docs/formats.md` specifies it.

use core::fmt::{self, Formatter};
use core::marker::PhantomData;
use core::ops::Deref;

use serde::de::{Error, SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::double_buffer::DoubleBuffer;
use super::frame::Frame;
use super::store::Store;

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
    V1 { total: u64, drained: u64, dropped: u64, history: Held, readable: Held, pending: Pending },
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
        let (total, drained, dropped) =
            (self.frame.end(), self.drained() as u64, self.store.dropped());
        let pending = Pending(&self.store);
        Saved::V1 { total, drained, dropped, history, readable, pending }.serialize(output)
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
        let Saved::<List<S>, List<S>>::V1 { total, drained, dropped, history, readable, pending } =
            Saved::deserialize(input)?;
        let refuse = |reason| Err(Error::custom(format_args!("impossible queue: {reason}")));

        let frame_len = drained.saturating_add(readable.0.len() as u64);
        if total > MAX_COUNT || dropped > MAX_COUNT {
            return refuse("a counter is out of range");
        }
        if total < frame_len.saturating_add(history.0.len() as u64) {
            return refuse("`total` is less than the events that it counts");
        }
        if history.0.len() > S::HISTORY {
            return refuse("its history is longer than the queue keeps");
        }
        if drained > 0 && S::HISTORY > 0 {
            return refuse("a queue with history cannot be drained");
        }
        if dropped > 0 && S::CAPACITY.is_none() {
            return refuse("only a ring drops events");
        }
        let Ok(frame_len) = usize::try_from(frame_len) else {
            return refuse("`drained` is out of range");
        };
        if S::CAPACITY.is_some_and(|capacity| frame_len > capacity) {
            return refuse("the drained and the readable events are more than a frame holds");
        }
        Ok(Self {
            store: S::rebuild(history.0, readable.0, pending.0, dropped),
            frame: Frame::new(frame_len, total),
        })
    }
}
