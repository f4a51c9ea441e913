//! What the user has chosen, and what has been read to show it.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use event_core::Limits;

use super::axis::Axis;
use super::read::files::Files;
use super::read::frames::{Frames, Side};
use super::read::page::{self, Page, Request, Row};
use super::read::scan;
use super::read::search::{Direction, Place, Search, Target};
use super::read::tally::Tally;
use super::read::text::{Needle, line};
use super::read::worker::{Control, Worker};

/// Rows are read in runs of this many, so that scrolling seldom waits.
const RUN: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Timeline,
    Events,
}

#[derive(PartialEq)]
pub enum Mode {
    Browse,
    GoTo(String),
    Find(String),
    Help {
        scroll: usize,
    },
    /// The chosen event fills the screen, from the byte `start` of its text.
    Event {
        start: usize,
        scroll: usize,
    },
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

#[derive(Clone, PartialEq)]
enum Question {
    Page(Request),
    Search(Search),
}

enum Answer {
    Page(Page),
    Found(Option<Place>),
}

pub struct Viewer {
    pub files: Arc<Files>,
    pub place: Place,
    pub kind: usize,
    pub hidden: Vec<bool>,
    /// The frames in a column, unless all frames are on view.
    pub zoom: Option<u64>,
    pub pane: Pane,
    pub mode: Mode,
    pub needle: Option<Needle>,
    /// Shown until the next key.
    pub message: Option<String>,
    pub viewport: Viewport,
    pub search: Option<(Target, Direction)>,
    /// Whether the last frame stays chosen as the scan finds more.
    follows_end: bool,
    page: Option<(Request, Page)>,
    close_up: Option<(Axis, Vec<Tally>)>,
    /// Pages and searches share their readers, since each reader may hold a large frame.
    reader: Worker<Question, Answer>,
    counter: Worker<Axis, Vec<Tally>>,
}

impl Viewer {
    pub fn open(named_paths: Vec<(&Path, String)>, limits: Limits) -> Result<Self> {
        let files = Arc::new(Files::open(named_paths, limits)?);
        files.files.iter().cloned().try_for_each(scan::start)?;
        let mut frames = Frames::open(&files, Arc::default())?;
        let reader = Worker::spawn(frames.control.clone(), move |question| match question {
            Question::Page(request) => Answer::Page(page::read(&mut frames, &request)),
            Question::Search(search) => Answer::Found(search.run(&mut frames)),
        })?;
        let shared_start = files.files.iter().map(|file| file.start).max();
        Ok(Self {
            place: Place { frame: shared_start.unwrap_or(0), ..Place::default() },
            kind: 0,
            hidden: vec![false; files.names.len()],
            zoom: None,
            pane: Pane::Timeline,
            mode: Mode::Browse,
            needle: None,
            message: None,
            viewport: Viewport::default(),
            search: files.is_pair().then_some((Target::Difference, Direction::FromHere)),
            follows_end: false,
            page: None,
            close_up: None,
            reader,
            counter: counter(files.clone())?,
            files,
        })
    }

    /// Asks for what the screen lacks, and gives each new question `patience` to be answered in.
    /// Returns whether the screen will change with no key.
    pub fn update(&mut self, patience: Duration) -> bool {
        let is_scanned = self.files.is_scanned();
        let last = self.files.last();
        if self.follows_end {
            self.place.frame = last;
            self.follows_end = !is_scanned;
        } else if is_scanned && self.place.frame > last {
            self.place = Place { frame: last, ..Place::default() };
            self.message = Some(format!("the last frame is {last}"));
        }
        loop {
            self.reader.ask(self.question());
            match self.reader.answer(patience) {
                Some((Question::Page(request), Answer::Page(page))) => {
                    self.page = Some((request, page));
                    self.choose_row(self.place.row);
                }
                Some((Question::Search(search), Answer::Found(found))) => {
                    self.arrive(search, found);
                }
                _ => break,
            }
        }
        let wanted = self.axis().close_up(&self.files);
        self.counter.ask(wanted.filter(|&wanted| self.close_up(wanted).is_none()));
        self.close_up = self.counter.answer(patience).or(self.close_up.take());
        !is_scanned || self.reader.is_busy() || self.counter.is_busy()
    }

    /// A search waits for the page that it starts from, so that there is something to look at.
    fn question(&self) -> Option<Question> {
        let (run, reach) = (self.place.row / RUN * RUN, self.viewport.event_lines.max(RUN));
        let request = Request {
            frame: self.place.frame,
            hidden: self.hidden.clone(),
            rows: run.saturating_sub(reach)..run.saturating_add(RUN + reach),
            opened: match self.mode {
                Mode::Event { start, .. } => Some((self.place.row, start)),
                _ => None,
            },
        };
        if self.page.as_ref().is_none_or(|(read, _)| *read != request) {
            return Some(Question::Page(request));
        }
        let (target, direction) = self.search.clone()?;
        Some(Question::Search(Search {
            target,
            direction,
            from: self.place,
            hidden: request.hidden,
        }))
    }

    fn arrive(&mut self, search: Search, found: Option<Place>) {
        self.search = None;
        let Some(place) = found else {
            self.message = Some(self.nothing_found(&search));
            return;
        };
        self.place = place;
        if place.offset >= usize::from(self.viewport.columns) / self.files.files.len() {
            self.message = (place.offset > 0).then(|| "Enter shows the match in full".to_owned());
        }
        if matches!(search.target, Target::Text(_) | Target::Difference) {
            self.pane = Pane::Events;
        }
    }

