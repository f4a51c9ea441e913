//! Lays out the screen, and draws the title line of each file, the footer and the help screen.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::prelude::*;

use super::parts::{BAD, DIM, KEY, clipped, counted, line_of, titled};
use super::{events, opened, timeline};
use crate::view::keys::HELP;
use crate::view::model::{Pane, Subject, ViewMode, Viewer};
use crate::view::read::files::File;
use crate::view::read::text::line;
use crate::watched::FileChange;

/// If the two panes have fewer rows than this between them, the timeline is left out and the events get
/// all the rows.
const MIN_HEIGHT_FOR_TIMELINE: u16 = 8;

pub fn draw(viewer: &mut Viewer, frame: &mut Frame<'_>) {
    let (area, buffer) = (frame.area(), frame.buffer_mut());
    let titles = if area.height < 5 { 0 } else { viewer.files.files.len() as u16 };
    let [titles, body, footer] = Layout::vertical([Length(titles), Fill(1), Length(1)]).areas(area);
    for (file, area) in viewer.files.files.iter().zip(titles.rows()) {
        title(file, area, buffer);
    }
    match &mut viewer.mode {
        ViewMode::Help { scroll } => viewer.viewport.lines = help(scroll, body, buffer),
        ViewMode::Opened { .. } => opened::draw(viewer, body, buffer),
        _ => {
            let room = if body.height < MIN_HEIGHT_FOR_TIMELINE { 0 } else { body.height };
            let height = timeline::height(viewer).min(usize::from(room) * 3 / 5) as u16;
            let [above, below] = Layout::vertical([Length(height), Fill(1)]).areas(body);
            if above.is_empty() {
                viewer.pane = Pane::Events;
            }
            timeline::draw(viewer, above, buffer);
            events::draw(viewer, below, buffer);
        }
    }
    if let Some(x) = draw_footer(viewer, footer, buffer) {
        frame.set_cursor_position((x, footer.y));
    }
}

fn title(file: &File, area: Rect, buffer: &mut Buffer) {
    let (progress, outline) = (file.progress(), file.outline());
    let mut facts = Line::from(format!("  {}", counted(outline.end - file.start, "frame")));
    if file.start > 0 {
        facts.push_span(format!(" from {}", file.start));
    }
    if let Some(damage) = outline.damage() {
        facts.push_span(Span::styled(format!(", {damage}"), BAD));
    }
    match outline.change {
        Some(FileChange::Deleted) => facts.push_span(Span::styled(", deleted", BAD)),
        Some(_) => facts.push_span(Span::styled(", replaced", BAD)),
        None if outline.has_grown && outline.is_cut => facts.push_span(" so far".yellow()),
        None => {}
    }
    match progress.map(|share| (share * 100.0) as u32) {
        Some(percent @ ..100) => facts.push_span(format!(" so far ({percent}%)").yellow()),
        Some(_) => facts.push_span(" so far".yellow()),
        None => {}
    }
    let name = Line::from(file.name.as_str()).bold();
    let width = name.width().min(usize::from(area.width).saturating_sub(facts.width())) as u16;
    let [left, right] = Layout::horizontal([Length(width), Fill(1)]).areas(area);
    // Right-align the name, so that a path that is too long loses its start and keeps the file's name.
    name.right_aligned().render(left, buffer);
    if !file.metadata.is_empty() {
        facts.push_span(Span::styled(format!("  {}", file.metadata), DIM));
    }
    clipped(facts, right, buffer);
}

/// Draws the list of keys, and clamps `scroll` to its length. Returns the number of lines that fit in
/// `area`.
fn help(scroll: &mut usize, area: Rect, buffer: &mut Buffer) -> usize {
    let area = titled(Line::from("keys ").bold(), "", area, buffer);
    *scroll = HELP.len().saturating_sub(area.height.into()).min(*scroll);
    for (at, (keys, meaning)) in HELP[*scroll..].iter().enumerate() {
        let line = Span::styled(format!(" {keys:15}"), KEY) + Span::raw(*meaning);
        clipped(line, line_of(area, at), buffer);
    }
    area.height.into()
}

/// Draws the bottom line, which is a prompt or the status. If it is a prompt, returns the column for
/// the cursor.
fn draw_footer(viewer: &Viewer, area: Rect, buffer: &mut Buffer) -> Option<u16> {
    let typed = match &viewer.mode {
        ViewMode::GoTo(text) => Span::styled("go to frame: ", KEY) + Span::raw(text),
        ViewMode::Find(text) => Span::styled("search: ", KEY) + Span::raw(line(text)),
        _ => {
            clipped(status(viewer, area.width.into()), area, buffer);
            return None;
        }
    };
    let width = typed.width().min(area.width.checked_sub(1)?.into()) as u16;
    typed.right_aligned().render(Rect { width, ..area }, buffer);
    Some(area.x + width)
}

fn status(viewer: &Viewer, width: usize) -> Line<'_> {
    if let Some(message) = &viewer.message {
        return Line::from(message.as_str()).yellow();
    }
    if let (Some((target, _)), ViewMode::Browse) = (&viewer.search, &viewer.mode) {
        let (what, frame) = (viewer.describe(target), viewer.search_progress());
        return Line::from(format!("looking for the nearest {what}, at frame {frame}; Esc stops"))
            .yellow();
    }
    let mut changes = viewer.files.files.iter().filter_map(|file| file.outline().change);
    if viewer.mode == ViewMode::Browse && changes.any(|change| change != FileChange::Deleted) {
        return Line::styled("another recording has this name now; r opens it, q quits", BAD);
    }
    let mut line = Line::default();
    for (key, meaning) in hints(viewer) {
        let gap = if line.spans.is_empty() { "" } else { "  " };
        let hint = Span::raw(gap) + Span::styled(key, KEY) + Span::raw(format!(" {meaning}"));
        if line.width() + hint.width() <= width {
            line.extend(hint);
        }
    }
    line
}

/// Returns the keys to suggest in the footer, each with its meaning. The most useful come first, since
/// those that do not fit in a narrow window are left out.
fn hints(viewer: &Viewer) -> Vec<(&'static str, &'static str)> {
    if viewer.mode != ViewMode::Browse {
        let is_state = matches!(viewer.mode, ViewMode::Opened { subject: Subject::State, .. });
        let others = is_state.then_some(("c C", "next or previous checkpoint"));
        return [("Esc", "back"), ("↑↓", "scroll")].into_iter().chain(others).collect();
    }
    let mut hints = vec![("?", "keys"), ("q", "quit"), ("g", "go to frame"), ("←→", "step")];
    hints.extend(viewer.files.is_pair().then_some(("d", "next difference")));
    let is_from_runner = viewer.page().is_some_and(|page| page.is_from_runner);
    hints.extend(is_from_runner.then_some(("s", "state")));
    let fold = viewer.selection.fold().filter(|_| viewer.pane == Pane::Timeline);
    hints.extend(fold.map(|is_unfolded| ("v", if is_unfolded { "fold" } else { "variants" })));
    hints.push(if viewer.needle.is_some() { ("n", "next match") } else { ("/", "search") });
    hints.extend(match viewer.pane {
        Pane::Timeline => {
            [("Tab", "events"), ("+-", "zoom"), ("]", "next of type"), ("Space", "hide")]
        }
        Pane::Events => {
            [("Tab", "types"), ("Enter", "open"), ("+-", "zoom"), ("]", "next of type")]
        }
    });
    hints
}
