//! The runner's files in `tests/data` are as their formats were first written. Never regenerate them.

use event_core::inspect::{Reader, State};
use event_core::{Limits, RecordingError, Runner};
use serde::{Deserialize, Serialize};

use super::every_form::{EveryForm, NoEvents};
use super::sample::{Arrived, Camp, Order, Rank};
use super::scripted::{Disk, Scripted, open, outline, panics, play_out, run};
use crate::support::assert_contains;

/// In each list, the last has the format that is written.
const RECORDINGS: [&[u8]; 2] =
    [include_bytes!("../../data/v3.evlog"), include_bytes!("../../data/v4.evlog")];
const SAVES: [&[u8]; 2] =
    [include_bytes!("../../data/v1.evsave"), include_bytes!("../../data/v2.evsave")];
const FORMS: [&[u8]; 2] =
    [include_bytes!("../../data/v1.forms.evsave"), include_bytes!("../../data/v2.forms.evsave")];

/// A recording with every kind of record that a runner writes, and a save in which an input waits.
fn write() -> (Vec<u8>, Vec<u8>) {
    let mut limits = Limits::default();
    limits.bytes = 60;
    let camp = Camp { fail: Some(|_| panic!("as ordered")), ..Camp::default() };
    let mut runner = Runner::new(camp).unwrap().with_checkpoint_period(4).with_limits(limits);
    let hire = |name: &str| Order::Hire(name.into());
    runner.inputs().send_batch(["Ann", "Zoë"].map(hire));
    run(&mut runner, 2);
    let disk = Disk::of_size(usize::MAX);
    runner.record_to(disk.clone(), &[("build", "1.4")]).unwrap();

    run(&mut runner, 1);
    runner.inputs().send_batch([Order::Pay { gold: 1 << 100 }, hire("Bo")]);
    run(&mut runner, 2);
    runner.inputs().send(hire("Cy"));
    let save = runner.save().unwrap();
    runner.inputs().send(Order::Panic);
    assert!(panics(|| runner.step()));
    runner.load(&save).unwrap();

    for len in [40, 0, 30, 0, 100, 0] {
        runner.inputs().send_batch((len > 0).then(|| hire(&"a".repeat(len))));
        assert_eq!(runner.step().is_err(), [30, 100].contains(&len));
    }
    runner.finish().unwrap();
    (disk.bytes(), save)
}

#[test]
fn each_recording_plays_whole_and_seeks() {
    for file in RECORDINGS {
        let mut playback = open(Camp::default(), file);
        assert_eq!((playback.frame(), playback.metadata()["build"].as_str()), (2, "1.4"));
        assert!(matches!(play_out(&mut playback), Err(RecordingError::Refused { frame: 10, .. })));
        play_out(&mut playback).unwrap();
        assert_eq!(
            (playback.frame(), playback.state().crew.len(), playback.state().gold),
            (12, 6, 1 << 100)
        );
        playback.seek(3).unwrap();
        assert_eq!(playback.state().crew["Zoë"], Rank::Recruit);
    }
}

#[test]
fn each_save_opens_whole() {
    for (save, frame) in SAVES.into_iter().zip([None, Some(5)]) {
        assert_eq!(State::of_save(save).unwrap().frame(), frame);
        let mut runner = Runner::new(Camp::default()).unwrap();
        runner.load(save).unwrap();
        assert_eq!(runner.state().gold, 1 << 100);
        assert_eq!(runner.state().crew["Ann"], Rank::Veteran { morale: 0.5, scars: Some(-1) });
        run(&mut runner, 1);
        assert_eq!(runner.events().read::<Arrived>(), [Arrived("Bo".into())]);
        run(&mut runner, 2);
        assert_eq!(runner.state().crew.len(), 4);
    }
}

#[test]
fn each_form_of_a_value_opens_and_a_flattened_field_is_never_dropped() {
    #[derive(Default, Serialize, Deserialize)]
    struct Poorer {
        #[serde(flatten)]
        purse: NoGold,
    }
    #[derive(Default, Serialize, Deserialize)]
    struct NoGold {
        gems: std::collections::BTreeMap<String, u16>,
    }

    for (save, target) in FORMS.into_iter().zip([None, Some(None)]) {
        let mut runner = Runner::new(EveryForm::default()).unwrap();
        runner.load(save).unwrap();
        assert_eq!(*runner.state(), EveryForm::new(target));
        assert!(runner.state().in_order.keys().eq(&[2, 1]));

        let mut poorer =
            Runner::new(Scripted::<_, NoEvents>::new(Poorer::default(), |_, _| {})).unwrap();
        assert_contains(poorer.load(save).unwrap_err(), r#""spells", "gold", "target"]"#);
    }
}

#[test]
fn this_build_still_writes_these_records_and_states() {
    // A compressor may change its bytes, and a refusal its words.
    let (file, save) = write();
    let forms = Runner::new(EveryForm::new(Some(None))).unwrap().save().unwrap();
    assert_eq!(outline(&file), outline(RECORDINGS[1]));
    let [first, sample] = [&file[..], RECORDINGS[1]]
        .map(|file| Reader::new(file).unwrap().checkpoint().unwrap().unwrap());
    let contents = |save: &[u8]| {
        (save[12..28].to_vec(), snap::raw::Decoder::new().decompress_vec(&save[28..]).unwrap())
    };
    for (written, sample) in [(save, SAVES[1]), (first.state, &sample.state)] {
        assert_eq!(contents(&written), contents(sample));
    }
    // This sample ends with a registry of inputs, which is left out when none waits.
    assert!(contents(FORMS[1]).1.starts_with(&contents(&forms).1));
}
