//! The viewer's state: what the user has chosen, and what has been read for the screen. This file has
//! the changes that keys make. `reading` exchanges jobs and results with the threads that read the
//! files.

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
use super::read::histogram::Histogram;
use super::read::page::{Page, PageRequest};
use super::read::scan;
use super::read::search::{Direction, Place, Target};
use super::read::state::{StatePage, StateRequest};
use super::read::text::{Needle, line};
use super::read::worker::Worker;
use super::selection::Selection;

#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Timeline,
    Events,
}

/// What the viewer is showing, which also decides what the keys do.
#[derive(PartialEq)]
pub enum ViewMode {
    Browse,
    /// The user is typing a frame number.
    GoTo(String),
    /// The user is typing a text to search for.
    Find(String),
    Help {
        scroll: usize,
    },
    /// An event or a state fills the screen. Its text is loaded one part at a time: `start` is the byte
    /// offset of the current part, and `scroll` is the first visible line of that part.
    Opened {
        subject: Subject,
        start: usize,
        scroll: usize,
    },
}

/// What is shown when one text fills the screen.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// The event in the chosen row.
    Event,
    /// The game's state at the last checkpoint at or before the chosen frame.
    State,
}

/// The sizes and scroll positions of the panes, as of the last time that the screen was drawn.
#[derive(Default)]
pub struct Viewport {
    /// The width of the timeline's bar charts, in terminal columns.
    pub columns: u16,
    /// The height of the list that has the focus, which is how far Page Up and Page Down move.
    pub lines: usize,
    pub event_lines: usize,
    pub top_kind: usize,
    pub top_row: usize,
}

pub struct Viewer {
    pub files: Arc<Files>,
    pub place: Place,
    pub selection: Selection,
    /// The number of frames in a column of the timeline, or `None` to fit all frames on the screen.
    pub zoom: Option<u64>,
    pub pane: Pane,
    pub mode: ViewMode,
    /// The text that was last searched for. Its matches are highlighted.
    pub needle: Option<Needle>,
    /// A message for the bottom line of the screen. The next key press clears it.
    pub message: Option<String>,
    pub viewport: Viewport,
    /// The search that is in progress, if any.
    pub search: Option<(Target, Direction)>,
    follow: Follow,
    /// The value of the change counter `Files::revision` that goes into the `reader` thread's jobs, so that
    /// the frame is read again after a file changes. A changed job cancels the running one, so this is
    /// updated only while that thread is idle. Otherwise a file that keeps growing would cancel every job.
    revision: u64,
    /// The value of the change counter `Files::revision` that goes into the `counter` thread's jobs, so
    /// that events are counted again after a file changes. A changed job cancels the running one, so this
    /// is updated only while that thread is idle. Otherwise a file that keeps growing would cancel every
    /// job.
    counted_revision: u64,
    page: Option<(PageRequest, Page)>,
    state: Option<(StateRequest, StatePage)>,
    /// Each file's event counts for the zoomed-in timeline, as the `counter` thread last returned them,
    /// with the axis and the value of `Files::revision` that they were counted for.
    close_up: Option<((Axis, u64), Vec<Histogram>)>,
    /// The thread that reads a frame's events, reads a checkpoint's game state, and runs searches. One
    /// thread does all three so that they share one reader for each file, since each reader may hold a
    /// large frame in memory.
    reader: Worker<ReadJob, ReadResult>,
    /// The thread that counts events again when the timeline is zoomed in so far that the whole-file
    /// histograms are too coarse for it.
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

    /// Opens the same paths again and resets the viewer, to show files that were replaced or
    /// overwritten.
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

    /// Makes `frame` the frame on display, and cancels any search. While the files are still being read in
    /// the background, it may be a frame that has not been reached yet.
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

    /// Chooses a row in the list of events. The viewer stops following the end of a growing file, so
    /// that the chosen event stays on the screen.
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

    /// Moves the focus to the list of events. If the frame has events of the type or variant that is
    /// chosen in the timeline, the selection moves to the first of them, unless it is on one already.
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

    /// Hides or shows the events of each type and variant, as `is_hidden` decides. It is called for each
    /// type or variant with two flags: whether that one is selected in the timeline, and whether it is hidden now.
    pub fn hide(&mut self, is_hidden: impl Fn(bool, bool) -> bool) {
        self.selection.hide(is_hidden);
        // Move the focus to the timeline first. With the focus on the events, `set_row` would select the
        // type of the event in row 0. The type that was just hidden must stay selected, so that pressing
        // the same key shows it again.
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
