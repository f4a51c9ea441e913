//! The one or two recordings on view.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Context, Result};
use event_core::Limits;
use event_core::inspect::Reader;

use super::bytes::{Bytes, RecordingCursor};
use super::outline::FileOutline;
use super::tally::Histogram;
use super::text::line;
use super::worker::Control;
use crate::kinds::{self, Count, EventKind, TypeKinds};

pub struct Files {
    pub files: Vec<Arc<File>>,
    pub kinds: Arc<[EventKind]>,
    /// The first frame of either.
    pub start: u64,
}

pub struct File {
    pub path: PathBuf,
    pub name: String,
    pub metadata: String,
    pub start: u64,
    /// For each type in this file's schema.
    pub kinds: Vec<TypeKinds>,
    pub bytes: Arc<Bytes>,
    /// How far into the bytes the scan is.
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

        let (kinds, places) = kinds::of(&Vec::from_iter(opened.iter().map(|(reader, _)| reader)));
        let start = opened.iter().map(|(reader, _)| reader.frames()).min().unwrap_or(0);
        let files = named_paths.into_iter().zip(opened).zip(places);
        let files = files.map(|(((path, name), (reader, bytes)), places)| {
            let metadata = reader.metadata().iter().map(|(key, value)| format!("{key}={value}"));
            Arc::new(File {
                path: path.to_owned(),
                name,
                metadata: line(metadata.collect::<Vec<_>>().join(" ")),
                start: reader.frames(),
                kinds: places,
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

    /// It rises whenever what was read near the end may be out of date.
    pub fn revision(&self) -> u64 {
        self.files.iter().map(|file| file.outline().revision).sum()
    }

    /// The frame after the last whole one so far.
    pub fn end(&self) -> u64 {
        self.files.iter().map(|file| file.outline().end).max().unwrap_or(0)
    }

    /// The last frame that is known so far.
    pub fn last(&self) -> u64 {
        let extents = self.files.iter().map(|file| file.outline().extent());
        extents.max().unwrap_or(0).saturating_sub(1).max(self.start)
    }

    /// The last frame, if what is left to scan is like the rest.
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

    /// Replaces `counts` with those of the frame that `reader` holds, and returns the bytes of its
    /// events, unless it is no packet.
    pub fn count(
        &self,
        reader: &Reader<RecordingCursor>,
        counts: &mut Vec<Count>,
    ) -> Option<usize> {
        counts.clear();
        let blocks = reader.blocks().ok()?;
        // An event that cannot be read says so in its row.
        blocks.iter().for_each(|block| _ = self.kinds[block.index()].count(block, counts));
        Some(blocks.iter().map(|block| block.bytes()).sum())
    }

    /// The share that has been scanned, until the first scan ends.
    pub fn progress(&self) -> Option<f64> {
        let FileOutline { is_complete, has_grown, .. } = *self.outline();
        let len = self.bytes.len().ok().filter(|_| !is_complete && !has_grown)?;
        Some(self.scanned.load(Relaxed).max(1) as f64 / len.max(1) as f64)
    }
}
