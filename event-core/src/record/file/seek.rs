//! Finds a place in a file: by its index where that is whole, and else by reading.

use std::io::{self, Read, Seek};

use super::entry::{Checkpoint, Entry};
use super::framing::{Format, PREFIX_LEN, Position, RecordKind};
use super::index::{Bookmark, Index, MAX_INDEX_BYTES, end_bytes};
use super::reader::{FileReader, ReaderStatus};
use super::source::{Body, SourceError};
use crate::record::error::RecordingError;

impl<Rd: Read + Seek> FileReader<Rd> {
    pub fn go_to(&mut self, place: Bookmark) -> io::Result<()> {
        (self.state, self.last_frame) = (ReaderStatus::Stopped, None);
        self.source.move_to(place.position)?;
        (self.state, self.frames, self.position) =
            (ReaderStatus::Reading, place.frame, place.position);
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
            Err(SourceError::Io(error)) => return Err(error.into()),
            Err(_) => {}
        }
        let found = self.scan(scan_from, frame)?;
        self.checkpoint_at(found)
    }

    /// Moves to before `frame` and the checkpoint that counts for it, or to the end that comes first.
    pub fn seek_frame(&mut self, frame: u64) -> Result<(), RecordingError> {
        let frame = frame.max(self.start.frame);
        let here = Bookmark::new(self.frames, self.after_checkpoint.unwrap_or(self.position));
        let found = match self.search_index(frame) {
            Err(SourceError::Io(error)) => return Err(error.into()),
            found => found.ok().flatten().unwrap_or(self.known_place(frame)),
        };
        let is_nearer = here.frame <= frame && here.position.offset > found.position.offset;
        self.go_to(if is_nearer { here } else { found })?;
        self.skip_frames(frame.saturating_sub(self.frames))?;
        if self.state == ReaderStatus::Reading {
            let place = self.bookmark();
            let last_checkpoint = self.scan(place, frame)?;
            self.go_to(last_checkpoint.map_or(place, |it| Bookmark::new(frame, it.position)))?;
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
    fn search_index(&mut self, frame: u64) -> Result<Option<Bookmark>, SourceError> {
        self.state = ReaderStatus::Stopped;
        if self.header.format == Format::One {
            return Ok(None);
        }
        let mut index = match self.furthest_checkpoint {
            Some(later) if later.frame > frame => self.index_at(later.position)?,
            _ => self.last_index()?,
        };
        loop {
            let Some(later) = index.links().find(|link| link.frame > frame) else {
                // An older format has no landmarks, so only this shows the index of another recording.
                let is_stale =
                    |link: &Bookmark| link.frame <= self.start.frame && *link != self.start;
                let found = index.links().last();
                return if found.as_ref().is_some_and(is_stale) {
                    Err(SourceError::Corrupt)
                } else {
                    Ok(found)
                };
            };
            index = self.index_at(later.position)?;
        }
    }

    /// The index that the end mark names, if the stream ends with this recording's.
    fn last_index(&mut self) -> Result<Index, SourceError> {
        let len = end_bytes(self.header.format);
        let end = self.source.len()?.saturating_sub((PREFIX_LEN + len) as u64);
        self.read_at(Position { offset: end, chain: 0 }, RecordKind::End, len)?;
        let (offset, chain) = self.other_body.split_first_chunk().ok_or(SourceError::Corrupt)?;
        let (offset, chain) =
            (u64::from_le_bytes(*offset), chain.try_into().map_or(0, u32::from_le_bytes));
        if offset >= end {
            return Err(SourceError::Corrupt);
        }
        let index = self.index_at(Position { offset, chain })?;
        for &(offset, checksum) in &index.landmarks {
            if self.source.checksum_at(offset)? != checksum {
                return Err(SourceError::Corrupt);
            }
        }
        Ok(index)
    }

    fn index_at(&mut self, position: Position) -> Result<Index, SourceError> {
        self.read_at(position, RecordKind::Index, MAX_INDEX_BYTES)?;
        Index::parse(self.header.format, &self.other_body, position.offset)
            .ok_or(SourceError::Corrupt)
    }

    fn read_at(
        &mut self,
        position: Position,
        kind: RecordKind,
        max_len: usize,
    ) -> Result<(), SourceError> {
        self.source.move_to(position)?;
        let prefix = self.source.peek(self.header.format, 0)?;
        if prefix.kind != kind || prefix.len as usize > max_len {
            return Err(SourceError::Corrupt);
        }
        self.source.read_body(prefix, Body::Keep, &mut self.other_body)
    }
}
