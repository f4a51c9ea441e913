use std::io::Write;

use anyhow::{Context, Result, bail};
use event_core::Limits;
use event_core::inspect::State;

use crate::input::Recording;
use crate::output::Output;
use crate::source::Mode;
use crate::{Status, args, json};

pub fn run(args: &args::State, limits: Limits, out: &mut Output) -> Result<Status> {
    let mut recording = Recording::open(&args.file, limits, Mode::WithProgress)?;
    let (name, first_frame) = (recording.name.clone(), recording.reader.frames());
    let checkpoint = match (recording.last_checkpoint(args.frame.unwrap_or(u64::MAX))?, args.frame)
    {
        (Some(checkpoint), _) => checkpoint,
        (None, Some(frame)) if frame < first_frame => bail!("{name} starts at frame {first_frame}"),
        (None, Some(frame)) => bail!("{name} has no checkpoint at or before frame {frame}"),
        (None, None) => bail!("{name} has no checkpoint"),
    };
    let is_past_end = args.frame.is_some_and(|frame| frame > checkpoint.frame)
        && matches!(recording.reader.next_entry(), Ok(None))
        && recording.reader.frames() == checkpoint.frame;
    // The progress bar goes with its file.
    drop(recording);

    let place = format!("the state before frame {}", checkpoint.frame);
    let mut state = State::of(&checkpoint).context(name.clone())?;
    if let Some(path) = &args.path {
        state = state.at(path).with_context(|| format!("{name}: {place}"))?;
    }
    if args.json {
        json::write(out, &state)?;
        writeln!(out)?;
    } else {
        writeln!(out, "{state:#}")?;
    }
    let end = if is_past_end { ", where the recording ends" } else { "" };
    out.remark(format_args!("note: this is {place}{end}"))?;
    Ok(Status::Clean)
}
