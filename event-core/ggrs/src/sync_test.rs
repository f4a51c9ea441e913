//! Compares each run of a frame with a *twin* of the game, which runs each frame once and is never
//! rolled back.
//!
//! ggrs's own sync test compares only checksums, which cannot name the field that differs. Also, all
//! the runs that it compares start from copies of the game, so they agree even if `Clone` loses data.

use std::collections::BTreeMap;

use event_core::inspect::State;
use event_core::{Checksum, CloneRegistry, Fork, RecordingError, Rollback, Simulation};
use ggrs::{Frame, GgrsError};

use crate::error::PeerError;

pub struct SyncTest<S: Simulation> {
    /// How many frames the session rolls back in each `advance_frame`.
    pub distance: u64,
    /// A second game that gets the same inputs, runs each frame once and is never rolled back.
    twin: Fork<S>,
    /// For each frame that the game may reach again after a rollback, the twin as it was before that
    /// frame.
    expected: BTreeMap<u64, TwinAtFrame<S>>,
}

/// What the game should be before one frame, taken from the twin that is never rolled back.
struct TwinAtFrame<S: Simulation> {
    checksum: u64,
    /// The twin's state in serialized form. A clone would not do, since the state's `Clone` may be the
    /// bug that the test is looking for.
    state: State,
    /// A copy of the twin, which is kept so that its events can be compared with those of the game under
    /// test.
    copy: Fork<S>,
}

impl<S: Simulation<Events: CloneRegistry> + Clone> SyncTest<S> {
    pub fn new(distance: usize, twin: Fork<S>) -> Self {
        Self { distance: distance as u64, twin, expected: BTreeMap::new() }
    }

    /// Copies the inputs of the game's next frame to the twin (the game that is never rolled back), unless
    /// the twin has already run that frame.
    pub fn note_inputs(&mut self, game: &mut Rollback<S>) {
        if game.frame() == self.twin.frame() {
            self.twin.inputs().restore(game.inputs());
        }
    }

    /// Compares the game with its twin (a second game that is never rolled back) at the same frame, and
    /// returns the first difference as an error. Call it after each step or rewind. If the game has just
    /// run a frame for the first time, the twin runs that frame before the comparison.
    pub fn check(&mut self, game: &Rollback<S>) -> Result<(), PeerError> {
        let frame = game.frame();
        if frame > self.twin.frame() {
            // Ignore an error from the twin's step, since the game's step of the same frame has already
            // reported it.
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
