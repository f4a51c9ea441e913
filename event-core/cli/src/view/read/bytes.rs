//! Shares the bytes of one recording between several readers, each at its own offset.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use super::worker::Control;
use crate::source::{ByteSource, POLL, ReadMode, position_after};
use crate::view::threads;
use crate::watched::{FileChange, Watched};

pub enum Bytes {
    File {
        file: Mutex<Box<Watched>>,
        /// How many bytes of the file may be read. When the file grows, only the scan thread, which counts
        /// events for the timeline, raises this. So no other thread finds a frame that the timeline will
        /// not get.
        visible: AtomicU64,
    },
    /// A pipe cannot be read twice, so it is copied to a temporary file as it arrives.
    Pipe(Arc<Spool>),
}

/// The temporary file that a pipe is being copied into.
pub struct Spool {
    file: Mutex<File>,
    /// The result of copying the pipe into `file`. It is set when the pipe ends.
    copied: OnceLock<io::Result<u64>>,
}

impl Bytes {
    pub fn open(path: &Path) -> io::Result<Self> {
        match ByteSource::open(path, ReadMode::Quiet)? {
            ByteSource::File { mut file, .. } => {
                Ok(Self::File { visible: file.len()?.into(), file: file.into() })
            }
            ByteSource::Stream(mut stream) => {
                let file = tempfile::tempfile().map_err(|error| {
                    io::Error::other(format!("cannot copy it to a temporary file: {error}"))
                })?;
                let spool = Arc::new(Spool { file: file.into(), copied: OnceLock::new() });
                let copy = spool.clone();
                threads::spawn("copy", move || {
                    _ = copy.copied.set(io::copy(&mut stream, &mut &*copy));
                })?;
                Ok(Self::Pipe(spool))
            }
        }
    }

    pub fn len(&self) -> io::Result<u64> {
        match self {
            Self::File { visible, .. } => Ok(visible.load(Relaxed)),
            Self::Pipe(spool) => Ok(spool.file.lock().unwrap().metadata()?.len()),
        }
    }

    /// Blocks until a pipe has been copied to its end. For a regular file it returns at once.
    pub fn wait_until_whole(&self) {
        if let Self::Pipe(spool) = self {
            spool.copied.wait();
        }
    }

    /// Checks a regular file for changes. Returns its new length if that exceeds `visible`, the length that
    /// readers may read so far. Also returns whether it was deleted, replaced or overwritten.
    pub fn poll_file(&self) -> (Option<u64>, Option<FileChange>) {
        let Self::File { file, visible } = self else { return (None, None) };
        let mut file = file.lock().unwrap();
        (file.len().ok().filter(|&len| len > visible.load(Relaxed)), file.change())
    }

    /// Lets readers see the first `len` bytes of a regular file that has grown.
    pub fn set_visible_len(&self, len: u64) {
        if let Self::File { visible, .. } = self {
            visible.store(len, Relaxed);
        }
    }

    /// Reads bytes at `position`, and returns how many it read. Returns `None` if the source is a pipe
    /// that is still open and has not delivered those bytes yet.
    fn read_at(&self, position: u64, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        match self {
            Self::File { file, visible } => {
                let len = visible.load(Relaxed).saturating_sub(position).min(buffer.len() as u64);
                file.lock().unwrap().read_at(position, &mut buffer[..len as usize]).map(Some)
            }
            Self::Pipe(spool) => {
                let copied = spool.copied.get();
                let mut file = spool.file.lock().unwrap();
                file.seek(SeekFrom::Start(position))?;
                match (file.read(buffer)?, copied) {
                    (0, None) if !buffer.is_empty() => Ok(None),
                    (0, Some(Err(error))) => Err(io::Error::other(error.to_string())),
                    (len, _) => Ok(Some(len)),
                }
            }
        }
    }
}

impl Write for &Spool {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap();
        file.seek(SeekFrom::End(0))?;
        file.write(buffer)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A `Read + Seek` handle with its own offset into a recording that several threads share. Reads fail once
/// `control` says that the thread's job is cancelled, which makes a long seek or search stop early.
pub struct RecordingCursor {
    pub bytes: Arc<Bytes>,
    pub position: Arc<AtomicU64>,
    pub control: Arc<Control>,
}

impl Read for RecordingCursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.control.is_cancelled() {
            if let Some(len) = self.bytes.read_at(self.position.load(Relaxed), buffer)? {
                self.position.fetch_add(len as u64, Relaxed);
                return Ok(len);
            }
            thread::sleep(POLL);
        }
        Err(io::Error::other("cancelled"))
    }
}

impl Seek for RecordingCursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = position_after(to, self.position.load(Relaxed), || self.bytes.len())?;
        self.position.store(position, Relaxed);
        Ok(position)
    }
}
