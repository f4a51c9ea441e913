//! `eventlog info`: prints an overview of a recording, and a table of its events over time.

use std::fmt::Write;
use std::path::Path;

use anstyle::Style;
use anyhow::Result;
use event_core::inspect::{Entry, printable};
use event_core::{CheckpointKind, Limits, RecordingError};

use crate::Status;
use crate::input::Recording;
use crate::kinds::{self, Count, EventKind};
use crate::output::{ERROR, StandardOutput};
use crate::source::ReadMode;
use crate::sparkline::bar;

/// The most columns that a sparkline has.
const COLUMNS: usize = 40;
/// The greatest width of the table's column of names. A longer name overflows the column in its own row
/// only, so that it does not widen all the others.
const MAX_NAME_WIDTH: usize = 40;
/// How many checkpoints, jumps, refused frames and unfinished frames are listed individually, for each of
/// the four.
const MAX_LISTED: usize = 8;

/// The number and the encoded size of all events of one type, or of one variant of an enum.
#[derive(Clone)]
struct KindTotals {
    count: u128,
    bytes: u64,
    /// The number of events in each column of the sparkline. A column covers `Summary::span` frames.
    columns: [u128; COLUMNS],
}

impl KindTotals {
    /// Merges each pair of neighbouring columns into one, so that a column covers twice as many frames.
    /// The length of a recording is not known in advance, so this is done whenever the columns run out.
    fn double_span(&mut self) {
        let old = self.columns;
        self.columns = std::array::from_fn(|column| old.iter().skip(2 * column).take(2).sum());
    }

    fn sparkline(&self, columns: usize) -> String {
        let highest = self.columns.into_iter().max().unwrap_or(0);
        self.columns[..columns].iter().map(|&count| bar(count, highest)).collect()
    }
}

/// A list of a recording's entries of one sort, such as its checkpoints. It counts all of them, but
/// keeps a description of only the first `MAX_LISTED`.
#[derive(Default)]
struct EntryList {
    count: u64,
    first: Vec<String>,
    last_frame: u64,
}

impl EntryList {
    fn add(&mut self, frame: u64, text: impl FnOnce() -> String) {
        (self.count, self.last_frame) = (self.count + 1, frame);
        if self.first.len() < MAX_LISTED {
            self.first.push(text());
        }
    }

    fn items(&self) -> Vec<String> {
        let more = self.count - self.first.len() as u64;
        let rest = (more > 0).then(|| format!("and {more} more, up to frame {}", self.last_frame));
        self.first.iter().cloned().chain(rest).collect()
    }
}

/// All that `info` learns from one pass over a recording.
struct Summary {
    first_frame: u64,
    kinds: Vec<EventKind>,
    /// The totals for each element of `kinds`, at the same index.
    totals: Vec<KindTotals>,
    /// The number of frames that one column of a sparkline covers.
    span: u64,
    checkpoints: EntryList,
    checkpoint_bytes: u64,
    /// The checkpoints at which the game was loaded or restarted.
    jumps: EntryList,
    refused: EntryList,
    unfinished: EntryList,
    damage: Option<&'static str>,
    /// The first error from decoding an enum event. After such an error, the counts of variants are too
    /// low.
    unreadable: Option<RecordingError>,
}

pub fn run(path: &Path, limits: Limits, out: &mut StandardOutput) -> Result<Status> {
    let mut recording = Recording::open(path, limits, ReadMode::WithProgress)?;
    let summary = summarize(&mut recording)?;
    let mut report = overview(&recording, &summary, out)? + &table(&recording, &summary, out)?;
    if let Some(error) = &summary.unreadable {
        write!(report, "\n\nnote: not every event is counted by its variant: {error}")?;
    }
    if let Some(note) = recording.trailing_bytes()? {
        write!(report, "\n\n{note}")?;
    }
    // Dropping the recording clears its progress bar, which must be gone before the report is printed.
    drop(recording);
    out.verdict(&report)?;
    let is_whole = summary.damage.is_none() && summary.refused.count == 0;
    Ok(if is_whole { Status::Clean } else { Status::Finding })
}

