//! Reads the bytes of a file, a pipe or standard input.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};

use crate::watched::Watched;

/// The size in bytes from which a file gets a progress bar. A smaller file is read too quickly to need
/// one.
const LONG_FILE: u64 = 8 << 20;
/// How long to sleep between checks for new bytes in a file or a pipe that is still being written.
pub const POLL: Duration = Duration::from_millis(25);

#[derive(Clone, Copy, PartialEq)]
pub enum ReadMode {
    Quiet,
    WithProgress,
    /// At the end of the file, wait for more bytes to be written, as `tail -f` does.
    Follow,
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub enum ByteSource {
    /// Standard input, a pipe or a device, none of which can seek.
    Stream(Box<dyn Read + Send>),
    File {
        file: Box<Watched>,
        position: u64,
        progress: ProgressBar,
        follows: bool,
    },
}

impl ByteSource {
    pub fn open(path: &Path, mode: ReadMode) -> io::Result<Self> {
        if is_stdin(path) {
            return Ok(Self::Stream(Box::new(io::stdin())));
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Ok(Self::Stream(Box::new(file)));
        }
        // There is no need to check for a terminal here: indicatif draws only if standard error is one.
        let progress = if mode == ReadMode::WithProgress && metadata.len() >= LONG_FILE {
            ProgressBar::new(metadata.len()).with_finish(ProgressFinish::AndClear)
        } else {
            ProgressBar::hidden()
        };
        let file = Box::new(Watched::new(file, path)?);
        Ok(Self::File { file, position: 0, progress, follows: mode == ReadMode::Follow })
    }

    /// Reads up to `len` bytes from the start. Returns them, and a source that will yield them again.
    pub fn peek(mut self, len: u64) -> io::Result<(Vec<u8>, Self)> {
        let mut start = Vec::new();
        self.by_ref().take(len).read_to_end(&mut start)?;
        if self.can_seek() {
            return self.rewind().map(|()| (start, self));
        }
        Ok((start.clone(), Self::Stream(Box::new(io::Cursor::new(start).chain(self)))))
    }

    pub fn can_seek(&self) -> bool {
        matches!(self, Self::File { .. })
    }
}

impl Read for ByteSource {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Stream(stream) => stream.read(bytes),
            Self::File { file, position, progress, follows } => {
                let mut len = file.read_at(*position, bytes)?;
                while len == 0 && *follows && !bytes.is_empty() {
                    thread::sleep(POLL);
                    // Check for a moved or replaced file first, and read second. A game may write its last
                    // bytes and then move the file, and in the other order those bytes could be missed.
                    let change = file.change();
                    len = file.read_at(*position, bytes)?;
                    if let (0, Some(change)) = (len, change) {
                        return Err(io::Error::other(change));
                    }
                }
                *position += len as u64;
                progress.set_position(*position);
                Ok(len)
            }
        }
    }
}

impl Seek for ByteSource {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let Self::File { file, position, .. } = self else {
            return Err(io::ErrorKind::NotSeekable.into());
        };
        *position = position_after(to, *position, || file.len())?;
        Ok(*position)
    }
}

/// Returns the offset that `seek` leads to from `position`. `len` gives the length of the file, and is
/// called only for a seek from the end.
pub fn position_after(
    seek: SeekFrom,
    position: u64,
    len: impl FnOnce() -> io::Result<u64>,
) -> io::Result<u64> {
    let after = match seek {
        SeekFrom::Start(position) => Some(position),
        SeekFrom::End(by) => len()?.checked_add_signed(by),
        SeekFrom::Current(by) => position.checked_add_signed(by),
    };
    Ok(after.ok_or(io::ErrorKind::InvalidInput)?)
}
