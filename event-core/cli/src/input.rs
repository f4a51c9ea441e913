//! Opens files and standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use event_core::inspect::{Block, FrameReader, MAGIC, MAX_SCHEMA_BYTES, Printable, blocks};
use event_core::{CodecError, Limits, RecordingError, Schema};
use indicatif::{ProgressBar, ProgressFinish};

/// A smaller file is read before a progress bar could be seen.
const LONG_FILE: u64 = 8 << 20;

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { Printable(path.display()).to_string() }
}

pub fn check_one_stdin(paths: [&Path; 2]) -> Result<()> {
    ensure!(!paths.into_iter().all(is_stdin), "only one of the two files can be standard input");
    Ok(())
}

fn open(path: &Path, shows_progress: bool) -> io::Result<Box<dyn Read>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin().lock()));
    }
    let file = File::open(path)?;
    let len = file.metadata()?.len();
    if !shows_progress || len < LONG_FILE {
        return Ok(Box::new(file));
    }
    // indicatif draws only if standard error is a terminal.
    Ok(Box::new(ProgressBar::new(len).with_finish(ProgressFinish::AndClear).wrap_read(file)))
}

/// The schema of a recording or of a schema file.
pub fn schema(path: &Path) -> Result<Schema> {
    let read = || -> Result<Schema> {
        let mut reader = open(path, false)?;
        let mut start = Vec::new();
        reader.by_ref().take(MAGIC.len() as u64).read_to_end(&mut start)?;
        if MAGIC.starts_with(&start) {
            return Ok(FrameReader::open(start.as_slice().chain(reader))?.schema);
        }
        reader.take(MAX_SCHEMA_BYTES as u64).read_to_end(&mut start)?;
        Ok(Schema::from_json(start)?)
    };
    read().with_context(|| name(path))
}

/// A recording whose errors name its file.
pub struct Recording {
    pub file: FrameReader<Box<dyn Read>>,
    pub name: String,
}

impl Recording {
    pub fn open(path: &Path, limits: Limits, shows_progress: bool) -> Result<Self> {
        let opened =
            open(path, shows_progress).map_err(RecordingError::from).and_then(FrameReader::open);
        let mut file = opened.with_context(|| name(path))?;
        file.limits = limits;
        Ok(Self { file, name: name(path) })
    }

    pub fn advance(&mut self) -> Result<bool> {
        self.file.advance().with_context(|| self.name.clone())
    }

    /// The blocks of the frame that `advance` moved to.
    pub fn blocks(&self) -> Result<Vec<Block<'_>>> {
        let packet = self.file.packet().unwrap_or_default();
        blocks(packet, self.file.events().len()).map_err(|error| self.in_frame(error))
    }

    pub fn in_frame(&self, error: CodecError) -> anyhow::Error {
        anyhow::Error::new(self.file.in_frame(error)).context(self.name.clone())
    }
}
