//! The folder of `keep_in`. Its files are ordinary recordings, and a playtest names its own as in
//! `play-0123456789abcdef.evlog`.
//!
//! The start says what a file is for. The digits are a hash of its bytes, so two folders are merged by copying
//! one into the other.

mod trace;

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use event_core::inspect;
use parking_lot::Mutex;
use tempfile::{Builder, TempPath};

pub use self::trace::Trace;
use crate::error::{PlaytestError, Result};

/// A play that failed. So is any recording that the user has added.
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
    pub fn open(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).map_err(error_at(path))?;
        Ok(Self { path: path.canonicalize().map_err(error_at(path))?, traces: Mutex::default() })
    }

    /// The recordings of one sort, in the order of their names.
    pub fn files(&self, sort: &str) -> Result<Vec<PathBuf>> {
        let entries = fs::read_dir(&self.path).and_then(|entries| entries.collect());
        let entries: Vec<_> = entries.map_err(error_at(&self.path))?;
        let mut paths = Vec::from_iter(entries.iter().map(fs::DirEntry::path));
        paths.retain(|path| sort_of(path) == Some(sort));
        paths.sort();
        Ok(paths)
    }

    /// The file appears whole or not at all, since another playtest may be reading the folder.
    pub fn write(&self, sort: &str, recording: &[u8]) -> Result<PathBuf> {
        let path = self.path.join(file_name(sort, xxhash_rust::xxh3::xxh3_64(recording)));
        let write = || {
            let mut file = Builder::new().make_in(&self.path, |it| File::create_new(it))?;
            file.write_all(recording)?;
            file.into_temp_path().persist(&path).map_err(|error| error.error)
        };
        write().map_err(error_at(&path)).map(|()| path)
    }

    /// A playtest's threads end in their own time, which may be after the process.
    pub fn remove_own_traces(&self) {
        self.traces.lock().clear();
    }
}

fn file_name(sort: &str, hash: u64) -> String {
    format!("{sort}{hash:016x}.{EXTENSION}")
}

/// A playtest deletes some of its own files, so only a name of exactly its own form counts as one.
fn sort_of(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?.to_string_lossy();
    let hash = name.split(['-', '.']).nth(1).and_then(|it| u64::from_str_radix(it, 16).ok());
    let is_own = |sort: &&str| hash.is_some_and(|hash| name == file_name(sort, hash));
    // A hidden file may be one that another playtest is still writing.
    let is_added = || !name.starts_with('.') && path.is_file() && is_recording(path);
    [ABORT, PLAY, RUNNING].into_iter().find(is_own).or_else(|| is_added().then_some(FAILURE))
}

/// The extension counts too, so that a recording with a damaged start is an error, and is not passed over.
fn is_recording(path: &Path) -> bool {
    let mut start = Vec::new();
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
        || File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok()
            && inspect::is_recording(&start)
}

pub fn error_at<E: Display>(path: &Path) -> impl Fn(E) -> PlaytestError + use<E> {
    let path = path.to_owned();
    move |error| PlaytestError::Folder { path: path.clone(), cause: error.to_string() }
}
