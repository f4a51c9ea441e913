//! An event that gets another kind of queue.

use event_core::prelude::*;
use event_core::{Codec, CodecErrorKind};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use super::formats::{Files, assert_refused, from_value, reopen, to_value};
use crate::support::{AllKinds, Census, Grouped, Merged, Plain, SendsAll, seeded};

macro_rules! kinds {
    ($($module:ident: $($attribute:meta),*;)*) => {$(
        mod $module {
            use super::*;

            #[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
            #[event(name = "Hit" $(, $attribute)*)]
            pub struct Hit(pub u32);
            events!(#[derive(Serialize, Deserialize)] pub struct Events<Hit>);
        }
    )*};
}

kinds! {
    plain: ;
    newest: capacity = 4;
    oldest: capacity = 4, overflow = "drop_oldest";
    small: capacity = 2;
    long: history = 8;
    short: history = 1;
    merging: coalesce;
}

impl Coalesce for merging::Hit {
    type Key = u32;
    fn key(&self) -> u32 {
        self.0 % 100
    }
    fn merge(&mut self, later: Self) {
        self.0 += 100 * later.0;
    }
}

/// The same reader, for the later build's type.
fn carried<From, To>(reader: &EventReader<From>) -> EventReader<To> {
    serde_json::from_value(serde_json::to_value(reader).unwrap()).unwrap()
}

/// A save with the frames `[1, 2]` and `[3, 4]`, and with 5 pending.
struct Played {
    files: Files,
    /// A reader that is still at the start.
    stale: EventReader<plain::Hit>,
    /// A reader that has read 3.
    current: EventReader<plain::Hit>,
    /// How many events of the first frame the saved queue still has.
    kept: usize,
}

macro_rules! played {
    ($kind:ident, $kept:literal) => {{
        let mut events = $kind::Events::new();
        let (stale, mut current) = (EventReader::<$kind::Hit>::at_end(&events), EventReader::new());
        for frame in [[1, 2], [3, 4]] {
            events.send_batch(frame.map($kind::Hit));
            events.swap_buffers();
        }
        assert!(current.read(&events).any(|hit: &$kind::Hit| hit.0 == 3));
        events.send($kind::Hit(5));
        let (stale, current) = (carried(&stale), carried(&current));
        Played { files: Files::of(&events), stale, current, kept: $kept }
    }};
}

macro_rules! unread {
    ($kind:ident, $reader:expr, $events:expr) => {
        Vec::from_iter($reader.read(&$events).map(|hit: &$kind::Hit| hit.0))
    };
}

#[test]
fn every_kind_opens_as_every_other() {
    macro_rules! each_pair {
        ($($kind:ident keeps $keeps:literal),*) => {
            let saves = [$(played!($kind, $keeps)),*];
            $(for Played { files, stale, current, kept } in &saves {
                let mut events: $kind::Events = files.open();
                let (mut stale, mut current) = (carried(stale), carried(current));
                let lost = 2 - usize::min(*kept, $keeps);
                assert_eq!(events.read::<$kind::Hit>(), [3, 4].map($kind::Hit));
                assert_eq!(unread!($kind, stale, events), [1, 2, 3, 4][lost..]);
                assert_eq!(stale.missed(), lost as u64);
                assert_eq!(unread!($kind, current, events), [4]);
                events.send($kind::Hit(6));
                events.swap_buffers();
                assert_eq!(unread!($kind, current, events), [5, 6]);
                assert_eq!(current.missed(), 2 - *kept as u64);
            })*
        };
    }
    each_pair!(plain keeps 0, newest keeps 0, oldest keeps 0, long keeps 2, short keeps 1, merging keeps 0);
}

#[test]
fn a_drained_or_edited_frame_opens_as_every_kind() {
    let edited = |drains: bool| {
        let mut saved = plain::Events::new();
        saved.send_batch([1, 2, 3, 4, 5].map(plain::Hit));
        saved.swap_buffers();
        saved.hit.retain(|hit| hit.0 % 2 == 0);
        let mut reader = EventReader::new();
        assert_eq!(reader.read(&saved).next(), Some(&plain::Hit(2)));
        if drains {
            saved.hit.drain().for_each(drop);
        }
        (saved, reader)
    };
    macro_rules! each {
        ($($to:ident)*) => {$(
            for drains in [false, true] {
                let (saved, reader) = edited(drains);
                let mut events: $to::Events = reopen(&saved);
                let mut reader = carried(&reader);
                assert_eq!(unread!($to, reader, events), [4][usize::from(drains)..]);
                let snapshot = serde_json::to_value(&events).unwrap();
                serde_json::from_value::<$to::Events>(snapshot).unwrap();
                events.send($to::Hit(6));
                events.swap_buffers();
                assert_eq!(unread!($to, reader, events), [6]);
            }
        )*};
    }
    each!(plain newest oldest small long short merging);
}

#[test]
fn a_drained_frame_is_still_refused_by_the_codec() {
    let mut saved = plain::Events::new();
    for frame in [[1, 2], [3, 4]] {
        saved.send_batch(frame.map(plain::Hit));
        saved.swap_buffers();
    }
    saved.send(plain::Hit(5));
    saved.hit.drain().for_each(drop);
    let encoded = Codec::new().unwrap().encode(&reopen::<newest::Events>(&saved), &mut Vec::new());
    assert_eq!(encoded.unwrap_err().kind(), CodecErrorKind::Drained);
}

#[test]
fn a_ring_that_overflowed_keeps_its_order_and_its_count() {
    let mut saved = oldest::Events::new();
    saved.send_batch((1..=6).map(oldest::Hit));
    let (mut ring, mut growing): (newest::Events, plain::Events) = (reopen(&saved), reopen(&saved));
    ring.send(newest::Hit(7));
    ring.swap_buffers();
    growing.swap_buffers();
    assert_eq!((ring.hit.read(), ring.hit.dropped()), (&[3, 4, 5, 6].map(newest::Hit)[..], 3));
    assert_eq!(growing.hit.read(), [3, 4, 5, 6].map(plain::Hit));
}

#[test]
fn a_ring_that_is_now_too_small_is_an_error() {
    let mut saved = plain::Events::new();
    saved.send_batch([1, 2, 3].map(plain::Hit));
    for _pending_then_readable in 0..2 {
        assert_refused::<small::Events>(&saved, &["`Hit`", "raise `capacity` to at least 3"]);
        saved.swap_buffers();
    }
}

#[test]
fn loading_merges_nothing_but_later_sends_do() {
    let mut saved = plain::Events::new();
    saved.send_batch([1, 101, 2].map(plain::Hit));
    let mut events: merging::Events = reopen(&saved);
    events.send(merging::Hit(102));
    events.swap_buffers();
    assert_eq!(events.hit.read(), [1, 101, 10_202].map(merging::Hit));
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_game_that_is_reloaded_at_every_step_never_differs(
        steps in prop::collection::vec(0..12_u32, 0..24),
    ) {
        let (mut steady, mut reloaded) = (AllKinds::new(), AllKinds::new());
        for step in steps {
            for events in [&mut steady, &mut reloaded] {
                match step {
                    0 | 1 => events.swap_buffers(),
                    2 => events.plain.drain().for_each(drop),
                    3 => events.split_mut().0.retain(|event: &mut Plain| event.0 > 7),
                    4 => events.split_mut().0.retain(|event: &mut Merged| event.0 > 7),
                    _ => events.send_each(step, &Census::default()),
                }
            }
            let grouped: Grouped = from_value(to_value(&reloaded)).unwrap();
            reloaded = from_value(to_value(&grouped)).unwrap();
            prop_assert_eq!(serde_json::to_value(&reloaded)?, serde_json::to_value(&steady)?);
        }
    }
}
