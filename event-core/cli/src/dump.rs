//! `eventlog dump`: prints the events of a recording, one on each line.

use std::io::{self, IsTerminal, Write};

use anstyle::Style;
use anyhow::Result;
use event_core::Limits;
use event_core::inspect::{Block, Entry, printable};

use crate::args::DumpArgs;
use crate::filter::{self, Wanted};
use crate::input::Recording;
use crate::output::StandardOutput;
use crate::source::ReadMode;
use crate::{Status, json};

pub fn run(args: &DumpArgs, limits: Limits, out: &mut StandardOutput) -> Result<Status> {
    let mode = match (args.follow, io::stdout().is_terminal()) {
        (true, _) => ReadMode::Follow,
        // Show no progress bar if the events go to the terminal, since the two would overwrite each
        // other.
        (false, true) => ReadMode::Quiet,
        (false, false) => ReadMode::WithProgress,
    };
    let mut recording = Recording::open(&args.file, limits, mode)?;
    let wanted = filter::by_names(&recording, &args.events)?;
    let first_frame = recording.reader.frames();
    let mut status = Status::Clean;

    recording.skip_to(args.frames.start)?;
    while recording.reader.frames() < args.frames.end {
        match recording.next_frame()? {
            Some(Entry::Refused { frame, reason, .. }) => {
                let (name, reason) = (&recording.name, printable(reason));
                out.remark(format_args!("warning: {name}: frame {frame} was refused: {reason}"))?;
                status = Status::Finding;
            }
            Some(entry) => {
                for block in &recording.blocks()? {
                    if let Some(wanted) = &wanted[block.index()] {
                        print(&recording, block, wanted, args.json, out)?;
                    }
                }
                if let Entry::Frame { frame, is_unfinished: true, .. } = entry {
                    out.remark(format_args!(
                        "note: {}: the tick of frame {frame} never ended, so it has only its \
                         inputs; a playtest's `replay` shows what led to it",
                        recording.name
                    ))?;
                }
            }
            None => break,
        }
        if args.follow {
            out.flush()?;
        }
    }

    let (name, frames) = (&recording.name, recording.reader.frames());
    if args.frames.end <= first_frame {
        out.remark(format_args!("note: {name} starts at frame {first_frame}"))?;
    } else if frames <= args.frames.start {
        out.remark(format_args!("note: {name} has only {frames} frames"))?;
    }
    // With `--follow`, do not look for bytes after the end mark: a pipe may stay open, and the read
    // would block.
    if !args.follow
        && let Some(note) = recording.trailing_bytes()?
    {
        out.remark(note)?;
    }
    Ok(status)
}

fn print(
    recording: &Recording,
    block: &Block<'_>,
    wanted: &Wanted,
    is_json: bool,
    out: &mut StandardOutput,
) -> Result<()> {
    let frame = recording.reader.frames() - 1;
    let dim = out.style(Style::new().dimmed());
    let json = is_json.then(|| json::JsonLinesWriter::new(frame, block.name())).transpose()?;
    for event in block.events() {
        let event = event.map_err(|error| recording.named(error))?;
        match &json {
            _ if !wanted.has(&event) => {}
            Some(lines) => lines.write(out, &event)?,
            None => writeln!(out, "{dim}{frame:>6}{dim:#} {event}")?,
        }
    }
    Ok(())
}
