//! What the user has chosen, and what has been read to show it.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use event_core::Limits;

use super::axis::Axis;
use super::follow::Follow;
use super::read::bytes::Bytes;
use super::read::files::Files;
use super::read::frames::Frames;
use super::read::page::{self, Cell, Page, Request, Row};
use super::read::scan;
use super::read::search::{Direction, Place, Search, Target};
use super::read::side::Side;
use super::read::state::{self, StatePage};
use super::read::tally::Tally;
use super::read::text::{Needle, line};
use super::read::worker::{Control, Worker};
use super::selection::Selection;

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

#[derive(Clone, PartialEq)]
enum Question {
    Page(Request),
    Search(Search),
    State(state::Request),
}

enum Answer {
    Page(Page),
    Found(Option<Place>),
    State(StatePage),
}

pub struct Viewer {
    pub files: Arc<Files>,
    pub place: Place,
    pub selection: Selection,
    /// The frames in a column, unless all frames are on view.
    pub zoom: Option<u64>,
    pub pane: Pane,
    pub mode: Mode,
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
    page: Option<(Request, Page)>,
    state: Option<(state::Request, StatePage)>,
    close_up: Option<((Axis, u64), Vec<Tally>)>,
    /// Pages and searches share their readers, since each reader may hold a large frame.
    reader: Worker<Question, Answer>,
    counter: Worker<(Axis, u64), Vec<Tally>>,
}

