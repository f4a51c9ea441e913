//! Plays a failure one last time, to write its recording and its *story*: the text that lists its inputs,
//! and the events of its last frames.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::sync::Arc;

use event_core::tools::Sent;
use parking_lot::Mutex;

use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::PlaytestResult;
use crate::failure::{Failure, Shrinking, counted};
use crate::fault::{FaultKind, GameFault, Sighting, Stage, Stop};
use crate::panics::catch;
use crate::play::{OriginSource, Play, PlayOrigin, PlayStep, Script, StartState};
use crate::seat::Seat;

/// The most lines of inputs that the printed text of a failure shows. Earlier inputs are only counted.
const INPUT_LINES: usize = 50;
/// The printed text of a failure shows the events of this many frames: the last ones that sent any.
const SHOWN_FRAMES: usize = 4;
/// The printed text of a failure shows events only from this many frames at the end of the play.
const WATCHED_FRAMES: u64 = 64;
/// The most events of one type that the printed text of a failure shows for one frame.
const EVENTS_OF_A_TYPE: usize = 8;
/// The printed text of a failure cuts each event to this many characters. Inputs are never cut, because
/// after shrinking every part of them matters.
const LONGEST_EVENT: usize = 200;

/// The lines that describe a failure's inputs and last events, and whether the play failed in the expected
/// way when it was run to produce them.
type Told = (String, bool);

/// An in-memory file that a game records to. It is shared with the calling thread, so its bytes can be read
/// even if the game's thread hangs.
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

