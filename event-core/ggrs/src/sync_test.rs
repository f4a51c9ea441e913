//! Compares each run of a frame with a *twin* of the game, which runs each frame once and is never rolled back.
//!
//! ggrs would compare only checksums, which name no field. It would also compare only runs that all come from
//! copies, and so agree on whatever a copy has lost.

use std::collections::BTreeMap;

use event_core::inspect::State;
use event_core::{Checksum, CloneRegistry, Fork, RecordingError, Rollback, Simulation};
use ggrs::{Frame, GgrsError};

use crate::error::PeerError;

pub struct SyncTest<S: Simulation> {
    /// How many frames the session goes back in each `advance_frame`.
    pub distance: u64,
    twin: Fork<S>,
    /// The twin as it was before each frame that the game may reach again.
    expected: BTreeMap<u64, TwinAtFrame<S>>,
}

struct TwinAtFrame<S: Simulation> {
    checksum: u64,
    /// It is serialized, since the state's `Clone` may be what is at fault.
    state: State,
    /// It is kept for its events.
    copy: Fork<S>,
}

impl<S: Simulation<Events: CloneRegistry> + Clone> SyncTest<S> {
    pub fn new(distance: usize, twin: Fork<S>) -> Self {
        Self { distance: distance as u64, twin, expected: BTreeMap::new() }
    }

    /// Takes the inputs of the game's next frame, if the twin has not yet run that frame.
    pub fn note_inputs(&mut self, game: &mut Rollback<S>) {
        if game.frame() == self.twin.frame() {
            self.twin.inputs().restore(game.inputs());
        }
    }

    /// Looks at the game after a step or a rewind.
    pub fn check(&mut self, game: &Rollback<S>) -> Result<(), PeerError> {
        let frame = game.frame();
        if frame > self.twin.frame() {
            // The game's own step has reported whatever goes wrong in this one.
            drop(self.twin.step());
            self.expected.retain(|&frame, _| frame >= game.confirmed_frames());
            self.expected.insert(frame, TwinAtFrame::of(&self.twin)?);
        }
        let Some(expected) = self.expected.get(&frame) else { return Ok(()) };
        if expected.checksum == game.checksum()? {
            return Ok(());
        }
        if let Some(mut mismatch) = expected.state.first_difference(&State::of_value(game.state())?)
        {
            mismatch.frame = frame;
            return Err(PeerError::SyncTest(Box::new(mismatch)));
        }
        Err(match expected.copy.first_difference(&game.fork()?)? {
            Some(mismatch) => PeerError::SyncTest(Box::new(mismatch)),
            None => {
                let (current_frame, mismatched_frames) =
                    (self.twin.frame() as Frame, vec![frame as Frame]);
                GgrsError::MismatchedChecksum { current_frame, mismatched_frames }.into()
            }
        })
    }
}

impl<S: Simulation<Events: CloneRegistry> + Clone> TwinAtFrame<S> {
    fn of(twin: &Fork<S>) -> Result<Self, RecordingError> {
        let checksum =
            Checksum::new().events(twin.events()).and_then(|sum| sum.value(twin.state()));
        Ok(Self {
            checksum: checksum.map_err(RecordingError::Store)?.finish(),
            state: State::of_value(twin.state())?,
            copy: twin.clone(),
        })
    }
}
