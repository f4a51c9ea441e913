//! A file that may be replaced while it is open. A recording only grows, so what was there stays.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use same_file::Handle;

/// How much of each end of the file is kept, to compare. That takes in its header and its last records.
const KEPT_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum FileChange {
    /// Only its name is gone, so it can still be read. The same goes for `Replaced`.
    #[error("the file was deleted or moved")]
    Deleted,
    #[error("the file was replaced by another")]
    Replaced,
    #[error("the file shrank or was written over, as when a new game starts in it")]
    WrittenOver,
}

/// The length of a file and the time of its last write.
type Stamp = (u64, Option<SystemTime>);

pub struct Watched {
    handle: Handle,
    path: PathBuf,
    stamp: Stamp,
    /// The first and the last bytes that it had at `stamp`.
    ends: [Vec<u8>; 2],
    is_written_over: bool,
}

impl Watched {
    pub fn new(file: File, path: &Path) -> io::Result<Self> {
        let (handle, path) = (Handle::from_file(file)?, path.to_owned());
        let mut watched = Self {
            handle,
            path,
            stamp: (0, None),
            ends: Default::default(),
            is_written_over: false,
        };
        watched.len().map(|_| watched)
    }

    /// Fails from the moment that the file is written over.
    pub fn len(&mut self) -> io::Result<u64> {
        let metadata = self.handle.as_file().metadata()?;
        let stamp = (metadata.len(), metadata.modified().ok());
        if stamp != self.stamp && !self.is_written_over {
            // The new ends come first, so that the old ones vouch for them.
            let ends = self.ends_at(stamp.0)?;
            self.is_written_over =
                stamp.0 < self.stamp.0 || self.ends_at(self.stamp.0)? != self.ends;
            (self.stamp, self.ends) = (stamp, ends);
        }
        if self.is_written_over {
            Err(io::Error::other(FileChange::WrittenOver))
        } else {
            Ok(stamp.0)
        }
    }

    /// Never gives a byte of another recording.
    pub fn read_at(&mut self, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file_at(position)?.read(buffer)?;
        self.len().map(|_| read)
    }

    /// What has become of the file, if anything. It looks at the name, and `len` at the bytes.
    pub fn change(&self) -> Option<FileChange> {
        if self.is_written_over {
            return Some(FileChange::WrittenOver);
        }
        // Opening a pipe of that name would wait for its writer.
        let is_same = fs::metadata(&self.path)
            .and_then(|found| Ok(found.is_file() && Handle::from_path(&self.path)? == self.handle));
        match is_same {
            Ok(false) => Some(FileChange::Replaced),
            Err(error) if error.kind() == ErrorKind::NotFound => Some(FileChange::Deleted),
            Ok(true) | Err(_) => None,
        }
    }

    fn ends_at(&self, len: u64) -> io::Result<[Vec<u8>; 2]> {
        let (kept, mut ends) = (len.min(KEPT_BYTES), [Vec::new(), Vec::new()]);
        for (start, bytes) in [0, len - kept].into_iter().zip(&mut ends) {
            self.file_at(start)?.take(kept).read_to_end(bytes)?;
        }
        Ok(ends)
    }

    fn file_at(&self, position: u64) -> io::Result<&File> {
        let mut file = self.handle.as_file();
        file.seek(SeekFrom::Start(position)).map(|_| file)
    }
}
