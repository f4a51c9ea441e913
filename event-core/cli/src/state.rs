//! `eventlog state`: prints the game's state from a checkpoint in a recording, or from a save.

use std::io::{Read, Write};

use anyhow::{Context, Result, bail, ensure};
use event_core::Limits;
use event_core::inspect::{State, is_save};

use crate::input::{self, Recording};
use crate::output::StandardOutput;
use crate::source::{ByteSource, ReadMode};
use crate::{Status, args, json};

/// The most bytes that are read from a save. This is more than the largest valid save, so a file that
/// is too long gets the library's own error about its size limit.
const MAX_SAVE_BYTES: u64 = 301 << 20;

pub fn run(args: &args::StateArgs, limits: Limits, out: &mut StandardOutput) -> Result<Status> {
    let name = input::name(&args.file);
    let (start, source) = (ByteSource::open(&args.file, ReadMode::WithProgress))
        .and_then(|source| source.peek(input::PREAMBLE_BYTES))
        .context(name.clone())?;
    let (mut state, end) = if is_save(&start) {
        (of_save(source, args.frame).context(name.clone())?, "")
    } else {
        of_recording(Recording::read(source, name.clone(), limits)?, args.frame)?
    };

    let place =
        state.frame().map_or("the state of a save with no frame number".to_owned(), |frame| {
            format!("the state before frame {frame}")
        });
    if let Some(path) = &args.path {
        state = state.at(path).with_context(|| format!("{name}: {place}"))?;
    }
    if args.json {
        json::write(out, &state)?;
        writeln!(out)?;
    } else {
        writeln!(out, "{state:#}")?;
    }
    out.remark(format_args!("note: this is {place}{end}"))?;
    Ok(Status::Clean)
}

fn of_save(source: ByteSource, frame: Option<u64>) -> Result<State> {
    ensure!(frame.is_none(), "it is a save, which holds one state; leave out `--frame`");
    let mut save = Vec::new();
    source.take(MAX_SAVE_BYTES).read_to_end(&mut save)?;
    Ok(State::of_save(&save)?)
}

/// Returns the game's state at the last checkpoint at or before `frame`, or at the recording's last
/// checkpoint if `frame` is `None`. The string is appended to the note "this is the state before frame N".
/// It is usually empty, but may say that the recording ends there, or that the file holds a second
/// recording.
fn of_recording(mut recording: Recording, frame: Option<u64>) -> Result<(State, &'static str)> {
    let (name, first_frame) = (recording.name.clone(), recording.reader.frames());
    let checkpoint = match (recording.last_checkpoint(frame.unwrap_or(u64::MAX))?, frame) {
        (Some(checkpoint), _) => checkpoint,
        (None, Some(frame)) if frame < first_frame => bail!("{name} starts at frame {first_frame}"),
        (None, Some(frame)) => bail!("{name} has no checkpoint at or before frame {frame}"),
        (None, None) => bail!("{name} has no checkpoint"),
    };
    let is_last = frame.is_none_or(|frame| frame > checkpoint.frame)
        && matches!(recording.reader.next_entry(), Ok(None))
        && recording.reader.frames() == checkpoint.frame;
    let end = match recording.reader.check_alone() {
        Err(_) => ", in the first of the recordings in this file",
        Ok(()) if is_last && frame.is_some() => ", where the recording ends",
        Ok(()) => "",
    };
    Ok((State::of(&checkpoint).context(name)?, end))
}
