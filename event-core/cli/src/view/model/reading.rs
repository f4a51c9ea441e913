//! Sends the worker threads jobs for whatever the screen still needs, and stores their results.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;

use super::{Pane, Subject, ViewMode, Viewer};
use crate::view::axis::Axis;
use crate::view::read::files::Files;
use crate::view::read::frames::Frames;
use crate::view::read::histogram::Histogram;
use crate::view::read::page::{self, Cell, EventRow, Page, PageRequest};
use crate::view::read::search::{Direction, Place, SearchRequest, Target};
use crate::view::read::side::Side;
use crate::view::read::state::{self, StatePage, StateRequest};
use crate::view::read::text::line;
use crate::view::read::worker::{Control, Worker};

/// A frame's list of events is read in chunks of this many rows. The viewer requests the chunk that holds
/// the chosen row, and a margin on each side, so that scrolling seldom has to wait for a read.
const RUN: usize = 256;

#[derive(Clone, PartialEq)]
pub enum ReadJob {
    Page(PageRequest),
    Search(SearchRequest),
    State(StateRequest),
}

pub enum ReadResult {
    Page(Page),
    Found(Option<Place>),
    State(StatePage),
}

impl Viewer {
    /// Returns whether the screen may be out of date, because a file has grown, changed or been read to its
    /// end since the screen's data was requested.
    pub fn has_news(&self) -> bool {
        self.revision.min(self.counted_revision) != self.files.revision()
    }