impl Viewer {
    pub fn open(named_paths: Vec<(&Path, String)>, limits: Limits) -> Result<Self> {
        let files = Arc::new(Files::open(named_paths, limits)?);
        files.files.iter().cloned().try_for_each(scan::start)?;
        let mut frames = Frames::open(&files, Arc::default())?;
        let reader =
            Worker::spawn("read", frames.control.clone(), move |question| match question {
                Question::Page(request) => Answer::Page(page::read(&mut frames, &request)),
                Question::Search(search) => Answer::Found(search.run(&mut frames)),
                Question::State(request) => Answer::State(state::read(&mut frames, request)),
            })?;
        let shared_start = files.files.iter().map(|file| file.start).max();
        Ok(Self {
            place: Place { frame: shared_start.unwrap_or(0), ..Place::default() },
            selection: Selection::new(files.kinds.clone()),
            zoom: None,
            pane: Pane::Timeline,
            mode: Mode::Browse,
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
            reader,
            counter: counter(files.clone())?,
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

    /// Whether a file has grown or changed since the last `update`.
    pub fn has_news(&self) -> bool {
        self.revision.min(self.counted_revision) != self.files.revision()
    }

    /// Asks for what the screen lacks, and gives each new question `patience` to be answered in.
    /// Returns whether the screen will change with no key.
    pub fn update(&mut self, patience: Duration) -> bool {
        let is_scanned = self.files.is_scanned();
        self.keep_up();
        loop {
            self.reader.ask(self.question());
            match self.reader.answer(patience) {
                Some((Question::Page(request), Answer::Page(page))) => {
                    self.page = Some((request, page));
                    self.set_row(self.place.row);
                }
                Some((Question::State(request), Answer::State(page))) => {
                    self.state = Some((request, page));
                }
                Some((Question::Search(search), Answer::Found(found))) => {
                    self.arrive(search, found);
                }
                _ => break,
            }
        }
        if !self.counter.is_busy() {
            self.counted_revision = self.files.revision();
        }
        let wanted = self.axis().close_up(&self.files).map(|axis| (axis, self.counted_revision));
        let counted = self.close_up.as_ref().map(|(counted, _)| *counted);
        self.counter.ask(wanted.filter(|_| wanted != counted));
        self.close_up = self.counter.answer(patience).or(self.close_up.take());
        !is_scanned || self.reader.is_busy() || self.counter.is_busy() || self.has_news()
    }

    /// Moves the chosen frame along with the end of the files, or back to it.
    fn keep_up(&mut self) {
        if self.reader.is_busy() {
            return;
        }
        self.revision = self.files.revision();
        if matches!(self.mode, Mode::Opened { .. }) {
            return;
        }
        let (is_scanned, last) = (self.files.is_scanned(), self.files.last());
        if let Some(frame) = self.follow.advance(&self.files, self.place.frame) {
            (self.place, self.message) = (Place { frame, ..Place::default() }, None);
        } else if is_scanned && self.place.frame > last {
            self.message = (!self.place.is_past_end).then(|| format!("the last frame is {last}"));
            self.place = Place { frame: last, ..Place::default() };
        }
    }

    /// A search waits for the page that it starts from, so that there is something to look at.
    fn question(&self) -> Option<Question> {
        let (run, reach) = (self.place.row / RUN * RUN, self.viewport.event_lines.max(RUN));
        let request = Request {
            frame: self.place.frame,
            hidden: self.selection.hidden.clone(),
            rows: run.saturating_sub(reach)..run.saturating_add(RUN + reach),
            opened: match self.mode {
                Mode::Opened { subject: Subject::Event, start, .. } => {
                    Some((self.place.row, start))
                }
                _ => None,
            },
            revision: self.revision,
        };
        if self.page.as_ref().is_none_or(|(read, _)| *read != request) {
            return Some(Question::Page(request));
        }
        let Some((target, direction)) = self.search.clone() else {
            return self.wanted_state().filter(|_| self.state().is_none()).map(Question::State);
        };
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
        if place.is_past_end || self.wanted_state().is_some() {
            self.mode = Mode::Opened { subject: Subject::State, start: 0, scroll: 0 };
        }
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
            Target::Kind(kind) => line(&self.files.kinds[*kind].name),
            Target::Checkpoint => "checkpoint".to_owned(),
            Target::Damage => "damage, refused or unfinished frame".to_owned(),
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
        (request.frame == self.place.frame && request.hidden == self.selection.hidden)
            .then_some(page)
    }

    pub fn row(&self, row: usize) -> Option<&Row> {
        self.page()?.rows.get(row.checked_sub(self.page.as_ref()?.0.rows.start)?)
    }

    /// The chosen row, once the part of it from `start` has been read.
    pub fn opened_row(&self, start: usize) -> Option<&Row> {
        let is_read = self.page.as_ref()?.0.opened == Some((self.place.row, start));
        self.row(self.place.row).filter(|_| is_read)
    }

    fn wanted_state(&self) -> Option<state::Request> {
        let Mode::Opened { subject: Subject::State, start, .. } = self.mode else { return None };
        Some(state::Request { frame: self.place.frame, start })
    }

    /// The part of the opened state, once it has been read.
    pub fn state(&self) -> Option<&StatePage> {
        let (request, page) = self.state.as_ref()?;
        (Some(*request) == self.wanted_state()).then_some(page)
    }

    /// The part of the opened text on each side, once it has been read.
    pub fn opened_cells(&self) -> Option<&[Option<Cell>; 2]> {
        match self.mode {
            Mode::Opened { subject: Subject::Event, start, .. } => {
                Some(&self.opened_row(start)?.cells)
            }
            _ => Some(&self.state()?.cells),
        }
    }

    pub fn axis(&self) -> Axis {
        Axis::new(&self.files, self.place.frame, self.zoom, self.viewport.columns)
    }

    /// A tally of each file along `axis`, once they have been counted.
    pub fn close_up(&self, axis: Axis) -> Option<&[Tally]> {
        self.close_up.as_ref().filter(|((counted, _), _)| *counted == axis).map(|(_, it)| &it[..])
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
        let Some(page) = self.page() else { return };
        let chosen = self.selection.chosen;
        let is_there =
            (self.row(self.place.row)).is_none_or(|row| self.selection.row_of(row.kind) == chosen);
        let first = page.first_rows.get(chosen).copied().flatten().filter(|_| !is_there);
        self.set_row(first.unwrap_or(self.place.row));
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

fn counter(files: Arc<Files>) -> io::Result<Worker<(Axis, u64), Vec<Tally>>> {
    let control = Arc::<Control>::default();
    Worker::spawn("count", control.clone(), move |(axis, _): (Axis, u64)| {
        let frames = axis.start..axis.frames(axis.columns).start;
        let sides = files.files.iter().filter_map(|file| Side::open(file, &control, false).ok());
        let kinds = files.kinds.len();
        sides.map(|mut side| side.tally(frames.clone(), axis.span, kinds, &control)).collect()
    })
}
