//! Puts the input into the contents of a runner's save, in place of the part that its first two bytes name.
//! That gives an error, or a game that can be saved again, compared and played on. It also loads the input
//! as a whole save with a right checksum.
#![no_main]

#[path = "../../suite/runner/sample.rs"]
mod sample;

use std::sync::LazyLock;

use event_core::inspect::{Reader, State};
use event_core::{Checkpoint, Runner};
use event_fuzz::{packed, with_save_head};
use sample::Camp;

static ORIGINAL: LazyLock<Checkpoint> = LazyLock::new(|| {
    let mut reader = Reader::new(&include_bytes!("../../data/v4.evlog")[..]).unwrap();
    let mut checkpoint = reader.checkpoint().unwrap().unwrap();
    checkpoint.state = include_bytes!("../../data/v2.evsave").to_vec();
    checkpoint
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&[place, replaced], patch)) = input.split_first_chunk() else { return };
    let mut contents = snap::raw::Decoder::new().decompress_vec(&ORIGINAL.state[28..]).unwrap();
    contents.splice(
        usize::from(place)..usize::from(place) + usize::from(replaced),
        patch.iter().copied(),
    );
    let mut changed = ORIGINAL.clone();
    changed.state = packed(&contents);

    if let Ok(state) = State::of(&changed) {
        assert!(!format!("{state:#}").contains(|c: char| c.is_control() && c != '\n'));
        let original = State::of(&ORIGINAL).unwrap();
        let (there, back) = (original.first_difference(&state), state.first_difference(&original));
        assert_eq!(there.is_some(), back.is_some());
        assert!(there.is_none_or(
            |it| it.recorded != it.actual && !it.to_string().contains(char::is_control)
        ));
    }

    let mut runner = Runner::new(Camp::default()).unwrap();
    let _ = runner.load(&with_save_head(input));
    if runner.load(&changed.state).is_ok() {
        let once = runner.save().unwrap();
        runner.load(&once).unwrap();
        assert_eq!(runner.save().unwrap(), once);
        (0..3).for_each(|_| runner.step().unwrap());
    }
});
