//! The one or two recordings that the viewer has open, and what all its threads know about them.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Context, Result};
use event_core::Limits;
use event_core::inspect::Reader;

use super::bytes::{Bytes, RecordingCursor};
use super::histogram::Histogram;
use super::outline::FileOutline;
use super::text::line;
use super::worker::Control;
use crate::kinds::{self, Count, EventKind, TypeKinds};

pub struct Files {
    pub files: Vec<Arc<File>>,
    /// The event types and variants of all the files together.
    pub kinds: Arc<[EventKind]>,
    /// The number of the earliest frame in any of the files.
    pub start: u64,
}

pub struct File {
    pub path: PathBuf,
    pub name: String,
    pub metadata: String,
    pub start: u64,
    /// For each event type in this file's schema, the indices of the type and of its variants in
    /// `Files::kinds`, the list that all the files share.
    pub kinds: Vec<TypeKinds>,
    pub bytes: Arc<Bytes>,
    /// The byte offset that the scan thread has reached in this file.
    pub scanned: Arc<AtomicU64>,
    pub limits: Limits,
    outline: Mutex<FileOutline>,
}

impl Files {
    pub fn open(named_paths: Vec<(&Path, String)>, limits: Limits) -> Result<Self> {
        let open = |path| -> Result<_> {
            let bytes = Arc::new(Bytes::open(path)?);
            let (position, control) = Default::default();
            Ok((Reader::new(RecordingCursor { bytes: bytes.clone(), position, control })?, bytes))
        };
        let opened = named_paths.iter().map(|(path, name)| open(path).context(name.clone()));
        let opened = opened.collect::<Result<Vec<_>>>()?;

        let (kinds, type_kinds) =
            kinds::of(&Vec::from_iter(opened.iter().map(|(reader, _)| reader)));
        let start = opened.iter().map(|(reader, _)| reader.frames()).min().unwrap_or(0);
        let files = named_paths.into_iter().zip(opened).zip(type_kinds);
        let files = files.map(|(((path, name), (reader, bytes)), type_kinds)| {
            let metadata = reader.metadata().iter().map(|(key, value)| format!("{key}={value}"));
            Arc::new(File {
                path: path.to_owned(),
                name,
                metadata: line(metadata.collect::<Vec<_>>().join(" ")),
                start: reader.frames(),
                kinds: type_kinds,
                bytes,
                scanned: Arc::default(),
                limits,
                outline: FileOutline::new(Histogram::whole(start, kinds.len()), reader.bookmark())
                    .into(),
            })
        });
        Ok(Self { files: files.collect(), kinds: kinds.into(), start })
    }

    pub fn is_pair(&self) -> bool {
        self.files.len() == 2
    }

    pub fn is_scanned(&self) -> bool {
        self.files.iter().all(|file| file.outline().is_complete)
    }

    /// Returns a counter that increases whenever a file changes, or its scan thread has read as far as it
    /// can. Anything that was read near the end of a file while the counter was lower may be out of date.
    pub fn revision(&self) -> u64 {
        self.files.iter().map(|file| file.outline().revision).sum()
    }

    /// Returns one more than the highest frame number that has been read so far, in any of the files.
    pub fn end(&self) -> u64 {
        self.files.iter().map(|file| file.outline().end).max().unwrap_or(0)
    }

    /// Returns the last frame that the user can go to so far, in any of the files. Damage at the end of a
    /// file counts as an extra frame.
    pub fn last(&self) -> u64 {
        let extents = self.files.iter().map(|file| file.outline().extent());
        extents.max().unwrap_or(0).saturating_sub(1).max(self.start)
    }

    /// Estimates the number of the last frame while the scan is running, by assuming that the rest of
    /// each file has as many frames for each byte as the part scanned so far.
    pub fn likely_last(&self) -> u64 {
        let guess = |file: &Arc<File>| {
            let share = file.progress()?;
            let frames = (file.outline().end - file.start) as f64 / share;
            Some(file.start.saturating_add(frames as u64))
        };
        self.files.iter().filter_map(guess).fold(self.last(), u64::max)
    }
}

impl File {
    pub fn reader(
        &self,
        position: Arc<AtomicU64>,
        control: Arc<Control>,
    ) -> Result<Reader<RecordingCursor>> {
        let reader = Reader::new(RecordingCursor { bytes: self.bytes.clone(), position, control });
        Ok(reader.with_context(|| self.name.clone())?.with_limits(self.limits))
    }

    pub fn outline(&self) -> MutexGuard<'_, FileOutline> {
        self.outline.lock().unwrap()
    }

    /// Counts the events of the frame that `reader` has just read, by type and variant, and replaces
    /// `counts` with the result. Returns the encoded size of those events, or `None` if the recorder
    /// refused the frame or its bytes cannot be split into a block for each type.
    pub fn count(
        &self,
        reader: &Reader<RecordingCursor>,
        counts: &mut Vec<Count>,
    ) -> Option<usize> {
        counts.clear();
        let blocks = reader.blocks().ok()?;
        // Ignore an event that cannot be decoded. Its error is shown in its row when the frame is
        // viewed.
        blocks.iter().for_each(|block| _ = self.kinds[block.index()].count(block, counts));
        Some(blocks.iter().map(|block| block.bytes()).sum())
    }

    /// Returns the fraction of the file's bytes that has been scanned, or `None` once the first scan
    /// has ended.
    pub fn progress(&self) -> Option<f64> {
        let FileOutline { is_complete, has_grown, .. } = *self.outline();
        let len = self.bytes.len().ok().filter(|_| !is_complete && !has_grown)?;
        Some(self.scanned.load(Relaxed).max(1) as f64 / len.max(1) as f64)
    }
}
