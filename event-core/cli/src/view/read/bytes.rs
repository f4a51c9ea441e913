//! The bytes of one recording, for several readers at once.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use super::worker::Control;
use crate::source::{Mode, POLL, Source};

pub struct Bytes {
    file: Mutex<File>,
    /// Empty while a pipe is still being copied to the file.
    copied: OnceLock<io::Result<u64>>,
}

impl Bytes {
    /// A pipe cannot be read twice, so it is copied to a temporary file as it arrives.
    pub fn open(path: &Path) -> io::Result<Arc<Self>> {
        match Source::open(path, Mode::Quiet)? {
            Source::File { file, .. } => {
                Ok(Arc::new(Self { file: file.into(), copied: Ok(0).into() }))
            }
            Source::Stream(mut stream) => {
                let file = tempfile::tempfile().map_err(|error| {
                    io::Error::other(format!("cannot copy it to a temporary file: {error}"))
                })?;
                let bytes = Arc::new(Self { file: file.into(), copied: OnceLock::new() });
                let copy = bytes.clone();
                thread::spawn(move || copy.copied.set(io::copy(&mut stream, &mut &*copy)));
                Ok(bytes)
            }
        }
    }

    pub fn len(&self) -> io::Result<u64> {
        Ok(self.file.lock().unwrap().metadata()?.len())
    }

    pub fn wait_until_whole(&self) {
        self.copied.wait();
    }

    fn read_at(&self, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap();
        file.seek(SeekFrom::Start(position))?;
        file.read(buffer)
    }
}

impl Write for &Bytes {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap();
        file.seek(SeekFrom::End(0))?;
        file.write(buffer)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// One reader's place. It fails once its job is cancelled, which cuts any seek or search short.
pub struct Cursor {
    pub bytes: Arc<Bytes>,
    pub position: Arc<AtomicU64>,
    pub control: Arc<Control>,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.control.is_cancelled() {
            let copied = self.bytes.copied.get();
            match (self.bytes.read_at(self.position.load(Relaxed), buffer)?, copied) {
                (0, None) if !buffer.is_empty() => thread::sleep(POLL),
                (0, Some(Err(error))) => return Err(io::Error::other(error.to_string())),
                (len, _) => {
                    self.position.fetch_add(len as u64, Relaxed);
                    return Ok(len);
                }
            }
        }
        Err(io::Error::other("cancelled"))
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(by) => self.bytes.len()?.checked_add_signed(by),
            SeekFrom::Current(by) => self.position.load(Relaxed).checked_add_signed(by),
        };
        let position = position.ok_or(ErrorKind::InvalidInput)?;
        self.position.store(position, Relaxed);
        Ok(position)
    }
}
