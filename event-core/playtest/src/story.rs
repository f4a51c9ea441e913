//! Plays a failure once more, to record it and to tell what happened.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::sync::Arc;

use event_core::tools::Sent;
use parking_lot::Mutex;

use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::Result;
use crate::failure::{Failure, Shrinking, counted};
use crate::fault::{Fault, FaultKind, Sighting, Stage, Stop};
use crate::panics::catch;
use crate::play::{Origin, Play, Script, Source, State, Step};
use crate::seat::Seat;

const INPUT_LINES: usize = 50;
/// The last frames that sent anything are shown, if they are near the end.
const SHOWN_FRAMES: usize = 4;
const WATCHED_FRAMES: u64 = 64;
const EVENTS_OF_A_TYPE: usize = 8;
/// Events are cut to this many characters. Inputs are shown whole, since all that is left of them matters.
const LONGEST_EVENT: usize = 200;

/// The lines of a story, and whether its play failed as it had before.
type Told = (String, bool);

/// The file that a game records to, which outlives a thread that hangs.
#[derive(Clone, Default)]
struct SharedFile(Arc<Mutex<Vec<u8>>>);

impl Write for SharedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Returns the recording of a play, unless it fails this time.
pub fn record(engine: &Arc<Engine>, script: Script) -> Result<Option<Vec<u8>>> {
    let file = SharedFile::default();
    let writer = Box::new(file.clone());
    // A new crew has a new runner, which counts its frames from 0.
    let ending = Crew::new(engine, 1).run_one(move |seat| {
        seat.attempt(|seat| {
            seat.begin(&script.origin)?;
            seat.game.record_to(writer.clone(), &script.origin, None)?;
            seat.play(&script.play)?;
            Ok(seat.game.finish()?)
        })
    })?;
    Ok(matches!(ending, Ok(None)).then(|| file.0.lock().clone()))
}

pub fn narrate(engine: &Arc<Engine>, sighting: Sighting, shrinking: Shrinking) -> Result<Failure> {
    let (Sighting { fault, script }, file) = (sighting.clone(), SharedFile::default());
    let (inputs, frames) = (script.play.steps.len(), script.play.frames);
    let (story, recording) = (heading(&script, &fault), Vec::new());
    let mut failure = Failure { fault, inputs, frames, shrinking, story, recording };
    let (expected, writer) = (failure.clone(), file.clone());
    let told = Crew::new(engine, 1).run_one(move |seat| tell(seat, &script, &expected, &writer))?;
    let (lines, repeats) = told.unwrap_or_default();
    if !repeats && !failure.fault.is_fatal() && shrinking != Shrinking::DoesNotRepeat {
        // The recording must say so too, and its metadata is written before its frames.
        return narrate(engine, sighting, Shrinking::DoesNotRepeat);
    }
    failure.story += &lines;
    failure.recording.append(&mut file.0.lock());
    Ok(failure)
}

fn heading(Script { origin, play }: &Script, fault: &Fault) -> String {
    let start = match origin.source {
        _ if matches!(origin.state, State::New) => &format!("a new game with seed {}", origin.seed),
        // An abort is known only by its trace, which holds nothing of the play before the last load.
        _ if fault.kind == FaultKind::Abort => "a saved game, which its recording holds",
        Source::Recording(0, _) => "the start of the recording",
        Source::Recording(frame, _) => &format!("the recording's state before frame {frame}"),
        _ => "a save; it needs that load, so try `check_determinism`",
    };
    let inputs = counted(play.steps.len() as u64, "input");
    let colon = if play.steps.is_empty() { "" } else { ":" };
    format!("{inputs} in {}, from {start}{colon}", counted(play.frames, "frame"))
}

