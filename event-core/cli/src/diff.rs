//! `eventlog diff`: finds the first difference between two recordings, in their events or their states.

use std::path::Path;

use anyhow::{Context, Result};
use event_core::inspect::{Entry, printable};
use event_core::{CheckpointKind, Limits, Mismatch};

use crate::Status;
use crate::checkpoints::open_pair;
use crate::input::{self, Recording};
use crate::output::StandardOutput;
use crate::source::ReadMode;

const OTHER_INPUTS: &str = "note: the two games got other inputs in that frame, as peers do once their \
                            connection is lost";

pub fn run(paths: [&Path; 2], limits: Limits, out: &mut StandardOutput) -> Result<Status> {
    input::check_one_stdin(paths)?;
    let mut a = Recording::open(paths[0], limits, ReadMode::WithProgress)?;
    let mut b = Recording::open(paths[1], limits, ReadMode::Quiet)?;

    let mut notes = Vec::new();
    let (status, verdict) = compare(&mut a, &mut b, &mut notes)?;
    if a.reader.schema().fingerprint() != b.reader.schema().fingerprint() {
        notes.push("note: the schemas differ; `eventlog check` says how".to_owned());
    }
    if !named_values(&a).eq(named_values(&b)) {
        notes.push("note: the metadata differs; `eventlog info` shows it".to_owned());
    }
    notes.extend(a.trailing_bytes()?.into_iter().chain(b.trailing_bytes()?));
    // Dropping the recording clears its progress bar, which must be gone before the result is printed.
    drop(a);
    out.verdict(&[vec![verdict], notes].concat().join("\n"))?;
    Ok(status)
}

/// Returns the metadata that the game gave the recording. The library's own entries, whose keys start
/// with `event-core.`, are left out, since they can differ between two peers that are in sync.
fn named_values(recording: &Recording) -> impl Iterator<Item = (&String, &String)> {
    recording.reader.metadata().iter().filter(|(key, _)| !key.starts_with("event-core."))
}

/// Reads both recordings frame by frame, up to their first difference. Returns the exit status and the
/// main text of the result, and adds any further remarks to `notes`.
fn compare(
    a: &mut Recording,
    b: &mut Recording,
    notes: &mut Vec<String>,
) -> Result<(Status, String)> {
    let start = a.reader.frames().max(b.reader.frames());
    if a.reader.frames() != b.reader.frames() {
        notes.push(format!("note: only one has frames before {start}, which were not compared"));
    }
    a.skip_to(start)?;
    b.skip_to(start)?;

    // `agreed` counts the frames that were equal so far. `lone_field` is the first field found in only
    // one of the two states, as after a change of build. Such a field does not end the comparison,
    // since it would hide a later, real difference between the games.
    let mut agreed = 0_u64;
    let mut lone_field = None;
    let mut crash = None;
    // The last frame at which the two game states were compared. States are stored only in checkpoints,
    // which can be far apart, so a result of "no difference" gets a note that names this frame.
    let mut last_state = None;
    let unchecked_states = |last_state: Option<u64>, agreed| {
        let last = last_state.filter(|&last| last < start + agreed)?;
        Some(format!("note: the states were last compared before frame {last}"))
    };
    let finding = loop {
        let context = || format!("the first {agreed} frames are the same, but then");
        if (agreed == 0 || a.is_from_runner() && b.is_from_runner())
            && let [Some(left), Some(right)] =
                [a.checkpoint().with_context(context)?, b.checkpoint().with_context(context)?]
        {
            if ![left.kind, right.kind].contains(&CheckpointKind::Manual) {
                last_state = Some(left.frame);
            }
            if let Some([left, right]) = open_pair([&left, &right]).with_context(context)? {
                if let Some(mismatch) = left.first_shared_difference(&right) {
                    break Some(describe(&mismatch, &a.name, &b.name));
                }
                lone_field = lone_field.or_else(|| left.first_difference(&right));
            }
        }
        // A rollback game's crash report ends with unconfirmed frames. The comparison stops before
        // those, since they can differ between peers that are in sync.
        let first_guesses =
            [&*a, &*b].map(|it| it.reader.first_guess().map(|frame| (frame, &it.name)));
        if let Some(&(frame, name)) =
            first_guesses.iter().flatten().find(|it| it.0 <= start + agreed)
        {
            notes.push(format!(
                "note: {name} had confirmed only the frames before {frame}; no later one was compared"
            ));
            break (agreed == 0).then(|| "no confirmed frame is in both".to_owned());
        }
        let frames = [a.next_frame().with_context(context)?, b.next_frame().with_context(context)?];
        crash = crash.or_else(|| lone_crash(&frames, [&a.name, &b.name]));
        match frames {
            [None, None] if a.reader.frames() == b.reader.frames() => break None,
            [None, _] | [_, None] => {
                notes.extend(unchecked_states(last_state, agreed).map(|note| {
                    note + "; to find a desync of a rollback game, compare the peers' crash reports"
                }));
                let is_a_shorter = a.reader.frames() < b.reader.frames();
                let (ended, longer) = if is_a_shorter { (&*a, &*b) } else { (&*b, &*a) };
                let (frames, ended, longer) = (ended.reader.frames(), &ended.name, &longer.name);
                break Some(if start > 0 && frames <= start {
                    format!("no frame is in both: {ended} ends before {longer} starts")
                } else {
                    format!("{ended} ends after {frames} frames, and {longer} goes on")
                });
            }
            [Some(Entry::Refused { frame, reason, .. }), _] => {
                break Some(refused(a, frame, &reason));
            }
            [_, Some(Entry::Refused { frame, reason, .. })] => {
                break Some(refused(b, frame, &reason));
            }
            _ => match a.reader.first_difference(&b.reader) {
                Ok(None) => agreed += 1,
                Ok(Some(mismatch)) => {
                    notes.extend(have_other_inputs(a, b).then(|| OTHER_INPUTS.to_owned()));
                    break Some(describe(&mismatch, &a.name, &b.name));
                }
                Err(error) => return Err(if is_readable(a) { b } else { a }.named(error)),
            },
        }
    };
    notes.extend(crash);
    let Some(finding) = finding else {
        notes.extend(unchecked_states(last_state, agreed));
        let same = format!("the events are the same in all {agreed} frames");
        let Some(mismatch) = lone_field else { return Ok((Status::Clean, same)) };
        notes.push(format!("note: {same}, and so are the fields that both states have"));
        return Ok((Status::Finding, describe(&mismatch, &a.name, &b.name)));
    };
    notes.extend(lone_field.map(|Mismatch { frame, path, .. }| {
        let path = printable(path);
        format!(
            "note: only one state has {path} before frame {frame}; such fields were passed over"
        )
    }));
    Ok((Status::Finding, finding))
}

