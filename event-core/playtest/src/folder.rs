//! The folder of `keep_in`. Its files are ordinary recordings, with names such as
//! `play-0123456789abcdef.evlog`.
//!
//! The prefix says what a file is for. The digits are a hash of the file's bytes (or random, for a
//! `running-` file), so two folders can be merged by copying one into the other. The submodule `trace`
//! writes the `running-` files.

mod trace;

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use event_core::inspect;
use parking_lot::Mutex;
use tempfile::{Builder, TempPath};

pub use self::trace::PlayTrace;
use crate::error::{PlaytestError, PlaytestResult};

/// The prefix of a file with a play that failed. Any recording that the user adds is treated like these
/// files.
pub const FAILURE: &str = "failure-";
/// The prefix of a file with a play that aborted the process. Such a play is tried in a child process
/// first.
pub const ABORT: &str = "abort-";
/// The prefix of a file with one of the plays that got furthest.
pub const PLAY: &str = "play-";
/// The prefix of a file with the play that one thread is running, or was running when its process ended.
pub const RUNNING: &str = "running-";
const EXTENSION: &str = "evlog";

pub struct Folder {
    pub path: PathBuf,
    /// The paths of the `running-` files that this playtest writes, and of their `.input` files. Dropping a
    /// `TempPath` deletes its file.
    traces: Mutex<Vec<TempPath>>,
}

impl Folder {
    pub fn open(path: &Path) -> PlaytestResult<Self> {
        fs::create_dir_all(path).map_err(error_at(path))?;
        Ok(Self { path: path.canonicalize().map_err(error_at(path))?, traces: Mutex::default() })
    }

    /// Returns the paths of the recordings of one sort, ordered by name. `sort` is one of the prefixes,
    /// such as `FAILURE`.
    pub fn files(&self, sort: &str) -> PlaytestResult<Vec<PathBuf>> {
        let entries = fs::read_dir(&self.path).and_then(|entries| entries.collect());
        let entries: Vec<_> = entries.map_err(error_at(&self.path))?;
        let mut paths = Vec::from_iter(entries.iter().map(fs::DirEntry::path));
        paths.retain(|path| sort_of(path) == Some(sort));
        paths.sort();
        Ok(paths)
    }

    /// Writes a recording under a name that starts with the prefix `sort`, and returns its path. It writes
    /// a temporary file and then renames it, so that another playtest which reads the folder never sees
    /// half a file.
    pub fn write(&self, sort: &str, recording: &[u8]) -> PlaytestResult<PathBuf> {
        let path = self.path.join(file_name(sort, xxhash_rust::xxh3::xxh3_64(recording)));
        let write = || {
            let mut file = Builder::new().make_in(&self.path, |it| File::create_new(it))?;
            file.write_all(recording)?;
            file.into_temp_path().persist(&path).map_err(|error| error.error)
        };
        write().map_err(error_at(&path)).map(|()| path)
    }

    /// Deletes this playtest's `running-` files. This cannot be left to the worker threads, because the
    /// process may exit before they have finished.
    pub fn remove_own_traces(&self) {
        self.traces.lock().clear();
    }
}

fn file_name(sort: &str, hash: u64) -> String {
    format!("{sort}{hash:016x}.{EXTENSION}")
}

/// Returns the prefix that says how to treat a file, or `None` if the file is to be ignored.
///
/// A file counts as `ABORT`, `PLAY` or `RUNNING` only if its name has exactly the form that a playtest
/// writes, because a playtest deletes some of those files. Any other recording counts as a `FAILURE`.
fn sort_of(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?.to_string_lossy();
    let hash = name.split(['-', '.']).nth(1).and_then(|it| u64::from_str_radix(it, 16).ok());
    let is_own = |sort: &&str| hash.is_some_and(|hash| name == file_name(sort, hash));
    // Skip hidden files, which may be temporary files that another playtest is still writing.
    let is_added = || !name.starts_with('.') && path.is_file() && is_recording(path);
    [ABORT, PLAY, RUNNING].into_iter().find(is_own).or_else(|| is_added().then_some(FAILURE))
}

/// Returns whether a file has the extension of a recording, or starts with a recording's first bytes. The
/// extension alone is enough, so that a recording whose start is damaged causes an error and is not
/// silently skipped.
fn is_recording(path: &Path) -> bool {
    let mut start = Vec::new();
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
        || File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok()
            && inspect::is_recording(&start)
}

/// Returns a function for `map_err` that turns an error into a `PlaytestError::Folder` about `path`.
pub fn error_at<E: Display>(path: &Path) -> impl Fn(E) -> PlaytestError + use<E> {
    let path = path.to_owned();
    move |error| PlaytestError::Folder { path: path.clone(), cause: error.to_string() }
}
