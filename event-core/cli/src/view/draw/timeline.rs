//! A row of bars for each type and unfolded variant, under a ruler and a row of marks.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::prelude::*;

use super::parts::{BAD, DIM, chosen, clipped, counted, line_of, scroll, titled};
use crate::kinds::EventKind;
use crate::sparkline::bar;
use crate::view::axis::Axis;
use crate::view::model::{Pane, Viewer};
use crate::view::read::tally::{Histogram, Mark};
use crate::view::read::text::line;

/// The title, the ruler and the marks.
const HEAD_LINES: usize = 3;
const MAX_NAME_WIDTH: usize = 28;
/// For a type's count in the chosen frame.
const COUNT_WIDTH: u16 = 6;

pub fn height(viewer: &Viewer) -> usize {
    HEAD_LINES + viewer.selection.rows().len()
}

pub fn draw(viewer: &mut Viewer, area: Rect, buffer: &mut Buffer) {
    let (rows, lines) =
        (viewer.selection.rows(), usize::from(area.height).saturating_sub(HEAD_LINES));
    let chosen_row = rows.partition_point(|&kind| kind < viewer.selection.chosen);
    let shown = scroll(&mut viewer.viewport.top_kind, chosen_row, rows.len(), lines);
    let width =
        |&kind: &usize| label(viewer, kind).iter().map(|part| Span::raw(*part).width()).sum();
    let longest: usize = rows.iter().map(width).max().unwrap_or(0);
    let name_width = longest.min(MAX_NAME_WIDTH).min(usize::from(area.width) / 4) as u16;
    let columns = Layout::horizontal([Length(2 + name_width), Length(COUNT_WIDTH), Fill(1)]);
    viewer.viewport.columns = columns.areas::<3>(area)[2].width;
    if viewer.pane == Pane::Timeline {
        viewer.viewport.lines = lines;
    }

    let axis = viewer.axis();
    let title =
        Span::raw("timeline ").bold() + format!("{} a column ", counted(axis.span, "frame")).into();
    let note = if lines < rows.len() {
        format!("type {} of {}", chosen_row + 1, rows.len())
    } else {
        String::new()
    };
    let [names, counts, bars] = columns.areas(titled(title, &note, area, buffer));
    if bars.is_empty() {
        return;
    }
    ruler(axis, viewer.files.likely_last(), line_of(bars, 0), buffer);

    let close_up = axis.close_up(&viewer.files).map(|wanted| viewer.close_up(wanted));
    let outlines: Vec<_> = viewer.files.files.iter().map(|file| file.outline()).collect();
    let tallies: Vec<_> = match close_up {
        Some(counted) => counted.into_iter().flatten().collect(),
        None => outlines.iter().map(|outline| &outline.tally).collect(),
    };
    // Counts that one scan has not got to yet are no difference.
    let unscanned = outlines.iter().filter(|outline| !outline.is_complete).map(|it| it.end).min();
    let chart = Chart { axis, tallies, unscanned, cursor: axis.column(viewer.place.frame) };
    let unsettled = Vec::from_iter(outlines.iter().flat_map(|outline| outline.unsettled_marks()));
    chart.marks(&unsettled).render(line_of(bars, 1), buffer);

    for (&kind, at) in rows[shown].iter().zip(2..) {
        let (is_hidden, is_chosen) =
            (viewer.selection.hidden[kind], kind == viewer.selection.chosen);
        let pointer = if is_chosen { "› " } else { "  " };
        let mut style = if is_hidden { DIM.crossed_out() } else { Style::new() };
        if viewer.selection.hidden[viewer.files.kinds[kind].variants.clone()].contains(&true) {
            style = style.patch(DIM);
        }
        if is_chosen {
            style = style.patch(chosen(viewer.pane == Pane::Timeline));
        }
        let name = Line::styled(format!("{pointer}{}", line(label(viewer, kind).concat())), style);
        clipped(name, line_of(names, at), buffer);
        if let Some(page) = viewer.page() {
            count(page.counts[kind], viewer.files.is_pair()).render(line_of(counts, at), buffer);
        }
        let row = if is_hidden { Line::styled("hidden", DIM) } else { chart.bars(kind) };
        row.render(line_of(bars, at), buffer);
    }
}