    fn nothing_found(&self, Search { target, direction, from, hidden }: &Search) -> String {
        let (what, is_text) = (self.describe(target), matches!(target, Target::Text(_)));
        let among = if is_text && hidden.contains(&true) { " in the types shown" } else { "" };
        match direction {
            Direction::Forwards => format!("no later {what}{among}"),
            Direction::Backwards => format!("no earlier {what}{among}"),
            Direction::FromHere if !is_text => {
                format!("the events are the same from frame {} to the end", from.frame)
            }
            Direction::FromHere if (from.frame, from.row) == (self.files.start, 0) => {
                format!("no {what}{among}")
            }
            Direction::FromHere => format!("no {what}{among} from here on; N looks backwards"),
        }
    }

    pub fn describe(&self, target: &Target) -> String {
        match target {
            Target::Text(needle) => format!("match for `{}`", line(&needle.text)),
            Target::Kind(kind) => line(&self.files.names[*kind]),
            Target::Checkpoint => "checkpoint".to_owned(),
            Target::Damage => "damage or refused frame".to_owned(),
            Target::Difference => "difference".to_owned(),
        }
    }

    /// The frame that the search has got to.
    pub fn search_progress(&self) -> u64 {
        self.reader.control.frame.load(Relaxed)
    }

    /// The chosen frame, once it has been read.
    pub fn page(&self) -> Option<&Page> {
        let (request, page) = self.page.as_ref()?;
        (request.frame == self.place.frame && request.hidden == self.hidden).then_some(page)
    }

    pub fn row(&self, row: usize) -> Option<&Row> {
        self.page()?.rows.get(row.checked_sub(self.page.as_ref()?.0.rows.start)?)
    }

    /// The chosen row, once the part of it from `start` has been read.
    pub fn opened_row(&self, start: usize) -> Option<&Row> {
        let is_read = self.page.as_ref()?.0.opened == Some((self.place.row, start));
        self.row(self.place.row).filter(|_| is_read)
    }

    pub fn axis(&self) -> Axis {
        Axis::new(&self.files, self.place.frame, self.zoom, self.viewport.columns)
    }

    /// A tally of each file along `axis`, once they have been counted.
    pub fn close_up(&self, axis: Axis) -> Option<&[Tally]> {
        self.close_up.as_ref().filter(|(counted, _)| *counted == axis).map(|(_, it)| &it[..])
    }

    /// While the scan runs, this may be a frame that it has not found yet.
    pub fn go_to(&mut self, frame: u64) {
        self.place = Place { frame: frame.max(self.files.start), ..Place::default() };
        (self.search, self.follows_end) = (None, false);
        if frame < self.files.start {
            self.message = Some(format!("the first frame is {}", self.files.start));
        }
    }

    pub fn go_to_end(&mut self) {
        self.go_to(self.files.last());
        self.follows_end = true;
    }

    pub fn look_for(&mut self, target: Target, direction: Direction) {
        (self.search, self.follows_end) = (Some((target, direction)), false);
    }

    pub fn choose_row(&mut self, row: usize) {
        let row = self.page().map_or(row, |page| row.min(page.len.saturating_sub(1)));
        if row != self.place.row {
            self.place = Place { row, offset: 0, ..self.place };
        }
        if let (Pane::Events, Some(row)) = (self.pane, self.row(row)) {
            self.kind = row.kind;
        }
    }

    /// Moves to the events, and to those of the chosen type if the frame has any.
    pub fn enter_events(&mut self) {
        self.pane = Pane::Events;
        let Some(page) = self.page() else { return };
        let rows = |kind: usize| match page.counts[kind] {
            [a, b] if !self.hidden[kind] => a.max(b),
            _ => 0,
        };
        let is_there = self.row(self.place.row).is_none_or(|row| row.kind == self.kind);
        let row = if is_there || rows(self.kind) == 0 {
            self.place.row
        } else {
            (0..self.kind).map(rows).fold(0, usize::saturating_add)
        };
        self.choose_row(row);
    }

    pub fn hide(&mut self, is_hidden: impl Fn(usize, bool) -> bool) {
        self.hidden.iter_mut().enumerate().for_each(|(kind, it)| *it = is_hidden(kind, *it));
        // The type stays chosen, so that the same key brings it back.
        self.pane = Pane::Timeline;
        self.choose_row(0);
    }

    pub fn zoom_in(&mut self) {
        self.zoom = Some(self.axis().span.div_ceil(3).next_power_of_two());
    }

    pub fn zoom_out(&mut self) {
        self.zoom = self.zoom.and_then(|span| span.checked_mul(2));
        self.zoom = self.zoom.filter(|&span| span == self.axis().span);
    }
}

fn counter(files: Arc<Files>) -> io::Result<Worker<Axis, Vec<Tally>>> {
    let control = Arc::<Control>::default();
    Worker::spawn(control.clone(), move |axis: Axis| {
        let frames = axis.start..axis.frames(axis.columns).start;
        let sides = files.files.iter().filter_map(|file| Side::open(file, &control).ok());
        let kinds = files.names.len();
        sides.map(|mut side| side.tally(frames.clone(), axis.span, kinds, &control)).collect()
    })
}
