//! The bytes of a file or of standard input.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};

/// A smaller file is read before a progress bar could be seen.
const LONG_FILE: u64 = 8 << 20;
/// How often a followed file is looked at.
pub const POLL: Duration = Duration::from_millis(25);

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Quiet,
    WithProgress,
    /// At the end of a file, wait for more.
    Follow,
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub enum Source {
    /// Standard input, a pipe or a device.
    Stream(Box<dyn Read + Send>),
    File {
        file: File,
        progress: ProgressBar,
        follows: bool,
    },
}

impl Source {
    pub fn open(path: &Path, mode: Mode) -> io::Result<Self> {
        if is_stdin(path) {
            return Ok(Self::Stream(Box::new(io::stdin())));
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Ok(Self::Stream(Box::new(file)));
        }
        // indicatif draws only if standard error is a terminal.
        let progress = if mode == Mode::WithProgress && metadata.len() >= LONG_FILE {
            ProgressBar::new(metadata.len()).with_finish(ProgressFinish::AndClear)
        } else {
            ProgressBar::hidden()
        };
        Ok(Self::File { file, progress, follows: mode == Mode::Follow })
    }

    pub fn can_seek(&self) -> bool {
        matches!(self, Self::File { .. })
    }
}

impl Read for Source {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Stream(stream) => stream.read(bytes),
            Self::File { file, progress, follows } => loop {
                let len = file.read(bytes)?;
                if len > 0 || bytes.is_empty() || !*follows {
                    progress.inc(len as u64);
                    return Ok(len);
                }
                if file.metadata()?.len() < file.stream_position()? {
                    return Err(io::Error::other(
                        "the file shrank, as when a new game starts in it",
                    ));
                }
                thread::sleep(POLL);
            },
        }
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match self {
            Self::Stream(_) => Err(io::ErrorKind::NotSeekable.into()),
            Self::File { file, progress, .. } => {
                file.seek(to).inspect(|&position| progress.set_position(position))
            }
        }
    }
}
