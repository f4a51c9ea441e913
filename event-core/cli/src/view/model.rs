//! What the user has chosen.

mod reading;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use event_core::Limits;

use self::reading::{ReadJob, ReadResult};
use super::axis::Axis;
use super::follow::Follow;
use super::read::bytes::Bytes;
use super::read::files::Files;
use super::read::page::{Page, PageRequest};
use super::read::scan;
use super::read::search::{Direction, Place, Target};
use super::read::state::{StatePage, StateRequest};
use super::read::tally::Histogram;
use super::read::text::{Needle, line};
use super::read::worker::Worker;
use super::selection::Selection;

#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Timeline,
    Events,
}

#[derive(PartialEq)]
pub enum ViewMode {
    Browse,
    GoTo(String),
    Find(String),
    Help {
        scroll: usize,
    },
    /// One text fills the screen, from its byte `start`.
    Opened {
        subject: Subject,
        start: usize,
        scroll: usize,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// The chosen one.
    Event,
    /// At the checkpoint at or before the chosen frame.
    State,
}

/// What the last drawing had room for.
#[derive(Default)]
pub struct Viewport {
    pub columns: u16,
    /// The lines of the list that the arrows move in.
    pub lines: usize,
    pub event_lines: usize,
    pub top_kind: usize,
    pub top_row: usize,
}

pub struct Viewer {
    pub files: Arc<Files>,
    pub place: Place,
    pub selection: Selection,
    /// The frames in a column, unless all frames are on view.
    pub zoom: Option<u64>,
    pub pane: Pane,
    pub mode: ViewMode,
    pub needle: Option<Needle>,
    /// Shown until the next key.
    pub message: Option<String>,
    pub viewport: Viewport,
    pub search: Option<(Target, Direction)>,
    follow: Follow,
    /// That of the files, as of the reader's and the counter's last questions. A newer one waits for
    /// their answers, or a file that keeps growing would cancel every job.
    revision: u64,
    counted_revision: u64,
    page: Option<(PageRequest, Page)>,
    state: Option<(StateRequest, StatePage)>,
    close_up: Option<((Axis, u64), Vec<Histogram>)>,
    /// Pages and searches share their readers, since each reader may hold a large frame.
    reader: Worker<ReadJob, ReadResult>,
    counter: Worker<(Axis, u64), Vec<Histogram>>,
}

impl Viewer {
    pub fn open(named_paths: Vec<(&Path, String)>, limits: Limits) -> Result<Self> {
        let files = Arc::new(Files::open(named_paths, limits)?);
        files.files.iter().cloned().try_for_each(scan::start)?;
        let shared_start = files.files.iter().map(|file| file.start).max();
        Ok(Self {
            place: Place { frame: shared_start.unwrap_or(0), ..Place::default() },
            selection: Selection::new(files.kinds.clone()),
            zoom: None,
            pane: Pane::Timeline,
            mode: ViewMode::Browse,
            needle: None,
            message: None,
            viewport: Viewport::default(),
            search: files.is_pair().then_some((Target::Difference, Direction::FromHere)),
            follow: if files.is_pair() { Follow::No } else { Follow::IfAtEnd },
            revision: 0,
            counted_revision: 0,
            state: None,
            page: None,
            close_up: None,
            reader: reading::reader(&files)?,
            counter: reading::counter(files.clone())?,
            files,
        })
    }

    /// Starts over with the files that have those names now.
    pub fn reopen(&mut self) {
        let files = &self.files.files;
        if files.iter().any(|file| matches!(*file.bytes, Bytes::Pipe(_))) {
            self.message = Some("a pipe cannot be opened again".to_owned());
            return;
        }
        let named_paths = files.iter().map(|file| (file.path.as_path(), file.name.clone()));
        match Self::open(named_paths.collect(), files[0].limits) {
            Ok(viewer) => *self = viewer,
            Err(error) => self.message = Some(line(format_args!("{error:#}"))),
        }
    }

    /// While the scan runs, this may be a frame that it has not found yet.
    pub fn go_to(&mut self, frame: u64) {
        self.place = Place { frame: frame.max(self.files.start), ..Place::default() };
        (self.search, self.follow) = (None, Follow::IfAtEnd);
        if frame < self.files.start {
            self.message = Some(format!("the first frame is {}", self.files.start));
        }
    }

    pub fn go_to_end(&mut self) {
        self.go_to(self.files.last());
        self.follow = Follow::from_now(&self.files);
    }

    pub fn look_for(&mut self, target: Target, direction: Direction) {
        (self.search, self.follow) = (Some((target, direction)), Follow::No);
    }

    /// The frame then stays, however the file grows.
    pub fn choose_row(&mut self, row: usize) {
        self.follow = Follow::No;
        self.set_row(row);
    }

    fn set_row(&mut self, row: usize) {
        let row = self.page().map_or(row, |page| row.min(page.len.saturating_sub(1)));
        if row != self.place.row {
            self.place = Place { row, offset: 0, ..self.place };
        }
        if let (Pane::Events, Some(row)) = (self.pane, self.row(row)) {
            self.selection.chosen = self.selection.row_of(row.kind);
        }
    }

    /// Moves to the events, and to those of the chosen type if the frame has any.
    pub fn enter_events(&mut self) {
        self.pane = Pane::Events;
        let (chosen, row) = (self.selection.chosen, self.row(self.place.row));
        let is_there = row.is_none_or(|row| self.selection.row_of(row.kind) == chosen);
        let has_any =
            self.page().and_then(|page| page.counts.get(chosen)).is_some_and(|it| *it != [0; 2]);
        if is_there || !has_any || self.selection.is_chosen_hidden() {
            self.set_row(self.place.row);
        } else {
            self.search = Some((Target::Kind(chosen), Direction::FromHere));
        }
    }

    /// As for [`Selection::hide`].
    pub fn hide(&mut self, is_hidden: impl Fn(bool, bool) -> bool) {
        self.selection.hide(is_hidden);
        // The type stays chosen, so that the same key brings it back.
        self.pane = Pane::Timeline;
        self.set_row(0);
    }

    pub fn zoom_in(&mut self) {
        self.zoom = Some(self.axis().span.div_ceil(3).next_power_of_two());
    }

    pub fn zoom_out(&mut self) {
        self.zoom = self.zoom.and_then(|span| span.checked_mul(2));
        self.zoom = self.zoom.filter(|&span| span == self.axis().span);
    }
}
