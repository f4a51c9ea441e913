//! Detects that an open file was deleted, replaced or overwritten. A recording is only ever appended
//! to, so a change to bytes that the file already had means that it holds a different recording.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use same_file::Handle;

/// How many bytes from the start and from the end of the file are kept, to detect that it was
/// overwritten. That is enough to cover a recording's header and its last records.
const KEPT_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum FileChange {
    /// No file is at the path any more. The open file can still be read.
    #[error("the file was deleted or moved")]
    Deleted,
    /// A different file is at the path. The open file can still be read.
    #[error("the file was replaced by another")]
    Replaced,
    /// The open file's own bytes have changed, so every further read fails.
    #[error("the file shrank or was written over, as when a new game starts in it")]
    WrittenOver,
}

/// The length of a file and the time of its last write. While those stay the same, the file is taken to
/// be unchanged.
type Stamp = (u64, Option<SystemTime>);

/// An open file that notices when it is deleted, replaced or overwritten.
pub struct Watched {
    handle: Handle,
    path: PathBuf,
    stamp: Stamp,
    /// The first and the last bytes that the file had when `stamp` was taken.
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

    /// Returns the file's current length, after checking that the file was only appended to. Once the
    /// file has been overwritten, every call fails.
    pub fn len(&mut self) -> io::Result<u64> {
        let metadata = self.handle.as_file().metadata()?;
        let stamp = (metadata.len(), metadata.modified().ok());
        if stamp != self.stamp && !self.is_written_over {
            // `ends_at` reads the first and the last bytes of the file. Read them for the new length first,
            // and only then check that those for the old length are unchanged. If they are, the file was
            // not overwritten in between, so the new ones belong to the same recording.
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

    /// Reads bytes at `position`, and then fails if the file has been overwritten. So a successful read
    /// never returns bytes of a different recording.
    pub fn read_at(&mut self, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file_at(position)?.read(buffer)?;
        self.len().map(|_| read)
    }

    /// Returns whether the file was deleted, replaced or overwritten. This method checks only which file is
    /// at the path now. It reports an overwrite only after [`len`](Self::len), which checks the contents,
    /// has found one.
    pub fn change(&self) -> Option<FileChange> {
        if self.is_written_over {
            return Some(FileChange::WrittenOver);
        }
        // Open the path only if it is a regular file, since opening a named pipe blocks until it has a
        // writer.
        let is_same = fs::metadata(&self.path)
            .and_then(|found| Ok(found.is_file() && Handle::from_path(&self.path)? == self.handle));
        match is_same {
            Ok(false) => Some(FileChange::Replaced),
            Err(error) if error.kind() == ErrorKind::NotFound => Some(FileChange::Deleted),
            Ok(true) | Err(_) => None,
        }
    }

    /// Reads the first `KEPT_BYTES` of the file, and the `KEPT_BYTES` that end at offset `len`. Neither
    /// goes beyond `len`.
    fn ends_at(&self, len: u64) -> io::Result<[Vec<u8>; 2]> {
        let kept = len.min(KEPT_BYTES);
        let mut ends = [Vec::new(), Vec::new()];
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
