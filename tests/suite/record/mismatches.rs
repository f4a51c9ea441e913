//! What counts as a difference, and how it is shown.

use std::collections::{BTreeMap, HashSet};
use std::ffi::CString;

use event_core::inspect::Reader;
use event_core::prelude::*;
use event_core::{Mismatch, Recorder, RecordingError, Replay};

use crate::support::{assert_contains, frame, record, wire_events};

wire_events! {
    enum Odd { #[serde(rename = "nothing")] Nothing }

    enum Moved { Hire, Wait }
    enum Old { Wait, Hire, Buy(u8) }
    enum Replaced { Wait, Fire, Sell(u8) }
    enum Renamed { Wait, #[serde(alias = "Hire")] Employ, #[serde(alias = "Buy")] Purchase(u8) }

    struct Point { x: u8, y: u8 }
    struct Aim { from: Point, marker: (), power: u8 }
    enum Maybe { No, Yes(u8, u8) }

    struct E<T>(T);
}

/// A type with a registry whose only event is an `E` of that type.
trait Payload: Sized {
    /// A recording of one frame, with an event for each value.
    fn recording(values: Vec<Self>) -> Vec<u8>;
}

/// A registry is slow to compile, so each type gets one here, which all the cases share.
macro_rules! payloads {
    ($($payload:ty,)*) => {$(
        impl Payload for $payload {
            fn recording(values: Vec<Self>) -> Vec<u8> {
                events! { struct Events { event: E<$payload> } }
                let mut events = Events::new();
                for value in values {
                    events.send(E(value));
                }
                events.swap_buffers();
                let mut recorder = Recorder::new(Vec::new()).unwrap();
                recorder.record(&events).unwrap();
                recorder.finish().unwrap()
            }
        }
    )*};
}

payloads! {
    u8, u32, i32, f32, f64, char, String, CString, (u8,), (u8, u8), (u8, Odd), [u8; 3],
    Option<u8>, Option<[u8; 2]>, BTreeMap<u8, u8>, Vec<u8>, Vec<Point>, Vec<Vec<u8>>,
    Moved, Old, Replaced, Renamed, Aim, Maybe,
}

macro_rules! recorded {
    ($payload:ty: $($value:expr),*) => {
        <$payload>::recording(vec![$($value),*])
    };
}

fn diff(left: Vec<u8>, right: Vec<u8>) -> Option<Mismatch> {
    let [left, right] = [&left, &right].map(|file| {
        let mut reader = Reader::new(file.as_slice()).unwrap();
        reader.next_entry().unwrap();
        reader
    });
    let found = left.first_difference(&right).unwrap();
    assert_eq!(right.first_difference(&left).unwrap().is_some(), found.is_some());
    found
}

#[track_caller]
fn shown(left: Vec<u8>, right: Vec<u8>) -> [String; 3] {
    let Mismatch { path, recorded, actual, .. } = diff(left, right).unwrap();
    [path, recorded, actual]
}

#[test]
fn all_nans_are_one_value() {
    wire_events!(
        struct Speed(f32, f64, u8);
    );
    events!(<Speed>);
    let speed = |a, b, c| frame(|events: &mut Events| events.send(Speed(a, b, c)));
    let [one, other] = [speed(f32::NAN, f64::NAN, 0), speed(-f32::NAN, f64::from_bits(!0), 0)];
    let file = record([&one]);
    assert_eq!(diff(file.clone(), record([&other])), None);

    let mut replay = Replay::<Events, _>::new(file.as_slice()).unwrap();
    replay.skip_frames(1).unwrap();
    replay.verify(&other).unwrap();
    assert_contains(replay.verify(&speed(-f32::NAN, f64::NAN, 1)).unwrap_err(), "`Speed[0].2`");
    assert_contains(replay.verify(&speed(1.0, f64::NAN, 0)).unwrap_err(), "NaN, but got 1.0");
}

#[test]
fn long_values_are_shown_where_they_part() {
    let [a, b] = ["a", "b"].map(|end| "é".repeat(1000) + end);
    let lead = "é".repeat(20);
    assert_eq!(
        shown(recorded!(String: a), recorded!(String: b)),
        ["E[0]".to_owned(), format!("..\"{lead}a\""), format!("..\"{lead}b\"")]
    );
    // A `CString` is written as bytes.
    let [a, b] = [1, 2].map(|end| CString::new([vec![9; 1000], vec![end]].concat()).unwrap());
    assert_eq!(shown(recorded!(CString: a), recorded!(CString: b)), ["E[0][1000]", "1", "2"]);
}

#[test]
fn sides_that_would_print_alike_say_what_they_are() {
    assert_eq!(shown(recorded!(u32: 5), recorded!(i32: 5)), ["E[0]", "5 (u32)", "5 (i32)"]);
    assert_eq!(
        shown(recorded!(f32: f32::NAN), recorded!(f64: f64::NAN)),
        ["E[0]", "NaN (f32)", "NaN (f64)"]
    );
    assert_eq!(
        shown(recorded!(Old: Old::Wait), recorded!(Moved: Moved::Wait)),
        ["E[0]", "Wait (variant 0)", "Wait (variant 1)"]
    );
    assert_eq!(
        shown(recorded!((u8,): (1,)), recorded!((u8, Odd): (1, Odd::Nothing))),
        ["E[0].1", "nothing", "nothing (variant 0)"]
    );
}

#[test]
fn a_variant_with_another_name_differs_unless_it_has_an_alias() {
    let old = || recorded!(Old: Old::Buy(7));
    assert_eq!(shown(old(), recorded!(Replaced: Replaced::Sell(7))), ["E[0]", "Buy(7)", "Sell(7)"]);
    assert_eq!(diff(old(), recorded!(Renamed: Renamed::Purchase(7))), None);
}

#[test]
fn regrouped_shapes_with_the_same_bytes_are_the_same() {
    let aim = || recorded!(Aim: Aim { from: Point { x: 1, y: 2 }, marker: (), power: 3 });
    assert_eq!(diff(aim(), recorded!([u8; 3]: [1, 2, 3])), None);
    assert_eq!(shown(aim(), recorded!([u8; 3]: [1, 9, 3])), ["E[0].from.y", "2", "9"]);
    assert_eq!(
        diff(
            recorded!(BTreeMap<u8, u8>: [(1, 2)].into()),
            recorded!(Vec<Point>: vec![Point { x: 1, y: 2 }])
        ),
        None
    );
    assert_eq!(
        diff(
            recorded!(Option<[u8; 2]>: None, Some([1, 2])),
            recorded!(Maybe: Maybe::No, Maybe::Yes(1, 2))
        ),
        None
    );
    assert_eq!(diff(recorded!(char: 'é'), recorded!(String: "é".into())), None);
    assert_eq!(shown(recorded!(char: 'a'), recorded!(String: "ab".into()))[2], "\"ab\"");
    // The same byte, but another number.
    assert_eq!(shown(recorded!(u32: 1), recorded!(i32: -1)), ["E[0]", "1", "-1"]);
}

#[test]
fn only_another_order_is_told_apart_from_other_values() {
    let is_reordered = |left, right| diff(left, right).unwrap().is_reordered;
    assert!(is_reordered(recorded!(u8: 1, 2, 2), recorded!(u8: 2, 1, 2)));
    assert!(!is_reordered(recorded!(u8: 1, 2, 2), recorded!(u8: 2, 1, 1)));
    assert!(!is_reordered(recorded!((u8, u8): (1, 2)), recorded!((u8, u8): (2, 1))));
    let nested = || recorded!(Vec<Vec<u8>>: vec![vec![1, 2], vec![3]]);
    assert!(is_reordered(nested(), recorded!(Vec<Vec<u8>>: vec![vec![3], vec![2, 1]])));
    assert!(!is_reordered(nested(), recorded!(Vec<Vec<u8>>: vec![vec![1], vec![2, 3]])));
}

#[test]
fn a_hash_set_has_no_order_and_is_named_as_the_likely_cause_of_one() {
    wire_events!(
        struct Held(HashSet<u8>, Vec<u8>);
    );
    events!(<Held>);
    let held = |list: [u8; 2]| {
        frame(|events: &mut Events| events.send(Held((0..64).collect(), list.into())))
    };
    let file = record([&held([1, 2])]);
    assert_eq!(record([&held([1, 2])]), file);

    let mut replay = Replay::<Events, _>::new(file.as_slice()).unwrap();
    replay.skip_frames(1).unwrap();
    replay.verify(&held([1, 2])).unwrap();
    let Err(RecordingError::Mismatch(mismatch)) = replay.verify(&held([2, 1])) else { panic!() };
    assert_eq!(mismatch.path, "Held[0].1[0]");
    assert_contains(
        mismatch,
        "only the order differs, which is likely that of a hash map or a hash set",
    );
}

#[test]
fn a_replaced_variant_is_not_taken_for_another_order() {
    let old = recorded!(Old: Old::Hire, Old::Wait);
    let is_reordered = |new| diff(old.clone(), new).unwrap().is_reordered;
    let replaced = |[first, second]: [Replaced; 2]| recorded!(Replaced: first, second);
    assert!(!is_reordered(replaced([Replaced::Fire, Replaced::Wait])));
    assert!(!is_reordered(replaced([Replaced::Wait, Replaced::Fire])));
    assert!(is_reordered(recorded!(Renamed: Renamed::Wait, Renamed::Employ)));

    let empty_list = recorded!(Vec<u8>: Vec::new());
    assert!(!diff(empty_list, recorded!(Option<u8>: None)).unwrap().is_reordered);
}
