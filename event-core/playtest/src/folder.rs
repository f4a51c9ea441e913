//! The folder of `keep_in`. Its files are ordinary recordings, and the start of a name says what one is for.
//!
//! The rest of a name is a hash of the file's bytes, so two folders are merged by copying one into the other.

mod trace;

use std::fmt::Display;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::TempPath;

pub use self::trace::Trace;
use crate::error::PlaytestError;
use crate::sync::lock;

/// A play that failed. So is any recording whose name starts in none of these ways.
pub const FAILURE: &str = "failure-";
/// A play that ended the process, and so is tried in a child process first.
pub const ABORT: &str = "abort-";
/// One of the plays that got furthest.
pub const PLAY: &str = "play-";
/// What one thread is playing now, or was playing when its process ended.
pub const RUNNING: &str = "running-";
const EXTENSION: &str = "evlog";

pub struct Folder {
    pub path: PathBuf,
    /// The files of this playtest's traces, which are deleted as they are dropped.
    traces: Mutex<Vec<TempPath>>,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, PlaytestError> {
        fs::create_dir_all(path).map_err(error_at(path))?;
        Ok(Self { path: path.canonicalize().map_err(error_at(path))?, traces: Mutex::default() })
    }

    /// The recordings of one sort, in the order of their names.
    pub fn files(&self, sort: &str) -> Result<Vec<PathBuf>, PlaytestError> {
        let mut paths = Vec::new();
        for entry in fs::read_dir(&self.path).map_err(error_at(&self.path))? {
            let entry = entry.map_err(error_at(&self.path))?;
            let (path, name) = (entry.path(), entry.file_name());
            let starts = |sort: &&str| name.as_encoded_bytes().starts_with(sort.as_bytes());
            let own_sort = [ABORT, PLAY, RUNNING].into_iter().find(starts).unwrap_or(FAILURE);
            if own_sort == sort && path.extension().is_some_and(|it| it == EXTENSION) {
                paths.push(path);
            }
        }
        paths.sort();
        Ok(paths)
    }

    /// The file appears whole or not at all, since another playtest may be reading the folder.
    pub fn write(&self, sort: &str, recording: &[u8]) -> Result<PathBuf, PlaytestError> {
        let hash = xxhash_rust::xxh3::xxh3_64(recording);
        let path = self.path.join(format!("{sort}{hash:016x}.{EXTENSION}"));
        let create = |path: &Path| fs::File::create_new(path);
        let write = || {
            let mut file = tempfile::Builder::new().make_in(&self.path, create)?;
            file.write_all(recording)?;
            file.into_temp_path().persist(&path).map_err(|error| error.error)
        };
        write().map_err(error_at(&path)).map(|()| path)
    }

    /// A playtest's threads end in their own time, which may be after the process.
    pub fn remove_own_traces(&self) {
        lock(&self.traces).clear();
    }
}

pub fn error_at<E: Display>(path: &Path) -> impl Fn(E) -> PlaytestError + use<E> {
    let path = path.to_owned();
    move |error| PlaytestError::Folder { path: path.clone(), cause: error.to_string() }
}
