//! The three kinds of ggrs session, behind one trait.

use ggrs::{
    Config, DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, NULL_FRAME, P2PSession,
    SpectatorSession, SyncTestSession,
};

use crate::error::PeerError;

/// A `P2PSession`, a `SpectatorSession` or a `SyncTestSession`.
pub trait Session: Sealed {}

impl<N: Sealed> Session for N {}

/// How a session detects that the game is not deterministic.
pub enum Check {
    /// The session detects nothing. This is the case in lockstep mode, and for a spectator.
    Nothing,
    /// The peers exchange a checksum every `interval` frames.
    Checksums { interval: u32, max_prediction: usize },
    /// The session rolls back `distance` frames in each advance, and runs them again.
    SyncTest { distance: usize },
}

/// The operations that a `Peer` needs from a ggrs session. Their frame numbers count from the start of
/// the session, and not from the start of the game.
pub trait Sealed {
    type Config: Config;

    /// Returns how this session detects a desync, or an error if it could detect one and that is turned
    /// off.
    fn check(&self) -> Result<Check, PeerError>;
    fn frames_run(&self) -> u64;
    /// Returns the number of frames for which every player's real input has arrived. Some of those
    /// frames may not have run yet. The default is for sessions that never predict an input.
    fn frames_known(&self) -> u64 {
        u64::MAX
    }
    /// Advances the session, and returns what ggrs asks the game to do.
    fn requests(&mut self) -> Result<Vec<GgrsRequest<Self::Config>>, GgrsError>;
    /// Removes and returns the session's queued events.
    fn take_events(&mut self) -> Vec<GgrsEvent<Self::Config>>;
}

impl<T: Config> Sealed for P2PSession<T> {
    type Config = T;

    fn check(&self) -> Result<Check, PeerError> {
        match self.desync_detection() {
            _ if self.in_lockstep_mode() => Ok(Check::Nothing),
            DesyncDetection::On { interval } => {
                Ok(Check::Checksums { interval, max_prediction: self.max_prediction() })
            }
            DesyncDetection::Off => Err(PeerError::DesyncDetectionIsOff),
        }
    }

    fn frames_run(&self) -> u64 {
        self.current_frame() as u64
    }

    fn frames_known(&self) -> u64 {
        (self.confirmed_frame() - NULL_FRAME) as u64
    }

    fn requests(&mut self) -> Result<Vec<GgrsRequest<T>>, GgrsError> {
        self.advance_frame()
    }

    fn take_events(&mut self) -> Vec<GgrsEvent<T>> {
        self.events().collect()
    }
}

impl<T: Config> Sealed for SpectatorSession<T> {
    type Config = T;

    fn check(&self) -> Result<Check, PeerError> {
        Ok(Check::Nothing)
    }

    /// A spectator's `current_frame` is the last frame that it ran, while in the other sessions it is
    /// the next frame to run. So this adds one (`NULL_FRAME` is -1).
    fn frames_run(&self) -> u64 {
        (self.current_frame() - NULL_FRAME) as u64
    }

    fn requests(&mut self) -> Result<Vec<GgrsRequest<T>>, GgrsError> {
        self.advance_frame()
    }

    fn take_events(&mut self) -> Vec<GgrsEvent<T>> {
        self.events().collect()
    }
}

impl<T: Config> Sealed for SyncTestSession<T> {
    type Config = T;

    fn check(&self) -> Result<Check, PeerError> {
        Ok(Check::SyncTest { distance: self.check_distance() })
    }

    fn frames_run(&self) -> u64 {
        self.current_frame() as u64
    }

    fn requests(&mut self) -> Result<Vec<GgrsRequest<T>>, GgrsError> {
        self.advance_frame()
    }

    fn take_events(&mut self) -> Vec<GgrsEvent<T>> {
        Vec::new()
    }
}
