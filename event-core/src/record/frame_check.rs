//! What the queues must be like before a frame is recorded or verified.

use crate::catalog::{QueueState, StoredEvent};
use crate::encoding::error::{CodecError, CodecErrorKind, Step};
use crate::queue::Chains;
use crate::registry::Registry;

/// Why the readable events are not the next frame.
pub enum Fault {
    /// They are the frame before, once more. Nothing is lost.
    Repeated(CodecError),
    /// They cannot stand for what the game did.
    Unfaithful(CodecError),
}

/// Each recorder and `verify` pass every frame through here.
pub struct FrameCheck<R: Registry> {
    /// Each type, with its frame at the last check.
    queues: Vec<(&'static dyn StoredEvent<R>, Span)>,
    /// Whether the next frame must start where that one ended.
    is_running: bool,
    /// Whether the frame of the last check did not start where the one before it ended.
    pub has_jumped: bool,
}

/// A queue's frame as it was at a check. `settle` may add to it afterwards.
#[derive(Clone, Copy)]
struct Span {
    /// The positions of its events, removed ones included.
    start: u64,
    end: u64,
    chains: Chains,
    is_edited: bool,
}

impl Span {
    const NEW: Self = Self { start: 0, end: 0, chains: Chains::NONE, is_edited: false };

    fn of(QueueState { counters, frame_len, .. }: QueueState) -> Self {
        let (end, chains, is_edited) = (counters.total, counters.chains, counters.is_edited);
        Self { start: end.wrapping_sub(frame_len as u64), end, chains, is_edited }
    }

    /// Whether all events between the two were added to the frame of `last`, by `settle`.
    fn follows(&self, last: &Self) -> bool {
        let (now, then) = (self.chains, last.chains);
        let events = now.events.wrapping_sub(now.in_frame).wrapping_sub(then.events);
        let frames = now.frames.wrapping_sub((now.in_frame > 0).into()).wrapping_sub(then.frames);
        let between = self.start.wrapping_sub(last.end);
        between == 0 || (between == u64::from(events) && frames == u32::from(then.in_frame == 0))
    }

    /// Whether it is the frame of `last`, with whatever `settle` has added since.
    fn repeats(&self, last: &Self) -> bool {
        let added = self.chains.events.wrapping_sub(last.chains.events);
        self.start == last.start && self.end.wrapping_sub(last.end) == u64::from(added)
    }
}

impl<R: Registry> FrameCheck<R> {
    pub fn new(types: impl IntoIterator<Item = &'static dyn StoredEvent<R>>) -> Self {
        let queues = types.into_iter().map(|event| (event, Span::NEW)).collect();
        Self { queues, is_running: false, has_jumped: false }
    }

    /// Lets the next frame start anywhere.
    pub fn restart(&mut self) {
        self.is_running = false;
    }

    /// Whatever the result, the next frame is checked against this one, so a fault is told once.
    pub fn check(&mut self, events: &R) -> Result<(), Fault> {
        let (mut error, mut is_repeated) = (None, true);
        self.has_jumped = false;
        for (event, last) in &mut self.queues {
            let now = Span::of(event.state(events));
            self.has_jumped |= !now.follows(last);
            if self.has_jumped && self.is_running && error.is_none() {
                error = Some(out_of_step(last, &now).within(Step::Event(event.listing().name)));
            }
            is_repeated &= now.repeats(last);
            *last = now;
        }
        self.is_running = true;
        match error {
            Some(error) if is_repeated => Err(Fault::Repeated(error)),
            _ => self.check_inputs().and(error.map_or(Ok(()), Err)).map_err(Fault::Unfaithful),
        }
    }

    /// How many events each queue had had before the frame of the last check.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = u64> {
        self.queues.iter().map(|(_, span)| span.start)
    }

    /// Refuses the frame of the last check if one of its inputs was edited.
    pub fn check_inputs(&self) -> Result<(), CodecError> {
        match self.queues.iter().find(|(event, span)| span.is_edited && event.listing().input) {
            Some((event, _)) => Err(edited_too_early().within(Step::Event(event.listing().name))),
            None => Ok(()),
        }
    }
}

#[cold]
fn edited_too_early() -> CodecError {
    CodecError::new(
        CodecErrorKind::Edited,
        "this input was edited or consumed since the swap, and would be again in a replay; edit it \
         after the frame is recorded or verified",
    )
}

#[cold]
fn out_of_step(last: &Span, now: &Span) -> CodecError {
    if now.start > last.end {
        CodecError::invalid(format_args!(
            "{} of its events came and went since the frame before; swap every queue once for each \
             frame, and record before `clear`; after a level change or a loaded \
             save, record a checkpoint; if it runs on during a pause, mark it `transient`",
            now.start - last.end
        ))
    } else if now.start == last.start && now.end >= last.end {
        CodecError::invalid(
            "it still has the events of the frame before; swap every queue once for each frame, \
             and record nothing while the game is paused; after a `reset`, record a checkpoint",
        )
    } else {
        CodecError::invalid(
            "its queue went back to an earlier state; after a new match or a loaded save, record a \
             checkpoint, and in a rollback game record only confirmed frames",
        )
    }
}
