//! The one or two recordings on view. A *kind* is a type's place among the names of both.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Context, Result};
use event_core::Limits;
use event_core::inspect::Reader;

use super::bytes::{Bytes, Cursor};
use super::outline::Outline;
use super::tally::Tally;
use super::text::line;
use super::worker::Control;

pub struct Files {
    pub files: Vec<Arc<File>>,
    /// The name of each kind, as the files have it.
    pub names: Vec<String>,
    /// The first frame of either.
    pub start: u64,
}

pub struct File {
    pub name: String,
    pub metadata: String,
    pub start: u64,
    /// The kind of each type in this file's schema.
    pub kinds: Vec<usize>,
    pub bytes: Arc<Bytes>,
    /// How far into the bytes the scan is.
    pub scanned: Arc<AtomicU64>,
    limits: Limits,
    outline: Mutex<Outline>,
}

impl Files {
    pub fn open(named_paths: Vec<(&Path, String)>, limits: Limits) -> Result<Self> {
        let open = |path| -> Result<_> {
            let bytes = Bytes::open(path)?;
            let (position, control) = Default::default();
            Ok((Reader::new(Cursor { bytes: bytes.clone(), position, control })?, bytes))
        };
        let opened = named_paths.iter().map(|(path, name)| open(path).context(name.clone()));
        let opened = opened.collect::<Result<Vec<_>>>()?;

        let names: BTreeSet<_> = opened.iter().flat_map(|(it, _)| it.event_names()).collect();
        let names: Vec<_> = names.into_iter().map(str::to_owned).collect();
        let start = opened.iter().map(|(reader, _)| reader.frames()).min().unwrap_or(0);
        let kind = |name: &str| names.partition_point(|other| other.as_str() < name);
        let files = named_paths.into_iter().zip(opened).map(|((_, name), (reader, bytes))| {
            let metadata = reader.metadata().iter().map(|(key, value)| format!("{key}={value}"));
            Arc::new(File {
                name,
                metadata: line(metadata.collect::<Vec<_>>().join(" ")),
                start: reader.frames(),
                kinds: reader.event_names().map(kind).collect(),
                bytes,
                scanned: Arc::default(),
                limits,
                outline: Outline::new(Tally::whole(start, names.len()), reader.bookmark()).into(),
            })
        });
        Ok(Self { files: files.collect(), names, start })
    }

    pub fn is_pair(&self) -> bool {
        self.files.len() == 2
    }

    pub fn is_scanned(&self) -> bool {
        self.files.iter().all(|file| file.outline().is_complete)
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
    ) -> Result<Reader<Cursor>> {
        let reader = Reader::new(Cursor { bytes: self.bytes.clone(), position, control });
        Ok(reader.with_context(|| self.name.clone())?.with_limits(self.limits))
    }

    pub fn outline(&self) -> MutexGuard<'_, Outline> {
        self.outline.lock().unwrap()
    }

    /// The share that has been scanned, until the scan ends.
    pub fn progress(&self) -> Option<f64> {
        let len = self.bytes.len().ok().filter(|_| !self.outline().is_complete)?;
        Some(self.scanned.load(Relaxed).max(1) as f64 / len.max(1) as f64)
    }
}
