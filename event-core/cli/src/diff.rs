use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use event_core::Limits;
use event_core::inspect::{Block, Difference, Printable, ValueReader, first_difference};

use crate::Status;
use crate::input::{self, Recording};
use crate::output::Output;

pub fn run(paths: [&Path; 2], limits: Limits, out: &mut Output) -> Result<Status> {
    input::check_one_stdin(paths)?;
    let mut a = Recording::open(paths[0], limits, true)?;
    let mut b = Recording::open(paths[1], limits, false)?;
    let has_one_schema = a.file.schema.fingerprint() == b.file.schema.fingerprint();

    let (status, mut report) = loop {
        let frame = a.file.frames;
        let agreed = || format!("the first {frame} frames are the same, but then");
        let difference =
            match (a.advance().with_context(agreed)?, b.advance().with_context(agreed)?) {
                (false, false) => {
                    break (
                        Status::Clean,
                        format!("the events are the same in all {frame} frames"),
                    );
                }
                (true, true) if has_one_schema && a.file.packet() == b.file.packet() => None,
                (true, true) => compare_frames([&a, &b])?,
                (a_goes_on, _) => {
                    let (ended, longer) =
                        if a_goes_on { (&b.name, &a.name) } else { (&a.name, &b.name) };
                    break (
                        Status::Finding,
                        format!("{ended} ends after {frame} frames, and {longer} goes on"),
                    );
                }
            };
        if let Some(Difference { path, sides }) = difference {
            let [path, left, right] = [&path, &sides[0], &sides[1]].map(Printable);
            let (a, b) = (&a.name, &b.name);
            break (
                Status::Finding,
                format!("frame {frame} differs at {path}\n  {a}: {left}\n  {b}: {right}"),
            );
        }
    };
    if !has_one_schema {
        report += "\nnote: the schemas differ; `eventlog check` says how";
    }
    if a.file.metadata != b.file.metadata {
        report += "\nnote: the metadata differs; `eventlog info` shows it";
    }
    // The progress bar goes with its file.
    drop(a);
    out.verdict(&report)?;
    Ok(status)
}

/// Pairs the blocks by name, since two schemas may number their events differently.
fn compare_frames(sides: [&Recording; 2]) -> Result<Option<Difference>> {
    let mut pairs = BTreeMap::<&str, [Block<'_>; 2]>::new();
    for (side, recording) in sides.into_iter().enumerate() {
        for block in recording.blocks()? {
            pairs.entry(&recording.file.events()[block.index].name).or_default()[side] = block;
        }
    }
    let [mut left, mut right] =
        sides.map(|side| ValueReader::new(&side.file.schema, side.file.limits));
    for (name, [a, b]) in pairs {
        let a = left.events(a).map(|event| event.map_err(|error| sides[0].in_frame(error)));
        let b = right.events(b).map(|event| event.map_err(|error| sides[1].in_frame(error)));
        if let Some(difference) = first_difference(name, a, b)? {
            return Ok(Some(difference));
        }
    }
    Ok(None)
}