    /// Requests whatever the screen still needs, and waits up to `patience` for the result of each new
    /// job. Returns whether work is still in progress, in which case the screen should be drawn again
    /// soon even if no key is pressed.
    pub fn update(&mut self, patience: Duration) -> bool {
        let is_scanned = self.files.is_scanned();
        self.track_end();
        loop {
            self.reader.ask(self.question());
            match self.reader.answer(patience) {
                Some((ReadJob::Page(request), ReadResult::Page(page))) => {
                    self.page = Some((request, page));
                    self.set_row(self.place.row);
                }
                Some((ReadJob::State(request), ReadResult::State(page))) => {
                    self.state = Some((request, page));
                }
                Some((ReadJob::Search(search), ReadResult::Found(found))) => {
                    self.finish_search(search, found);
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

    /// Moves the user's chosen frame to the last frame of the files, in two cases: the viewer is following
    /// a file that has grown, or the chosen frame has turned out to be beyond the end.
    fn track_end(&mut self) {
        if self.reader.is_busy() {
            return;
        }
        self.revision = self.files.revision();
        if self.search.is_some() || matches!(self.mode, ViewMode::Opened { .. }) {
            return;
        }
        let (is_scanned, last) = (self.files.is_scanned(), self.files.last());
        if let Some(frame) = self.follow.advance(&self.files, self.place.frame) {
            (self.place, self.message) = (Place { frame, ..Place::default() }, None);
        } else if is_scanned && self.place.frame > last && self.place.frame >= self.files.end() {
            self.message = (!self.place.is_past_end).then(|| format!("the last frame is {last}"));
            self.place = Place { frame: last, ..Place::default() };
        }
    }

    /// Returns the job that the reader thread should work on, if any. Reading the chosen frame's events
    /// comes before any other job, so that the user has something to look at while a search runs.
    fn question(&self) -> Option<ReadJob> {
        let run = self.place.row / RUN * RUN;
        let reach = self.viewport.event_lines.max(RUN);
        let request = PageRequest {
            frame: self.place.frame,
            hidden: self.selection.hidden.clone(),
            rows: run.saturating_sub(reach)..run.saturating_add(RUN + reach),
            opened: match self.mode {
                ViewMode::Opened { subject: Subject::Event, start, .. } => {
                    Some((self.place.row, start))
                }
                _ => None,
            },
            revision: self.revision,
        };
        if self.page.as_ref().is_none_or(|(read, _)| *read != request) {
            return Some(ReadJob::Page(request));
        }
        let Some((target, direction)) = self.search.clone() else {
            return self.wanted_state().filter(|_| self.state().is_none()).map(ReadJob::State);
        };
        Some(ReadJob::Search(SearchRequest {
            target,
            direction,
            from: self.place,
            hidden: request.hidden,
        }))
    }

    /// Ends a search: moves to the place that it found, or shows a message that it found nothing.
    fn finish_search(&mut self, search: SearchRequest, found: Option<Place>) {
        self.search = None;
        let Some(place) = found else {
            self.message = Some(self.nothing_found(&search));
            return;
        };
        self.place = place;
        if place.is_past_end || self.wanted_state().is_some() {
            self.mode = ViewMode::Opened { subject: Subject::State, start: 0, scroll: 0 };
        }
        if place.offset >= usize::from(self.viewport.columns) / self.files.files.len() {
            self.message = (place.offset > 0).then(|| "Enter shows the match in full".to_owned());
        }
        if matches!(search.target, Target::Text(_) | Target::Difference) {
            self.pane = Pane::Events;
        }
    }

    fn nothing_found(
        &self,
        SearchRequest { target, direction, from, hidden }: &SearchRequest,
    ) -> String {
        let what = self.describe(target);
        let is_text = matches!(target, Target::Text(_));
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

    /// Returns the number of the frame that the running search has reached.
    pub fn search_progress(&self) -> u64 {
        self.reader.control.frame.load(Relaxed)
    }

    /// Returns the loaded rows and the summary of the chosen frame's events, or `None` if they have not
    /// been read yet.
    pub fn page(&self) -> Option<&Page> {
        let (request, page) = self.page.as_ref()?;
        (request.frame == self.place.frame && request.hidden == self.selection.hidden)
            .then_some(page)
    }

    /// Returns a row of the chosen frame's events, or `None` if that row has not been read.
    pub fn row(&self, row: usize) -> Option<&EventRow> {
        self.page()?.rows.get(row.checked_sub(self.page.as_ref()?.0.rows.start)?)
    }

    /// Returns the row of the event that fills the screen, holding the part of the event's text that begins
    /// at byte `start`. Returns `None` until that part has been read.
    pub fn opened_row(&self, start: usize) -> Option<&EventRow> {
        let is_read = self.page.as_ref()?.0.opened == Some((self.place.row, start));
        self.row(self.place.row).filter(|_| is_read)
    }

    fn wanted_state(&self) -> Option<StateRequest> {
        let ViewMode::Opened { subject: Subject::State, start, .. } = self.mode else {
            return None;
        };
        Some(StateRequest { frame: self.place.frame, start })
    }

    /// Returns the part of the game's state that should fill the screen. It is `None` if no state is
    /// open, or that part has not been read yet.
    pub fn state(&self) -> Option<&StatePage> {
        let (request, page) = self.state.as_ref()?;
        (Some(*request) == self.wanted_state()).then_some(page)
    }

    /// Returns, for each file, the current part of the event or state that fills the screen. It is
    /// `None` until that part has been read.
    pub fn opened_cells(&self) -> Option<&[Option<Cell>; 2]> {
        match self.mode {
            ViewMode::Opened { subject: Subject::Event, start, .. } => {
                Some(&self.opened_row(start)?.cells)
            }
            _ => Some(&self.state()?.cells),
        }
    }

    pub fn axis(&self) -> Axis {
        Axis::new(&self.files, self.place.frame, self.zoom, self.viewport.columns)
    }

    /// Returns each file's event counts for the columns of the zoomed-in timeline `axis`, or `None` if the
    /// `counter` thread has not counted them yet.
    pub fn close_up(&self, axis: Axis) -> Option<&[Histogram]> {
        self.close_up.as_ref().filter(|((counted, _), _)| *counted == axis).map(|(_, it)| &it[..])
    }
}

/// Starts the thread that reads a frame's events or a checkpoint's game state for display, and runs
/// searches.
pub fn reader(files: &Files) -> Result<Worker<ReadJob, ReadResult>> {
    let mut frames = Frames::open(files, Arc::default())?;
    let reader = Worker::spawn("read", frames.control.clone(), move |question| match question {
        ReadJob::Page(request) => ReadResult::Page(page::read(&mut frames, &request)),
        ReadJob::Search(search) => ReadResult::Found(search.run(&mut frames)),
        ReadJob::State(request) => ReadResult::State(state::read(&mut frames, request)),
    })?;
    Ok(reader)
}

/// Starts the thread that counts each file's events for the columns of a zoomed-in timeline. The `u64` in a
/// job is the value of `Files::revision`. It only makes the job differ from earlier ones, so that a file
/// that has grown is counted again.
pub fn counter(files: Arc<Files>) -> io::Result<Worker<(Axis, u64), Vec<Histogram>>> {
    let control = Arc::<Control>::default();
    Worker::spawn("count", control.clone(), move |(axis, _): (Axis, u64)| {
        let frames = axis.start..axis.frames(axis.columns).start;
        let sides = files.files.iter().filter_map(|file| Side::open(file, &control, false).ok());
        let kinds = files.kinds.len();
        sides.map(|mut side| side.histogram(frames.clone(), axis.span, kinds, &control)).collect()
    })
}