fn summarize(recording: &mut Recording) -> Result<Summary> {
    let empty = KindTotals { count: 0, bytes: 0, columns: [0; COLUMNS] };
    let (kinds, type_kinds) = kinds::of(&[&recording.reader]);
    let mut counts = Vec::new();
    let mut summary = Summary {
        first_frame: recording.reader.frames(),
        totals: vec![empty; kinds.len()],
        kinds,
        span: 1,
        checkpoints: EntryList::default(),
        checkpoint_bytes: 0,
        jumps: EntryList::default(),
        refused: EntryList::default(),
        unfinished: EntryList::default(),
        damage: None,
        unreadable: None,
    };
    summary.damage = loop {
        let entry = match recording.reader.next_entry() {
            Ok(Some(entry)) => entry,
            Ok(None) => break None,
            Err(RecordingError::Truncated { .. }) => break Some("truncated"),
            Err(RecordingError::Corrupt { .. }) => break Some("corrupt"),
            Err(error) => return Err(recording.named(error)),
        };
        let frames = recording.reader.frames() - summary.first_frame;
        if frames.div_ceil(summary.span) > COLUMNS as u64 {
            summary.totals.iter_mut().for_each(KindTotals::double_span);
            summary.span *= 2;
        }
        if let Entry::Frame { frame, is_unfinished: true, .. } = entry {
            summary.unfinished.add(frame, || format!("frame {frame}"));
        }
        match entry {
            Entry::Checkpoint { frame, bytes, kind, .. } => {
                // A runner's file always opens with a jump, to the state that it starts from.
                if kind == CheckpointKind::Jump && summary.checkpoints.count > 0 {
                    summary.jumps.add(frame, || frame.to_string());
                }
                summary.checkpoints.add(frame, || frame.to_string());
                summary.checkpoint_bytes += bytes as u64;
            }
            Entry::Refused { frame, reason, .. } => {
                summary.refused.add(frame, || format!("frame {frame}: {}", printable(reason)));
            }
            _ => {
                for block in recording.blocks()? {
                    if let Err(error) = type_kinds[0][block.index()].count(&block, &mut counts) {
                        summary.unreadable.get_or_insert(error);
                    }
                }
                let column = ((frames - 1) / summary.span) as usize;
                for Count { kind, events, bytes } in counts.drain(..) {
                    let total = &mut summary.totals[kind];
                    total.count += events as u128;
                    total.bytes += bytes as u64;
                    total.columns[column] += events as u128;
                }
            }
        }
    };
    Ok(summary)
}

fn overview(recording: &Recording, summary: &Summary, out: &StandardOutput) -> Result<String> {
    let reader = &recording.reader;
    let red = out.style(ERROR);
    let Summary { first_frame, checkpoints, checkpoint_bytes, .. } = summary;
    let (fingerprint, frames) = (reader.schema().fingerprint(), reader.frames() - first_frame);
    let mut text = format!("fingerprint  {fingerprint:016x}\nframes       {frames}");
    if *first_frame > 0 {
        write!(text, ", from frame {first_frame}")?;
    }
    match summary.damage {
        Some(damage) => writeln!(text, "\nend          {red}{damage}{red:#}")?,
        None => writeln!(text, "\nend          clean")?,
    }
    if checkpoints.count > 0 {
        let (count, frames) = (checkpoints.count, checkpoints.items().join(", "));
        writeln!(text, "checkpoints  {count} ({checkpoint_bytes} bytes), before frame {frames}")?;
    } else if reader.format() > 1 {
        writeln!(text, "checkpoints  none")?;
    }
    if summary.jumps.count > 0 {
        let (count, frames) = (summary.jumps.count, summary.jumps.items().join(", "));
        writeln!(text, "jumps        {count} (such as a load or an undo), before frame {frames}")?;
    }
    for refused in summary.refused.items() {
        writeln!(text, "refused      {red}{refused}{red:#}")?;
    }
    for frame in summary.unfinished.items() {
        writeln!(text, "unfinished   {red}{frame}{red:#}")?;
    }
    for (key, value) in reader.metadata() {
        writeln!(text, "metadata     {} = {}", printable(key), printable(value))?;
    }
    Ok(text)
}

fn table(recording: &Recording, summary: &Summary, out: &StandardOutput) -> Result<String> {
    let reader = &recording.reader;
    let span = summary.span;
    let bold = out.style(Style::new().bold());
    let label = |(at, kind): (usize, &EventKind)| {
        format!("{}{}", if kind.parent == at { "" } else { "  " }, printable(&kind.name))
    };
    let names: Vec<_> = summary.kinds.iter().enumerate().map(label).collect();
    let width =
        names.iter().map(|name| name.chars().count()).fold(5, usize::max).min(MAX_NAME_WIDTH);
    let mut text = format!(
        "\n{bold}{:width$}      count      bytes  frames a column: {span}{bold:#}",
        "event"
    );
    let columns = (reader.frames() - summary.first_frame).div_ceil(span) as usize;
    for (name, total @ KindTotals { count, bytes, .. }) in names.iter().zip(&summary.totals) {
        let row = format!("{name:width$} {count:10} {bytes:10}  {}", total.sparkline(columns));
        write!(text, "\n{}", row.trim_end())?;
    }
    Ok(text)
}
