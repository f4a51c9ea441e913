//! Checkpoints and `seek`, in whole, cut and corrupt files.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use event_core::inspect::Reader;
use event_core::{CodecErrorKind, Recorder, RecordingError, Replay};

use super::walker::{Walker, advance, checked, feed, play, record_to, state};
use crate::support::assert_contains;

fn open(file: &[u8]) -> Replay<Walker, Cursor<&[u8]>> {
    Replay::new(Cursor::new(file)).unwrap()
}

#[test]
fn seek_finds_the_last_checkpoint_in_any_order_with_or_without_an_end() {
    let has_checkpoint = |frame: u64| frame % 7 == 3 || frame % 5 == 4;
    for frames in [0, 1, 4, 30, 211] {
        let file = record_to(Vec::new(), frames, has_checkpoint);
        for file in [&file[..], &file[..file.len() - 1]] {
            let mut replay = open(file);
            for target in (0..300).map(|n| n * 131 % 223).chain([u64::MAX]) {
                let expected = (0..frames).rfind(|&at| at <= target && has_checkpoint(at));
                assert_eq!(checked(replay.seek(target).unwrap()), expected);
                assert_eq!(replay.frames(), expected.unwrap_or(0));
                assert_eq!(feed(&mut replay).unwrap_or(false), frames > 0);
            }
        }
    }
}

#[test]
fn of_several_checkpoints_before_one_frame_the_last_counts() {
    let mut recorder = Recorder::seekable(Vec::new(), &[]).unwrap();
    for frame in 0..2 {
        for state in [b"stale".to_vec(), Vec::new(), state(frame)] {
            recorder.checkpoint(&state).unwrap();
        }
        recorder.record(advance(&mut Walker::new(), frame)).unwrap();
    }
    recorder.checkpoint(&state(2)).unwrap();
    let file = recorder.finish().unwrap();
    play(&mut open(&file)).unwrap();
    assert_eq!([0, 1, 9].map(|to| checked(open(&file).seek(to).unwrap())), [0, 1, 2].map(Some));
}

#[test]
fn a_checkpoint_over_the_limit_is_refused_and_the_recording_goes_on() {
    let mut recorder = Recorder::seekable(Vec::new(), &[]).unwrap();
    let error = recorder.checkpoint(&vec![0; (256 << 20) + 1]).unwrap_err();
    assert!(matches!(&error, RecordingError::Checkpoint { frame: 0, error, .. }
        if error.kind() == CodecErrorKind::OverLimit));
    assert_contains(error, "limit of 268435456");
    recorder.record(advance(&mut Walker::new(), 0)).unwrap();
    assert_eq!(recorder.finish().unwrap(), record_to(Vec::new(), 1, |_| false));
}

#[test]
fn a_recording_seeks_among_other_bytes_and_never_follows_anothers_index() {
    let [first, second] = [3, 2].map(|every| record_to(Vec::new(), 9, |frame| frame % every == 0));
    let both = [&first[..], &second].concat();
    assert_eq!(checked(open(&both).seek(8).unwrap()), Some(6));

    let mut stream = Cursor::new(&both);
    stream.set_position(first.len() as u64);
    let mut replay = Replay::<Walker, _>::new(stream).unwrap();
    assert_eq!([8, 3].map(|to| checked(replay.seek(to).unwrap())), [Some(8), Some(2)]);
}

/// Counts the bytes that are read.
pub struct Metered<'a>(pub Cursor<Vec<u8>>, pub &'a Cell<usize>);

impl Read for Metered<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read(bytes).inspect(|len| self.1.set(self.1.get() + len))
    }
}

impl Seek for Metered<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn seeking_reads_a_small_part_of_the_file() {
    let (file, read) = (record_to(Vec::new(), 100_000, |frame| frame % 100 == 0), Cell::new(0));
    let metered = || Metered(Cursor::new(file.clone()), &read);
    for target in [50, 51_250, 99_999] {
        let found = Replay::<Walker, _>::new(metered()).unwrap().seek(target).unwrap();
        assert_eq!(checked(found), Some(target / 100 * 100));
        assert!(read.take() < file.len() / 10);
        Reader::new(metered()).unwrap().seek_frame(target).unwrap();
        assert!(read.take() < file.len() / 10);
    }
}

#[test]
fn memory_does_not_grow_with_the_number_of_checkpoints() {
    let peak = |frames| {
        allocation_counter::measure(|| _ = record_to(io::sink(), frames, |_| true)).bytes_max
    };
    assert_eq!(peak(100), peak(10_000));
}

const FRAMES: u64 = 10;

