//! Random operations on each kind of queue, against the model, with drop counting.

use event_core::prelude::*;
use event_core::{
    Checksum, CloneRegistry, DrainableQueue, DropOldest, EventOf, HistoryQueue, InboxMut, RingQueue,
};
use proptest::collection::vec;
use proptest::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::model::{Edit, Kind, Model, ModelReader};
use crate::support::*;

#[derive(Clone, Debug)]
enum Op {
    Send(u32),
    TrySend(u32),
    Batch(Vec<u32>),
    Outbox(Vec<u32>),
    Defer(Vec<u32>),
    Swap,
    Drain(usize),
    Edit(usize),
    Reverse,
    Clear,
    Reset,
    Shrink,
    Settle(usize),
    /// The rounds, the edit, and how many events the first reader takes in each round.
    SettleMut(usize, usize, usize),
    Read(usize, usize),
    Skip(usize),
    Rebind(usize, bool),
    Save,
    Restore,
    Reload,
}

fn ops() -> impl Strategy<Value = Vec<Op>> {
    let (value, batch, reader) = (|| 0..40_u32, || vec(0..40_u32, 0..7), || 0..2_usize);
    let op = prop_oneof![
        4 => value().prop_map(Op::Send),
        2 => value().prop_map(Op::TrySend),
        2 => batch().prop_map(Op::Batch),
        1 => batch().prop_map(Op::Outbox),
        1 => batch().prop_map(Op::Defer),
        6 => Just(Op::Swap),
        1 => (0..4_usize).prop_map(Op::Drain),
        3 => (0..EDITS.len()).prop_map(Op::Edit),
        1 => prop_oneof![Just(Op::Clear), Just(Op::Shrink), Just(Op::Reset)],
        1 => Just(Op::Reverse),
        3 => (0..5_usize, 0..EDITS.len(), 0..4_usize)
            .prop_map(|(rounds, edit, count)| Op::SettleMut(rounds, edit, count)),
        3 => (0..5_usize).prop_map(Op::Settle),
        4 => (reader(), 0..9_usize).prop_map(|(reader, count)| Op::Read(reader, count)),
        1 => reader().prop_map(Op::Skip),
        1 => (reader(), any::<bool>()).prop_map(|(reader, at_end)| Op::Rebind(reader, at_end)),
        2 => prop_oneof![Just(Op::Save), Just(Op::Restore), Just(Op::Reload)],
    ];
    vec(op, 0..80)
}

fn react(value: u32) -> Vec<u32> {
    match value % 4 {
        0 => vec![],
        1 => vec![value / 2, value / 3],
        _ => vec![value / 3],
    }
}

/// The first changes every event, the second consumes some, and the third all.
const EDITS: [Edit; 3] = [|v| Some(v / 2), |v| (v % 3 != 0).then_some(v - v % 2), |_| None];
const REVERSE: usize = EDITS.len();

