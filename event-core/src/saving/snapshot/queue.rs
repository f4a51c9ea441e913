//! The serialized form of a queue in a snapshot, which is the same for every kind of queue.

use core::fmt::{self, Formatter};
use core::marker::PhantomData;

use serde::de::{DeserializeSeed, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::lists::{Joined, ListSeed, Sequence, member};
use crate::queue::{Counters, DoubleBuffer, Queue, Store};
use crate::unhashed::Unhashed;

/// The versions of a queue's serialized form. `V1` and `V2` are only read. `docs/formats.md` explains the
/// fields. `write` spells out the name and the index of `V3`, so change the two together.
#[derive(Deserialize)]
#[serde(rename = "Queue", deny_unknown_fields)]
enum QueueForm<List, CurrentQueue> {
    V1 {
        total: u64,
        drained: u64,
        dropped: u64,
        history: List,
        readable: List,
        pending: List,
    },
    V2 {
        total: u64,
        removed: u64,
        dropped: u64,
        is_drained: bool,
        is_closed_up: bool,
        readable: List,
        pending: List,
    },
    /// The current form: a tuple of a [`QueueHead`], the history, the readable events and the pending
    /// events.
    V3(CurrentQueue),
}

/// Everything in the snapshot of a queue except for its events.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Head", deny_unknown_fields)]
struct QueueHead<Label, Distances> {
    /// The event's name, field and version, or `None` for a queue outside a registry.
    event: Option<Label>,
    counters: Counters,
    /// The positions (sequence numbers in the queue) of the oldest history and readable events, each stored
    /// as `counters.total` minus the position. The events after those have the consecutive positions just
    /// below `counters.total`. It is usually empty: a queue stores positions only for `retain` and `drain`,
    /// which can leave gaps.
    distances: Distances,
}

/// Says how to check the label (the event's name, field and version) of a serialized queue of `E`, and how
/// to deserialize its events. This differs between a queue in a registry and a queue on its own.
pub trait ExpectedEvent<'de, E> {
    /// The type as which the stored label (the event's name, field and version) is read. Deserializing it
    /// fails if the label is that of another event.
    type Label: Deserialize<'de>;

    /// Returns the seed that deserializes one event of a queue that was stored with this label (the event's
    /// name, field and version).
    fn reader(label: Option<&Self::Label>) -> impl DeserializeSeed<'de, Value = E> + Clone;
}

pub fn write<S: Store<Event: Serialize>, O: Serializer>(
    queue: &DoubleBuffer<S>,
    label: Option<impl Serialize>,
    output: O,
) -> Result<O::Ok, O::Error> {
    let distances = Sequence(queue.view().positions.distances());
    let head = QueueHead { event: label, counters: queue.counters(), distances };
    let (history, readable) = queue.held_parts();
    let tuple = (Unhashed(head), history, readable, Joined(queue.store.pending_runs()));
    output.serialize_newtype_variant("Queue", 2, "V3", &tuple)
}

pub fn read<'de, Q, X, D>(input: D) -> Result<Q, D::Error>
where
    Q: Queue<__Store: Store<Listed: Deserialize<'de>>>,
    X: ExpectedEvent<'de, Q::Event>,
    D: Deserializer<'de>,
{
    match QueueForm::<Unlabelled<Q::__Store, X>, CurrentQueue<Q, X>>::deserialize(input)? {
        QueueForm::V1 { total, drained: removed, dropped, history, readable, pending } => {
            let is_drained = removed > 0;
            let counters = Counters { total, removed, dropped, is_drained, ..Counters::NEW };
            assemble(counters, Gaps::NONE, [history.0, readable.0, pending.0])
        }
        QueueForm::V2 { total, removed, dropped, is_drained, is_closed_up, readable, pending } => {
            let counters =
                Counters { total, removed, dropped, is_drained, is_edited: true, ..Counters::NEW };
            let closed_up = if is_closed_up { readable.0.len() } else { 0 };
            assemble(
                counters,
                Gaps { closed_up, ..Gaps::NONE },
                [Default::default(), readable.0, pending.0],
            )
        }
        QueueForm::V3(CurrentQueue(queue, _)) => Ok(queue),
    }
}

