//! Draws the full text of one event, or of the game's state, over the whole screen.

use ratatui::prelude::*;

use super::events::{draw_waiting, sides, verdict};
use super::marked::Marked;
use super::parts::{clipped, line_of, titled, wrap};
use crate::view::model::{Subject, ViewMode, Viewer};
use crate::view::read::text::line;

pub fn draw(viewer: &mut Viewer, area: Rect, buffer: &mut Buffer) {
    let ViewMode::Opened { subject, start, mut scroll } = viewer.mode else { return };
    let Some(cells) = viewer.opened_cells() else {
        return draw_waiting(title(viewer, subject, start), area, buffer);
    };
    let note = match (start, cells.iter().flatten().any(|cell| cell.has_more)) {
        (0, false) => String::new(),
        (0, true) => "→ for more".to_owned(),
        (_, true) => format!("from byte {start}; ← → for more"),
        (_, false) => format!("from byte {start}; ← for more"),
    };
    let mut area = titled(title(viewer, subject, start), &note, area, buffer);
    if let Some(mismatch) = viewer.state().and_then(|state| state.mismatch.as_ref()) {
        clipped(verdict(mismatch), line_of(area, 0), buffer);
        [_, area] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    }
    let areas = sides(viewer, area);
    let lines = [0, 1].map(|side| {
        cells[side].as_ref().map_or(Vec::new(), |cell| wrap(&cell.text, areas[side].width))
    });
    scroll = scroll.min(lines[0].len().max(lines[1].len()).saturating_sub(area.height.into()));
    for (side, lines) in lines.into_iter().enumerate() {
        let Some(cell) = &cells[side] else { continue };
        let text = Marked::new(viewer, cell, cells[1 - side].as_ref());
        for (at, bytes) in lines.into_iter().skip(scroll).take(area.height.into()).enumerate() {
            text.line(bytes).render(line_of(areas[side], at), buffer);
        }
    }
    viewer.mode = ViewMode::Opened { subject, start, scroll };
    viewer.viewport.lines = area.height.into();
}

fn title(viewer: &Viewer, subject: Subject, start: usize) -> Line<'static> {
    if subject == Subject::Event {
        let name = viewer.opened_row(start).map(|row| {
            let kinds = &viewer.files.kinds;
            let input = if row.is_input.contains(&true) { "input " } else { "" };
            format!("· {input}{}[{}] ", line(&kinds[kinds[row.kind].parent].name), row.index)
        });
        return format!("frame {} ", viewer.place.frame).bold()
            + Span::raw(name.unwrap_or_default());
    }
    let title = match viewer.state().map_or([None; 2], |state| state.frames) {
        [Some(a), Some(b)] if a != b => format!("states before frames {a} and {b} "),
        [Some(frame), _] | [_, Some(frame)] => format!("state before frame {frame} "),
        [None, None] => "state ".to_owned(),
    };
    title.bold().into()
}