/// Drains through the registry's own method, which generic code cannot call.
type Drain<R> = Option<fn(&mut R, usize) -> Vec<u32>>;
type Editor<R> = Option<fn(&mut InboxMut<'_, R>, usize)>;

fn edit<R: CloneRegistry, E>(inbox: &mut InboxMut<'_, R>, which: usize)
where
    E: Numbered + EventOf<R, Queue: DrainableQueue>,
{
    fn through_the_trait<E: Numbered>(inbox: &mut impl Edits<E>, which: usize) {
        let apply = |event: &mut E| EDITS[which](event.value()).map(|value| event.set(value));
        match which {
            0 => inbox.read_mut().iter_mut().for_each(|event| _ = apply(event)),
            REVERSE => inbox.read_mut().reverse(),
            _ => inbox.retain(|event| apply(event).is_some()),
        }
    }
    if which != 2 { through_the_trait::<E>(inbox, which) } else { drop(inbox.drain::<E>()) }
}

fn send_reactions<E: Numbered>(events: &[E], outbox: &mut impl Sends<E>, census: &Census) {
    let reactions = events.iter().flat_map(|event| react(event.value()));
    outbox.send_batch(reactions.map(|value| E::new(value, census)));
}

fn check<R, E>(kind: Kind, (drain, editor): (Drain<R>, Editor<R>), ops: Vec<Op>)
where
    R: CloneRegistry + Reads<E> + Sends<E> + PartialEq + std::fmt::Debug,
    R: Serialize + DeserializeOwned,
    E: Numbered + EventOf<R>,
{
    let census = Census::default();
    let make = |&value: &u32| E::new(value, &census);
    let (mut events, mut model) = (R::default(), Model::new(kind));
    let (mut saved, mut saved_model) = (R::default(), Model::new(kind));
    let mut readers: [(EventReader<E>, ModelReader); 2] = Default::default();
    let mut deferred = Deferred::new();
    // Events that are loaded from bytes hold another census.
    let mut is_counted = true;

    #[cfg(feature = "trace")]
    let mut lines = std::collections::HashMap::from([(None, None)]);

    for op in ops {
        model.site = Some(match op {
            Op::Send(_) => "send",
            Op::TrySend(_) => "try_send",
            Op::Batch(_) => "send_batch",
            Op::Outbox(_) => "outbox",
            Op::Defer(_) => "deferred",
            _ => "settle",
        });
        if let Op::Batch(sent) | Op::Outbox(sent) | Op::Defer(sent) = &op {
            sent.iter().for_each(|&value| model.send(value, 0));
        }
        match op {
            Op::Send(value) => {
                events.send(make(&value));
                model.send(value, 0);
            }
            Op::TrySend(value) => {
                let refused = events.try_send(make(&value)).err().map(|event| event.value());
                assert_eq!(refused, model.is_full().then_some(value));
                if refused.is_none() {
                    model.send(value, 0);
                }
            }
            Op::Batch(sent) => events.send_batch(sent.iter().map(make)),
            Op::Outbox(sent) => {
                SendEvents::send_batch(&mut events.split().1, sent.iter().map(make));
            }
            Op::Defer(sent) => {
                deferred.send_batch(sent.iter().map(make));
                deferred.apply(&mut events);
            }
            Op::Swap => {
                events.swap_buffers();
                model.swap();
            }
            Op::Drain(count) => {
                if let Some(drain) = drain {
                    assert!(model.read().into_iter().take(count).eq(drain(&mut events, count)));
                    model.edit(0, |_| None);
                }
            }
            Op::Clear => {
                events.clear();
                let Model { total, dropped, resets, .. } = model;
                model = Model { total, dropped, resets, ..Model::new(kind) };
            }
            Op::Shrink => events.shrink_to_fit(),
            Op::Reset => {
                events.reset();
                model = Model { resets: model.resets + 1, ..Model::new(kind) };
                let sum = |events: &R| Checksum::new().value(events).unwrap().finish();
                assert_eq!((&events, sum(&events)), (&R::default(), sum(&R::default())));
            }
            Op::Edit(which) => {
                if let Some(editor) = editor {
                    editor(&mut events.split_mut().0, which);
                    model.edit(0, EDITS[which]);
                }
            }
            Op::Reverse => {
                if let Some(editor) = editor {
                    editor(&mut events.split_mut().0, REVERSE);
                    model.reverse();
                }
            }
            Op::Settle(max_rounds) => {
                let mut rounds = Vec::new();
                let result = events.settle(max_rounds, |inbox, outbox| {
                    rounds.push(values(inbox.read::<E>()));
                    send_reactions(inbox.read::<E>(), outbox, &census);
                });
                assert_eq!((rounds, result.is_ok()), model.settle(max_rounds, Some, react, |_| ()));
                assert!(result.err().is_none_or(|error| error.events().eq([E::NAME])));
            }
            Op::SettleMut(max_rounds, which, count) => {
                let (reader, expected) = &mut readers[0];
                let [mut rounds, mut seen, mut due] = [const { Vec::new() }; 3];
                let result = events.settle_mut(max_rounds, |inbox, outbox| {
                    editor.inspect(|editor| editor(inbox, which));
                    rounds.push(values(inbox.as_inbox().read::<E>()));
                    seen.push(values(reader.read(inbox).take(count)));
                    send_reactions(inbox.read::<E>(), outbox, &census);
                });
                let edit = if editor.is_some() { EDITS[which] } else { Some };
                let watch = |model: &Model| due.push(expected.take(model, count));
                assert_eq!((rounds, result.is_ok()), model.settle(max_rounds, edit, react, watch));
                assert_eq!(seen, due);
            }
            Op::Read(index, count) => {
                let (reader, expected) = &mut readers[index];
                assert_eq!(values(reader.read(&events).take(count)), expected.take(&model, count));
            }
            Op::Skip(index) => {
                readers[index].0.skip_to_end(&events);
                readers[index].1.take(&model, usize::MAX);
            }
            Op::Rebind(index, false) => readers[index] = Default::default(),
            Op::Rebind(index, true) => {
                readers[index] = (EventReader::at_end(&events), ModelReader::at_end(&model));
            }
            Op::Save => {
                saved.restore(&events);
                saved_model = model.clone();
                assert_eq!(saved, events);
            }
            Op::Restore => {
                events.restore(&saved);
                model = saved_model.clone();
            }
            Op::Reload => {
                events = reloaded(&events);
                readers.iter_mut().for_each(|(reader, _)| *reader = reloaded(reader));
                is_counted = false;
                model.pending.iter_mut().for_each(|event| event.2 = None);
                model
                    .history
                    .iter_mut()
                    .chain(&mut model.readable)
                    .for_each(|event| event.2 = None);
            }
        }

        assert_eq!(values(events.read::<E>()), model.read());
        assert_eq!(values(events.split().0.read::<E>()), model.read());
        #[cfg(feature = "trace")]
        {
            let senders = event_core::Trace::of(&events).senders::<E>();
            assert_eq!(senders.len(), model.readable.len());
            for (sender, event) in senders.zip(&model.readable) {
                assert_eq!(sender.map(|sender| sender.file()), event.2.map(|_| file!()));
                assert_eq!(*lines.entry(event.2).or_insert(sender), sender);
            }
        }
        let stats = events.stats().iter().find(|queue| queue.name == E::NAME).unwrap();
        assert_eq!((stats.pending, stats.dropped), (model.pending.len(), model.dropped));
        assert!(readers.iter().all(|(reader, expected)| reader.missed() == expected.missed));
        let held = |model: &Model| model.pending.len() + model.readable.len() + model.history.len();
        assert!(!is_counted || census.live() == held(&model) + held(&saved_model));
    }
    drop((events, saved));
    assert_eq!(census.live(), 0);
}

macro_rules! editable {
    ($event:ty) => {
        (
            Some(|events, count| {
                events.drain::<$event>().take(count).map(|event| event.0).collect()
            }),
            Some(edit::<_, $event>),
        )
    };
}

macro_rules! check_flat_and_grouped {
    ($event:ty, $kind:expr, $editable:expr, $ops:expr) => {
        check::<AllKinds, $event>($kind, $editable, $ops.clone());
        check::<Grouped, $event>($kind, $editable, $ops);
    };
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn default_queue_follows_the_model(ops in ops()) {
        check_flat_and_grouped!(Plain, Kind::Plain, editable!(Plain), ops);
    }

    #[test]
    fn ring_that_drops_the_newest_follows_the_model(ops in ops()) {
        check_flat_and_grouped!(Newest, Kind::DropNewest, editable!(Newest), ops);
    }

    #[test]
    fn ring_that_drops_the_oldest_follows_the_model(ops in ops()) {
        check_flat_and_grouped!(Oldest, Kind::DropOldest, editable!(Oldest), ops);
    }

    #[test]
    fn history_follows_the_model(ops in ops()) {
        check_flat_and_grouped!(Logged, Kind::History, (None, None), ops);
    }

    #[test]
    fn coalescing_follows_the_model(ops in ops()) {
        check_flat_and_grouped!(Merged, Kind::Coalescing, editable!(Merged), ops);
    }

    #[test]
    fn zero_sized_events_follow_the_model(frames in vec((0..9_usize, any::<bool>()), 0..30)) {
        macro_rules! check {
            ($queue:ty, $kind:expr) => {
                let (mut queue, mut model) = (<$queue>::new(), Model::new($kind));
                let (mut reader, mut expected) = (EventReader::new(), ModelReader::default());
                for &(count, reads) in &frames {
                    queue.send_batch(vec![(); count]);
                    (0..count).for_each(|_| model.send(0, 0));
                    queue.swap_buffers();
                    model.swap();
                    prop_assert_eq!(queue.read_len(), model.readable.len());
                    if reads {
                        prop_assert_eq!(reader.read(&queue).count(), expected.take(&model, 99).len());
                        prop_assert_eq!(reader.missed(), expected.missed);
                    }
                }
            };
        }
        check!(EventQueue<()>, Kind::Plain);
        check!(RingQueue<(), CAPACITY>, Kind::DropNewest);
        check!(RingQueue<(), CAPACITY, DropOldest>, Kind::DropOldest);
        check!(HistoryQueue<(), HISTORY>, Kind::History);
    }
}
