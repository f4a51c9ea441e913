//! A file that is cut or changed at any byte gives each whole frame before that, and no wrong one.

use std::io::{Cursor, Read};

use event_core::inspect::{Entry, Reader};
use event_core::{Playback, RecordingError, Runner};

use super::scripted::Disk;
use super::walk::{Step, Trail, stroll, walk};
use crate::support::assert_contains;

/// A file with a load, and for each frame its state after it and the length of the file by then.
fn sample() -> (Vec<u8>, Vec<(Trail, usize)>) {
    let mut runner = Runner::new(walk()).unwrap().with_checkpoint_period(4);
    let (save, disk) = (runner.save().unwrap(), Disk::under(&mut runner));
    let frames = Vec::from_iter((0..6).map(|frame| {
        if frame == 2 {
            runner.load(&save).unwrap();
        }
        stroll(&mut runner, [frame]);
        (runner.state().state.clone(), disk.bytes().len())
    }));
    drop(runner);
    (disk.bytes(), frames)
}

/// How many frames came back, and what ended them.
fn play(file: &[u8], frames: &[(Trail, usize)]) -> (usize, RecordingError) {
    let mut playback = match Playback::new(walk(), file) {
        Ok(playback) => playback,
        Err(error) => return (0, error),
    };
    for (played, (state, _)) in frames.iter().enumerate() {
        match playback.step() {
            Ok(is_played) => assert!(is_played, "the damage went unseen"),
            Err(error) => return (played, error),
        }
        assert_eq!(playback.state().state, *state);
        assert_eq!(playback.events().read::<Step>(), [Step(played as u64)]);
    }
    (frames.len(), playback.step().unwrap_err())
}

#[test]
fn a_cut_at_every_byte() {
    let (file, frames) = sample();
    let mut unfinished = 0;
    for len in 1..file.len() {
        let whole = frames.iter().filter(|&&(_, end)| end <= len).count();
        let (played, error) = play(&file[..len], &frames);
        assert!(
            matches!(error, RecordingError::Truncated { frames, .. } if frames == played as u64),
            "{len}: {error}"
        );
        assert!(played == whole || played == whole + 1, "{len}");
        unfinished += played - whole;
    }
    // One cut for each frame falls right behind its inputs, which is what a kill leaves.
    assert_eq!(unfinished, frames.len());
}

#[test]
fn a_change_at_every_byte() {
    let (file, frames) = sample();
    let mut unfinished = 0;
    for at in 0..file.len() {
        let mut changed = file.clone();
        changed[at] ^= 1 << (at % 8);
        let (played, error) = play(&changed, &frames);
        assert!(matches!(error, RecordingError::Corrupt { .. }), "{at}: {error}");
        // A frame whose inputs are whole runs, as it must if a killed game left other bytes behind them.
        let whole = frames.iter().filter(|&&(_, end)| end <= at).count();
        assert!(played == whole || played == whole + 1, "{at}");
        unfinished += played - whole;

        if played > 0 && at % 5 == 0 {
            let mut playback = Playback::new(walk(), Cursor::new(&changed)).unwrap();
            playback.seek(played as u64 - 1).unwrap();
            playback.step().unwrap();
            assert_eq!(playback.state().state, frames[played - 1].0);
        }
    }
    // Those are the kind, the length and their check in the record after each frame's inputs.
    assert_eq!(unfinished, 7 * frames.len());
}

#[test]
fn a_file_that_grows_behind_a_frames_inputs_gains_no_frame() {
    /// Has nothing more to give, once, at `pause`.
    struct Growing(Cursor<Vec<u8>>, Option<u64>);

    impl Read for Growing {
        fn read(&mut self, bytes: &mut [u8]) -> std::io::Result<usize> {
            let left = self.1.map_or(u64::MAX, |pause| pause - self.0.position());
            self.1 = self.1.filter(|_| left > 0);
            self.0.by_ref().take(left).read(bytes)
        }
    }

    let mut runner = Runner::new(walk()).unwrap();
    let disk = Disk::under(&mut runner);
    let no_inputs = 12;
    let pause = disk.bytes().len() as u64 + no_inputs;
    runner.step().unwrap();

    let mut reader = Reader::new(Growing(Cursor::new(disk.bytes()), Some(pause))).unwrap();
    reader.next_entry().unwrap();
    assert!(matches!(
        reader.next_entry(),
        Ok(Some(Entry::Frame { frame: 0, is_unfinished: true, .. }))
    ));
    assert_contains(reader.next_entry().unwrap_err(), "truncated");
}