/// Converts the flag `is_closed_up` of the older serialized forms to the `distances` of the current form,
/// oldest event first. A distance is the queue's `total` minus an event's position (its sequence number in
/// the queue).
///
/// The flag means that the `removed` events, which were taken out of the frame, count as its newest. So the
/// remaining `events` have consecutive positions, and the last of them is at the distance `removed + 1`.
pub fn closed_up(events: usize, removed: u64) -> impl Iterator<Item = u64> + Clone {
    (1..=events as u64).rev().map(move |distance| distance.saturating_add(removed))
}

/// What a serialized queue says about the gaps between its events' positions. No form has both fields.
#[derive(Clone, Copy)]
struct Gaps<'a> {
    /// The `distances` of the current form.
    listed: &'a [u32],
    /// How many events the flag `is_closed_up` of the form `V2` applies to.
    closed_up: usize,
}

impl Gaps<'_> {
    const NONE: Self = Self { listed: &[], closed_up: 0 };

    fn distances(self, removed: u64) -> impl Iterator<Item = u64> {
        self.listed.iter().copied().map(u64::from).chain(closed_up(self.closed_up, removed))
    }
}

fn impossible<E: Error>(reason: &str) -> E {
    E::custom(format_args!("impossible queue: {reason}"))
}

/// Builds a queue from deserialized parts, or fails if no queue of this kind can have them. `lists` holds
/// the history, the readable and the pending events.
fn assemble<Q: Queue, E: Error>(
    counters: Counters,
    gaps: Gaps<'_>,
    lists: [<Q::__Store as Store>::Buffer; 3],
) -> Result<Q, E> {
    let [history, readable, pending] = lists;
    let lengths = (history.len(), readable.len());
    let mut queue = Q::__EMPTY;
    let events = history.into_iter().chain(readable).chain(pending);
    let (max_history, capacity) = (Q::__Store::HISTORY, Q::__Store::CAPACITY);
    (counters.check(&mut gaps.distances(counters.removed), lengths, max_history, capacity))
        .map_err(impossible::<E>)?;
    queue.__buffer_mut().load(counters, &mut gaps.distances(counters.removed), lengths, events);
    Ok(queue)
}

/// A list of events in the form `V1` or `V2`. Those forms store no version, so the events are read as the
/// current version.
struct Unlabelled<S: Store, X>(S::Buffer, PhantomData<X>);

impl<'de, S: Store, X: ExpectedEvent<'de, S::Event>> Deserialize<'de> for Unlabelled<S, X> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self(ListSeed::new(X::reader(None), S::CAPACITY).deserialize(input)?, PhantomData))
    }
}

/// Wraps a queue, to deserialize it from the tuple in `QueueForm::V3`, the newest serialized form.
struct CurrentQueue<Q, X>(Q, PhantomData<X>);
struct QueueFormVisitor<Q, X>(PhantomData<(Q, X)>);

impl<'de, Q, X> Deserialize<'de> for CurrentQueue<Q, X>
where
    QueueFormVisitor<Q, X>: Visitor<'de, Value = Q>,
{
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self(input.deserialize_tuple(4, QueueFormVisitor(PhantomData))?, PhantomData))
    }
}

impl<'de, Q, X> Visitor<'de> for QueueFormVisitor<Q, X>
where
    Q: Queue<__Store: Store<Listed: Deserialize<'de>>>,
    X: ExpectedEvent<'de, Q::Event>,
{
    type Value = Q;

    fn expecting(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str("a queue")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut tuple: A) -> Result<Q, A::Error> {
        let head: QueueHead<X::Label, <Q::__Store as Store>::Listed> =
            member(&mut tuple, PhantomData)?;
        let mut list = || {
            member(&mut tuple, ListSeed::new(X::reader(head.event.as_ref()), Q::__Store::CAPACITY))
        };
        let gaps = Gaps { listed: &head.distances, ..Gaps::NONE };
        assemble(head.counters, gaps, [list()?, list()?, list()?])
    }
}
