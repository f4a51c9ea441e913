//! Draws the timeline: a ruler of frame numbers, a row of marks for checkpoints and damage, and then a
//! bar chart for each event type and for each variant of an unfolded enum.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::prelude::*;

use super::parts::{BAD, DIM, chosen, clipped, counted, line_of, scroll, titled};
use crate::kinds::EventKind;
use crate::sparkline::bar;
use crate::view::axis::Axis;
use crate::view::model::{Pane, Viewer};
use crate::view::read::histogram::{Histogram, Mark};
use crate::view::read::text::line;

/// The number of lines above the bar charts: the title, the ruler of frame numbers, and the row of marks
/// for checkpoints, damage and the like.
const HEAD_LINES: usize = 3;
const MAX_NAME_WIDTH: usize = 28;
/// The width of the column that shows how many events of each type the chosen frame has.
const COUNT_WIDTH: u16 = 6;

pub fn height(viewer: &Viewer) -> usize {
    HEAD_LINES + viewer.selection.rows().len()
}

pub fn draw(viewer: &mut Viewer, area: Rect, buffer: &mut Buffer) {
    let rows = viewer.selection.rows();
    let lines = usize::from(area.height).saturating_sub(HEAD_LINES);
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
    let histograms: Vec<_> = match close_up {
        Some(counted) => counted.into_iter().flatten().collect(),
        None => outlines.iter().map(|outline| &outline.histogram).collect(),
    };
    // Find the first frame that some file's scan has not reached. From there on, unequal counts must
    // not be shown as a difference between the files.
    let unscanned = outlines.iter().filter(|outline| !outline.is_complete).map(|it| it.end).min();
    let chart = Chart { axis, histograms, unscanned, cursor: axis.column(viewer.place.frame) };
    let provisional =
        Vec::from_iter(outlines.iter().flat_map(|outline| outline.provisional_marks()));
    chart.marks(&provisional).render(line_of(bars, 1), buffer);

    for (&kind, at) in rows[shown].iter().zip(2..) {
        let is_hidden = viewer.selection.hidden[kind];
        let is_chosen = kind == viewer.selection.chosen;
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

/// Returns the label of a timeline row in three parts: the indent, the name, and the arrow that shows
/// whether an enum is folded. A variant's name is shortened to the part after its enum, such as
/// `::Moved`.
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

/// Draws the timeline's ruler: evenly spaced frame numbers, each above its column. They are 1, 2, 5, 10, 20
/// or more frames apart, using the smallest such round step that leaves room between the labels.
fn ruler(axis: Axis, last: u64, area: Rect, buffer: &mut Buffer) {
    let end = axis.frames(axis.columns).start.min(last.saturating_add(1));
    let room = axis.span.saturating_mul(end.to_string().len() as u64 + 4);
    let mut round = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    let Some(step) = round.find(|&step| step >= room) else { return };
    for frame in (axis.start.div_ceil(step)..end.div_ceil(step)).map(|steps| steps * step) {
        let column = axis.column(frame) as u16;
        let label = Span::styled(format!("╷{frame}"), DIM);
        if usize::from(column) + label.width() <= area.width.into() {
            buffer.set_span(area.x + column, area.y, &label, area.width - column);
        }
    }
}

struct Chart<'a> {
    axis: Axis,
    histograms: Vec<&'a Histogram>,
    /// The first frame whose events have not been counted yet in at least one file, or `None` if every file
    /// has been read to its end.
    unscanned: Option<u64>,
    /// The column of the chosen frame.
    cursor: u64,
}

impl Chart<'_> {
    fn marks(&self, provisional: &[(u64, Mark)]) -> Line<'static> {
        let mark = |column| {
            let frames = self.axis.frames(column);
            let marks =
                self.histograms.iter().filter_map(|histogram| histogram.mark_in(frames.clone()));
            let provisional = provisional.iter().filter(|(frame, _)| frames.contains(frame));
            let mark = match marks.chain(provisional.map(|&(_, mark)| mark)).max() {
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

    /// Returns the bar chart of one type or variant. With two files, each bar shows the higher of their
    /// counts, and is red if the counts differ.
    fn bars(&self, kind: usize) -> Line<'static> {
        let counts = |column| {
            let counts = self.histograms.iter().map(|it| it.count(kind, self.axis.frames(column)));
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
