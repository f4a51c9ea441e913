//! The events of the chosen frame, and one of them in full.

use std::ops::Range;

use event_core::Mismatch;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::prelude::*;

use super::parts::{BAD, DIM, chosen, clipped, counted, line_of, scroll, titled, wrap};
use crate::view::model::{Mode, Pane, Viewer};
use crate::view::read::frames::Content;
use crate::view::read::page::{Cell, Page, Row};
use crate::view::read::text::line;

const MATCH: Style = Style::new().yellow().bold().underlined();

pub fn draw(viewer: &mut Viewer, area: Rect, buffer: &mut Buffer) {
    let mut title = Line::from(format!("frame {} ", viewer.place.frame).bold());
    let Some(page) = viewer.page() else {
        return draw_waiting(title, area, buffer);
    };
    title.push_span(summary(viewer, page));
    let (row, len) = (viewer.place.row, page.len);
    let is_long = len + 3 > area.height.into() && len > 0;
    let note = if is_long { format!("{} of {len}", row + 1) } else { String::new() };
    let mut area = titled(title, &note, area, buffer);
    if viewer.files.is_pair() && area.height > 3 {
        area = comparison(viewer, page, area, buffer);
    }
    for (content, area) in page.contents.iter().zip(sides(viewer, area)) {
        if let Some((text, style)) = absence(content, page) {
            for (bytes, area) in wrap(&text, area.width).into_iter().zip(area.rows()) {
                Line::styled(&text[bytes], style).render(area, buffer);
            }
        }
    }

    let (lines, has_focus) = (area.height.into(), viewer.pane == Pane::Events);
    viewer.viewport.event_lines = lines;
    if has_focus {
        viewer.viewport.lines = lines;
    }
    for (at, area) in scroll(&mut viewer.viewport.top_row, row, len, lines).zip(area.rows()) {
        if let Some(cells) = viewer.row(at) {
            let style = if at == row && has_focus { chosen(true) } else { Style::new() };
            draw_row(viewer, cells, style, area, buffer);
        }
    }
}

fn draw_waiting(title: Line<'_>, area: Rect, buffer: &mut Buffer) {
    titled(title + Span::styled("reading… ", DIM), "", area, buffer);
}

fn summary(viewer: &Viewer, page: &Page) -> String {
    let count = |side: usize, only_hidden: bool| {
        let kinds = page.counts.iter().zip(&viewer.hidden).filter(|(_, is)| **is || !only_hidden);
        kinds.map(|(counts, _)| counts[side] as u128).sum::<u128>()
    };
    let mut facts = Vec::new();
    if page.contents.contains(&Content::Events) {
        facts.push(match [count(0, false), count(1, false)] {
            [a, b] if viewer.files.is_pair() && a != b => format!("{a} and {b} events"),
            [events, _] => counted(events, "event"),
        });
    }
    if let hidden @ 1.. = count(0, true).max(count(1, true)) {
        facts.push(format!("{hidden} hidden"));
    }
    facts.extend(page.has_checkpoint.then(|| "after a checkpoint".to_owned()));
    if facts.is_empty() { String::new() } else { format!("· {} ", facts.join(", ")) }
}

/// Says how the two frames differ, names the sides, and returns the rest of `area`.
fn comparison(viewer: &Viewer, page: &Page, area: Rect, buffer: &mut Buffer) -> Rect {
    let verdict = match &page.mismatch {
        Some(Mismatch { path, recorded, actual, is_reordered, .. }) => {
            let how = if *is_reordered { "only the order differs, at" } else { "differs at" };
            Line::styled(line(format_args!("{how} {path}: {recorded} ≠ {actual}")), BAD)
        }
        None if page.is_comparable => Line::styled("the same in both", DIM),
        None => Line::styled("cannot be compared", BAD),
    };
    let [first, names, rest] = Layout::vertical([Length(1), Length(1), Fill(1)]).areas(area);
    clipped(verdict, first, buffer);
    for (file, area) in viewer.files.files.iter().zip(sides(viewer, names)) {
        let name = Line::from(file.name.as_str().underlined());
        let is_cut = name.width() > area.width.into();
        if is_cut { name.right_aligned() } else { name }.render(area, buffer);
    }
    rest
}

