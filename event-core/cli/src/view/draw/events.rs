//! Draws the pane that lists the events of the chosen frame.

use event_core::Mismatch;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::prelude::*;

use super::marked::Marked;
use super::parts::{BAD, DIM, KEY, chosen, clipped, counted, scroll, titled, wrap};
use crate::view::model::{Pane, Viewer};
use crate::view::read::page::{EventRow, Page};
use crate::view::read::side::Content;
use crate::view::read::text::line;

/// The prefix that marks an event as an input.
const INPUT: &str = "» ";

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
    if page.contents.contains(&Content::Unfinished) {
        area = unfinished(viewer, page, area, buffer);
    }
    for (content, area) in page.contents.iter().zip(sides(viewer, area)) {
        if let Some((text, style)) = absence(content, page) {
            for (bytes, area) in wrap(&text, area.width).into_iter().zip(area.rows()) {
                Line::styled(&text[bytes], style).render(area, buffer);
            }
        }
    }

    let lines = area.height.into();
    let has_focus = viewer.pane == Pane::Events;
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

pub fn draw_waiting(title: Line<'_>, area: Rect, buffer: &mut Buffer) {
    titled(title + Span::styled("reading… ", DIM), "", area, buffer);
}

/// Returns the text after the frame's number in the pane's title, such as `· 7 events, 2 hidden`.
fn summary(viewer: &Viewer, page: &Page) -> String {
    let (kinds, hidden) = (&viewer.files.kinds, &viewer.selection.hidden);
    let count = |side: usize, only_hidden: bool| {
        // An enum's count already includes the events of its variants, so avoid counting them twice. Add a
        // variant's own count only when totalling hidden events, and only if its enum is not hidden as a
        // whole.
        let counts = |&kind: &usize| match kinds[kind].parent {
            parent if parent == kind => hidden[kind] || !only_hidden,
            parent => only_hidden && hidden[kind] && !hidden[parent],
        };
        (0..kinds.len()).filter(counts).map(|kind| page.counts[kind][side] as u128).sum::<u128>()
    };
    let mut facts = Vec::new();
    if page.contents.iter().any(Content::has_events) {
        facts.push(match [count(0, false), count(1, false)] {
            [a, b] if viewer.files.is_pair() && a != b => format!("{a} and {b} events"),
            [events, _] => counted(events, "event"),
        });
    }
    if page.inputs > 0 {
        facts.push(format!("{INPUT}{}", counted(page.inputs, "input")));
    }
    if let hidden @ 1.. = count(0, true).max(count(1, true)) {
        facts.push(format!("{hidden} hidden"));
    }
    facts.extend(page.has_checkpoint.then(|| "after a checkpoint".to_owned()));
    if facts.is_empty() { String::new() } else { format!("· {} ", facts.join(", ")) }
}

/// Draws a warning on the first line of `area`, for each file in which this frame's tick never ended.
/// Returns the rest of `area`.
fn unfinished(viewer: &Viewer, page: &Page, area: Rect, buffer: &mut Buffer) -> Rect {
    let [first, rest] = Layout::vertical([Length(1), Fill(1)]).areas(area);
    for (content, area) in page.contents.iter().zip(sides(viewer, first)) {
        if *content == Content::Unfinished {
            let text = "unfinished: its tick never ended, so it has only its inputs";
            clipped(Line::styled(text, BAD), area, buffer);
        }
    }
    rest
}

/// Draws two lines at the top of `area`: how the frame differs between the two files, and the files'
/// names. Returns the rest of `area`.
fn comparison(viewer: &Viewer, page: &Page, area: Rect, buffer: &mut Buffer) -> Rect {
    let verdict = match &page.mismatch {
        Some(mismatch) => verdict(mismatch),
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

pub fn verdict(mismatch: &Mismatch) -> Line<'static> {
    let Mismatch { event, path, recorded, actual, is_reordered, .. } = mismatch;
    let how = match (is_reordered, event.is_none()) {
        (true, true) => "in the state only the order differs, at",
        (true, false) => "only the order differs, at",
        (false, true) => "the state differs at",
        (false, false) => "differs at",
    };
    Line::styled(line(format_args!("{how} {path}: {recorded} ≠ {actual}")), BAD)
}

/// Returns the message, and its style, that explains why a file shows no events for this frame. Returns
/// `None` if the frame has rows to show, or is simply empty.
fn absence(content: &Content, page: &Page) -> Option<(String, Style)> {
    Some(match content {
        Content::Events | Content::Unfinished if page.len > 0 => return None,
        Content::Events | Content::Unfinished
            if page.counts.iter().all(|counts| *counts == [0; 2]) =>
        {
            return None;
        }
        Content::Events | Content::Unfinished => ("all hidden; a shows them".to_owned(), DIM),
        Content::Refused(reason) => (format!("the recorder refused this frame: {reason}"), BAD),
        Content::Damaged(error) => (error.clone(), BAD),
        Content::CutOff(error) => (format!("out of reach: {error}"), BAD),
        Content::NotStarted => ("this recording starts later".to_owned(), DIM),
        Content::Ended => ("this recording has ended".to_owned(), DIM),
    })
}

/// Splits `area` into a left and a right half, one for each file. With only one file, the first
/// rectangle is all of `area` and the second is empty.
pub fn sides(viewer: &Viewer, area: Rect) -> [Rect; 2] {
    if viewer.files.is_pair() {
        Layout::horizontal([Fill(1); 2]).spacing(3).areas(area)
    } else {
        [area, Rect::ZERO]
    }
}

fn draw_row(viewer: &Viewer, row: &EventRow, style: Style, area: Rect, buffer: &mut Buffer) {
    let areas = sides(viewer, area);
    for (side, cell) in row.cells.iter().enumerate() {
        let Some(cell) = cell else { continue };
        let text = Marked::new(viewer, cell, row.cells[1 - side].as_ref());
        let mut text = text.line(0..cell.text.len());
        if row.is_input[side] {
            text.spans.insert(0, Span::styled(INPUT, KEY));
        }
        clipped(text.style(style), areas[side], buffer);
    }
    if viewer.files.is_pair() {
        let is_same = row.cells[0] == row.cells[1];
        let sign = if is_same { Span::styled(" │", DIM) } else { Span::styled(" ≠", BAD) };
        sign.render(Rect { x: areas[0].right(), width: 2, ..area }.intersection(area), buffer);
    }
}