/// A kind's name, between its indent and its sign of folding.
fn label(viewer: &Viewer, kind: usize) -> [&str; 3] {
    let EventKind { name, parent, .. } = &viewer.files.kinds[kind];
    match viewer.selection.is_unfolded(kind) {
        _ if *parent != kind => [" ", &name[viewer.files.kinds[*parent].name.len()..], ""],
        Some(is_unfolded) => ["", name, if is_unfolded { " ▾" } else { " ▸" }],
        None => ["", name, ""],
    }
}

fn count([a, b]: [usize; 2], is_pair: bool) -> Line<'static> {
    let text = match a.max(b) {
        0 => String::new(),
        count @ ..10_000 => format!("{count} "),
        count @ ..1_000_000 => format!("{}k ", count / 1000),
        count => format!("{}M ", count / 1_000_000),
    };
    Line::styled(text, if is_pair && a != b { BAD } else { Style::new() }).right_aligned()
}

/// Puts a round number at the column of that frame, as often as there is room.
fn ruler(axis: Axis, last: u64, area: Rect, buffer: &mut Buffer) {
    let end = axis.frames(axis.columns).start.min(last.saturating_add(1));
    let room = axis.span.saturating_mul(end.to_string().len() as u64 + 4);
    let mut round = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    let Some(step) = round.find(|&step| step >= room) else { return };
    for frame in (axis.start.div_ceil(step)..end.div_ceil(step)).map(|steps| steps * step) {
        let (column, label) = (axis.column(frame) as u16, Span::styled(format!("╷{frame}"), DIM));
        if usize::from(column) + label.width() <= area.width.into() {
            buffer.set_span(area.x + column, area.y, &label, area.width - column);
        }
    }
}

struct Chart<'a> {
    axis: Axis,
    tallies: Vec<&'a Histogram>,
    unscanned: Option<u64>,
    cursor: u64,
}

impl Chart<'_> {
    fn marks(&self, unsettled: &[(u64, Mark)]) -> Line<'static> {
        let mark = |column| {
            let frames = self.axis.frames(column);
            let marks = self.tallies.iter().filter_map(|tally| tally.mark_in(frames.clone()));
            let unsettled = unsettled.iter().filter(|(frame, _)| frames.contains(frame));
            let mark = match marks.chain(unsettled.map(|&(_, mark)| mark)).max() {
                None | Some(Mark::Checkpoint) if column == self.cursor => return "▼".yellow(),
                Some(Mark::Checkpoint) => "◆".blue(),
                Some(Mark::Unfinished) => Span::styled("†", BAD.bold()),
                Some(Mark::Refused) => Span::styled("!", BAD.bold()),
                Some(Mark::Damage) => Span::styled("✗", BAD.bold()),
                None => Span::raw(" "),
            };
            if column == self.cursor { mark.reversed() } else { mark }
        };
        (0..self.axis.columns).map(mark).collect()
    }

    /// Of two files, the higher count is drawn, and in red if the other is lower.
    fn bars(&self, kind: usize) -> Line<'static> {
        let counts = |column| {
            let counts = self.tallies.iter().map(|it| it.count(kind, self.axis.frames(column)));
            counts.fold((u64::MAX, 0), |(low, high), count| (low.min(count), high.max(count)))
        };
        let counts: Vec<_> = (0..self.axis.columns).map(counts).collect();
        let highest = counts.iter().map(|&(_, high)| high).max().unwrap_or(0);
        let bar = |((low, high), column): ((u64, u64), u64)| {
            let is_scanned = self.unscanned.is_none_or(|end| self.axis.frames(column).end <= end);
            let bar = Span::raw(bar(high.into(), highest.into()).to_string());
            match high {
                0 if column == self.cursor => "│".yellow(),
                _ if column == self.cursor => bar.yellow(),
                _ if low < high && is_scanned => bar.style(BAD),
                _ => bar.cyan(),
            }
        };
        counts.into_iter().zip(0..).map(bar).collect()
    }
}
