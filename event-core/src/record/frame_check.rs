//! What the queues must be like before a frame is recorded or verified.

use core::ops::Range;

use crate::catalog::StoredEvent;
use crate::encoding::error::Step;
use crate::{CodecError, CodecErrorKind, Registry};

/// Why the readable events are not the next frame.
pub enum Fault {
    /// They are the frame before, once more. Nothing is lost.
    Repeated(CodecError),
    /// They cannot stand for what the game did.
    Unfaithful(CodecError),
}

/// Each recorder and `verify` pass every frame through here.
pub struct FrameCheck<R: Registry> {
    /// Each type, with the positions of its events in the frame before.
    queues: Vec<(&'static dyn StoredEvent<R>, Range<u64>)>,
    /// Whether the next frame must start where that one ended.
    is_running: bool,
}

impl<R: Registry> FrameCheck<R> {
    pub fn new(types: impl IntoIterator<Item = &'static dyn StoredEvent<R>>) -> Self {
        Self { queues: types.into_iter().map(|event| (event, 0..0)).collect(), is_running: false }
    }

    /// Lets the next frame start anywhere.
    pub fn restart(&mut self) {
        self.is_running = false;
    }

    /// Whatever the result, the next frame is checked against this one, so a fault is told once.
    pub fn check(&mut self, events: &R) -> Result<(), Fault> {
        let (mut error, mut edited_input, mut is_repeated) = (None, None, true);
        for (event, last) in &mut self.queues {
            let state = event.state(events);
            if state.is_edited && event.entry().input {
                edited_input.get_or_insert(event.entry().name);
            }
            if state.frame.start != last.end && self.is_running && error.is_none() {
                error =
                    Some(out_of_step(last, &state.frame).within(Step::Event(event.entry().name)));
            }
            is_repeated &= state.frame == *last;
            *last = state.frame;
        }
        self.is_running = true;
        if let Some(name) = edited_input {
            return Err(Fault::Unfaithful(edited_too_early().within(Step::Event(name))));
        }
        match error {
            None => Ok(()),
            Some(error) if is_repeated => Err(Fault::Repeated(error)),
            Some(error) => Err(Fault::Unfaithful(error)),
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
fn out_of_step(last: &Range<u64>, now: &Range<u64>) -> CodecError {
    if now.start > last.end {
        CodecError::invalid(format_args!(
            "{} of its events came and went since the frame before; swap every queue once for each \
             frame, and record after `settle` and before `clear`; after a level change or a loaded \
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