/// Plays a script and returns its recording, or `None` if the game fails or hangs.
pub fn record(engine: &Arc<Engine>, script: Script) -> PlaytestResult<Option<Vec<u8>>> {
    let file = SharedFile::default();
    let writer = Box::new(file.clone());
    // Use a new worker thread, because its new runner numbers the frames from 0.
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

/// Turns a fault and its script into a `Failure`, by playing the script again to get its printed text (the
/// inputs and the last events) and its recording.
pub fn narrate(
    engine: &Arc<Engine>,
    sighting: Sighting,
    shrinking: Shrinking,
) -> PlaytestResult<Failure> {
    let Sighting { fault, script } = sighting.clone();
    let file = SharedFile::default();
    let inputs = script.play.steps.len();
    let frames = script.play.frames;
    let story = heading(&script, &fault);
    let recording = Vec::new();
    let mut failure = Failure { fault, inputs, frames, shrinking, story, recording };
    let expected = failure.clone();
    let writer = file.clone();
    let told = Crew::new(engine, 1).run_one(move |seat| tell(seat, &script, &expected, &writer))?;
    let (lines, repeats) = told.unwrap_or_default();
    if !repeats && !failure.fault.is_fatal() && shrinking != Shrinking::DoesNotRepeat {
        // The failure did not repeat. Start again, because the recording's metadata must say so, and that
        // is written before the frames.
        return narrate(engine, sighting, Shrinking::DoesNotRepeat);
    }
    failure.story += &lines;
    failure.recording.append(&mut file.0.lock());
    Ok(failure)
}

/// Returns the story's first line, such as "3 inputs in 3 frames, from a new game with seed 7:".
fn heading(Script { origin, play }: &Script, fault: &GameFault) -> String {
    let start = match origin.source {
        _ if matches!(origin.state, StartState::New) => {
            &format!("a new game with seed {}", origin.seed)
        }
        // An abort's play comes from a trace file, which starts at the last loaded state and does not say
        // how that state was reached.
        _ if fault.kind == FaultKind::Abort => "a saved game, which its recording holds",
        OriginSource::Recording(0, _) => "the start of the recording",
        OriginSource::Recording(frame, _) => &format!("the recording's state before frame {frame}"),
        _ => "a save; it needs that load, so try `check_determinism`",
    };
    let inputs = counted(play.steps.len() as u64, "input");
    let colon = if play.steps.is_empty() { "" } else { ":" };
    format!("{inputs} in {}, from {start}{colon}", counted(play.frames, "frame"))
}

/// Plays the script while recording it to `file`. Returns the text that lists its inputs and last events,
/// and whether it failed in the expected way.
fn tell(
    seat: &mut Seat,
    script: &Script,
    failure: &Failure,
    file: &SharedFile,
) -> PlaytestResult<Told> {
    let Script { origin, play } = script;
    let fault = &failure.fault;
    let writer = Box::new(file.clone());
    let mut lines = input_lines(seat, play);
    let mut last_frames = Vec::new();
    let repeated = seat.attempt(|seat| {
        if fault.is_fatal() && play.frames == 0 {
            return Ok(());
        }
        seat.begin(origin)?;
        seat.game.record_to(writer.clone(), origin, Some(failure))?;
        watch(seat, play, fault, &mut last_frames)
    })?;
    drop(catch(|| seat.game.finish()));
    // If the game failed in `begin`, nothing has been recorded, so write a recording with only the starting
    // state. If that state cannot be recorded either, write one that starts from a new game.
    for origin in [origin, &PlayOrigin { state: StartState::New, ..origin.clone() }] {
        if file.0.lock().is_empty() {
            drop(catch(|| seat.game.record_start(writer.clone(), origin, Some(failure))));
        }
    }
    if !last_frames.is_empty() {
        lines += "\nthe last frames sent:";
        lines.extend(last_frames);
    }
    let shares_a_frame = play.by_frame().any(|steps| steps.len() > 1);
    if shares_a_frame && seat.engine.has_rules() && origin.source.obeys_rules() {
        lines += "\nif one input of a frame made the next illegal, set `inputs_per_frame(1)`";
    }
    Ok((lines, fault.kind == FaultKind::Difference || repeated.is_some_and(|it| it.is_same(fault))))
}

/// Plays up to the failure, and collects in `sent` the text of the events that the last few frames sent.
fn watch(
    seat: &mut Seat,
    play: &Play,
    fault: &GameFault,
    sent: &mut Vec<String>,
) -> Result<(), Stop> {
    for (frame, steps) in (0..).zip(play.by_frame()) {
        // Record the last frame's inputs without running its tick, if that tick would hang or abort, or if
        // the failure was in a rule and so came before the tick.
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

/// Formats a play's inputs, one on each line. The same input in more than three consecutive frames, such as
/// a held key, takes only one line.
fn input_lines(seat: &mut Seat, play: &Play) -> String {
    let is_held =
        |one: &PlayStep, next: &PlayStep| one.input == next.input && one.frame + 1 == next.frame;
    let holds = play.steps.chunk_by(is_held);
    let runs = holds.flat_map(|run| run.chunks(if run.len() > 3 { run.len() } else { 1 }));
    let runs = Vec::from_iter(runs);
    let (earlier, shown) = runs.split_at(runs.len().saturating_sub(INPUT_LINES));
    let mut lines = match earlier.iter().map(|run| run.len()).sum::<usize>() {
        0 => String::new(),
        count => format!("\n  {count} earlier inputs, and then"),
    };
    for run in shown {
        let PlayStep { frame, input, .. } = &run[0];
        let last = run[run.len() - 1].frame;
        let frames = match run.len() {
            1 => format!("frame {frame}"),
            _ => format!("frames {frame} to {last}"),
        };
        _ = write!(lines, "\n  {frames}: {}", seat.game.describe(input.index, &input.bytes));
    }
    lines
}

/// Formats the events that the last tick sent, one on each line.
fn sent_lines(seat: &mut Seat, frame: u64) -> String {
    let mut blocks = Vec::new();
    let mut lines = String::new();
    let mut keep = |sent: Sent<'_>| blocks.push((sent.index, sent.count, sent.bytes.to_vec()));
    // Ignore an error in encoding an event, and show the events that could be encoded.
    drop(seat.game.for_each_sent_as_stored(&mut keep));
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
            let more = count - EVENTS_OF_A_TYPE;
            let name = seat.engine.shapes.types[index].name;
            _ = write!(lines, "\n  frame {frame}: {more} more of {name}");
        }
    }
    lines
}
