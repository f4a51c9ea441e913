//! Checks the queues before a frame is recorded or verified: the frame must directly follow the one before,
//! and none of its inputs may have been edited.

use core::mem;

use crate::catalog::QueueState;
use crate::encoding::error::{CodecError, CodecErrorKind, Step};
use crate::frames::FrameCodec;
use crate::queue::Chains;
use crate::registry::Registry;

/// Why the readable events cannot be recorded or verified as the next frame.
pub enum Fault {
    /// The readable events are still those of the previous frame. Nothing is missing from the recording.
    Repeated(CodecError),
    /// A replay of these events would not do what the game did: some events came and went between two checks,
    /// a queue went back to an earlier state, or an input was edited.
    Unreplayable(CodecError),
}

/// Remembers where each queue's last frame ended, to check that the next frame starts there. Both recorders
/// and `Replay::verify` check every frame with it.
pub struct FrameCheck {
    /// For each type of event that is checked, its index in the codec's table, and the range of its queue's
    /// events that were in the frame at the last check.
    queues: Vec<(usize, Span)>,
    /// Whether the next frame must start where the last checked frame ended. It is `false` at first, and
    /// after `restart`.
    is_running: bool,
    /// Whether the last checked frame did not start where the frame before it ended.
    pub has_jumped: bool,
}

/// Which of one queue's events were in the frame when it was checked, as a range of *positions*. A queue
/// numbers its events from 0 as they become readable, and that number is an event's position. `settle` may
/// add events to the frame after the check.
#[derive(Clone, Copy)]
struct Span {
    /// How many events the queue had made readable before this frame, so the frame's events are numbers
    /// `start..end`. Events that were removed from the frame still count.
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

    /// Whether this frame comes directly after `last`. The only events that may lie between the two are those
    /// that `settle` added to the frame of `last` after it was checked.
    fn follows(&self, last: &Self) -> bool {
        let (now, then) = (self.chains, last.chains);
        // Count the events that `settle` has added since `last` was checked, and the frames that got their
        // first such event in that time. Neither count includes this frame. A gap is harmless only if it
        // consists of those events, and they all went into the frame of `last`.
        let events = now.events.wrapping_sub(now.in_frame).wrapping_sub(then.events);
        let frames = now.frames.wrapping_sub((now.in_frame > 0).into()).wrapping_sub(then.frames);
        let between = self.start.wrapping_sub(last.end);
        between == 0 || (between == u64::from(events) && frames == u32::from(then.in_frame == 0))
    }

    /// Whether this is the same frame as `last`, apart from events that `settle` has added since.
    fn repeats(&self, last: &Self) -> bool {
        let added = self.chains.events.wrapping_sub(last.chains.events);
        self.start == last.start && self.end.wrapping_sub(last.end) == u64::from(added)
    }
}

impl FrameCheck {
    /// `types` are the indices in the codec's table of the types of event to check.
    pub fn new(types: impl Iterator<Item = usize>) -> Self {
        let queues = types.map(|index| (index, Span::NEW)).collect();
        Self { queues, is_running: false, has_jumped: false }
    }

    /// Makes the next `check` accept a frame that does not follow the last one, as is allowed after a
    /// checkpoint.
    pub fn restart(&mut self) {
        self.is_running = false;
    }

    /// Checks that the readable events directly follow the last checked frame, and that no input was edited.
    /// Even if the check fails, the next frame is checked against this one, so each fault is reported only
    /// once.
    pub fn check<R: Registry>(&mut self, codec: &FrameCodec<R>, events: &R) -> Result<(), Fault> {
        let (mut error, mut is_repeated) = (None, true);
        self.has_jumped = false;
        for (index, last) in &mut self.queues {
            let event = codec.table[*index];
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
            _ => {
                self.check_inputs(codec).and(error.map_or(Ok(()), Err)).map_err(Fault::Unreplayable)
            }
        }
    }

    /// Appends the number of queues to `record`, and then, for each queue, how many events had become
    /// readable before the last checked frame.
    pub fn append_positions(&self, record: &mut Vec<u8>) {
        let positions = self.queues.iter().map(|(_, span)| span.start);
        for number in [positions.len() as u64].into_iter().chain(positions) {
            *record =
                postcard::to_extend(&number, mem::take(record)).expect("a number is plain data");
        }
    }

    /// Fails if an input of the last checked frame had been edited or consumed.
    pub fn check_inputs<R: Registry>(&self, codec: &FrameCodec<R>) -> Result<(), CodecError> {
        for (index, span) in &self.queues {
            if span.is_edited && codec.table[*index].listing().input {
                return Err(edited_too_early(codec.table[*index].listing().name));
            }
        }
        Ok(())
    }
}

#[cold]
fn edited_too_early(name: &str) -> CodecError {
    CodecError::new(
        CodecErrorKind::Edited,
        "this input was edited or consumed since the swap, and would be again in a replay; edit it \
         after the frame is recorded or verified",
    )
    .within(Step::Event(name))
}

/// Returns the error for a queue whose frame `now` does not directly follow its frame `last`.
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
