use std::io::{self, IsTerminal, Write};

use anstyle::Style;
use anyhow::{Result, bail};
use event_core::Limits;
use event_core::inspect::{Printable, ValueReader};

use crate::args::Dump;
use crate::input::Recording;
use crate::output::Output;
use crate::{Status, json};

pub fn run(args: &Dump, limits: Limits, out: &mut Output) -> Result<Status> {
    // On one terminal, a progress bar and the events would overwrite each other.
    let mut recording = Recording::open(&args.file, limits, !io::stdout().is_terminal())?;
    let is_wanted = wanted_events(&recording, &args.events)?;
    let dim = out.style(Style::new().dimmed());

    while recording.file.frames < args.frames.end && recording.advance()? {
        let frame = recording.file.frames - 1;
        if frame < args.frames.start {
            continue;
        }
        let mut reader = ValueReader::new(&recording.file.schema, limits);
        for block in recording.blocks()?.into_iter().filter(|block| is_wanted[block.index]) {
            let name = &recording.file.events()[block.index].name;
            for event in reader.events(block) {
                let event = event.map_err(|error| recording.in_frame(error))?;
                if args.json {
                    json::write_line(out, frame, name, &event)?;
                } else {
                    writeln!(out, "{dim}{frame:>6}{dim:#} {}", Printable(event.labelled(name)))?;
                }
            }
        }
    }
    if recording.file.frames <= args.frames.start {
        _ = writeln!(
            io::stderr(),
            "note: {} has only {} frames",
            recording.name,
            recording.file.frames
        );
    }
    Ok(Status::Clean)
}

fn wanted_events(recording: &Recording, wanted: &[String]) -> Result<Vec<bool>> {
    let names: Vec<_> = recording.file.events().iter().map(|event| event.name.clone()).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(name)) {
        let (file, unknown, known) =
            (&recording.name, Printable(unknown), Printable(names.join(", ")));
        bail!("{file} has no event named `{unknown}`; it has {known}");
    }
    Ok(names.iter().map(|name| wanted.is_empty() || wanted.contains(name)).collect())
}