/// Records the play, and tells its story.
fn tell(seat: &mut Seat, script: &Script, failure: &Failure, file: &SharedFile) -> Result<Told> {
    let (Script { origin, play }, fault, writer) = (script, &failure.fault, Box::new(file.clone()));
    let (mut lines, mut last_frames) = (input_lines(seat, play), Vec::new());
    let repeated = seat.attempt(|seat| {
        if fault.is_fatal() && play.frames == 0 {
            return Ok(());
        }
        seat.begin(origin)?;
        seat.game.record_to(writer.clone(), origin, Some(failure))?;
        watch(seat, play, fault, &mut last_frames)
    })?;
    drop(catch(|| seat.game.finish()));
    // A game that fails as it begins has written nothing. If even its state cannot be recorded, a new
    // game stands for it.
    for origin in [origin, &Origin { state: State::New, ..origin.clone() }] {
        if file.0.lock().is_empty() {
            drop(catch(|| seat.game.record_start(writer.clone(), origin, Some(failure))));
        }
    }
    if !last_frames.is_empty() {
        lines += "\nthe last frames sent:";
        lines.extend(last_frames);
    }
    let shares_a_frame = play.by_frame().any(|steps| steps.len() > 1);
    if shares_a_frame && seat.engine.has_rules && origin.source.obeys_rules() {
        lines += "\nif one input of a frame made the next illegal, set `inputs_per_frame(1)`";
    }
    Ok((lines, fault.kind == FaultKind::Difference || repeated.is_some_and(|it| it.is_same(fault))))
}

/// Plays up to the failure, and keeps the lines of what the last frames have `sent`.
fn watch(seat: &mut Seat, play: &Play, fault: &Fault, sent: &mut Vec<String>) -> Result<(), Stop> {
    for (frame, steps) in (0..).zip(play.by_frame()) {
        // The last tick must not run if it is fatal, or if a rule failed before it.
        if frame + 1 == play.frames && (fault.is_fatal() || fault.stage == Stage::Rule) {
            steps.iter().for_each(|step| _ = seat.send(&step.input, step.tag));
            seat.game.halt();
            let question = steps.last().filter(|_| !fault.is_fatal());
            return question.map_or(Ok(()), |step| seat.allows(&step.input, step.tag).map(drop));
        }
        let ending = seat.attempt(|seat| seat.send_all(steps).and_then(|()| seat.tick()))?;
        if frame + WATCHED_FRAMES >= play.frames {
            sent.extend(catch(|| sent_lines(seat, frame)).ok().filter(|it| !it.is_empty()));
            sent.drain(..sent.len().saturating_sub(SHOWN_FRAMES));
        }
        ending.map_or(Ok(()), |fault| Err(Stop::Fault(fault)))?;
    }
    seat.check_ending(Some(fault))
}

/// An input that is held takes one line.
fn input_lines(seat: &mut Seat, play: &Play) -> String {
    let is_held = |one: &Step, next: &Step| one.input == next.input && one.frame + 1 == next.frame;
    let holds = play.steps.chunk_by(is_held);
    let runs = holds.flat_map(|run| run.chunks(if run.len() > 3 { run.len() } else { 1 }));
    let runs = Vec::from_iter(runs);
    let (earlier, shown) = runs.split_at(runs.len().saturating_sub(INPUT_LINES));
    let mut lines = match earlier.iter().map(|run| run.len()).sum::<usize>() {
        0 => String::new(),
        count => format!("\n  {count} earlier inputs, and then"),
    };
    for run in shown {
        let (Step { frame, input, .. }, last) = (&run[0], run[run.len() - 1].frame);
        let frames = match run.len() {
            1 => format!("frame {frame}"),
            _ => format!("frames {frame} to {last}"),
        };
        _ = write!(lines, "\n  {frames}: {}", seat.game.describe(input.index, &input.bytes));
    }
    lines
}

fn sent_lines(seat: &mut Seat, frame: u64) -> String {
    let (mut blocks, mut lines) = (Vec::new(), String::new());
    let mut keep = |sent: Sent<'_>| blocks.push((sent.index, sent.count, sent.bytes.to_vec()));
    // The events that could be encoded are shown all the same.
    drop(seat.game.for_each_sent(&mut keep));
    for (index, count, bytes) in blocks {
        let senders = seat.game.senders(index);
        let values = seat.engine.shapes.split(index, count.min(EVENTS_OF_A_TYPE), &bytes);
        for (value, sender) in values.zip(senders) {
            let mut text = seat.game.describe(index, value);
            if let Some((end, _)) = text.char_indices().nth(LONGEST_EVENT) {
                text.replace_range(end.., "…");
            }
            _ = write!(lines, "\n  frame {frame}: {text}");
            lines.extend(sender.map(|sender| format!(", at {sender}")));
        }
        if count > EVENTS_OF_A_TYPE {
            let (more, name) = (count - EVENTS_OF_A_TYPE, seat.engine.shapes.types[index].name);
            _ = write!(lines, "\n  frame {frame}: {more} more of {name}");
        }
    }
    lines
}
