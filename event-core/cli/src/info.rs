use std::fmt::Write;
use std::path::Path;

use anstyle::Style;
use anyhow::Result;
use event_core::inspect::Printable;
use event_core::{Limits, RecordingError};

use crate::Status;
use crate::input::Recording;
use crate::output::{ERROR, Output};

const COLUMNS: usize = 40;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// A longer name runs past its column, and does not widen every row.
const MAX_NAME_WIDTH: usize = 40;

#[derive(Clone)]
struct Tally {
    count: u128,
    bytes: u64,
    /// The events in each span of frames.
    columns: [u128; COLUMNS],
}

impl Tally {
    /// The length of a stream is not known ahead, so spans double whenever the columns run out.
    fn double_span(&mut self) {
        let old = self.columns;
        self.columns = std::array::from_fn(|column| old.iter().skip(2 * column).take(2).sum());
    }

    fn sparkline(&self, columns: usize) -> String {
        let highest = self.columns.into_iter().max().unwrap_or(0);
        let bar = |count: u128| match count {
            0 => ' ',
            _ => BARS[(count * BARS.len() as u128).div_ceil(highest) as usize - 1],
        };
        self.columns[..columns].iter().copied().map(bar).collect()
    }
}

pub fn run(path: &Path, limits: Limits, out: &mut Output) -> Result<Status> {
    let mut recording = Recording::open(path, limits, true)?;
    let empty = Tally { count: 0, bytes: 0, columns: [0; COLUMNS] };
    let mut tallies = vec![empty; recording.file.events().len()];
    let mut span = 1;
    let damage = loop {
        let frame = recording.file.frames;
        match recording.file.advance() {
            Ok(true) => {}
            Ok(false) => break None,
            Err(RecordingError::Truncated { .. }) => break Some("truncated"),
            Err(RecordingError::Corrupt { .. }) => break Some("corrupt"),
            Err(error) => return Err(anyhow::Error::new(error).context(recording.name)),
        }
        if frame / span == COLUMNS as u64 {
            tallies.iter_mut().for_each(Tally::double_span);
            span *= 2;
        }
        for block in recording.blocks()? {
            let tally = &mut tallies[block.index];
            tally.count += block.count as u128;
            tally.bytes += block.payload.len() as u64;
            tally.columns[(frame / span) as usize] += block.count as u128;
        }
    };

    let report = report(&recording, &tallies, span, damage, out)?;
    // The progress bar goes with its file.
    drop(recording);
    out.verdict(&report)?;
    Ok(if damage.is_some() { Status::Finding } else { Status::Clean })
}

fn report(
    recording: &Recording,
    tallies: &[Tally],
    span: u64,
    damage: Option<&str>,
    out: &Output,
) -> Result<String> {
    let (file, bold, red) = (&recording.file, out.style(Style::new().bold()), out.style(ERROR));
    let mut text =
        format!("fingerprint  {:016x}\nframes       {}\n", file.schema.fingerprint(), file.frames);
    match damage {
        Some(damage) => writeln!(text, "end          {red}{damage}{red:#}")?,
        None => writeln!(text, "end          clean")?,
    }
    for (key, value) in &file.metadata {
        writeln!(text, "metadata     {} = {}", Printable(key), Printable(value))?;
    }

    let names: Vec<_> =
        file.events().iter().map(|event| Printable(&event.name).to_string()).collect();
    let width =
        names.iter().map(|name| name.chars().count()).fold(5, usize::max).min(MAX_NAME_WIDTH);
    write!(
        text,
        "\n{bold}{:width$}      count      bytes  frames a column: {span}{bold:#}",
        "event"
    )?;
    for (name, tally @ Tally { count, bytes, .. }) in names.iter().zip(tallies) {
        let sparkline = tally.sparkline(file.frames.div_ceil(span) as usize);
        let row = format!("{name:width$} {count:10} {bytes:10}  {sparkline}");
        write!(text, "\n{}", row.trim_end())?;
    }
    Ok(text)
}