/// Why a side has no events, if it has none.
fn absence(content: &Content, page: &Page) -> Option<(String, Style)> {
    Some(match content {
        Content::Events if page.len > 0 => return None,
        Content::Events if page.counts.iter().all(|counts| *counts == [0; 2]) => return None,
        Content::Events => ("all hidden; a shows them".to_owned(), DIM),
        Content::Refused(reason) => (format!("the recorder refused this frame: {reason}"), BAD),
        Content::Damaged(error) => (error.clone(), BAD),
        Content::CutOff(error) => (format!("out of reach: {error}"), BAD),
        Content::NotStarted => ("this recording starts later".to_owned(), DIM),
        Content::Ended => ("this recording has ended".to_owned(), DIM),
    })
}

/// The area of each file. The first is all of it if there is one file.
fn sides(viewer: &Viewer, area: Rect) -> [Rect; 2] {
    if viewer.files.is_pair() {
        Layout::horizontal([Fill(1); 2]).spacing(3).areas(area)
    } else {
        [area, Rect::ZERO]
    }
}

fn draw_row(viewer: &Viewer, row: &Row, style: Style, area: Rect, buffer: &mut Buffer) {
    let areas = sides(viewer, area);
    for (side, cell) in row.cells.iter().enumerate() {
        let Some(cell) = cell else { continue };
        let text = Marked::new(viewer, cell, row.cells[1 - side].as_ref());
        clipped(text.line(0..cell.text.len()).style(style), areas[side], buffer);
    }
    if viewer.files.is_pair() {
        let is_same = row.cells[0] == row.cells[1];
        let sign = if is_same { Span::styled(" │", DIM) } else { Span::styled(" ≠", BAD) };
        sign.render(Rect { x: areas[0].right(), width: 2, ..area }.intersection(area), buffer);
    }
}

pub fn draw_opened(viewer: &mut Viewer, area: Rect, buffer: &mut Buffer) {
    let Mode::Event { start, mut scroll } = viewer.mode else { return };
    let title = Line::from(format!("frame {} ", viewer.place.frame).bold());
    let Some(row) = viewer.opened_row(start) else {
        return draw_waiting(title, area, buffer);
    };
    let name = format!("· {}[{}] ", line(&viewer.files.names[row.kind]), row.index);
    let note = match (start, row.cells.iter().flatten().any(|cell| cell.has_more)) {
        (0, false) => String::new(),
        (0, true) => "→ for more".to_owned(),
        (_, true) => format!("from byte {start}; ← → for more"),
        (_, false) => format!("from byte {start}; ← for more"),
    };
    let area = titled(title + Span::raw(name), &note, area, buffer);
    let areas = sides(viewer, area);
    let lines = [0, 1].map(|side| {
        row.cells[side].as_ref().map_or(Vec::new(), |cell| wrap(&cell.text, areas[side].width))
    });
    scroll = scroll.min(lines[0].len().max(lines[1].len()).saturating_sub(area.height.into()));
    for (side, lines) in lines.into_iter().enumerate() {
        let Some(cell) = &row.cells[side] else { continue };
        let text = Marked::new(viewer, cell, row.cells[1 - side].as_ref());
        for (at, bytes) in lines.into_iter().skip(scroll).take(area.height.into()).enumerate() {
            text.line(bytes).render(line_of(areas[side], at), buffer);
        }
    }
    (viewer.mode, viewer.viewport.lines) = (Mode::Event { start, scroll }, area.height.into());
}

/// An event's text, with the matches of the search and the words that the other file has otherwise.
struct Marked<'a> {
    text: &'a str,
    /// For each byte.
    styles: Vec<Style>,
}

impl<'a> Marked<'a> {
    fn new(viewer: &Viewer, cell: &'a Cell, other: Option<&Cell>) -> Self {
        let text = cell.text.as_str();
        let mut styles = vec![if cell.is_error { BAD } else { Style::new() }; text.len()];
        if viewer.files.is_pair() {
            let (mut others, mut at) = (other.map_or("", |it| &it.text).split_inclusive(' '), 0);
            for word in text.split_inclusive(' ') {
                if others.next() != Some(word) {
                    styles[at..at + word.trim_end_matches([' ', ',']).len()].fill(BAD);
                }
                at += word.len();
            }
        }
        for found in viewer.needle.iter().flat_map(|needle| needle.matches(text)) {
            styles[found].fill(MATCH);
        }
        Self { text, styles }
    }

    fn line(&self, bytes: Range<usize>) -> Line<'a> {
        let mut rest = &self.text[bytes.clone()];
        let span = |run: &[Style]| {
            let text;
            (text, rest) = rest.split_at(run.len());
            Span::styled(text, run[0])
        };
        self.styles[bytes].chunk_by(Style::eq).map(span).collect()
    }
}
