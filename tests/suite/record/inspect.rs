//! The reader that needs no game code.

use std::io::Cursor;

use event_core::inspect::{Entry, Reader};
use event_core::{Recorder, RecordingError};

use super::walker::{FORMAT_1, Step, Walker, checked, record_to};
use crate::support::{frame, record};

fn both_formats() -> [Vec<u8>; 2] {
    [FORMAT_1.to_vec(), record_to(Vec::new(), 40, |frame| frame % 8 == 3)]
}

fn next_step(reader: &mut Reader<Cursor<&Vec<u8>>>) -> Option<String> {
    while !matches!(reader.next_entry().unwrap()?, Entry::Frame { .. }) {}
    Some(reader.blocks().unwrap()[0].events().next()?.unwrap().to_string())
}

#[test]
fn any_frame_can_be_reached_from_anywhere_in_both_formats() {
    for (file, format) in both_formats().iter().zip([1, 4]) {
        let mut reader = Reader::new(Cursor::new(file)).unwrap();
        assert_eq!(reader.format(), format);
        for frame in (0..100).map(|n| n * 17 % 43) {
            reader.seek_frame(frame).unwrap();
            assert_eq!(reader.frames(), frame.min(40));
            assert_eq!(next_step(&mut reader), (frame < 40).then(|| format!("Step({frame})")));
        }
    }
}

#[test]
fn a_bookmark_serves_another_reader_of_the_file() {
    for file in &both_formats() {
        let [mut scanner, mut viewer] = [(); 2].map(|()| Reader::new(Cursor::new(file)).unwrap());
        let mut seen = Vec::new();
        loop {
            seen.push((scanner.bookmark(), scanner.next_entry().unwrap()));
            if seen.last().unwrap().1.is_none() {
                break;
            }
        }
        assert_eq!(scanner.bookmark(), seen.last().unwrap().0);
        for (bookmark, entry) in seen.into_iter().rev() {
            viewer.go_to(bookmark).unwrap();
            assert_eq!(viewer.next_entry().unwrap(), entry);
        }
    }
}

#[test]
fn a_checkpoints_state_is_read_on_request() {
    let [_, file] = both_formats();
    let mut reader = Reader::new(Cursor::new(file)).unwrap();
    let found = [11, 12].map(|frame| {
        reader.seek_frame(frame).unwrap();
        checked(reader.checkpoint().unwrap())
    });
    assert_eq!(found, [Some(11), None]);
}

#[test]
fn a_seek_ends_in_the_same_place_wherever_the_reader_stood() {
    let [_, whole] = both_formats();
    for file in [&whole[..], &whole[..whole.len() - 1]] {
        let mut reader = Reader::new(Cursor::new(file)).unwrap();
        for (from, entries) in (9..13).flat_map(|from| [(from, 0), (from, 1), (from, 2)]) {
            reader.seek_frame(from).unwrap();
            (0..entries).for_each(|_| _ = reader.next_entry().unwrap());
            reader.seek_frame(11).unwrap();
            assert_eq!(checked(reader.checkpoint().unwrap()), Some(11), "{from} {entries}");
        }
    }
}

#[test]
fn passing_a_large_checkpoint_takes_little_memory() {
    let mut recorder = Recorder::<Walker, _>::seekable(Vec::new(), &[]).unwrap();
    recorder.checkpoint(&vec![7; 4 << 20]).unwrap();
    let file = recorder.finish().unwrap();
    let reading = allocation_counter::measure(|| {
        let entry = Reader::new(file.as_slice()).unwrap().next_entry().unwrap();
        assert!(matches!(entry, Some(Entry::Checkpoint { frame: 0, bytes: 0x40_0000, .. })));
    });
    assert!(reading.bytes_max < 256 << 10);
}

#[test]
fn a_large_frame_is_read_lazily_and_without_allocating() {
    let file = record([&frame(|events: &mut Walker| events.send_batch((0..100_000).map(Step)))]);
    let mut reader = Reader::new(file.as_slice()).unwrap();
    reader.next_entry().unwrap();
    let block = reader.blocks().unwrap()[0];
    assert_eq!((block.index(), block.name(), block.count()), (0, "Step", 100_000));

    let mut events = block.events();
    assert_eq!(allocation_counter::measure(|| drop(events.nth(89_999))).count_total, 0);
    for mut events in [events.clone(), events] {
        assert_eq!(serde_json::to_value(events.next().unwrap().unwrap()).unwrap(), 90_000);
    }
}

#[test]
fn bytes_after_the_end_mark_are_counted() {
    for file in both_formats() {
        let twice = file.repeat(2);
        let mut reader = Reader::new(twice.as_slice()).unwrap();
        assert_eq!(reader.skip_trailing_bytes().unwrap(), 0);
        while reader.next_entry().unwrap().is_some() {}
        assert_eq!(reader.skip_trailing_bytes().unwrap(), file.len() as u64);
    }
}

#[test]
fn a_reader_that_met_damage_goes_on_after_a_seek() {
    for mut file in both_formats() {
        file.pop();
        let mut reader = Reader::new(Cursor::new(&file)).unwrap();
        assert!(matches!(reader.seek_frame(99), Err(RecordingError::Truncated { frames: 40, .. })));
        assert!(matches!(reader.next_entry(), Err(RecordingError::Stopped)));
        reader.seek_frame(5).unwrap();
        assert_eq!(next_step(&mut reader).unwrap(), "Step(5)");
    }
}
