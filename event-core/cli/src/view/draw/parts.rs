//! The styles and small pieces that the panes share.

use std::fmt::Display;
use std::ops::Range;

use ratatui::prelude::*;
use ratatui::widgets::{Block, Borders};
use unicode_width::UnicodeWidthChar;

pub const DIM: Style = Style::new().dim();
pub const BAD: Style = Style::new().red();
pub const KEY: Style = Style::new().cyan().bold();

/// Returns the style of the chosen line of a list, which depends on whether the list has the focus.
pub fn chosen(has_focus: bool) -> Style {
    if has_focus { Style::new().reversed() } else { Style::new().bold() }
}

pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Returns row `at` of `area`, or an empty rectangle if `area` has no such row.
pub fn line_of(area: Rect, at: usize) -> Rect {
    area.rows().nth(at).unwrap_or_default()
}

/// Draws a line of text. If it is wider than `area`, it is cut off and ends with `…`.
pub fn clipped(line: Line<'_>, area: Rect, buffer: &mut Buffer) {
    let is_cut = line.width() > area.width.into() && !area.is_empty();
    line.render(Rect { width: area.width - u16::from(is_cut), ..area }, buffer);
    if is_cut {
        buffer[(area.right() - 1, area.y)].set_char('…');
    }
}

/// Draws a horizontal rule along the top of `area`, with `title` on the left and, if it fits, `note` on
/// the right. Returns the area below the rule.
pub fn titled(title: Line<'_>, note: &str, area: Rect, buffer: &mut Buffer) -> Rect {
    let mut block = Block::new().borders(Borders::TOP).border_style(DIM);
    if !note.is_empty() && title.width() + note.len() + 3 <= area.width.into() {
        block = block.title(Line::from(format!(" {note} ")).right_aligned());
    }
    let block = block.title(title).title_style(Style::new().not_dim());
    let rest = block.inner(area);
    block.render(area, buffer);
    rest
}

/// Scrolls a list of `len` items in a window of `lines` rows, just far enough to keep item `chosen`
/// visible. Updates `top`, the first visible item, and returns the range of visible items.
pub fn scroll(top: &mut usize, chosen: usize, len: usize, lines: usize) -> Range<usize> {
    let lowest = chosen.saturating_sub(lines.saturating_sub(1));
    *top = (*top).clamp(lowest, chosen).min(len.saturating_sub(lines));
    *top..len.min(*top + lines)
}

/// Word-wraps `text` to `width` columns, and returns the byte range of each line. Lines break at each
/// newline, and otherwise after a space where possible.
pub fn wrap(text: &str, width: u16) -> Vec<Range<usize>> {
    let (mut lines, mut start, mut used, mut space) = (Vec::new(), 0, 0, None);
    for (at, c) in text.char_indices() {
        if c == '\n' {
            lines.push(start..at);
            (start, used, space) = (at + 1, 0, None);
            continue;
        }
        let columns = c.width().unwrap_or(0);
        while used + columns > width.into() && used > 0 {
            let (end, ended) = space.take().unwrap_or((at, used));
            lines.push(start..end);
            (start, used) = (end, used - ended);
        }
        used += columns;
        if c == ' ' {
            space = Some((at + 1, used));
        }
    }
    lines.push(start..text.len());
    lines
}
