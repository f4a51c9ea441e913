use std::collections::BTreeMap;

use event_core::{Effect, EffectGate};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::injection::{Touchy, at_every_call};
use crate::support::seeded;

fn log<K: Eq + std::hash::Hash>(gate: &mut EffectGate<(char, u8), K>) -> Vec<String> {
    let show = |effect| match effect {
        Effect::Play { frame, event: (sound, volume) } => format!("+{frame}{sound}{volume}"),
        Effect::Cancel { frame, event: (sound, volume) } => format!("-{frame}{sound}{volume}"),
    };
    gate.drain().map(show).collect()
}

#[test]
fn predicted_mode_plays_each_sound_once_and_cancels_what_it_played() {
    let mut gate = EffectGate::predicted(|&(sound, _): &(char, u8)| sound);
    gate.submit(5, &[('a', 1), ('b', 1)]);
    assert_eq!(log(&mut gate), ["+5a1", "+5b1"]);
    gate.submit(5, &[('b', 2), ('a', 2), ('a', 3)]);
    assert_eq!(log(&mut gate), ["+5a3"]);
    gate.submit(5, &[('a', 4)]);
    gate.submit(6, &[('b', 4)]);
    assert_eq!(log(&mut gate), ["-5b1", "-5a3", "+6b4"]);
    gate.confirm(6);
    gate.submit(6, &[('c', 1)]);
    assert!(log(&mut gate).is_empty());
    gate.clear();
    gate.submit(0, &[('a', 1)]);
    assert_eq!(log(&mut gate), ["+0a1"]);
}

#[test]
fn confirmed_mode_waits_for_the_frame_to_be_both_simulated_and_confirmed() {
    let mut gate = EffectGate::confirmed();
    gate.confirm(9);
    gate.submit(0, &[('a', 1)]);
    gate.submit(1, &[('b', 1)]);
    gate.submit(0, &[('c', 1)]);
    assert!(log(&mut gate).is_empty());
    gate.confirm(9);
    assert_eq!(log(&mut gate), ["+0c1"]);
    gate.submit(2, &[('d', 1)]);
    gate.confirm(9);
    assert_eq!(log(&mut gate), ["+2d1"]);
}

#[test]
fn memory_stays_flat_over_100_000_frames() {
    let peak = |frames: u64, mut gate: EffectGate<u8, ()>| {
        let run = || {
            for frame in 8..frames {
                (frame - 2..=frame)
                    .for_each(|again| gate.submit(again, &[1, 2, 3][..(frame % 4) as usize]));
                gate.confirm(frame - 8);
                gate.drain().for_each(drop);
            }
        };
        allocation_counter::measure(run).bytes_max
    };
    assert_eq!(peak(1000, EffectGate::confirmed()), peak(100_000, EffectGate::confirmed()));
    assert_eq!(
        peak(1000, EffectGate::predicted(|_| ())),
        peak(100_000, EffectGate::predicted(|_| ()))
    );
}

/// Simulates three frames, rolls back and passes over one, and confirms them. The step in which a
/// panic came is taken again.
fn survives_panics<K: Eq + std::hash::Hash>(new: fn() -> EffectGate<Touchy, K>, all: &[i32]) {
    let frames = [(1, [1, 2]), (2, [3, 4]), (3, [5, 6]), (1, [2, 7]), (3, [8, 5])];
    let frames = frames.map(|(frame, events)| (frame, events.map(Touchy)));
    let run = |(gate, done): &mut (EffectGate<Touchy, K>, usize)| {
        for (frame, events) in &frames[*done..] {
            gate.submit(*frame, events);
            *done += 1;
        }
        gate.confirm(3);
    };
    at_every_call(
        || (new(), 0),
        run,
        |mut state| {
            run(&mut state);
            let effects = state.0.drain().map(|effect| match effect {
                Effect::Play { event, .. } => event.0 as i32,
                Effect::Cancel { event, .. } => -(event.0 as i32),
            });
            assert_eq!(Vec::from_iter(effects), all);
        },
    );
    let used = || {
        let mut state = (new(), 0);
        run(&mut state);
        state.0
    };
    at_every_call(used, EffectGate::clear, |mut gate| assert_eq!(gate.drain().count(), 0));
}

#[test]
fn a_panic_anywhere_changes_no_effect() {
    survives_panics(EffectGate::confirmed, &[2, 7, 8, 5]);
    let all = [1, 2, 3, 4, 5, 6, -1, 7, -3, -4, -6, 8];
    survives_panics(|| EffectGate::predicted(Touchy::clone), &all);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn both_modes_end_with_the_final_timeline(ticks in vec(vec(vec(0..3_u8, 0..4), 1..5), 1..30)) {
        let (mut confirmed, mut predicted) = (EffectGate::confirmed(), EffectGate::predicted(|&e: &u8| e));
        let mut timeline = BTreeMap::new();
        for (now, simulations) in (4_u64..).zip(ticks) {
            for (frame, events) in (now + 1 - simulations.len() as u64..).zip(simulations) {
                confirmed.submit(frame, &events);
                predicted.submit(frame, &events);
                timeline.insert(frame, events);
            }
            confirmed.confirm(now - 3);
            predicted.confirm(now - 3);
        }
        confirmed.confirm(u64::MAX);

        let mut expected = Vec::new();
        timeline.into_iter().for_each(|(frame, events)| expected.extend(events.into_iter().map(|event| (frame, event))));
        assert!(confirmed.drain().eq(expected.iter().map(|&(frame, event)| Effect::Play { frame, event })));
        let mut playing = Vec::new();
        for effect in predicted.drain() {
            match effect {
                Effect::Play { frame, event } => playing.push((frame, event)),
                Effect::Cancel { frame, event } => {
                    playing.remove(playing.iter().position(|&e| e == (frame, event)).unwrap());
                }
            }
        }
        playing.sort_unstable();
        expected.sort_unstable();
        prop_assert_eq!(playing, expected);
    }
}
