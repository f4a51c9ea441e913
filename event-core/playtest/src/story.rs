//! Plays a failure once more, to record it and to tell what happened.

use std::collections::VecDeque;
use std::fmt::Write as _;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use crate::crew::Crew;
use crate::engine::Engine;
use crate::error::PlaytestError;
use crate::failure::{Failure, Shrinking};
use crate::fault::{Fault, FaultKind, Stage};
use crate::panics::catch;
use crate::play::{Play, Script, State, Step};
use crate::recording::with_metadata;
use crate::seat::Seat;
use crate::sync::lock;

const INPUT_LINES: usize = 50;
/// The last frames that sent anything are shown, if they are near the end.
const SHOWN_FRAMES: usize = 4;
const WATCHED_FRAMES: u64 = 64;
const EVENTS_OF_A_TYPE: usize = 8;
/// Events are cut to this many characters. Inputs are shown whole, since all that is left of them matters.
const LONGEST_EVENT: usize = 200;

/// The file that a game records to, which outlives a thread that hangs.
#[derive(Clone, Default)]
struct SharedFile(Arc<Mutex<Vec<u8>>>);

impl Write for SharedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Narration {
    script: Script,
    fault: Fault,
    file: SharedFile,
}

/// The recordings of plays that do not fail. One that fails this time is left out.
pub fn record(engine: &Arc<Engine>, scripts: Vec<Script>) -> Result<Vec<Vec<u8>>, PlaytestError> {
    let record = |seat: &mut Seat, Script { origin, play }: &Script| {
        let file = SharedFile::default();
        let fault = seat.attempt(|seat| {
            seat.begin(origin)?;
            with_metadata(origin, None, |it| seat.game.record_to(Box::new(file.clone()), it))?;
            seat.play(play)?;
            Ok(seat.game.finish()?)
        })?;
        Ok(fault.is_none().then(|| std::mem::take(&mut *lock(&file.0))))
    };
    // A new runner for each play counts its frames from 0.
    let files = scripts.into_iter().map(|script| Crew::new(engine, 1).run_one(script, record));
    files.filter_map(|file| file.map(|file| file.ok().flatten()).transpose()).collect()
}

pub fn narrate(
    engine: &Arc<Engine>,
    script: Script,
    fault: Fault,
    shrinking: Shrinking,
) -> Result<Failure, PlaytestError> {
    let (file, origin) = (SharedFile::default(), script.origin.clone());
    let (inputs, frames) = (script.play.steps.len(), script.play.frames);
    let narration = Narration { script, fault: fault.clone(), file: file.clone() };
    // A new runner counts its frames from 0.
    let (story, repeats) =
        Crew::new(engine, 1).run_one(narration, Narration::run)?.unwrap_or_default();
    let shrinking = if repeats || fault.is_fatal() { shrinking } else { Shrinking::DoesNotRepeat };
    let recording = std::mem::take(&mut *lock(&file.0));
    Ok(Failure {
        fault,
        seed: origin.seed,
        source: origin.source,
        inputs,
        frames,
        shrinking,
        story,
        recording,
    })
}

