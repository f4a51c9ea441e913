//! Finds a frame or a checkpoint in a file. It uses the file's index if that is undamaged, and otherwise
//! reads the records in order.

use std::io::{self, Read, Seek};

use super::entry::{Checkpoint, Entry};
use super::framing::{Format, PREFIX_LEN, Position, RecordKind};
use super::index::{Bookmark, Index, MAX_INDEX_BYTES, end_bytes};
use super::reader::{FileReader, ReaderStatus};
use super::source::{Body, SourceError};
use crate::record::error::RecordingError;

impl<Rd: Read + Seek> FileReader<Rd> {
    pub fn go_to(&mut self, place: Bookmark) -> io::Result<()> {
        (self.status, self.last_frame) = (ReaderStatus::Stopped, None);
        self.source.move_to(place.position)?;
        (self.status, self.frames, self.position) =
            (ReaderStatus::Reading, place.frame, place.position);
        self.after_checkpoint = place.after_checkpoint;
        Ok(())
    }

    /// Returns the last checkpoint at or before `frame`, and moves to just after it. If there is none, it
    /// moves to the start of the recording.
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

    /// Moves to just before `frame`, or to the end of the recording if that comes first. If checkpoints come
    /// directly before the frame, it stops before the last of them, so that this checkpoint is read next.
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
        if self.status == ReaderStatus::Reading {
            let place = self.bookmark();
            let last_checkpoint = self.scan(place, frame)?;
            self.go_to(last_checkpoint.map_or(place, |it| Bookmark::new(frame, it.position)))?;
        }
        Ok(())
    }

    /// Returns a place at or before `frame` that is known without a search: the furthest checkpoint read so
    /// far if that is early enough, or else the start.
    fn known_place(&self, frame: u64) -> Bookmark {
        self.furthest_checkpoint.filter(|place| place.frame <= frame).unwrap_or(self.start)
    }

    /// Moves to `place` and reads the checkpoint there. If `place` is `None`, it moves to the start.
    fn checkpoint_at(
        &mut self,
        place: Option<Bookmark>,
    ) -> Result<Option<Checkpoint>, RecordingError> {
        self.go_to(place.unwrap_or(self.start))?;
        if place.is_some() { self.next_checkpoint() } else { Ok(None) }
    }

    /// Reads the records in order from `from`, and returns the place of the last checkpoint at or before
    /// `frame`. It stops at any damage.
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

    /// Follows the links from one index record to earlier ones, to find the last checkpoint at or before
    /// `frame`. This leaves the stream at an arbitrary place, so the caller must call `go_to` afterwards.
    fn search_index(&mut self, frame: u64) -> Result<Option<Bookmark>, SourceError> {
        self.status = ReaderStatus::Stopped;
        if self.header.format == Format::One {
            return Ok(None);
        }
        let mut index = match self.furthest_checkpoint {
            Some(later) if later.frame > frame => self.index_at(later.position)?,
            _ => self.last_index()?,
        };
        loop {
            let Some(later) = index.links().find(|link| link.frame > frame) else {
                // A link to the first frame or an earlier one should lead to the first record. If it does
                // not, the index may be left over from another recording. In formats 2 and 3 an index lists
                // no frame checksums to compare with the file, so this is their only check for that.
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

    /// Reads the end mark at the end of the stream, and returns the index that it points to. Fails if there
    /// is no end mark, or if the index belongs to another recording, which shows when the frame checksums
    /// that it lists differ from those in the file.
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

    /// Reads the body of the record at `position` into `other_body`. Fails if the record is not of this
    /// `kind`, or is longer than `max_len`.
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
