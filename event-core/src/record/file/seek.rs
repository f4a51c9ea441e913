//! Finds a place in a file: by its index where that is whole, and else by reading.

use std::io::{self, Read, Seek};

use super::entry::{Checkpoint, Entry};
use super::framing::{Format, PREFIX_LEN, RecordKind};
use super::index::{Bookmark, END_BYTES, Index, MAX_INDEX_BYTES};
use super::reader::{FileReader, State};
use super::source::{Body, Failure};
use crate::record::error::RecordingError;

impl<Rd: Read + Seek> FileReader<Rd> {
    pub fn go_to(&mut self, place: Bookmark) -> io::Result<()> {
        (self.state, self.last_frame) = (State::Stopped, None);
        self.source.move_to(place.offset)?;
        (self.state, self.frames, self.offset) = (State::Reading, place.frame, place.offset);
        self.after_checkpoint = place.after_checkpoint;
        Ok(())
    }

    /// Moves past the last checkpoint at or before `frame`, or else to the start.
    pub fn seek_checkpoint(&mut self, frame: u64) -> Result<Option<Checkpoint>, RecordingError> {
        let mut scan_from = self.known_place(frame);
        match self.search_index(frame) {
            Ok(None) => return self.checkpoint_at(None),
            Ok(found) => match self.checkpoint_at(found) {
                result @ (Ok(Some(_)) | Err(RecordingError::Io(_))) => return result,
                _ => scan_from = self.start,
            },
            Err(Failure::Io(error)) => return Err(error.into()),
            Err(_) => {}
        }
        let found = self.scan(scan_from, frame)?;
        self.checkpoint_at(found)
    }

    /// Moves to before `frame` and the checkpoint that counts for it, or to the end that comes first.
    pub fn seek_frame(&mut self, frame: u64) -> Result<(), RecordingError> {
        let frame = frame.max(self.start.frame);
        let here = Bookmark::new(self.frames, self.after_checkpoint.unwrap_or(self.offset));
        let found = match self.search_index(frame) {
            Err(Failure::Io(error)) => return Err(error.into()),
            found => found.ok().flatten().unwrap_or(self.known_place(frame)),
        };
        self.go_to(if here.frame <= frame && here.offset > found.offset { here } else { found })?;
        self.skip_frames(frame.saturating_sub(self.frames))?;
        if self.state == State::Reading {
            let place = self.bookmark();
            let last_checkpoint = self.scan(place, frame)?;
            self.go_to(last_checkpoint.map_or(place, |it| Bookmark::new(frame, it.offset)))?;
        }
        Ok(())
    }

    /// The latest place at or before `frame` that needs no search.
    fn known_place(&self, frame: u64) -> Bookmark {
        self.furthest_checkpoint.filter(|place| place.frame <= frame).unwrap_or(self.start)
    }

    fn checkpoint_at(
        &mut self,
        place: Option<Bookmark>,
    ) -> Result<Option<Checkpoint>, RecordingError> {
        self.go_to(place.unwrap_or(self.start))?;
        if place.is_some() { self.next_checkpoint() } else { Ok(None) }
    }

    /// The last checkpoint at or before `frame` that comes before any damage.
    fn scan(&mut self, from: Bookmark, frame: u64) -> io::Result<Option<Bookmark>> {
        self.go_to(from)?;
        let mut found = None;
        while self.frames <= frame {
            let place = self.bookmark();
            match self.next_entry() {
                Ok(Some(Entry::Checkpoint { .. })) => found = Some(place),
                Ok(Some(_)) => {}
                Err(RecordingError::Io(error)) => return Err(error),
                Ok(None) | Err(_) => break,
            }
        }
        Ok(found)
    }

    /// The last checkpoint at or before `frame`. `go_to` must follow.
    fn search_index(&mut self, frame: u64) -> Result<Option<Bookmark>, Failure> {
        self.state = State::Stopped;
        if self.header.format == Format::One {
            return Ok(None);
        }
        let mut offset = match self.furthest_checkpoint {
            Some(later) if later.frame > frame => later.offset,
            _ => self.last_index()?,
        };
        loop {
            self.read_at(offset, RecordKind::Index, MAX_INDEX_BYTES)?;
            let index = Index::parse(&self.other_body, offset).ok_or(Failure::Corrupt)?;
            let Some(later) = index.links().find(|link| link.frame > frame) else {
                // A file that was written over can end in the index of the recording before it.
                let is_stale =
                    |link: &Bookmark| link.frame <= self.start.frame && *link != self.start;
                let found = index.links().last();
                return if found.as_ref().is_some_and(is_stale) {
                    Err(Failure::Corrupt)
                } else {
                    Ok(found)
                };
            };
            offset = later.offset;
        }
    }

    /// The offset that the end mark holds, if the stream ends with this recording's.
    fn last_index(&mut self) -> Result<u64, Failure> {
        let end = self.source.len()?.saturating_sub((PREFIX_LEN + END_BYTES) as u64);
        self.read_at(end, RecordKind::End, END_BYTES)?;
        let offset = self.other_body.first_chunk().copied().map(u64::from_le_bytes);
        offset.filter(|&offset| offset < end).ok_or(Failure::Corrupt)
    }

    fn read_at(&mut self, offset: u64, kind: RecordKind, max_len: usize) -> Result<(), Failure> {
        self.source.move_to(offset)?;
        let prefix = self.source.peek(self.header.format, 0)?;
        if prefix.kind != kind || prefix.len as usize > max_len {
            return Err(Failure::Corrupt);
        }
        self.source.read_body(prefix, Body::Keep, &mut self.other_body)
    }
}