impl Narration {
    /// Returns the story, and whether the play failed as it had.
    fn run(seat: &mut Seat, narration: &Self) -> Result<(String, bool), PlaytestError> {
        let Self { script: Script { origin, play }, fault, file } = narration;
        let (message, mut story) = (fault.to_string(), input_lines(seat, play));
        let at_start = if fault.is_fatal() && play.frames == 0 {
            Some(fault.clone())
        } else {
            seat.attempt(|seat| seat.begin(origin))?
        };
        let has_state = at_start.is_none()
            || !matches!(origin.state, State::New)
                && matches!(catch(|| seat.game.begin_unrestored(&origin.state)), Ok(Ok(())));
        let writer = Box::new(file.clone());
        let record = || with_metadata(origin, Some(&message), |it| seat.game.record_to(writer, it));
        if !has_state || !matches!(catch(record), Ok(Ok(()))) {
            *lock(&file.0) =
                with_metadata(origin, Some(&message), |it| seat.game.empty_recording(it))?;
            return Ok((story, true));
        }

        let mut last_frames = VecDeque::new();
        let mut repeated = match at_start {
            None => narration.play(seat, &mut last_frames)?,
            at_start => at_start,
        };
        if repeated.is_none() && fault.stage == Stage::OtherThread {
            repeated = seat.attempt(|seat| seat.finish_other_threads())?;
        }
        if repeated.is_none() && !fault.is_fatal() {
            repeated = seat.attempt(|seat| seat.check_save())?;
        }
        drop(catch(|| seat.game.finish()));
        if !last_frames.is_empty() {
            story += "\nthe last frames sent:";
            story.extend(last_frames);
        }
        Ok((
            story,
            fault.kind == FaultKind::Difference || repeated.is_some_and(|it| it.is_same(fault)),
        ))
    }

    fn play(
        &self,
        seat: &mut Seat,
        last_frames: &mut VecDeque<String>,
    ) -> Result<Option<Fault>, PlaytestError> {
        let play = &self.script.play;
        for (frame, steps) in (0..).zip(play.by_frame()) {
            seat.send_all(steps);
            if frame + 1 == play.frames
                && (self.fault.is_fatal() || self.fault.stage == Stage::Rule)
            {
                let question = steps.last().filter(|_| !self.fault.is_fatal());
                return seat.attempt(|seat| {
                    seat.game.halt();
                    question.map_or(Ok(()), |step| seat.allows(&step.input, step.tag).map(drop))
                });
            }
            let fault = seat.attempt(Seat::tick)?;
            if frame + WATCHED_FRAMES >= play.frames {
                last_frames.extend(
                    catch(|| sent_lines(seat, frame)).ok().filter(|lines| !lines.is_empty()),
                );
                last_frames.drain(..last_frames.len().saturating_sub(SHOWN_FRAMES));
            }
            if fault.is_some() {
                return Ok(fault);
            }
        }
        Ok(None)
    }
}

/// An input that is held takes one line.
fn input_lines(seat: &Seat, play: &Play) -> String {
    let is_held = |one: &Step, next: &Step| one.input == next.input && one.frame + 1 == next.frame;
    let runs = play
        .steps
        .chunk_by(is_held)
        .flat_map(|run| run.chunks(if run.len() > 3 { run.len() } else { 1 }));
    let runs = Vec::from_iter(runs);
    let (earlier, shown) = runs.split_at(runs.len().saturating_sub(INPUT_LINES));
    let mut lines = match earlier.iter().map(|run| run.len()).sum::<usize>() {
        0 => String::new(),
        count => format!("\n  {count} earlier inputs, and then"),
    };
    for run in shown {
        let (Step { frame, input, .. }, last) = (&run[0], run[run.len() - 1].frame);
        let frames = if run.len() == 1 {
            format!("frame {frame}")
        } else {
            format!("frames {frame} to {last}")
        };
        _ = write!(lines, "\n  {frames}: {}", describe(seat, input.index, &input.bytes));
    }
    lines
}

fn sent_lines(seat: &mut Seat, frame: u64) -> String {
    let (mut blocks, mut lines) = (Vec::new(), String::new());
    // The events that could be encoded are shown all the same.
    drop(
        seat.game
            .for_each_sent(&mut |sent| blocks.push((sent.index, sent.count, sent.bytes.to_vec()))),
    );
    for (index, count, bytes) in blocks {
        let senders = seat.game.senders(index);
        for (value, sender) in
            seat.engine.shapes.split(index, count.min(EVENTS_OF_A_TYPE), &bytes).zip(senders)
        {
            let mut text = describe(seat, index, value);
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

/// A transient event has only its name.
fn describe(seat: &Seat, index: usize, bytes: &[u8]) -> String {
    let name = || seat.engine.shapes.types[index].name.to_owned();
    seat.game.describe(index, bytes).unwrap_or_else(name)
}