/// A file with a checkpoint before every other frame, and where each frame and checkpoint ends.
struct Sample {
    file: Vec<u8>,
    header_end: usize,
    frame_ends: Vec<usize>,
    checkpoint_ends: Vec<(u64, usize)>,
}

impl Sample {
    fn new() -> Self {
        let file = record_to(Vec::new(), FRAMES, |frame| frame % 2 == 1);
        let header_end = 27 + u32::from_le_bytes(file[17..21].try_into().unwrap()) as usize;
        let (mut end, mut frame_ends, mut checkpoint_ends) = (header_end, Vec::new(), Vec::new());
        while let Some(&[kind, l0, l1, l2, l3]) = file[end..].first_chunk() {
            end += 11 + u32::from_le_bytes([l0, l1, l2, l3]) as usize;
            match kind {
                1 => frame_ends.push(end),
                4 => checkpoint_ends.push((frame_ends.len() as u64, end)),
                _ => {}
            }
        }
        assert_eq!((frame_ends.len(), checkpoint_ends.len()), (10, 5));
        Self { file, header_end, frame_ends, checkpoint_ends }
    }

    fn frames_before(&self, at: usize) -> u64 {
        self.frame_ends.iter().filter(|&&end| end <= at).count() as u64
    }

    fn checkpoint_before(&self, at: usize, target: u64) -> Option<u64> {
        self.checkpoint_ends.iter().rfind(|it| it.0 <= target && it.1 <= at).map(|it| it.0)
    }
}

#[test]
fn a_file_cut_at_any_byte_gives_every_whole_frame_and_checkpoint() {
    let sample = Sample::new();
    for len in 1..sample.file.len() {
        let whole = sample.frames_before(len);
        let is_cut =
            |ended| matches!(ended, RecordingError::Truncated { frames, .. } if frames == whole);
        let mut replay = match Replay::new(Cursor::new(&sample.file[..len])) {
            Ok(replay) => replay,
            Err(error) => {
                assert!(len < sample.header_end && is_cut(error));
                continue;
            }
        };
        for target in [4, FRAMES, 0, 7] {
            let expected = sample.checkpoint_before(len, target);
            assert_eq!(checked(replay.seek(target).unwrap()), expected, "{len} {target}");
            assert!(is_cut(play(&mut replay).unwrap_err()) && replay.frames() == whole, "{len}");
        }
    }
}

#[test]
fn any_corrupt_byte_gives_every_earlier_frame_and_never_a_wrong_one() {
    let sample = Sample::new();
    for at in 0..sample.file.len() {
        // CRCs are linear, so every change to one head stands for that change to all heads.
        let is_head = (sample.header_end..sample.header_end + 5).contains(&at);
        let whole = sample.frames_before(at);
        let is_corrupt =
            |ended| matches!(ended, RecordingError::Corrupt { frames, .. } if frames == whole);
        for flip in (1..=255_u8).filter(|flip| is_head || [1, 0x80].contains(flip)) {
            let mut file = sample.file.clone();
            file[at] ^= flip;
            if at < sample.header_end {
                assert!(is_corrupt(Replay::<Walker, _>::new(&file[..]).unwrap_err()), "{at}");
                continue;
            }
            let mut replay = open(&file);
            assert!(is_corrupt(play(&mut replay).unwrap_err()) && replay.frames() == whole, "{at}");
            for target in [FRAMES, 0, 4, 7] {
                let found = checked(open(&file).seek(target).unwrap());
                let intact = sample.checkpoint_before(usize::MAX, target);
                assert!([intact, sample.checkpoint_before(at, target)].contains(&found), "{at}");

                assert!(checked(replay.seek(target).unwrap()) <= intact);
                assert!(play(&mut replay).err().is_none_or(is_corrupt), "{at} {target}");
            }
        }
    }
}

#[test]
fn the_index_leads_past_damage() {
    let Sample { mut file, frame_ends, .. } = Sample::new();
    file[frame_ends[2] - 1] ^= 1;
    let mut replay = open(&file);
    assert!(play(&mut replay).is_err());
    assert_eq!(checked(replay.seek(6).unwrap()), Some(5));
    play(&mut replay).unwrap();
}

#[test]
fn records_that_are_lost_or_change_places_are_corruption() {
    let file = record_to(Vec::new(), 4, |_| false);
    let start = Sample::new().header_end;
    let len = Sample::new().frame_ends[0] - start;
    let (mut lost, mut swapped) = (file.clone(), file);
    lost.drain(start + len..start + 2 * len);
    swapped[start + len..start + 3 * len].rotate_left(len);
    for file in [lost, swapped] {
        assert!(matches!(play(&mut open(&file)), Err(RecordingError::Corrupt { frames: 1, .. })));
    }
}
