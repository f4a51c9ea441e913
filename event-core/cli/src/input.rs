//! Opens recordings and schema files, with errors that name the file.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use event_core::inspect::{Block, Entry, Reader, is_recording, printable};
use event_core::{Checkpoint, Limits, RecordingError, Schema};

use crate::source::{ByteSource, ReadMode, is_stdin};

/// How many bytes at the start of a file are enough to recognize a recording or a save.
pub const PREAMBLE_BYTES: u64 = 16;
/// The size of the largest schema file that `Schema::from_json` accepts.
const MAX_SCHEMA_BYTES: u64 = 16 << 20;

/// Returns the name by which messages refer to the file, with control characters escaped.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { printable(path.display()).to_string() }
}

pub fn check_one_stdin(paths: [&Path; 2]) -> Result<()> {
    ensure!(!paths.into_iter().all(is_stdin), "only one of the two files can be standard input");
    Ok(())
}

/// Reads the schema from a file, which may be a recording or a schema file.
pub fn schema(path: &Path) -> Result<Schema> {
    let read = || -> Result<Schema> {
        let (start, source) = ByteSource::open(path, ReadMode::Quiet)?.peek(PREAMBLE_BYTES)?;
        ensure!(!start.is_empty(), RecordingError::Empty);
        if is_recording(&start) {
            return Ok(Reader::new(source)?.schema().clone());
        }
        let mut json = Vec::new();
        source.take(MAX_SCHEMA_BYTES + 1).read_to_end(&mut json)?;
        Ok(Schema::from_json(json)?)
    };
    read().with_context(|| name(path))
}

/// An open recording. Its methods wrap those of the reader, and add the file's name to each error.
pub struct Recording {
    pub reader: Reader<ByteSource>,
    pub name: String,
    can_seek: bool,
}

impl Recording {
    pub fn open(path: &Path, limits: Limits, mode: ReadMode) -> Result<Self> {
        let source = ByteSource::open(path, mode).with_context(|| name(path))?;
        Self::read(source, name(path), limits)
    }

    pub fn read(source: ByteSource, name: String, limits: Limits) -> Result<Self> {
        let can_seek = source.can_seek();
        let reader = Reader::new(source).context(name.clone())?.with_limits(limits);
        Ok(Self { reader, name, can_seek })
    }

    /// Reads the entry of the next frame, skipping checkpoints. That may be an `Entry::Refused`, for a
    /// frame that the recorder refused to record. Returns `None` at the end of the recording.
    pub fn next_frame(&mut self) -> Result<Option<Entry>> {
        loop {
            match self.reader.next_entry().map_err(|error| self.named(error))? {
                Some(Entry::Checkpoint { .. }) => {}
                entry => return Ok(entry),
            }
        }
    }

    /// Reads the checkpoint that comes right before the next frame, if there is one.
    pub fn checkpoint(&mut self) -> Result<Option<Checkpoint>> {
        self.reader.checkpoint().map_err(|error| self.named(error))
    }

    /// Returns the last checkpoint at or before `frame`. Damage in the recording is not an error here:
    /// checkpoints that cannot be reached because of it are ignored.
    pub fn last_checkpoint(&mut self, frame: u64) -> Result<Option<Checkpoint>> {
        if self.can_seek {
            return self.reader.seek_checkpoint(frame).map_err(|error| self.named(error));
        }
        let mut last = None;
        while self.reader.frames() <= frame {
            let read = self.reader.checkpoint().map(|found| last = found.or(last.take()));
            match read.and_then(|()| self.reader.next_entry()) {
                Ok(Some(_)) => {}
                Err(error @ RecordingError::Io(_)) => return Err(self.named(error)),
                Ok(None) | Err(_) => break,
            }
        }
        Ok(last)
    }

    /// Returns whether a runner, and not a hand-written game loop, wrote the frame that was just read.
    /// Only a runner's checkpoints have a format that this tool can decode.
    pub fn is_from_runner(&self) -> bool {
        !matches!(self.reader.inputs(), Ok(None))
    }

    /// Moves forwards until `frame` is the next frame to be read, or until the recording ends.
    pub fn skip_to(&mut self, frame: u64) -> Result<()> {
        if self.can_seek && self.reader.frames() < frame {
            return self.reader.seek_frame(frame).map_err(|error| self.named(error));
        }
        while self.reader.frames() < frame && self.next_frame()?.is_some() {}
        Ok(())
    }

    pub fn blocks(&self) -> Result<Vec<Block<'_>>> {
        self.reader.blocks().map_err(|error| self.named(error))
    }

    /// Returns a note for the user if the reader has reached the recording's end mark, and more bytes
    /// follow it.
    pub fn trailing_bytes(&mut self) -> Result<Option<String>> {
        let len = self.reader.skip_trailing_bytes().map_err(|error| self.named(error))?;
        Ok((len > 0).then(|| {
            format!(
                "note: {} has {len} more bytes after its end mark, perhaps a second recording; \
                 they were ignored",
                self.name
            )
        }))
    }

    pub fn named(&self, error: RecordingError) -> anyhow::Error {
        anyhow::Error::new(error).context(self.name.clone())
    }
}