/// Returns a note for the user if the frame is unfinished (its tick never ended, as in a crash) in
/// exactly one of the two recordings.
fn lone_crash(frames: &[Option<Entry>; 2], names: [&str; 2]) -> Option<String> {
    let [
        Some(Entry::Frame { frame, is_unfinished: in_a, .. }),
        Some(Entry::Frame { is_unfinished: in_b, .. }),
    ] = frames
    else {
        return None;
    };
    let name = names[usize::from(*in_b)];
    (in_a != in_b)
        .then(|| format!("note: in {name} the tick of frame {frame} never ended, as in a crash"))
}

fn refused(recording: &Recording, frame: u64, reason: &str) -> String {
    let (name, reason) = (&recording.name, printable(reason));
    format!("frame {frame} cannot be compared, since the recorder of {name} refused it: {reason}")
}

fn describe(mismatch: &Mismatch, a: &str, b: &str) -> String {
    let Mismatch { frame, event, path, recorded, actual, .. } = mismatch;
    let [path, left, right] = [path, recorded, actual].map(printable);
    let what = if event.is_none() { "the state before " } else { "" };
    let mut text = format!("{what}frame {frame} differs at {path}\n  {a}: {left}\n  {b}: {right}");
    if mismatch.is_reordered {
        text += "\nnote: only the order differs, which is likely that of a hash map or a hash set";
    }
    text
}

/// Returns whether the frames that were just read from `a` and `b` have different inputs. Returns
/// `false` unless runners wrote both frames, and all their inputs can be decoded.
fn have_other_inputs(a: &Recording, b: &Recording) -> bool {
    let [left, right] = [a, b].map(|recording| {
        let blocks = recording.reader.inputs().ok().flatten()?;
        let events = blocks.iter().flat_map(|block| block.events());
        events.map(|event| Some(event.ok()?.to_string())).collect::<Option<Vec<_>>>()
    });
    left.is_some() && right.is_some() && left != right
}

/// Returns whether every event of the frame that was just read can be decoded.
fn is_readable(recording: &Recording) -> bool {
    let blocks = recording.reader.blocks();
    blocks.is_ok_and(|blocks| blocks.iter().flat_map(|block| block.events()).all(|it| it.is_ok()))
}
